//! Register promotion: an element that an innermost loop updates in place stays in a register, and
//! is stored once, behind the loop. That leaves the RAM's ports to the loops around it.
//!
//! ```text
//! loop                          first = load m[a]
//!   x = load m[a]               loop
//!   store m[a], x + y     =>      x = phi first, x + y
//!                               store m[a], x + y
//! ```

use rustc_hash::FxHashMap;

use super::accesses::ram_accesses;
use crate::nest::passes::Pass;
use crate::nest::passes::queries::is_plain_innermost;
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "promote-elements",
    help: "Keep in a register the one element of a RAM that a loop updates",
    rewrite: |nest, _| promote(nest),
};

/// All that one loop does to one memory.
struct Element {
    first: Id,
    last_store: Id,
}

/// An element in the new nest.
#[derive(Clone, Copy)]
struct Register {
    /// Absent if each iteration stores before it loads.
    phi: Option<Id>,
    /// What the element holds at this point of the iteration.
    value: Option<Id>,
}

fn promote(nest: &Nest) -> Option<Nest> {
    let mut elements = FxHashMap::<LoopId, Vec<Element>>::default();
    for accesses in ram_accesses(nest) {
        for own in accesses.chunk_by(|&a, &b| nest[a].level == nest[b].level) {
            if let Some(element) = Element::of(nest, own) {
                elements.entry(nest[element.first].level).or_default().push(element);
            }
        }
    }
    // A store must not move past a wait for a late input.
    elements.retain(|&level, _| !nest.body(level).any(|id| nest[id].is_await()));
    let mut registers = FxHashMap::<usize, Register>::default();
    Rewriter::run_if(!elements.is_empty(), nest, |new, id| {
        let Some(elements) = elements.get(&nest[id].level) else { return new.copy(id) };
        let register = nest[id].access().and_then(|access| registers.get_mut(&access.memory));
        match (&nest[id].kind, register) {
            (Kind::Enter { .. }, _) => {
                let firsts: Vec<Option<Id>> =
                    elements.iter().map(|element| element.load(new)).collect();
                new.copy(id);
                for (element, first) in elements.iter().zip(firsts) {
                    let phi = first.map(|first| new.phi_from(first));
                    registers
                        .insert(nest.access(element.first).memory, Register { phi, value: phi });
                }
            }
            (Kind::Load { .. }, Some(register)) => {
                new.set(id, register.value.expect("a phi or a store comes before each load"))
            }
            (&Kind::Store { data, .. }, Some(register)) => register.value = Some(new.get(data)),
            (Kind::Repeat { .. }, _) => {
                for (phi, value) in registers.drain().filter_map(|(_, at)| at.phi.zip(at.value)) {
                    new.set_next(phi, value);
                }
                new.copy(id);
                elements.iter().for_each(|element| new.copy(element.last_store));
            }
            _ => new.copy(id),
        }
    })
}

impl Element {
    /// `accesses` follow each other in one loop. Each must name the same element in every iteration.
    fn of(nest: &Nest, accesses: &[Id]) -> Option<Self> {
        let (first, level) = (accesses[0], nest[accesses[0]].level);
        let operands = |id: Id| [nest[id].predicate(), nest[id].address()];
        let qualifies = is_plain_innermost(nest, level)
            && operands(first).iter().all(|&operand| nest.is_invariant(operand, level))
            && accesses.iter().all(|&id| operands(id) == operands(first));
        let last_store = accesses.iter().rfind(|&&id| qualifies && nest[id].is_store())?;
        Some(Self { first, last_store: *last_store })
    }

    /// The element ahead of the loop, if the loop reads it before it writes it.
    fn load(&self, new: &mut Rewriter) -> Option<Id> {
        new.old[self.first].is_load().then(|| {
            new.copy(self.first);
            new.get(self.first)
        })
    }
}
