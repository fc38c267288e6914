//! Lets independent floating-point reductions take turns in one pipeline, by strip-mining and loop
//! interchange. Each keeps its order, so no bit changes.
//!
//! ```text
//! for i                         for tile
//!   s = 0                         for j
//!   for j                           for i in tile
//!     s += m[i][j]        ->          copies[i] = (first j ? 0 : copies[i]) + m[i][j]
//!   out[i] = s                        if last j: out[i] = copies[i]
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::{count, counted_values, may_reorder, start_counter};
use super::distribute::distribute;
use super::floats::float;
use super::pass::Pass;
use super::queries::{accesses_in, may_conflict};
use super::reordering::varying;
use super::scratch::{Allocator, Scratch, is_slow};
use super::simplify_loops;
use crate::base::float::FloatOp;
use crate::base::operator::Operator;
use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::induction::{constant_trips, step};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Id, LoopHints, LoopId, Nest, Rewriter, Role};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "interleave-reductions",
    help: "Interchange two loops so that independent floating-point sums fill one pipeline",
    rewrite: |nest, target| interleave(nest, target).map(simplify_loops::simplified),
};

/// More iterations than an adder has stages, and the words of one LUT RAM.
const TILE: u64 = 16;
/// Up to this size, a tile that divides the trips is better than one that leaves a short rest.
const LARGEST_TILE: u64 = 32;

fn pairs<'a>(nest: &'a Nest, target: &Target) -> FxHashMap<LoopId, Pair<'a>> {
    let (ranges, recurrent) = (Ranges::of(nest), on_recurrences(nest));
    let pairs = nest.loop_ids().filter_map(|outer| Pair::at(nest, outer));
    let pairs = pairs.filter(|pair| pair.gains(&recurrent, target) && pair.is_independent(&ranges));
    pairs.map(|pair| (pair.outer, pair)).collect()
}

fn interleave(nest: &Nest, target: &Target) -> Option<Nest> {
    nest.ids().find(|&id| is_slow(nest, id, target))?;
    let gains = |split: &Nest| pairs(split, target).len() > pairs(nest, target).len();
    let split = distribute(nest, target).filter(gains);
    let nest = split.as_ref().unwrap_or(nest);
    let pairs = pairs(nest, target);
    if pairs.is_empty() {
        return None;
    }
    let (mut allocator, last_uses) = (Allocator::new(nest), nest.last_uses());
    let mut copies = FxHashMap::default();
    for pair in nest.loop_ids().filter_map(|level| pairs.get(&level)) {
        let kept = pair.kept_values(&last_uses).into_iter();
        copies.extend(kept.map(|id| (id, allocator.allocate(id, pair.tile))));
    }
    Some(Rewriter::run(&allocator.nest, |new, id| {
        match nest.ancestors(nest[id].level).take(2).find_map(|level| pairs.get(&level)) {
            Some(pair) if id == nest[pair.outer].enter => pair.interchange(new, &mut copies),
            Some(_) => {}
            None => new.copy(id),
        }
    }))
}

/// A counted loop around one innermost loop that runs alike in all its iterations.
struct Pair<'a> {
    nest: &'a Nest,
    outer: LoopId,
    inner: LoopId,
    /// The values that may differ from one outer iteration to the next.
    varying: FxHashSet<Id>,
    tile: u64,
    /// The number of tiles, where all are full.
    tiles: Option<u64>,
}

impl<'a> Pair<'a> {
    fn at(nest: &'a Nest, outer: LoopId) -> Option<Self> {
        let &[inner] = &nest[outer].children[..] else { return None };
        let is_plain = nest[inner].children.is_empty() && nest.stop(inner).is_none();
        is_plain.then(|| counted_values(nest, outer))??;
        let varying = varying(nest, outer);
        let trips = constant_trips(nest, outer);
        let divisor = trips.and_then(|trips| match trips {
            ..=LARGEST_TILE => Some(trips),
            _ => (TILE..=LARGEST_TILE).find(|tile| trips % tile == 0),
        });
        let (tile, tiles) = (divisor.unwrap_or(TILE), trips.zip(divisor).map(|(n, tile)| n / tile));
        let runs_alike =
            ![nest.guard(inner), nest.condition(inner)].iter().any(|id| varying.contains(id));
        (runs_alike && tile > 1).then_some(Self { nest, outer, inner, varying, tile, tiles })
    }

    /// Whether a slow operator lies on a recurrence of the inner loop, through a phi or through a
    /// word of memory, and nothing in the loops needs their order or a loop of its own.
    fn gains(&self, recurrent: &[bool], target: &Target) -> bool {
        let (nest, inner) = (self.nest, self.inner);
        let updates_a_word = |id: Id| {
            let is_its_load = |other: Id| {
                nest[other].is_load()
                    && nest.access(other).memory == nest.access(id).memory
                    && nest[other].address() == nest[id].address()
            };
            nest[id].is_store()
                && nest.is_invariant(nest[id].address(), inner)
                && nest.body(inner).any(is_its_load)
        };
        let is_a_loop = |id: Id| float(nest, id).is_some_and(|(own, _)| own.op == FloatOp::Rem);
        let slow = Vec::from_iter(nest.body(inner).filter(|&id| is_slow(nest, id, target)));
        !slow.is_empty()
            && may_reorder(nest, self.outer)
            && !nest.body(self.outer).any(is_a_loop)
            && (slow.iter().any(|id| recurrent[id.index()]) || nest.body(inner).any(updates_a_word))
    }

