//! What each op of a nest occupies, and for how long.
//!
//! A resource is hardware that ops take turns on: the ports of a RAM, or the copies of a shared
//! operator. It takes a request in every cycle, and its reply is there for one cycle, a fixed
//! latency later. A memory behind channels is no resource, since it answers when it likes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::operator::Operator;
use crate::nest::analysis::stream_order::StreamOrder;
use crate::nest::{Id, Kind, LoopId, Memory, Nest, Ports, Role};
use crate::target::{Mapping, Operation, PortCounts, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Resource {
    /// A position in `Nest::memories`.
    Ram(usize),
    /// A position in `Nest::units`.
    Unit(usize),
}

/// The ports or copies of a resource that can serve an op. Within a loop, two pools are equal or
/// disjoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pool {
    pub resource: Resource,
    pub first: u32,
    pub count: u32,
}

/// When a shared operator has its result.
#[derive(Clone, Copy, Debug)]
pub struct UnitTiming {
    /// Cycles from the request.
    pub latency: u32,
    /// Into that cycle, in ns.
    pub arrival: f32,
    /// The longest path inside it, in ns.
    pub longest_path: f32,
}

pub struct Resources<'a> {
    pub nest: &'a Nest,
    pub target: &'a Target,
    pub units: Vec<UnitTiming>,
    pub stream_order: StreamOrder,
    /// The loads and the stores of each memory in each loop's own stages.
    accesses: FxHashMap<(LoopId, usize), (usize, usize)>,
    /// By memory, how synthesis would build it.
    mappings: Vec<Mapping>,
    /// The ops that each pool serves.
    users: FxHashMap<Pool, u32>,
    /// For each loop, whether its stages may stall at any time, because it waits for channels.
    waits_for_channels: Vec<bool>,
    /// By node, what `pool` and `delay` give. Placement asks for them again and again.
    pools: Vec<Option<Pool>>,
    delays: Vec<SmallVec<[(Role, f32); 3]>>,
}

impl<'a> Resources<'a> {
    pub fn new(nest: &'a Nest, target: &'a Target, units: Vec<UnitTiming>) -> Self {
        let mut waits_for_channels = vec![false; nest.loops.len()];
        waits_for_channels[LoopId::CALLS.index()] = nest.loops.len() == 1;
        let (users, accesses, mappings) =
            (FxHashMap::default(), nest.accesses_by_loop(), Vec::new());
        let (pools, delays) = Default::default();
        let mut resources = Self {
            nest,
            target,
            units,
            stream_order: StreamOrder::of(nest),
            accesses,
            mappings,
            users,
            waits_for_channels,
            pools,
            delays,
        };
        resources.pools = nest.ids().map(|id| resources.find_pool(id)).collect();
        for id in nest.ids() {
            if let Some(pool) = resources.pool(id) {
                *resources.users.entry(pool).or_default() += 1;
            }
            resources.waits_for_channels[nest[id].level.index()] |=
                resources.uses_channels(id) || nest[id].stream_end().is_some();
        }
        resources.mappings = resources.find_mappings();
        resources.delays = nest.ids().map(|id| resources.find_delays(id)).collect();
        resources
    }

    fn find_mappings(&self) -> Vec<Mapping> {
        let nest = self.nest;
        // For each memory, how many of its ports write and how many read.
        let mut used = vec![[0, 0]; nest.memories.len()];
        for (id, pool) in self.requests() {
            let Some(access) = nest[id].access() else { continue };
            let (loads, stores) = self.accesses[&(nest[id].level, access.memory)];
            let (kind, at_once) = if nest[id].is_store() { (0, stores) } else { (1, loads) };
            let ports = &mut used[access.memory][kind];
            *ports = u64::from(pool.count).min(at_once as u64).max(*ports);
        }
        let mapping = |(memory, [writing, reading]): (&Memory, [u64; 2])| {
            // Someone outside fills an argument.
            let (writing, reading) = (writing.max((!memory.is_local()).into()), reading.max(1));
            let read_write = (writing + reading).saturating_sub(2);
            let ports =
                PortCounts { read: reading - read_write, write: writing - read_write, read_write };
            self.target.memory(memory.size(), memory.ty.element.width(), ports)
        };
        nest.memories.iter().zip(used).map(mapping).collect()
    }

    /// Nothing for an op that uses no resource.
    pub fn pool(&self, id: Id) -> Option<Pool> {
        self.pools[id.index()]
    }

    /// The ops that use a resource, each with its pool.
    pub fn requests(&self) -> impl Iterator<Item = (Id, Pool)> {
        self.nest.ids().filter_map(|id| Some((id, self.pool(id)?)))
    }

