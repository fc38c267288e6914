//! The operations of the graph. `docs/reference/ops.md` gives their token and cycle behaviour.

use std::borrow::Borrow;
use std::sync::Arc;

use super::memory_ports::MemoryPorts;
use super::pipeline::Pipeline;
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::base::types::{MemoryType, Type};

/// Each variant says what its node's inputs and outputs are, in order.
#[derive(Clone, Debug)]
pub enum Op {
    /// -> the function's channel parameter at this position. Each has exactly one such node.
    Input(usize),
    /// value -> ; the function's output at this position. Each has exactly one such node.
    Output(usize),
    /// operands -> value. Takes a token from every operand; without operands it is always valid.
    Compute(Compute),
    /// value -> copies. Each copy leaves as soon as it can.
    Fork,
    /// value -> copies. All leave in one cycle.
    LazyFork,
    /// tuple -> fields, as eagerly as a fork.
    Unpack,
    /// struct -> fields, as eagerly as a fork.
    StructExplode,
    /// values -> the same values: a join, then a fork.
    Sync,
    /// values -> value. The lowest valid input wins, and the choice holds until it has left.
    Merge,
    /// values -> value, index. A merge whose two results leave as eagerly as a fork's.
    ControlMerge,
    /// select, values -> value.
    Mux,
    /// condition, value -> true side, false side.
    CondBranch,
    /// value -> value: a wire.
    Branch,
    /// value -> value.
    Buffer(Buffer),
    /// -> none, always valid.
    Source,
    /// -> value, never valid.
    Never,
    /// value -> ; always ready.
    Sink,
    /// addresses, data from memory, control -> data, addresses to memory.
    /// The addresses are a `Sync` with the control; the data is a wire.
    Load,
    /// addresses, data, control -> data to memory, addresses to memory: a `Sync` of all three.
    Store,
    /// Laid out as `MemoryPorts` says.
    Memory(Box<Memory>),
    /// Laid out as `MemoryPorts` says; the memory is the function's parameter at `param`.
    /// `latency` repeats the parameter's longest round trip, for the analyses that see only a graph.
    ExtMemory { param: usize, ports: MemoryPorts, latency: u32 },
    /// The callee's parameters -> its outputs. `callee` is a position in `Design::functions`.
    /// A kernel's memory parameters are those of this function at the positions `memories`.
    Instance { callee: usize, memories: Box<[usize]> },
    /// The pipeline's inputs -> its outputs.
    Pipeline(Arc<Pipeline>),
}

impl Op {
    /// The parameter and the ports of an `ExtMemory`, or of a pipeline that stands for one.
    pub fn ext_memory(&self) -> Option<(usize, MemoryPorts)> {
        match self {
            Self::ExtMemory { param, ports, .. } => Some((*param, *ports)),
            Self::Pipeline(pipeline) => pipeline.stands_for,
            _ => None,
        }
    }

    /// Of a memory inside the design or outside it.
    pub fn memory_ports(&self) -> Option<MemoryPorts> {
        match self {
            Self::Memory(memory) => Some(memory.ports),
            _ => self.ext_memory().map(|(_, ports)| ports),
        }
    }

    /// If the node is the end of a bus, how many of its inputs and outputs belong to a memory.
    pub fn before_bus(&self) -> Option<(usize, usize)> {
        let ports = self.memory_ports().unwrap_or_default();
        matches!(self, Self::Pipeline(pipeline) if pipeline.faces_bus)
            .then_some((ports.input_count(), ports.output_count()))
    }

    /// Whether the node uses a memory argument.
    pub fn reaches_memory_argument(&self) -> bool {
        self.ext_memory().is_some()
            || !self.handed_memories().is_empty()
            || matches!(self, Self::Pipeline(pipeline) if pipeline.arguments().next().is_some())
    }

    /// The parameters that an instance hands to its kernel.
    pub fn handed_memories(&self) -> &[usize] {
        if let Self::Instance { memories, .. } = self { memories } else { &[] }
    }

