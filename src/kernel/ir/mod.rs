//! The kernel IR: functions of basic blocks over integers, with variables and memories.
//!
//! Control flow is any graph, so early exits need nothing special. A composite value is its fields
//! concatenated as a tuple's are, taken apart with `Extract`.

mod builder;
mod calls;
mod directives;
mod dominators;
mod flow;
mod loops;
mod memories;
mod print;
mod verify;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smallvec::SmallVec;

pub use self::builder::Builder;
pub use self::dominators::Dominators;
pub use self::flow::Flow;
pub use self::loops::{Piece, Region};
pub use self::print::print;
pub use self::verify::verify;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::directive::Directive;
use crate::base::operator::Operator;
use crate::base::stream::Stream;
use crate::base::types::{MemoryType, Part, Type};
use crate::base::{Name, handle};
use crate::graph::{MemoryPorts, ParamKind};

handle! {
    /// A position in `Function::values`.
    Value
}
handle! {
    /// A position in `Function::blocks`.
    BlockId
}
handle! {
    /// A position in `Function::variables`.
    VariableId
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Calls form no cycle.
    pub functions: Vec<Function>,
    /// One for each `alloc`, `alloca`, global and local array of the source.
    pub memories: Vec<LocalMemory>,
    /// Any function may read and write any of them.
    pub streams: Vec<Stream>,
    /// The positions in `memories` of those that the source has once for the whole design. Every
    /// other memory exists once in each instance of a kernel.
    pub globals: BTreeSet<usize>,
    /// The positions of the globals that have the form in which an allocation is printed.
    pub possible_allocations: BTreeSet<usize>,
}

/// A memory inside the design. It keeps its contents from call to call.
#[derive(Clone, Debug)]
pub struct LocalMemory {
    pub name: Name,
    pub span: Span,
    pub ty: MemoryType,
    /// Every element at power-up; empty for all zeros.
    pub contents: Arc<[Bits]>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    /// Without the parameter that starts a call. Channels have at least one bit.
    pub params: Vec<ParamKind>,
    /// The width of each result, without the one that finishes a call.
    pub results: Vec<u32>,
    pub values: Vec<ValueInfo>,
    pub variables: Vec<Variable>,
    /// The first is the entry. No edge leads to it, and it takes the channel parameters in order.
    pub blocks: Vec<Block>,
    /// Memory parameters whose ports are given, by position. There a site is the port's number.
    pub fixed_ports: Vec<(usize, MemoryPorts)>,
    /// The channel parameters that a call starts without, by their position among the channels.
    /// Only `raise` gives any, and they have no printed form.
    pub deferred: BTreeMap<usize, Deferred>,
    pub inlining: Inlining,
}

/// Whether each call of a function gets a copy of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// Its size and its callers decide.
    #[default]
    Open,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deferred {
    /// Read by `Await` alone. The next call starts once it has come.
    Late,
    /// Nothing waits for it.
    Ignored,
}

#[derive(Clone, Debug)]
pub struct ValueInfo {
    /// At least 1.
    pub width: u32,
    pub name: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Option<Name>,
    /// Also gives the width.
    pub initial: Bits,
    /// Whether it keeps its value from call to call, and takes `initial` only at power-up.
    pub persistent: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub params: Vec<Value>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    /// The place of `exit`. For a loop's test, the place of the loop.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub action: Action,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Action {
    Constant {
        result: Value,
        value: Bits,
    },
    Apply {
        result: Value,
        operator: Operator,
        operands: SmallVec<[Value; 3]>,
    },
    /// Waits for a late parameter, and gives it.
    Await {
        result: Value,
        input: usize,
    },
    Get {
        result: Value,
        variable: VariableId,
    },
    Set {
        variable: VariableId,
        value: Value,
    },
    Load {
        result: Value,
        access: Access,
    },
    Store {
        access: Access,
        value: Value,
    },
    /// Takes the next token of the stream at this position in `Module::streams`.
    Read {
        result: Value,
        stream: usize,
    },
    Write {
        stream: usize,
        value: Value,
    },
    /// Does nothing. It is about the innermost loop around it, or else its function, or about
    /// `memory`, which a partition has until that memory is gone.
    Directive {
        directive: Directive,
        memory: Option<MemoryRef>,
    },
    /// `callee` is a position in `Module::functions`. `values` and `memories` fill its channel and
    /// memory parameters, each in order.
    Call {
        results: Vec<Value>,
        callee: usize,
        values: Vec<Value>,
        memories: Vec<MemoryRef>,
    },
    /// Stops the interpreter with `message` if the 1-bit `condition` is false. Circuits ignore it.
    Assert {
        condition: Value,
        message: Name,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub memory: MemoryRef,
    /// A flat, unsigned element index of any width. Out of range is the kernel's fault.
    pub address: Value,
    /// Which load or store of the source this is. Copies keep the number, and share one port.
    pub site: u32,
    /// Where the source keeps the address within one member of a struct. Outside is a fault too.
    pub part: Option<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MemoryRef {
    /// A position in `Function::params`.
    Param(usize),
    /// A position in `Module::memories`.
    Local(usize),
}

#[derive(Clone, Debug)]
pub enum Exit {
    Jump(Edge),
    Branch { condition: Value, taken: Edge, otherwise: Edge },
    Return(Vec<Value>),
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Vec<Value>,
}

/// Nothing for a memory.
pub fn channel_width(param: &ParamKind) -> Option<u32> {
    param.channel().map(Type::width)
}

impl Edge {
    pub fn new(target: BlockId, arguments: &[Value]) -> Self {
        Self { target, arguments: arguments.into() }
    }
}

impl Function {
    pub fn width(&self, value: Value) -> u32 {
        self.values[value.index()].width
    }
}

impl Exit {
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let edges = match self {
            Self::Jump(edge) => [Some(edge), None],
            Self::Branch { taken, otherwise, .. } => [Some(taken), Some(otherwise)],
            Self::Return(_) => [None, None],
        };
        edges.into_iter().flatten()
    }
}
