//! Store-to-load forwarding: gives a load the values of the last few stores from registers, so that
//! it need not wait for them to reach the memory.
//!
//! ```text
//! %x = load @a[%i]      =>  %hit = phi false, next true
//! %y = muli %x, %x          %stored = phi undefined, next %y
//! store %y, @a[%i + 1]      %old = load @a[%i]
//!                           %x = select %hit, %stored, %old
//!                           %y = muli %x, %x
//!                           store %y, @a[%i + 1]
//! ```
//!
//! The scheduler tries each of `forwardings`. Run by its name, the pass takes the last of them.

use rustc_hash::FxHashMap;

use super::pass::Pass;
use super::queries::is_certain;
use crate::base::operator::Predicate;
use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::dependence::{Forwarded, MOST_PAIRED};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "forward-stores",
    help: "Give a load the last few iterations' stores from registers",
    rewrite: |nest, _| forward(nest, forwardings(nest).last()?),
};

/// Past this many stores to one memory in a loop, the multiplexers cost more than they gain.
const MOST_STORES: usize = 4;
/// How many iterations back a load may look.
const WINDOWS: [u64; 3] = [2, 3, 5];

/// A store, some iterations back, that may have written what a load reads.
#[derive(Clone, Copy, PartialEq)]
struct Candidate {
    store: Id,
    distance: u64,
    same_address: bool,
}

/// Which loads take which stored values from registers.
#[derive(Clone, Default, PartialEq)]
pub struct Forwarding {
    /// Each load's candidates, the latest first.
    candidates: FxHashMap<Id, Vec<Candidate>>,
    pub covered: Forwarded,
}

/// The different ways to forward, the smallest first. The first forwards nothing.
pub fn forwardings(nest: &Nest) -> Vec<Forwarding> {
    let (ranges, mut all) = (Ranges::of(nest), vec![Forwarding::default()]);
    for compares in [false, true] {
        for forwarding in WINDOWS.map(|window| plan(nest, &ranges, window, compares)) {
            if !all.contains(&forwarding) {
                all.push(forwarding);
            }
        }
    }
    all
}

pub fn forward(nest: &Nest, Forwarding { candidates, .. }: &Forwarding) -> Option<Nest> {
    let mut history = History::default();
    Rewriter::run_if(!candidates.is_empty(), nest, |new, id| {
        if nest[id].is_repeat() {
            history.close(new);
        }
        new.copy(id);
        for candidate in candidates.get(&id).into_iter().flatten().rev() {
            let (store, distance) = (&nest[candidate.store], candidate.distance);
            let mut hit = history.past(new, store.predicate(), distance, true);
            if !candidate.same_address {
                let addresses = [
                    history.past(new, store.address(), distance, false),
                    new.get(nest[id].address()),
                ];
                let [stored, loaded] =
                    addresses.map(|a| new.resize(a, nest.memory(id).address_width(), false));
                let equal = new.compare(Predicate::Eq, stored, loaded);
                hit = new.and(hit, equal);
            }
            let (stored, otherwise) =
                (history.past(new, store.data(), distance, false), new.get(id));
            let value = new.select(hit, stored, otherwise);
            new.set(id, value);
        }
    })
}

/// Looks `window` iterations back. Unless it `compares`, only for loads that need no comparator.
fn plan(nest: &Nest, ranges: &Ranges, window: u64, compares: bool) -> Forwarding {
    let mut forwarding = Forwarding::default();
    for (level, accesses) in
        nest.accesses_within_loops().filter(|(_, all)| all.len() <= MOST_PAIRED)
    {
        let stores =
            Vec::from_iter(accesses.iter().rev().copied().filter(|&id| nest[id].is_store()));
        // Between calls, others may write the memory.
        if level == LoopId::CALLS || !nest[level].children.is_empty() || stores.len() > MOST_STORES
        {
            continue;
        }
        for &load in accesses.iter().filter(|&&id| nest[id].is_load()) {
            let (candidates, covered) = candidates(nest, ranges, load, &stores, window);
            let is_allowed = compares || candidates.iter().all(|candidate| candidate.same_address);
            if is_allowed && candidates.iter().any(|candidate| candidate.distance > 0) {
                forwarding.candidates.insert(load, candidates);
                forwarding.covered.insert(nest.access(load), covered);
            }
        }
    }
    forwarding
}

/// The candidates among `stores`, which are listed latest first, and the distance up to which
/// no other store matters.
fn candidates(
    nest: &Nest,
    ranges: &Ranges,
    load: Id,
    stores: &[Id],
    window: u64,
) -> (Vec<Candidate>, u64) {
    let (level, loaded) = (nest[load].level, Address::of(nest, load));
    let mut found = Vec::new();
    for distance in 0..=window {
        for &store in stores.iter().filter(|&&store| distance > 0 || store < load) {
            let overlap = Address::of(nest, store).overlap(
                &loaded,
                Apart::new(level, distance),
                nest,
                ranges,
            );
            if overlap != Overlap::Never {
                found.push(Candidate { store, distance, same_address: overlap == Overlap::Always });
            }

            // This store hides every older one, and where it has not run yet, neither have they.
            if overlap == Overlap::Always && is_certain(nest, store) {
                return (found, u64::MAX);
            }
        }
    }
    (found, window)
}

/// Chains of phis that remember old values for some iterations.
#[derive(Default)]
struct History {
    /// The old value, whether the chain starts cleared, and the chain.
    chains: Vec<(Id, bool, Vec<Id>)>,
}

impl History {
    /// The old `value` as it was `distance` iterations ago. Before the first iteration it was zero
    /// if `cleared`, and anything if not.
    fn past(&mut self, new: &mut Rewriter, value: Id, distance: u64, cleared: bool) -> Id {
        if distance == 0 || !cleared && new.old.constant(value).is_some() {
            return new.get(value);
        }
        let found = self.chains.iter().position(|chain| (chain.0, chain.1) == (value, cleared));
        let position = found.unwrap_or_else(|| {
            self.chains.push((value, cleared, Vec::new()));
            self.chains.len() - 1
        });
        let (chain, width) = (&mut self.chains[position].2, new.old[value].width);
        while (chain.len() as u64) < distance {
            let (first, level) = (cleared.then(|| new.number(width, 0)), new.level());
            let phi = new.phi(level, first, width);
            new.name(phi, Some(&"stored".into()));
            chain.push(phi);
        }
        chain[distance as usize - 1]
    }

    fn close(&mut self, new: &mut Rewriter) {
        for (value, _, chain) in self.chains.drain(..) {
            chain.into_iter().fold(new.get(value), |newer, phi| {
                new.set_next(phi, newer);
                phi
            });
        }
    }
}
