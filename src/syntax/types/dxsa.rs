//! Registers, immediates and the other things that follow a dxsa instruction's name.

use std::fmt;

use crate::base::Name;
use crate::base::diagnostic::Span;
use crate::base::listed;

pub const LANE_NAMES: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Register(Register),
    /// `l(1)` or `l(1, 2, 3, 4)`.
    Immediate(Vec<u32>),
    Number(u32),
    /// `[16]` after a register.
    Extent(u32),
    /// The bits of `[1.0, 2.0]`.
    Words(Vec<u32>),
    /// `<id = 0, size = 1>` or `<a|b>`; a value that is no number stays in the name.
    Fields(Vec<(Name, Option<u32>)>),
    /// A stage or an interpolation mode.
    Word(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    /// Such as `r` or `vThreadID`.
    pub kind: Name,
    pub indices: Vec<Index>,
    /// The mask or the swizzle as written, of one to four lanes.
    pub lanes: Option<Vec<usize>>,
    /// Such as `vector` or `min16i`.
    pub hints: Vec<&'static str>,
    pub negated: bool,
    /// Written between bars.
    pub absolute: bool,
    pub span: Span,
}

/// `2`, `r<1, <x>>` or their sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub offset: u32,
    pub relative: Option<Register>,
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => register.fmt(f),
            Self::Immediate(words) => {
                write!(f, "l({})", listed(words.iter().map(|word| format!("0x{word:X}"))))
            }
            Self::Number(number) => number.fmt(f),
            Self::Extent(extent) => write!(f, "[{extent}]"),
            Self::Words(words) => {
                write!(f, "[{}]", listed(words.iter().map(|word| format!("0x{word:08X}"))))
            }
            Self::Fields(fields) => {
                let fields = fields.iter().map(|(name, value)| match value {
                    Some(value) => format!("{name} = {value}"),
                    None => name.to_string(),
                });
                write!(f, "<{}>", listed(fields))
            }
            Self::Word(word) => word.fmt(f),
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indices = match &self.indices[..] {
            [] => None,
            [only] => Some(only.to_string()),
            several => Some(format!("[{}]", listed(several))),
        };
        let hints = self.hints.iter().map(|hint| hint.to_string());
        let lanes = self.lanes.iter().map(|lanes| listed(lanes.iter().map(|&l| LANE_NAMES[l])));
        let lanes = lanes.map(|lanes| format!("<{lanes}>"));
        let fields = listed(indices.into_iter().chain(hints).chain(lanes));
        let (minus, bar) =
            (if self.negated { "-" } else { "" }, if self.absolute { "|" } else { "" });
        let fields = if fields.is_empty() { fields } else { format!("<{fields}>") };
        write!(f, "{minus}{bar}{}{fields}{bar}", self.kind)
    }
}

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.offset, &self.relative) {
            (offset, None) => offset.fmt(f),
            (0, Some(relative)) => relative.fmt(f),
            (offset, Some(relative)) => write!(f, "{offset} + {relative}"),
        }
    }
}

/// The text of a list of items.
pub(super) fn spell(items: &[Item]) -> String {
    let mut text = String::new();
    for (position, item) in items.iter().enumerate() {
        text += match (&items[..position], item) {
            ([], _) | (_, Item::Extent(_)) => "",
            ([Item::Word(_), ..], Item::Number(_)) | ([.., Item::Word(_)], _) => " ",
            _ => ", ",
        };
        text += &item.to_string();
    }
    text
}
