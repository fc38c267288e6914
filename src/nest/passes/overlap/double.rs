//! Double buffering: a local array that each iteration of a loop fills anew gets a second buffer, so
//! that the next iteration can fill one while this one still reads the other.
//!
//! ```text
//! loop {                          loop {
//!   loop: store @t[i]               %turn = read @t_turn    // holds 0 and 1 after reset
//!   loop: load @t[j]       =>       loop: store @t[%turn, i]
//! }                                 loop: load @t[%turn, j]
//!                                   write %turn, @t_turn
//!                                 }
//! ```
//!
//! An iteration holds its buffer's token for as long as it uses the buffer, so no dependence between
//! iterations is left for the scheduler to wait for.

use rustc_hash::FxHashMap;

use super::footprint::Footprints;
use super::rules::{Rules, has_late_inputs};
use crate::base::bits::Bits;
use crate::base::limits::MEMORY_BITS;
use crate::base::stream::{Stream, StreamHome};
use crate::base::types::{MemoryType, Type};
use crate::nest::analysis::induction::step;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::turns::turn_of;
use crate::nest::passes::Pass;
use crate::nest::passes::queries::{child, common_loop, starts_as_zero};
use crate::nest::{Access, Id, Kind, LoopId, Memory, Nest, Rewriter};
use crate::target::{PortCounts, Target};

pub const PASS: Pass = Pass {
    name: "double-buffers",
    help: "Give a second buffer to a local array that each call or outer iteration fills anew",
    rewrite: double,
};

/// Each of the first and the last loop takes at least this many cycles, and this share of the other's.
const LEAST_CYCLES: f64 = 16.0;
const LEAST_SHARE: f64 = 0.25;
/// In a loop with more inner loops than this, too much else is in the way.
const MOST_INNER_LOOPS: usize = 8;

/// An array, the loop whose iterations fill it, and the first and the last inner loop that use it.
#[derive(Clone, Copy)]
struct Buffer {
    memory: usize,
    scope: LoopId,
    first: LoopId,
    last: LoopId,
}

fn double(nest: &Nest, target: &Target) -> Option<Nest> {
    let accesses = (!has_late_inputs(nest)).then(|| nest.accesses())?;
    let spanned = |(memory, own): (usize, &Vec<Id>)| {
        let scope = own.iter().any(|&id| nest[id].is_store()).then(|| common_loop(nest, own))?;
        let inner = |id| child(nest, scope, id);
        Some(Buffer { memory, scope, first: inner(own[0])?, last: inner(own[own.len() - 1])? })
    };
    let written = Vec::from_iter(accesses.iter().enumerate().filter_map(spanned));
    let is_candidate = |own: &&Buffer| {
        starts_as_zero(&nest.memories[own.memory])
            && nest[own.scope].children.len() <= MOST_INNER_LOOPS
            && turn_of(nest, accesses[own.memory][0]).is_none()
    };
    let mut candidates = written.iter().filter(is_candidate).peekable();
    let footprints = candidates.peek().map(|_| Footprints::of(nest, &Ranges::of(nest)))?;
    let rules = Rules::of(&footprints, target);
    let fits = |own: &&Buffer| {
        pays(nest, &rules, own, target) && is_filled_anew(&footprints, own, &accesses[own.memory])
    };
    let possible = Vec::from_iter(candidates.filter(fits).copied());
    // Another written memory that both loops use would make the iterations wait all the same.
    let is_unhindered = |own: &Buffer| {
        let holds_back = |(memory, others): (usize, &Vec<Id>)| {
            let reaches = |level: LoopId| others.iter().any(|&id| nest.contains(level, id));
            reaches(own.first)
                && reaches(own.last)
                && others.iter().any(|&id| nest[id].is_store())
                && possible.iter().all(|other| other.memory != memory)
        };
        !accesses.iter().enumerate().any(holds_back) && !has_late_phi(nest, own)
    };
    let buffers = Vec::from_iter(possible.iter().copied().filter(is_unhindered));
    (!buffers.is_empty()).then(|| rewrite(nest, &buffers))
}

