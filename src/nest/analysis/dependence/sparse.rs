//! Dependences among many accesses, as in unrolled code, in near-linear time and number.
//!
//! An access waits only for the last store to its address, and a store also for the loads since.
//! Whatever came before those, they have waited for themselves.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Search;
use crate::nest::analysis::address::Overlap;
use crate::nest::analysis::aliasing::{Cell, History};
use crate::nest::{Id, LoopId};

/// An access is compared with at most this many whose addresses have other terms.
const MOST_UNRELATED: usize = 32;
/// A fence between iterations takes at most this many dependences, or else goes through two accesses.
const MOST_FENCES: usize = 1024;

/// The last store to one address, and the loads since.
struct Latest<T> {
    store: Option<T>,
    loads: Vec<T>,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { store: None, loads: Vec::new() }
    }
}

impl<T: Copy> Latest<T> {
    /// Records an access, and gives those that it waits for.
    fn follow(&mut self, access: T, is_store: bool) -> Vec<T> {
        if is_store {
            return self.loads.drain(..).chain(self.store.replace(access)).collect();
        }
        self.loads.push(access);
        self.store.into_iter().collect()
    }
}

impl Search<'_> {
    /// An access with too many unrelated ones before it becomes a barrier: it waits for all since
    /// the last barrier, and all up to the next one wait for it.
    pub(super) fn sparse_within(&mut self, level: LoopId, accesses: &[Id]) {
        let (aliasing, nest) = (self.aliasing, self.aliasing.nest);
        let mut cells = FxHashMap::<Cell, Latest<Id>>::default();
        let (mut history, mut barrier, mut since) = (History::new(aliasing), None, Vec::new());
        for &id in accesses {
            if let Some(barrier) = barrier {
                self.fence(barrier, id, level, 0);
            }
            let unrelated: Vec<Id> = history.unrelated(id).take(MOST_UNRELATED + 1).collect();
            if unrelated.len() > MOST_UNRELATED {
                since.drain(..).for_each(|older| self.fence(older, id, level, 0));
                (history, cells, barrier) =
                    (History::new(aliasing), FxHashMap::default(), Some(id));
                continue;
            }
            let same = cells.entry(aliasing.cell(id)).or_default().follow(id, nest[id].is_store());
            let may_meet = |&older: &Id| aliasing.overlap(older, id) != Overlap::Never;
            for older in same {
                self.add(older, id, level, 0).is_link = true;
            }
            for older in unrelated.into_iter().filter(may_meet) {
                self.add(older, id, level, 0);
            }
            history.push(id);
            since.push(id);
        }
    }

    /// Exact where all addresses are constant offsets from one that only counts.
    pub(super) fn sparse_carried(&mut self, level: LoopId, accesses: &[Id]) {
        let (aliasing, nest) = (self.aliasing, self.aliasing.nest);
        let (base, repeats) = (aliasing.address(accesses[0]), aliasing.repeats(level));
        let is_related = |&id: &Id| nest[id].level == level && aliasing.is_related(accesses[0], id);
        if !accesses.iter().all(is_related)
            || !(base.factors.is_empty() || base.only_counts(nest, level))
        {
            return self.fence_iterations(level, accesses, 1);
        }

        // The accesses that reach one element in turn, each with the iteration in which it does.
        let (stride, mut chains) = (base.stride(level), BTreeMap::<i128, Vec<(i128, Id)>>::new());
        let (mut lowest, mut highest) = (0, 0);
        for &id in accesses {
            let offset = aliasing.address(id).above(base);
            (lowest, highest) = (offset.min(lowest), offset.max(highest));
            match offset.checked_rem_euclid(stride) {
                Some(rest) => {
                    chains.entry(rest).or_default().push((-offset.div_euclid(stride), id))
                }
                None => chains.entry(offset).or_default().extend([(0, id), (1, id)]),
            }
        }
        for mut chain in chains.into_values() {
            chain.sort();
            let mut latest = Latest::default();
            for (time, id) in chain {
                for (earlier, older) in latest.follow((time, id), nest[id].is_store()) {
                    let distance = (time - earlier) as u64;
                    if older != id && (1..=repeats).contains(&distance) {
                        self.fence(older, id, level, distance);
                    }
                }
            }
        }
        if stride != 0 {
            let to_wrap = (base.modulus - (highest - lowest)).unsigned_abs();
            self.fence_iterations(level, accesses, to_wrap.div_ceil(stride.unsigned_abs()) as u64);
        }
    }

    /// Makes every access wait for all those of `distance` iterations before. Loops run one after
    /// another, so that is a matter of the first and the last run of accesses alone.
    fn fence_iterations(&mut self, level: LoopId, accesses: &[Id], distance: u64) {
        let nest = self.aliasing.nest;
        let runs = || accesses.chunk_by(|&a, &b| nest[a].level == nest[b].level);
        let Some((mut firsts, mut lasts)) = runs().next().zip(runs().next_back()) else { return };
        if distance > self.aliasing.repeats(level) {
            return;
        }
        if firsts.len() * lasts.len() > MOST_FENCES {
            let (after, before);
            ((firsts, after), (before, lasts)) =
                (firsts.split_at(1), lasts.split_at(lasts.len() - 1));
            after.iter().for_each(|&id| self.fence(firsts[0], id, nest[id].level, 0));
            before.iter().for_each(|&id| self.fence(id, lasts[0], nest[id].level, 0));
        }
        for &older in lasts {
            let others = firsts.iter().filter(|&&younger| younger != older);
            others.for_each(|&younger| self.fence(older, younger, level, distance));
        }
    }

    fn fence(&mut self, older: Id, younger: Id, level: LoopId, distance: u64) {
        let dependence = self.add(older, younger, level, distance);
        (dependence.is_fence, dependence.is_link) = (true, true);
    }
}
