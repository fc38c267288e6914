//! Which task does what.
//!
//! A loop with inner loops and both ends of a stream is **shared**: each task with work in it has a
//! copy. Any other loop stays whole. What uses one memory, or one end of a stream, stays together.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::stream::Stream;
use crate::nest::{Id, Kind, LoopId, Nest, StreamEnd};

pub struct Partition {
    pub tasks: usize,
    /// By node. Nothing for what any task can compute for itself: the control, the phis and the
    /// operators of shared loops, and the inputs.
    owners: Vec<Option<usize>>,
    /// For each loop, the outermost around it that is not shared. That may be the loop itself.
    wholes: Vec<Option<LoopId>>,
}

/// What only one task can have.
#[derive(PartialEq, Eq, Hash)]
enum Claim {
    Memory(usize),
    Stream(StreamEnd),
    Outputs,
}

impl Partition {
    /// The task with the outputs is the last.
    pub fn of(nest: &Nest) -> Self {
        let wholes = whole_loops(nest);
        // What is placed as one: a whole loop, named by its `Enter`, or else a node with an effect.
        let unit = |id: Id| match wholes[nest[id].level.index()] {
            Some(whole) => Some(nest[whole].enter),
            None => has_effect(nest, id).then_some(id),
        };
        let is_written = |accesses: Vec<Id>| accesses.iter().any(|&id| nest[id].is_store());
        let written: Vec<bool> = nest.accesses().into_iter().map(is_written).collect();
        let claim = |id: Id| match (nest[id].access(), nest[id].stream_end()) {
            // Each task can have its own copy of a table.
            (Some(access), _) => (written[access.memory] || !nest.memory(id).is_local())
                .then_some(Claim::Memory(access.memory)),
            (_, Some(end)) => Some(Claim::Stream(end)),
            _ => matches!(nest[id].kind, Kind::Output { .. }).then_some(Claim::Outputs),
        };
        let (mut groups, mut claims) = (UnionFind::new(nest.nodes.len()), FxHashMap::default());
        let (mut last, mut outputs) = (None, None);
        for (id, unit) in nest.ids().filter_map(|id| Some((id, unit(id)?.index()))) {
            let claim = claim(id);
            *if claim == Some(Claim::Outputs) { &mut outputs } else { &mut last } = Some(unit);
            if let Some(claim) = claim {
                groups.union(unit, *claims.entry(claim).or_insert(unit));
            }
        }
        // The outputs join the task of the last unit, where no later work has to wait for them.
        last.zip(outputs).inspect(|&(last, outputs)| _ = groups.union(last, outputs));
        join_feeders(nest, &unit, &mut groups);
        join_lone_transfers(nest, &unit, &mut groups);

        let of_outputs = outputs.map(|unit| groups.find(unit));
        let roots = nest.ids().filter_map(unit).map(|unit| groups.find(unit.index()));
        let mut numbers = FxHashMap::default();
        for root in roots.filter(|&root| Some(root) != of_outputs).chain(of_outputs) {
            let unused = numbers.len();
            numbers.entry(root).or_insert(unused);
        }
        let owner = |id: Id| Some(numbers[&groups.find(unit(id)?.index())]);
        // Without a loop, the stages of one pipeline overlap as well as tasks would.
        // Double buffers rely on the order within one pipeline.
        let may_split = nest.loops.len() > 1 && !nest.streams.iter().any(Stream::hands_out_turns);
        let tasks = if may_split { numbers.len().max(1) } else { 1 };
        let owners = nest.ids().map(|id| owner(id).map(|task| task.min(tasks - 1))).collect();
        Self { tasks, owners, wholes }
    }

    pub fn owner(&self, id: Id) -> Option<usize> {
        self.owners[id.index()]
    }

    /// The innermost shared loop around a value, and the node behind which another task can have it.
    pub fn source(&self, nest: &Nest, value: Id) -> (LoopId, Id) {
        match self.wholes[nest[value].level.index()] {
            Some(whole) => (nest[whole].parent.unwrap_or(LoopId::CALLS), nest[whole].repeat),
            None => (nest[value].level, value),
        }
    }
}

fn has_effect(nest: &Nest, id: Id) -> bool {
    let node = &nest[id];
    node.access().is_some() || node.is_await() || matches!(node.kind, Kind::Output { .. })
}

