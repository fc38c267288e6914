//! The types of generated values.

use std::fmt;

use super::choices::Choices;
use crate::support::mlir::listed;

/// Few enough that values often share a type, and on both sides of the word sizes.
const WIDTHS: &[u32] = &[8, 8, 8, 1, 1, 2, 3, 5, 13, 32, 33, 64, 65, 100];

#[derive(Clone, PartialEq)]
pub enum Type {
    None,
    Int(u32),
    Index,
    Tuple(Vec<Type>),
    Struct(Vec<Type>),
}

pub const BOOL: Type = Type::Int(1);

impl Type {
    pub fn integer(choices: &mut Choices) -> Self {
        if choices.one_in(12) { Self::Index } else { Self::Int(*choices.pick(WIDTHS)) }
    }

    pub fn any(choices: &mut Choices, depth: usize) -> Self {
        let fields = |choices: &mut Choices| {
            (0..=choices.below(3)).map(|_| Self::any(choices, depth - 1)).collect()
        };
        match choices.below(10) {
            7 => Self::None,
            8 if depth > 0 => Self::Tuple(fields(choices)),
            9 if depth > 0 => Self::Struct(fields(choices)),
            _ => Self::integer(choices),
        }
    }

    /// The width of an integer or an index.
    pub fn bits(&self) -> Option<u32> {
        match self {
            Self::Int(width) => Some(*width),
            Self::Index => Some(64),
            Self::None | Self::Tuple(_) | Self::Struct(_) => None,
        }
    }

    pub fn fields(&self) -> &[Type] {
        match self {
            Self::Tuple(fields) | Self::Struct(fields) => fields,
            Self::None | Self::Int(_) | Self::Index => &[],
        }
    }

    pub fn depth(&self) -> usize {
        self.fields().iter().map(|field| field.depth() + 1).max().unwrap_or(0)
    }

    /// A signed number that fits, often one at which an identity applies.
    pub fn number(&self, choices: &mut Choices) -> i128 {
        let width = self.bits().unwrap_or(1);
        let number = match choices.below(9) {
            0 => 0,
            1 => 1,
            2 => -1,
            3 => 1 << choices.below(width as usize),
            4 => 1 << (width - 1),
            5 => (1 << (width - 1)) - 1,
            6 => choices.below(width as usize + 2) as i128,
            _ => choices.below(1 << 20) as i128 * 0x1234_5678_9abc_def1_2345,
        };
        number << (128 - width) >> (128 - width)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(f, "none"),
            Self::Int(width) => write!(f, "i{width}"),
            Self::Index => write!(f, "index"),
            Self::Tuple(fields) => write!(f, "tuple<{}>", listed(fields)),
            Self::Struct(fields) => {
                let named = fields.iter().enumerate().map(|(i, ty)| format!("f{i}: {ty}"));
                write!(f, "!hw.struct<{}>", listed(named))
            }
        }
    }
}
