//! Makes the nest of each task: its own nodes, and a copy of whatever they need that has no owner.
//! A value of another task comes through a stream, which is read as late as it can be.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::partition::Partition;
use crate::base::stream::{Stream, StreamHome};
use crate::base::types::Type;
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter, Role};

/// What one task has of the whole nest.
struct Slice {
    nodes: BTreeSet<Id>,
    /// The values that it takes from other tasks.
    received: BTreeSet<Id>,
}

pub fn tasks(nest: &Nest, partition: &Partition) -> Vec<Nest> {
    let mut own = vec![Vec::new(); partition.tasks];
    nest.ids().for_each(|id| partition.owner(id).into_iter().for_each(|task| own[task].push(id)));
    let slices: Vec<Slice> = own.into_iter().map(|own| Slice::of(nest, partition, own)).collect();

    // The stream for each value and each task that receives it.
    let (mut streams, mut carriers) = (nest.streams.clone(), BTreeMap::new());
    for (task, slice) in slices.iter().enumerate() {
        for &value in &slice.received {
            carriers.insert((value, task), streams.len());
            let name = nest[value].name.clone().unwrap_or_else(|| "value".into());
            let (span, ty) = (nest[value].span, Type::Int(nest[value].width));
            streams
                .push(Stream { depth: Some(1), ..Stream::new(name, span, ty, StreamHome::Inside) });
        }
    }
    let build = |(task, slice): (usize, &Slice)| {
        let copy = slice.copy(nest, partition, task, &carriers);
        Nest { streams: streams.clone(), history: None, ..copy }
    };
    slices.iter().enumerate().map(build).collect()
}

impl Slice {
    fn of(nest: &Nest, partition: &Partition, own: Vec<Id>) -> Self {
        let task = own.first().and_then(|&id| partition.owner(id));
        let mut slice = Self { nodes: BTreeSet::new(), received: BTreeSet::new() };
        let mut pending = own;
        while let Some(id) = pending.pop() {
            let mut level = nest[id].level;
            if partition.owner(id).is_some_and(|owner| Some(owner) != task) {
                if !slice.received.insert(id) {
                    continue;
                }
                level = partition.source(nest, id).0;
            } else if slice.nodes.insert(id) {
                pending.extend(nest[id].reads());
            } else {
                continue;
            }
            let outer = nest[level].parent.map(|parent| nest[parent].enter);
            pending.extend([nest[level].enter, nest[level].repeat].into_iter().chain(outer));
        }
        slice
    }

    /// For each value that is received or computed from one, the node ahead of which it is made.
    fn insertion_points(&self, nest: &Nest, partition: &Partition) -> FxHashMap<Id, Id> {
        let is_movable = |id: Id| partition.owner(id).is_none() && nest[id].is_pure();
        let last = Id::new(nest[LoopId::CALLS].repeat.index() - 1);
        let mut due = FxHashMap::<Id, Id>::default();
        let need = |due: &mut FxHashMap<Id, Id>, value: Id, at: Id| {
            let level = partition.source(nest, value).0;
            let inner = nest.ancestors(nest[at].level).take_while(|&inner| inner != level);
            let at = match at < nest[level].repeat {
                true => inner.last().map_or(at, |inner| nest[inner].enter),
                false => nest[level].repeat.min(last),
            };
            due.entry(value).and_modify(|known| *known = at.min(*known)).or_insert(at);
        };
        for &id in self.nodes.iter().filter(|&&id| !is_movable(id)) {
            for (role, operand) in nest[id].operands() {
                let own = &nest[nest[id].level];
                let of_phi = [(Role::First, own.enter), (Role::Next, own.repeat)];
                need(
                    &mut due,
                    operand,
                    of_phi.iter().find(|it| it.0 == role).map_or(id, |it| it.1),
                );
            }
        }
        for &id in self.nodes.iter().rev().filter(|&&id| is_movable(id)) {
            let at = due[&id];
            nest[id].reads().for_each(|operand| need(&mut due, operand, at));
        }
        let mut points: FxHashMap<Id, Id> =
            self.received.iter().map(|&id| (id, due[&id])).collect();
        for &id in self.nodes.iter().filter(|&&id| is_movable(id)) {
            let latest = nest[id].reads().filter_map(|operand| points.get(&operand)).max();
            points.extend(latest.filter(|&&at| at > id).map(|&at| (id, at)));
        }
        points
    }

    fn copy(
        &self,
        nest: &Nest,
        partition: &Partition,
        task: usize,
        carriers: &BTreeMap<(Id, usize), usize>,
    ) -> Nest {
        let points = self.insertion_points(nest, partition);
        let mut ahead_of = FxHashMap::<Id, BTreeSet<Id>>::default();
        points.iter().for_each(|(&id, &at)| _ = ahead_of.entry(at).or_default().insert(id));
        let mut sent = FxHashMap::<Id, Vec<(Id, usize)>>::default();
        for (&(value, _), &stream) in carriers {
            if partition.owner(value) == Some(task) {
                sent.entry(partition.source(nest, value).1).or_default().push((value, stream));
            }
        }
        let guard =
            |new: &Rewriter, value: Id| new.get(nest.guard(partition.source(nest, value).0));
        Rewriter::run(nest, |new, id| {
            for &value in ahead_of.get(&id).into_iter().flatten() {
                let Some(&stream) = carriers.get(&(value, task)) else {
                    new.copy(value);
                    continue;
                };
                let predicate = guard(new, value);
                let read = new.push(Kind::Read { stream, predicate }, nest[value].width);
                new.set(value, read);
            }
            let is_own = self.nodes.contains(&id) || matches!(nest[id].kind, Kind::Input(_));
            if is_own && !points.contains_key(&id) {
                new.copy(id);
            }
            for &(value, stream) in sent.get(&id).into_iter().flatten() {
                let (predicate, data) = (guard(new, value), new.get(value));
                new.push(Kind::Write { stream, predicate, data }, 0);
            }
            let is_last = id.index() + 1 == nest[LoopId::CALLS].repeat.index();
            if is_last && task + 1 < partition.tasks {
                new.output(0, None);
            }
        })
    }
}
