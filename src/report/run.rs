//! What a simulation saw: on each channel and stage of the diagram, in each loop, and if it failed.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::diagram::{Counts, Diagram};
use super::loops::Loop;
use super::outline::Outline;
use super::probes::{Probes, Watched};
use super::tally::Tally;
use crate::cosim::activity::{self, Ending, Flow, History, Probe};
use crate::cosim::{Account, Bench, Outcome};
use crate::graph::Op;
use crate::graph::flat::Flat;
use crate::model::Model;

#[derive(Serialize)]
pub struct Run {
    passed: bool,
    cycles: u64,
    /// Of a kernel, those that the cycles cover.
    calls: Option<usize>,
    result: String,
    messages: Vec<String>,
    failure: Option<Failure>,
    #[serde(skip)]
    pub trace: Trace,
}

#[derive(Serialize)]
struct Failure {
    #[serde(flatten)]
    account: Account,
    waits: Vec<Wait>,
}

#[derive(Serialize)]
struct Wait {
    /// A position in the diagram.
    channel: Option<usize>,
    text: String,
}

/// Some of the cycles, one by one.
#[derive(Serialize)]
pub struct Trace {
    first: u64,
    last: u64,
    ending: Ending,
    nodes: Vec<Vec<Change>>,
    channels: Vec<Vec<Change>>,
}

/// The cycle, the number of the `Flow` from then on, and the token.
type Change = (u64, u8, String);

impl Run {
    /// Fills in the diagram's activity, and the cycles of the loops and groups.
    pub fn record(
        diagram: &mut Diagram,
        outline: &mut Outline,
        loops: &mut [Loop],
        bench: &Bench,
        outcome: &Outcome,
        model: &mut Model,
    ) -> Self {
        let probes = Probes::of(diagram, model.flat());
        let roles = Roles::of(&probes, diagram, outline, model.flat());
        let mut tally = Tally::new(outline, loops.len());
        let watch =
            |cycle, model: &Model, flows: &[Flow]| roles.count(&mut tally, cycle, model, flows);
        let activity = activity::record(bench, outcome, model, &probes.probes, watch);
        for (at, group) in outline.groups.iter_mut().enumerate() {
            group.cycles = Some(tally.cycles(at));
        }
        roles.heads.iter().for_each(|&(level, _)| loops[level].measured = tally.of_loop(level));

        let (cycles, (first, last)) = (activity.cycles, activity.traced);
        let mut trace = Trace {
            first,
            last,
            ending: activity.ending,
            nodes: vec![Vec::new(); diagram.nodes.len()],
            channels: vec![Vec::new(); diagram.channels.len()],
        };
        for (at, History { moves, stalls, changes }) in activity.histories.into_iter().enumerate() {
            let counts = Some(Counts { moves, stalls, starves: cycles - moves - stalls });
            let changes = changes.into_iter().map(|(cycle, flow, token)| match token.is_empty() {
                true => (cycle, flow as u8, String::new()),
                false => (cycle, flow as u8, probes.spelled(at, &token, diagram, model.flat())),
            });
            let changes = changes.collect();
            match probes.watched[at] {
                Watched::Channel(channel) => {
                    (diagram.channels[channel].activity, trace.channels[channel]) =
                        (counts, changes)
                }
                Watched::Stage(node) => {
                    (diagram.nodes[node].activity, trace.nodes[node]) = (counts, changes)
                }
            }
        }
        for channel in diagram.channels.iter_mut().filter(|channel| channel.origin.is_none()) {
            channel.activity = diagram.nodes[channel.from].activity;
        }
        Self {
            passed: outcome.passed(),
            cycles,
            calls: outcome.calls(),
            result: outcome.to_string(),
            messages: outcome.messages(),
            failure: outcome.account().map(|account| Failure::of(account, diagram)),
            trace,
        }
    }
}

impl Failure {
    fn of(mut account: Account, diagram: &Diagram) -> Self {
        let origins = diagram.channels.iter().map(|channel| channel.origin);
        let drawn: FxHashMap<_, usize> = origins.zip(0..).collect();
        let waits = account.waits.drain(..);
        let waits = waits.map(|(on, text)| Wait { channel: drawn.get(&Some(on)).copied(), text });
        Self { waits: waits.collect(), account }
    }
}

/// What a probe watches, which decides whether a token that waits there counts as work.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    /// It never does, since the token may be meant for the loop's next run.
    Channel,
    /// It does unless a stage ahead holds it up, and so is the one that takes the time.
    Stage,
    LastStage,
}

/// What each probe says about the loops and the groups.
struct Roles {
    /// By probe.
    groups: Vec<(usize, Holder)>,
    /// Each loop with the probe that its iterations pass.
    heads: Vec<(usize, usize)>,
    /// By node of the model: a buffer's group, and the tokens that it has at rest.
    buffers: FxHashMap<usize, (usize, u64)>,
}

impl Roles {
    fn of(probes: &Probes, diagram: &Diagram, outline: &Outline, flat: &Flat) -> Self {
        let (mut groups, mut buffers) = (Vec::new(), FxHashMap::default());
        let mut heads = FxHashMap::default();
        for (at, (watched, probe)) in probes.watched.iter().zip(&probes.probes).enumerate() {
            let node = match *watched {
                Watched::Stage(node) => node,
                Watched::Channel(channel) => diagram.channels[channel].from,
            };
            let group = outline.group_of[node];
            let holder = match (probe, probes.probes.get(at + 1)) {
                (Probe::Channel(_), _) => Holder::Channel,
                (Probe::Stage { node, .. }, Some(Probe::Stage { node: next, .. }))
                    if node == next =>
                {
                    Holder::Stage
                }
                (Probe::Stage { .. }, _) => Holder::LastStage,
            };
            groups.push((group, holder));
            let level = match (watched, probe) {
                (&Watched::Channel(channel), &Probe::Channel(own)) => {
                    let position = flat.channels[own].producer.node;
                    if let Op::Buffer(buffer) = flat.nodes[position].op {
                        buffers.insert(position, (group, buffer.initial.len() as u64));
                    }
                    diagram.channels[channel]
                        .origin
                        .and_then(|own| diagram.heads.get(&own))
                        .copied()
                }
                _ => diagram.first_stages.get(&node).copied(),
            };
            heads.extend(level.map(|level| (level, at)));
        }
        Self { groups, heads: heads.into_iter().collect(), buffers }
    }

    fn count(&self, tally: &mut Tally, cycle: u64, model: &Model, flows: &[Flow]) {
        // The nearest stage ahead that holds a token, by its probe.
        let mut ahead: Option<usize> = None;
        for (at, &(group, holder)) in self.groups.iter().enumerate().rev() {
            ahead = ahead.filter(|_| holder == Holder::Stage);
            let is_held_up = |ahead: usize| ahead == at + 1 || flows[ahead] == Flow::Stalled;
            let works = match flows[at] {
                Flow::Empty => continue,
                Flow::Stalled => holder != Holder::Channel && !ahead.is_some_and(is_held_up),
                Flow::Moving => true,
            };
            if works {
                tally.note_work(group, cycle);
            }
            ahead = Some(at);
        }
        for (node, tokens) in model.buffered() {
            let filled = self.buffers.get(&node).filter(|(_, at_rest)| tokens > *at_rest);
            filled.into_iter().for_each(|&(group, _)| tally.note_work(group, cycle));
        }
        let moving = self.heads.iter().filter(|&&(_, probe)| flows[probe] == Flow::Moving);
        moving.for_each(|&(level, _)| tally.note_iteration(level, cycle));
    }
}
