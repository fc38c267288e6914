//! What channels and pipeline stages do in a run, for reports.

use crate::base::bits::Bits;
use crate::cosim::bench::Bench;
use crate::cosim::outcome::Outcome;
use crate::graph::pipeline::SignalId;
use crate::model::Model;

/// Something that holds tokens. Channels and nodes are known by their positions in the model.
pub enum Probe {
    Channel(usize),
    Stage { node: usize, valid: SignalId, fire: SignalId, values: Vec<SignalId> },
}

pub struct Activity {
    /// The cycles counted: from 1 to the last in which something happened at the ports.
    pub cycles: u64,
    /// One for each probe.
    pub histories: Vec<History>,
}

#[derive(Clone, Default)]
pub struct History {
    /// The cycles in which a token moves, and those in which one is refused. In the others there
    /// is none.
    pub moves: u64,
    pub stalls: u64,
    /// Each change in the first cycles: the cycle, and the state from then on. It starts empty.
    pub changes: Vec<(u64, State)>,
}

/// A channel's token is one value, and a stage's has several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Empty,
    Stalled(Vec<Bits>),
    Moving(Vec<Bits>),
}

impl Probe {
    fn valid_and_ready(&self, model: &Model) -> (bool, bool) {
        match *self {
            Self::Channel(channel) => (model.valid(channel), model.ready(channel)),
            Self::Stage { node, valid, fire, .. } => {
                (model.signal(node, valid).is_one(), model.signal(node, fire).is_one())
            }
        }
    }

    fn token(&self, model: &Model, moves: bool) -> Vec<Bits> {
        match self {
            Self::Channel(channel) => vec![model.data(*channel)],
            // A stage that waits may not have its operands yet.
            Self::Stage { .. } if !moves => Vec::new(),
            Self::Stage { node, values, .. } => {
                values.iter().map(|&value| model.signal(*node, value)).collect()
            }
        }
    }
}

/// Repeats the run that failed, or else the first, and keeps the changes up to `traced_cycles`.
pub fn record(
    bench: &Bench,
    outcome: &Outcome,
    model: &mut Model,
    probes: &[Probe],
    traced_cycles: u64,
) -> Activity {
    let run = outcome.shown_run();
    let cycles = if outcome.passed() { run.cycles } else { run.last_cycle };
    let mut histories = vec![History::default(); probes.len()];
    model.show_signals();
    bench.replay(run.conditions, model, |cycle, device, _| {
        let Some(model) = device.model().filter(|_| (1..=cycles).contains(&cycle)) else { return };
        for (probe, history) in probes.iter().zip(&mut histories) {
            let (valid, ready) = probe.valid_and_ready(model);
            history.moves += u64::from(valid && ready);
            history.stalls += u64::from(valid && !ready);
            if cycle <= traced_cycles {
                let state = match (valid, ready) {
                    (false, _) => State::Empty,
                    (true, false) => State::Stalled(probe.token(model, false)),
                    (true, true) => State::Moving(probe.token(model, true)),
                };
                if state != *history.changes.last().map_or(&State::Empty, |(_, state)| state) {
                    history.changes.push((cycle, state));
                }
            }
        }
    });
    Activity { cycles, histories }
}
