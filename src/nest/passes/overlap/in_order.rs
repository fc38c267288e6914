//! Turns accesses that pass through a range of elements in order into reads or writes of a stream.
//! Loads may leave elements out, which are then read and dropped, and the accesses between two
//! loops may come in any order.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::footprint::{Footprint, Footprints};
use crate::nest::passes::queries::child;

use crate::nest::analysis::induction::constant_trips;
use crate::nest::passes::counted::count;
use crate::nest::{Id, Kind, LoopHints, LoopId, Nest, Rewriter};

/// More elements than this are dropped by a loop.
const MOST_UNROLLED: i128 = 8;

/// What to do with one stream.
pub struct Plan {
    scope: LoopId,
    /// What comes ahead of each node.
    transfers: FxHashMap<Id, Vec<Transfer>>,
    /// The accesses that go. The transfers give the loads their values.
    replaced: Vec<Id>,
}

enum Transfer {
    /// Reads so many tokens that no load wants.
    Drop(i128),
    /// Reads one token, for these loads.
    Read(Vec<Id>),
    /// Writes what this store has.
    Write(Id),
}

struct Planner<'a> {
    nest: &'a Nest,
    footprints: FxHashMap<Id, Footprint>,
    are_stores: bool,
    plan: Plan,
}

/// The elements that `accesses` span in one iteration of `scope`, if they move forwards.
pub fn span(footprints: &Footprints, scope: LoopId, accesses: &[Id]) -> Option<Range<i128>> {
    let own = |&id: &Id| footprints.within(scope, id).map(|own| extent(footprints.nest, &own, 0));
    let extents = accesses.iter().map(own).collect::<Option<Vec<_>>>()?;
    extents.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

/// The elements that the loops from the position `first` on pass, whatever the predicate says.
fn extent(nest: &Nest, footprint: &Footprint, first: usize) -> Range<i128> {
    let repeats = |level| constant_trips(nest, level).map_or(0, |trips| i128::from(trips) - 1);
    let along = footprint.axes[first..].iter().map(|axis| axis.stride * repeats(axis.level));
    let start = footprint.constant.rem_euclid(footprint.modulus);
    start..start + along.sum::<i128>() + 1
}

impl Plan {
    /// For `accesses`, all loads or all stores, to pass through `elements` in every iteration of
    /// `scope`. Nothing if they do not.
    pub fn of(
        footprints: &Footprints,
        scope: LoopId,
        accesses: &[Id],
        elements: Range<i128>,
    ) -> Option<Self> {
        let nest = footprints.nest;
        let are_stores = accesses.first().is_some_and(|&id| nest[id].is_store());
        let plain = |&id: &Id| {
            let happens = !are_stores || nest.implies(nest.guard(scope), nest[id].predicate());
            let footprint =
                footprints.within(scope, id).filter(|own| own.base.is_empty() && happens);
            Some((id, footprint?))
        };
        let footprints = accesses.iter().map(plain).collect::<Option<_>>()?;
        let plan = Self { scope, transfers: FxHashMap::default(), replaced: accesses.into() };
        let mut planner = Planner { nest, footprints, are_stores, plan };
        let behind = |&last: &Id| child(nest, scope, last).map_or(last, |level| nest[level].repeat);
        let last = accesses.last().map(behind).or(nest[scope].phis.last().copied());
        let end = Id::new(last.unwrap_or(nest[scope].enter).index() + 1);
        planner.iteration(scope, 0, accesses, elements, end)?;
        Some(planner.plan)
    }

    /// Does what comes ahead of `id`. Says whether `id` itself is to be left out.
    pub fn apply(&self, new: &mut Rewriter, stream: usize, id: Id) -> bool {
        let (nest, transfers) = (new.old, self.transfers.get(&id));
        for transfer in transfers.into_iter().flatten() {
            let predicate = new.get(nest.guard(self.scope));
            let (read, width) = (Kind::Read { stream, predicate }, nest.streams[stream].ty.width());
            match *transfer {
                Transfer::Drop(elements @ ..=MOST_UNROLLED) => {
                    (0..elements).for_each(|_| _ = new.push(read.clone(), width));
                }
                Transfer::Drop(elements) => {
                    new.enter(predicate, LoopHints::default());
                    new.push(read, width);
                    let more = count(new, elements as u64).1;
                    new.repeat(more, None);
                }
                Transfer::Read(ref loads) => {
                    new.span = nest[loads[0]].span;
                    let token = new.push(read, width);
                    loads.iter().for_each(|&load| new.set(load, token));
                }
                Transfer::Write(store) => {
                    let data = new.get(nest[store].data());
                    new.span = nest[store].span;
                    new.push(Kind::Write { stream, predicate, data }, 0);
                }
            }
        }
        self.replaced.binary_search(&id).is_ok()
    }
}

impl Planner<'_> {
    /// Plans the first iteration of `level`, which lies `depth` loops inside the scope, to pass
    /// through `elements` by the node `end`.
    fn iteration(
        &mut self,
        level: LoopId,
        depth: usize,
        accesses: &[Id],
        elements: Range<i128>,
        end: Id,
    ) -> Option<()> {
        let (nest, mut next) = (self.nest, elements.start);
        for run in accesses.chunk_by(|&a, &b| child(nest, level, a) == child(nest, level, b)) {
            next = match child(nest, level, run[0]) {
                Some(inner) => self.inner_loop(inner, depth, run, next)?,
                None => self.block(run, next)?,
            };
        }
        self.drop(next..elements.end, end)
    }

    /// Returns the element behind those that the loop passes.
    fn inner_loop(
        &mut self,
        level: LoopId,
        depth: usize,
        accesses: &[Id],
        next: i128,
    ) -> Option<i128> {
        let (nest, stride) = (self.nest, self.footprints[&accesses[0]].axes[depth].stride);
        let trips = constant_trips(nest, level)
            .filter(|_| nest.guard(level) == nest.guard(self.plan.scope))?;
        let mut footprints = accesses.iter().map(|id| &self.footprints[id]);
        let end = footprints.clone().map(|own| extent(nest, own, depth + 1).end).max()?;
        (stride > 0 && footprints.all(|own| own.axes[depth].stride == stride)).then_some(())?;
        let start = next.max(end - stride);
        self.drop(next..start, nest[level].enter)?;
        self.iteration(level, depth + 1, accesses, start..start + stride, nest[level].repeat)?;
        Some(start + stride * i128::from(trips))
    }

    /// Loads take their tokens ahead of the first, and stores give theirs ahead of the last.
    fn block(&mut self, accesses: &[Id], mut next: i128) -> Option<i128> {
        let mut by_element = BTreeMap::<i128, Vec<Id>>::new();
        for &id in accesses {
            let Footprint { constant, modulus, .. } = self.footprints[&id];
            by_element.entry(constant.rem_euclid(modulus)).or_default().push(id);
        }
        let at = accesses[if self.are_stores { accesses.len() - 1 } else { 0 }];
        for (element, ids) in by_element {
            self.drop(next..element, at)?;
            let transfer = if self.are_stores {
                Transfer::Write(ids[ids.len() - 1])
            } else {
                Transfer::Read(ids)
            };
            self.plan.transfers.entry(at).or_default().push(transfer);
            next = element + 1;
        }
        Some(next)
    }

    /// Plans to pass over `elements` ahead of the node `at`. Stores can leave none out.
    fn drop(&mut self, elements: Range<i128>, at: Id) -> Option<()> {
        let count = elements.end - elements.start;
        (count == 0 || count > 0 && !self.are_stores).then_some(())?;
        self.plan
            .transfers
            .entry(at)
            .or_default()
            .extend((count > 0).then_some(Transfer::Drop(count)));
        Some(())
    }
}
