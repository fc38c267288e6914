//! LLVM's types, each with its layout in memory.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Result;
use super::lexer::{Cursor, Token};
use crate::base::diagnostic::excerpt;
use crate::base::float::Format;
use crate::base::limits::INTEGER_WIDTH;

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: Kind,
    /// The distance between two of them in an array.
    pub bytes: u64,
    pub alignment: u64,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Void,
    Integer(u32),
    Float(Format),
    Pointer,
    Array(Rc<Type>, u64),
    Vector(Rc<Type>, u64),
    /// Each member with its offset in bytes.
    Struct(Rc<[(u64, Type)]>),
    /// One that no circuit has values of, such as `x86_fp80`.
    Other(&'static str),
}

const FLOATS: [(&str, Format); 4] = [
    ("half", Format::F16),
    ("bfloat", Format::BF16),
    ("float", Format::F32),
    ("double", Format::F64),
];
const OTHERS: [(&str, u64); 8] = [
    ("x86_fp80", 16),
    ("fp128", 16),
    ("ppc_fp128", 16),
    ("x86_mmx", 8),
    ("label", 0),
    ("metadata", 0),
    ("token", 0),
    ("opaque", 0),
];

impl Type {
    pub const VOID: Self = Self { kind: Kind::Void, bytes: 0, alignment: 1 };
    pub const POINTER: Self = Self { kind: Kind::Pointer, bytes: 8, alignment: 8 };
    pub const BYTE: Self = Self { kind: Kind::Integer(8), bytes: 1, alignment: 1 };
    pub const BOOL: Self = Self { kind: Kind::Integer(1), bytes: 1, alignment: 1 };

    /// The bits of a value. Those of an array or a struct are its bytes in memory, with the first
    /// in the least significant bits. A vector's elements lie in the same order, without padding.
    pub fn width(&self) -> u64 {
        match &self.kind {
            Kind::Integer(width) => u64::from(*width),
            Kind::Vector(element, length) => element.width().saturating_mul(*length),
            _ => self.bytes.saturating_mul(8),
        }
    }

    /// The bytes that a load or a store touches.
    pub fn stored_bytes(&self) -> u64 {
        self.width().div_ceil(8)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer)
    }

    /// The element and length of a vector. Any other type counts as a vector of one.
    pub fn lanes(&self) -> (&Self, u64) {
        if let Kind::Vector(element, length) = &self.kind { (element, *length) } else { (self, 1) }
    }

    /// A member or an element, and the position of its lowest bit.
    pub fn part(&self, index: u64) -> Option<(&Self, u64)> {
        match &self.kind {
            Kind::Array(element, length) if index < *length => {
                Some((element, index.saturating_mul(element.bytes).saturating_mul(8)))
            }
            Kind::Vector(element, length) if index < *length => {
                Some((element, index.saturating_mul(element.width())))
            }
            Kind::Struct(members) => {
                members.get(index as usize).map(|(offset, ty)| (ty, offset.saturating_mul(8)))
            }
            _ => None,
        }
    }

    /// The same number of lanes, each of type `element`.
    pub fn with_lanes_of(&self, element: Self) -> Self {
        if let Kind::Vector(_, length) = self.kind {
            Self::vector(element, length)
        } else {
            element
        }
    }

    pub fn array(element: Self, length: u64) -> Self {
        let (bytes, alignment) = (element.bytes.saturating_mul(length), element.alignment);
        Self { kind: Kind::Array(Rc::new(element), length), bytes, alignment }
    }

    fn vector(element: Self, length: u64) -> Self {
        let bytes = element.width().saturating_mul(length).div_ceil(8).next_power_of_two();
        Self { kind: Kind::Vector(Rc::new(element), length), bytes, alignment: bytes }
    }

    fn structure(members: Vec<Self>, is_packed: bool) -> Self {
        let aligned = |bytes: u64, to: u64| bytes.checked_next_multiple_of(to).unwrap_or(u64::MAX);
        let (mut bytes, mut alignment) = (0, 1);
        let members = Rc::from_iter(members.into_iter().map(|member| {
            let own = if is_packed { 1 } else { member.alignment };
            let offset = aligned(bytes, own);
            (bytes, alignment) = (offset.saturating_add(member.bytes), alignment.max(own));
            (offset, member)
        }));
        Self { kind: Kind::Struct(members), bytes: aligned(bytes, alignment), alignment }
    }
}

/// What reading a type needs to know of its module.
pub struct Types<'t> {
    /// Where each named type is spelled out.
    pub definitions: FxHashMap<&'t str, usize>,
    /// Those that have been read, by that position, each with its levels of nesting.
    named: RefCell<FxHashMap<usize, (Type, usize)>>,
    /// By width.
    integer_alignments: BTreeMap<u32, u64>,
}

impl Default for Types<'_> {
    fn default() -> Self {
        let integer_alignments = [(8, 1), (16, 2), (32, 4), (64, 4)].into();
        Self { definitions: Default::default(), named: Default::default(), integer_alignments }
    }
}

