//! Dependence analysis: which memory accesses must wait for which.
//!
//! One port keeps its own order, and loops run one after another in the pipeline. That leaves
//! pairs in one iteration, and pairs in which a later iteration could overtake an earlier one.

mod sparse;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::address::{Apart, Overlap};
use super::aliasing::Aliasing;
use super::induction::constant_trips;
use super::turns::turn_of;
use crate::nest::{Access, Id, LoopId, Nest};

/// Up to this many accesses of a memory in one loop are compared in pairs, and more are `sparse`.
pub const MOST_PAIRED: usize = 96;
/// Iterations further apart than this are taken to conflict.
const HORIZON: u64 = 32;
/// How often two addresses are assumed to meet if both only count, and if data decides.
const CROSSING_CHANCE: f64 = 0.05;
const DATA_CHANCE: f64 = 0.3;
/// About how many iterations are in a float unit at once.
const NEIGHBOURS: f64 = 8.0;

/// `younger` may touch what `older` touched, `distance` or more pipeline slots before.
#[derive(Clone, Copy, Debug)]
pub struct Dependence {
    pub older: Access,
    pub younger: Access,
    /// The loop whose iterations they are in.
    pub level: LoopId,
    /// 0 within one iteration.
    pub distance: u64,
    /// How often they are expected to conflict. Below 1, comparing their addresses pays.
    pub chance: f64,
    /// Whether it orders other accesses too, through a chain of dependences. It then holds whatever
    /// the predicates and addresses of its own two are, and they may be of different memories.
    pub is_fence: bool,
    /// Whether it is a link in such a chain, which breaks if one of its two accesses is removed.
    pub is_link: bool,
}

impl Dependence {
    fn new(nest: &Nest, older: Id, younger: Id, level: LoopId, distance: u64) -> Self {
        let (older, younger) = (nest.access(older), nest.access(younger));
        Self { older, younger, level, distance, chance: 1.0, is_fence: false, is_link: false }
    }
}

/// For a load, the distance up to which it takes stored values of its own loop from registers.
pub type Forwarded = FxHashMap<Access, u64>;

pub fn dependences(nest: &Nest, forwarded: &Forwarded) -> Vec<Dependence> {
    let aliasing = Aliasing::of(nest);
    let mut search = Search { aliasing: &aliasing, forwarded, found: Vec::new() };
    for (level, inside) in nest.accesses_within_loops() {
        match inside.len() <= MOST_PAIRED {
            true => search.in_loop(level, &inside),
            false => {
                aliasing.regions(&inside).iter().for_each(|r| search.in_loop(level, &r.accesses))
            }
        }
    }
    search.found.sort_by_key(|&(older, younger, found)| {
        (found.older.memory, older, younger, found.distance > 0, Reverse(found.level))
    });
    search.found.into_iter().map(|(.., dependence)| dependence).collect()
}

/// The dependences of a nest that was rewritten since `found` were. Those still hold, unless a chain
/// went through an access that has been removed, such as one whose predicate proved false.
pub fn after_rewrites<'a>(nest: &Nest, found: &'a [Dependence]) -> Cow<'a, [Dependence]> {
    let accesses = LazyCell::new(|| nest.access_ids());
    let is_broken = |own: &Dependence| {
        own.is_link && ![own.older, own.younger].iter().all(|end| accesses.contains_key(end))
    };
    match found.iter().any(is_broken) {
        true => dependences(nest, &Forwarded::default()).into(),
        false => found.into(),
    }
}

struct Search<'a> {
    aliasing: &'a Aliasing<'a>,
    forwarded: &'a Forwarded,
    /// Each with its older and its younger access.
    found: Vec<(Id, Id, Dependence)>,
}

impl Search<'_> {
    /// Finds those within and between the iterations of `level`, which `inside` are all in.
    fn in_loop(&mut self, level: LoopId, inside: &[Id]) {
        let nest = self.aliasing.nest;
        if !inside.iter().any(|&id| nest[id].is_store()) {
            return;
        }
        let own: Vec<Id> = inside.iter().copied().filter(|&id| nest[id].level == level).collect();
        match own.len() <= MOST_PAIRED {
            true => self.pairs(level, &own, |pair| pair.within()),
            false => self.sparse_within(level, &own),
        }
        match inside.len() <= MOST_PAIRED {
            true => self.pairs(level, inside, |pair| pair.carried(level)),
            false => self.sparse_carried(level, inside),
        }
    }

    /// `conflict` gives the distance and the kind of a pair's dependence, if it has one.
    fn pairs(
        &mut self,
        level: LoopId,
        all: &[Id],
        conflict: impl Fn(&Pair) -> Option<(u64, Overlap)>,
    ) {
        let (aliasing, nest) = (self.aliasing, self.aliasing.nest);
        for &younger in all {
            let covered = self.forwarded.get(&nest.access(younger)).copied();
            let may_conflict = |&&older: &&Id| {
                older != younger && (nest[older].is_store() || nest[younger].is_store())
            };
            for &older in all.iter().filter(may_conflict) {
                let covered = covered.filter(|_| nest[older].level == nest[younger].level);
                let pair = Pair { aliasing, nest, older, younger, covered };
                if let Some((distance, overlap)) = conflict(&pair) {
                    self.add(older, younger, level, distance).chance = pair.chance(level, overlap);
                }
            }
        }
    }

    fn add(&mut self, older: Id, younger: Id, level: LoopId, distance: u64) -> &mut Dependence {
        let dependence = Dependence::new(self.aliasing.nest, older, younger, level, distance);
        self.found.push((older, younger, dependence));
        &mut self.found.last_mut().expect("one was just added").2
    }
}

