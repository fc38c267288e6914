//! The inputs and the results of a run.

use crate::base::bits::Bits;
use crate::graph::{Carries, Function};

/// What goes into a design or comes out of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    /// For each input or each output, in order.
    pub channels: Vec<Vec<Bits>>,
    /// The contents of each memory parameter, in order.
    pub memories: Vec<Vec<Bits>>,
    /// In the order of their calls.
    pub interludes: Vec<Interlude>,
}

/// Before this call of a kernel, the outside waits for the earlier ones to finish and replaces the
/// contents of all memories. Inputs list what it puts in, and results what it takes out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interlude {
    pub call: usize,
    pub memories: Vec<Vec<Bits>>,
}

impl Tokens {
    /// What the memories are given just before this call, if anything.
    pub fn refill(&self, call: usize) -> Option<&Vec<Vec<Bits>>> {
        let found = self.interludes.binary_search_by_key(&call, |interlude| interlude.call);
        found.ok().map(|at| &self.interludes[at].memories)
    }

    /// Gives the memories these contents before a call, and keeps what they held.
    pub fn exchange(&mut self, call: usize, contents: &[Vec<Bits>]) {
        let memories = std::mem::replace(&mut self.memories, contents.into());
        self.interludes.push(Interlude { call, memories });
    }

    /// The calls of the kernel `top` for which these inputs have all arguments.
    pub fn calls(&self, top: &Function) -> usize {
        let inputs = top.params.iter().filter(|param| param.kind.channel().is_some());
        let arguments = inputs.zip(&self.channels).filter(|(own, _)| own.carries == Carries::Calls);
        arguments.map(|(_, tokens)| tokens.len()).min().unwrap_or(0)
    }
}
