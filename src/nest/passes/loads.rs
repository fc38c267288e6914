//! Fewer loads: a value that is at hand is not loaded again, and an invariant is loaded once.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::dependence::MOST_ACCESSES;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, LoopId, Nest, Rewriter};

/// Nothing if no load is repeated.
pub fn reuse(nest: &Nest) -> Option<Nest> {
    let ranges = Ranges::of(nest);
    let mut at_hand = FxHashMap::default();
    for accesses in nest.accesses() {
        let is_read_only = !accesses.iter().any(|&id| nest[id].is_store());
        for (position, &load) in
            accesses.iter().enumerate().filter(|(_, id)| !nest[**id].is_store())
        {
            let earlier = accesses[..position].iter().rev().take(MOST_ACCESSES).copied();
            let stays_valid = |&other: &Id| {
                let in_reach = nest[other].level == nest[load].level;
                is_read_only || in_reach && !may_replace(nest, &ranges, other, load)
            };
            let same_address = |other: Id| {
                nest[other].address() == nest[load].address()
                    && nest.implies(nest[load].predicate(), nest[other].predicate())
                    && (nest[other].level == nest[load].level
                        || is_read_only && nest.contains(nest[other].level, load))
            };
            let mut candidates =
                earlier.take_while(|other| same_address(*other) || stays_valid(other));
            if let Some(source) = candidates.find(|&other| same_address(other)) {
                at_hand.insert(
                    load,
                    if nest[source].is_store() { nest[source].data() } else { source },
                );
            }
        }
    }
    (!at_hand.is_empty()).then(|| {
        Rewriter::run(nest, |new, id| match at_hand.get(&id) {
            Some(&value) => new.set(id, new.get(value)),
            None => new.copy(id),
        })
    })
}

/// Whether `other` may change what `load` reads later in the same iteration.
fn may_replace(nest: &Nest, ranges: &Ranges, other: Id, load: Id) -> bool {
    let apart = Apart::new(nest[load].level, 0);
    nest[other].is_store()
        && Address::of(nest, other).overlap(&Address::of(nest, load), apart, nest, ranges)
            != Overlap::Never
}

/// Moves loads out of their innermost loop. Nothing if none can move.
pub fn hoist(nest: &Nest) -> Option<Nest> {
    let ranges = Ranges::of(nest);
    let mut hoisted = FxHashSet::default();
    for accesses in nest.accesses() {
        let stores: Vec<Id> = accesses.iter().copied().filter(|&id| nest[id].is_store()).collect();
        let movable = |&load: &Id| {
            stores.len() <= MOST_ACCESSES && is_invariant(nest, &ranges, load, &stores)
        };
        hoisted.extend(accesses.iter().copied().filter(|&id| !nest[id].is_store()).filter(movable));
    }
    (!hoisted.is_empty()).then(|| {
        Rewriter::run(nest, |new, id| {
            if nest[id].is_enter() {
                let level = nest[id].level;
                for load in
                    nest.body(level).filter(|id| nest[*id].level == level && hoisted.contains(id))
                {
                    let predicate =
                        Some(nest[load].predicate()).filter(|&p| nest.is_invariant(p, level));
                    new.copy_predicated(load, new.get(predicate.unwrap_or(nest.guard(level))));
                }
            }
            if !hoisted.contains(&id) {
                new.copy(id);
            }
        })
    })
}

fn is_invariant(nest: &Nest, ranges: &Ranges, load: Id, stores: &[Id]) -> bool {
    let (node, level) = (&nest[load], nest[load].level);
    let constant = nest.constant(node.address()).and_then(|address| address.to_u64());
    let is_always_safe = constant.is_some_and(|address| address < nest.memory(load).size());
    let misses = |&store: &Id| {
        let (stored, loaded) = (Address::of(nest, store), Address::of(nest, load));
        // The load's address does not move, so one iteration stands for all.
        stored.overlap(&loaded, Apart::new(level, 0), nest, ranges) == Overlap::Never
    };
    level != LoopId::CALLS
        && nest.is_invariant(node.address(), level)
        && (is_always_safe || nest.is_invariant(node.predicate(), level))
        && stores.iter().filter(|&&store| nest.contains(level, store)).all(misses)
}
