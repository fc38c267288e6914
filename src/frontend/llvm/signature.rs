//! The C types of a function's parameters and result, from its debug information.

use crate::base::Name;
use crate::base::float::Format;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub name: Name,
    pub params: Vec<(Name, CType)>,
    pub result: Option<CType>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CType {
    /// What `sizeof` gives, and 0 for an array of unknown length.
    pub bytes: u64,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Also `bool`, which is 1 wide, an enum, and a union as its bytes.
    Integer { width: u32, is_signed: bool },
    Float(Format),
    /// Also a parameter that was declared as an array, which the IR passes as a pointer.
    Array { element: Box<CType>, length: Option<u64> },
    /// The members of its bases come first.
    Struct(Vec<Member>),
    /// Also a reference. It has no target for `void`, for a function, and inside a struct.
    Pointer(Option<Box<CType>>),
    /// A reference to an `hls::stream` of these.
    Stream(Box<CType>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: Name,
    pub bit_offset: u64,
    /// A bit field is an integer of its width.
    pub ty: CType,
}
