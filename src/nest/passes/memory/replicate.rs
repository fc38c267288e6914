//! Gives a busy local memory more ports: marks it for banking, or copies it, whichever costs less.
//! Every copy takes every store, and its share of each loop's loads.
//!
//! ```text
//! store m[a], v                  store m0[a], v;  store m1[a], v
//! x = load m[b]                  x = load m0[b]
//! y = load m[c]           =>     y = load m1[c]
//! ```

use rustc_hash::FxHashMap;

use super::bank::{Group, one_bank, plan};
use super::copies::Copies;
use super::forms::{Demand, choose, crowded};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::dependence::Dependence;
use crate::nest::passes::Pass;
use crate::nest::{Access, Id, LoopId, Memory, Nest, Rewriter, Storage};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "replicate-memories",
    help: "Copy a busy local memory, or choose its banks",
    rewrite: |nest, target| Some(replicate(nest, &[], target)?.0),
};

/// The numbers of banks and of copies that are tried.
const COUNTS: [u32; 11] = [2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 32];
/// The LUTs, for each bit of an address, that find its bank by counting and by dividing.
const COUNTING_LUTS: f64 = 2.0;
const DIVIDING_LUTS: f64 = 10.0;

#[derive(Clone, Copy)]
enum Form {
    Whole,
    Banks(u32),
    Copies(u32),
}

/// The new nest, and what `dependences` are there.
pub fn replicate(
    nest: &Nest,
    dependences: &[Dependence],
    target: &Target,
) -> Option<(Nest, Vec<Dependence>)> {
    let crowded = Some(crowded(nest)).filter(|all| !all.is_empty())?;
    let (aliasing, turns) = (Aliasing::of(nest), turns(nest));
    let forms_of = |accesses: &Vec<Id>| -> (Vec<Form>, Vec<Demand>) {
        let counts = COUNTS.into_iter().filter(|&count| count as usize <= accesses.len());
        let banks =
            counts.clone().filter(|&count| u64::from(count) <= nest.memory(accesses[0]).size());
        let banks =
            banks.map(|count| (Form::Banks(count), banked(&aliasing, target, accesses, count)));
        let most_loads =
            accesses.iter().filter_map(|id| turns.get(id)).max().map_or(0, |last| last + 1);
        let is_local = nest.memory(accesses[0]).is_local();
        let copies = counts.filter(|&count| is_local && count <= most_loads);
        let copies = copies
            .map(|count| (Form::Copies(count), copied(nest, target, accesses, &turns, count)));
        [(Form::Whole, Demand::of(nest, target, accesses))]
            .into_iter()
            .chain(banks)
            .chain(copies)
            .unzip()
    };
    let (forms, demands): (Vec<_>, Vec<_>) = crowded.iter().map(forms_of).unzip();
    let chosen = choose(&aliasing, &demands);
    if chosen.iter().all(|&form| form == 0) {
        return None;
    }

    let (mut memories, mut homes) =
        (nest.memories.clone(), FxHashMap::<usize, Vec<usize>>::default());
    for ((accesses, forms), form) in crowded.iter().zip(forms).zip(chosen) {
        let (position, whole) = (nest.access(accesses[0]).memory, nest.memory(accesses[0]));
        match forms[form] {
            Form::Whole => {}
            Form::Banks(count) => memories[position].interface.banks = count,
            Form::Copies(count) => {
                homes.insert(
                    position,
                    [position].into_iter().chain(memories.len()..).take(count as usize).collect(),
                );
                let copy = |number| Memory {
                    name: format!("{}_copy{number}", whole.name).into(),
                    ..whole.clone()
                };
                memories.extend((1..count).map(copy));
            }
        }
    }
    let mut copies = Copies::default();
    let replicated = Rewriter::run_with(nest, memories, |new, id| {
        let Some(homes) = nest[id].access().and_then(|access| homes.get(&access.memory)) else {
            return new.copy(id);
        };
        let own = turns.get(&id).map(|&turn| turn as usize % homes.len());
        let copy = |&memory: &usize| {
            let (access, address) =
                (new.new_access(Access { memory, ..nest.access(id) }), new.get(nest[id].address()));
            let value = new.access_as(id, access, address);
            new.set(id, value);
            access
        };
        copies.record(
            nest,
            id,
            own.map_or(&homes[..], |own| &homes[own..=own]).iter().map(copy).collect(),
        );
    });
    Some((replicated, copies.carry_over(dependences)))
}

/// Numbers the loads of each memory in each loop. They take the copies in turn.
fn turns(nest: &Nest) -> FxHashMap<Id, u32> {
    let mut counts = FxHashMap::<(usize, LoopId), u32>::default();
    let turn = |id: Id| {
        let count = counts.entry((nest.access(id).memory, nest[id].level)).or_default();
        (id, std::mem::replace(count, *count + 1))
    };
    nest.ids().filter(|&id| nest[id].is_load()).map(turn).collect()
}

fn copied<'a>(
    nest: &'a Nest,
    target: &'a Target,
    accesses: &[Id],
    turns: &FxHashMap<Id, u32>,
    copies: u32,
) -> Demand<'a> {
    let mut demand = Demand::none(nest, target);
    for copy in 0..copies {
        let own =
            accesses.iter().filter(|id| turns.get(id).is_none_or(|turn| turn % copies == copy));
        demand.add(nest.memory(accesses[0]), own.copied());
    }
    // A store's address and data are selected at the port of each copy.
    let stores = accesses.iter().filter(|&&id| nest[id].is_store()).count().saturating_sub(1);
    let memory = nest.memory(accesses[0]);
    demand.luts += f64::from((memory.address_width() + memory.ty.element.width()) * (copies - 1))
        * stores as f64
        / 2.0;
    demand
}

fn banked<'a>(
    aliasing: &Aliasing<'a>,
    target: &'a Target,
    accesses: &[Id],
    banks: u32,
) -> Demand<'a> {
    let (nest, mut reaching) = (aliasing.nest, vec![Vec::new(); banks as usize]);
    let (whole, mut demand) = (nest.memory(accesses[0]), Demand::none(nest, target));
    for group in plan(aliasing, accesses, banks, |_| false) {
        group.reached().for_each(|bank| reaching[bank as usize].push(group.members[0]));
        demand.luts += steering_luts(nest, &group);
    }
    let mut empty = whole.clone();
    if let Storage::Local { contents } = &mut empty.storage {
        *contents = [].into();
    }
    for (bank, accesses) in (0..).zip(reaching) {
        demand.add(&one_bank(&empty, bank, banks), accesses.into_iter());
    }
    demand
}

/// What it takes to find a group's banks and rows, and to select its data.
fn steering_luts(nest: &Nest, group: &Group) -> f64 {
    let (memory, members, choices) =
        (nest.memory(group.members[0]), group.members.len() as u64, group.choices());
    let selects = match nest[group.members[0]].is_store() {
        true => choices * (members - 1),
        false => members * (choices - 1),
    };
    let for_each_bit = match group.only_counts {
        _ if group.banks.is_power_of_two() || group.base.factors.is_empty() => 0.0,
        true => COUNTING_LUTS * group.base.factors.len() as f64,
        false => DIVIDING_LUTS,
    };
    let addressing = f64::from(memory.address_width()) * (for_each_bit + (choices - 1) as f64);
    addressing + selects as f64 * f64::from(memory.ty.element.width())
}
