//! Counted loops: which ones may be reordered, and how to build counters and their tests.

use rustc_hash::FxHashSet;

use super::queries::accesses_in;
use crate::base::bits_to_count;
use crate::base::memory::MemoryKind;
use crate::base::operator::{Operator, Predicate};
use crate::nest::analysis::dependence::MOST_PAIRED;
use crate::nest::analysis::induction::{Counter, step};
use crate::nest::{Builder, Id, LoopId, Nest, Rewriter};

/// A loop's counters and what follows from them alone. Nothing unless it carries no other value,
/// and they decide when it ends.
pub fn counted_values(nest: &Nest, level: LoopId) -> Option<FxHashSet<Id>> {
    let counts = level != LoopId::CALLS
        && nest.stop(level).is_none()
        && nest[level].phis.iter().all(|&phi| step(nest, phi).is_some());
    let mut counted = counts.then(FxHashSet::default)?;
    for id in nest.body(level).filter(|&id| nest[id].level == level) {
        let is_known = |operand| counted.contains(&operand) || nest.is_invariant(operand, level);
        if nest[id].is_phi() || nest[id].is_pure() && nest[id].reads().all(is_known) {
            counted.insert(id);
        }
    }
    counted.contains(&nest.condition(level)).then_some(counted)
}

/// Whether only dependences fix the order of what a loop does, and they are few enough to find.
/// A stream has an order of its own, and a bus gains from the one that the source has.
pub fn may_reorder(nest: &Nest, level: LoopId) -> bool {
    let is_free =
        |id| nest.memory(id).is_ram() || nest.memory(id).interface.kind == MemoryKind::Channels;
    accesses_in(nest, level).count() <= MOST_PAIRED
        && accesses_in(nest, level).all(is_free)
        && !nest.body(level).any(|id| nest[id].is_await())
}

/// A counter of the open loop from 0, and whether it has more of `trips` iterations to go.
pub fn count(new: &mut Builder, trips: u64) -> (Id, Id) {
    // One bit more than it needs, so that analyses see that it never wraps.
    let width = bits_to_count(trips) + 2;
    let (zero, end) = (new.number(width, 0), new.number(width, trips.into()));
    let counter = new.phi_from(zero);
    let next = new.offset(counter, 1);
    new.set_next(counter, next);
    (counter, if trips == 1 { new.flag(false) } else { new.compare(Predicate::Ult, next, end) })
}

/// A phi of the open loop that starts at `first` and grows by `step`.
pub fn new_counter(new: &mut Builder, first: Id, step: Id) -> Id {
    let counter = new.phi_from(first);
    let next = new.add(counter, step);
    new.set_next(counter, next);
    counter
}

/// Makes the old counter `phi` one of the open loop.
pub fn start_counter(new: &mut Rewriter, phi: Id, first: Id) {
    let stride = new.get(step(new.old, phi).expect("it counts"));
    let counter = new_counter(new, first, stride);
    new.set(phi, counter);
}

/// A value of the new nest after `count` times the old `step`.
pub fn stepped(new: &mut Rewriter, value: Id, step: Id, count: u64) -> Id {
    let (width, step) = (new.old[step].width, new.get(step));
    let count = new.number(width, count.into());
    let stride = new.binary(Operator::Mul, step, count);
    new.add(value, stride)
}

impl Counter {
    /// The test in the new nest, with the old value `at` in place of the phi.
    pub(super) fn holds_at(&self, new: &mut Rewriter, at: Id) -> Id {
        let (mut tested, bound) = (new.get(at), new.get(self.bound));
        if let Some(offset) = self.offset.map(|offset| new.get(offset)) {
            tested = new.add(tested, offset);
        }
        new.compare(self.relation, tested, bound)
    }
}
