//! What a simulation saw on each channel and stage of the diagram.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::diagram::{Counts, Diagram, StageOrigin};
use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::cosim::activity::{self, History, Probe, State};
use crate::cosim::{Bench, Outcome, notation};
use crate::graph::ChannelId;
use crate::graph::flat::Flat;
use crate::model::Model;

/// The trace keeps about this many words, so that a page stays a few megabytes.
const TRACED_WORDS: u64 = 400_000;
const FEWEST_TRACED_CYCLES: u64 = 16;
const MOST_TRACED_CYCLES: u64 = 4096;

#[derive(Serialize)]
pub struct Run {
    passed: bool,
    cycles: u64,
    result: String,
    messages: Vec<String>,
    #[serde(skip)]
    pub trace: Trace,
}

/// The first cycles, one by one.
#[derive(Default, Serialize)]
pub struct Trace {
    cycles: u64,
    nodes: Vec<Vec<Change>>,
    channels: Vec<Vec<Change>>,
}

/// The cycle; 0 for empty, 1 for stalled and 2 for moving; and the token.
type Change = (u64, u8, String);

/// A position among the diagram's nodes or channels.
enum Watched {
    Stage(usize),
    Channel(usize),
}

impl Run {
    /// Fills in the diagram's activity too.
    pub fn record(
        diagram: &mut Diagram,
        bench: &Bench,
        outcome: &Outcome,
        model: &mut Model,
    ) -> Self {
        let (watched, probes): (Vec<_>, Vec<_>) = probes(diagram, model.flat()).into_iter().unzip();
        let traced = traced_cycles(&probes, model.flat());
        let activity = activity::record(bench, outcome, model, &probes, traced);
        let cycles = activity.cycles;
        let mut trace = Trace {
            cycles: cycles.min(traced),
            nodes: vec![Vec::new(); diagram.nodes.len()],
            channels: vec![Vec::new(); diagram.channels.len()],
        };
        for ((watched, probe), history) in watched.iter().zip(&probes).zip(&activity.histories) {
            let History { moves, stalls, .. } = *history;
            let counts = Some(Counts { moves, stalls, starves: cycles - moves - stalls });
            match (watched, probe) {
                (&Watched::Channel(channel), &Probe::Channel(flat)) => {
                    let ty = model.flat().channels[flat].ty;
                    let spell = |token: &[Bits]| match ty.width() {
                        0 => String::new(),
                        _ => notation::spelled(&token[0], ty),
                    };
                    diagram.channels[channel].activity = counts;
                    trace.channels[channel] = changes(history, spell);
                }
                (&(Watched::Stage(node) | Watched::Channel(node)), _) => {
                    let stage = diagram.nodes[node].stage.as_deref();
                    let stage = stage.filter(|_| matches!(probe, Probe::Stage { .. }));
                    trace.nodes[node] = changes(history, |token| spell_values(stage, token));
                    diagram.nodes[node].activity = counts;
                }
            }
        }
        for channel in diagram.channels.iter_mut().filter(|channel| channel.origin.is_none()) {
            channel.activity = diagram.nodes[channel.from].activity;
        }
        let (passed, result, messages) =
            (outcome.passed(), outcome.to_string(), outcome.messages());
        Self { passed, cycles, result, messages, trace }
    }
}

/// A function is drawn once, and watched in its first instance.
fn probes(diagram: &Diagram, flat: &Flat) -> Vec<(Watched, Probe)> {
    let mut positions: FxHashMap<(usize, ChannelId), usize> = FxHashMap::default();
    for (position, channel) in flat.channels.iter().enumerate() {
        positions.entry((flat.scopes[channel.scope].function, channel.id)).or_insert(position);
    }
    let channels = diagram.channels.iter().enumerate().filter_map(|(index, channel)| {
        Some((Watched::Channel(index), Probe::Channel(*positions.get(&channel.origin?)?)))
    });
    let stages = diagram.nodes.iter().enumerate().filter_map(|(index, node)| {
        let StageOrigin { function, input, signals } = node.stage.as_deref()?;
        let input = *positions.get(&(*function, *input))?;
        let probe = match signals.valid.zip(signals.fire) {
            Some((valid, fire)) => {
                let values = signals.values.iter().map(|&(_, value)| value).collect();
                Probe::Stage { node: flat.channels[input].uses[0].node, valid, fire, values }
            }
            // The first stage has no register: its token is the one on the inputs.
            None => Probe::Channel(input),
        };
        Some((Watched::Stage(index), probe))
    });
    channels.chain(stages).collect()
}

fn traced_cycles(probes: &[Probe], flat: &Flat) -> u64 {
    let words = |probe: &Probe| match probe {
        Probe::Channel(channel) => u64::from(flat.channels[*channel].ty.width() / 64) + 1,
        Probe::Stage { values, .. } => values.len() as u64 + 1,
    };
    let each_cycle: u64 = probes.iter().map(words).sum();
    (TRACED_WORDS / each_cycle.max(1)).clamp(FEWEST_TRACED_CYCLES, MOST_TRACED_CYCLES)
}

fn changes(history: &History, spell: impl Fn(&[Bits]) -> String) -> Vec<Change> {
    let change = |(cycle, state): &(u64, State)| match state {
        State::Empty => (*cycle, 0, String::new()),
        State::Stalled(token) => (*cycle, 1, spell(token)),
        State::Moving(token) => (*cycle, 2, spell(token)),
    };
    history.changes.iter().map(change).collect()
}

fn spell_values(stage: Option<&StageOrigin>, token: &[Bits]) -> String {
    let named = stage.into_iter().flat_map(|stage| &stage.signals.values).zip(token);
    let words = named.map(|((name, _), value)| format!("{}={}", excerpt(name), value.low_word()));
    words.collect::<Vec<_>>().join(" ")
}
