//! Scalar replacement of arrays: a local memory becomes one value for each element, once unrolling
//! has made its addresses constants. A constant address into a table gives a constant.
//!
//! ```text
//! loop                           loop
//!   x = load m[0]                  m0 = phi .., y
//!   store m[1], x         =>       m1 = phi .., m0
//!   store m[0], y
//! ```
//!
//! An address that is still computed, as in a loop that fills the array, selects among all elements.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::accesses::{select_word, short_address};
use super::partition::is_complete;
use crate::base::bits::Bits;
use crate::base::operator::Predicate;
use crate::nest::analysis::pressure::Pressure;
use crate::nest::passes::{Pass, simplify_loops};
use crate::nest::{Id, LoopId, Memory, Nest, Rewriter, Storage};

pub const PASS: Pass = Pass {
    name: "promote-arrays",
    help: "Keep in registers a local array whose addresses are constants where it counts",
    rewrite: |nest, _| simplify_loops::in_turns_with(nest, promote),
};

/// The most selects of a word that the computed addresses of one memory may take: where its
/// constant ones are short of ports, and where a directive asks for registers.
const MOST_SELECTS: u64 = 256;
const MOST_WISHED_SELECTS: u64 = 1 << 14;

/// A memory's position, and an address in it.
type Element = (usize, u64);

fn promote(nest: &Nest) -> Option<Nest> {
    let (all, mut memories) = (nest.accesses(), nest.memories.clone());
    let is_local_constant = |&id: &Id| nest.memory(id).is_local() && fixed(nest, id).is_some();
    if !all.iter().flatten().any(is_local_constant) && !memories.iter().any(is_complete) {
        return None;
    }
    let pressure = Pressure::of(nest);
    let is_table = Vec::from_iter(all.iter().map(|own| own.iter().all(|&id| nest[id].is_load())));
    let promoted =
        Vec::from_iter(memories.iter().zip(&all).map(|(m, own)| gains(&pressure, nest, m, own)));
    let is_replaced = |id: Id| {
        nest[id].access().is_some_and(|access| {
            promoted[access.memory] || is_table[access.memory] && is_local_constant(&id)
        })
    };
    let is_wished =
        |(memory, &promoted): (&Memory, &bool)| promoted && !memory.partitions.is_empty();
    if !nest.ids().any(is_replaced) && !memories.iter().zip(&promoted).any(is_wished) {
        return None;
    }
    memories
        .iter_mut()
        .zip(&promoted)
        .filter(|own| *own.1)
        .for_each(|own| own.0.partitions.clear());

    // By loop, the elements that it or an inner loop may store.
    let mut stored = vec![BTreeSet::<Element>::new(); nest.loops.len()];
    for id in nest.ids().filter(|&id| nest[id].is_store() && is_replaced(id)) {
        let memory = nest.access(id).memory;
        for address in reached(nest, id) {
            let mut around = nest.ancestors(nest[id].level);
            around.all(|level| stored[level.index()].insert((memory, address)));
        }
    }
    let mut registers = Registers { values: FxHashMap::default(), phis: BTreeMap::new() };
    let calls = &nest[LoopId::CALLS];
    Some(Rewriter::run_with(nest, memories, |new, id| {
        let level = nest[id].level;
        if id.index() == calls.enter.index() + 1 {
            registers.open(new, LoopId::CALLS, &stored[0]);
        }
        if nest[id].is_repeat() {
            registers.close(new, level);
        }
        match is_replaced(id) {
            true if nest[id].is_load() => registers.load(new, id),
            true => registers.store(new, id),
            false => new.copy(id),
        }
        if nest[id].is_enter() {
            registers.open(new, level, &stored[level.index()]);
        }
        if id.index() + 1 == calls.repeat.index() {
            registers.close(new, LoopId::CALLS);
        }
    }))
}

/// The address of an access, if it is a constant in range.
fn fixed(nest: &Nest, access: Id) -> Option<u64> {
    let address = nest.constant(nest[access].address())?.to_u64();
    address.filter(|&address| address < nest.memory(access).size())
}

/// The elements that an access may reach. With a constant address out of range it never happens.
fn reached(nest: &Nest, access: Id) -> Range<u64> {
    match nest.constant(nest[access].address()) {
        Some(_) => fixed(nest, access).map_or(0..0, |at| at..at + 1),
        None => 0..nest.memory(access).size(),
    }
}

fn gains(pressure: &Pressure, nest: &Nest, memory: &Memory, accesses: &[Id]) -> bool {
    let is_computed = |id: Id| nest.constant(nest[id].address()).is_none();
    let computed = accesses.iter().filter(|&&id| is_computed(id)).count() as u64;
    let selects = computed.saturating_mul(memory.size());
    let is_crowded = |&id: &Id| !is_computed(id) && pressure.is_bottleneck(nest, id);
    let is_written = accesses.iter().any(|&id| nest[id].is_store());
    memory.is_local()
        && memory.size() > 0
        && (is_written && computed == 0 && memory.size() > 1
            || is_written && selects <= MOST_SELECTS && accesses.iter().any(is_crowded)
            || is_complete(memory) && selects <= MOST_WISHED_SELECTS)
}

struct Registers {
    /// What each element holds at this point, unless it has its initial value.
    values: FxHashMap<Element, Id>,
    /// Of each open loop.
    phis: BTreeMap<LoopId, Vec<(Element, Id)>>,
}

impl Registers {
    fn value(&self, new: &mut Rewriter, element @ (memory, address): Element) -> Id {
        self.values.get(&element).copied().unwrap_or_else(|| {
            let memory = &new.old.memories[memory];
            let Storage::Local { contents } = &memory.storage else { unreachable!("it is local") };
            let zero = || Bits::zero(memory.ty.element.width());
            new.bits(contents.get(address as usize).cloned().unwrap_or_else(zero))
        })
    }

    fn open(&mut self, new: &mut Rewriter, level: LoopId, stored: &BTreeSet<Element>) {
        let mut phis = Vec::new();
        for &element in stored {
            let first = self.value(new, element);
            let (phi, name) = (new.phi_from(first), &new.old.memories[element.0].name);
            new.name(phi, Some(&format!("{name}_{}", element.1).into()));
            self.values.insert(element, phi);
            phis.push((element, phi));
        }
        self.phis.insert(level, phis);
    }

    fn close(&mut self, new: &mut Rewriter, level: LoopId) {
        for (element, phi) in self.phis.remove(&level).unwrap_or_default() {
            new.set_next(phi, self.values[&element]);
        }
    }

    fn load(&self, new: &mut Rewriter, id: Id) {
        let (nest, memory) = (new.old, new.old.access(id).memory);
        // For a load that never happens, any element will do.
        let reached = Some(reached(nest, id)).filter(|all| !all.is_empty()).unwrap_or(0..1);
        let words = Vec::from_iter(reached.map(|at| self.value(new, (memory, at))));
        let word = select_word(new, id, words);
        new.set(id, word);
    }

    fn store(&mut self, new: &mut Rewriter, id: Id) {
        let (nest, memory) = (new.old, new.old.access(id).memory);
        let [predicate, data] = [nest[id].predicate(), nest[id].data()].map(|old| new.get(old));
        let address = short_address(new, id);
        for at in reached(nest, id) {
            let here = new.number(nest.memory(id).address_width(), at.into());
            let is_here = new.compare(Predicate::Eq, address, here);
            let (hit, old) = (new.and(predicate, is_here), self.value(new, (memory, at)));
            self.values.insert((memory, at), new.select(hit, data, old));
        }
    }
}
