//! Register coalescing: a value that an inner loop hands out, only to get it back in its next run,
//! stays in the inner loop's register. The outer phi then needs no register, and nothing waits for it.
//!
//! ```text
//! loop {
//!   %outer = phi 0, next %sum            no register
//!   loop {
//!     %inner = phi %outer, next %sum     takes 0 in the first iteration of both loops
//!     %sum = addi %inner, %x
//! ```

use super::Placement;
use crate::nest::{Id, LoopId};

impl Placement<'_> {
    pub(super) fn coalesce_phis(&mut self) {
        let (nest, uses) = (self.nest, self.nest.use_counts());
        for phi in nest.loops.iter().flat_map(|of_loop| &of_loop.phis).copied() {
            if self.written.get(&phi) != Some(&self.stage(phi)) {
                continue;
            }
            let outer_of = |&inner: &Id| {
                nest[inner].first().filter(|&outer| {
                    let node = &nest[outer];
                    node.is_phi()
                        && node.level != LoopId::CALLS
                        && Some(node.level) == nest[nest[inner].level].parent
                        && node.next() == nest[phi].next()
                        && node.first().is_some()
                        && uses[outer.index()] == 1
                })
            };
            for outer in std::iter::successors(outer_of(&phi), outer_of) {
                self.written.remove(&outer);
                self.outermost.insert(phi, outer);
            }
        }
    }

    /// The phi whose first value the register of `phi` starts with: itself, or an outer one.
    pub fn outermost(&self, phi: Id) -> Id {
        self.outermost.get(&phi).copied().unwrap_or(phi)
    }

    /// The phis of `level` that have a register, each with the stage that writes it.
    pub fn registers(&self, level: LoopId) -> impl Iterator<Item = (Id, u32)> {
        self.nest[level].phis.iter().filter_map(|phi| Some((*phi, *self.written.get(phi)?)))
    }
}