fn whole_loops(nest: &Nest) -> Vec<Option<LoopId>> {
    let (transfers, mut has_both_ends) = (nest.transfers(), FxHashSet::default());
    for (end, reads) in transfers.iter().filter(|(end, _)| !end.is_written) {
        let writes = transfers.get(&StreamEnd { is_written: true, ..*end }).into_iter().flatten();
        let around = |&id: &Id| nest.ancestors(nest[id].level);
        let around_reads: FxHashSet<LoopId> = reads.iter().flat_map(around).collect();
        has_both_ends.extend(writes.flat_map(around).filter(|level| around_reads.contains(level)));
    }
    let mut wholes: Vec<Option<LoopId>> = vec![None];
    for level in nest.loop_ids().skip(1) {
        let is_shared = has_both_ends.contains(&level)
            && !nest[level].children.is_empty()
            && nest.stop(level).is_none();
        let outer = nest[level].parent.and_then(|parent| wholes[parent.index()]);
        wholes.push(outer.or((!is_shared).then_some(level)));
    }
    wholes
}

/// A write that would be a task by itself joins the loop just ahead of it, if it sends a value of
/// that. So does a read with the loop just behind it. That saves a stream for the value.
fn join_lone_transfers(
    nest: &Nest,
    unit: &impl Fn(Id) -> Option<Id>,
    groups: &mut UnionFind<usize>,
) {
    let units = Vec::from_iter(nest.ids().filter(|&id| unit(id) == Some(id)));
    let mut sizes = FxHashMap::<usize, usize>::default();
    units.iter().for_each(|own| *sizes.entry(groups.find(own.index())).or_default() += 1);
    let is_lone = |id: Id, is_written: bool| {
        nest[id].stream_end().is_some_and(|end| end.is_written == is_written)
            && sizes[&groups.find(id.index())] == 1
    };
    let feeds = |first: Id, second: Id| {
        let last = if nest[second].is_enter() { nest[nest[second].level].repeat } else { second };
        let mut fed = FxHashSet::default();
        (first.index()..=last.index()).map(Id::new).any(|id| {
            let is_fed = unit(id) == Some(first) || nest[id].reads().any(|own| fed.contains(&own));
            fed.extend(is_fed.then_some(id));
            is_fed && unit(id) == Some(second)
        })
    };
    let belong_together = |pair: &&[Id]| {
        let holds = |inner: Id, other: Id| {
            nest[inner].is_enter() && nest[nest[inner].level].parent == Some(nest[other].level)
        };
        let (first, second) = (pair[0], pair[1]);
        (holds(first, second) && is_lone(second, true)
            || is_lone(first, false) && holds(second, first))
            && feeds(first, second)
    };
    for pair in Vec::from_iter(units.windows(2).filter(belong_together)) {
        groups.union(pair[0].index(), pair[1].index());
    }
}

/// A group without streams that needs no other's values, and gives values to only one, joins that
/// one. It delays only what would have waited for it anyway.
fn join_feeders(nest: &Nest, unit: &impl Fn(Id) -> Option<Id>, groups: &mut UnionFind<usize>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Users {
        Nobody,
        Only(usize),
        Several,
    }
    let both = |a: Users, b: Users| match (a, b) {
        (Users::Nobody, other) | (other, Users::Nobody) => other,
        _ if a == b => a,
        _ => Users::Several,
    };
    let group = |id: Id| Some(groups.find(unit(id)?.index()));
    // The groups that read each node, and those whose values it reads, through nodes of no group.
    let mut users = vec![Users::Nobody; nest.nodes.len()];
    let mut sources = users.clone();
    for id in nest.ids().rev() {
        let own = group(id).map_or(users[id.index()], Users::Only);
        for operand in nest[id].reads().filter(|&it| group(it).is_none() || group(it) != group(id))
        {
            let passed = if operand < id { own } else { Users::Several };
            users[operand.index()] = both(users[operand.index()], passed);
        }
    }
    let (mut readers, mut stays) = (FxHashMap::<usize, Users>::default(), FxHashSet::default());
    for id in nest.ids() {
        let read = nest[id].reads().map(|it| group(it).map_or(sources[it.index()], Users::Only));
        sources[id.index()] = read.fold(Users::Nobody, both);
        let Some(own) = group(id) else { continue };
        let is_alone = [Users::Nobody, Users::Only(own)].contains(&sources[id.index()]);
        stays.extend((!is_alone || nest[id].stream_end().is_some()).then_some(own));
        let others = Some(users[id.index()]).filter(|&users| users != Users::Only(own));
        let all = readers.entry(own).or_insert(Users::Nobody);
        *all = both(*all, others.unwrap_or(Users::Nobody));
    }
    for (feeder, users) in readers.into_iter().filter(|(feeder, _)| !stays.contains(feeder)) {
        if let Users::Only(user) = users {
            groups.union(feeder, user);
        }
    }
}
