//! Gives each node a stage: as early as its operands and the period allow, but no earlier than
//! keeps its loop's recurrences short.

use rustc_hash::FxHashMap;

use super::delay::reply_delay;
use super::{Hazard, Schedule, awaits};
use crate::nest::analysis::dependence::Dependence;
use crate::nest::{Access, Id, Kind, LoopId, Nest, Role};
use crate::target::Target;

/// Rounds after which a loop's recurrences are taken not to settle.
const MOST_ROUNDS: usize = 24;
/// How often nodes may be placed again, in all and for each node so far. Past that, recurrences
/// stay as long as they are.
const EFFORT: usize = 100_000;
const EFFORT_PER_NODE: usize = 50;
/// Past this many hazards in a loop, they are not shortened one by one.
const MOST_HAZARDS: usize = 16;

impl<'a> Schedule<'a> {
    pub fn new(
        nest: &'a Nest,
        dependences: &[Dependence],
        period: f32,
        target: &'a Target,
    ) -> Self {
        let (nodes, loops) = (nest.nodes.len(), nest.loops.len());
        let accesses: FxHashMap<Access, Id> =
            nest.ids().filter_map(|id| Some((nest[id].access()?, id))).collect();
        let (mut hazards, mut follows) = (Vec::new(), FxHashMap::<Id, Vec<Id>>::default());
        let mut shortened = vec![Vec::new(); loops];
        for &dependence in dependences {
            let Some((&older, &younger)) =
                accesses.get(&dependence.older).zip(accesses.get(&dependence.younger))
            else {
                continue;
            };
            if dependence.distance == 0 {
                follows.entry(younger).or_default().push(older);
                continue;
            }
            if nest[dependence.level].children.is_empty() {
                shortened[dependence.level.index()].push(hazards.len());
            }
            hazards.push(Hazard { older, younger, dependence });
        }
        let (stage, finish, end) = (vec![0; nodes], vec![0.0; nodes], vec![0; loops]);
        let mut assigner = Assigner {
            budget: period - target.register,
            effort: EFFORT,
            follows,
            fenced: awaits::fenced(nest),
            shortened,
            earliest: vec![0; nodes],
            free_from: vec![0; loops],
            before_loop: vec![0; loops],
            longest_recurrence: vec![None; loops],
            widest_gap: vec![None; hazards.len()],
            wanted: FxHashMap::default(),
            schedule: Schedule {
                nest,
                target,
                stage,
                finish,
                written: FxHashMap::default(),
                outermost: FxHashMap::default(),
                compares_across_runs: false,
                end,
                hazards,
            },
        };
        for id in nest.ids() {
            assigner.place(id);
            assigner.effort += EFFORT_PER_NODE;
            if nest[id].is_repeat() {
                assigner.shorten_recurrences(nest[id].level);
            }
        }
        assigner.schedule.merge_chained_phis();
        assigner.schedule.sink(assigner.budget);
        assigner.schedule
    }
}

struct Assigner<'a> {
    schedule: Schedule<'a>,
    /// The time in a stage that logic may take.
    budget: f32,
    effort: usize,
    /// The accesses of the same iteration that must be done before each access asks.
    follows: FxHashMap<Id, Vec<Id>>,
    /// The stores before each await, and the awaits before each store.
    fenced: FxHashMap<Id, Vec<Id>>,
    /// The hazards of each innermost loop.
    shortened: Vec<Vec<usize>>,
    /// Lower bounds that the recurrences have set; for an access, on its request.
    earliest: Vec<u32>,
    /// For each loop, the first stage behind the inner loops placed so far.
    free_from: Vec<u32>,
    /// For each loop, the last stage that its parent had taken before it.
    before_loop: Vec<u32>,
    /// The most stages that each loop's recurrences, and each hazard, may span once that is chosen.
    longest_recurrence: Vec<Option<u32>>,
    widest_gap: Vec<Option<u32>>,
    /// The stage in which each phi's next value is ready to be written.
    wanted: FxHashMap<Id, u32>,
}

