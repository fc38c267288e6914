//! Modulo scheduling: the least initiation interval of each loop, from the inside out.
//!
//! The interval is bounded below by the loop's resources (Rau's ResMII), and searched from there.
//! For one interval, list scheduling fills a modulo reservation table. Then the start of each
//! recurrence that is too long is delayed, and the loop is placed again, until all fit.

use rustc_hash::FxHashMap;

use super::list::ListScheduler;
use super::{Constraints, Hazard, Placement};
use crate::nest::{Id, LoopId};
use crate::schedule::regions::Step;
use crate::schedule::resources::Pool;

/// Rounds after which a loop's recurrences are taken not to fit.
const MOST_ROUNDS: usize = 24;
/// How often nodes may be placed again, in all and for each node so far. Past that, intervals
/// stay as long as they are.
const EFFORT: usize = 100_000;
const EFFORT_PER_NODE: usize = 50;
/// Past this many hazards in a loop, they are not shortened one by one.
const MOST_HAZARDS: usize = 16;

struct ModuloScheduler<'a> {
    list: ListScheduler<'a>,
    effort: usize,
    /// The hazards that each innermost loop carries, by their positions.
    hazards: Vec<Vec<usize>>,
    /// The hazards on RAMs for which each loop compares addresses.
    compared: Vec<Vec<Hazard>>,
    /// The most stages that each loop's recurrences, and each hazard, may span once that is chosen.
    longest_recurrence: Vec<Option<u32>>,
    widest_gap: Vec<Option<u32>>,
}

impl<'a> Placement<'a> {
    pub fn new(constraints: Constraints<'a>) -> Self {
        let list = ListScheduler::new(constraints);
        let nest = list.placement.nest;
        let mut hazards = vec![Vec::new(); nest.loops.len()];
        let (placement, mut compared) = (&list.placement, vec![Vec::new(); nest.loops.len()]);
        for (position, hazard) in placement.hazards.iter().enumerate() {
            if placement.compares(hazard) && !placement.resources().uses_channels(hazard.younger) {
                compared[nest[hazard.younger].level.index()].push(*hazard);
            }
            if nest[hazard.dependence.level].children.is_empty() {
                hazards[hazard.dependence.level.index()].push(position);
            }
        }
        let mut scheduler = ModuloScheduler {
            effort: EFFORT,
            hazards,
            compared,
            longest_recurrence: vec![None; nest.loops.len()],
            widest_gap: vec![None; list.placement.hazards.len()],
            list,
        };
        let (regions, mut level) =
            (scheduler.placement().constraints.regions.clone(), LoopId::CALLS);
        for step in regions.steps(nest) {
            match step {
                Step::Open { predicate, chance } => {
                    scheduler.list.open_region(level, predicate, chance)
                }
                Step::Close => scheduler.list.close_region(),
                Step::Place(id) => {
                    scheduler.place(id);
                    level = nest[id].level;
                    level = nest[level].parent.filter(|_| nest[id].is_repeat()).unwrap_or(level);
                }
            }
        }
        let ListScheduler { mut placement, budget, .. } = scheduler.list;
        placement.coalesce_phis();
        placement.sink(budget);
        placement
    }

    /// The pool that an innermost loop keeps busiest, and the cycles for which an iteration does.
    pub fn busiest_pool(&self, level: LoopId) -> Option<(Pool, u32)> {
        let mut users = FxHashMap::<Pool, u32>::default();
        for (_, pool) in self.requests(level) {
            *users.entry(pool).or_default() += 1;
        }
        let cycles = users.into_iter().map(|(pool, users)| (pool, users.div_ceil(pool.count)));
        cycles.max_by_key(|&(pool, cycles)| (cycles, std::cmp::Reverse(pool)))
    }

    /// The ops of an innermost loop that use a resource. Nothing for any other loop.
    fn requests(&self, level: LoopId) -> impl Iterator<Item = (Id, Pool)> {
        let body = self.nest[level].children.is_empty().then(|| self.nest.body(level));
        body.into_iter().flatten().filter_map(|id| Some((id, self.resources().pool(id)?)))
    }
}