    /// Whether no outer iteration touches a word that another of its tile stores.
    fn is_independent(&self, ranges: &Ranges) -> bool {
        let nest = self.nest;
        let accesses =
            Vec::from_iter(accesses_in(nest, self.outer).map(|id| (id, Address::of(nest, id))));
        let may_meet = |(older, at): &(Id, Address), (younger, other): &(Id, Address)| {
            let overlap =
                |distance| at.overlap(other, Apart::new(self.outer, distance), nest, ranges);
            may_conflict(nest, *older, *younger)
                && (1..self.tile).any(|distance| overlap(distance) != Overlap::Never)
        };
        !accesses.iter().any(|older| accesses.iter().any(|younger| may_meet(older, younger)))
    }

    /// The values that each outer iteration must keep from one inner iteration to the next: its
    /// own phis, and the loads before the inner loop that do more than start a phi.
    fn kept_values(&self, last_uses: &[Id]) -> Vec<Id> {
        let (nest, inner) = (self.nest, &self.nest[self.inner]);
        let later = nest.body(self.outer).filter(|&id| id > inner.enter);
        let operands = later.flat_map(|id| nest[id].operands());
        let mut read: FxHashSet<Id> =
            operands.filter_map(|(role, id)| (role != Role::First).then_some(id)).collect();
        let mut kept =
            Vec::from_iter(inner.phis.iter().copied().filter(|id| self.varying.contains(id)));
        for id in nest.body(self.outer).rev().filter(|&id| id < inner.enter) {
            if read.contains(&id) || last_uses[id.index()] > nest[self.outer].repeat {
                kept.extend(nest[id].is_load().then_some(id));
                read.extend(nest[id].reads().filter(|_| nest[id].is_pure()));
            }
        }
        kept
    }

    fn interchange(&self, new: &mut Rewriter, copies: &mut FxHashMap<Id, Scratch>) {
        let (nest, outer, inner) = (self.nest, &self.nest[self.outer], &self.nest[self.inner]);
        let (guard, runs) = (new.get(nest.guard(self.outer)), new.get(nest.guard(self.inner)));
        let stride = |new: &Rewriter, phi: Id| new.get(step(nest, phi).expect("it counts"));

        let mut hints = outer.hints;
        hints.trips = hints.trips.map(|trips| trips.div_ceil(self.tile));
        new.enter(guard, hints);
        let mut bases = Vec::new();
        for &phi in &outer.phis {
            let (first, tile) = (new.first_of(phi), new.number(nest[phi].width, self.tile.into()));
            let (base, stride) = (new.phi_from(first), stride(new, phi));
            let stride = new.binary(Operator::Mul, stride, tile);
            let next = new.add(base, stride);
            new.set_next(base, next);
            bases.push(base);
        }
        let more_tiles = self.tiles.map(|tiles| count(new, tiles).1);

        let mut hints = inner.hints;
        hints.conditional = false;
        new.enter(guard, hints);
        let (set, clear) = (new.flag(true), new.flag(false));
        let is_first = new.phi_from(set);
        new.set_next(is_first, clear);
        let (own_phis, shared_phis): (Vec<Id>, Vec<Id>) =
            inner.phis.iter().partition(|phi| self.varying.contains(phi));
        for &phi in &shared_phis {
            let first = new.first_of(phi);
            start_counter(new, phi, first);
        }

        new.enter(guard, LoopHints { trips: Some(self.tile), ..LoopHints::default() });
        outer.phis.iter().zip(bases).for_each(|(&phi, base)| start_counter(new, phi, base));
        let (turn, more_turns) = count(new, self.tile);
        let (starts, is_later) = (new.and(guard, is_first), new.not(is_first));
        let resumes = new.and(guard, is_later);
        for id in nest.body(self.outer).filter(|&id| id < inner.enter && !nest[id].is_phi()) {
            new.copy_if(id, is_first);
            if let Some(scratch) = copies.get_mut(&id) {
                let (loaded, kept) = (new.get(id), scratch.load(new, resumes, turn));
                scratch.store(new, starts, turn, loaded);
                let value = new.select(is_first, loaded, kept);
                new.set(id, value);
            }
        }
        for &phi in &own_phis {
            let scratch = copies.get_mut(&phi).expect("it is kept");
            let (first, kept) = (new.first_of(phi), scratch.load(new, resumes, turn));
            let value = new.select(is_first, first, kept);
            new.set(phi, value);
        }
        nest.body(self.inner).filter(|&id| !nest[id].is_phi()).for_each(|id| new.copy_if(id, runs));
        for &phi in &own_phis {
            let next = new.get(nest[phi].next());
            copies.get_mut(&phi).expect("it is kept").store(new, guard, turn, next);
        }
        let repeats = new.get(nest.condition(self.inner));
        let repeats = new.and(runs, repeats);
        let is_last = new.not(repeats);
        nest.body(self.outer)
            .filter(|&id| id > inner.repeat)
            .for_each(|id| new.copy_if(id, is_last));

        let goes_on = new.get(nest.condition(self.outer));
        let more_turns =
            if self.tiles.is_some() { more_turns } else { new.and(more_turns, goes_on) };
        new.repeat(more_turns, None);
        new.repeat(repeats, None);
        new.repeat(more_tiles.unwrap_or(goes_on), None);
    }
}
