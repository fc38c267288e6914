//! Dependence analysis: which memory accesses must wait for which.
//!
//! One port keeps its own order, and loops run one after another in the pipeline. That leaves
//! pairs in one iteration, and pairs in which a later iteration could overtake an earlier one.

use rustc_hash::FxHashMap;

use super::address::{Address, Apart, Overlap};
use super::induction::constant_trips;
use super::ranges::Ranges;
use crate::nest::{Access, Id, LoopId, Nest};

/// A memory with more accesses than this keeps them all in program order, unanalysed.
pub const MOST_ACCESSES: usize = 96;
/// Iterations further apart than this are taken to conflict.
const HORIZON: u64 = 32;
/// How often two addresses are assumed to meet if both only count, and if data decides.
const CROSSING_CHANCE: f64 = 0.05;
const DATA_CHANCE: f64 = 0.3;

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
}

impl Dependence {
    fn new(nest: &Nest, older: Id, younger: Id, level: LoopId, distance: u64) -> Self {
        let (older, younger) = (nest.access(older), nest.access(younger));
        Self { older, younger, level, distance, chance: 1.0 }
    }
}

/// For a load, the distance up to which it takes stored values of its own loop from registers.
pub type Forwarded = FxHashMap<Access, u64>;

pub fn dependences(nest: &Nest, forwarded: &Forwarded) -> Vec<Dependence> {
    let ranges = Ranges::of(nest);
    let mut found = Vec::new();
    for accesses in nest.accesses() {
        if !accesses.iter().any(|&id| nest[id].is_store()) {
            continue;
        }
        if accesses.len() > MOST_ACCESSES {
            in_program_order(nest, &accesses, &mut found);
            continue;
        }
        let addresses: Vec<_> = accesses.iter().map(|&id| (id, Address::of(nest, id))).collect();
        for older in &addresses {
            for younger in addresses.iter().filter(|younger| younger.0 != older.0) {
                if nest[older.0].is_store() || nest[younger.0].is_store() {
                    Pair { nest, ranges: &ranges, older, younger }.analyse(forwarded, &mut found);
                }
            }
        }
    }
    found
}

fn in_program_order(nest: &Nest, accesses: &[Id], found: &mut Vec<Dependence>) {
    let mut add = |older, younger, level, distance| {
        found.push(Dependence::new(nest, older, younger, level, distance));
    };
    for pair in accesses.windows(2) {
        add(pair[0], pair[1], nest[pair[1]].level, 0);
    }
    for level in nest.loop_ids() {
        let before = |end: Id| accesses.partition_point(|&id| id < end);
        if let [first, .., last] = accesses[before(nest[level].enter)..before(nest[level].repeat)] {
            add(last, first, level, 1);
        }
    }
}

struct Pair<'a> {
    nest: &'a Nest,
    ranges: &'a Ranges<'a>,
    older: &'a (Id, Address),
    younger: &'a (Id, Address),
}

impl Pair<'_> {
    fn overlap(&self, apart: Apart) -> Overlap {
        self.older.1.overlap(&self.younger.1, apart, self.nest, self.ranges)
    }

    fn analyse(&self, forwarded: &Forwarded, found: &mut Vec<Dependence>) {
        let (nest, older, younger) = (self.nest, self.older.0, self.younger.0);
        let own = nest[younger].level;
        let side_by_side = nest[older].level == own;
        let covered = forwarded.get(&nest.access(younger)).copied().filter(|_| side_by_side);
        let mut add = |level, distance, overlap| {
            let counts =
                [self.older, self.younger].iter().all(|(_, at)| at.only_counts(nest, level));
            let chance = match overlap {
                Overlap::Maybe if counts && level == own => CROSSING_CHANCE,
                Overlap::Maybe => DATA_CHANCE,
                Overlap::Always | Overlap::Never => 1.0,
            };
            let fixed = Dependence::new(nest, older, younger, level, distance);
            found.push(Dependence { chance, ..fixed });
        };

        let within = self.overlap(Apart::new(own, 0));
        if side_by_side
            && older < younger
            && covered.is_none()
            && within != Overlap::Never
            && !nest.excludes(nest[older].predicate(), nest[younger].predicate())
        {
            add(own, 0, within);
        }
        for level in nest.ancestors(own).filter(|&level| nest.contains(level, older)) {
            let nearest =
                covered.filter(|_| level == own).map_or(1, |covered| covered.saturating_add(1));
            let repeats = self.ranges.reach(level).map_or(u64::MAX - 1, |reach| reach.repeats);
            let conflict = (nearest..=repeats).find_map(|iterations| {
                let overlap = self.overlap(Apart::new(level, iterations));
                (overlap != Overlap::Never || iterations > HORIZON).then_some((iterations, overlap))
            });
            if let Some((iterations, overlap)) = conflict {
                let slots = if side_by_side && level != own { self.slots_across(level) } else { 0 };
                add(level, iterations.max(slots), overlap);
            }
        }
    }

    /// How many iterations of their own loop lie between a conflict in two iterations of `level`.
    fn slots_across(&self, level: LoopId) -> u64 {
        let own = self.nest[self.younger.0].level;
        let Some(trips) = constant_trips(self.nest, own) else { return 0 };
        let is_clear = |count: u64| {
            let across = Some((own, trips, count));
            (1..=count).all(|iterations| {
                self.overlap(Apart { level, iterations, across }) == Overlap::Never
            })
        };
        let counts = std::iter::successors(Some(trips.min(HORIZON)), |count| Some(count / 2));
        counts.take_while(|&count| count > 1).find(|&count| is_clear(count)).unwrap_or(0)
    }
}
