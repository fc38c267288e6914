//! Reads a small table into registers ahead of a long loop whose recurrence goes through it. A
//! lookup then takes a few selects, where the RAM took two or three cycles.
//!
//! ```text
//! loop {                      t0 = load m[0], t1 = load m[1]
//!   s = phi .., x       =>    loop {
//!   x = load m[s]               s = phi .., x
//!                               x = select s, t1, t0
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::accesses::{keeping_channels, ram_accesses, select_word};
use crate::nest::analysis::frequency::likely_trips;
use crate::nest::analysis::pressure::expected_trips;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::passes::Pass;
use crate::nest::{Access, Id, Kind, LoopId, Nest, Rewriter};
use crate::target::Spending;

pub const PASS: Pass = Pass {
    name: "cache-tables",
    help: "Read a small RAM into registers ahead of a loop whose recurrence goes through it",
    rewrite: |nest, target| match target.spending {
        Spending::Least => None,
        Spending::Balanced | Spending::UpTo(_) => cache(nest),
    },
};

const MOST_WORDS: u64 = 16;
const MOST_BITS: u64 = 256;
/// The lookups for each word that make up for reading the table.
const FEWEST_LOOKUPS: f64 = 8.0;

fn cache(nest: &Nest) -> Option<Nest> {
    let is_small = |accesses: &Vec<Id>| {
        let memory = nest.memory(accesses[0]);
        memory.size() <= MOST_WORDS
            && memory.size() * u64::from(memory.ty.element.width()) <= MOST_BITS
    };
    let small = Vec::from_iter(ram_accesses(nest).filter(is_small));
    if small.is_empty() {
        return None;
    }
    let (ranges, recurrent) = (Ranges::of(nest), on_recurrences(nest));
    // By loop and memory, a load that the table is read for.
    let mut tables = BTreeMap::<(LoopId, usize), Id>::new();
    let mut homes = FxHashMap::default();
    for accesses in small {
        let (stores, loads): (Vec<Id>, Vec<Id>) =
            accesses.iter().partition(|&&id| nest[id].is_store());
        let is_unchanged = |&level: &LoopId| {
            let first = stores.get(stores.partition_point(|&store| store < nest[level].enter));
            level != LoopId::CALLS && first.is_none_or(|&store| store > nest[level].repeat)
        };
        for load in loads {
            let around = Vec::from_iter(nest.ancestors(nest[load].level).take_while(is_unchanged));
            let Some(&outermost) = around.last() else { continue };
            let trips = |&level: &LoopId| {
                likely_trips(nest, level)
                    .map_or_else(|| expected_trips(&ranges, level), |n| n as f64)
            };
            let lookups: f64 = around.iter().map(trips).product();
            let table = (outermost, nest.access(load).memory);
            homes.insert(load, table);
            if recurrent[load.index()]
                && !nest.is_invariant(nest[load].address(), nest[load].level)
                && lookups >= FEWEST_LOOKUPS * nest.memory(load).size() as f64
            {
                tables.insert(table, load);
            }
        }
    }
    let mut words = FxHashMap::<(LoopId, usize), Vec<Id>>::default();
    let cached = Rewriter::run_if(!tables.is_empty(), nest, |new, id| {
        let level = nest[id].level;
        if nest[id].is_enter() {
            for (&table, &load) in tables.range((level, 0)..=(level, usize::MAX)) {
                words.insert(table, read_all(new, load, level));
            }
        }
        match homes.get(&id).and_then(|table| words.get(table)) {
            Some(words) => {
                let word = select_word(new, id, words.clone());
                new.set(id, word);
            }
            None => new.copy(id),
        }
    });
    keeping_channels(nest, cached?)
}

/// Every word of the memory of `load`, if `level` is entered.
fn read_all(new: &mut Rewriter, load: Id, level: LoopId) -> Vec<Id> {
    let (nest, memory) = (new.old, new.old.memory(load));
    let predicate = new.get(nest.guard(level));
    let read = |at: u64| {
        let access = new.new_access(Access { part: None, ..nest.access(load) });
        let address = new.number(memory.address_width(), at.into());
        new.push(Kind::Load { access, predicate, address }, nest[load].width)
    };
    (0..memory.size()).map(read).collect()
}
