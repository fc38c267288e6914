//! Memory arguments that are streams. Accesses that are in order become reads or writes. For any
//! others a loop copies the elements in or out, and is left to fusion, which makes windows of it.
//!
//! ```text
//! for i in 0..n-1            for i in 0..n: a[i] = read @a
//!   f(a[i], a[i+1])    =>    for i in 0..n-1
//!                              f(a[i], a[i+1])
//! ```
//!
//! What fusion leaves of such a memory becomes a local one, if its accesses move forwards.

use rustc_hash::FxHashMap;

use super::footprint::{Footprint, Footprints};
use super::in_order::Plan;
use crate::nest::passes::queries::child;

use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::MEMORY_BITS;
use crate::base::memory::MemoryKind;
use crate::base::operator::Operator;
use crate::base::stream::StreamHome;
use crate::nest::analysis::address::Term;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::passes::Pass;
use crate::nest::passes::counted::count;
use crate::nest::{Access, Id, Kind, LoopHints, LoopId, Memory, Nest, Rewriter, Storage};

pub const PASS: Pass = Pass {
    name: "stream-memories",
    help: "Read or write in order each memory argument that is a stream",
    rewrite: |nest, _| stream_memories(nest),
};

pub const BUFFERING: Pass = Pass {
    name: "buffer-streams",
    help: "Keep a local copy of a memory that is a stream, where no window can hold what is needed",
    rewrite: |nest, _| buffer(nest),
};

/// The most conditions on which it may depend which of several stores happens.
const MOST_CONDITIONS: usize = 10;

/// The stream of each memory that is one, by the memory's position.
fn streams(nest: &Nest) -> impl Iterator<Item = (usize, usize)> {
    nest.streams.iter().enumerate().filter_map(|(stream, own)| {
        let param = own.elements_of?;
        let is_it = |memory: &Memory| {
            matches!(memory.storage, Storage::Argument { position, .. } if position == param)
        };
        Some((nest.memories.iter().position(is_it)?, stream))
    })
}

fn is_output(nest: &Nest, stream: usize) -> bool {
    matches!(nest.streams[stream].home, StreamHome::Output(_))
}

