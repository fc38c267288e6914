//! What each channel does in a run, for reports.

use super::bench::Bench;
use super::outcome::Outcome;
use crate::base::bits::Bits;
use crate::model::Model;

pub struct Activity {
    /// The cycles counted: from 1 to the last in which something happened at the ports.
    pub cycles: u64,
    /// In the order of the model's channels.
    pub channels: Vec<ChannelActivity>,
}

#[derive(Clone, Default)]
pub struct ChannelActivity {
    /// The cycles in which a token moves, and those in which one is refused. In the others the
    /// channel starves.
    pub moves: u64,
    pub stalls: u64,
    /// Each change in the first cycles: the cycle, and the state from then on. It starts empty.
    pub changes: Vec<(u64, State)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Empty,
    Stalled(Bits),
    Moving(Bits),
}

/// Repeats the run that failed, or else the first, and keeps the changes up to `traced_cycles`.
pub fn record(bench: &Bench, outcome: &Outcome, model: &mut Model, traced_cycles: u64) -> Activity {
    let run = outcome.shown_run();
    let cycles = if outcome.passed() { run.cycles } else { run.last_cycle };
    let mut channels = vec![ChannelActivity::default(); model.flat().channels.len()];
    bench.replay(run.conditions, model, |cycle, device, _| {
        let Some(model) = device.model().filter(|_| (1..=cycles).contains(&cycle)) else { return };
        for (channel, activity) in channels.iter_mut().enumerate() {
            let (valid, ready) = (model.valid(channel), model.ready(channel));
            activity.moves += u64::from(valid && ready);
            activity.stalls += u64::from(valid && !ready);
            if cycle <= traced_cycles {
                let state = match (valid, ready) {
                    (false, _) => State::Empty,
                    (true, false) => State::Stalled(model.data(channel)),
                    (true, true) => State::Moving(model.data(channel)),
                };
                if state != *activity.changes.last().map_or(&State::Empty, |(_, state)| state) {
                    activity.changes.push((cycle, state));
                }
            }
        }
    });
    Activity { cycles, channels }
}
