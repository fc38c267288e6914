//! A statically scheduled unit: a whole kernel, or fused ops, behind ready/valid channels.
//!
//! The scheduler has already turned stages, stalls and loops into registers and logic, so the
//! model and the emitter need to know nothing about them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::MemoryPorts;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::base::{Name, handle};

handle! {
    /// A position in `Pipeline::signals`.
    SignalId
}

/// No output's valid or data depends on any output's ready within a cycle.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// An operator's operands come before it; a register may name any signal.
    pub signals: Vec<Signal>,
    /// The ready of each input channel.
    pub ready: Vec<SignalId>,
    pub outputs: Vec<PipelineOutput>,
    pub rams: Vec<Ram>,
    /// Set if the unit stands for an `ExtMemory` node, with its parameter and its ports.
    pub stands_for: Option<(usize, MemoryPorts)>,
    /// Whether it is the end of an AXI bus. Then its channels, past any of `stands_for`, are as good
    /// as ports: no token that enters causes one that leaves.
    pub faces_bus: bool,
    pub figures: Figures,
}

/// A local memory, or one bank of a memory argument that is a RAM.
#[derive(Clone, Debug)]
pub struct Ram {
    pub name: Name,
    pub span: Span,
    /// Of an argument, those in the bank.
    pub words: u64,
    pub width: u32,
    pub home: RamHome,
    /// Of an argument, `ports[k]` is `_ram<k>`, and those left off the end are idle.
    /// No two write one word in a cycle.
    pub ports: Vec<RamPort>,
}

#[derive(Clone, Debug)]
pub enum RamHome {
    /// Has one or two ports and answers in one cycle. A port's data holds while it is not enabled.
    Local {
        /// Every word at power-up; empty for all zeros.
        contents: Arc<[Bits]>,
    },
    /// Outside the top module. A port's data is good only as many cycles after a read as the
    /// parameter's latency says.
    Argument { param: usize, bank: u32 },
}

/// Its signals may depend on any others, readies too.
#[derive(Clone, Copy, Debug)]
pub struct RamPort {
    pub enable: SignalId,
    /// Is cut or extended to the RAM's width, and is in range when the port is enabled.
    pub address: SignalId,
    pub write: Option<RamWrite>,
}

#[derive(Clone, Copy, Debug)]
pub struct RamWrite {
    /// Implies the port's.
    pub enable: SignalId,
    pub data: SignalId,
}

impl RamPort {
    pub fn signals(&self) -> impl Iterator<Item = SignalId> + use<> {
        let written = self.write.into_iter().flat_map(|write| [write.enable, write.data]);
        [self.enable, self.address].into_iter().chain(written)
    }

    pub fn signals_mut(&mut self) -> impl Iterator<Item = &mut SignalId> {
        let written = self.write.iter_mut().flat_map(|write| [&mut write.enable, &mut write.data]);
        [&mut self.enable, &mut self.address].into_iter().chain(written)
    }
}

