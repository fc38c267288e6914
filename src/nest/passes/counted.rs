//! What the passes that reorder the iterations of counted loops share.

use rustc_hash::FxHashSet;

use crate::base::bits_to_count;
use crate::base::memory::MemoryKind;
use crate::base::operator::Predicate;
use crate::nest::analysis::dependence::MOST_PAIRED;
use crate::nest::analysis::induction::step;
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
    let accesses = || nest.body(level).filter(|&id| nest[id].access().is_some());
    let is_free =
        |id| nest.memory(id).is_ram() || nest.memory(id).interface.kind == MemoryKind::Channels;
    accesses().count() <= MOST_PAIRED
        && accesses().all(is_free)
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

/// Makes the old counter `phi` one of the open loop.
pub fn start_counter(new: &mut Rewriter, phi: Id, first: Id) {
    let (counter, stride) = (new.phi_from(first), new.get(step(new.old, phi).expect("it counts")));
    let next = new.add(counter, stride);
    new.set_next(counter, next);
    new.set(phi, counter);
}
