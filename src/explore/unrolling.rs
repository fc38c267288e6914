//! Unrolling without a budget: small constant loops go where the run time then falls faster than the
//! area grows. That is mostly where the loop around them becomes one pipeline, and their arrays
//! become registers or a window.

use std::collections::BTreeSet;

use super::design::{Design, Explorer, Plan, chosen};
use crate::nest::analysis::pressure::{Pressure, expected_trips};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{LoopId, Nest, passes};
use crate::target::{Area, Target};

/// The most trips of a loop that is unrolled.
const MOST_TRIPS: u64 = 64;
/// The most nodes that the loops of one candidate may unroll to, before their counters fold.
const MOST_NODES: u64 = 16_000;
/// A larger array is not expected to become registers.
const MOST_ELEMENTS: u64 = 256;
/// The DSP blocks in one loop, and the LUTs that one candidate may add.
const MOST_DSPS: u64 = 16;
const MOST_ADDED_LUTS: f64 = 6000.0;
/// Loops with less of the run time than this are not tried.
const LEAST_SHARE: f64 = 0.15;
/// The product of run time and area must fall to this share, since both are estimates.
const WORTHWHILE: f64 = 0.8;
/// A candidate is not scheduled if a first guess misses those limits by this factor.
const HOPELESS: f64 = 1.5;
/// The candidates that are tried, and the nodes that their trials may schedule before the last begins.
const MOST_CANDIDATES: usize = 8;
const MOST_EFFORT: usize = 12_000;

/// Loops to unroll together, as the source has them.
struct Candidate {
    /// The loop that holds them.
    around: LoopId,
    loops: BTreeSet<LoopId>,
    cycles: f64,
}

pub fn where_it_pays(explorer: &mut Explorer, plain: Design) -> Design {
    let target = explorer.target;
    let cost = |design: &Design| design.time * worth(design.area, target);
    let mut best = None;
    for candidate in candidates(explorer, &plain) {
        let present = best.as_ref().unwrap_or(&plain);
        let pays = |trial: &Design| {
            trial.time < present.time
                && cost(trial) < WORTHWHILE * cost(present)
                && worth(trial.area, target) < worth(present.area, target) + MOST_ADDED_LUTS
        };
        if explorer.effort < MOST_EFFORT {
            best = attempt(explorer, &candidate, present).filter(pays).or(best);
        }
    }
    let Some(best) = best else { return plain };
    let is_better = |full: &Design| cost(full) < cost(&best) || full.time < best.time;
    explorer.build(best.plan.clone()).ok().filter(is_better).unwrap_or(best)
}

/// Schedules `present` with a candidate's loops unrolled, and with products shared if they would take
/// too many DSP blocks.
fn attempt(explorer: &mut Explorer, candidate: &Candidate, present: &Design) -> Option<Design> {
    let unroll =
        |plan: Plan, &level: &LoopId| explorer.with(&plan, level, |own| own.unroll = chosen(None));
    let plan = candidate.loops.iter().fold(present.plan.clone(), unroll);
    is_promising(explorer, &plan, present).then_some(())?;
    let most = most_dsps(&present.scheduled.nest, explorer.target).max(MOST_DSPS);
    let fits = |trial: &Design, target| most_dsps(&trial.scheduled.nest, target) <= most;
    let trial = explorer.attempt(plan, present)?;
    if fits(&trial, explorer.target) {
        return Some(trial);
    }
    let limit = chosen((MOST_DSPS / explorer.dsps_of_a_product(candidate.around)).max(1) as u32);
    let plan = explorer
        .with(&trial.plan, candidate.around, |own| own.multipliers = own.multipliers.or(limit));
    explorer.attempt(plan, present).filter(|trial| fits(trial, explorer.target))
}

/// A test that saves scheduling. The area grows at least about as the ops do, and no schedule beats
/// the ports of the arguments.
fn is_promising(explorer: &Explorer, plan: &Plan, present: &Design) -> bool {
    let [old, new] =
        [&present.plan, plan].map(|own| passes::optimize(explorer.nest(own), explorer.target));
    let (ranges, pressure, mut iterations) = (Ranges::of(&new), Pressure::of(&new), Vec::new());
    let mut fewest_cycles = 0.0;
    for level in new.loop_ids() {
        let runs = new[level].parent.map_or(1.0, |parent| iterations[parent.index()]);
        let count: f64 = runs * expected_trips(&ranges, level);
        let arguments = pressure.uses(level).map(|ram| (&new.memories[ram.memory], ram.cycles));
        let arguments =
            arguments.filter(|(memory, _)| !memory.is_local() && !memory.may_gain_banks);
        let cycles = arguments.map(|(memory, cycles)| cycles / memory.interface.banks as usize);
        fewest_cycles +=
            f64::from(new[level].children.is_empty()) * count * cycles.fold(1, usize::max) as f64;
        iterations.push(count);
    }
    let (growth, luts) =
        (new.nodes.len() as f64 / old.nodes.len() as f64, present.area.luts as f64);
    growth * fewest_cycles < HOPELESS * present.scheduled.cycles
        && (growth - 1.0) * luts < HOPELESS * MOST_ADDED_LUTS
}

/// The area in LUTs, with DSP blocks and RAMs at their worth in those.
fn worth(area: Area, target: &Target) -> f64 {
    passes::luts_of(area) + (area.dsps * target.dsp.map_or(0, |dsp| u64::from(dsp.luts))) as f64
}

