//! Merges a store into the next store to its address, if no load between can tell.
//!
//! ```text
//! store m[a], x if p
//! store m[a], y if q     =>      store m[a], (select q, y, x) if p | q
//! ```
//!
//! Where a store between may have written that address too, the first store no longer counts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{MOST_SEARCHED, hits, keeping_channels, ram_accesses, short_address};
use super::either::either;
use crate::nest::analysis::address::Overlap;
use crate::nest::analysis::aliasing::{Aliasing, History};
use crate::nest::analysis::pressure::Pressure;
use crate::nest::passes::Pass;
use crate::nest::{Access, Id, Kind, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "merge-stores",
    help: "Merge a store to a RAM into a later one to the same address",
    rewrite: |nest, _| merge(nest),
};

/// The comparisons of addresses that a port's slot is worth, where the ports hold a loop back.
const MOST_COMPARED: usize = 2;

struct Earlier {
    store: Id,
    /// The stores since that may be to the same address.
    passed: Vec<Id>,
}

/// A store of the new nest.
#[derive(Clone, Copy)]
struct Store {
    access: Access,
    predicate: Id,
    address: Id,
    data: Id,
}

impl Store {
    /// Makes this store, the old `id`, do the work of an `older` one too.
    fn absorb(&mut self, new: &mut Rewriter, older: Self, id: Id) {
        if new.implies(older.predicate, self.predicate) {
            return;
        }
        self.data = new.select(self.predicate, self.data, older.data);
        self.predicate = either(new, self.predicate, older.predicate);
        self.access.part.take_if(|part| Some(*part) != older.access.part);
        // The two addresses are known to agree in their low bits only.
        if self.address != older.address {
            self.address = short_address(new, id);
        }
    }
}

fn merge(nest: &Nest) -> Option<Nest> {
    ram_accesses(nest).next()?;
    let (aliasing, pressure) = (Aliasing::of(nest), Pressure::of(nest));
    let mut merges = FxHashMap::default();
    for accesses in ram_accesses(nest) {
        // A port that several accesses share has a select for the data anyway.
        let shares_ports =
            nest.memory(accesses[0]).ports().is_some_and(|p| accesses.len() > p.stores);
        let blocks = accesses.chunk_by(|&a, &b| aliasing.in_one_block(a, b));
        for region in blocks.flat_map(|block| aliasing.regions(block)) {
            let mut history = History::new(&aliasing);
            for id in region.accesses {
                let pays = |Earlier { store, passed }: &Earlier| {
                    is_dead(nest, *store, id)
                        || shares_ports && passed.is_empty()
                        || pressure.is_bottleneck(nest, id) && passed.len() <= MOST_COMPARED
                };
                merges
                    .extend(earlier(&aliasing, &history, id).filter(pays).map(|found| (id, found)));
                history.push(id);
            }
        }
    }

    let sunk: FxHashSet<Id> = merges.values().map(|earlier| earlier.store).collect();
    let mut waiting = FxHashMap::<Id, Store>::default();
    let changed = Rewriter::run_if(!merges.is_empty(), nest, |new, id| {
        if !sunk.contains(&id) && !merges.contains_key(&id) {
            return new.copy(id);
        }
        let [predicate, address, data] =
            [nest[id].predicate(), nest[id].address(), nest[id].data()].map(|old| new.get(old));
        let mut store = Store { access: nest.access(id), predicate, address, data };
        if let Some(earlier) = merges.get(&id) {
            let mut older = waiting[&earlier.store];
            for &other in &earlier.passed {
                let hit = hits(new, other, id);
                let missed = new.not(hit);
                older.predicate = new.and(older.predicate, missed);
            }
            if !is_dead(nest, earlier.store, id) || merges.contains_key(&earlier.store) {
                store.absorb(new, older, id);
            }
        }
        if sunk.contains(&id) {
            waiting.insert(id, store);
        } else {
            let Store { access, predicate, address, data } = store;
            new.push(Kind::Store { access, predicate, address, data }, 0);
        }
    })?;
    keeping_channels(nest, changed)
}

fn is_dead(nest: &Nest, store: Id, later: Id) -> bool {
    nest.implies(nest[store].predicate(), nest[later].predicate())
}

fn earlier(aliasing: &Aliasing, history: &History, store: Id) -> Option<Earlier> {
    let (nest, mut passed) = (aliasing.nest, Vec::new());
    if !nest[store].is_store() {
        return None;
    }
    let may_meet = |&other: &Id| aliasing.overlap(other, store) != Overlap::Never;
    for other in history.before(store).take(MOST_SEARCHED).filter(may_meet) {
        if nest[other].is_load() {
            break;
        }
        if aliasing.cell(other) == aliasing.cell(store) {
            return Some(Earlier { store: other, passed });
        }
        passed.push(other);
    }
    None
}
