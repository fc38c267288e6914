//! Chooses the depth of each stream for which the source gives none.
//!
//! Tasks can wait for each other only round a cycle of streams, taken without their directions. A
//! stream on no such cycle cannot cause a deadlock however shallow it is. The others get what a
//! rehearsal shows that they need, or else room for all their tokens.

use std::collections::BTreeMap;

use petgraph::algo::{bridges, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex, UnGraph};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rehearsal::{self, Ends};
use crate::base::limits::STREAM_DEPTH;
use crate::base::stream::Stream;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, Nest, StreamEnd};

/// With the slot that every stream has beyond its depth, enough for a token in every cycle.
const LEAST: u32 = 1;
/// On paths that part and meet again, this makes up for their different latencies. With its extra
/// slot it fills a LUT RAM.
const SLACK: u32 = 15;
/// Where data decides, a stream gets room for all its tokens, up to so many: on a directed cycle of
/// streams (a ring), and on any other cycle.
const MOST_ON_RING: u32 = 1 << 16;
const MOST_IN_DOUBT: u32 = 1 << 12;

/// The streams that one task writes, and that it or another reads.
pub struct Links {
    ends: Ends,
    /// Those on a cycle, taken without directions. A stream from a task to itself is on one.
    pub on_cycles: FxHashSet<usize>,
}

impl Links {
    pub fn of(tasks: &[Nest]) -> Self {
        let mut owners = BTreeMap::<StreamEnd, u32>::new();
        for (task, nest) in (0..).zip(tasks) {
            owners.extend(nest.transfers().into_keys().map(|end| (end, task)));
        }
        let reads = owners.iter().filter(|(end, _)| !end.is_written);
        let ends = BTreeMap::from_iter(reads.filter_map(|(&end, &reader)| {
            Some((end.stream, (*owners.get(&StreamEnd { is_written: true, ..end })?, reader)))
        }));
        // Each stream is a node too, so that two between the same tasks make a cycle.
        let halves = ends.iter().filter(|(_, (writer, reader))| writer != reader);
        let halves = halves.flat_map(|(&stream, &(writer, reader))| {
            [writer, reader].map(|task| (task, (tasks.len() + stream) as u32, stream))
        });
        let undirected = UnGraph::<(), usize>::from_edges(halves);
        let mut on_cycles = FxHashSet::from_iter(ends.keys().copied());
        bridges(&undirected).for_each(|edge| _ = on_cycles.remove(edge.weight()));
        Self { ends, on_cycles }
    }
}

/// `streams` are those of the `tasks`, and begin with those of `whole`.
pub fn choose(whole: &Nest, tasks: &[Nest], streams: &mut [Stream]) {
    let Links { mut ends, on_cycles } = Links::of(tasks);
    let directed =
        DiGraph::<(), ()>::from_edges(ends.range(..whole.streams.len()).map(|own| own.1));
    let rings = tarjan_scc(&directed).into_iter().enumerate();
    let rings: FxHashMap<NodeIndex, usize> =
        rings.flat_map(|(ring, tasks)| tasks.into_iter().map(move |task| (task, ring))).collect();
    let ring = |task: u32| rings.get(&NodeIndex::from(task));

    ends.retain(|stream, _| on_cycles.contains(stream));
    let is_open = ends.keys().any(|&stream| streams[stream].depth.is_none());
    let needed = is_open.then(|| rehearsal::depths(tasks, &ends, streams)).flatten();
    let are_in_step = are_in_step(tasks, &ends);
    let (ranges, transfers) = (Ranges::of(whole), whole.transfers());
    let open = streams.iter_mut().enumerate().filter(|(_, s)| s.is_inside() && s.depth.is_none());
    for (position, stream) in open {
        let all = |most: u32| {
            let at = |is_written| &transfers[&StreamEnd { stream: position, is_written }][..];
            most_written(whole, &ranges, at(true), at(false)).filter(|&all| all <= most)
        };
        let is_ring = ends.get(&position).map(|&(writer, reader)| ring(writer) == ring(reader));
        let depth = match (is_ring, &needed) {
            (None, _) => Some(LEAST),
            (Some(true), Some(needed)) => Some(needed[position]),
            (Some(false), Some(needed)) => Some(needed[position] - LEAST + SLACK),
            // Its writer may have to finish before its reader can start.
            (Some(true), None) => all(MOST_ON_RING),
            (Some(false), None) if are_in_step => None,
            (Some(false), None) => all(MOST_IN_DOUBT),
        };
        stream.depth = Some(depth.unwrap_or(SLACK).min(STREAM_DEPTH));
    }
}

/// Whether each task has all these streams in one loop, with one token for each in every iteration.
fn are_in_step(tasks: &[Nest], ends: &Ends) -> bool {
    tasks.iter().all(|task| {
        let transfers = task.transfers().into_iter();
        let own = Vec::from_iter(transfers.filter(|(end, _)| ends.contains_key(&end.stream)));
        own.iter().all(|(_, ids)| {
            let (node, level) = (&task[ids[0]], task[own[0].1[0]].level);
            ids.len() == 1
                && node.level == level
                && task.implies(task.guard(level), node.predicate())
        })
    })
}

/// The most tokens that are written in one iteration of the innermost loop around both ends.
fn most_written(nest: &Nest, ranges: &Ranges, writes: &[Id], reads: &[Id]) -> Option<u32> {
    let ends = [writes[0], writes[writes.len() - 1], reads[0], reads[reads.len() - 1]];
    let tokens = |&write: &Id| {
        let loops = nest.ancestors(nest[write].level);
        let mut inner = loops.take_while(|&level| !ends.iter().all(|&id| nest.contains(level, id)));
        inner.try_fold(1u64, |tokens, level| {
            tokens.checked_mul(ranges.reach(level)?.repeats.checked_add(1)?)
        })
    };
    let all = writes.iter().try_fold(0u64, |all, write| all.checked_add(tokens(write)?))?;
    all.try_into().ok()
}
