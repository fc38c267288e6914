//! List scheduling: each op in program order, as early as its operands, the period and its
//! resource allow, and no earlier than the bounds that modulo scheduling has set.

use rustc_hash::FxHashMap;

use super::placed_regions::PlacedRegions;
use super::reservation::ReservationTable;
use super::{Constraints, Hazard, Placement, late_inputs};
use crate::nest::{Id, Kind, LoopId, Role};

pub(super) struct ListScheduler<'a> {
    pub placement: Placement<'a>,
    /// The time in a stage that logic may take.
    pub budget: f32,
    /// Lower bounds on the stages; for an access or a shared op, on its request.
    pub earliest: Vec<u32>,
    /// The stage in which each phi's next value is ready to be written.
    pub next_ready: FxHashMap<Id, u32>,
    /// The accesses of the same iteration that must have committed before each access asks.
    follows: FxHashMap<Id, Vec<Id>>,
    /// The stores before each await, and the awaits before each store.
    fenced: FxHashMap<Id, Vec<Id>>,
    /// For each loop, the first stage behind the inner loops placed so far.
    free_from: Vec<u32>,
    /// For each loop, the last stage that its parent had taken before it.
    before_loop: Vec<u32>,
    /// For each loop, whether a resource is used between the head before it and its own.
    follows_resource: Vec<bool>,
    tables: Vec<ReservationTable>,
    pub regions: PlacedRegions,
}

impl<'a> ListScheduler<'a> {
    pub fn new(constraints: Constraints<'a>) -> Self {
        let (nest, target) = (constraints.resources.nest, constraints.resources.target);
        let (nodes, loops) = (nest.nodes.len(), nest.loops.len());
        let accesses = nest.access_ids();
        let (mut hazards, mut follows) = (Vec::new(), FxHashMap::<Id, Vec<Id>>::default());
        for &dependence in constraints.dependences {
            let Some((&older, &younger)) =
                accesses.get(&dependence.older).zip(accesses.get(&dependence.younger))
            else {
                continue;
            };
            if dependence.distance == 0 {
                follows.entry(younger).or_default().push(older);
            } else if !constraints.sequential[dependence.level.index()] {
                hazards.push(Hazard { older, younger, dependence });
            }
        }
        let (mut follows_resource, mut is_used) = (vec![false; loops], false);
        for id in nest.ids() {
            is_used |= constraints.resources.pool(id).is_some();
            if nest[id].is_enter() {
                follows_resource[nest[id].level.index()] = std::mem::take(&mut is_used);
            }
        }
        Self {
            budget: constraints.period - target.register,
            earliest: vec![0; nodes],
            next_ready: FxHashMap::default(),
            follows,
            fenced: late_inputs::fenced(nest),
            free_from: vec![0; loops],
            before_loop: vec![0; loops],
            follows_resource,
            tables: vec![ReservationTable::default(); loops],
            regions: PlacedRegions::default(),
            placement: Placement {
                nest,
                constraints,
                stage: vec![0; nodes],
                finish: vec![0.0; nodes],
                written: FxHashMap::default(),
                outermost: FxHashMap::default(),
                end: vec![0; loops],
                interval: vec![None; loops],
                hazards,
                jumps: Vec::new(),
                homes: FxHashMap::default(),
            },
        }
    }

    /// Places a loop again. It is the last that its parent has so far.
    pub fn place_again(&mut self, level: LoopId) {
        let nest = self.placement.nest;
        if let Some(parent) = nest[level].parent {
            self.placement.end[parent.index()] = self.before_loop[level.index()];
        }
        self.place(nest[level].enter);
        nest.body(level).for_each(|id| self.place(id));
        self.place(nest[level].repeat);
    }