fn stream_memories(nest: &Nest) -> Option<Nest> {
    let transfers = nest.transfers();
    let is_new = |&(_, stream): &(usize, usize)| transfers.keys().all(|end| end.stream != stream);
    let streams =
        Some(Vec::from_iter(streams(nest).filter(is_new))).filter(|all| !all.is_empty())?;
    let nest = &merge_stores(nest);
    let (accesses, footprints) = (nest.accesses(), Footprints::of(nest, &Ranges::of(nest)));
    // The loops that copy, by the node that they go ahead of.
    let (mut plans, mut copies) = (Vec::new(), FxHashMap::<Id, Vec<_>>::default());
    for (memory, stream) in streams {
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

/// Merges stores to one address of a stream that follow each other, as those of an `if` and its
/// `else` do.
fn merge_stores(nest: &Nest) -> Nest {
    let mut runs = FxHashMap::<Id, Vec<Id>>::default();
    let accesses = nest.accesses();
    let is_repeated =
        |&a: &Id, &b: &Id| (nest[a].level, nest[a].address()) == (nest[b].level, nest[b].address());
    for (memory, _) in streams(nest).filter(|&(_, stream)| is_output(nest, stream)) {
        for run in accesses[memory].chunk_by(is_repeated).filter(|run| run.len() > 1) {
            runs.extend(run.iter().map(|&store| (store, Vec::new())));
            runs.insert(run[run.len() - 1], run.into());
        }
    }
    Rewriter::run(nest, |new, id| {
        let Some(run) = runs.get(&id) else { return new.copy(id) };
        let Some((&first, later)) = run.split_first() else { return };
        let (mut predicate, mut data) =
            (new.get(nest[first].predicate()), new.get(nest[first].data()));
        for &store in later {
            let (own, value) = (new.get(nest[store].predicate()), new.get(nest[store].data()));
            (predicate, data) = (new.or(predicate, own), new.select(own, value, data));
        }
        let predicate = if always_holds(new, predicate) { new.flag(true) } else { predicate };
        let (access, address) =
            (Access { part: None, ..nest.access(id) }, new.get(nest[id].address()));
        new.push(Kind::Store { access, predicate, address, data }, 0);
    })
}

/// By its truth table.
fn always_holds(nest: &Nest, predicate: Id) -> bool {
    let (mut gates, mut conditions, mut pending) = (Vec::new(), Vec::new(), vec![predicate]);
    while let Some(id) = pending.pop() {
        let is_gate = nest[id].is_pure() && nest[id].reads().all(|it| nest[it].width == 1);
        let list = if is_gate { &mut gates } else { &mut conditions };
        if !list.contains(&id) {
            list.push(id);
            pending.extend(nest[id].reads().filter(|_| is_gate));
        }
        if conditions.len() > MOST_CONDITIONS || gates.len() > 8 * MOST_CONDITIONS {
            return false;
        }
    }
    gates.sort_unstable();
    (0..1u32 << conditions.len()).all(|row| {
        let given =
            (0..).zip(&conditions).map(|(bit, &id)| (id, Bits::from_bool(row >> bit & 1 == 1)));
        let mut values: FxHashMap<Id, Bits> = given.collect();
        for &id in &gates {
            let applied = nest.applied(id).map(|(operator, operands)| {
                operator.eval(&Vec::from_iter(operands.iter().map(|it| &values[it])), 1)
            });
            values.extend(applied.or(nest.constant(id).cloned()).map(|value| (id, value)));
        }
        values[&predicate].is_one()
    })
}

/// Why a memory that is a stream cannot be a local one, with the access that shows it.
fn obstacle(footprints: &Footprints, accesses: &[Id], is_output: bool) -> Option<(Id, String)> {
    let nest = footprints.nest;
    let own =
        Vec::from_iter(accesses.iter().copied().filter(|&id| nest[id].is_store() == is_output));
    for &id in &own {
        let counts = |term: &Term| matches!(term, Term::Iteration(_));
        let walk = footprints.walk(LoopId::CALLS, id);
        let Some((loops, address)) = walk.filter(|own| own.1.factors.keys().all(counts)) else {
            return Some((id, "its address does not follow from the loops' counters alone".into()));
        };
        let strides = || loops.iter().map(|&level| address.stride(level)).filter(|&own| own != 0);
        if strides().any(|stride| stride < 0) {
            return Some((id, "it moves backwards".into()));
        } else if strides().next() < strides().max() {
            return Some((id, "it moves down columns, and the elements come row by row".into()));
        }
    }
    let (first, memory) = (*own.first()?, nest.memory(own[0]));
    if memory.size().saturating_mul(memory.ty.element.width().into()) > MEMORY_BITS {
        return Some((
            first,
            "no window holds what it needs, and a copy would be too large".into(),
        ));
    }
    let stored = is_output.then(|| footprints.always_stored(LoopId::CALLS, &own))?;
    let missing = stored.map_or(Some(0), |(stored, _)| stored.iter().position(|&it| !it))?;
    Some((first, format!("not every call is sure to store element {missing}")))
}

fn buffer(nest: &Nest) -> Option<Nest> {
    let accesses = nest.accesses();
    let mut left = streams(nest).filter(|&(memory, _)| !accesses[memory].is_empty()).peekable();
    let footprints = left.peek().map(|_| Footprints::of(nest, &Ranges::of(nest)))?;
    let (mut memories, mut moved) = (nest.memories.clone(), FxHashMap::default());
    for (memory, stream) in left {
        let is_copied = |&id: &Id| nest[id].is_store() != is_output(nest, stream);
        if accesses[memory].iter().any(is_copied)
            && obstacle(&footprints, &accesses[memory], is_output(nest, stream)).is_none()
        {
            let Memory { name, span, ty, .. } = &nest.memories[memory];
            moved.insert(memory, memories.len());
            memories.push(Memory::local(
                format!("{name}_copy").into(),
                *span,
                ty.clone(),
                [].into(),
            ));
        }
    }
    (!moved.is_empty()).then(|| {
        Rewriter::run_with(nest, memories, |new, id| {
            let Some((access, &memory)) =
                nest[id].access().and_then(|own| Some((own, moved.get(&own.memory)?)))
            else {
                return new.copy(id);
            };
            let address = new.get(nest[id].address());
            let value = new.access_as(id, Access { memory, ..access }, address);
            new.set(id, value);
        })
    })
}

/// Refuses a nest that still loads or stores a memory which is a stream.
pub fn check(nest: &Nest) -> Result<(), Diagnostic> {
    let (accesses, transfers) = (nest.accesses(), nest.transfers());
    for (memory, stream) in streams(nest) {
        let (own, is_output) = (&accesses[memory], is_output(nest, stream));
        if own.is_empty() && transfers.keys().any(|end| end.stream == stream) {
            continue;
        }
        let found = obstacle(&Footprints::of(nest, &Ranges::of(nest)), own, is_output);
        let Memory { name, span, .. } = &nest.memories[memory];
        let (name, kind) = (excerpt(name), if is_output { "store" } else { "load" });
        let (span, message) = match found {
            Some((id, why)) => {
                (nest[id].span, format!("this {kind} cannot be brought into order: {why}"))
            }
            None => (*span, "no store to it is ever reached".into()),
        };
        let help = format!(
            "a stream carries each element once, in order; choose a RAM, as with --memory {name}={}",
            MemoryKind::Dual.name()
        );
        return Err(
            Diagnostic::error(span, format!("`{name}` is a stream, but {message}")).with_help(help)
        );
    }
    Ok(())
}
