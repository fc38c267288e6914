//! The figures that a pipeline carries for reports: each loop's interval, and what limits it.

use rustc_hash::FxHashMap;

use super::intervals::intervals;
use super::period::{critical_path, path_op, path_to, period};
use crate::base::memory::MemoryKind;
use crate::graph::pipeline::{Bottleneck, Figures, LoopFigures, PathOp};
use crate::nest::{Id, LoopId};
use crate::schedule::cycles::{Recurrence, recurrences};
use crate::schedule::placement::{Hazard, Placement};
use crate::schedule::resources::Resource;
use crate::schedule::stalls::Stalls;

/// How many equally slow recurrences are traced in search of one with ops on it.
const MOST_TRACED: usize = 16;

pub fn figures(placement: &Placement, stalls: &Stalls) -> Figures {
    let nest = placement.nest;
    let mut hazards = vec![Vec::new(); nest.loops.len()];
    placement
        .hazards
        .iter()
        .for_each(|hazard| hazards[hazard.dependence.level.index()].push(hazard));
    let of_loop = |level: LoopId| {
        let recurrence = slowest_recurrence(placement, level, &hazards[level.index()]);
        let by_recurrence = recurrence.as_ref().map_or(1, |(cycles, _)| *cycles);
        let resource = [busiest_resource(placement, level), busiest_channel(placement, level)];
        let resource = resource.into_iter().flatten().max_by_key(|(cycles, _)| *cycles);
        let by_resource = resource.as_ref().map_or(1, |(cycles, _)| *cycles);
        let bounds = [
            by_recurrence,
            by_resource,
            placement.interval(level),
            by_exits(placement, stalls, level),
        ];
        let interval = bounds.into_iter().fold(1, u32::max);
        let (bottleneck, recurrence) = match (resource, recurrence) {
            _ if interval == 1 => (None, Vec::new()),
            (Some((cycles, resource)), _) if cycles >= by_recurrence => {
                (Some(resource), Vec::new())
            }
            (_, found) => {
                (Some(Bottleneck::Recurrence), found.map(|(_, ops)| ops).unwrap_or_default())
            }
        };
        LoopFigures {
            span: nest[nest[level].enter].span,
            parent: nest[level].parent.map(LoopId::index),
            stages: (placement.head(level), placement.end(level)),
            trips: nest[level].hints.trips,
            interval,
            bottleneck,
            recurrence,
            intervals: None,
        }
    };
    let mut loops: Vec<LoopFigures> = nest.loop_ids().map(of_loop).collect();
    let all = intervals(placement, &Vec::from_iter(loops.iter().map(|own| own.interval)));
    loops.iter_mut().zip(all).for_each(|(own, intervals)| own.intervals = Some(intervals));
    Figures {
        latency: placement.last_stage(),
        period: period(placement, stalls),
        critical_path: critical_path(placement, stalls),
        loops,
        ..Figures::default()
    }
}

/// The cycles and the ops of the slowest recurrence that holds the loop back whatever the data.
fn slowest_recurrence(
    placement: &Placement,
    level: LoopId,
    hazards: &[&Hazard],
) -> Option<(u32, Vec<PathOp>)> {
    let through_memory = hazards.iter().map(|hazard| {
        let cycles =
            u64::from(placement.certain_gap(hazard) + 1).div_ceil(hazard.dependence.distance);
        let stages = (placement.request(hazard.younger), placement.commit(hazard.older));
        (cycles as u32, Recurrence { stages, start: hazard.younger, end: hazard.older })
    });
    let through_registers = recurrences(placement, level).map(|r| (r.stages.1 - r.stages.0 + 1, r));
    let all: Vec<(u32, Recurrence)> = through_registers.chain(through_memory).collect();
    let cycles = all.iter().map(|&(cycles, _)| cycles).max().filter(|&cycles| cycles > 1)?;
    // A value may be late only because it has the time. Then no op leads from its start to its end.
    let slowest = all.iter().rev().filter(|&&(own, _)| own == cycles).take(MOST_TRACED);
    let mut traced = slowest.map(|&(_, recurrence)| ops_of(placement, recurrence));
    Some((cycles, traced.find(|ops| !ops.is_empty()).unwrap_or_default()))
}

fn busiest_resource(placement: &Placement, level: LoopId) -> Option<(u32, Bottleneck)> {
    let (nest, (pool, cycles)) = (placement.nest, placement.busiest_pool(level)?);
    let bottleneck = match pool.resource {
        Resource::Ram(memory) => Bottleneck::Ports(nest.memories[memory].name.clone()),
        Resource::Unit(unit) => Bottleneck::Operator(nest.units[unit].name.into()),
    };
    Some((cycles, bottleneck))
}

/// Copies of one access of the source take turns on its channels, and all accesses on a bus.
fn busiest_channel(placement: &Placement, level: LoopId) -> Option<(u32, Bottleneck)> {
    let nest = placement.nest;
    let mut users = FxHashMap::<(usize, u32, bool), u32>::default();
    let body = nest[level].children.is_empty().then(|| nest.body(level))?;
    for id in body.filter(|&id| placement.resources().uses_channels(id)) {
        let access = nest.access(id);
        let port = if nest.memory(id).interface.kind == MemoryKind::Axi { 0 } else { access.port };
        *users.entry((access.memory, port, nest[id].is_store())).or_default() += 1;
    }
    let (cycles, memory) = users.into_iter().map(|((memory, ..), count)| (count, memory)).max()?;
    Some((cycles, Bottleneck::Ports(nest.memories[memory].name.clone())))
}

/// Free-running stages take one iteration at a time to an exit in the same loop.
fn by_exits(placement: &Placement, stalls: &Stalls, level: LoopId) -> u32 {
    let (head, end) = (placement.head(level), placement.end(level));
    let own = if placement.nest[level].children.is_empty() { head..end } else { 0..0 };
    let issues = own.filter(|&stage| stalls.runs_free(stage + 1) && stalls.exit(stage) <= end);
    issues.map(|issue| stalls.exit(issue) - issue + 1).max().unwrap_or(1)
}

fn ops_of(placement: &Placement, Recurrence { start, end, .. }: Recurrence) -> Vec<PathOp> {
    let nest = placement.nest;
    let mut follows = vec![false; (end.index() + 1).saturating_sub(start.index())];
    for id in (start.index()..=end.index()).map(Id::new) {
        let is_start = id == start || nest[start].is_enter() && nest[id].is_phi();
        let from_start = |operand: Id| {
            (start..id).contains(&operand) && follows[operand.index() - start.index()]
        };
        follows[id.index() - start.index()] = is_start || nest[id].reads().any(from_start);
    }
    let is_on_it = |id: Id| id >= start && follows.get(id.index() - start.index()) == Some(&true);
    let mut ops = path_to(placement, end, is_on_it);
    if nest[start].access().is_some() && !is_on_it(end) {
        ops.splice(0..0, path_op(placement, start));
    }
    ops
}