    pub fn place(&mut self, id: Id) {
        let node = &self.placement.nest[id];
        let (level, earliest) = (node.level, self.earliest[id.index()]);
        let (stage, finish) = match node.kind {
            Kind::Constant(_) | Kind::Input(_) | Kind::LateInput(_) => (0, 0.0),
            Kind::Apply { .. } => {
                let stage = self.regions.outside(self.after_operands(id));
                (stage, self.placement.arrival(id, stage))
            }
            Kind::Phi { .. } => {
                (self.after_first_value(id).max(earliest).max(self.placement.head(level)), 0.0)
            }
            Kind::Load { .. } | Kind::Store { .. } | Kind::Shared { .. } => {
                (self.place_request(id), self.placement.resources().reply_delay(id))
            }
            Kind::Await { .. } => {
                let stores = self.fenced.get(&id).into_iter().flatten();
                let done = |&store: &Id| {
                    self.placement.stage(store).max(self.placement.request(store) + 1)
                };
                let stage = stores.map(done).fold(self.own_stage(id), u32::max);
                self.occupy(level, stage);
                (stage, 0.0)
            }
            Kind::Read { .. } | Kind::Write { .. } => {
                let stage =
                    self.own_stage(id).max(earliest).max(self.placement.behind_transfers(id));
                // A call is done only once its last token has left.
                let is_write = node.width == 0;
                self.occupy(level, stage + u32::from(level == LoopId::CALLS && is_write));
                (stage, if is_write { 0.0 } else { self.placement.resources().target.lut })
            }
            Kind::Output { .. } => {
                self.occupy(level, self.own_stage(id));
                (0, 0.0)
            }
            Kind::Enter { .. } => (self.open(level), 0.0),
            Kind::Repeat { .. } => (self.close(level), 0.0),
        };
        (self.placement.stage[id.index()], self.placement.finish[id.index()]) = (stage, finish);
    }

    /// The first stage with time for the way through an operand.
    fn through(&self, id: Id, role: Role) -> u32 {
        let operand = self.placement.nest[id].operand(role);
        let (stage, ready) = (self.placement.stage(operand), self.placement.finish(operand));
        if ready == 0.0 {
            return stage;
        }
        // An op that takes no time never waits, and one that is too slow for any stage gets its own.
        let own = self.placement.resources().delay(id, role);
        let fits =
            |&stage: &u32| self.placement.time_through(id, role, stage) <= self.budget.max(own);
        if own == 0.0 { stage } else { (stage..stage + 2).find(fits).unwrap_or(stage + 2) }
    }

    fn after_operands(&self, id: Id) -> u32 {
        let operands = self.placement.nest[id].operands();
        operands.map(|(role, _)| self.through(id, role)).max().unwrap_or(0)
    }

    /// The first stage for an op with an effect, which must not lie in an inner loop's stages.
    fn own_stage(&self, id: Id) -> u32 {
        self.after_operands(id).max(self.free_from[self.placement.nest[id].level.index()])
    }

    /// A phi's register takes its first value as the iteration enters the stage.
    fn after_first_value(&self, phi: Id) -> u32 {
        let nest = self.placement.nest;
        let variable = nest[phi].first().filter(|&first| nest.constant(first).is_none());
        variable.map_or(0, |_| self.through(phi, Role::First) + 1)
    }

    /// Returns the stage of the reply.
    fn place_request(&mut self, id: Id) -> u32 {
        let (placement, level) = (&self.placement, self.placement.nest[id].level);
        let older = self.follows.get(&id).into_iter().flatten();
        let awaits = self.fenced.get(&id).into_iter().flatten();
        let ready = older
            .map(|&older| placement.commit(older) + 1)
            .chain(awaits.map(|&fence| placement.stage(fence)))
            .fold(self.own_stage(id).max(self.earliest[id.index()]), u32::max);
        let (pool, latency) = (placement.resources().pool(id), placement.resources().latency(id));
        let reply =
            latency + pool.map_or(ready, |pool| self.tables[level.index()].reserve(pool, ready));
        // The outputs may have to wait, and a resource cannot.
        self.occupy(level, reply + u32::from(level == LoopId::CALLS && pool.is_some()));
        reply
    }

