//! The definitions in clang's unoptimized IR, and which of them name which.
//!
//! It goes by clang's layout of lines and reads no instruction, since what the top does not reach
//! may hold anything.

use rustc_hash::{FxHashMap, FxHashSet};

/// The words before a definition that say who may see it.
const LINKAGE: &[&str] = &[
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "common",
    "dso_local",
    "hidden",
    "protected",
];

pub struct Outline<'t> {
    pub text: &'t str,
    /// In the order of the text.
    pub definitions: Vec<Definition<'t>>,
    positions: FxHashMap<&'t str, usize>,
    /// By their names, such as `!7`.
    metadata: FxHashMap<&'t str, &'t str>,
}

/// A function with its body, a global with its initializer, or an alias.
pub struct Definition<'t> {
    /// As the IR spells it, with the `@`.
    pub symbol: &'t str,
    /// Without the last line break.
    pub text: &'t str,
    start: usize,
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str) -> Self {
        let (mut definitions, mut metadata) = (Vec::new(), FxHashMap::default());
        let (mut end, mut function_start) = (0, 0);
        for line in text.split('\n') {
            let start = end;
            end += line.len() + 1;
            let start = match line.as_bytes() {
                [b'!', ..] => {
                    metadata.extend(line.split_once(" = "));
                    continue;
                }
                [b'@', ..] if !line.contains(" = extern") => start,
                [b'@', ..] if line.find(" = extern") > line.find(" = ") => start,
                b"}" => function_start,
                _ => {
                    function_start =
                        if line.starts_with("define ") { start } else { function_start };
                    continue;
                }
            };
            let text = &text[start..end - 1];
            definitions.extend(symbols(text).next().map(|symbol| Definition {
                symbol,
                text,
                start,
            }));
        }
        let positions = definitions.iter().map(|own| own.symbol).zip(0..).collect();
        Self { text, definitions, positions, metadata }
    }

    pub fn find(&self, symbol: &str) -> Option<usize> {
        self.positions.get(symbol).copied()
    }

    /// The definitions that this one names, in order and as often as it does.
    pub fn named_by(&self, definition: usize) -> impl Iterator<Item = usize> {
        self.definitions[definition].named().filter_map(|symbol| self.find(symbol))
    }

    /// `root`, and all that it names directly or not.
    pub fn reached_from(&self, root: usize) -> FxHashSet<usize> {
        let (mut reached, mut open) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(next) = open.pop() {
            open.extend(self.named_by(next).filter(|&named| reached.insert(named)));
        }
        reached
    }

    /// The text, with each definition for which `edit` gives another replaced by that.
    pub fn edited(&self, mut edit: impl FnMut(usize, &Definition) -> Option<String>) -> String {
        let (mut edited, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (position, definition) in self.definitions.iter().enumerate() {
            if let Some(new) = edit(position, definition) {
                edited.extend([&self.text[copied..definition.start], &new]);
                copied = definition.start + definition.text.len();
            }
        }
        edited + &self.text[copied..]
    }

    /// The name of the debug information that describes a function or a global.
    pub fn described(&self, definition: usize) -> Option<&'t str> {
        let (_, after) = self.definitions[definition].header().rsplit_once(" !dbg ")?;
        let node = after.split([' ', ',']).next()?;
        Some(self.field(node, "var").unwrap_or(node))
    }

    /// A field of a node of debug information, as it is spelled.
    pub fn field(&self, node: &str, name: &str) -> Option<&'t str> {
        let (_, fields) = self.metadata.get(node)?.strip_suffix(')')?.split_once('(')?;
        split_list(fields).find_map(|field| field.strip_prefix(name)?.strip_prefix(": "))
    }

    /// A field that is a string.
    pub fn text_field(&self, node: &str, name: &str) -> Option<String> {
        self.field(node, name).map(unquoted)
    }

    /// The file and the line of a node of debug information.
    pub fn place(&self, node: &str) -> Option<(String, u32)> {
        let file = self.text_field(self.field(node, "file")?, "filename")?;
        Some((file, self.field(node, "line")?.parse().ok()?))
    }
}

impl<'t> Definition<'t> {
    pub fn is_function(&self) -> bool {
        self.text.starts_with("define ")
    }

    /// A function's first line, or all of a global.
    pub fn header(&self) -> &'t str {
        self.text.split('\n').next().unwrap_or_default()
    }

    /// The symbols in it after its own, whether they are defined or only declared.
    pub fn named(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        symbols(self.text).skip(1)
    }

    /// Its text, with each of those for which `rename` gives another replaced by that.
    pub fn renaming(&self, rename: impl Fn(&str) -> Option<String>) -> String {
        let (mut renamed, mut copied) = (String::new(), 0);
        for (old, new) in self.named().filter_map(|old| Some((old, rename(old)?))) {
            let start = old.as_ptr().addr() - self.text.as_ptr().addr();
            renamed.extend([&self.text[copied..start], &new]);
            copied = start + old.len();
        }
        renamed + &self.text[copied..]
    }

    /// The text before the linkage, the linkage, and the text after it.
    pub fn around_linkage(&self) -> [&'t str; 3] {
        let start = if self.is_function() { "define ".len() } else { self.symbol.len() + 3 };
        let words = self.text[start..].split(' ').take_while(|word| LINKAGE.contains(word));
        let end = start + words.map(|word| word.len() + 1).sum::<usize>();
        [&self.text[..start], &self.text[start..end], &self.text[end..]]
    }

    /// `linkage` ends in a space.
    pub fn with_linkage(&self, linkage: &str) -> String {
        let [before, _, after] = self.around_linkage();
        [before, linkage, after].concat()
    }

    /// The type of a global that can be written.
    pub fn variable_type(&self) -> Option<&'t str> {
        let mut words = split_outside_brackets(self.around_linkage()[2], b' ');
        let kind = words.find(|word| ["global", "constant", "alias"].contains(word));
        words.next().filter(|_| !self.is_function() && kind == Some("global"))
    }
}

/// Each `@name` outside of strings and comments.
fn symbols(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            text = &text[text.find(['@', '"', ';'])?..];
            let through = |skip: usize, end| text[skip..].find(end).map(|at| skip + at + 1);
            let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-$._".contains(c);
            let length = match text.as_bytes() {
                [b'@', b'"', ..] => through(2, '"')?,
                [b'@', ..] => text.len() - text[1..].trim_start_matches(is_in_name).len(),
                [b'"', ..] => through(1, '"')?,
                _ => through(1, '\n')?,
            };
            let token;
            (token, text) = text.split_at(length);
            if token.starts_with('@') {
                return Some(token);
            }
        }
    })
}

/// The items of a list with commas.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    split_outside_brackets(text, b',').map(str::trim).filter(|item| !item.is_empty())
}

/// Splits at each `separator` that is neither in brackets nor in a string.
pub fn split_outside_brackets(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0, false);
    text.split(move |c: char| {
        match c {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' | '<' if !is_quoted => depth += 1,
            ')' | ']' | '}' | '>' if !is_quoted => depth -= 1,
            _ => {}
        }
        c == char::from(separator) && depth == 0 && !is_quoted
    })
}

/// The text of a string or a name of the IR, in which `\5C` is a byte.
pub fn unquoted(spelled: &str) -> String {
    let (mut rest, mut bytes) = (spelled.trim_start_matches('@').trim_matches('"'), Vec::new());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let byte = escaped.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([byte.unwrap_or(b'\\')]));
        rest = escaped.get(if byte.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    String::from_utf8_lossy(&bytes).into_owned() + rest
}
