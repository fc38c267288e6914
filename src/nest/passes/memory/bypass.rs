//! Store-to-load bypassing: a load of what this iteration has loaded or stored takes that value,
//! through a select for each store between that may have replaced it.
//!
//! ```text
//! store m[a], x                  store m[a], x
//! store m[b], y          =>      store m[b], y
//! v = load m[a]                  v = select a == b, y, x
//! ```

use rustc_hash::FxHashMap;

use super::accesses::{MOST_SEARCHED, hits, keeping_channels, ram_accesses};
use crate::nest::analysis::aliasing::{Aliasing, History};
use crate::nest::analysis::pressure::Pressure;
use crate::nest::passes::Pass;
use crate::nest::{Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "bypass-stores",
    help: "Give a load from a RAM the value that its iteration has loaded or stored",
    rewrite: |nest, _| bypass(nest),
};

/// The selects that a port's slot is worth, where the ports hold a loop back.
const MOST_SELECTS: usize = 2;

struct Source {
    /// The earlier load, or the data of the earlier store.
    value: Id,
    /// The stores since, latest first.
    stores: Vec<Id>,
}

fn bypass(nest: &Nest) -> Option<Nest> {
    ram_accesses(nest).next()?;
    let (aliasing, pressure) = (Aliasing::of(nest), Pressure::of(nest));
    let mut sources = FxHashMap::default();
    for accesses in ram_accesses(nest) {
        let runs = accesses.chunk_by(|&a, &b| nest[a].level == nest[b].level);
        for region in runs.flat_map(|run| aliasing.regions(run)) {
            let mut history = History::new(&aliasing);
            for id in region.accesses {
                let selects = if pressure.is_bottleneck(nest, id) { MOST_SELECTS } else { 0 };
                match source(&aliasing, &history, id).filter(|found| found.stores.len() <= selects)
                {
                    Some(found) => _ = sources.insert(id, found),
                    None => history.push(id),
                }
            }
        }
    }
    let changed = Rewriter::run_if(!sources.is_empty(), nest, |new, id| {
        let Some(Source { value, stores }) = sources.get(&id) else { return new.copy(id) };
        let value = stores.iter().rev().fold(new.get(*value), |otherwise, &store| {
            let hit = match aliasing.cell(store) == aliasing.cell(id) {
                true => new.get(nest[store].predicate()),
                false => hits(new, store, id),
            };
            let data = new.get(nest[store].data());
            new.select(hit, data, otherwise)
        });
        new.set(id, value);
    })?;
    keeping_channels(nest, changed)
}

fn source(aliasing: &Aliasing, history: &History, load: Id) -> Option<Source> {
    let (nest, mut stores) = (aliasing.nest, Vec::new());
    if !nest[load].is_load() {
        return None;
    }
    for earlier in history.before(load).take(MOST_SEARCHED) {
        let is_store = nest[earlier].is_store();
        if aliasing.cell(earlier) == aliasing.cell(load)
            && nest.implies(nest[load].predicate(), nest[earlier].predicate())
        {
            return Some(Source {
                value: if is_store { nest[earlier].data() } else { earlier },
                stores,
            });
        }
        if is_store && aliasing.may_meet(earlier, load) {
            stores.push(earlier);
        }
    }
    None
}
