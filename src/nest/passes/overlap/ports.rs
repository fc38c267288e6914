//! Memory arguments that are streams. Accesses that are in order become reads or writes. For any
//! others a loop copies the elements in or out, and is left to fusion, which makes windows of it.
//!
//! ```text
//! for i in 0..n-1            for i in 0..n: a[i] = read @a
//!   f(a[i], a[i+1])    =>    for i in 0..n-1
//!                              f(a[i], a[i+1])
//! ```
//!
//! What fusion leaves of such a memory goes to `buffer`.

use rustc_hash::FxHashMap;

use super::footprint::{Footprint, Footprints};
use super::in_order::Plan;
use crate::nest::passes::queries::child;

use super::merge_stores::merge_stores;
use crate::base::operator::Operator;
use crate::base::stream::StreamHome;

use crate::nest::analysis::ranges::Ranges;
use crate::nest::passes::Pass;
use crate::nest::passes::counted::count;
use crate::nest::{Access, Id, Kind, LoopHints, LoopId, Memory, Nest, Rewriter, Storage};

pub const PASS: Pass = Pass {
    name: "stream-memories",
    help: "Read or write in order each memory argument that is a stream",
    rewrite: |nest, _| stream_memories(nest),
};

/// The stream of each memory that is one, by the memory's position.
pub fn streams(nest: &Nest) -> impl Iterator<Item = (usize, usize)> {
    nest.streams.iter().enumerate().filter_map(|(stream, own)| {
        let param = own.elements_of?;
        let is_it = |memory: &Memory| {
            matches!(memory.storage, Storage::Argument { position, .. } if position == param)
        };
        Some((nest.memories.iter().position(is_it)?, stream))
    })
}

pub fn is_output(nest: &Nest, stream: usize) -> bool {
    matches!(nest.streams[stream].home, StreamHome::Output(_))
}

fn stream_memories(nest: &Nest) -> Option<Nest> {
    let transfers = nest.transfers();
    let is_new = |&(_, stream): &(usize, usize)| transfers.keys().all(|end| end.stream != stream);
    let new_streams =
        Some(Vec::from_iter(streams(nest).filter(is_new))).filter(|all| !all.is_empty())?;
    let outputs = streams(nest).filter(|&(_, stream)| is_output(nest, stream));
    let nest = &merge_stores(nest, outputs.map(|(memory, _)| memory));
    let (accesses, footprints) = (nest.accesses(), Footprints::of(nest, &Ranges::of(nest)));
    // The loops that copy, by the node that they go ahead of.
    let (mut plans, mut copies) = (Vec::new(), FxHashMap::<Id, Vec<_>>::default());
    for (memory, stream) in new_streams {
        let (own, size) = (&accesses[memory], nest.memories[memory].size());
        let is_output = is_output(nest, stream);
        let plan = Plan::of(&footprints, LoopId::CALLS, own, 0..size.into());
        if let Some(plan) = plan.filter(|_| !is_output || !own.is_empty()) {
            plans.push((plan, stream));
        } else if let Some(&access) = if is_output { own.last() } else { own.first() } {
            let around = child(nest, LoopId::CALLS, access).map(|level| &nest[level]);
            let (first, last) = around.map_or((access, access), |own| (own.enter, own.repeat));
            let at = if is_output { Id::new(last.index() + 1) } else { first };
            let shape = footprints.within(LoopId::CALLS, access).and_then(|own| shape(&own, size));
            copies.entry(at).or_default().push((access, stream, shape.unwrap_or(vec![size])));
        }
    }
    Some(Rewriter::run(nest, |new, id| {
        for (access, stream, shape) in copies.get(&id).into_iter().flatten() {
            copy_elements(new, *access, *stream, shape);
        }
        if !plans.iter().fold(false, |any, (plan, stream)| plan.apply(new, *stream, id) | any) {
            new.copy(id);
        }
    }))
}

/// The trips of nested loops that pass through all elements with the outer strides of `footprint`.
fn shape(footprint: &Footprint, size: u64) -> Option<Vec<u64>> {
    let (mut shape, mut outer) = (Vec::new(), size);
    for axis in &footprint.axes {
        let stride = u64::try_from(axis.stride).ok().filter(|&own| own > 0 && outer % own == 0)?;
        shape.push(std::mem::replace(&mut outer, stride) / stride);
        if stride == 1 {
            return Some(shape);
        }
    }
    shape.push(outer);
    Some(shape)
}

fn copy_elements(new: &mut Rewriter, like: Id, stream: usize, shape: &[u64]) {
    let nest = new.old;
    let (predicate, width) = (new.flag(true), nest.streams[stream].ty.width());
    let (mut address, mut conditions) = (new.number(64, 0), Vec::new());
    new.span = nest[like].span;
    for &trips in shape {
        new.enter(predicate, LoopHints::default());
        let (zero, end) = (new.number(64, 0), new.number(64, trips.into()));
        let (index, more) = (new.phi_from(zero), count(new, trips).1);
        let (next, row) = (new.offset(index, 1), new.binary(Operator::Mul, address, end));
        new.set_next(index, next);
        address = new.add(row, index);
        conditions.push(more);
    }
    let access = new.new_access(Access { part: None, ..nest.access(like) });
    if is_output(nest, stream) {
        let data = new.push(Kind::Load { access, predicate, address }, width);
        new.push(Kind::Write { stream, predicate, data }, 0);
    } else {
        let data = new.push(Kind::Read { stream, predicate }, width);
        new.push(Kind::Store { access, predicate, address, data }, 0);
    }
    conditions.into_iter().rev().for_each(|more| new.repeat(more, None));
}
