//! A memory argument that is a stream, and that fusion has not made a window of, becomes a local
//! copy if its accesses move forwards. Any other is refused.
//!
//! ```text
//! for i: a[i] = read @a        for i: a_copy[i] = read @a
//! for i: f(a[i], a[0])    =>   for i: f(a_copy[i], a_copy[0])
//! ```

use rustc_hash::FxHashMap;

use super::footprint::Footprints;
use super::ports::{is_output, streams};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::MEMORY_BITS;
use crate::base::memory::MemoryKind;
use crate::nest::analysis::address::Term;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::passes::Pass;
use crate::nest::{Access, Id, LoopId, Memory, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "buffer-streams",
    help: "Keep a local copy of a memory that is a stream, where no window can hold what is needed",
    rewrite: |nest, _| buffer(nest),
};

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
