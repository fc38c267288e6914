//! Scalar replacement: carries an element in a phi beside its index, as in a search for the
//! position of the least.
//!
//! ```text
//! loop {                          =>  %first = load @a[0]
//!   %best = phi 0, next %b            loop {
//!   %x = load @a[%i]                    %best = phi 0, next %b
//!   %y = load @a[%best]                 %y = phi %first, next %z
//!   %b = select %less, %i, %best        %x = load @a[%i]
//! } while %more                         %b = select %less, %i, %best
//!                                       %z = select %less, %x, %y
//!                                     } while %more
//! ```
//!
//! The index only ever moves to an element that the loop has just loaded. Loading it again would
//! put the memory on the recurrence.

use std::collections::BTreeMap;

use super::pass::Pass;
use super::queries::ConditionalUpdate;
use crate::base::operator::Operator::*;
use crate::nest::analysis::dependence::MOST_PAIRED;
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "scalar-replace",
    help: "Carry an element in a phi beside its index, as in a search for the least",
    rewrite: |nest, _| carry(nest),
};

/// A load whose address is the phi `index`.
struct Element {
    load: Id,
    index: Id,
    /// The load of the element that the index may move to.
    candidate: Id,
    /// When the index moves, and where to.
    update: ConditionalUpdate,
}

fn carry(nest: &Nest) -> Option<Nest> {
    let mut carried = BTreeMap::<LoopId, Vec<Element>>::new();
    for (level, accesses) in
        nest.accesses_within_loops().filter(|(_, all)| all.len() <= MOST_PAIRED)
    {
        let own = accesses.iter().filter(|&&id| nest[id].level == level);
        for element in own.filter_map(|&load| Element::at(nest, load, &accesses)) {
            carried.entry(nest[element.load].level).or_default().push(element);
        }
    }
    Rewriter::run_if(!carried.is_empty(), nest, |new, id| {
        let Some(carried) = carried.get(&nest[id].level) else { return new.copy(id) };
        match nest[id].kind {
            Kind::Enter { .. } => {
                let firsts: Vec<Id> =
                    carried.iter().map(|element| element.load_first(new)).collect();
                new.copy(id);
                for (element, first) in carried.iter().zip(firsts) {
                    let phi = new.phi_from(first);
                    new.set(element.load, phi);
                }
            }
            Kind::Repeat { .. } => {
                carried.iter().for_each(|element| element.close(new));
                new.copy(id);
            }
            Kind::Load { .. } if carried.iter().any(|element| element.load == id) => {}
            _ => new.copy(id),
        }
    })
}

/// `value` without the casts that leave its low `bits` as they are.
fn uncast(nest: &Nest, mut value: Id, bits: u32) -> Id {
    while let Some((ZeroExtend | SignExtend | Extract { low: 0 }, &[inner])) = nest.applied(value)
        && nest[value].width.min(nest[inner].width) >= bits
    {
        value = inner;
    }
    value
}

impl Element {
    fn at(nest: &Nest, load: Id, accesses: &[Id]) -> Option<Self> {
        let uncast = |value: Id| uncast(nest, value, nest.memory(load).address_width());
        let (index, level) = (uncast(nest[load].address()), nest[load].level);
        let qualifies = nest[index].is_phi()
            && nest[index].level == level
            && nest[index].first().is_some()
            && level != LoopId::CALLS
            && nest.is_invariant(nest[load].predicate(), level)
            && !accesses.iter().any(|&other| nest[other].is_store() && nest.contains(level, other));
        let update = qualifies.then(|| ConditionalUpdate::of(nest, index))??;
        let candidate = accesses.iter().copied().find(|&candidate| {
            nest[candidate].level == level
                && uncast(nest[candidate].address()) == uncast(update.value)
                && nest.implies(nest[load].predicate(), nest[candidate].predicate())
        })?;
        Some(Self { load, index, candidate, update })
    }

    fn load_first(&self, new: &mut Rewriter) -> Id {
        let (nest, first) = (new.old, new.first_of(self.index));
        let predicate = new.get(nest[self.load].predicate());
        new.span = nest[self.load].span;
        // The loop may truncate the index, so its high bits need not be in range.
        let address = new.resize(first, nest.memory(self.load).address_width(), false);
        new.access_like(self.load, predicate, address)
    }

    fn close(&self, new: &mut Rewriter) {
        let [element, candidate, condition] =
            [self.load, self.candidate, self.update.condition].map(|old| new.get(old));
        let (set, clear) =
            if self.update.when { (candidate, element) } else { (element, candidate) };
        let next = new.select(condition, set, clear);
        new.set_next(element, next);
    }
}
