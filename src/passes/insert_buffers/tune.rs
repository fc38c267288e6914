//! The optional buffers of `auto`: those that meet a clock period and those that keep the rate.

use std::rc::Rc;

use slotmap::SecondaryMap;

use super::callees::{Callees, bottom_up};
use super::cut_paths::{ForwardCuts, cut_backward, shortest_period};
use super::delays::{Delay, add_delays};
use super::objective::{Objective, optional_buffers, prune};
use super::slack::Schedule;
use crate::analysis::flow::Link;
use crate::analysis::holds_kernel;
use crate::analysis::register_cost::{RegisterCost, keeps_order, register_costs};
use crate::analysis::throughput::Throughput;
use crate::analysis::timing::{Timing, critical_path};
use crate::graph::{ChannelId, Design, Function, Graph, Op};
use crate::target::Target;

/// Designs of more nodes than this are tuned once, for a period that is worked out beforehand.
const LARGEST_SEARCH: usize = 2_000;
/// The most periods tried, and the least ratio between two of them.
const PERIODS_TRIED: i32 = 5;
const PERIOD_STEP: f32 = 1.15;
/// The share of the period that valid and data leave for the readies that depend on them: by
/// default, and for a cautious goal on channels where registers are free.
const READY_SHARE: f32 = 0.4;
const CAUTIOUS_READY_SHARE: f32 = 0.7;

#[derive(Clone, Copy)]
struct Goal {
    period: f32,
    /// The most that a register which cuts valid and data may cost.
    worst: RegisterCost,
    /// Cuts lengthen other paths a little, which a further round mends.
    rounds: usize,
    /// For a large design, which gets one round only. Readies then get more time, and no path is
    /// cut if that lengthens a slower one.
    is_cautious: bool,
}

impl Goal {
    /// A candidate, whose result is compared with the others by `Objective`.
    fn trial(period: f32, worst: RegisterCost) -> Self {
        Self { period, worst, rounds: 1, is_cautious: false }
    }

    fn demanded(period: f32) -> Self {
        Self { rounds: 3, ..Self::trial(period, RegisterCost::OneCycle) }
    }

    fn cautious(period: f32) -> Self {
        Self { is_cautious: true, ..Self::trial(period, RegisterCost::Free) }
    }
}

/// What is known of a graph before a round of tuning.
struct Survey {
    timing: Timing,
    throughput: Throughput,
    /// For each link.
    keeps_order: Vec<bool>,
    register_costs: SecondaryMap<ChannelId, RegisterCost>,
}

impl Survey {
    fn of(graph: &Graph, callees: &Callees) -> Rc<Self> {
        let throughput = callees.throughput(graph);
        let keeps_order = keeps_order(graph, &throughput);
        let register_costs = register_costs(graph, &throughput, &keeps_order);
        Rc::new(Self { timing: callees.timing(graph), throughput, keeps_order, register_costs })
    }
}

/// By position in the design, for the untuned graphs that have no instances to change under them.
type Surveys = Vec<Option<Rc<Survey>>>;

/// `design` is materialized and free of combinational loops.
pub fn tune(design: &mut Design, period: Option<f32>, target: &Target) {
    let graphs = design.functions.iter().filter_map(Function::graph);
    let nodes: usize = graphs.filter(|g| !holds_kernel(g)).map(|g| g.nodes().len()).sum();
    if nodes == 0 {
        return;
    }
    let given = optional_buffers(design);
    match period {
        Some(period) => tune_for(design, Goal::demanded(period), Vec::new(), target),
        None if nodes > LARGEST_SEARCH => {
            let (period, surveys) = free_period(design, target);
            tune_for(design, Goal::cautious(period), surveys, target);
        }
        None => search(design, target),
    }
    prune(design, period, target, &given);
}

