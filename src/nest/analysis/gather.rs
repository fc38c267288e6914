//! Finds loads, or stores, of one memory that can all happen at one place in their block: loads
//! rise to the first of their group, and stores sink to the last.

use super::aliasing::Aliasing;
use crate::nest::{Id, Nest};

/// An access tries to join only the latest few groups.
const MOST_OPEN: usize = 16;
/// A load rises past at most this many stores.
const MOST_PASSED: usize = 64;

/// Where the accesses of `group` happen.
pub fn place(nest: &Nest, group: &[Id]) -> Id {
    if nest[group[0]].is_store() { group[group.len() - 1] } else { group[0] }
}

/// Puts each access in one group, in program order. `joins` says whether an access may be added to
/// a group of its kind, and `conflict` whether an older and a younger access must keep their order.
/// A load's predicate is known at its group's place.
pub fn gather(
    aliasing: &Aliasing,
    accesses: &[Id],
    joins: impl Fn(&[Id], Id) -> bool,
    conflict: impl Fn(Id, Id) -> bool,
) -> Vec<Vec<Id>> {
    let (nest, mut groups) = (aliasing.nest, Vec::new());
    for block in accesses.chunk_by(|&a, &b| aliasing.in_one_block(a, b)) {
        let (mut stores, mut open) = (Vec::<Vec<Id>>::new(), Vec::<usize>::new());
        for &id in block {
            open.retain(|&group| !stores[group].iter().any(|&store| conflict(store, id)));
            if !nest[id].is_store() {
                continue;
            }
            match open.iter().find(|&&group| joins(&stores[group], id)) {
                Some(&group) => stores[group].push(id),
                None => {
                    open.drain(..open.len().saturating_sub(MOST_OPEN - 1));
                    open.push(stores.len());
                    stores.push(vec![id]);
                }
            }
        }

        let placed =
            stores.iter().flat_map(|group| group.iter().map(|&id| (place(nest, group), id)));
        let (mut sunk, mut loads) = (Vec::from_iter(placed), Vec::<Vec<Id>>::new());
        sunk.sort();
        for &id in block.iter().filter(|&&id| nest[id].is_load()) {
            let takes = |group: &&mut Vec<Id>| {
                let [from, to] =
                    [group[0], id].map(|at| sunk.partition_point(|store| store.0 < at));
                to - from <= MOST_PASSED
                    && nest[id].predicate() < group[0]
                    && joins(group, id)
                    && !sunk[from..to].iter().any(|&(_, store)| conflict(store, id))
            };
            match loads.iter_mut().rev().take(MOST_OPEN).find(takes) {
                Some(group) => group.push(id),
                None => loads.push(vec![id]),
            }
        }
        groups.extend(loads.into_iter().chain(stores));
    }
    groups
}
