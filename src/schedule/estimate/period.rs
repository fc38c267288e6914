//! The clock period that a placement can meet, and the path that sets it.

use crate::graph::pipeline::PathOp;
use crate::nest::{Id, Kind, Role};
use crate::schedule::channels::by_stage;
use crate::schedule::placement::Placement;
use crate::schedule::resources::Resource;
use crate::schedule::stalls::Stalls;

/// The flip-flops that a stage is assumed to enable.
const ASSUMED_ENABLES: u32 = 64;
/// Fewer comparators of addresses merge into one tree.
const FEWEST_IN_A_ROW: u32 = 5;

/// The shortest clock period, in ns.
pub fn period(placement: &Placement, stalls: &Stalls) -> f32 {
    let logic = latest_arrival(placement, stalls).map_or(0.0, |(time, _)| time);
    placement.resources().target.register + logic.max(handshake(placement, stalls).delay)
}

/// The ops on the path that sets the period, in order.
pub fn critical_path(placement: &Placement, stalls: &Stalls) -> Vec<PathOp> {
    let handshake = handshake(placement, stalls);
    let Some((_, end)) =
        latest_arrival(placement, stalls).filter(|&(time, _)| time > handshake.delay)
    else {
        return vec![handshake];
    };
    let mut path = path_to(placement, end.value, |id| placement.stage(id) == end.stage);
    if placement.stage(end.value) != end.stage {
        path.clear();
    }
    let request = end.request.and_then(|id| Some((id, path_op(placement, id)?)));
    path.extend(
        request.map(|(id, op)| PathOp { delay: placement.resources().longest_delay(id), ..op }),
    );
    path
}

/// Where a path ends: in a value that `stage` computes or reads, and perhaps in a request with it.
struct PathEnd {
    value: Id,
    stage: u32,
    request: Option<Id>,
}

/// The longest way of ready, from the channels of a run of stages to its registers' enables.
fn handshake(placement: &Placement, stalls: &Stalls) -> PathOp {
    let (nest, target) = (placement.nest, placement.resources().target);
    let (mut signals, mut widest) = (0, (0, 0));
    for (stage, channels) in (0..).zip(by_stage(placement)) {
        signals += channels.signals() + u32::from(!channels.is_empty());
        widest = widest.max((signals, stage));
        if stalls.runs_free(stage) || stalls.is_half_rate(placement, stage) {
            signals = 0;
        }
    }
    let loads = if placement.last_stage() == 0 { 1 } else { ASSUMED_ENABLES };
    let delay = target.tree_delay(widest.0) + target.fanout_delay(loads);
    PathOp {
        op: "handshake",
        name: None,
        span: nest[nest[stalls.owner(widest.1)].enter].span,
        delay,
    }
}

/// The longest time that logic takes in any stage.
fn latest_arrival(placement: &Placement, stalls: &Stalls) -> Option<(f32, PathEnd)> {
    let (nest, resources) = (placement.nest, placement.resources());
    let in_value = |value: Id| PathEnd { value, stage: placement.stage(value), request: None };
    let mut ends: Vec<_> = nest.ids().map(|id| (placement.finish(id), in_value(id))).collect();
    for id in nest.ids().filter(|&id| !nest[id].is_pure()) {
        for (role, value) in nest[id].operands() {
            let Some(stage) = placement.reads_in(id, role) else { continue };
            let end = PathEnd { value, stage, request: resources.pool(id).and(Some(id)) };
            ends.push((placement.time_through(id, role, stage), end));
        }
        if let Some(Resource::Unit(unit)) = resources.pool(id).map(|pool| pool.resource) {
            ends.push((resources.units[unit].longest_path, in_value(id)));
        }
    }
    for jump in placement.jumps.iter().filter(|j| placement.stage(j.predicate) + 1 == j.first) {
        let time = placement.finish(jump.predicate) + resources.handshake_delay();
        ends.push((time, in_value(jump.predicate)));
    }
    for hazard in placement.compared_hazards() {
        let (younger, value) = (hazard.younger, nest[hazard.younger].operand(Role::Address));
        let stage = stalls.issue(placement.request(younger));
        let ready = if placement.stage(value) == stage { placement.finish(value) } else { 0.0 };
        let (target, comparators) = (resources.target, placement.gap(hazard));
        let inputs = 2 * nest.memory(younger).address_width();
        // Each comparator of a long row is a tree of its own, whose inputs lie close together.
        let in_a_row =
            target.tree_delay(inputs) + target.tree_delay(comparators.max(FEWEST_IN_A_ROW));
        let compared = target.tree_delay(inputs * comparators).min(in_a_row);
        let end = PathEnd { value, stage, request: Some(younger) };
        ends.push((ready + compared + resources.handshake_delay(), end));
    }
    ends.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The ops that lead to `end`, each time through the latest of the operands that `counts` takes.
pub fn path_to(placement: &Placement, end: Id, counts: impl Fn(Id) -> bool) -> Vec<PathOp> {
    let latest_operand = |&id: &Id| {
        let operands = placement.nest[id].reads().filter(|&o| o < id && counts(o));
        let time = |id: Id| (placement.stage(id), placement.finish(id));
        operands.max_by(|&a, &b| time(a).partial_cmp(&time(b)).unwrap_or(a.cmp(&b)))
    };
    let backwards = std::iter::successors(Some(end), latest_operand);
    // An operator takes less than its longest delay where the path enters by a fast operand.
    let on_path = |id: Id| {
        let op = path_op(placement, id)?;
        let before = latest_operand(&id).filter(|&o| placement.stage(o) == placement.stage(id));
        let added =
            before.map(|operand| (placement.finish(id) - placement.finish(operand)).max(0.0));
        Some(PathOp { delay: added.map_or(op.delay, |added| added.min(op.delay)), ..op })
    };
    let mut path: Vec<PathOp> = backwards.filter_map(on_path).collect();
    path.reverse();
    path
}

/// Nothing for what takes no time.
pub fn path_op(placement: &Placement, id: Id) -> Option<PathOp> {
    let (node, resources) = (&placement.nest[id], placement.resources());
    let (op, delay) = match node.kind {
        Kind::Apply { operator, .. } => {
            (operator.name(), Some(resources.longest_delay(id)).filter(|&delay| delay > 0.0)?)
        }
        Kind::Shared { unit, .. } => {
            (placement.nest.units[unit].name, resources.units[unit].longest_path)
        }
        Kind::Load { .. } => ("load", placement.finish(id)),
        Kind::Store { .. } => ("store", 0.0),
        Kind::Read { .. } => ("read", placement.finish(id)),
        Kind::Write { .. } => ("write", 0.0),
        _ => return None,
    };
    Some(PathOp { op, name: node.name.clone(), span: node.span, delay })
}
