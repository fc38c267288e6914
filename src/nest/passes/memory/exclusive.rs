//! Merges accesses of a RAM that never happen in the same iteration, so that they take one slot.
//!
//! ```text
//! x = load m[a] if p
//! y = load m[b] if !p    =>      x = y = load m[select p, a, b]
//! ```

use rustc_hash::FxHashMap;

use super::accesses::{merged_access, ram_accesses};
use super::either::either;
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::gather::{gather, place};
use crate::nest::analysis::pressure::Pressure;
use crate::nest::passes::Pass;
use crate::nest::{Id, Kind, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "merge-exclusive",
    help: "Merge loads, or stores, of a RAM whose predicates exclude each other",
    rewrite: |nest, _| merge(nest),
};

/// Each access of a group is tested against all the others.
const MOST_MERGED: usize = 32;

fn merge(nest: &Nest) -> Option<Nest> {
    ram_accesses(nest).next()?;
    let (aliasing, pressure) = (Aliasing::of(nest), Pressure::of(nest));
    let joins = |group: &[Id], id: Id| {
        let excludes = |&other: &Id| nest.excludes(nest[other].predicate(), nest[id].predicate());
        let needs_no_select = nest[id].is_load() && nest[id].address() == nest[group[0]].address();
        group.len() < MOST_MERGED
            && (needs_no_select || pressure.cycles(nest, id) > 1)
            && (nest[id].is_store() || nest[id].address() < group[0])
            && group.iter().all(excludes)
    };
    let conflict = |older, younger| aliasing.may_meet(older, younger);
    let groups =
        ram_accesses(nest).flat_map(|accesses| gather(&aliasing, &accesses, joins, conflict));
    let groups: Vec<Vec<Id>> = groups.filter(|group| group.len() > 1).collect();
    let group_of: FxHashMap<Id, &Vec<Id>> =
        groups.iter().flat_map(|group| group.iter().map(move |&id| (id, group))).collect();
    Rewriter::run_if(!groups.is_empty(), nest, |new, id| match group_of.get(&id) {
        Some(group) if place(nest, group) == id => access_once(new, group),
        Some(_) => {}
        None => new.copy(id),
    })
}

fn access_once(new: &mut Rewriter, group: &[Id]) {
    let (nest, never) = (new.old, new.flag(false));
    let predicate = group.iter().fold(never, |any, &id| {
        let predicate = new.get(nest[id].predicate());
        either(new, any, predicate)
    });
    let (access, address) =
        (merged_access(nest, group), chosen(new, group, |id| nest[id].address()));
    let kind = match nest[group[0]].is_store() {
        true => Kind::Store {
            access,
            predicate,
            address,
            data: chosen(new, group, |id| nest[id].data()),
        },
        false => Kind::Load { access, predicate, address },
    };
    let value = new.push(kind, nest[group[0]].width);
    group.iter().for_each(|&id| new.set(id, value));
}

/// The `operand` of the access in `group` whose predicate holds.
fn chosen(new: &mut Rewriter, group: &[Id], operand: impl Fn(Id) -> Id) -> Id {
    let nest = new.old;
    let width = group.iter().map(|&id| nest[operand(id)].width).fold(1, u32::max);
    let widened = |new: &mut Rewriter, id: Id| {
        let value = new.get(operand(id));
        new.resize(value, width, false)
    };
    let last = widened(new, group[group.len() - 1]);
    group.iter().rev().skip(1).fold(last, |otherwise, &id| {
        let (predicate, value) = (new.get(nest[id].predicate()), widened(new, id));
        new.select(predicate, value, otherwise)
    })
}
