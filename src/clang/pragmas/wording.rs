//! Takes a pragma's text apart. Its numbers stay C expressions, which only clang can work out.

/// The options whose values are numbers.
const NUMBERS: [&str; 11] = [
    "factor",
    "dim",
    "ii",
    "depth",
    "limit",
    "min",
    "max",
    "avg",
    "latency",
    "max_read_burst_length",
    "max_write_burst_length",
];

/// One directive. Those of clang are put in the words of Vitis HLS.
#[derive(Clone)]
pub struct Wording {
    /// As the source has it.
    pub text: String,
    /// In lower case, as are the options' keys.
    pub name: String,
    pub options: Vec<(String, Option<String>)>,
    /// Whether it stands ahead of its loop, as clang's do, and not inside.
    pub precedes_loop: bool,
}

/// Takes what follows `#pragma`. Gives nothing for a pragma that is no directive.
pub fn parse(text: &str) -> Vec<Wording> {
    let (first, rest) = word(text);
    let ahead = |name: &str, key: &str, value: &str| Wording {
        text: text.trim().into(),
        name: name.into(),
        options: Vec::from_iter((!value.is_empty()).then(|| (key.into(), Some(value.into())))),
        precedes_loop: true,
    };
    match (first, word(rest)) {
        (_, (name, rest)) if first.eq_ignore_ascii_case("hls") => {
            let (text, name) = (text.trim()[first.len()..].trim().into(), name.to_lowercase());
            vec![Wording { text, name, options: options(rest), precedes_loop: false }]
        }
        ("unroll" | "unroll_and_jam", _) => vec![ahead(first, "factor", rest.trim())],
        ("nounroll" | "nounroll_and_jam", _) => vec![ahead(&first[2..], "factor", "1")],
        ("GCC", ("unroll", rest)) => vec![ahead("unroll", "factor", rest.trim())],
        ("clang", ("loop", mut rest)) => {
            let mut clauses = Vec::new();
            while !rest.trim().is_empty() {
                let (name, after) = word(rest);
                let (value, after) = expression(after);
                let inner = value.trim_start_matches('(').trim_end_matches(')').trim();
                let own = match (name, inner) {
                    ("unroll", "enable" | "full") => ahead(name, "", ""),
                    ("unroll", "disable") => ahead(name, "factor", "1"),
                    ("unroll_count", _) => ahead("unroll", "factor", value),
                    ("pipeline_initiation_interval", _) => ahead("pipeline", "ii", value),
                    ("pipeline", "disable") => ahead(name, "off", "true"),
                    ("vectorize" | "interleave", "disable") => ahead("no_vectors", "", ""),
                    _ => ahead(name, "", ""),
                };
                clauses.push(Wording { text: format!("clang loop {name}{value}"), ..own });
                rest = if after.len() < rest.trim_start().len() { after } else { "" };
            }
            clauses
        }
        _ => Vec::new(),
    }
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The word that a text starts with, which may be empty, and the rest.
pub fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()))
}

/// An expression ends where a word follows an operand, or at a comma, outside all brackets.
fn expression(text: &str) -> (&str, &str) {
    let (text, mut depth, mut last, mut is_apart) = (text.trim_start(), 0, '=', false);
    let end = text.find(|c: char| {
        let follows_operand = is_in_word(last) && is_apart || matches!(last, ')' | ']' | '"');
        let ends = depth == 0 && (c == ',' || is_in_word(c) && follows_operand && is_apart);
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        is_apart = c.is_whitespace();
        last = if is_apart { last } else { c };
        ends
    });
    let (value, rest) = text.split_at(end.unwrap_or(text.len()));
    (value.trim_end(), rest)
}

fn options(mut rest: &str) -> Vec<(String, Option<String>)> {
    let mut options = Vec::new();
    loop {
        rest = rest.trim_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
        let (key, after) = word(rest);
        if key.is_empty() {
            options.extend((!rest.is_empty()).then(|| (rest.into(), None)));
            return options;
        }
        let valued = after.trim_start().strip_prefix('=').map(expression);
        options.push((key.to_lowercase(), valued.map(|(value, _)| value.into())));
        rest = valued.map_or(after, |(_, rest)| rest);
    }
}

impl Wording {
    pub fn value(&self, key: &str) -> Option<&str> {
        self.options.iter().rfind(|(own, _)| own == key)?.1.as_deref()
    }

    /// The keys and expressions of its numbers. What could reach out of a pair of brackets is left
    /// out, and so counts as no number.
    pub fn numbers(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let is_contained = |value: &&str| {
            let step = |depth: u32, c| match c {
                '(' => Some(depth + 1),
                ')' => depth.checked_sub(1),
                ';' | '{' | '}' | '"' | '\'' | '#' | '\\' => None,
                _ => Some(depth),
            };
            !value.is_empty() && value.chars().try_fold(0, step) == Some(0)
        };
        NUMBERS
            .into_iter()
            .filter_map(move |key| Some((key, self.value(key).filter(is_contained)?)))
    }

    /// A name, or a member or an element of one. To evaluate that has no effect.
    pub fn variable(&self) -> Option<&str> {
        let is_plain = |c: char| is_in_word(c) || ".:[] ".contains(c);
        let is_path = |own: &&str| !own.is_empty() && own.replace("->", ".").chars().all(is_plain);
        self.value("variable").filter(is_path)
    }
}