/// Tunes for several periods, and keeps the best.
fn search(design: &mut Design, target: &Target) {
    let (longest, (free, surveys)) =
        (critical_path(design, target).period, free_period(design, target));
    let shortest = shortest_worthwhile(design, target);
    let step = (longest / shortest).powf(1.0 / PERIODS_TRIED as f32).max(PERIOD_STEP);
    let periods = (0..PERIODS_TRIED).map(|i| shortest * step.powi(i));
    let goals = periods.map(|p| {
        Goal::trial(p, if p < free { RegisterCost::OneCycle } else { RegisterCost::Free })
    });
    let goals = goals.chain((free > shortest).then_some(Goal::trial(free, RegisterCost::Free)));
    let goals = goals.chain([Goal::cautious(free)]);
    let uncut = Goal::trial(f32::INFINITY, RegisterCost::Free);
    let trials =
        [uncut].into_iter().chain(goals.filter(|goal| goal.period < longest)).map(|goal| {
            let mut trial = design.clone();
            tune_for(&mut trial, goal, surveys.clone(), target);
            (Objective::of(&trial, None, target).cost, trial)
        });
    if let Some((_, best)) = trials.min_by(|a, b| a.0.total_cmp(&b.0)) {
        *design = best;
    }
}

fn shortest_worthwhile(design: &Design, target: &Target) -> f32 {
    let nodes = design.functions.iter().flat_map(Function::nodes);
    let periods = nodes.map(|(_, node)| match &node.op {
        Op::Pipeline(pipeline) => pipeline.figures.period,
        _ => 0.0,
    });
    periods.fold(target.shortest_period, f32::max)
}

/// The shortest period that costs no loop a cycle.
fn free_period(design: &mut Design, target: &Target) -> (f32, Surveys) {
    let mut period = shortest_worthwhile(design, target);
    let mut surveys = vec![None; design.functions.len()];
    bottom_up(design, target, |position, graph, callees| {
        let survey = Survey::of(graph, callees);
        let is_free = |channel| survey.register_costs[channel] == RegisterCost::Free;
        period = period.max(shortest_period(&survey.timing, is_free));
        let is_leaf = !graph.nodes().any(|(_, node)| matches!(node.op, Op::Instance { .. }));
        surveys[position] = is_leaf.then_some(survey);
    });
    (period, surveys)
}

fn tune_for(design: &mut Design, goal: Goal, mut surveys: Surveys, target: &Target) {
    bottom_up(design, target, |position, graph, callees| {
        for round in 0..goal.rounds {
            let known = surveys.get_mut(position).and_then(Option::take);
            let survey = known.unwrap_or_else(|| Survey::of(graph, callees));
            if round > 0 && survey.timing.period() <= goal.period {
                break;
            }
            let delays = delays(graph, &survey, goal, target);
            add_delays(graph, &survey.throughput.flow, delays, target);
            if goal.period.is_finite() {
                let register_costs = survey.register_costs.clone();
                drop(survey);
                let may_add =
                    |channel| register_costs.get(channel) != Some(&RegisterCost::Forbidden);
                // A cut that does harm is allowed here: the objective or a further round corrects
                // it.
                let insists = if round == 0 { !goal.is_cautious } else { round + 1 < goal.rounds };
                cut_backward(graph, &callees.timing(graph), goal.period, insists, may_add);
            }
        }
    });
}

/// For each link, the register that the period needs and the slack that then keeps the rate.
fn delays(graph: &Graph, survey: &Survey, goal: Goal, target: &Target) -> Vec<Delay> {
    let Throughput { flow, loops, .. } = &survey.throughput;
    let is_in_loop = |channel| {
        let unit = || flow.unit(graph.consumer(channel).node);
        !loops.all.is_empty() && loops.innermost[unit().index()].is_some()
    };
    let share = |channel| match goal.is_cautious && !is_in_loop(channel) {
        true => CAUTIOUS_READY_SHARE,
        false => READY_SHARE,
    };
    let cuts =
        ForwardCuts::of(&survey.timing, goal.period, &survey.register_costs, goal.worst, share);
    let is_cut = |link| cuts.contains(flow.channel(link));
    let schedule = Schedule::of(graph, &survey.throughput, is_cut);
    let delay = |link: Link| {
        let channel = flow.channel(link);
        let wait = if survey.keeps_order[link.index()] { 0.0 } else { schedule.slack(link) };
        let width = graph[channel].ty.width();
        Delay::new(is_cut(link), wait, schedule.interval(link), width, cuts.room(channel), target)
    };
    flow.units.edge_indices().map(delay).collect()
}