    /// The name without its dialect, for messages.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Input(_) => "argument",
            Self::Output(_) => "return",
            Self::Compute(Compute::Arith(operator)) => operator.name(),
            Self::Compute(Compute::Constant(_)) => "constant",
            Self::Compute(Compute::Join) => "join",
            Self::Compute(Compute::Pack) => "pack",
            Self::Compute(Compute::StructCreate) => "struct_create",
            Self::Compute(Compute::StructExtract(_)) => "struct_extract",
            Self::Compute(Compute::StructInject(_)) => "struct_inject",
            Self::Fork => "fork",
            Self::LazyFork => "lazy_fork",
            Self::Unpack => "unpack",
            Self::StructExplode => "struct_explode",
            Self::Sync => "sync",
            Self::Merge => "merge",
            Self::ControlMerge => "control_merge",
            Self::Mux => "mux",
            Self::CondBranch => "cond_br",
            Self::Branch => "br",
            Self::Buffer(_) => "buffer",
            Self::Source => "source",
            Self::Never => "never",
            Self::Sink => "sink",
            Self::Load => "load",
            Self::Store => "store",
            Self::Memory(_) => "memory",
            Self::ExtMemory { .. } => "extmemory",
            Self::Instance { .. } => "instance",
            Self::Pipeline(pipeline) if pipeline.stands_for.is_some() => "extmemory",
            Self::Pipeline(pipeline) if pipeline.faces_bus => "axi_lite",
            Self::Pipeline(_) => "pipeline",
        }
    }
}

/// What a `Compute` node makes of its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compute {
    /// `Select` takes any one type for its values; the others take integers or `index`.
    Arith(Operator),
    /// The one operand, if there is one, only triggers the value.
    Constant(Bits),
    /// Operands of any types give `none`.
    Join,
    Pack,
    StructCreate,
    /// struct -> the field at this position.
    StructExtract(usize),
    /// struct, value -> the struct with the field at this position replaced.
    StructInject(usize),
}

impl Compute {
    /// `first` is the type of the first operand, where there is one.
    pub fn eval(&self, operands: &[impl Borrow<Bits>], first: &Type, result: &Type) -> Bits {
        match self {
            Self::Arith(operator) => operator.eval(operands, result.width()),
            Self::Constant(value) => value.clone(),
            Self::Join => Bits::NONE,
            Self::Pack | Self::StructCreate => Operator::Concat.eval(operands, result.width()),
            Self::StructExtract(field) => {
                operands[0].borrow().extract(first.fields()[*field].low, result.width())
            }
            Self::StructInject(field) => {
                let (whole, value) = (operands[0].borrow(), operands[1].borrow());
                let low = result.fields()[*field].low;
                let above = low + value.width();
                whole.extract(above, whole.width() - above).concat(value).concat(&whole.resize(low))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    pub kind: BufferKind,
    /// At least 1.
    pub slots: u32,
    /// The tokens held after reset, at most `slots`, the first to leave first. In a chain of
    /// stages they sit one to a stage, from the output back.
    pub initial: Vec<Bits>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferKind {
    /// A chain of `slots` stages that hold two tokens each. A stage is valid when it holds a
    /// token and ready when it holds fewer than two. Cuts valid, data and ready.
    Seq,
    /// A queue that is ready when not full, and passes a token straight through when empty.
    /// Cuts ready only.
    Fifo,
    /// A chain of `slots` stages that hold one token each. A stage is ready when it is empty or
    /// the next is ready. Cuts valid and data only.
    Pipe,
    /// A queue that is ready when not full and valid when not empty. Cuts valid, data and ready;
    /// with one slot it passes a token every other cycle.
    Queue,
}

/// Why a buffer is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Written,
    BreaksLoop,
    MeetsPeriod,
    Slack,
    EveryChannel,
    SharesPort,
    HoldsReplies,
    /// A stream between tasks. It has one slot more than the stream's depth.
    Stream,
}

impl Buffer {
    pub fn new(kind: BufferKind, slots: u32, purpose: Purpose) -> Self {
        Self { kind, slots, initial: Vec::new(), purpose }
    }

    /// Starts with a `none` token, so that what waits for the call before does not hold up the first.
    pub fn with_one_token() -> Self {
        Self { initial: vec![Bits::NONE], ..Self::new(BufferKind::Seq, 1, Purpose::Written) }
    }

    pub fn capacity(&self) -> u32 {
        match self.kind {
            BufferKind::Seq => 2 * self.slots,
            BufferKind::Fifo | BufferKind::Pipe | BufferKind::Queue => self.slots,
        }
    }

    /// Cycles from input to output when empty.
    pub fn latency(&self) -> u32 {
        match self.kind {
            BufferKind::Seq | BufferKind::Pipe => self.slots,
            BufferKind::Queue => 1,
            BufferKind::Fifo => 0,
        }
    }
}

/// A memory inside the design.
#[derive(Clone, Debug)]
pub struct Memory {
    pub ty: MemoryType,
    pub ports: MemoryPorts,
    /// Every element at power-up; empty for all zeros.
    pub contents: Arc<[Bits]>,
}