    fn occupy(&mut self, level: LoopId, stage: u32) {
        let end = &mut self.placement.end[level.index()];
        *end = stage.max(*end);
    }

    /// Leaves the stages through `stage` to what `level` has so far.
    pub fn go_on_after(&mut self, level: LoopId, stage: u32) {
        self.occupy(level, stage);
        self.free_from[level.index()] = stage + 1;
    }

    /// Begins a loop. Returns its head.
    fn open(&mut self, level: LoopId) -> u32 {
        // Ops from outside would otherwise lengthen each iteration, since no jump may pass them.
        let has_regions = self.placement.constraints.regions.has_any(level);
        let after_others = if has_regions { self.frontier() + 1 } else { 0 };
        let (placement, of_loop) = (&self.placement, &self.placement.nest[level]);
        let mut head = 0;
        if let Some(parent) = of_loop.parent {
            let taken = placement.end(parent);
            self.before_loop[level.index()] = taken;
            // Free-running stages need a stage behind them in which to wait for this loop.
            let needs_waiting_stage = self.follows_resource[level.index()]
                && !placement.is_sequential(parent)
                && taken > placement.head(parent);
            head = self.earliest[of_loop.enter.index()]
                .max(taken + 1 + u32::from(needs_waiting_stage))
                .max(after_others);
        }
        if placement.is_sequential(level) {
            head = of_loop.phis.iter().map(|&phi| self.after_first_value(phi)).fold(head, u32::max);
        }
        // A phi takes its first value from the stage before it, so that must not be jumped over.
        if head > 0 && self.regions.outside(head - 1) == head {
            head += u32::from(of_loop.phis.iter().any(|&phi| self.after_first_value(phi) > 0));
        }
        self.tables[level.index()] = ReservationTable::new(placement.interval[level.index()]);
        (self.free_from[level.index()], self.placement.end[level.index()]) = (head, head);
        head
    }

    /// Places what a loop does at the end of an iteration. Returns the stage that decides.
    fn close(&mut self, level: LoopId) -> u32 {
        let nest = self.placement.nest;
        let of_loop = &nest[level];
        let ready = self.through(of_loop.repeat, Role::Condition).max(self.placement.head(level));
        let mut decision = self.knowing_last(level, ready);
        self.occupy(level, decision);
        self.occupy(level, nest.stop(level).map_or(0, |stop| self.placement.stage(stop)));
        // The condition has the guard in it, unless it has folded to false.
        self.occupy(level, self.placement.stage(nest.guard(level)));
        for &phi in &of_loop.phis {
            let ready = self.through(phi, Role::Next).max(self.placement.stage(phi));
            let ready = self.knowing_last(level, ready);
            self.next_ready.insert(phi, ready);
            self.occupy(level, ready);
        }
        self.occupy(level, self.regions.outside(self.placement.end(level)));
        let is_sequential = self.placement.is_sequential(level);
        if is_sequential {
            decision = self.placement.end(level);
        }
        for &phi in &of_loop.phis {
            let ready = self.next_ready[&phi];
            // A late write must know whether its loop goes on, or it would hit the next run's value.
            let is_late = is_sequential || ready > self.placement.stage(phi);
            self.placement.written.insert(phi, if is_late { ready.max(decision) } else { ready });
        }
        if let Some(parent) = of_loop.parent {
            self.go_on_after(parent, self.placement.end(level));
        }
        decision
    }

    /// The first stage from `stage` on that can tell the last iteration of the loops inside `level`.
    fn knowing_last(&self, mut level: LoopId, mut stage: u32) -> u32 {
        while let Some(child) = self.placement.child_at(level, stage) {
            (level, stage) = (child, stage.max(self.placement.decision(child)));
        }
        stage
    }
}
