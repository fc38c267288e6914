//! What clang made of a C or C++ file, as plain data.

use std::path::PathBuf;

use super::Name;
use super::directive::Directive;
use super::float::Format;
use super::memory::MemoryKind;
use super::span::Span;

/// The IR has a pragma as a call of this function, with its number and its variable. One for a loop
/// has a third argument, which is no constant for as long as that loop is there.
pub const PRAGMA_MARKER: &str = "__shakedown_pragma";

/// The LLVM IR of one top function, and what the IR does not say about it.
#[derive(Clone, Debug, Default)]
pub struct Translation {
    /// As text, with debug information.
    pub ir: String,
    /// The top function's symbol in the IR, without the `@`.
    pub top: String,
    /// On the top's result, and then on each parameter. Empty if nothing is known.
    pub facts: Vec<TypeFacts>,
    /// Empty if the debug information has them.
    pub member_widths: Vec<MemberWidth>,
    /// The least precise format of a `math.h` function that is built of other operators.
    pub approximated: Option<Format>,
    /// Those that are directives, in the functions that the top reaches.
    pub pragmas: Vec<Pragma>,
    pub recipe: Recipe,
}

#[derive(Clone, Debug)]
pub struct Pragma {
    pub span: Span,
    /// As the source has it.
    pub text: Name,
    pub request: Request,
}

#[derive(Clone, Debug)]
pub enum Request {
    /// The pragma was dealt with before the IR was made. Holds the reason if it is not met.
    Settled(Option<Name>),
    Directive(Directive),
    /// Its function is built once for all callers.
    Shared,
    /// For streams or an array. `bytes` is the size of the variable that the pragma names.
    Stream {
        depth: Option<u32>,
        bytes: u64,
    },
    Interface {
        port: Name,
        protocol: Protocol,
    },
}

/// What an `interface` pragma asks of a port.
#[derive(Clone, Copy, Debug)]
pub enum Protocol {
    Ram {
        kind: Option<MemoryKind>,
        latency: Option<u32>,
    },
    Stream,
    Axi {
        latency: Option<u32>,
        burst: Option<u32>,
    },
    AxiLite,
    /// A handshake that starts a call, and one that ends it.
    Calls,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TypeFacts {
    /// The first dimension of an array, which C drops from a parameter's type.
    pub length: Option<u64>,
    /// Of the `_BitInt` that the type is, holds or points to.
    pub width: Option<u32>,
}

/// The width of a struct's member that is a `_BitInt`, or an array of them.
#[derive(Clone, Debug)]
pub struct MemberWidth {
    /// As clang prints it, such as `struct space::Name`.
    pub record: String,
    pub member: String,
    pub width: u32,
}

/// How to compile the same source again, for a native run.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub file: PathBuf,
    pub flags: Vec<String>,
}