impl Assigner<'_> {
    /// The first stage with time for the way through an operand.
    fn through(&self, id: Id, role: Role) -> u32 {
        let operand = self.schedule.nest[id].operand(role);
        let (stage, ready) = (self.schedule.stage(operand), self.schedule.finish[operand.index()]);
        let done = self.schedule.time_through(id, role, stage);
        stage + u32::from(ready > 0.0 && done > ready && done > self.budget)
    }

    fn after_operands(&self, id: Id) -> u32 {
        self.schedule.nest[id].operands().map(|(role, _)| self.through(id, role)).max().unwrap_or(0)
    }

    fn place(&mut self, id: Id) {
        let (nest, target) = (self.schedule.nest, self.schedule.target);
        let (node, level, earliest) = (&nest[id], nest[id].level, self.earliest[id.index()]);
        let (stage, finish) = match node.kind {
            Kind::Constant(_) | Kind::Input(_) | Kind::LateInput(_) => (0, 0.0),
            Kind::Await { .. } => {
                let stores = self.fenced.get(&id).into_iter().flatten();
                let in_order = stores.map(|&store| self.schedule.stage(store)).max().unwrap_or(0);
                let stage =
                    self.after_operands(id).max(in_order).max(self.free_from[level.index()]);
                self.occupy(level, stage);
                (stage, 0.0)
            }
            Kind::Apply { .. } => {
                let stage = self.after_operands(id);
                (stage, self.schedule.arrival(id, stage))
            }
            Kind::Phi { .. } => {
                let is_variable = |&first: &Id| nest.constant(first).is_none();
                let loaded = node
                    .first()
                    .filter(is_variable)
                    .map_or(0, |_| self.through(id, Role::First) + 1);
                (loaded.max(earliest).max(self.schedule.head(level)), 0.0)
            }
            Kind::Load { .. } | Kind::Store { .. } => {
                let older = self.follows.get(&id).into_iter().flatten();
                let awaits = self.fenced.get(&id).into_iter().flatten();
                let in_order = older
                    .map(|&older| self.schedule.stage(older) + 1)
                    .chain(awaits.map(|&fence| self.schedule.stage(fence)))
                    .max()
                    .unwrap_or(0);
                let request = self.after_operands(id).max(in_order).max(earliest);
                let reply = request.max(self.free_from[level.index()]) + 1;
                self.occupy(level, reply);
                (reply, reply_delay(nest, target, id))
            }
            Kind::Output { .. } => {
                self.occupy(level, self.after_operands(id).max(self.free_from[level.index()]));
                (0, 0.0)
            }
            Kind::Enter { .. } => {
                let taken = nest[level].parent.map(|parent| self.schedule.end(parent));
                self.before_loop[level.index()] = taken.unwrap_or(0);
                let head = taken.map_or(0, |taken| earliest.max(taken + 1));
                (self.free_from[level.index()], self.schedule.end[level.index()]) = (head, head);
                (head, 0.0)
            }
            Kind::Repeat { .. } => (self.close(level), 0.0),
        };
        (self.schedule.stage[id.index()], self.schedule.finish[id.index()]) = (stage, finish);
    }

    fn occupy(&mut self, level: LoopId, stage: u32) {
        let end = &mut self.schedule.end[level.index()];
        *end = stage.max(*end);
    }

    /// Places what a loop does at the end of an iteration. Returns the stage that decides.
    fn close(&mut self, level: LoopId) -> u32 {
        let nest = self.schedule.nest;
        let ready =
            self.through(nest[level].repeat, Role::Condition).max(self.schedule.head(level));
        let decision = self.knowing_last(level, ready);
        self.occupy(level, decision);
        self.occupy(level, nest.stop(level).map_or(0, |stop| self.schedule.stage(stop)));
        for &phi in &nest[level].phis {
            let read = self.schedule.stage(phi);
            let wanted = self.knowing_last(level, self.through(phi, Role::Next).max(read));
            // A late write must know whether its loop goes on, or it would hit the next run's value.
            let written = if wanted > read { wanted.max(decision) } else { wanted };
            self.wanted.insert(phi, wanted);
            self.schedule.written.insert(phi, written);
            self.occupy(level, written);
        }
        if let Some(parent) = nest[level].parent {
            self.occupy(parent, self.schedule.end(level));
            self.free_from[parent.index()] = self.schedule.end(level) + 1;
        }
        decision
    }

    /// The first stage from `stage` on that can tell the last iteration of the loops inside `level`.
    fn knowing_last(&self, mut level: LoopId, mut stage: u32) -> u32 {
        while let Some(child) = self.schedule.child_at(level, stage) {
            (level, stage) = (child, stage.max(self.schedule.decision(child)));
        }
        stage
    }

    /// The nodes that begin a recurrence of `level`, each with the stage in which it ends.
    fn recurrences(&self, level: LoopId) -> impl Iterator<Item = (Id, u32)> {
        let of_loop = &self.schedule.nest[level];
        let phis = of_loop.phis.iter().map(|phi| (*phi, self.wanted[phi]));
        phis.chain([(of_loop.enter, self.schedule.decision(level))])
    }

    fn shorten_recurrences(&mut self, level: LoopId) {
        let spans = self.recurrences(level).map(|(start, end)| end - self.schedule.stage(start));
        let unforced = spans.max().unwrap_or(0);
        let longest = self.least(level, 0, unforced, |own, span| {
            own.longest_recurrence[level.index()] = Some(span)
        });

        let hazards = self.shortened[level.index()].clone();
        for &hazard in hazards.iter().filter(|_| hazards.len() <= MOST_HAZARDS) {
            let entry = &self.schedule.hazards[hazard];
            // Within this gap, the iterations are far enough apart already.
            let harmless =
                u32::try_from(entry.dependence.distance - 1).unwrap_or(u32::MAX).max(longest);
            let unforced = self.schedule.gap(entry).max(harmless);
            self.least(level, harmless, unforced, |own, gap| own.widest_gap[hazard] = Some(gap));
        }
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
        let nodes =
            self.schedule.nest[level].enter.index()..self.schedule.nest[level].repeat.index();
        let mut tried = low;
        while low < high && self.effort > 0 {
            let before = self.earliest[nodes.clone()].to_vec();
            set(self, tried);
            if self.settle(level) {
                high = tried;
            } else {
                low = tried + 1;
                self.earliest[nodes.clone()].copy_from_slice(&before);
                self.sweep(level);
            }
            tried = (low + high) / 2;
        }
        set(self, high);
        high
    }

    /// Delays the starts of recurrences until all in `level` are within their bounds.
    fn settle(&mut self, level: LoopId) -> bool {
        for _ in 0..MOST_ROUNDS {
            let late = self.unmet_bounds(level);
            if late.is_empty() {
                return true;
            }
            if self.effort == 0 {
                break;
            }
            for (id, stage) in late {
                self.earliest[id.index()] = stage.max(self.earliest[id.index()]);
            }
            self.sweep(level);
        }
        false
    }

    /// Nodes in `level` and its inner loops that are too early, each with the stage that it needs.
    fn unmet_bounds(&self, level: LoopId) -> Vec<(Id, u32)> {
        let (schedule, nest) = (&self.schedule, self.schedule.nest);
        let mut late = Vec::new();
        let loops = (level.index()..nest.loops.len()).map(LoopId::new);
        for inner in loops.take_while(|&inner| nest.contains(level, nest[inner].enter)) {
            let longest = self.longest_recurrence[inner.index()].unwrap_or(u32::MAX);
            let needs =
                self.recurrences(inner).map(|(start, end)| (start, end.saturating_sub(longest)));
            late.extend(needs.filter(|&(start, stage)| schedule.stage(start) < stage));
            for &index in &self.shortened[inner.index()] {
                let hazard = &schedule.hazards[index];
                if let Some(widest) =
                    self.widest_gap[index].filter(|&widest| schedule.gap(hazard) > widest)
                {
                    late.push((hazard.younger, schedule.stage(hazard.older) - widest));
                }
            }
        }
        late
    }

    /// Places a loop again. It is the last that its parent has so far.
    fn sweep(&mut self, level: LoopId) {
        let nest = self.schedule.nest;
        let of_loop = &nest[level];
        if let Some(parent) = of_loop.parent {
            self.schedule.end[parent.index()] = self.before_loop[level.index()];
        }
        self.effort = self.effort.saturating_sub(of_loop.repeat.index() - of_loop.enter.index());
        self.place(of_loop.enter);
        nest.body(level).for_each(|id| self.place(id));
        self.place(of_loop.repeat);
    }
}
