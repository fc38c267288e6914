//! Binding: the RAM port or the copy of an operator that serves each request.
//!
//! Placement has left every slot enough of each pool, so binding only chooses. The busiest loops
//! choose first, and each avoids what a loop that runs beside it has taken.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cycles::Cycles;
use super::placement::Placement;
use super::resources::{Pool, Resource};
use crate::nest::{Id, LoopId};

/// One port of a RAM, or one copy of a shared operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Instance {
    pub resource: Resource,
    pub index: u32,
}

#[derive(Default)]
pub struct Binding {
    instances: FxHashMap<Id, Instance>,
    /// The ops that each instance serves, by the stage of their request.
    pub users: BTreeMap<Instance, Vec<Id>>,
}

impl Binding {
    pub fn new(placement: &Placement, cycles: &Cycles) -> Self {
        let nest = placement.nest;
        let mut is_written = vec![false; nest.memories.len()];
        // The ops of one pool, loop and slot need different instances.
        let mut slots = vec![BTreeMap::<(Pool, u32), Vec<Id>>::new(); nest.loops.len()];
        for (id, pool) in placement.resources().requests() {
            let level = nest[id].level;
            slots[level.index()].entry((pool, placement.slot(id))).or_default().push(id);
            if nest[id].is_store() {
                is_written[nest.access(id).memory] = true;
            }
        }
        let mut levels: Vec<LoopId> = nest.loop_ids().collect();
        levels.sort_by(|&a, &b| cycles.iterations(b).total_cmp(&cycles.iterations(a)));

        let mut binding = Self::default();
        // By the outermost loop that overlaps its iterations, the requests that an instance has.
        let mut traffic = FxHashMap::<(LoopId, Instance), u64>::default();
        for level in levels {
            let around = placement.outermost_overlapping(level).unwrap_or(level);
            let mut taken = Vec::new();
            for ((pool, _), mut ops) in std::mem::take(&mut slots[level.index()]) {
                let indices = pool.first..pool.first + pool.count;
                let mut free: Vec<Instance> =
                    indices.map(|index| Instance { resource: pool.resource, index }).collect();
                ops.sort_by_key(|&id| !nest[id].is_store());
                for id in ops {
                    // With stores on one port and loads on the other, a RAM fits more kinds of cell.
                    let usual = nest[id].access().filter(|access| is_written[access.memory]);
                    let usual = usual.map(|_| u32::from(nest[id].is_load()));
                    let cost = |instance: &Instance| {
                        let contention = traffic.get(&(around, *instance)).copied().unwrap_or(0);
                        let is_unusual = usual.is_some_and(|index| index != instance.index);
                        (contention, is_unusual, binding.users.get(instance).map_or(0, Vec::len))
                    };
                    let best = (0..free.len()).min_by_key(|&position| cost(&free[position]));
                    let instance = free.remove(best.expect("placement kept within the pool"));
                    binding.instances.insert(id, instance);
                    binding.users.entry(instance).or_default().push(id);
                    taken.push(instance);
                }
            }
            for instance in taken {
                let requests = traffic.entry((around, instance)).or_default();
                *requests = requests.saturating_add(cycles.iterations(level) as u64);
            }
        }
        binding.users.values_mut().for_each(|ops| ops.sort_by_key(|&id| placement.request(id)));
        binding
    }

    /// Nothing for an op that uses no resource.
    pub fn instance(&self, id: Id) -> Option<Instance> {
        self.instances.get(&id).copied()
    }
}