/// Calls seldom come back to back, so for them the second buffer must take no further block RAM,
/// unless a directive asks for it.
fn pays(nest: &Nest, rules: &Rules, buffer: &Buffer, target: &Target) -> bool {
    let memory = &nest.memories[buffer.memory];
    let (doubled, width) = (2 << memory.address_width(), memory.ty.element.width());
    let area = |words| target.memory(words, width, PortCounts::SIMPLE_DUAL).area;
    if nest[buffer.scope].hints.wishes.dataflow.is_some() {
        return doubled * u64::from(width) <= MEMORY_BITS && !rules.is_float_bound(buffer.scope);
    }
    let is_affordable = match buffer.scope {
        LoopId::CALLS => (1..=area(memory.size()).block_rams).contains(&area(doubled).block_rams),
        scope => rules.trips(scope) > 1.0 && doubled * u64::from(width) <= MEMORY_BITS,
    };
    let (one, other) = (rules.run_time(buffer.first), rules.run_time(buffer.last));
    is_affordable
        && one.min(other) >= LEAST_CYCLES.max(LEAST_SHARE * one.max(other))
        && !rules.is_float_bound(buffer.scope)
}

/// Whether no load can see what an earlier iteration has stored.
fn is_filled_anew(footprints: &Footprints, buffer: &Buffer, accesses: &[Id]) -> bool {
    let nest = footprints.nest;
    let Some(&load) = accesses.iter().find(|&&id| nest[id].is_load()) else { return false };
    let reading = child(nest, buffer.scope, load).map_or(load, |level| nest[level].enter);
    let (filling, later) = accesses.split_at(accesses.partition_point(|&id| id < reading));
    footprints.always_stored(buffer.scope, filling).is_some_and(|(stored, is_all)| {
        !stored.contains(&false) || is_all && later.iter().all(|&id| nest[id].is_load())
    })
}

/// Whether the first loop of an iteration waits for a value from the last loop of the one before.
fn has_late_phi(nest: &Nest, buffer: &Buffer) -> bool {
    let (first, last) = (&nest[buffer.first], &nest[buffer.last]);
    let is_late = |phi: Id| {
        nest[phi].is_phi()
            && nest[phi].level == buffer.scope
            && step(nest, phi).is_none()
            && nest[phi].next() > last.enter
    };
    let mut ahead = nest.body(buffer.scope).take_while(|&id| id <= first.repeat);
    ahead.any(|id| nest[id].reads().any(is_late))
        || buffer.scope != LoopId::CALLS && nest.condition(buffer.scope) > last.enter
}

fn rewrite(old: &Nest, buffers: &[Buffer]) -> Nest {
    let (mut nest, mut turns) = (old.clone(), FxHashMap::<usize, Id>::default());
    for buffer in buffers {
        let Memory { name, span, ty, .. } = &old.memories[buffer.memory];
        let size = (1 << old.memories[buffer.memory].address_width()) + ty.size();
        nest.memories[buffer.memory].ty = MemoryType { shape: vec![size], ..ty.clone() };
        let stream =
            Stream::new(format!("{name}_turn").into(), *span, Type::BOOL, StreamHome::Inside);
        let initial = [false, true].map(Bits::from_bool).into();
        nest.streams.push(Stream { depth: Some(1), initial, ..stream });
    }
    let streams = || buffers.iter().zip(old.streams.len()..);

    Rewriter::run(&nest, |new, id| {
        for (buffer, stream) in streams().filter(|(own, _)| old[own.first].enter == id) {
            let predicate = new.get(old.guard(buffer.scope));
            turns.insert(buffer.memory, new.push(Kind::Read { stream, predicate }, 1));
        }
        match old[id].access().and_then(|access| Some((access, *turns.get(&access.memory)?))) {
            Some((access, turn)) => {
                let (bits, within) = (old.memory(id).address_width(), new.get(old[id].address()));
                let width = new[within].width.max(bits + 2);
                let (start, within) =
                    (new.shifted(turn, bits, width), new.resize(within, width, false));
                let address = new.add(start, within);
                let value = new.access_as(id, Access { part: None, ..access }, address);
                new.set(id, value);
            }
            None => new.copy(id),
        }
        for (buffer, stream) in streams().filter(|(own, _)| old[own.last].repeat == id) {
            let (predicate, data) = (new.get(old.guard(buffer.scope)), turns[&buffer.memory]);
            new.push(Kind::Write { stream, predicate, data }, 0);
        }
    })
}
