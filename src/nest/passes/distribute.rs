//! Loop distribution: a counted loop around several inner loops becomes one loop for each, so that
//! each pair can be interchanged on its own. A value that a later part reads waits in a memory.
//!
//! ```text
//! for i                         for i
//!   for j: t += a[j]              for j: t += a[j]
//!   for j: y[j] += t     ->       copies[i] = t
//!                               for i
//!                                 for j: y[j] += copies[i]
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::{count, counted_values, may_reorder, start_counter};
use super::queries::{accesses_in, may_conflict};
use super::scratch::{Allocator, Scratch, is_slow};
use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::induction::constant_trips;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, LoopId, Nest, Rewriter};
use crate::target::Target;

/// A longer loop would need large memories, and long to prove independent.
const MOST_TRIPS: u64 = 4096;
/// A value is stored once and loaded by each later part, and a scratch memory has four accesses.
const MOST_PARTS: usize = 4;

/// Distributes every loop that has a slow operator and whose dependences allow it.
pub fn distribute(nest: &Nest, target: &Target) -> Option<Nest> {
    let ranges = Ranges::of(nest);
    let loops = nest.loop_ids().filter_map(|outer| Parts::at(nest, outer, target));
    let loops = Vec::from_iter(loops.filter(|parts| parts.is_legal(&ranges)));
    let mut allocator = Allocator::new(nest);
    let mut copies = FxHashMap::default();
    for parts in &loops {
        let size = parts.trips.unwrap_or(1);
        let values = parts.crossing.chunk_by(|a, b| a.0 == b.0).map(|readers| readers[0].0);
        copies.extend(values.map(|id| (id, allocator.allocate(id, size))));
    }
    let loops: FxHashMap<LoopId, Parts> = loops.into_iter().map(|own| (own.outer, own)).collect();
    Rewriter::run_if(!loops.is_empty(), &allocator.nest, |new, id| {
        match nest.ancestors(nest[id].level).take(2).find_map(|level| loops.get(&level)) {
            Some(parts) if id == nest[parts.outer].enter => parts.copy(new, &mut copies),
            Some(_) => {}
            None => new.copy(id),
        }
    })
}

/// A loop's body, cut behind each inner loop and the stores that follow it.
struct Parts<'a> {
    nest: &'a Nest,
    outer: LoopId,
    /// The last node of each part but the last.
    ends: Vec<Id>,
    /// What follows from the counters alone, and so is computed again in each part.
    counted: FxHashSet<Id>,
    /// Each other value that a later part reads, with that part.
    crossing: Vec<(Id, usize)>,
    trips: Option<u64>,
}

impl<'a> Parts<'a> {
    fn at(nest: &'a Nest, outer: LoopId, target: &Target) -> Option<Self> {
        let children = &nest[outer].children;
        let is_candidate = (2..=MOST_PARTS).contains(&children.len())
            && children.iter().all(|&inner| nest[inner].children.is_empty())
            && nest.body(outer).any(|id| is_slow(nest, id, target))
            && may_reorder(nest, outer);
        let counted = is_candidate.then(|| counted_values(nest, outer))??;
        let end = |pair: &[LoopId]| {
            let (after, before) = (nest[pair[0]].repeat, nest[pair[1]].enter);
            let mut between = (after.index()..before.index()).map(Id::new);
            between.rfind(|&id| nest[id].is_store()).unwrap_or(after)
        };
        let (ends, trips) = (children.windows(2).map(end).collect(), constant_trips(nest, outer));
        let mut parts = Self { nest, outer, ends, counted, crossing: Vec::new(), trips };
        let reads = nest.body(outer).flat_map(|id| nest[id].reads().map(move |read| (read, id)));
        let crossing = reads.map(|(read, id)| (read, parts.of(id))).filter(|&(read, part)| {
            !nest.is_invariant(read, outer)
                && !parts.counted.contains(&read)
                && parts.of(read) < part
        });
        parts.crossing = crossing.collect();
        parts.crossing.sort_unstable();
        parts.crossing.dedup();
        (parts.crossing.is_empty() || trips.is_some_and(|trips| trips <= MOST_TRIPS))
            .then_some(parts)
    }

    /// The part that holds a node.
    fn of(&self, id: Id) -> usize {
        self.ends.partition_point(|&end| end < id)
    }

    /// Whether no access meets one that an earlier part makes in a later iteration.
    fn is_legal(&self, ranges: &Ranges) -> bool {
        let nest = self.nest;
        let accesses = Vec::from_iter(accesses_in(nest, self.outer));
        let repeats =
            ranges.reach(self.outer).map(|reach| reach.repeats).filter(|&n| n < MOST_TRIPS);
        let is_overtaken = |older: Id, younger: Id| {
            let may_meet = |repeats: u64| {
                let (at, other) = (Address::of(nest, older), Address::of(nest, younger));
                let overlap =
                    |distance| at.overlap(&other, Apart::new(self.outer, distance), nest, ranges);
                (1..=repeats).any(|distance| overlap(distance) != Overlap::Never)
            };
            self.of(younger) < self.of(older)
                && may_conflict(nest, older, younger)
                && repeats.is_none_or(may_meet)
        };
        !accesses.iter().any(|&older| accesses.iter().any(|&younger| is_overtaken(older, younger)))
    }

    fn copy(&self, new: &mut Rewriter, copies: &mut FxHashMap<Id, Scratch>) {
        let (nest, outer) = (self.nest, &self.nest[self.outer]);
        let guard = new.get(nest.guard(self.outer));
        for part in 0..=self.ends.len() {
            new.enter(guard, outer.hints);
            for id in nest.body(self.outer).filter(|id| self.counted.contains(id)) {
                if nest[id].is_phi() {
                    let first = new.first_of(id);
                    start_counter(new, id, first);
                } else {
                    new.copy(id);
                }
            }
            let (address, _) = count(new, self.trips.unwrap_or(1));
            for &(id, _) in self.crossing.iter().filter(|&&(_, reader)| reader == part) {
                let value = copies.get_mut(&id).expect("it crosses").load(new, guard, address);
                new.set(id, value);
            }
            let own = nest.body(self.outer).filter(|id| !self.counted.contains(id));
            own.filter(|&id| self.of(id) == part).for_each(|id| new.copy(id));
            for readers in self.crossing.chunk_by(|a, b| a.0 == b.0) {
                if let Some(id) = Some(readers[0].0).filter(|&id| self.of(id) == part) {
                    let value = new.get(id);
                    copies.get_mut(&id).expect("it crosses").store(new, guard, address, value);
                }
            }
            let goes_on = new.get(nest.condition(self.outer));
            new.repeat(goes_on, None);
        }
    }
}
