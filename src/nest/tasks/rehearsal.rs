//! Plays one call of some tasks ahead of time, where no data decides when they read and write, and so
//! finds the depths that they need. Whenever they wait for each other, the shallowest full stream
//! among them gets one slot more (Parks, "Bounded Scheduling of Process Networks").

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::base::bits::Bits;
use crate::base::stream::Stream;
use crate::nest::{Id, Kind, LoopId, Nest, StreamEnd};

/// The ops that are run for all tasks together.
const MOST_STEPS: u64 = 1 << 22;

/// By stream: the tasks that write and read it.
pub type Ends = BTreeMap<usize, (u32, u32)>;

/// The depth of each stream in `ends`. Nothing if data decides, or if no choice of depths will do.
pub fn depths(tasks: &[Nest], ends: &Ends, streams: &[Stream]) -> Option<Vec<u32>> {
    let mut steps = MOST_STEPS;
    let orders = tasks.iter().map(|task| transfers_in_order(task, ends, &mut steps));
    let orders = orders.collect::<Option<Vec<_>>>()?;
    let mut left = Vec::from_iter(orders.iter().map(Vec::as_slice));
    let mut depths = Vec::from_iter(streams.iter().map(|stream| stream.depth.unwrap_or(1)));
    let mut tokens = vec![0; streams.len()];
    let other_end = |end: &StreamEnd| {
        let (writer, reader) = ends[&end.stream];
        (if end.is_written { reader } else { writer }) as usize
    };
    while let Some(first) = left.iter().position(|own| !own.is_empty()) {
        // Each task that cannot go on hands over to the one that it waits for.
        let mut waiting = vec![first];
        while let Some(&task) = waiting.last() {
            let Some(end) = left[task].first() else { break };
            let (held, other) = (&mut tokens[end.stream], other_end(end));
            let can_go_on = if end.is_written { *held < depths[end.stream] } else { *held > 0 };
            if can_go_on {
                *held = if end.is_written { *held + 1 } else { *held - 1 };
                left[task] = &left[task][1..];
                waiting.truncate(waiting.len().saturating_sub(1).max(1));
                continue;
            }
            let is_over = left[other].is_empty().then_some(waiting.len() - 1);
            let Some(start) = waiting.iter().position(|&own| own == other).or(is_over) else {
                waiting.push(other);
                continue;
            };
            let stuck = waiting[start..].iter().map(|&own| left[own][0]);
            let full = stuck.filter(|end| end.is_written && streams[end.stream].depth.is_none());
            let shallowest = full.min_by_key(|end| depths[end.stream])?;
            depths[shallowest.stream] += 1;
            waiting.truncate(start + 1);
        }
    }
    Some(depths)
}

/// Runs only the ops that decide on the reads and writes.
fn transfers_in_order(task: &Nest, ends: &Ends, steps: &mut u64) -> Option<Vec<StreamEnd>> {
    let ids = deciding_ops(task, ends)?;
    let (mut values, mut order, mut at) = (vec![Bits::NONE; task.nodes.len()], Vec::new(), 0);
    while let Some(&id) = ids.get(at) {
        *steps = steps.checked_sub(1)?;
        let (node, holds) = (&task[id], |id: Id| values[id.index()].is_one());
        let mut advance = None;
        match &node.kind {
            Kind::Constant(value) => values[id.index()] = value.clone(),
            Kind::Apply { operator, operands, .. } => {
                let operands = Vec::from_iter(operands.iter().map(|own| &values[own.index()]));
                values[id.index()] = operator.eval(&operands, node.width);
            }
            Kind::Enter { .. } => advance = Some(true),
            Kind::Repeat { condition, .. }
                if holds(task.guard(node.level)) && holds(*condition) =>
            {
                at = ids.binary_search(&task[node.level].enter).ok()?;
                advance = Some(false);
            }
            _ => order.extend(node.stream_end().filter(|_| holds(node.predicate()))),
        }
        if let Some(is_first) = advance {
            let taken = |&phi: &Id| {
                let source = if is_first { task[phi].first()? } else { task[phi].next() };
                Some((phi, values[source.index()].clone()))
            };
            for (phi, value) in Vec::from_iter(task[node.level].phis.iter().filter_map(taken)) {
                values[phi.index()] = value;
            }
        }
        at += 1;
    }
    Some(order)
}

/// The transfers, with their predicates and loops and all that those are computed from, in order.
fn deciding_ops(task: &Nest, ends: &Ends) -> Option<Vec<Id>> {
    let is_watched = |&id: &Id| task[id].stream_end().is_some_and(|e| ends.contains_key(&e.stream));
    let mut ids = BTreeSet::from_iter(task.ids().filter(is_watched));
    let mut pending = Vec::from_iter(ids.iter().map(|&id| task[id].predicate()));
    let mut loops = Vec::from_iter(ids.iter().map(|&id| task[id].level));
    let mut entered = FxHashSet::from_iter([LoopId::CALLS]);
    loop {
        if let Some(level) = loops.pop() {
            if entered.insert(level) {
                pending.extend([task[level].enter, task[level].repeat]);
                loops.extend(task[level].parent);
            }
            continue;
        }
        let Some(id) = pending.pop() else { return Some(ids.into_iter().collect()) };
        let node = &task[id];
        let is_counting = node.first().is_some() && node.level != LoopId::CALLS;
        (node.is_pure() || is_counting || node.is_enter() || node.is_repeat()).then_some(())?;
        if ids.insert(id) {
            pending.extend(node.reads());
            loops.push(node.level);
        }
    }
}
