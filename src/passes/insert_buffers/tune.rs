//! The optional buffers of `auto`: those that meet a clock period and those that keep the rate.

use super::callees::bottom_up;
use super::cut_paths::{cut_backward, cut_forward, shortest_period};
use super::merit::{Merit, optional_buffers, polish};
use super::slack::match_slack;
use crate::analysis::cost::TARGET;
use crate::analysis::holds_kernel;
use crate::analysis::places::{Place, places};
use crate::analysis::timing::critical_path;
use crate::base::diagnostic::Diagnostic;
use crate::graph::{ChannelId, Design, Function, Graph, Op};

/// Tuning a larger design takes several times as long as the rest of its build, and doubles its
/// buffers, so it happens only for a period that is asked for.
const LARGEST_TUNED: usize = 20_000;
/// Designs of more nodes than this are tuned once, for a period that is worked out beforehand.
const LARGEST_SEARCH: usize = 2_000;
/// The most periods tried, and the least ratio between two of them.
const PERIODS_TRIED: i32 = 5;
const PERIOD_STEP: f32 = 1.15;
/// Cuts lengthen other paths a little, so a period that the user asks for gets several rounds.
const ROUNDS: usize = 3;
/// Unless a period is asked for, no wider channel gets a buffer for the sake of its ready alone.
const WIDEST_BYPASS: u32 = 12;

#[derive(Clone, Copy)]
struct Goal {
    period: f32,
    /// The least welcome place at which valid and data may be cut.
    worst: Place,
    is_demanded: bool,
}

/// `design` is materialized and free of combinational loops. Says so if it is left as it is.
pub fn tune(design: &mut Design, period: Option<f32>) -> Option<Diagnostic> {
    let graphs = design.functions.iter().filter_map(Function::graph);
    let nodes: usize = graphs.filter(|g| !holds_kernel(g)).map(|g| g.nodes().len()).sum();
    if nodes > LARGEST_TUNED && period.is_none() {
        let message = format!(
            "buffers only break loops in this design, which has over {LARGEST_TUNED} nodes"
        );
        let help = "give `--period` to have them placed for a clock and for throughput too";
        return Some(Diagnostic::warning(None, message).with_help(help));
    }
    let given = optional_buffers(design);
    let wish = |period, worst| Goal { period, worst, is_demanded: false };
    match period {
        _ if nodes == 0 => return None,
        Some(period) => tune_for(design, Goal { period, worst: Place::OnCycle, is_demanded: true }),
        None if nodes > LARGEST_SEARCH => {
            let period = free_period(design);
            tune_for(design, wish(period, Place::OffCycles));
        }
        None => {
            let (longest, free) = (critical_path(design).period, free_period(design));
            let shortest = shortest_worthwhile(design);
            let step = (longest / shortest).powf(1.0 / PERIODS_TRIED as f32).max(PERIOD_STEP);
            let ladder = (0..PERIODS_TRIED).map(|i| shortest * step.powi(i));
            let ladder =
                ladder.map(|p| wish(p, if p < free { Place::OnCycle } else { Place::OffCycles }));
            let goals = ladder.chain((free > shortest).then_some(wish(free, Place::OffCycles)));
            let uncut = wish(f32::INFINITY, Place::OffCycles);
            keep_best(
                design,
                [uncut].into_iter().chain(goals.filter(|goal| goal.period < longest)),
            );
        }
    }
    polish(design, period, &given);
    None
}

fn keep_best(design: &mut Design, goals: impl Iterator<Item = Goal>) {
    let trials = goals.map(|goal| {
        let mut trial = design.clone();
        tune_for(&mut trial, goal);
        (Merit::of(&trial, None).cost, trial)
    });
    if let Some((_, best)) = trials.min_by(|a, b| a.0.total_cmp(&b.0)) {
        *design = best;
    }
}

fn shortest_worthwhile(design: &Design) -> f32 {
    let nodes = design.functions.iter().filter_map(Function::graph).flat_map(Graph::nodes);
    let periods = nodes.map(|(_, node)| match &node.op {
        Op::Pipeline(pipeline) => pipeline.figures.period,
        _ => 0.0,
    });
    periods.fold(TARGET.shortest_period, f32::max)
}

/// The shortest period that costs no loop a cycle.
fn free_period(design: &mut Design) -> f32 {
    let mut period = shortest_worthwhile(design);
    bottom_up(design, |graph, callees| {
        let places = places(graph, &callees.throughput(graph));
        let is_free = |channel| places[channel] == Place::OffCycles;
        period = period.max(shortest_period(&callees.timing(graph), is_free));
    });
    period
}

fn tune_for(design: &mut Design, Goal { period, worst, is_demanded }: Goal) {
    bottom_up(design, |graph, callees| {
        for round in 0..if is_demanded { ROUNDS } else { 1 } {
            if period.is_finite() {
                let timing = callees.timing(graph);
                if timing.period() > period {
                    let places = places(graph, &callees.throughput(graph));
                    cut_forward(graph, &timing, period, &places, worst);
                } else if round > 0 {
                    break;
                }
            }
            match_slack(graph, &callees.passages);
            if period.is_finite() {
                let places = places(graph, &callees.throughput(graph));
                let may_add = |graph: &Graph, channel: ChannelId| {
                    let is_cheap = || graph[channel].ty.width() <= WIDEST_BYPASS;
                    places[channel] != Place::Nowhere && (is_demanded || is_cheap())
                };
                cut_backward(graph, &callees.timing(graph), period, may_add);
            }
        }
    });
}
