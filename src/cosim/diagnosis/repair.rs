//! Finds a change that ends a deadlock, by trying changes in the model.

use super::stopped::StoppedRun;
use super::waits::Wait;
use crate::base::bits::Bits;
use crate::base::count;
use crate::base::limits::BUFFER_SLOTS;
use crate::base::source::Line;
use crate::cosim::running::run::{Ending, Plan, Trace};
use crate::graph::{Buffer, BufferKind, Op, Purpose};
use crate::model::Model;

/// The channels of one cycle that are tried.
const MOST_CANDIDATES: usize = 8;

/// How far a run got; more is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Progress {
    outputs: usize,
    inputs: usize,
}

impl Progress {
    fn of(plan: &Plan, trace: &Trace) -> Self {
        let inputs = if plan.is_met_by(&trace.record.arrivals) {
            usize::MAX
        } else {
            trace.record.taken.iter().sum()
        };
        Self { outputs: trace.output_tokens(), inputs }
    }
}

pub fn find(stopped: &StoppedRun, cycle: &[Wait]) -> Option<String> {
    more_slots(stopped, cycle).or_else(|| initial_token(stopped, cycle))
}

/// The written buffer that produces a channel.
fn written_buffer<'a>(stopped: &'a StoppedRun, channel: usize) -> Option<&'a Buffer> {
    match stopped.flat().producer(channel).op {
        Op::Buffer(buffer) if buffer.purpose == Purpose::Written => Some(buffer),
        _ => None,
    }
}

/// The results of written buffers come first: changing a number there is the smallest edit.
fn candidates(stopped: &StoppedRun, cycle: &[Wait], is_blocked: bool) -> Vec<usize> {
    let mut channels: Vec<usize> = cycle
        .iter()
        .filter(|wait| wait.is_blocked == is_blocked)
        .map(|wait| wait.channel)
        .collect();
    channels.sort_by_key(|&channel| {
        (
            written_buffer(stopped, channel).is_none(),
            stopped.flat().channels[channel].name.is_none(),
        )
    });
    channels.truncate(MOST_CANDIDATES);
    channels
}

/// Runs the design again with one more buffer.
fn attempt(stopped: &StoppedRun, plan: &Plan, channel: usize, buffer: Buffer) -> Option<Progress> {
    let (flat, mut design) = (stopped.flat(), stopped.circuit.design.clone());
    let channel = &flat.channels[channel];
    design.functions[flat.scopes[channel.scope].function]
        .graph_mut()?
        .insert_after(channel.id, Op::Buffer(buffer));
    let trace = plan.run(&mut Model::new(&design, stopped.circuit.top, plan.interface).ok()?);
    (!matches!(trace.ending, Ending::Fault(_))).then(|| Progress::of(plan, &trace))
}

fn more_slots(stopped: &StoppedRun, cycle: &[Wait]) -> Option<String> {
    let (plan, before) = (stopped.plan, Progress::of(stopped.plan, stopped.trace));
    let progress = |channel, slots| {
        attempt(stopped, plan, channel, Buffer::new(BufferKind::Fifo, slots, Purpose::Written))
    };
    let tried = candidates(stopped, cycle, true)
        .into_iter()
        .rev()
        .filter_map(|channel| Some((progress(channel, BUFFER_SLOTS)?, channel)));
    let (best, channel) = tried
        .max_by_key(|&(progress, _)| progress)
        .filter(|(best, _)| best.outputs > before.outputs)?;

    let is_enough = |slots: u32| progress(channel, slots) >= Some(best);
    let power_of_two =
        (0..).map(|power| 1 << power).find(|&slots| slots >= BUFFER_SLOTS || is_enough(slots))?;
    let enough = fewest_slots(power_of_two / 2, power_of_two, is_enough);

    let (value, line) = located(stopped, channel);
    let edit = match written_buffer(stopped, channel) {
        Some(buffer) if buffer.kind == BufferKind::Fifo => {
            format!("make that `buffer [{}] fifo`", buffer.slots + enough)
        }
        _ => format!("put a `buffer [{enough}] fifo` on it"),
    };
    let effect = if best.inputs == usize::MAX {
        "the run then finishes".into()
    } else {
        further(before, best)
    };
    Some(format!(
        "{value} (line {line}) needs {}: {edit}. Tried in the model: {effect}",
        count(enough as usize, "more slot")
    ))
}

/// Bisects between a number of slots that is too few and one that is enough.
pub fn fewest_slots(
    mut too_few: u32,
    mut enough: u32,
    mut is_enough: impl FnMut(u32) -> bool,
) -> u32 {
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        *(if is_enough(middle) { &mut enough } else { &mut too_few }) = middle;
    }
    enough
}

fn initial_token(stopped: &StoppedRun, cycle: &[Wait]) -> Option<String> {
    // The tokens due were worked out for the ring without one, so they set no bound here.
    let room = stopped.plan.room.iter().map(|room| room + 64).collect();
    let plan = Plan {
        room,
        max_cycles: stopped.plan.max_cycles.min(stopped.trace.last_cycle + 100_000),
        ..stopped.plan.clone()
    };
    let before = Progress::of(&plan, stopped.trace);
    let trials = candidates(stopped, cycle, false)
        .into_iter()
        .flat_map(|channel| [(channel, 0), (channel, 1)]);
    trials.into_iter().find_map(|(channel, number)| {
        let initial = vec![Bits::new(stopped.flat().channels[channel].ty.width(), number)];
        let buffer = Buffer { initial, ..Buffer::new(BufferKind::Seq, 1, Purpose::Written) };
        let after = attempt(stopped, &plan, channel, buffer)?;
        let (value, line) = located(stopped, channel);
        let edit = match written_buffer(stopped, channel) {
            Some(buffer) if buffer.kind == BufferKind::Seq && buffer.initial.is_empty() => {
                "give that buffer"
            }
            _ => "put a `buffer [1] seq` on it with",
        };
        (after.outputs > before.outputs).then(|| {
            format!(
                "the ring through {value} (line {line}) lacks an initial token: {edit} `{{initValues = [{number}]}}`, \
                 or the value that it should start with. Tried in the model: {}",
                further(before, after)
            )
        })
    })
}

fn located(stopped: &StoppedRun, channel: usize) -> (String, Line) {
    (
        stopped.flat().describe(channel),
        stopped.circuit.source.line(stopped.flat().channels[channel].span),
    )
}

fn further(before: Progress, after: Progress) -> String {
    format!("the outputs then give {}", count(after.outputs - before.outputs, "more token"))
}
