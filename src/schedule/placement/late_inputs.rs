//! The order between awaits and the stores that show outside. While a late input is missing,
//! the stores before its await must happen, and those after it must not.

use rustc_hash::FxHashMap;

use super::Placement;
use crate::nest::{Id, Kind, LoopId, Nest};

/// While `input` is missing, `stage` waits for the older iterations of `level` to pass `through`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Barrier {
    pub stage: u32,
    pub level: LoopId,
    pub through: u32,
    pub input: usize,
}

/// Each await, its input, and each store to an outside memory.
fn pairs(nest: &Nest) -> impl Iterator<Item = (Id, usize, Id)> {
    let awaits = nest.ids().filter_map(|id| match nest[id].kind {
        Kind::Await { input, .. } => Some((id, input)),
        _ => None,
    });
    awaits.flat_map(move |(id, input)| {
        let stores = nest.ids().filter(|&id| nest[id].is_store() && !nest.memory(id).is_local());
        stores.map(move |store| (id, input, store))
    })
}

/// For an await or a store, those of the other kind that come before it in the same loop. Loops
/// keep all other pairs of one iteration in order.
pub fn fenced(nest: &Nest) -> FxHashMap<Id, Vec<Id>> {
    let mut earlier = FxHashMap::<Id, Vec<Id>>::default();
    for (id, _, store) in pairs(nest).filter(|&(a, _, b)| nest[a].level == nest[b].level) {
        earlier.entry(id.max(store)).or_default().push(id.min(store));
    }
    earlier
}

impl Placement<'_> {
    /// What keeps a later iteration's store from overtaking an await.
    pub fn barriers(&self) -> impl Iterator<Item = Barrier> {
        let nest = self.nest;
        pairs(nest).filter_map(move |(id, input, store)| {
            let level = nest.ancestors(nest[id].level).find(|&l| nest.contains(l, store))?;
            let (stage, through) = (self.request(store), self.stage(id));
            (stage < through && !self.is_sequential(level)).then_some(Barrier {
                stage,
                level,
                through,
                input,
            })
        })
    }
}
