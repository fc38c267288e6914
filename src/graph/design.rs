//! Functions, their signatures, and the design that holds them.

use super::{Graph, Node, NodeId, Op};
use crate::base::Name;
use crate::base::axi::{AxiChannel, Part};
use crate::base::diagnostic::Span;
use crate::base::memory::MemoryInterface;
use crate::base::types::{MemoryType, Type};

/// Functions in source order. Their names differ, and instances form no cycle.
#[derive(Clone, Debug, Default)]
pub struct Design {
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    pub params: Vec<Param>,
    pub outputs: Vec<Output>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Graph(Graph),
    /// A module that the user supplies.
    Outside,
    /// The kernel of the same name, until lowering replaces this with its graph. The signature
    /// already ends in the `none` parameter and result that start and finish a call.
    Kernel,
}

#[derive(Clone, Debug)]
pub struct Param {
    /// The port name that the source asks for.
    pub name: Name,
    pub kind: ParamKind,
    /// The default, unless the parameter is a memory of the top.
    pub memory: MemoryInterface,
    /// Of a memory on AXI whose elements lie as a C compiler lays them out; else empty.
    pub parts: Vec<Part>,
    pub carries: Carries,
    pub wiring: Wiring,
    /// Whether it is a shader's untyped words, of which some may be `f32`. Only runs look at it.
    pub float_words: bool,
}

/// What the tokens on a channel of the top kernel are. Streams follow the start and the finish of
/// a call, and those of memories come last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Carries {
    /// One for each call. The channels of any other function count as such.
    #[default]
    Calls,
    /// Any number in each call.
    Stream,
    /// The elements of the memory parameter at this position, each once in every call.
    Elements(usize),
    /// Not tokens of the source. These channels follow all others.
    Bus(BusPort),
}

/// A port that a bus adds to the top. A number is the position of a memory parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BusPort {
    Manager(usize, AxiChannel),
    /// The byte address of the memory's first element.
    Base(usize),
    /// Whether an access to the memory has been answered with an error.
    Error(usize),
    Control(AxiChannel),
    Interrupt,
}

/// Which signals a channel of the top has on the module. It is `Plain` until `bus` changes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wiring {
    /// `x`, `x_valid` and `x_ready`.
    #[default]
    Plain,
    /// An AXI4-Stream interface.
    Stream,
    /// One for each field, as in `xaddr`, and `xvalid` and `xready`.
    Axi,
    /// Only `x`, which counts in every cycle. Inside, the channel is never valid.
    Level,
    /// None, and no `Input` or `Output` node: the host reaches it through control registers.
    Register,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Channel(Type),
    /// A RAM has the ports that its kind names. Any other memory has those of the `ExtMemory` node
    /// that names it, and none without such a node.
    Memory(MemoryType),
}

#[derive(Clone, Debug)]
pub struct Output {
    /// The port name that the source asks for.
    pub name: Name,
    pub ty: Type,
    pub carries: Carries,
    pub wiring: Wiring,
    /// As in `Param`.
    pub float_words: bool,
}

impl Output {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, carries: Carries::Calls, wiring: Wiring::Plain, float_words: false }
    }
}

/// The name of a parameter that the source gives none.
pub fn input_name(position: usize) -> Name {
    format!("in{position}").into()
}

pub fn output_name(position: usize) -> Name {
    format!("out{position}").into()
}

impl Param {
    pub fn new(name: Name, kind: ParamKind) -> Self {
        let memory = MemoryInterface::default();
        Self {
            name,
            kind,
            memory,
            parts: Vec::new(),
            carries: Carries::Calls,
            wiring: Wiring::Plain,
            float_words: false,
        }
    }
}

impl ParamKind {
    pub fn memory(&self) -> Option<&MemoryType> {
        if let Self::Memory(ty) = self { Some(ty) } else { None }
    }

    pub fn channel(&self) -> Option<&Type> {
        if let Self::Channel(ty) = self { Some(ty) } else { None }
    }
}

impl Function {
    pub fn graph(&self) -> Option<&Graph> {
        match &self.body {
            Body::Graph(graph) => Some(graph),
            Body::Outside | Body::Kernel => None,
        }
    }

    pub fn graph_mut(&mut self) -> Option<&mut Graph> {
        match &mut self.body {
            Body::Graph(graph) => Some(graph),
            Body::Outside | Body::Kernel => None,
        }
    }

    /// Those of its graph, if it has one.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.graph().into_iter().flat_map(Graph::nodes)
    }

    /// The parameters that it hands to more than one instance.
    pub fn shared_memories(&self) -> Vec<usize> {
        let mut handed =
            Vec::from_iter(self.nodes().flat_map(|(_, node)| node.op.handed_memories()));
        handed.sort_unstable();
        handed.chunk_by(|a, b| a == b).filter(|all| all.len() > 1).map(|all| *all[0]).collect()
    }

    /// The position in the design of the function behind each instance.
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.nodes().filter_map(|(_, node)| match node.op {
            Op::Instance { callee, .. } => Some(callee),
            _ => None,
        })
    }
}
