//! Steers the requests of the stages to the RAM ports and the shared operators that serve them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stages::{Stage, Stages};
use super::units::UnitCopy;
use crate::graph::pipeline::{Ram, RamHome, RamPort, RamWrite, SignalId};
use crate::nest::{Id, LoopId, Memory, Role, Storage};
use crate::schedule::binding::Instance;
use crate::schedule::placement::Placement;
use crate::schedule::resources::Resource;

/// Drives every resource, and returns the RAMs in the order that the datapath knows them in.
pub fn drive(stages: &mut Stages) -> Vec<Ram> {
    let (schedule, placement) = (stages.schedule, stages.placement);
    let mut rams: Vec<Ram> = Vec::new();
    let comparing: FxHashSet<LoopId> =
        placement.compared_hazards().map(|hazard| placement.nest[hazard.younger].level).collect();
    for (instance, users) in &schedule.binding.users {
        stages.move_to(placement.request(users[0]));
        match instance.resource {
            Resource::Ram(memory) => {
                if stages.data.rams[&memory] == rams.len() {
                    rams.push(ram(&placement.nest.memories[memory]));
                }
                let (port, never) = (port(stages, users, &comparing), stages.data.net.flag(false));
                let ports = &mut rams[stages.data.rams[&memory]].ports;
                ports.resize(
                    instance.index as usize,
                    RamPort { enable: never, address: never, write: None },
                );
                ports.push(port);
            }
            Resource::Unit(_) => drive_unit(stages, *instance, users),
        }
    }
    for (id, buffer) in std::mem::take(&mut stages.data.buffers) {
        let [asks, takes] = [placement.request(id), placement.stage(id)].map(|at| stages[at].fire);
        buffer.drive(&mut stages.data.net, asks, takes);
    }
    rams
}

fn drive_unit(stages: &mut Stages, instance: Instance, users: &[Id]) {
    let placement = stages.placement;
    let Some(UnitCopy { operands, mut registers, .. }) = stages.data.units.remove(&instance) else {
        return;
    };
    for (position, register) in operands.into_iter().enumerate() {
        registers[0].push((register, chosen(stages, users, Role::Operand(position))));
    }
    let stalling = if stages.schedule.holds_replies(instance) { users } else { &[] };
    for (depth, registers) in (1..).zip(registers) {
        let stays = |&id: &Id| {
            let Stage { valid, accepts, .. } = stages[placement.request(id) + depth];
            stages.data.net.unless(valid, accepts)
        };
        let staying: Vec<SignalId> = stalling.iter().map(stays).collect();
        let net = &mut stages.data.net;
        let any_stays = net.any(&staying);
        let moves = net.not(any_stays);
        registers.into_iter().for_each(|(register, source)| net.drive(register, source, moves));
    }
}

fn ram(memory: &Memory) -> Ram {
    let home = match memory.storage.clone() {
        Storage::Argument { position, bank } => RamHome::Argument { param: position, bank },
        Storage::Local { contents } => RamHome::Local { contents },
    };
    let (words, width) = (memory.size(), memory.ty.element.width().max(1));
    Ram { name: memory.name.clone(), span: memory.span, words, width, home, ports: Vec::new() }
}

/// `comparing` has the loops whose iterations compare addresses.
fn port(stages: &mut Stages, users: &[Id], comparing: &FxHashSet<LoopId>) -> RamPort {
    let nest = stages.placement.nest;
    let stores: Vec<Id> = users.iter().copied().filter(|&id| nest[id].is_store()).collect();
    let write = (!stores.is_empty()).then(|| RamWrite {
        enable: any_asks(stages, &stores),
        data: chosen(stages, &stores, Role::Data),
    });
    let enable = match *users {
        [load] if comparing.contains(&nest[load].level) && reads_ahead(stages.placement, load) => {
            let stage = stages.placement.request(load);
            let terms = [stages[stage].offers, stages.data.at(nest[load].predicate(), stage)];
            stages.data.net.all(&terms)
        }
        _ => any_asks(stages, users),
    };
    RamPort { enable, address: chosen(stages, users, Role::Address), write }
}

