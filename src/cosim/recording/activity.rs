//! What channels and pipeline stages do in a run, for reports.

use serde::Serialize;

use crate::base::bits::Bits;
use crate::cosim::bench::Bench;
use crate::cosim::failure::Kind;
use crate::cosim::options::Conditions;
use crate::cosim::outcome::Outcome;
use crate::graph::pipeline::SignalId;
use crate::model::Model;

/// The changes that are kept have about this many words, so that a page stays a few megabytes.
const TRACED_WORDS: u64 = 200_000;
const FEWEST_TRACED_CYCLES: u64 = 16;

/// Something that holds tokens. Channels and nodes are known by their positions in the model.
pub enum Probe {
    Channel(usize),
    Stage { node: usize, valid: SignalId, fire: SignalId, values: Vec<SignalId> },
}

pub struct Activity {
    /// The cycles counted, from 1.
    pub cycles: u64,
    /// The first and the last cycle that the changes cover.
    pub traced: (u64, u64),
    pub ending: Ending,
    /// One for each probe.
    pub histories: Vec<History>,
}

/// Why the changes stop where they do.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The last token has left.
    Finished,
    /// In this cycle and in all later ones, nothing moves.
    Stuck,
    Failed,
    /// There is no room for more.
    Cut,
}

#[derive(Clone, Default)]
pub struct History {
    /// The cycles in which a token moves, and those in which one is refused.
    pub moves: u64,
    pub stalls: u64,
    /// Each change: the cycle, and the flow and the token from then on. It starts empty. A channel's
    /// token is one value, and a stage's has several.
    pub changes: Vec<(u64, Flow, Vec<Bits>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Empty,
    Stalled,
    Moving,
}

impl Probe {
    fn flow(&self, model: &Model) -> Flow {
        match *self {
            Self::Channel(channel) if !model.valid(channel) => Flow::Empty,
            Self::Channel(channel) if !model.ready(channel) => Flow::Stalled,
            Self::Stage { node, valid, .. } if model.signal(node, valid).is_zero() => Flow::Empty,
            Self::Stage { node, fire, .. } if model.signal(node, fire).is_zero() => Flow::Stalled,
            _ => Flow::Moving,
        }
    }

    fn token(&self, model: &Model, flow: Flow) -> Vec<Bits> {
        match (self, flow) {
            // A stage that waits may not have its operands yet.
            (_, Flow::Empty) | (Self::Stage { .. }, Flow::Stalled) => Vec::new(),
            (Self::Channel(channel), _) => vec![model.data(*channel)],
            (Self::Stage { node, values, .. }, Flow::Moving) => {
                values.iter().map(|&value| model.signal(*node, value)).collect()
            }
        }
    }

    /// The most that one change takes.
    fn words(&self, model: &Model) -> u64 {
        1 + match self {
            Self::Channel(channel) => u64::from(model.flat().channels[*channel].ty.width() / 64),
            Self::Stage { values, .. } => values.len() as u64,
        }
    }
}

/// Repeats the run that failed, or else the first, and shows `watch` the flow at each probe in each
/// cycle. The changes of the first cycles are kept, or of the last if the run stopped short.
pub fn record(
    bench: &Bench,
    outcome: &Outcome,
    model: &mut Model,
    probes: &[Probe],
    mut watch: impl FnMut(u64, &Model, &[Flow]),
) -> Activity {
    let run = outcome.shown_run();
    model.show_signals();
    let (cycles, ending) = match outcome.failure_kind() {
        None => (run.cycles, Ending::Finished),
        Some(Kind::WrongToken | Kind::WrongMemory) => (run.cycles, Ending::Finished),
        Some(Kind::Deadlock | Kind::MissingToken) => {
            let still = last_move(bench, run.conditions, model, probes).max(run.last_traffic) + 1;
            if still <= run.last_cycle {
                (still, Ending::Stuck)
            } else {
                (run.last_cycle, Ending::Failed)
            }
        }
        Some(_) => (run.last_cycle, Ending::Failed),
    };
    let sizes: Vec<u64> = probes.iter().map(|probe| probe.words(model)).collect();
    let surely_fit = (TRACED_WORDS / sizes.iter().sum::<u64>().max(1)).max(FEWEST_TRACED_CYCLES);
    let first = if ending == Ending::Finished { 1 } else { cycles.saturating_sub(surely_fit) + 1 };

    let (mut histories, mut flows) = (vec![History::default(); probes.len()], Vec::new());
    let (mut words, mut last) = (0, first - 1);
    bench.replay(run.conditions, model, |cycle, device, _| {
        let Some(model) = device.model().filter(|_| (1..=cycles).contains(&cycle)) else { return };
        flows.clear();
        flows.extend(probes.iter().map(|probe| probe.flow(model)));
        watch(cycle, model, &flows);
        let is_traced = cycle >= first && (words < TRACED_WORDS || cycle < first + surely_fit);
        last += u64::from(is_traced);
        for (at, (history, &flow)) in histories.iter_mut().zip(&flows).enumerate() {
            history.moves += u64::from(flow == Flow::Moving);
            history.stalls += u64::from(flow == Flow::Stalled);
            if is_traced && history.note(cycle, flow, probes[at].token(model, flow)) {
                words += sizes[at];
            }
        }
    });
    let ending = if last < cycles { Ending::Cut } else { ending };
    Activity { cycles, traced: (first, last), ending, histories }
}

/// The last cycle in which a token moves at any probe.
fn last_move(bench: &Bench, conditions: Conditions, model: &mut Model, probes: &[Probe]) -> u64 {
    let mut last = 0;
    bench.replay(conditions, model, |cycle, device, _| {
        let moves = |model| probes.iter().any(|probe| probe.flow(model) == Flow::Moving);
        last = if device.model().is_some_and(moves) { cycle } else { last };
    });
    last
}

impl History {
    /// Returns whether this is a change.
    fn note(&mut self, cycle: u64, flow: Flow, token: Vec<Bits>) -> bool {
        let is_change = match self.changes.last() {
            Some((_, known, held)) => (*known, held) != (flow, &token),
            None => flow != Flow::Empty,
        };
        self.changes.extend(is_change.then_some((cycle, flow, token)));
        is_change
    }
}