impl Pipeline {
    /// Each RAM outside the module, with its parameter and bank.
    pub fn arguments(&self) -> impl Iterator<Item = (&Ram, usize, u32)> {
        self.rams.iter().filter_map(|ram| match ram.home {
            RamHome::Argument { param, bank } => Some((ram, param, bank)),
            RamHome::Local { .. } => None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PipelineOutput {
    pub valid: SignalId,
    /// Absent when the channel has no bits.
    pub data: Option<SignalId>,
}

#[derive(Clone, Debug)]
pub struct Signal {
    /// At least 1.
    pub width: u32,
    pub driver: Driver,
    /// Not unique.
    pub name: Option<Name>,
    pub span: Span,
    pub stage: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Driver {
    Constant(Bits),
    InputValid(usize),
    /// All bits of the channel, whatever its type.
    InputData(usize),
    OutputReady(usize),
    Apply(Operator, SmallVec<[SignalId; 3]>),
    /// Takes `next` on each rising edge at which `enable` is set.
    Register {
        next: SignalId,
        enable: SignalId,
        start: Start,
    },
    /// What a port has read. Means nothing if the port wrote, or the other port wrote that word.
    RamData {
        ram: usize,
        port: usize,
    },
}

/// What a register holds before its first write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// Anything: no valid output depends on it.
    Unknown,
    Reset(Bits),
    /// Set at power-up only. The register is not written during reset.
    PowerUp(Bits),
}

/// What the scheduler knows about the unit, for placing buffers around it and for reports.
#[derive(Clone, Debug, Default)]
pub struct Figures {
    /// Cycles from inputs to outputs when every loop runs once and nothing stalls.
    pub latency: u32,
    /// The estimated clock period in ns.
    pub period: f32,
    /// The ops on the path that sets `period`, in order.
    pub critical_path: Vec<PathOp>,
    /// The stream of calls first, then the loops, outer before inner.
    pub loops: Vec<LoopFigures>,
    /// Both are empty for a pipeline that was read from printed IR.
    pub stages: Vec<StageFigures>,
    pub units: Vec<UnitFigures>,
}

/// A signal is absent if nothing reads it.
#[derive(Clone, Debug, Default)]
pub struct StageFigures {
    /// Whether the stage holds an iteration, and whether it hands that on.
    pub valid: Option<SignalId>,
    pub fire: Option<SignalId>,
    pub ops: Vec<StageOp>,
    /// The named values that it makes.
    pub values: Vec<StageValue>,
}

#[derive(Clone, Debug)]
pub struct StageOp {
    /// Such as `muli`, `store`, or the name of a shared unit.
    pub op: &'static str,
    pub name: Option<Name>,
    pub span: Span,
    /// The memory or the stream that it reaches, and that memory's position in `Pipeline::rams`.
    pub memory: Option<Name>,
    pub ram: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct StageValue {
    pub name: Name,
    /// `Index` for an address of any width.
    pub ty: Type,
    pub signal: SignalId,
}

/// An operator that several ops take turns on.
#[derive(Clone, Debug)]
pub struct UnitFigures {
    pub operator: &'static str,
    pub copies: u32,
    pub latency: u32,
    pub users: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct LoopFigures {
    pub span: Span,
    /// A position in `Figures::loops`; absent for the stream of calls.
    pub parent: Option<usize>,
    /// The first and the last stage.
    pub stages: (u32, u32),
    pub trips: Option<u64>,
    /// Cycles from one iteration to the next, when each inner loop runs once and nothing stalls.
    pub interval: u32,
    /// What sets `interval`; absent when that is 1.
    pub bottleneck: Option<Bottleneck>,
    /// The ops on the recurrence, in order, if that is the bottleneck.
    pub recurrence: Vec<PathOp>,
    /// Absent for a pipeline that was read from printed IR.
    pub intervals: Option<Intervals>,
}

/// The cycles from one iteration to the next, with the trips of inner loops and the waits that depend
/// on data, when nothing outside stalls.
#[derive(Clone, Debug)]
pub struct Intervals {
    pub shortest: f64,
    /// Absent if the trips of an inner loop are not known.
    pub longest: Option<f64>,
    /// The memory in which an iteration waits for an earlier one with the same address.
    pub compared: Option<Name>,
    /// Whether an iteration jumps over stages that it has no use for.
    pub jumps: bool,
    /// Whether iterations of the loop around may skip this one.
    pub is_conditional: bool,
}

/// What keeps a loop from starting an iteration in every cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bottleneck {
    /// The accesses to the memory of this name outnumber its ports.
    Ports(Name),
    /// The ops outnumber the copies of a shared operator, such as `multiplier`.
    Operator(Name),
    /// An iteration needs what the one before it computes or stores.
    Recurrence,
}

/// One op of a path.
#[derive(Clone, Debug)]
pub struct PathOp {
    /// Such as `muli` or `load`.
    pub op: &'static str,
    pub name: Option<Name>,
    pub span: Span,
    /// In ns.
    pub delay: f32,
}

impl std::ops::Index<SignalId> for Pipeline {
    type Output = Signal;

    fn index(&self, id: SignalId) -> &Signal {
        &self.signals[id.index()]
    }
}
