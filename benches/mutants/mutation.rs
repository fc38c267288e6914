//! Makes mutants of emitted SystemVerilog, all in one text behind a selector.

use std::fmt;
use std::ops::Range;

use fastrand::Rng;

use crate::tokens::{self, Expression, is_parameter, nesting};

/// The file beside the RTL that holds the number of the active mutant, or 0 for none.
pub const SELECTOR_FILE: &str = "mutant.hex";

const FLIPS: [(&str, &str); 17] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("&", "|"),
    ("|", "&"),
    ("^", "|"),
    ("&&", "||"),
    ("||", "&&"),
    ("==", "!="),
    ("!=", "=="),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("<<", ">>"),
    (">>", "<<"),
    (">>>", ">>"),
];
/// What ends a term, from the weakest binding to the strongest.
const SEPARATORS: [&str; 8] = [",", "?", ":", "||", "&&", "|", "^", "&"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    DroppedTerm,
    FlippedOperator,
    ChangedConstant,
}

/// Replaces some tokens of one expression.
struct Edit {
    kind: Kind,
    tokens: Range<usize>,
    replacement: String,
}

pub struct Mutant {
    /// The bytes of the expression in the RTL.
    bytes: Range<usize>,
    line: usize,
    original: String,
    mutated: String,
}

impl fmt::Display for Mutant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: `{}` -> `{}`", self.line, self.original, self.mutated)
    }
}

/// Up to `count` mutants in the order of the text: half drop a term, a third flip an operator, and
/// the rest change a constant.
pub fn sample(rtl: &str, count: usize, random: &mut Rng) -> Vec<Mutant> {
    let tokens = tokens::split(rtl);
    let expressions = tokens::expressions(&tokens);
    let mut all = Vec::new();
    for expression in &expressions {
        let own = &tokens[expression.tokens.clone()];
        all.extend(edits(own, expression, random).into_iter().map(|edit| (own, edit)));
    }
    random.shuffle(&mut all);
    let shares = [(Kind::DroppedTerm, 2), (Kind::FlippedOperator, 3), (Kind::ChangedConstant, 6)];
    let chosen = shares.into_iter().flat_map(|(kind, part)| {
        all.iter().filter(move |(_, edit)| edit.kind == kind).take(count / part)
    });
    let offset = |token: &str| token.as_ptr().addr() - rtl.as_ptr().addr();
    let mutant = |(tokens, edit): &(&[&str], Edit)| {
        let last = tokens[tokens.len() - 1];
        let (before, after) = (&tokens[..edit.tokens.start], &tokens[edit.tokens.end..]);
        Mutant {
            bytes: offset(tokens[0])..offset(last) + last.len(),
            line: rtl[..offset(tokens[0])].lines().count(),
            original: tokens.join(" "),
            mutated: [before, &[&edit.replacement], after].concat().join(" "),
        }
    };
    let mut mutants: Vec<Mutant> = chosen.map(mutant).collect();
    mutants.sort_by_key(|mutant| mutant.bytes.start);
    mutants
}

fn edits(tokens: &[&str], expression: &Expression, random: &mut Rng) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut add = |kind, tokens, replacement: &str| {
        edits.push(Edit { kind, tokens, replacement: replacement.into() });
    };
    if expression.is_condition {
        add(Kind::DroppedTerm, 0..tokens.len(), "1'b1");
    }
    let mut open_selects = 0;
    for (at, &token) in tokens.iter().enumerate() {
        open_selects += i32::from(token == "[") - i32::from(token == "]");
        let neighbours = &tokens[at.saturating_sub(1)..tokens.len().min(at + 2)];
        let is_arithmetic = matches!(token, "+" | "-" | "*");
        // Part selects and counts of replication must stay constant, and keep their widths.
        if open_selects > 0 || is_arithmetic && neighbours.iter().any(|token| is_parameter(token)) {
            continue;
        }
        let is_binary = follows_operand(tokens, at);
        if let Some((_, flipped)) = FLIPS.iter().find(|(operator, _)| *operator == token) {
            add(Kind::FlippedOperator, at..at + 1, flipped);
        }
        if matches!(token, "~" | "!") {
            add(Kind::FlippedOperator, at..at + 1, "");
        }
        if is_binary && matches!(token, "&" | "&&" | "|" | "||") {
            let (start, end) = terms_around(tokens, at);
            add(Kind::DroppedTerm, at..end, "");
            // In a chain, the term before is the last operator's to drop.
            if start == 0 || tokens[start - 1] != token {
                add(Kind::DroppedTerm, start..at + 1, "");
            }
        }
        if let Some((width, digits)) = token.split_once('\'')
            && let Ok(width) = width.parse::<u32>()
            && !digits.is_empty()
        {
            let (sign, bit) = (if digits.starts_with('s') { "s" } else { "" }, random.u32(..width));
            let changed = format!("({token} ^ ({width}'{sign}b1 << {bit}))");
            add(Kind::ChangedConstant, at..at + 1, &changed);
        }
    }
    edits
}

fn follows_operand(tokens: &[&str], at: usize) -> bool {
    at > 0 && tokens[at - 1].ends_with(|c: char| c.is_ascii_alphanumeric() || "_)]}".contains(c))
}

/// The start of the term before the operator at `at`, and the end of the term after it.
fn terms_around(tokens: &[&str], at: usize) -> (usize, usize) {
    let rank = |token| SEPARATORS.iter().position(|separator| *separator == token);
    let ends_term = |other: usize, depth: i32| {
        let separates = rank(tokens[other]).is_some_and(|own| Some(own) <= rank(tokens[at]));
        depth < 0 || depth == 0 && separates && follows_operand(tokens, other)
    };
    let (mut left, mut right) = (0, 0);
    let before = (0..at).rfind(|&other| {
        left -= nesting(tokens[other]);
        ends_term(other, left)
    });
    let after = (at + 1..tokens.len()).find(|&other| {
        right += nesting(tokens[other]);
        ends_term(other, right)
    });
    (before.map_or(0, |before| before + 1), after.unwrap_or(tokens.len()))
}

/// The RTL in which mutant N, counted from 1, is active if `SELECTOR_FILE` holds N.
pub fn behind_selector(rtl: &str, mutants: &[Mutant]) -> String {
    let mut text = String::from("package mutant; logic [31:0] active[1]; endpackage\n");
    let (mut copied, mut numbers) = (0, 1..);
    for group in mutants.chunk_by(|a, b| a.bytes == b.bytes) {
        text += &rtl[copied..group[0].bytes.start];
        for (mutant, number) in group.iter().zip(&mut numbers) {
            text += &format!("mutant::active[0] == {number} ? ({}) : ", mutant.mutated);
        }
        text += &format!("({})", group[0].original);
        copied = group[0].bytes.end;
    }
    let end_of_top = rtl.rfind("endmodule").expect("the top module comes last");
    let load = format!("  initial $readmemh(\"{SELECTOR_FILE}\", mutant::active);\n");
    text + &rtl[copied..end_of_top] + &load + &rtl[end_of_top..]
}
