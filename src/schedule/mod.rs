//! Static pipelines: loop nests, their optimization, and their scheduling into stages.

mod stages;

use crate::base::diagnostic::Diagnostic;
use crate::base::limits::PIPELINE_REGISTERS;
use crate::graph::pipeline::Pipeline;
use crate::nest::{LoopId, Nest, passes};
use crate::target::Target;
use stages::Schedule;
pub use stages::netlist::Netlist;

/// The periods tried without a target, as multiples of the shortest, the longest first.
const PERIODS: [f32; 10] = [9.0, 6.0, 4.0, 3.0, 2.3, 1.85, 1.55, 1.35, 1.17, 1.0];
/// A larger nest forwards no stores, and tries every third period.
const MOST_NODES_FOR_SEARCH: usize = 5_000;
/// Where no period was asked for, an adder that misses one by less than this stays whole.
const ADDER_SLACK: f32 = 1.1;
/// A choice that costs more area must cut the run time to this share.
const WORTHWHILE: f64 = 0.95;

/// The pipeline's inputs are the nest's, then a reply for each access. Its outputs are the
/// nest's, then for each access an address and, if it stores, the data.
pub struct Scheduled {
    pub pipeline: Pipeline,
    /// What the pipeline computes, after all passes. It has the accesses and their memories.
    pub nest: Nest,
}

/// Optimizes and schedules a nest for `period`, or else for the shortest estimated run time.
pub fn pipeline(nest: Nest, period: Option<f32>, target: &Target) -> Result<Scheduled, Diagnostic> {
    passes::check_steps(&nest, target)?;
    let nest = passes::optimize(nest, target);
    let is_large = nest.nodes.len() > MOST_NODES_FOR_SEARCH;
    let periods: Vec<f32> = match period {
        Some(period) => vec![period],
        None => {
            let factors = PERIODS.iter().step_by(if is_large { 3 } else { 1 });
            factors.map(|factor| factor * target.shortest_period).collect()
        }
    };
    let forwardings = if is_large { vec![Default::default()] } else { passes::forwardings(&nest) };
    let lowered: Vec<_> = forwardings.iter().map(|how| passes::lower(&nest, how, target)).collect();
    let slack = if period.is_some() { 1.0 } else { ADDER_SLACK };
    let fitted = |nest| {
        let at = |&period: &f32| {
            (period, passes::split_adders(nest, target.widest_adder(period * slack)))
        };
        Vec::from_iter(periods.iter().map(at))
    };
    let lowered: Vec<_> =
        lowered.iter().map(|(nest, dependences)| (fitted(nest), dependences)).collect();
    let schedules = lowered.iter().flat_map(|(nests, dependences)| {
        let all =
            nests.iter().map(|(period, nest)| Schedule::new(nest, dependences, *period, target));
        let carrying = all.map(|schedule| (schedule.carried(), schedule));
        // A shorter period only adds stages.
        carrying.take_while(|((registers, _), _)| *registers <= PIPELINE_REGISTERS)
    });
    let variants = schedules
        .flat_map(|(carried, schedule)| schedule.variants().map(move |variant| (carried, variant)));
    let costed = variants.filter_map(|((registers, bits), schedule)| {
        let clock = schedule.period().max(period.unwrap_or(target.shortest_period));
        // Missing the period that was asked for weighs more than any number of cycles.
        let miss = period.map_or(1.0, |period| f64::from(clock / period).powi(16));
        let crowding = 1.0 + bits as f64 / f64::from(target.flip_flops);
        let cost = schedule.cycles() * f64::from(clock) * miss * crowding;
        (registers + schedule.comparators() <= PIPELINE_REGISTERS).then_some((cost, schedule))
    });
    let best =
        costed.reduce(|best, other| if other.0 < best.0 * WORTHWHILE { other } else { best });
    best.map(|(_, schedule)| stages::build(&schedule)).ok_or_else(|| {
        let message = format!("the pipeline needs more than {PIPELINE_REGISTERS} registers");
        Diagnostic::error(nest[nest[LoopId::CALLS].enter].span, message)
            .with_help("a longer `--period` needs fewer stages")
    })
}
