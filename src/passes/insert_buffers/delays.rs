//! Builds the delays that the clock period and the rate ask for, from as few bits as will do.
//!
//! The results of a fork carry the same values, so they tap one line of registers in place of
//! having one each.
//!
//! ```text
//! %f:2 = fork [2] %a          =>   %b = buffer [1] pipe %a
//! %x = buffer [1] pipe %f#0        %x, %tap = fork [2] %b
//! %y = buffer [3] pipe %f#1        %y = buffer [2] pipe %tap
//! ```

use petgraph::visit::EdgeRef;
use smallvec::SmallVec;

use super::add_buffer;
use super::cut_paths::Room;
use crate::analysis::flow::{Flow, Unit};
use crate::analysis::paths::{queue_read, through_fork};
use crate::base::limits;
use crate::graph::{BufferKind, ChannelId, Graph, NodeId, Op, Purpose};
use crate::target::Target;

/// Registers are cheaper than a queue in LUT RAM up to this many stages, or this many bits.
const LONGEST_PIPE: u32 = 4;
const LARGEST_PIPE: u32 = 24;
/// On narrower channels the forks along a shared line cost what it saves.
const NARROWEST_SHARED: u32 = 4;

/// What one channel needs.
#[derive(Clone, Copy)]
pub struct Delay {
    /// Cycles of latency, with a slot for each.
    stages: u32,
    /// Whether the period needs one of them.
    is_cut: bool,
    /// Slots of FIFO ahead of the stages, for the part of a wait that stages cannot cover.
    storage: Option<(BufferKind, u32)>,
    room: Room,
}

impl Delay {
    /// A token comes every `interval` cycles and stays for `wait`, and for one more if `is_cut`.
    pub fn new(
        is_cut: bool,
        wait: f64,
        interval: f64,
        width: u32,
        room: Room,
        target: &Target,
    ) -> Self {
        let mut delay = Self { stages: is_cut.into(), is_cut, storage: None, room };
        let held = ((wait / interval - 0.01).ceil() as u32).clamp(1, limits::BUFFER_SLOTS - 1);
        if wait <= 0.01 {
            return delay;
        }
        if wait + 0.01 < held.into() {
            delay.storage = Some((BufferKind::Fifo, held + 1));
        } else if wait < f64::from(held) + 0.01 || fits_pipe(held, width) {
            delay.stages += held;
        } else {
            delay.storage = Some((BufferKind::Queue, held + 1));
            let is_slow = queue_read(held + 1, target) > room.data;
            (delay.stages, delay.is_cut) = ((is_cut || is_slow).into(), is_cut || is_slow);
        }
        delay
    }

    /// The stages that may lie before a fork of `results`.
    fn shareable(&self, results: usize, target: &Target) -> u32 {
        match self.storage {
            Some(_) => 0,
            None => self
                .stages
                .saturating_sub(behind_fork(self.room, results, target).is_short().into()),
        }
    }

    /// Moves stages from each of `taps` to this delay, which feeds their fork.
    fn take_over(&mut self, stages: u32, taps: &mut [Tap], results: usize, target: &Target) {
        (self.stages, self.room) = (self.stages + stages, Room::AMPLE);
        for (_, tap) in taps {
            tap.stages -= stages;
            if tap.stages == 0 {
                self.room = self.room.least(behind_fork(tap.room, results, target));
                self.is_cut |= tap.is_cut;
            }
        }
    }
}

/// A result of an op, and the delay that it still needs.
type Tap = (ChannelId, Delay);

fn fits_pipe(stages: u32, width: u32) -> bool {
    stages <= LONGEST_PIPE || stages.saturating_mul(width + 1) <= LARGEST_PIPE
}

fn behind_fork(room: Room, results: usize, target: &Target) -> Room {
    let (valid, data) = through_fork(results, target);
    Room { valid: room.valid - valid, data: room.data - data }
}

