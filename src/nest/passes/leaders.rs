//! Carries an element along with its index, as in a search for the position of the least.
//!
//! The index only ever moves to an element that the loop has just loaded. Loading it again would
//! put the memory on the recurrence.

use std::collections::BTreeMap;

use crate::base::operator::Operator::*;
use crate::nest::analysis::dependence::MOST_ACCESSES;
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter};

/// A load whose address is a phi.
struct Leader {
    load: Id,
    index: Id,
    /// The load of the element that the index may move to.
    rival: Id,
    /// What decides, and its value when the index moves.
    condition: Id,
    moves: bool,
}

/// Nothing if no load qualifies.
pub fn carry(nest: &Nest) -> Option<Nest> {
    let mut leaders = BTreeMap::<LoopId, Vec<Leader>>::new();
    for accesses in nest.accesses().iter().filter(|accesses| accesses.len() <= MOST_ACCESSES) {
        for leader in accesses.iter().filter_map(|&load| Leader::at(nest, load, accesses)) {
            leaders.entry(nest[leader.load].level).or_default().push(leader);
        }
    }
    Rewriter::run_if(!leaders.is_empty(), nest, |new, id| {
        let Some(leaders) = leaders.get(&nest[id].level) else { return new.copy(id) };
        match nest[id].kind {
            Kind::Enter { .. } => {
                let firsts: Vec<Id> = leaders.iter().map(|leader| leader.load_first(new)).collect();
                new.copy(id);
                for (leader, first) in leaders.iter().zip(firsts) {
                    let element = new.phi_from(first);
                    new.set(leader.load, element);
                }
            }
            Kind::Repeat { .. } => {
                leaders.iter().for_each(|leader| leader.close(new));
                new.copy(id);
            }
            Kind::Load { .. } if leaders.iter().any(|leader| leader.load == id) => {}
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

impl Leader {
    fn at(nest: &Nest, load: Id, accesses: &[Id]) -> Option<Self> {
        let uncast = |value: Id| uncast(nest, value, nest.memory(load).address_width());
        let (index, level) = (uncast(nest[load].address()), nest[load].level);
        let qualifies = nest[index].is_phi()
            && nest[index].level == level
            && nest[index].first().is_some()
            && level != LoopId::CALLS
            && nest.is_invariant(nest[load].predicate(), level)
            && !accesses.iter().any(|&other| nest[other].is_store() && nest.contains(level, other));
        let next = qualifies.then(|| nest[index].next())?;
        let (target, condition, moves) = match nest.applied(next)? {
            (Select, &[condition, target, kept]) if kept == index => (target, condition, true),
            (Select, &[condition, kept, target]) if kept == index => (target, condition, false),
            _ => return None,
        };
        let rival = accesses.iter().copied().find(|&rival| {
            nest[rival].level == level
                && uncast(nest[rival].address()) == uncast(target)
                && nest.implies(nest[load].predicate(), nest[rival].predicate())
        })?;
        Some(Self { load, index, rival, condition, moves })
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
        let [element, rival, condition] =
            [self.load, self.rival, self.condition].map(|old| new.get(old));
        let (set, clear) = if self.moves { (rival, element) } else { (element, rival) };
        let next = new.select(condition, set, clear);
        new.set_next(element, next);
    }
}
