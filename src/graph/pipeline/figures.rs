//! The latency, the period, the stages and the loops of a pipeline, as its scheduler gives them.

use super::SignalId;
use crate::base::Name;
use crate::base::diagnostic::Span;
use crate::base::types::Type;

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