    fn find_pool(&self, id: Id) -> Option<Pool> {
        let node = &self.nest[id];
        if let Kind::Shared { unit, .. } = node.kind {
            let count = self.nest.units[unit].copies;
            return Some(Pool { resource: Resource::Unit(unit), first: 0, count });
        }
        let memory = node.access()?.memory;
        let Ports { loads, stores, total } = self.nest.memories[memory].ports()?;
        let (loaded, stored) = self.accesses[&(node.level, memory)];
        // A port for the stores and one for the loads need fewer selects, and fit more kinds of RAM.
        let is_split = total == 2 && stored > 0 && (stores == 1 || loaded.abs_diff(stored) <= 1);
        let ports = match (node.is_store(), is_split) {
            (true, true) => 0..1,
            (false, true) => 1..2,
            (true, false) => 0..stores,
            (false, false) => total - loads..total,
        };
        Some(Pool {
            resource: Resource::Ram(memory),
            first: ports.start as u32,
            count: ports.len() as u32,
        })
    }

    /// Whether `id` loads or stores through a request channel and a reply channel.
    pub fn uses_channels(&self, id: Id) -> bool {
        self.nest[id].access().is_some() && self.pool(id).is_none()
    }

    /// The stages from an op's request to its reply. A store to a RAM has no reply.
    pub fn latency(&self, id: Id) -> u32 {
        match self.nest[id].kind {
            Kind::Shared { unit, .. } => self.units[unit].latency,
            Kind::Store { .. } if !self.uses_channels(id) => 0,
            Kind::Load { .. } => self.nest.memory(id).latency(false),
            Kind::Store { .. } => self.nest.memory(id).latency(true),
            _ => 0,
        }
    }

    /// When a reply arrives in its stage, in ns.
    pub fn reply_delay(&self, id: Id) -> f32 {
        let node = &self.nest[id];
        let arrival = match node.kind {
            Kind::Shared { unit, .. } => self.units[unit].arrival,
            // A RAM that takes longer has a register behind its cells.
            Kind::Load { access, .. } if !self.uses_channels(id) => match self.latency(id) {
                1 => self.mappings[access.memory].read_delay,
                _ => 0.0,
            },
            _ => return 0.0,
        };
        // A stage that may stall takes its reply either from the resource or from a buffer.
        let is_buffered = self.waits_for_channels[node.level.index()] && !self.holds_reply(id);
        arrival + if is_buffered { self.select_delay(node.width) } else { 0.0 }
    }

    /// Whether a reply stays until it is taken, as that of a local RAM with a port for each access.
    fn holds_reply(&self, id: Id) -> bool {
        let is_local = self.nest[id].is_load() && self.nest.memory(id).is_local();
        is_local && self.pool(id).is_some_and(|pool| self.users[&pool] <= pool.count)
    }

    /// From the operand in `role` to the node's value, or to the register or port that it feeds,
    /// in ns.
    pub fn delay(&self, id: Id, role: Role) -> f32 {
        let delays = &self.delays[id.index()];
        match role {
            Role::Operand(position) => delays[position].1,
            _ => delays.iter().find(|way| way.0 == role).map_or(0.0, |way| way.1),
        }
    }

    fn find_delays(&self, id: Id) -> SmallVec<[(Role, f32); 3]> {
        let operation = self.nest.operation(id);
        let ways = self.nest[id].operands();
        ways.map(|(role, _)| (role, self.find_delay(id, role, operation.as_ref()))).collect()
    }

    fn find_delay(&self, id: Id, role: Role, operation: Option<&Operation>) -> f32 {
        let (node, target) = (&self.nest[id], self.target);
        if let Some(pool) = self.pool(id) {
            let sources = self.users[&pool].div_ceil(pool.count);
            let select = if sources > 1 { target.tree_delay(2 * sources - 1) } else { 0.0 };
            let Some(access) = node.access() else { return select };
            // Whoever owns an argument usually reaches it through a select on the same port.
            let owner = if self.nest.memory(id).is_local() { 0.0 } else { target.lut };
            return select + owner + self.mappings[access.memory].setup;
        }
        match node.kind {
            Kind::Apply { .. } => match (operation, role) {
                (Some(operation), Role::Operand(position)) => target.delay(operation, position),
                (Some(operation), _) => target.longest_delay(operation),
                (None, _) => 0.0,
            },
            // The choice between a first value and the next; a constant is the register's own reset.
            Kind::Phi { first: Some(first), .. } if self.nest.constant(first).is_none() => {
                self.select_delay(node.width)
            }
            Kind::Load { .. }
            | Kind::Store { .. }
            | Kind::Await { .. }
            | Kind::Read { .. }
            | Kind::Write { .. }
                if role == Role::Predicate =>
            {
                self.handshake_delay()
            }
            Kind::Repeat { .. } => 2.0 * target.lut,
            _ => 0.0,
        }
    }

    /// The delay from the slowest operand.
    pub fn longest_delay(&self, id: Id) -> f32 {
        self.delays[id.index()].iter().map(|way| way.1).fold(0.0, f32::max)
    }

    /// From a condition through a stage's handshake to the enables of its registers.
    pub fn handshake_delay(&self) -> f32 {
        3.0 * self.target.lut
    }

    fn select_delay(&self, width: u32) -> f32 {
        self.target.delay(&Operation::on_variables(Operator::Select, width), 1)
    }
}
