//! The order of reads and writes of streams.
//!
//! Those of one iteration keep the source's order, so that none waits for a later one: the other
//! end may answer only what it has been sent. Those at one end of a stream take turns.

use rustc_hash::FxHashMap;

use crate::nest::{Id, LoopId, Nest};

/// How many earlier transfers one is tested against, to find those that it never happens with.
const MOST_COMPARED: usize = 32;

/// A transfer is a read or a write.
#[derive(Clone, Default)]
pub struct StreamOrder {
    /// For each transfer, earlier nodes of its loop, and how many stages it must lie behind each.
    pub follows: FxHashMap<Id, Vec<(Id, u32)>>,
    /// For each loop, the transfers that take turns in it: several at one end of a stream, which
    /// do not all lie in one inner loop.
    pub shared_ends: FxHashMap<LoopId, Vec<Vec<Id>>>,
}

impl StreamOrder {
    pub fn of(nest: &Nest) -> Self {
        let (mut order, mut by_loop) = (Self::default(), FxHashMap::<LoopId, Vec<Id>>::default());
        for id in nest.ids().filter(|&id| nest[id].stream_end().is_some()) {
            let earlier = by_loop.entry(nest[id].level).or_default();
            let gap = |&other: &Id| {
                let may_both_happen = !nest.excludes(nest[other].predicate(), nest[id].predicate());
                let is_same_end = nest[other].stream_end() == nest[id].stream_end();
                may_both_happen
                    .then(|| answer_time(nest, other, id).unwrap_or(is_same_end.into()))
                    .map(|gap| (other, gap))
            };
            // Each full block of transfers lies ahead of all that follow.
            let begun = earlier.len() / MOST_COMPARED * MOST_COMPARED;
            let before = earlier[begun.saturating_sub(MOST_COMPARED)..begun].iter();
            let follows = earlier[begun..].iter().filter_map(gap).chain(before.map(|&id| (id, 1)));
            // A buffer is given back only once the iteration's accesses are done.
            let gives_back = nest[id]
                .stream_end()
                .is_some_and(|end| end.is_written && nest.streams[end.stream].hands_out_turns());
            let ahead = nest.body(nest[id].level).take_while(|&other| gives_back && other < id);
            let accesses =
                ahead.filter(|&it| nest[it].level == nest[id].level && nest[it].access().is_some());
            order.follows.insert(id, follows.chain(accesses.map(|access| (access, 1))).collect());
            earlier.push(id);
        }
        for transfers in nest.transfers().into_values() {
            let within = nest.group_by_loops(&transfers);
            for (&level, own) in within.iter().filter(|(_, own)| own.len() > 1) {
                let child = nest.ancestors(nest[own[0]].level).take_while(|&l| l != level).last();
                if child.is_none_or(|child| within[&child].len() < own.len()) {
                    order.shared_ends.entry(level).or_default().push(own.clone());
                }
            }
        }
        order
    }
}

/// The stages between a call of a supplied module and the read of its results, which pass a queue.
fn answer_time(nest: &Nest, write: Id, read: Id) -> Option<u32> {
    let [arguments, results] = [write, read].map(|id| nest[id].stream_end().map(|end| end.stream));
    let module = nest.streams[results?].module().filter(|module| module.has_results)?;
    (arguments? + 1 == results?).then_some(module.latency + 1)
}