/// `delays` has one for each link of the graph's `flow`.
pub fn add_delays(graph: &mut Graph, flow: &Flow, mut delays: Vec<Delay>, target: &Target) {
    let taps_of = |unit: Unit, delays: &[Delay]| -> SmallVec<[Tap; 4]> {
        flow.units.edges(unit).map(|l| (flow.channel(l.id()), delays[l.id().index()])).collect()
    };
    let is_fork = |graph: &Graph, unit: Unit| matches!(graph[flow.units[unit]].op, Op::Fork);
    for fork in flow.units.node_indices().filter(|&unit| is_fork(graph, unit)) {
        let mut taps = taps_of(fork, &delays);
        let results = taps.len();
        let common = taps.iter().map(|(_, tap)| tap.shareable(results, target)).min().unwrap_or(0);
        if common > 0 {
            delays[flow.link(flow.units[fork], 0).index()]
                .take_over(common, &mut taps, results, target);
            flow.units.edges(fork).for_each(|link| delays[link.id().index()].stages -= common);
        }
    }
    for unit in flow.units.node_indices() {
        let mut taps = taps_of(unit, &delays);
        let delayed = taps.iter().filter(|(_, tap)| tap.stages > 0).count();
        if delayed > 1 && is_fork(graph, unit) && graph[taps[0].0].ty.width() >= NARROWEST_SHARED {
            share_line(graph, flow.units[unit], &mut taps, target);
        }
        taps.iter().for_each(|&(channel, delay)| _ = add_delay(graph, channel, delay, target));
    }
}

/// Turns the fork into a chain of forks with delays between, and leaves in `taps` what each result
/// needs beyond that.
fn share_line(graph: &mut Graph, fork: NodeId, taps: &mut [Tap], target: &Target) {
    let results = taps.len();
    taps.reverse();
    taps.sort_by_key(|(_, tap)| tap.shareable(results, target));
    // The last result goes on from the tap before it, with no fork of its own.
    let longest = taps[results - 2].1.shareable(results, target);
    if longest == 0 {
        return;
    }
    let (mut line, span) = (graph[fork].inputs()[0], graph[fork].span);
    graph.remove_node(fork);
    let depth = |tap: &Tap| tap.1.shareable(results, target).min(longest);
    let mut reached = 0;
    // The results that leave the line at its present end.
    let mut outputs = SmallVec::<[ChannelId; 4]>::new();
    for group in taps.chunk_by_mut(|a, b| depth(a) == depth(b)) {
        let stages = depth(&group[0]) - reached;
        if stages > 0 {
            if !outputs.is_empty() {
                let onward = graph.add_channel(graph[line].ty.clone(), graph[line].name.clone());
                outputs.push(onward);
                graph.add_node(Op::Fork, &[line], &outputs, span);
                outputs.clear();
                line = onward;
            }
            let mut segment = Delay { stages: 0, is_cut: false, storage: None, room: Room::AMPLE };
            group.iter_mut().for_each(|(_, tap)| tap.stages -= reached);
            segment.take_over(stages, group, results, target);
            line = add_delay(graph, line, segment, target);
            reached += stages;
        }
        outputs.extend(group.iter().map(|&(channel, _)| channel));
    }
    graph.add_node(Op::Fork, &[line], &outputs, span);
}

/// Returns the channel at the delay's end.
fn add_delay(
    graph: &mut Graph,
    mut channel: ChannelId,
    delay: Delay,
    target: &Target,
) -> ChannelId {
    let Delay { mut stages, mut is_cut, storage, room } = delay;
    if let Some((kind, slots)) = storage {
        channel = add_buffer(graph, channel, kind, slots, Purpose::Slack);
    }
    if stages == 0 {
        return channel;
    }
    // A queue is slow to read, so slow logic gets its tokens from a register after it.
    let last = u32::from(queue_read(stages + 1, target) > room.data);
    if !fits_pipe(stages - last, graph[channel].ty.width()) {
        let slots = (stages - last + 1).min(limits::BUFFER_SLOTS);
        channel = add_buffer(graph, channel, BufferKind::Queue, slots, Purpose::Slack);
        (stages, is_cut) = (last, true);
    }
    let purpose = if is_cut { Purpose::MeetsPeriod } else { Purpose::Slack };
    if stages == 0 {
        channel
    } else {
        add_buffer(graph, channel, BufferKind::Pipe, stages, purpose)
    }
}
