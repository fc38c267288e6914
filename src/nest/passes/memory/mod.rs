//! The passes that fit accesses to the ports of RAMs. First a loop makes fewer accesses, and then
//! a local memory gets more ports. None touches a memory behind channels.

pub mod bank;
pub mod bypass;
mod copies;
mod either;
pub mod exclusive;
mod forms;
pub mod overwrite;
pub mod partition;
pub mod promote;
pub mod registers;
pub mod replicate;
pub mod split;
pub mod tables;
pub mod window;

use std::collections::BTreeSet;

use crate::base::operator::Predicate;
use crate::nest::{Access, Id, LoopId, Nest, Rewriter};
use crate::target::{Area, Spending, Target};

/// How many earlier accesses one looks at for another to combine with.
const MOST_SEARCHED: usize = 32;
/// The LUTs of any design's handshakes and loop control.
const CONTROL_LUTS: f64 = 200.0;
/// What a flip-flop is worth in LUTs.
const FLIP_FLOP_LUTS: f64 = 0.25;
/// What a block RAM is worth in LUTs.
const BLOCK_LUTS: f64 = 100.0;
/// How much more a cycle weighs by which a loop misses the interval that a directive asks for.
const MISSED_INTERVAL: f64 = 1000.0;
/// Values are not narrowed yet, and few stay wider than this.
const USUAL_WIDTH: u32 = 32;

/// The accesses of each RAM, in program order.
fn ram_accesses(nest: &Nest) -> impl Iterator<Item = Vec<Id>> {
    let is_ram = |accesses: &Vec<Id>| accesses.first().is_some_and(|&id| nest.memory(id).is_ram());
    nest.accesses().into_iter().filter(is_ram)
}

/// `changed`, unless a load from channels has lost its last reader there. Its port would vanish
/// from the module.
fn keeping_channels(nest: &Nest, changed: Nest) -> Option<Nest> {
    let ports = |nest: &Nest| -> BTreeSet<(usize, u32)> {
        let loads = nest.ids().filter(|&id| nest[id].is_load() && !nest.memory(id).is_ram());
        loads.map(|id| (nest.access(id).memory, nest.access(id).port)).collect()
    };
    (ports(nest) == ports(&changed)).then_some(changed)
}

/// A rough size of the whole design, to weigh what a rewrite adds against.
fn rough_luts(nest: &Nest, target: &Target) -> f64 {
    let is_logic = |&id: &Id| nest.applied(id).is_some_and(|(operator, _)| !operator.is_wiring());
    let bits = nest.ids().filter(is_logic).map(|id| f64::from(nest[id].width.min(USUAL_WIDTH)));
    match target.spending {
        Spending::Least => 0.0,
        Spending::Balanced => CONTROL_LUTS + bits.sum::<f64>(),
        Spending::UpTo(budget) => (CONTROL_LUTS + bits.sum::<f64>()).max(budget.luts as f64),
    }
}

/// What an area is worth in LUTs, without its DSP blocks.
pub fn luts_of(area: Area) -> f64 {
    area.luts as f64 + area.block_rams as f64 * BLOCK_LUTS + area.flip_flops as f64 * FLIP_FLOP_LUTS
}

/// The weight of the cycles of a loop that takes `cycles` for an iteration.
fn urgency(nest: &Nest, level: LoopId, cycles: usize) -> f64 {
    let wish = nest[level].hints.wishes.interval;
    if wish.is_some_and(|wish| cycles > wish.value as usize) { MISSED_INTERVAL } else { 1.0 }
}

/// The address of an old access in the new nest, in the bits that its memory reads.
fn short_address(new: &mut Rewriter, access: Id) -> Id {
    let (address, width) =
        (new.get(new.old[access].address()), new.old.memory(access).address_width());
    new.resize(address, width, false)
}

/// The one of `words` that the old `load` addresses.
fn select_word(new: &mut Rewriter, load: Id, mut words: Vec<Id>) -> Id {
    let (address, mut position) = (short_address(new, load), 0);
    while words.len() > 1 {
        let bit = new.extract(address, position, 1);
        let pick = |pair: &[Id]| new.select(bit, pair[pair.len() - 1], pair[0]);
        (words, position) = (words.chunks(2).map(pick).collect(), position + 1);
    }
    words[0]
}

/// Whether the old `store` writes the element that the old `access` names.
fn hits(new: &mut Rewriter, store: Id, access: Id) -> Id {
    let [stored, other] = [store, access].map(|id| short_address(new, id));
    let (equal, predicate) =
        (new.compare(Predicate::Eq, stored, other), new.get(new.old[store].predicate()));
    new.and(predicate, equal)
}

/// The identity of one access that stands for all of `group`.
fn merged_access(nest: &Nest, group: &[Id]) -> Access {
    let first = nest.access(group[0]);
    let part = first.part.filter(|_| group.iter().all(|&id| nest.access(id).part == first.part));
    Access { part, ..first }
}
