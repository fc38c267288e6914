//! Which stages can stall, and which run free.
//!
//! A free-running stage hands its iteration on in every cycle, so it needs no enables and no reply
//! buffer. Whatever it would wait for, the last stage before it that can stall waits for instead:
//! its issue stage. The next that can stall, its exit, is promised room before the iteration starts.

use super::cycles::Cycles;
use super::placement::Placement;
use crate::nest::{Id, LoopId};

/// Free-running stages take one iteration at a time to their exit. That may slow a loop by this factor.
const TOLERATED: f64 = 1.25;
/// A loop this long does not feel one idle cycle between its runs.
const LONG_LOOP: u64 = 16;

/// Each list is by stage.
pub struct Stalls {
    owner: Vec<LoopId>,
    /// The last stage up to this one that can stall.
    issue: Vec<u32>,
    /// The first stage after this one that can stall; past the end for the last stage.
    exit: Vec<u32>,
}

impl Stalls {
    pub fn new(placement: &Placement, cycles: &Cycles) -> Self {
        let stages = 0..=placement.last_stage();
        let owner: Vec<LoopId> = stages.clone().map(|stage| placement.owner(stage)).collect();
        let (mut can_stall, mut uses_resource) = (must_stall(placement), vec![false; owner.len()]);
        for (id, _) in placement.resources().requests() {
            uses_resource[placement.request(id) as usize] = true;
            uses_resource[placement.stage(id) as usize] = true;
        }
        let fixed: Vec<u32> = stages.filter(|&stage| can_stall[stage as usize]).collect();
        for (&issue, &exit) in fixed.iter().zip(&fixed[1..]) {
            let between = issue as usize + 1..exit as usize;
            let around = placement.enclosing(owner[issue as usize], exit);
            let has_time = f64::from(exit - issue + 1) <= TOLERATED * cycles.interval(around);
            let runs_free = placement.is_sequential(around)
                || has_time && uses_resource[between.clone()].contains(&true);
            can_stall[between].fill(!runs_free);
        }

        let count = owner.len() as u32;
        let (mut issue, mut exit) = (vec![0; owner.len()], vec![count; owner.len()]);
        for stage in 1..owner.len() {
            issue[stage] = if can_stall[stage] { stage as u32 } else { issue[stage - 1] };
        }
        for stage in (1..owner.len()).rev() {
            exit[stage - 1] = if can_stall[stage] { stage as u32 } else { exit[stage] };
        }
        Self { owner, issue, exit }
    }

    /// The innermost loop that owns `stage`.
    pub fn owner(&self, stage: u32) -> LoopId {
        self.owner[stage as usize]
    }

    pub fn issue(&self, stage: u32) -> u32 {
        self.issue[stage as usize]
    }

    pub fn exit(&self, stage: u32) -> u32 {
        self.exit[stage as usize]
    }

    pub fn runs_free(&self, stage: u32) -> bool {
        self.issue.get(stage as usize).is_some_and(|&issue| issue != stage)
    }

    /// Whether the exit after `stage` is always empty when an iteration comes, because the loop
    /// around both is sequential.
    pub fn has_free_exit(&self, placement: &Placement, stage: u32) -> bool {
        placement.is_sequential(placement.enclosing(self.owner(stage), self.exit(stage)))
    }

    /// The fewest cycles between two iterations that leave the stage `issue`.
    pub fn spacing(&self, placement: &Placement, issue: u32) -> u32 {
        let level = self.owner(issue);
        let last = placement.end(level).min(self.exit(issue) - 1);
        placement.interval(level).min(last - issue + 1)
    }

    /// The first stage that can hold the iteration `distance` ahead of the one that leaves `issue`.
    pub fn nearest_ahead(&self, placement: &Placement, issue: u32, distance: u64) -> u32 {
        let distance = u32::try_from(distance).unwrap_or(u32::MAX);
        let spaced = distance.saturating_mul(self.spacing(placement, issue));
        issue.saturating_add(distance).max(issue.saturating_add(spaced).min(self.exit(issue)))
    }

    /// The last stage from which an older iteration may not yet have left `through` when the one
    /// that is issued now reaches `stage`.
    pub fn furthest_ahead(&self, stage: u32, through: u32) -> u32 {
        through.saturating_sub(stage - self.issue(stage)).max(self.issue(through))
    }

    /// The loop whose head `stage` is.
    pub fn headed(&self, placement: &Placement, stage: u32) -> Option<LoopId> {
        Some(self.owner(stage))
            .filter(|&level| level != LoopId::CALLS && placement.head(level) == stage)
    }

    /// Whether a stage that can stall accepts only when it is empty. That cuts the path of ready,
    /// and halves the rate, which does no harm where iterations come less often anyway.
    pub fn is_half_rate(&self, placement: &Placement, stage: u32) -> bool {
        let nest = placement.nest;
        let of_loop = &nest[self.owner(stage)];
        let is_slow = |&child: &LoopId| !nest[child].hints.conditional;
        let is_long = of_loop.parent == Some(LoopId::CALLS)
            && of_loop.hints.trips.is_none_or(|trips| trips >= LONG_LOOP);
        let comes_alone =
            stage > 0 && (self.runs_free(stage - 1) || self.has_free_exit(placement, stage - 1));
        let waits_as_head = |level: LoopId| is_long || placement.decision(level) > stage;
        !self.runs_free(stage)
            && (comes_alone
                || of_loop.children.iter().any(is_slow)
                || self.headed(placement, stage).is_some_and(waits_as_head))
    }

    /// Whether the iteration may stall between a request to a resource and the reply.
    pub fn may_miss_reply(&self, placement: &Placement, id: Id) -> bool {
        self.exit(placement.request(id)) <= placement.stage(id)
    }

    /// The last stage that may read a register which takes a value of `level` as the iteration
    /// enters `stage`. Until then no later iteration can have replaced the value.
    pub fn lifetime(&self, placement: &Placement, level: LoopId, stage: u32) -> u32 {
        let (owner, varies_in) = (self.owner(stage), placement.enclosing(level, stage));
        let unchanged_in = placement.nest.ancestors(owner).take_while(|&outer| outer >= varies_in);
        let sequential = unchanged_in.filter(|&outer| placement.is_sequential(outer)).last();
        let (issue, exit) = (self.issue(stage), self.exit(stage));
        let by_spacing = match self.runs_free(stage) {
            false => stage,
            true if exit <= placement.end(owner) => exit,
            true => placement.end(owner).min(stage + self.spacing(placement, issue) - 1),
        };
        sequential.map_or(stage, |outer| placement.end(outer)).max(by_spacing)
    }
}

/// Heads, stages with channels, and those that wait for something that only they know.
fn must_stall(placement: &Placement) -> Vec<bool> {
    let nest = placement.nest;
    let mut stalls = vec![false; placement.last_stage() as usize + 1];
    let mut mark = |stage: u32| stalls[stage as usize] = true;
    mark(placement.last_stage());
    for level in nest.loop_ids() {
        mark(placement.head(level));
        // The next iteration waits here, so that the loop can take it as soon as it is free.
        if nest[level].parent.is_some_and(|parent| !placement.is_sequential(parent)) {
            mark(placement.head(level) - 1);
        }
    }
    for id in nest.ids() {
        if placement.resources().uses_channels(id) {
            (placement.request(id)..=placement.stage(id)).for_each(&mut mark);
        } else if nest[id].is_await() {
            mark(placement.stage(id));
        }
    }
    placement.barriers().for_each(|barrier| mark(barrier.stage));
    for hazard in placement.compared_hazards() {
        mark(placement.comparing_stage(hazard));
    }
    stalls
}
