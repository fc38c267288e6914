//! The optional buffers of `auto`: those that meet a clock period and those that keep the rate.

use super::cut_paths::{cut_backward, cut_forward, shortest_period};
use super::slack::match_slack;
use crate::analysis::cost::TARGET;
use crate::analysis::is_kernel;
use crate::analysis::order::Hierarchy;
use crate::analysis::paths::Path;
use crate::analysis::places::{Place, places};
use crate::analysis::throughput::{Passage, Throughput};
use crate::analysis::timing::{Timing, critical_path, unknown_boundary};
use crate::analysis::wires::Wires;
use crate::graph::{Design, Function, Graph, Op};

/// Designs of more nodes than this are tuned once, for a period that is worked out beforehand.
const LARGEST_SEARCH: usize = 2_000;
/// The most periods tried, and the least ratio between two of them.
const PERIODS_TRIED: i32 = 6;
const PERIOD_STEP: f32 = 1.12;
/// A shorter period takes more registers, so it must win by this much.
const LEAST_GAIN: f32 = 1.04;
/// How many tokens a run is taken to have, to weigh latency against rate.
const TOKENS_IN_A_RUN: f32 = 500.0;
/// How many iterations an inner loop is taken to have, to weigh it against the loop around it.
const ITERATIONS: f32 = 16.0;
/// Cuts lengthen other paths a little, so a period that the user asks for gets several rounds.
const ROUNDS: usize = 3;

/// `design` is materialized and free of combinational loops.
pub fn tune(design: &mut Design, period: Option<f32>) {
    let graphs = || design.functions.iter().filter_map(Function::graph);
    let nodes: usize = graphs().filter(|g| !holds_kernel(g)).map(|g| g.nodes().len()).sum();
    match period {
        _ if nodes == 0 => {}
        Some(period) => tune_for(design, Goal { period, worst: Place::OnCycle, rounds: ROUNDS }),
        None if nodes <= LARGEST_SEARCH => search(design),
        None => {
            let period = free_period(design);
            tune_for(design, Goal { period, worst: Place::OffCycles, rounds: 1 });
        }
    }
}

#[derive(Clone, Copy)]
struct Goal {
    period: f32,
    worst: Place,
    rounds: usize,
}

/// A lowered kernel is timed already.
fn holds_kernel(graph: &Graph) -> bool {
    graph.nodes().any(|(_, node)| is_kernel(&node.op))
}

/// Tries periods from the one that needs no cut down to the shortest, and keeps the fastest run.
fn search(design: &mut Design) {
    let (longest, free) = (critical_path(design).period, free_period(design));
    let shortest = TARGET.shortest_period.max(slowest_pipeline(design)).min(longest);
    let step = (longest / shortest).powf(1.0 / PERIODS_TRIED as f32).max(PERIOD_STEP);
    let ladder = (0..PERIODS_TRIED).map(|i| shortest * step.powi(i));
    let goal = |period, worst| Goal { period, worst, rounds: 1 };
    let mut goals: Vec<Goal> =
        ladder.filter(|&p| p < longest).map(|p| goal(p, Place::OnCycle)).collect();
    goals.extend((free < longest).then_some(goal(free, Place::OffCycles)));
    goals.push(goal(f32::INFINITY, Place::OffCycles));
    goals.sort_by(|a, b| b.period.total_cmp(&a.period));
    let mut best: Option<(f32, Design)> = None;
    for goal in goals {
        let mut trial = design.clone();
        tune_for(&mut trial, goal);
        let time = critical_path(&trial).period.max(shortest) * cycles_per_token(&trial);
        if best.as_ref().is_none_or(|(best, _)| time * LEAST_GAIN < *best) {
            best = Some((time, trial));
        }
    }
    if let Some((_, tuned)) = best {
        *design = tuned;
    }
}

fn slowest_pipeline(design: &Design) -> f32 {
    let nodes = design.functions.iter().filter_map(Function::graph).flat_map(Graph::nodes);
    let periods = nodes.map(|(_, node)| match &node.op {
        Op::Pipeline(pipeline) => pipeline.figures.period,
        _ => 0.0,
    });
    periods.fold(0.0, f32::max)
}

