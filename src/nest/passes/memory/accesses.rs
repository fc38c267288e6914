//! Finds the accesses of RAMs, and builds what stands for one that a pass removes.

use std::collections::BTreeSet;

use crate::base::operator::Predicate;
use crate::nest::{Access, Id, Nest, Rewriter};

/// How many earlier accesses one looks at for another to combine with.
pub const MOST_SEARCHED: usize = 32;

/// The accesses of each RAM, in program order.
pub fn ram_accesses(nest: &Nest) -> impl Iterator<Item = Vec<Id>> {
    let is_ram = |accesses: &Vec<Id>| accesses.first().is_some_and(|&id| nest.memory(id).is_ram());
    nest.accesses().into_iter().filter(is_ram)
}

/// `changed`, unless a load from channels has lost its last reader there. Its port would vanish
/// from the module.
pub fn keeping_channels(nest: &Nest, changed: Nest) -> Option<Nest> {
    let ports = |nest: &Nest| -> BTreeSet<(usize, u32)> {
        let loads = nest.ids().filter(|&id| nest[id].is_load() && !nest.memory(id).is_ram());
        loads.map(|id| (nest.access(id).memory, nest.access(id).port)).collect()
    };
    (ports(nest) == ports(&changed)).then_some(changed)
}

/// The address of an old access in the new nest, in the bits that its memory reads.
pub fn short_address(new: &mut Rewriter, access: Id) -> Id {
    let (address, width) =
        (new.get(new.old[access].address()), new.old.memory(access).address_width());
    new.resize(address, width, false)
}

/// The one of `words` that the old `load` addresses.
pub fn select_word(new: &mut Rewriter, load: Id, mut words: Vec<Id>) -> Id {
    let (address, mut position) = (short_address(new, load), 0);
    while words.len() > 1 {
        let bit = new.extract(address, position, 1);
        let pick = |pair: &[Id]| new.select(bit, pair[pair.len() - 1], pair[0]);
        (words, position) = (words.chunks(2).map(pick).collect(), position + 1);
    }
    words[0]
}

/// Whether the old `store` writes the element that the old `access` names.
pub fn hits(new: &mut Rewriter, store: Id, access: Id) -> Id {
    let [stored, other] = [store, access].map(|id| short_address(new, id));
    let (equal, predicate) =
        (new.compare(Predicate::Eq, stored, other), new.get(new.old[store].predicate()));
    new.and(predicate, equal)
}

/// The identity of one access that stands for all of `group`.
pub fn merged_access(nest: &Nest, group: &[Id]) -> Access {
    let first = nest.access(group[0]);
    let part = first.part.filter(|_| group.iter().all(|&id| nest.access(id).part == first.part));
    Access { part, ..first }
}
