//! Chooses the depth of each stream for which the source gives none.
//!
//! Tasks can wait for each other only round a cycle of streams, taken without their directions. A
//! stream on no such cycle cannot cause a deadlock however shallow it is.

use std::collections::BTreeMap;

use petgraph::algo::{bridges, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex, UnGraph};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::stream::Stream;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, Nest, StreamEnd};

/// With the slot that every stream has beyond its depth, enough for a token in every cycle.
const LEAST: u32 = 1;
/// On paths that part and meet again, this makes up for their different latencies. With its extra
/// slot it fills a LUT RAM.
const SLACK: u32 = 15;
/// A stream gets room for all its tokens unasked only up to this many.
const MOST_UNASKED: u64 = 1 << 16;

/// The streams that one task writes, and that it or another reads.
pub struct Links {
    /// By stream, the writer and the reader.
    ends: BTreeMap<usize, (u32, u32)>,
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
    let Links { ends, on_cycles } = Links::of(tasks);
    let directed =
        DiGraph::<(), ()>::from_edges(ends.range(..whole.streams.len()).map(|own| own.1));
    let rings = tarjan_scc(&directed).into_iter().enumerate();
    let rings: FxHashMap<NodeIndex, usize> =
        rings.flat_map(|(ring, tasks)| tasks.into_iter().map(move |task| (task, ring))).collect();
    let ring = |task: u32| rings.get(&NodeIndex::from(task));

    let (ranges, transfers) = (Ranges::of(whole), whole.transfers());
    for (position, stream) in streams.iter_mut().enumerate().filter(|(_, s)| s.is_inside()) {
        let all = || {
            let at = |is_written| &transfers[&StreamEnd { stream: position, is_written }][..];
            most_written(whole, &ranges, at(true), at(false))
        };
        stream.depth = stream.depth.or_else(|| match ends.get(&position) {
            // Its writer may have to finish before its reader can start.
            Some(&(writer, reader)) if ring(writer) == ring(reader) => all(),
            Some(_) if on_cycles.contains(&position) => None,
            _ => Some(LEAST),
        });
        stream.depth.get_or_insert(SLACK);
    }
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
    (all <= MOST_UNASKED).then_some(all as u32)
}
