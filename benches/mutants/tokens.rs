//! Splits emitted SystemVerilog into tokens, and finds the expressions that drive signals.

use std::ops::Range;

/// Longest first.
const OPERATORS: [&str; 13] =
    [">>>", "<<<", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "+:", "++", "--"];

/// Slices of `text`, without blanks, comments and directives.
pub fn split(mut text: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_$'".contains(c);
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return tokens };
        let until = |end: &str| text.find(end).map_or(text.len(), |at| at + end.len());
        if text.starts_with("//") || first == '`' {
            text = &text[until("\n")..];
        } else if text.starts_with("/*") {
            text = &text[until("*/")..];
        } else {
            let operator = OPERATORS.iter().find(|operator| text.starts_with(**operator));
            let word = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
            let length = operator.map_or(word.max(first.len_utf8()), |operator| operator.len());
            tokens.push(&text[..length]);
            text = &text[length..];
        }
    }
}

/// How a token changes the number of open brackets.
pub fn nesting(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}

pub fn is_parameter(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_uppercase())
}

pub struct Expression {
    /// Positions among the tokens.
    pub tokens: Range<usize>,
    /// Whether it is the condition of an `if`, rather than an assigned value.
    pub is_condition: bool,
}

/// The values of continuous and nonblocking assignments, and the conditions of the latter.
pub fn expressions(tokens: &[&str]) -> Vec<Expression> {
    let find = |from: usize, wanted: &str| {
        let mut depth = 0;
        let is_wanted = |token: &&str| {
            depth += nesting(token);
            depth <= 0 && *token == wanted
        };
        from + tokens[from..].iter().position(is_wanted).expect("the RTL is well formed")
    };
    let (mut found, mut at) = (Vec::new(), 0);
    let mut add = |tokens, is_condition| found.push(Expression { tokens, is_condition });
    while at < tokens.len() {
        at = 1 + match tokens[at] {
            "assign" | "<=" => {
                let start = if tokens[at] == "assign" { find(at, "=") } else { at } + 1;
                let end = find(start, ";");
                add(start..end, false);
                end
            }
            "if" => {
                let end = find(at + 1, ")");
                // One that names a parameter may choose what is generated, and must stay constant.
                if !tokens[at + 2..end].iter().any(|token| is_parameter(token)) {
                    add(at + 2..end, true);
                }
                end
            }
            "function" => find(at, "endfunction"),
            "=" => find(at, ";"),
            "(" => find(at, ")"),
            _ => at,
        };
    }
    found
}