/// The shortest period that costs no loop a cycle.
fn free_period(design: &mut Design) -> f32 {
    let mut period = TARGET.shortest_period.max(slowest_pipeline(design));
    bottom_up(design, |graph, callees| {
        let places = places(graph, &callees.throughput(graph));
        let is_free = |channel| places[channel] == Place::OffCycles;
        period = period.max(shortest_period(&callees.timing(graph), is_free));
    });
    period
}

/// The mean over the design's ops of the cycles between their firings, and a share of the latency.
fn cycles_per_token(design: &Design) -> f32 {
    let (mut cycles, mut weight, mut latency) = (0.0, 0.0, 0f32);
    let hierarchy = Hierarchy::of(design);
    let mut passages = vec![Passage::default(); design.functions.len()];
    for &position in &hierarchy.callees_first {
        let Some(graph) = design.functions[position].graph() else { continue };
        let throughput = Throughput::of(graph, &passages);
        let Throughput { flow, zones, loops, .. } = &throughput;
        let mut rates = throughput.rates();
        for (own, rate) in loops.all.iter().zip(throughput.loop_rates(&rates)) {
            let zone = &mut rates[zones.of_unit(flow.unit(own.head))];
            zone.interval = zone.interval.max(rate.interval);
        }
        for (id, _) in graph.nodes().filter(|(_, node)| !matches!(node.op, Op::Buffer(_))) {
            let zone = zones.of_unit(flow.unit(id));
            let share = if zones.is_outer[zone] { 1.0 / ITERATIONS } else { 1.0 };
            (cycles, weight) = (cycles + share * rates[zone].interval, weight + share);
        }
        latency = latency.max(throughput.latency());
        if hierarchy.is_called[position] {
            passages[position] = throughput.passage(graph);
        }
    }
    cycles / weight + latency / TOKENS_IN_A_RUN
}

fn tune_for(design: &mut Design, Goal { period, worst, rounds }: Goal) {
    bottom_up(design, |graph, callees| {
        for round in 0..rounds {
            let timing = callees.timing(graph);
            let is_met = timing.period() <= period;
            if is_met && round > 0 {
                break;
            }
            if !is_met {
                let places = places(graph, &callees.throughput(graph));
                cut_forward(graph, &timing, period, &places, worst);
            }
            drop(timing);
            match_slack(graph, &callees.passages);
            if period.is_finite() {
                let places = places(graph, &callees.throughput(graph));
                let may_add = |channel| places[channel] != Place::Nowhere;
                cut_backward(graph, &callees.timing(graph), period, may_add);
            }
        }
    });
}

/// What is known of the functions that have been visited.
struct Callees {
    boundaries: Vec<Vec<Path>>,
    passages: Vec<Passage>,
}

impl Callees {
    fn timing(&self, graph: &Graph) -> Timing {
        let timing = Timing::of(Wires::of(graph, &self.boundaries)).ok();
        timing.expect("combinational loops are broken first, and buffers make none")
    }

    fn throughput(&self, graph: &Graph) -> Throughput {
        Throughput::of(graph, &self.passages)
    }
}

/// Visits each graph but those of kernels, after the functions that it instantiates.
fn bottom_up(design: &mut Design, mut visit: impl FnMut(&mut Graph, &Callees)) {
    let hierarchy = Hierarchy::of(design);
    let mut callees = Callees {
        boundaries: design.functions.iter().map(unknown_boundary).collect(),
        passages: vec![Passage::default(); design.functions.len()],
    };
    for &position in &hierarchy.callees_first {
        let Some(graph) = design.functions[position].graph_mut() else { continue };
        if !holds_kernel(graph) {
            visit(graph, &callees);
        }
        if hierarchy.is_called[position] {
            callees.boundaries[position] = callees.timing(graph).boundary(graph);
            callees.passages[position] = callees.throughput(graph).passage(graph);
        }
    }
}
