//! A statically scheduled unit: a whole kernel, or fused ops, behind ready/valid channels.
//!
//! The scheduler has already turned stages, stalls and loops into registers and logic, so the
//! model and the emitter need to know nothing about them.

mod cost;
mod figures;

use std::sync::Arc;

use smallvec::SmallVec;

pub use self::figures::{
    Bottleneck, Figures, Intervals, LoopFigures, PathOp, StageFigures, StageOp, StageValue,
    UnitFigures,
};
use super::MemoryPorts;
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

impl std::ops::Index<SignalId> for Pipeline {
    type Output = Signal;

    fn index(&self, id: SignalId) -> &Signal {
        &self.signals[id.index()]
    }
}
