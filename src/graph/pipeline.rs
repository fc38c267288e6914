//! A statically scheduled unit: a whole kernel, or fused ops, behind ready/valid channels.
//!
//! The scheduler has already turned stages, stalls and loops into registers and logic, so the
//! model and the emitter need to know nothing about them.

use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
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
    pub figures: Figures,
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
    pub critical_path: Vec<Step>,
    /// The stream of calls first, then the loops, outer before inner.
    pub loops: Vec<LoopFigures>,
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
    /// The ops on the recurrence that sets `interval`, in order; empty when that is 1.
    pub recurrence: Vec<Step>,
}

/// One op of a path.
#[derive(Clone, Debug)]
pub struct Step {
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
