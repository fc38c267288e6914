//! What a report shows of the finished control: each stage's ops and signals, and the shared units.

use std::collections::BTreeMap;

use super::stages::Stages;
use crate::base::operator::Operator::{And, Or, Xor};
use crate::base::types::Type;
use crate::graph::pipeline::{StageFigures, StageOp, StageValue, UnitFigures};
use crate::nest::{Id, Kind, Nest, Role};
use crate::schedule::Schedule;
use crate::schedule::resources::Resource;

pub fn stages(stages: &mut Stages) -> Vec<StageFigures> {
    let (placement, nest) = (stages.placement, stages.placement.nest);
    let handshake = |stage: u32| {
        // The first stage has no register: its iteration is the one on the inputs.
        let own = (stage > 0).then(|| stages[stage]);
        let (valid, fire) = own.map(|own| (own.valid, own.fire)).unzip();
        StageFigures { valid, fire, ..StageFigures::default() }
    };
    let mut all: Vec<StageFigures> = (0..=placement.last_stage()).map(handshake).collect();
    let is_address = addresses(nest);
    for id in nest.ids() {
        let node = &nest[id];
        let stage = if node.is_store() { placement.request(id) } else { placement.stage(id) };
        let figures = &mut all[stage as usize];
        if let Some(op) = op_name(nest, id) {
            let stream = node.stream_end().map(|end| &nest.streams[end.stream].name);
            let memory = node.access().map(|_| &nest.memory(id).name).or(stream).cloned();
            let ram = node.access().and_then(|own| stages.data.rams.get(&own.memory).copied());
            figures.ops.push(StageOp { op, name: node.name.clone(), span: node.span, memory, ram });
        }
        if let Some(name) = node.name.clone().filter(|_| (2..=64).contains(&node.width)) {
            let ty = match node.access() {
                _ if is_address[id.index()] => Type::Index,
                Some(_) if nest.memory(id).ty.element.format().is_some() => {
                    nest.memory(id).ty.element.clone()
                }
                _ => Type::Int(node.width),
            };
            figures.values.push(StageValue { name, ty, signal: stages.data.at(id, stage) });
        }
    }
    all
}

/// Nothing for what does no work that the source asks for.
fn op_name(nest: &Nest, id: Id) -> Option<&'static str> {
    match nest[id].kind {
        Kind::Apply { operator, .. } if operator.is_wiring() => None,
        // The logic of predicates.
        Kind::Apply { operator: And | Or | Xor, .. }
            if nest[id].width == 1 && nest[id].name.is_none() =>
        {
            None
        }
        Kind::Apply { operator, .. } => Some(operator.name()),
        Kind::Shared { unit, .. } => Some(nest.units[unit].name),
        Kind::Load { .. } => Some("load"),
        Kind::Store { .. } => Some("store"),
        Kind::Read { .. } => Some("read"),
        Kind::Write { .. } => Some("write"),
        _ => None,
    }
}

/// For each value, whether it is an address or a counter that makes one, and so has no sign.
fn addresses(nest: &Nest) -> Vec<bool> {
    let mut is_address = vec![false; nest.nodes.len()];
    let accesses = nest.nodes.iter().filter(|node| node.access().is_some());
    let mut pending: Vec<Id> = accesses.map(|node| node.operand(Role::Address)).collect();
    while let Some(id) = pending.pop() {
        let node = &nest[id];
        if !std::mem::replace(&mut is_address[id.index()], true)
            && (node.is_pure() || node.is_phi())
        {
            // A condition only chooses among addresses.
            pending.extend(node.reads().filter(|&operand| nest[operand].width > 1));
        }
    }
    is_address
}

pub fn units(schedule: &Schedule) -> Vec<UnitFigures> {
    let nest = schedule.placement.nest;
    let mut all = BTreeMap::new();
    for (instance, users) in &schedule.binding.users {
        let Resource::Unit(unit) = instance.resource else { continue };
        let figures = all.entry(unit).or_insert_with(|| UnitFigures {
            operator: nest.units[unit].name,
            copies: 0,
            latency: schedule.placement.resources().latency(users[0]),
            users: Vec::new(),
        });
        figures.copies += 1;
        figures.users.extend(users.iter().map(|&id| nest[id].span));
    }
    all.into_values().collect()
}
