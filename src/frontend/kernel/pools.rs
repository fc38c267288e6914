//! Lets allocations whose results mix draw on one pool of memories.
//!
//! If a loop carries `N` memrefs and any of `A` allocations may fill each, every allocation needs
//! `N + 1` memories, and an access chooses among `A (N + 1)`. Yet only `N + 1` results are ever live.
//! Allocations that are given the same first memory count as one, and so get just that many.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::aliases::{Allocation, Origin};
use super::tag_tables::Locals;
use crate::kernel::ir::{MemoryRef, Value};
use crate::syntax::ValueId;

/// Up to this many memories behind one memref, each allocation keeps its own, and so its contents.
const MOST_UNPOOLED: usize = 32;

/// Merges allocations where a memref in `targets` may be too many memories. `live` has the earlier
/// results that are live at each of `allocations`. Says whether any were merged.
pub fn merge(
    locals: &mut Locals<'_>,
    targets: &mut FxHashMap<ValueId, BTreeSet<MemoryRef>>,
    allocations: &[Allocation],
    live: &[Vec<Value>],
) -> bool {
    let mut needs = FxHashMap::<MemoryRef, (usize, Origin)>::default();
    for (allocation, live) in allocations.iter().zip(live).filter(|(_, live)| !live.is_empty()) {
        let (count, _) = needs.entry(allocation.memory).or_insert((0, allocation.origin));
        *count = (live.len() + 1).max(*count);
    }
    let count = |memory| needs.get(memory).map_or(1, |&(count, _)| count);
    let crowded: BTreeSet<_> = targets
        .values()
        .filter(|set| set.iter().map(count).sum::<usize>() > MOST_UNPOOLED)
        .collect();
    // Each merged first memory, with a lower one of its pool.
    let mut merged = BTreeMap::new();
    for set in crowded {
        // An owner uses the same memories wherever it is called, and in a kernel of its own cannot
        // see what its caller keeps live. So a pool holds allocations of one origin.
        let mut pools = FxHashMap::default();
        for memory in set {
            let (&MemoryRef::Local(local), Some(&(_, origin))) = (memory, needs.get(memory)) else {
                continue;
            };
            let ty = &locals.memories[local].ty;
            let pool = *pools.entry((origin, ty.size(), &ty.element)).or_insert(local);
            let (a, b) = (first_of(&merged, local), first_of(&merged, pool));
            merged.extend((a != b).then_some((a.max(b), a.min(b))));
        }
    }
    locals.allocated.values_mut().for_each(|first| *first = first_of(&merged, *first));
    for set in targets.values_mut() {
        set.retain(
            |memory| !matches!(memory, MemoryRef::Local(local) if merged.contains_key(local)),
        );
    }
    !merged.is_empty()
}

fn first_of(merged: &BTreeMap<usize, usize>, local: usize) -> usize {
    std::iter::successors(Some(local), |local| merged.get(local).copied()).last().unwrap_or(local)
}