/// Whether an access is to a local memory of one word, and only some iterations make it. Then its
/// predicate, and not its address, tells which iterations meet.
pub fn is_guarded_word(nest: &Nest, access: Id) -> bool {
    let (memory, node) = (nest.memory(access), &nest[access]);
    memory.is_local()
        && memory.size() == 1
        && !nest.implies(nest.guard(node.level), node.predicate())
}

struct Pair<'a> {
    aliasing: &'a Aliasing<'a>,
    nest: &'a Nest,
    older: Id,
    younger: Id,
    /// The distance up to which the younger takes what the older stores from registers.
    covered: Option<u64>,
}

impl Pair<'_> {
    fn overlap(&self, apart: Apart) -> Overlap {
        self.aliasing.overlap_at(self.older, self.younger, apart)
    }

    fn chance(&self, level: LoopId, overlap: Overlap) -> f64 {
        let counts = |id: Id| self.aliasing.address(id).only_counts(self.nest, level);
        let crosses = counts(self.older) && counts(self.younger);
        let memory = self.nest.memory(self.younger);
        let is_own = level == self.nest[self.younger].level;
        match overlap {
            Overlap::Maybe if crosses && is_own => CROSSING_CHANCE,
            // Forwarding cannot hide a float unit's latency, so too high a guess would only make
            // the scheduler choose a slow clock.
            Overlap::Maybe if memory.ty.element.format().is_some() => {
                (NEIGHBOURS / memory.size() as f64).clamp(CROSSING_CHANCE, DATA_CHANCE)
            }
            Overlap::Maybe => DATA_CHANCE,
            Overlap::Always if is_own && is_guarded_word(self.nest, self.younger) => DATA_CHANCE,
            Overlap::Always | Overlap::Never => 1.0,
        }
    }

    fn within(&self) -> Option<(u64, Overlap)> {
        let (older, younger) = (self.older, self.younger);
        (older < younger && self.covered.is_none() && self.aliasing.may_meet(older, younger))
            .then(|| (0, self.aliasing.overlap(older, younger)))
    }

    fn carried(&self, level: LoopId) -> Option<(u64, Overlap)> {
        let turn = turn_of(self.nest, self.older).filter(|&turn| self.nest.contains(level, turn));
        if turn.is_some() && turn == turn_of(self.nest, self.younger) || self.is_either_or(level) {
            return None;
        }
        let own = self.nest[self.younger].level;
        let covered = self.covered.filter(|_| level == own);
        let nearest = covered.map_or(1, |covered| covered.saturating_add(1));
        let (iterations, overlap) =
            (nearest..=self.aliasing.repeats(level)).find_map(|iterations| {
                let overlap = self.overlap(Apart::new(level, iterations));
                (overlap != Overlap::Never || iterations > self.horizon())
                    .then_some((iterations, overlap))
            })?;
        let is_across_runs = self.nest[self.older].level == own && level != own;
        Some((iterations.max(if is_across_runs { self.slots_across(level) } else { 0 }), overlap))
    }

    /// Whether a run of `level` makes only one of the two, by a flag that it does not change.
    fn is_either_or(&self, level: LoopId) -> bool {
        let nest = self.nest;
        let [old, young] =
            [self.older, self.younger].map(|id| nest.conjuncts(nest[id].predicate()));
        let decides = |&(flag, holds): &(Id, bool)| {
            nest.is_invariant(flag, level) && young.contains(&(flag, !holds))
        };
        level != LoopId::CALLS && old.iter().any(decides)
    }

    /// A slow memory keeps more iterations in flight: those that load, and those that store.
    fn horizon(&self) -> u64 {
        HORIZON + 2 * u64::from(self.nest.memory(self.younger).latency(true) - 1)
    }

    /// How many iterations of their own loop lie between a conflict in two iterations of `level`.
    fn slots_across(&self, level: LoopId) -> u64 {
        let own = self.nest[self.younger].level;
        let Some(trips) = constant_trips(self.nest, own) else { return 0 };
        let is_clear = |count: u64| {
            let across = Some((own, trips, count));
            // Unless runs can be skipped, a whole one lies between those that are no neighbours.
            let furthest =
                if self.nest.is_invariant(self.nest.guard(own), level) { 1 } else { count };
            (1..=furthest).all(|iterations| {
                self.overlap(Apart { level, iterations, across }) == Overlap::Never
            })
        };
        let counts =
            std::iter::successors(Some(trips.min(self.horizon())), |count| Some(count / 2));
        counts.take_while(|&count| count > 1).find(|&count| is_clear(count)).unwrap_or(0)
    }
}