impl<'a> ModuloScheduler<'a> {
    fn placement(&self) -> &Placement<'a> {
        &self.list.placement
    }

    fn place(&mut self, id: Id) {
        let (node, list) = (&self.list.placement.nest[id], &mut self.list);
        list.place(id);
        list.regions.recent.push(id);
        list.placement.homes.extend(list.regions.open.map(|region| (id, region)));
        self.effort += EFFORT_PER_NODE;
        if node.is_repeat() && !self.placement().is_sequential(node.level) {
            self.minimize_interval(node.level);
        }
    }

    fn minimize_interval(&mut self, level: LoopId) {
        let by_resources = self.placement().busiest_pool(level).map(|(_, cycles)| cycles);
        let of_loop = &self.placement().nest[level];
        let wanted = of_loop.hints.wishes.interval.filter(|_| of_loop.children.is_empty());
        let by_resources = by_resources.max(wanted.map(|wish| wish.value).filter(|&ii| ii > 1));
        if by_resources.is_some() {
            self.compare_before_requests(level);
        }
        let unforced = self.interval_as_placed(level).max(by_resources.unwrap_or(1));
        let interval = self.least(level, by_resources.unwrap_or(1), unforced, |own, interval| {
            own.longest_recurrence[level.index()] = Some(interval - 1);
            own.list.placement.interval[level.index()] = by_resources.and(Some(interval));
        });

        let hazards = self.hazards[level.index()].clone();
        for &hazard in hazards.iter().filter(|_| hazards.len() <= MOST_HAZARDS) {
            let entry = &self.placement().hazards[hazard];
            // Within this gap, the iterations are far enough apart already.
            let harmless =
                u32::try_from(self.placement().separation(entry) - 1).unwrap_or(u32::MAX);
            let harmless = harmless.max(interval - 1);
            let unforced = self.placement().gap(entry).max(harmless);
            self.least(level, harmless, unforced, |own, gap| own.widest_gap[hazard] = Some(gap));
        }
    }

    /// An interval that the stages meet as they are.
    fn interval_as_placed(&self, level: LoopId) -> u32 {
        let placement = self.placement();
        let recurrences =
            self.recurrences(level).map(|(start, end)| end - placement.stage(start) + 1);
        let hazards = self.static_hazards(level).map(|hazard| {
            u64::from(placement.gap(hazard) + 1).div_ceil(hazard.dependence.distance) as u32
        });
        let requests = || placement.requests(level).map(|(id, _)| placement.request(id));
        let requests = requests().min().zip(requests().max()).map(|(first, last)| last - first + 1);
        recurrences.chain(hazards).chain(requests).max().unwrap_or(1)
    }

    /// The hazards on RAMs that the interval itself must keep apart.
    fn static_hazards(&self, level: LoopId) -> impl Iterator<Item = &Hazard> {
        let placement = self.placement();
        let own = self.hazards[level.index()].iter().map(|&hazard| &placement.hazards[hazard]);
        own.filter(|hazard| {
            !placement.resources().uses_channels(hazard.younger) && !placement.compares(hazard)
        })
    }

    /// An iteration that compares addresses waits in the stage that knows them. Every request that
    /// the addresses do not need goes behind that stage, where it needs no reply buffer.
    fn compare_before_requests(&mut self, level: LoopId) {
        let (placement, nest) = (self.placement(), self.placement().nest);
        let compared =
            self.compared[level.index()].iter().filter(|hazard| placement.is_open(hazard));
        let compared: Vec<&Hazard> = compared.collect();
        let Some(waits_in) = compared.iter().map(|hazard| placement.comparing_stage(hazard)).max()
        else {
            return;
        };
        let accesses = compared.iter().flat_map(|hazard| {
            std::iter::once(hazard.younger)
                .chain(placement.knows_older_address(hazard).then_some(hazard.older))
        });
        let start = nest[level].enter.index();
        let mut is_needed = vec![false; nest[level].repeat.index() - start];
        let mut pending: Vec<Id> =
            accesses.flat_map(|id| placement.compared_operands(id)).collect();
        while let Some(id) = pending.pop() {
            let Some(position) = id.index().checked_sub(start) else { continue };
            if !nest[id].is_phi() && !std::mem::replace(&mut is_needed[position], true) {
                pending.extend(nest[id].reads());
            }
        }
        let requests = placement.requests(level).map(|(id, _)| id);
        let later: Vec<Id> = requests.filter(|id| !is_needed[id.index() - start]).collect();
        later.into_iter().for_each(|id| self.list.earliest[id.index()] = waits_in);
        self.place_again(level);
    }

    /// The nodes that begin a recurrence of `level`, each with the stage in which it ends.
    fn recurrences(&self, level: LoopId) -> impl Iterator<Item = (Id, u32)> {
        let of_loop = &self.placement().nest[level];
        let phis = of_loop.phis.iter().map(|phi| (*phi, self.list.next_ready[phi]));
        let turns = self.placement().turns(level);
        let turns = turns.map(|turns| (turns.first, self.placement().stage(turns.last)));
        phis.chain(turns).chain([(of_loop.enter, self.placement().decision(level))])
    }

    /// Sets a bound to the least value from `low` to `high` with which `level` settles. The stages
    /// as they are must meet `high`.
    fn least(
        &mut self,
        level: LoopId,
        mut low: u32,
        mut high: u32,
        set: impl Fn(&mut Self, u32),
    ) -> u32 {
        let of_loop = &self.placement().nest[level];
        let nodes = of_loop.enter.index()..of_loop.repeat.index();
        let mut tried = low;
        while low < high && self.effort > 0 {
            let before = self.list.earliest[nodes.clone()].to_vec();
            set(self, tried);
            if self.placement().interval[level.index()].is_some() {
                self.place_again(level);
            }
            if self.settle(level) {
                high = tried;
            } else {
                low = tried + 1;
                self.list.earliest[nodes.clone()].copy_from_slice(&before);
                set(self, high);
                self.place_again(level);
            }
            tried = (low + high) / 2;
        }
        set(self, high);
        high
    }

    /// Delays the starts of recurrences until all in `level` are within their bounds.
    fn settle(&mut self, level: LoopId) -> bool {
        for _ in 0..MOST_ROUNDS {
            let early = self.unmet_bounds(level);
            if early.is_empty() {
                return true;
            }
            if self.effort == 0 {
                break;
            }
            for (id, stage) in early {
                self.list.earliest[id.index()] = stage.max(self.list.earliest[id.index()]);
            }
            self.place_again(level);
        }
        false
    }

    /// Nodes in `level` and its inner loops that are too early, each with the stage that it needs.
    fn unmet_bounds(&self, level: LoopId) -> Vec<(Id, u32)> {
        let (placement, nest) = (self.placement(), self.placement().nest);
        let mut early = Vec::new();
        let within = |hazard: &Hazard, widest: u64| {
            let excess = u64::from(placement.gap(hazard)).checked_sub(widest).filter(|&e| e > 0)?;
            Some((hazard.younger, placement.request(hazard.younger) + excess as u32))
        };
        let loops = (level.index()..nest.loops.len()).map(LoopId::new);
        for inner in loops.take_while(|&inner| nest.contains(level, nest[inner].enter)) {
            let longest = self.longest_recurrence[inner.index()].unwrap_or(u32::MAX);
            let needs =
                self.recurrences(inner).map(|(start, end)| (start, end.saturating_sub(longest)));
            early.extend(needs.filter(|&(start, stage)| placement.stage(start) < stage));
            let hazards = self.static_hazards(inner);
            early.extend(
                hazards.filter_map(|hazard| within(hazard, placement.separation(hazard) - 1)),
            );
            early.extend(self.hazards[inner.index()].iter().filter_map(|&hazard| {
                within(&placement.hazards[hazard], self.widest_gap[hazard]?.into())
            }));
        }
        early
    }

    fn place_again(&mut self, level: LoopId) {
        let of_loop = &self.placement().nest[level];
        self.effort = self.effort.saturating_sub(of_loop.repeat.index() - of_loop.enter.index());
        self.list.place_again(level);
    }
}
