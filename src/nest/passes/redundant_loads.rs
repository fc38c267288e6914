//! Redundant load elimination: a load takes the value of an earlier access to the same address.
//!
//! ```text
//! store %v, @a[%i]  =>  store %v, @a[%i]
//! %x = load @a[%i]      output 0, %v
//! output 0, %x
//! ```
//!
//! The earlier access must happen whenever the load does, and no store in between may alias it.

use rustc_hash::FxHashMap;

use super::pass::Pass;
use super::simplify_loops;
use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, Nest, Rewriter};

/// How many accesses back a load looks. Which ports a memory behind channels has depends on this.
/// For a RAM, `bypass-stores` looks further.
const MOST_SEARCHED: usize = 96;

pub const PASS: Pass = Pass {
    name: "eliminate-loads",
    help: "Reuse a value that was just loaded from an address or stored to it",
    rewrite: |nest, _| simplify_loops::in_turns_with(nest, reuse),
};

fn reuse(nest: &Nest) -> Option<Nest> {
    let ranges = Ranges::of(nest);
    let mut at_hand = FxHashMap::default();
    for accesses in nest.accesses() {
        let is_read_only = !accesses.iter().any(|&id| nest[id].is_store());
        for (position, &load) in
            accesses.iter().enumerate().filter(|(_, id)| !nest[**id].is_store())
        {
            let earlier = accesses[..position].iter().rev().take(MOST_SEARCHED).copied();
            let stays_valid = |&other: &Id| {
                let in_reach = nest[other].level == nest[load].level;
                is_read_only || in_reach && !may_replace(nest, &ranges, other, load)
            };
            let same_address = |other: Id| {
                nest[other].address() == nest[load].address()
                    && nest.implies(nest[load].predicate(), nest[other].predicate())
                    && (nest[other].level == nest[load].level
                        || is_read_only && nest.contains(nest[other].level, load))
            };
            let mut candidates =
                earlier.take_while(|other| same_address(*other) || stays_valid(other));
            if let Some(source) = candidates.find(|&other| same_address(other)) {
                at_hand.insert(
                    load,
                    if nest[source].is_store() { nest[source].data() } else { source },
                );
            }
        }
    }
    Rewriter::run_if(!at_hand.is_empty(), nest, |new, id| match at_hand.get(&id) {
        Some(&value) => new.set(id, new.get(value)),
        None => new.copy(id),
    })
}

/// Whether `other` may change what `load` reads later in the same iteration.
fn may_replace(nest: &Nest, ranges: &Ranges, other: Id, load: Id) -> bool {
    let apart = Apart::new(nest[load].level, 0);
    nest[other].is_store()
        && Address::of(nest, other).overlap(&Address::of(nest, load), apart, nest, ranges)
            != Overlap::Never
}
