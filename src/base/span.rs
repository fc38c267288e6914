//! A place in the source.

/// A byte range of the source text. The files that it includes follow it, one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}