fn integer_width(word: &str) -> Option<u32> {
    word.strip_prefix('i')?.parse().ok()
}

pub fn starts_type(token: Token<'_>) -> bool {
    match token {
        Token::Word(word) => {
            matches!(word, "void" | "ptr")
                || integer_width(word).is_some()
                || FLOATS.iter().any(|float| float.0 == word)
                || OTHERS.iter().any(|other| other.0 == word)
        }
        Token::Local(_) | Token::Mark('[' | '{' | '<') => true,
        _ => false,
    }
}

impl<'t> Types<'t> {
    /// Takes the string of `target datalayout`.
    pub fn read_layout(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let Token::Text(layout) = cursor.peek() else { return Err(cursor.expected("a string")) };
        for entry in layout.split('-') {
            let mut fields = entry.split(':');
            let (name, size) = (fields.next().unwrap_or_default(), fields.next());
            if name == "E" || matches!(name, "p" | "p0") && size != Some("64") {
                let error = cursor.error("the IR is not for a little-endian 64-bit machine");
                return Err(error.with_help("compile it for x86-64 or AArch64"));
            }
            let bits = size.and_then(|size| size.parse::<u16>().ok()).filter(|&bits| bits >= 8);
            if let (Some(width), Some(bits)) = (integer_width(name), bits) {
                self.integer_alignments.insert(width, u64::from(bits / 8));
            }
        }
        cursor.next();
        Ok(())
    }

    pub fn read(&self, cursor: &mut Cursor<'t>) -> Result<Type> {
        let ty = cursor.nested(|cursor| self.read_nested(cursor))?;
        if cursor.peek() == Token::Mark('*') {
            let error =
                cursor.error("this IR has typed pointers, as clang wrote before version 15");
            return Err(error.with_help("compile the source again with clang 16 or later"));
        }
        Ok(ty)
    }

    fn read_nested(&self, cursor: &mut Cursor<'t>) -> Result<Type> {
        let sequence = |cursor: &mut Cursor<'t>, closing: char| {
            let length = cursor.number()?;
            cursor.word("x")?;
            let element = self.read(cursor)?;
            cursor.mark(closing).map(|()| (element, length))
        };
        let members = |cursor: &mut Cursor<'t>| cursor.list('}', |cursor| self.read(cursor));
        if cursor.eat_mark('[') {
            sequence(cursor, ']').map(|(element, length)| Type::array(element, length))
        } else if cursor.eat_mark('{') {
            Ok(Type::structure(members(cursor)?, false))
        } else if cursor.eat_mark('<') {
            if cursor.eat_mark('{') {
                let members = members(cursor)?;
                return cursor.mark('>').map(|()| Type::structure(members, true));
            }
            sequence(cursor, '>').map(|(element, length)| Type::vector(element, length))
        } else if let Token::Local(name) = cursor.peek() {
            let ty = self.named(name, cursor)?;
            cursor.next();
            Ok(ty)
        } else {
            let ty = cursor.take_word("a type", |word| self.scalar(word))?;
            if cursor.eat_word("addrspace") {
                cursor.skip_group()?;
            }
            Ok(ty)
        }
    }

    fn named(&self, name: &'t str, cursor: &mut Cursor<'t>) -> Result<Type> {
        let unknown = || cursor.error(format!("the type `%{}` is not defined", excerpt(name)));
        let position = *self.definitions.get(name).ok_or_else(unknown)?;
        if !self.named.borrow().contains_key(&position) {
            let read = cursor.detour(position, |cursor| self.read(cursor))?;
            self.named.borrow_mut().insert(position, read);
        }
        let (ty, levels) = self.named.borrow()[&position].clone();
        cursor.reach(levels)?;
        Ok(ty)
    }

    fn scalar(&self, word: &str) -> Option<Type> {
        let natural = |kind: Kind, bytes: u64| Type { kind, bytes, alignment: bytes.max(1) };
        if let Some(width) = integer_width(word).filter(|&width| width > 0) {
            let listed = self.integer_alignments.range(width..).next();
            let alignment = *listed.or(self.integer_alignments.last_key_value())?.1;
            let bytes = u64::from(width.div_ceil(8)).next_multiple_of(alignment);
            let fits = width <= INTEGER_WIDTH;
            let kind = if fits { Kind::Integer(width) } else { Kind::Other("huge integer") };
            return Some(Type { kind, bytes, alignment });
        }
        if let Some(&(_, format)) = FLOATS.iter().find(|float| float.0 == word) {
            return Some(natural(Kind::Float(format), u64::from(format.width() / 8)));
        }
        match word {
            "void" => Some(Type::VOID),
            "ptr" => Some(Type::POINTER),
            _ => OTHERS.iter().find(|o| o.0 == word).map(|o| natural(Kind::Other(o.0), o.1)),
        }
    }
}