/// The most DSP blocks that any one loop or shared operator takes.
fn most_dsps(nest: &Nest, target: &Target) -> u64 {
    let by_loop = |nest: &Nest| {
        let mut dsps = vec![0; nest.loops.len()];
        for (id, operation) in nest.ids().filter_map(|id| Some((id, nest.operation(id)?))) {
            dsps[nest[id].level.index()] += target.area(&operation).dsps;
        }
        dsps
    };
    let shared = nest.units.iter().map(|unit| by_loop(&unit.body)[0] * u64::from(unit.copies));
    by_loop(nest).into_iter().chain(shared).max().unwrap_or(0)
}

/// What is known of a scheduled loop, together with its inner loops.
#[derive(Clone, Default)]
struct Subtree {
    /// Its size once it is unrolled. Nothing if it cannot be.
    nodes: Option<u64>,
    cycles: f64,
    /// The small local arrays that it reaches, and whether it reaches any other memory.
    arrays: BTreeSet<usize>,
    reaches_more: bool,
}

fn subtrees(design: &Design) -> Vec<Subtree> {
    let nest = &design.scheduled.nest;
    let leaf = |cycles| Subtree { nodes: Some(0), cycles, ..Subtree::default() };
    let mut all = Vec::from_iter(design.busy_cycles().into_iter().map(leaf));
    for id in nest.ids() {
        let own = &mut all[nest[id].level.index()];
        own.nodes = own.nodes.map(|nodes| nodes + 1).filter(|_| !nest[id].is_await());
        match nest[id].access().map(|access| (access.memory, nest.memory(id))) {
            // The copies would take turns on the channels of the one access.
            Some((_, memory)) if !memory.is_ram() => own.nodes = None,
            Some((at, memory)) if memory.is_local() && memory.size() <= MOST_ELEMENTS => {
                own.arrays.insert(at);
            }
            Some(_) => own.reaches_more = true,
            None => {}
        }
    }
    for level in nest.loop_ids().rev() {
        let (Some(parent), hints) = (nest[level].parent, nest[level].hints) else { continue };
        let is_free = hints.origin.is_some() && hints.wishes.leave_shape_open();
        let trips = hints.trips.filter(|&trips| trips <= MOST_TRIPS && is_free);
        let own = &mut all[level.index()];
        own.nodes =
            own.nodes.zip(trips).map(|(nodes, trips)| nodes * trips).filter(|&n| n <= MOST_NODES);
        let (own, outer) = (own.clone(), &mut all[parent.index()]);
        outer.nodes = outer.nodes.zip(own.nodes).map(|(outer, own)| outer + own);
        outer.cycles += own.cycles;
        outer.reaches_more |= own.reaches_more;
        outer.arrays.extend(own.arrays.into_iter().filter(|_| own.nodes.is_some()));
    }
    all
}

/// Those that take the most cycles, with inner loops first.
fn candidates(explorer: &Explorer, design: &Design) -> Vec<Candidate> {
    let (nest, all) = (&design.scheduled.nest, subtrees(design));
    let of = |level: &LoopId| &all[level.index()];
    let mut candidates = Vec::new();
    for level in nest.loop_ids() {
        let (children, is_calls) = (&nest[level].children, level == LoopId::CALLS);
        // Where a loop is left beside them, nothing overlaps their accesses to large memories.
        let flattens = !is_calls && children.iter().all(|own| of(own).nodes.is_some());
        let gains = |own: &&LoopId| of(own).nodes.is_some() && (flattens || !of(own).reaches_more);
        let mut roots = Vec::from_iter(children.iter().filter(gains).copied());
        let cycles: f64 = roots.iter().map(|own| of(own).cycles).sum();
        let nodes: u64 = roots.iter().filter_map(|own| of(own).nodes).sum();
        let Some(around) = nest[level].hints.origin.or(is_calls.then_some(level)) else { continue };
        if roots.is_empty() || cycles < LEAST_SHARE * all[0].cycles || nodes > MOST_NODES {
            continue;
        }
        // A loop elsewhere that only fills or shifts the same arrays would need a select for each element.
        let arrays = BTreeSet::from_iter(roots.iter().flat_map(|own| &of(own).arrays));
        let is_companion = |own: &LoopId| {
            let Subtree { nodes, arrays: reached, reaches_more, .. } = of(own);
            nest[*own].children.is_empty()
                && nodes.is_some_and(|nodes| nodes <= MOST_NODES / 8)
                && !(reaches_more | reached.is_empty())
                && reached.iter().all(|array| arrays.contains(array))
        };
        roots.extend(nest.loop_ids().skip(1).filter(is_companion));
        let inside = |root: LoopId| {
            nest.body(root).filter(|&id| nest[id].is_enter()).map(|id| nest[id].level)
        };
        let loops = roots.into_iter().flat_map(|root| inside(root).chain([root]));
        let loops = BTreeSet::from_iter(loops.filter_map(|own| nest[own].hints.origin));
        // A directive that has been met is gone from the scheduled loop.
        if !loops.iter().any(|&own| explorer.source[own].hints.wishes.fix_shape()) {
            candidates.push(Candidate { around, loops, cycles });
        }
    }
    candidates.sort_by(|a, b| b.cycles.total_cmp(&a.cycles));
    candidates.truncate(MOST_CANDIDATES);
    candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.around));
    candidates
}
