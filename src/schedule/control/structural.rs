//! Structural hazards: an iteration is not issued if it would want a RAM port or a shared operator
//! in the same cycle as another.
//!
//! Behind its issue stage an iteration moves one stage a cycle, so the valid bits are a reservation
//! table. One that asks `lead` stages after its issue meets whichever is now `lead` stages short of
//! another request to the same instance. If that one is being issued too, the older goes first.

use std::collections::{BTreeMap, BTreeSet};

use super::stages::Stages;
use super::subjects::subject;
use crate::graph::pipeline::SignalId;
use crate::nest::{Id, LoopId};
use crate::schedule::Schedule;

/// A loop with more requests to one instance lets each iteration finish them all first.
const MOST_COMPARED: usize = 1024;
/// The resources that the name of one wait lists.
const MOST_NAMED: usize = 3;

/// An iteration that gets to the stage `own` collides with one in `other` that gets to `asks_in`.
/// Both far stages are cut back to where their loop last lets an iteration drop out.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Collision {
    own: u32,
    other: u32,
    asks_in: u32,
}

/// By issue stage. Each collision has a request that it guards.
pub struct StructuralHazards(BTreeMap<u32, BTreeMap<Collision, Id>>);

impl StructuralHazards {
    pub fn of(schedule: &Schedule) -> Self {
        let mut hazards = Self(BTreeMap::new());
        let (placement, nest) = (&schedule.placement, schedule.placement.nest);
        for users in schedule.binding.users.values() {
            let mut rest = &users[..];
            while let Some(&first) = rest.first() {
                // Outside the outermost loop that overlaps its iterations, nothing else runs.
                let around = placement.outermost_overlapping(nest[first].level);
                let end = around.map_or(placement.request(first), |level| placement.end(level));
                let (rivals, later) =
                    rest.split_at(rest.partition_point(|&id| placement.request(id) <= end));
                hazards.add_all(schedule, rivals);
                rest = later;
            }
        }
        hazards
    }

    fn add_all(&mut self, schedule: &Schedule, users: &[Id]) {
        let (placement, stalls) = (&schedule.placement, &schedule.stalls);
        let requests: Vec<u32> = users.iter().map(|&id| placement.request(id)).collect();
        let (first, last) = (requests[0], requests[requests.len() - 1]);
        if requests.len() > MOST_COMPARED {
            let issue = stalls.issue(first);
            let ahead =
                (issue + 1..=last).map(|other| Collision { own: issue, other, asks_in: other });
            return self.0.entry(issue).or_default().extend(ahead.map(|each| (each, users[0])));
        }
        for &own in &requests {
            for &other in requests.iter().filter(|&&other| other != own) {
                self.add(schedule, own, other, users[0]);
            }
        }
    }

    /// For the iteration that will ask in the stage `own`, against one that asks in `other`.
    fn add(&mut self, schedule: &Schedule, own: u32, other: u32, request: Id) {
        let (placement, stalls) = (&schedule.placement, &schedule.stalls);
        let (issue, other_issue) = (stalls.issue(own), stalls.issue(other));
        let Some(now) = other.checked_sub(own - issue) else { return };
        let goes_first = now > other_issue || now == other_issue && other_issue > issue;
        let is_kept_apart = issue == other_issue && {
            // An exit in the same loop lets one iteration run at a time.
            let is_alone = stalls.exit(issue) <= placement.end(stalls.owner(issue));
            is_alone || now < issue + stalls.spacing(placement, issue)
        };
        let around = placement.enclosing(stalls.owner(own), other);
        if !goes_first || is_kept_apart || placement.is_sequential(around) {
            return;
        }
        let past_loops = |from: u32, to: u32| {
            let closed = |&level: &LoopId| placement.end(level) < to;
            let outermost = placement.nest.ancestors(stalls.owner(from)).take_while(closed).last();
            outermost.map_or(from, |level| placement.end(level) + 1)
        };
        let collision =
            Collision { own: past_loops(issue, own), other: now, asks_in: past_loops(now, other) };
        self.0.entry(issue).or_default().insert(collision, request);
    }

    /// Whether the iteration in `issue` would collide if it went now.
    pub fn collides(&self, stages: &mut Stages, issue: u32) -> SignalId {
        let mut rivals = BTreeMap::<u32, Vec<SignalId>>::new();
        let mut resources = BTreeSet::new();
        for (&Collision { own, other, asks_in }, &id) in self.0.get(&issue).into_iter().flatten() {
            resources.insert(subject(stages.placement.nest, id));
            let terms = [stages[other].offers, stages.may_reach(other, asks_in)];
            rivals.entry(own).or_default().push(stages.data.net.all(&terms));
        }
        let meets = |(own, rivals): (u32, Vec<SignalId>)| {
            let terms = [stages.may_reach(issue, own), stages.data.net.any(&rivals)];
            stages.data.net.all(&terms)
        };
        let collisions: Vec<SignalId> = rivals.into_iter().map(meets).collect();
        let collides = stages.data.net.any(&collisions);
        let resources = Vec::from_iter(resources.into_iter().take(MOST_NAMED));
        stages
            .data
            .net
            .labelled(collides, || format!("wait_for_turn_at_{}", resources.join("_or_")))
    }
}