/// Whether a load that has an argument's port to itself also reads while its iteration waits. Nobody
/// takes those replies, and the comparators of addresses stay off the long route to the RAM's enable.
fn reads_ahead(placement: &Placement, load: Id) -> bool {
    let (nest, stage) = (placement.nest, placement.request(load));
    let level = nest[load].level;
    if !nest[load].is_load() || nest.memory(load).is_local() {
        return false;
    }
    // The address must be right from the first cycle on, since it may never be out of range.
    let (mut pending, mut seen) = (Vec::from_iter(nest[load].reads()), FxHashSet::default());
    while let Some(id) = pending.pop() {
        if placement.stage(id) < stage || !seen.insert(id) {
            continue;
        }
        if nest[id].is_pure() {
            pending.extend(nest[id].reads());
        } else if !placement.registers(level).any(|register| register == (id, stage)) {
            return false;
        }
    }
    true
}

/// An access happens as its iteration leaves the stage of its request.
fn any_asks(stages: &mut Stages, accesses: &[Id]) -> SignalId {
    let placement = stages.placement;
    let asks = |&id: &Id| {
        let stage = placement.request(id);
        let terms = [stages[stage].fire, stages.data.at(placement.nest[id].predicate(), stage)];
        stages.data.net.all(&terms)
    };
    let asking: Vec<SignalId> = accesses.iter().map(asks).collect();
    stages.data.net.any(&asking)
}

/// The operand in `role` of whichever of `users` asks. They are in the order of their stages.
///
/// Only registers select. A free-running stage asks whenever it is valid, and then no other stage
/// does. Of those that can stall, only the last that has an iteration to offer may ask.
fn chosen(stages: &mut Stages, users: &[Id], role: Role) -> SignalId {
    let (placement, stalls) = (stages.placement, stages.stalls);
    // Each value with the stages that want it: those that ask alone, and those that give way.
    let (mut alone, mut yielding) = (Vec::<(Vec<SignalId>, SignalId)>::new(), Vec::new());
    let mut positions = FxHashMap::<SignalId, usize>::default();
    for (place, &id) in users.iter().enumerate() {
        let stage = placement.request(id);
        let (offers, value) =
            (stages[stage].offers, stages.data.at(placement.nest[id].operand(role), stage));
        let neighbours = &users[place.saturating_sub(1)..users.len().min(place + 2)];
        if stalls.runs_free(stage) || has_no_rival(placement, id, neighbours) {
            let position = *positions.entry(value).or_insert(alone.len());
            if position == alone.len() {
                alone.push((Vec::new(), value));
            }
            alone[position].0.push(offers);
        } else {
            yielding.push((offers, value));
        }
    }
    let net = &mut stages.data.net;
    let mut alone: Vec<(SignalId, SignalId)> =
        alone.iter().map(|(wanted, value)| (net.any(wanted), *value)).collect();
    if yielding.is_empty() && alone.len() <= 2 {
        yielding.extend(alone.pop());
    }
    let Some((&(_, first), later)) = yielding.split_first() else { return net.one_hot(&alone) };
    let otherwise =
        later.iter().fold(first, |earlier, &(offers, value)| net.select(offers, value, earlier));
    match alone[..] {
        [] => otherwise,
        [(wanted, value)] => net.select(wanted, value, otherwise),
        _ => {
            let any = net.any(&Vec::from_iter(alone.iter().map(|&(wanted, _)| wanted)));
            alone.push((net.not(any), otherwise));
            net.one_hot(&alone)
        }
    }
}

/// Whether no other user can be under way while the stage of `id` holds an iteration.
fn has_no_rival(placement: &Placement, id: Id, neighbours: &[Id]) -> bool {
    let (nest, level) = (placement.nest, placement.nest[id].level);
    let is_only_one = nest[level].children.is_empty()
        && neighbours.iter().all(|&other| other == id || nest[other].level != level);
    nest.ancestors(level)
        .all(|outer| placement.is_sequential(outer) || outer == level && is_only_one)
}
