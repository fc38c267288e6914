//! The wait-for graph of a model that has stopped.

use crate::graph::Op;
use crate::graph::flat::Part;
use crate::model::Model;

/// One part of a node waiting for another.
#[derive(Clone, Copy)]
pub struct Wait {
    pub channel: usize,
    /// Whether it waits for the consumer to take a token, rather than for the producer to send one.
    pub is_blocked: bool,
    /// The part that it waits for.
    on: usize,
}

/// Why a part does nothing, from the mildest cause to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// Its waits all end at inputs that have run out.
    Starved,
    /// It waits for something that still moves.
    Livelock,
    /// No further input could help.
    Deadlock,
}

struct Waiter {
    waits: Vec<Wait>,
    /// Whether one of the waits ending would do, as at a merge.
    needs_one: bool,
    is_moving: bool,
}

pub struct Waits {
    parts: Vec<Waiter>,
    /// The part that takes each channel.
    consumers: Vec<usize>,
    /// For each part, three facts about the waits that lead on from it: whether they can all end,
    /// whether they reach something that moves, and whether they reach a refused token.
    can_end: Vec<bool>,
    reaches_movement: Vec<bool>,
    reaches_refusal: Vec<bool>,
}

impl Waits {
    /// `moving` has the channels that still move. Unless `is_still`, a pipeline may be at work inside.
    pub fn of(model: &Model, moving: &[bool], is_still: bool) -> Self {
        let flat = model.flat();
        let (mut producers, mut consumers) = (vec![0; moving.len()], vec![0; moving.len()]);
        let mut pieces = Vec::new();
        for node in &flat.nodes {
            for Part { mut inputs, mut outputs } in node.parts() {
                inputs.iter_mut().for_each(|input| *input = node.inputs[*input]);
                outputs.iter_mut().for_each(|output| *output = node.outputs[*output]);
                inputs.iter().for_each(|&channel| consumers[channel] = pieces.len());
                outputs.iter().for_each(|&channel| producers[channel] = pieces.len());
                pieces.push((node.op, Part { inputs, outputs }));
            }
        }
        let waiter = |(op, Part { inputs, outputs }): &(&Op, Part)| {
            let is_pipeline = matches!(op, Op::Pipeline(_)) && op.ext_memory().is_none();
            let is_moving = inputs.iter().chain(outputs).any(|&channel| moving[channel])
                || is_pipeline && !is_still;
            let (channels, is_blocked) =
                if is_moving { (Vec::new(), false) } else { awaited(model, op, inputs, outputs) };
            let others = if is_blocked { &consumers } else { &producers };
            let waits = channels
                .into_iter()
                .map(|channel| Wait { channel, is_blocked, on: others[channel] })
                .collect();
            Waiter {
                waits,
                needs_one: is_pipeline || !is_blocked && matches!(op, Op::Merge | Op::ControlMerge),
                is_moving,
            }
        };
        let parts: Vec<Waiter> = pieces.iter().map(waiter).collect();
        let mut waiters = vec![Vec::new(); parts.len()];
        for (position, part) in parts.iter().enumerate() {
            part.waits.iter().for_each(|wait| waiters[wait.on].push(position));
        }
        let spread =
            |needs: fn(&Waiter) -> usize| spread(parts.iter().map(needs).collect(), &waiters);
        Self {
            can_end: spread(|part| {
                if part.needs_one { part.waits.len().min(1) } else { part.waits.len() }
            }),
            reaches_movement: spread(|part| usize::from(!part.is_moving)),
            reaches_refusal: spread(|part| {
                usize::from(!part.waits.iter().any(|wait| wait.is_blocked))
            }),
            parts,
            consumers,
        }
    }

    /// Why the consumer of a channel does nothing.
    pub fn cause(&self, channel: usize) -> Cause {
        match self.consumers[channel] {
            part if !self.can_end[part] => Cause::Deadlock,
            part if self.reaches_movement[part] => Cause::Livelock,
            _ => Cause::Starved,
        }
    }

    /// Whether more room somewhere might bring the consumer of a channel another token.
    pub fn is_held_back(&self, channel: usize) -> bool {
        self.reaches_refusal[self.consumers[channel]]
    }

    /// The waits from the consumer of a channel to the root of its cause. For a deadlock, only the
    /// cycle that they lead into.
    pub fn chain(&self, channel: usize) -> Vec<Wait> {
        let start = self.consumers[channel];
        match self.cause(channel) {
            Cause::Deadlock => self.walk_into_cycle(start),
            Cause::Livelock | Cause::Starved => self.shortest_path_to_root(start),
        }
    }

    fn walk_into_cycle(&self, mut part: usize) -> Vec<Wait> {
        let (mut chain, mut visited) = (Vec::<Wait>::new(), vec![None; self.parts.len()]);
        loop {
            if let Some(cycle_start) = visited[part] {
                return chain.split_off(cycle_start);
            }
            visited[part] = Some(chain.len());
            let hopeless = self.parts[part].waits.iter().find(|wait| !self.can_end[wait.on]);
            chain.push(*hopeless.expect("a wait that cannot end is on another such"));
            part = chain[chain.len() - 1].on;
        }
    }

    fn shortest_path_to_root(&self, start: usize) -> Vec<Wait> {
        let mut reached_by = vec![None; self.parts.len()];
        let mut pending = std::collections::VecDeque::from([start]);
        while let Some(part) = pending.pop_front() {
            if self.parts[part].waits.is_empty() {
                let steps =
                    std::iter::successors(reached_by[part], |&(from, _): &(usize, Wait)| {
                        reached_by[from]
                    });
                let mut path: Vec<Wait> = steps.map(|(_, wait)| wait).collect();
                path.reverse();
                return path;
            }
            for &wait in &self.parts[part].waits {
                if wait.on != start && reached_by[wait.on].is_none() {
                    reached_by[wait.on] = Some((part, wait));
                    pending.push_back(wait.on);
                }
            }
        }
        Vec::new()
    }
}

/// The outputs that hold a part up, and `true`; or, if there are none, the inputs that it lacks.
fn awaited(model: &Model, op: &Op, inputs: &[usize], outputs: &[usize]) -> (Vec<usize>, bool) {
    let offers =
        |channel: usize| model.valid(if let Op::LazyFork = op { inputs[0] } else { channel });
    let blocked: Vec<usize> = outputs
        .iter()
        .copied()
        .filter(|&channel| offers(channel) && !model.ready(channel))
        .collect();
    if !blocked.is_empty() {
        return (blocked, true);
    }
    let needed = match op {
        Op::Mux if model.valid(inputs[0]) => {
            &inputs[1 + model.data(inputs[0]).low_word() as usize..][..1]
        }
        Op::Mux => &inputs[..1],
        _ => inputs,
    };
    (needed.iter().copied().filter(|&channel| !model.valid(channel)).collect(), false)
}

/// Marks each part once `needs` of the parts that it waits on are marked.
fn spread(mut needs: Vec<usize>, waiters: &[Vec<usize>]) -> Vec<bool> {
    let mut pending: Vec<usize> = (0..needs.len()).filter(|&part| needs[part] == 0).collect();
    while let Some(part) = pending.pop() {
        for &waiter in &waiters[part] {
            pending.extend((needs[waiter] == 1).then_some(waiter));
            needs[waiter] = needs[waiter].saturating_sub(1);
        }
    }
    needs.into_iter().map(|needs| needs == 0).collect()
}
