//! A local array that one loop fills in order, and that others then read in order, becomes a stream
//! to each of those. The loops are then tasks, and may have any shapes and rates.
//!
//! ```text
//! for i in 0..2n: tmp[i] = f(i)            =>  for i in 0..2n: write f(i), @tmp
//! for i in 0..n: g(tmp[2i], tmp[2i+1])         for i in 0..n: g(read @tmp, read @tmp)
//! ```
//!
//! It is done only where the tasks then form a tree, in which no depth can cause a deadlock.

use super::footprint::Footprints;
use super::in_order::{Plan, span};
use super::rules::{Rules, has_late_inputs};
use crate::base::stream::{Stream, StreamHome};
use crate::base::types::Type;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::passes::Pass;
use crate::nest::passes::queries::{child, common_loop};
use crate::nest::{Id, LoopId, Nest, Rewriter, tasks};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "stream-arrays",
    help: "Turn a local array that is written and then read in order into streams between tasks",
    rewrite: stream_arrays,
};

/// The most arrays that are tried, since each try looks at the whole nest.
const MOST_TRIED: usize = 32;
/// The loop that the overlap hides takes at least this many cycles, and this share of the other's.
const LEAST_CYCLES: f64 = 16.0;
const LEAST_SHARE: f64 = 0.1;

fn stream_arrays(nest: &Nest, target: &Target) -> Option<Nest> {
    let is_filled_first = |accesses: &Vec<Id>| {
        let (stores, loads) =
            accesses.split_at(accesses.partition_point(|&id| nest[id].is_store()));
        stores.first().is_some_and(|&id| nest.memory(id).is_local())
            && stores.iter().all(|&id| nest[id].is_store())
            && loads.first().is_some_and(|&id| nest[id].level != nest[stores[0]].level)
            && loads.iter().all(|&id| nest[id].is_load())
    };
    let accesses = (!has_late_inputs(nest)).then(|| nest.accesses())?;
    let arrays = (0..nest.memories.len()).filter(|&memory| is_filled_first(&accesses[memory]));
    arrays.take(MOST_TRIED).fold(None, |changed, memory| {
        stream_array(changed.as_ref().unwrap_or(nest), memory, target).or(changed)
    })
}

fn stream_array(nest: &Nest, memory: usize, target: &Target) -> Option<Nest> {
    let accesses = Some(nest.accesses().swap_remove(memory)).filter(|all| !all.is_empty())?;
    let (stores, loads) = accesses.split_at(accesses.partition_point(|&id| nest[id].is_store()));
    let (scope, footprints) =
        (common_loop(nest, &accesses), Footprints::of(nest, &Ranges::of(nest)));
    let size = i128::from(nest.memories[memory].size());
    let elements = span(&footprints, scope, stores).filter(|elements| elements.end <= size)?;
    let writing = Plan::of(&footprints, scope, stores, elements.clone())?;
    let consumers = loads.chunk_by(|&a, &b| child(nest, scope, a) == child(nest, scope, b));
    let reading = |loads: &[Id]| Plan::of(&footprints, scope, loads, elements.clone());
    let readings = consumers.clone().map(reading).collect::<Option<Vec<_>>>()?;

    let rules = Rules::of(&footprints, target);
    let producers = Vec::from_iter(stores.iter().filter_map(|&id| child(nest, scope, id)));
    let gains = |producer: LoopId, consumer: LoopId| {
        let (one, other) = (rules.run_time(producer), rules.run_time(consumer));
        one.min(other) >= LEAST_CYCLES.max(LEAST_SHARE * one.max(other))
    };
    for loads in consumers {
        let consumer = child(nest, scope, loads[0]).filter(|&own| !rules.is_float_bound(own))?;
        // Within one loop a load may come before the store of its element, and must see the old value.
        let may_overlap = |&producer: &LoopId| {
            producer != consumer
                && !rules.is_float_bound(producer)
                && rules.may_interleave(producer, consumer)
        };
        let is_worthwhile = producers.iter().any(|&producer| gains(producer, consumer));
        (is_worthwhile && producers.iter().all(may_overlap)).then_some(())?;
    }

    let (mut with_streams, array) = (nest.clone(), &nest.memories[memory]);
    let ty = Type::Int(array.ty.element.width());
    let stream = Stream::new(array.name.clone(), array.span, ty, StreamHome::Inside);
    with_streams.streams.extend(readings.iter().map(|_| stream.clone()));
    let changed = Rewriter::run(&with_streams, |new, id| {
        let mut is_replaced = false;
        for (reading, stream) in readings.iter().zip(nest.streams.len()..) {
            is_replaced |= writing.apply(new, stream, id) | reading.apply(new, stream, id);
        }
        if !is_replaced {
            new.copy(id);
        }
    });
    tasks::cannot_deadlock(&changed).then_some(changed)
}
