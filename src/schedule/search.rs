//! Tries each way to forward stores, each period and each way to compare addresses, and then shares
//! as many operators as the best of those has time for.

use super::Scheduled;
use super::cycles::Cycles;
use super::estimate;
use super::placement::Comparing;
use super::trial::{Goal, Lowered, Trial};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::PIPELINE_REGISTERS;
use crate::base::memory::MemoryKind;
use crate::nest::passes::{self, Sharing};
use crate::nest::{LoopId, Nest};
use crate::target::Target;

/// The periods tried without a target, as multiples of the shortest, the longest first.
const PERIODS: [f32; 10] = [9.0, 6.0, 4.0, 3.0, 2.3, 1.85, 1.55, 1.35, 1.17, 1.0];
/// A larger nest forwards no stores, and tries every third period.
const MOST_NODES_FOR_SEARCH: usize = 5_000;
/// A choice that costs more area must cut the run time to this share.
const WORTHWHILE: f64 = 0.95;
/// The most loops that may each keep copies of one operator, so that they can run side by side.
const MOST_LOOPS_AT_ONCE: u32 = 3;

#[derive(Clone, Copy)]
struct Choice<'a> {
    lowered: &'a Lowered,
    period: f32,
    comparing: Comparing,
    /// As `Goal::time` gives it.
    time: f64,
}

/// Optimizes and schedules a nest for `period`, or else for the shortest estimated run time.
pub fn pipeline(
    mut nest: Nest,
    period: Option<f32>,
    target: &Target,
) -> Result<Scheduled, Diagnostic> {
    passes::check_steps(&nest, target)?;
    for memory in nest.memories.iter_mut().filter(|m| m.is_local() && !target.has_true_dual_port())
    {
        memory.interface.kind = MemoryKind::SimpleDual;
    }
    let (nest, goal) = (passes::optimize(nest, target), Goal { period, target });
    let is_large = passes::expanded_size(&nest) > MOST_NODES_FOR_SEARCH;
    let periods: Vec<f32> = match period {
        Some(period) => vec![period],
        None => {
            let factors = PERIODS.iter().step_by(if is_large { 3 } else { 1 });
            factors.map(|factor| factor * target.shortest_period).collect()
        }
    };
    let forwardings = if is_large { vec![Default::default()] } else { passes::forwardings(&nest) };
    let lowered: Vec<Lowered> = forwardings
        .iter()
        .map(|how| Lowered::new(passes::lower(&nest, how, target), target))
        .collect();
    let all = lowered.iter().flat_map(|lowered| {
        let at = move |&period: &f32| choices(lowered, period, goal);
        // A shorter period only adds registers.
        periods.iter().map(at).take_while(|choices| !choices.is_empty()).flatten()
    });
    let best =
        all.reduce(|best, other| if other.time < best.time * WORTHWHILE { other } else { best });
    best.map(|best| build(best, goal)).ok_or_else(|| {
        let message = format!("the pipeline needs more than {PIPELINE_REGISTERS} registers");
        Diagnostic::error(nest[nest[LoopId::CALLS].enter].span, message)
            .with_help("a longer `--period` needs fewer stages")
    })
}

/// Those within the limits, with the fewest comparators first.
fn choices<'a>(lowered: &'a Lowered, period: f32, goal: Goal) -> Vec<Choice<'a>> {
    let trial = Trial::new(lowered, period, goal);
    let plain = trial.schedule(Comparing::OnChannels);
    let placement = &plain.placement;
    let may_gain = |&comparing: &Comparing| {
        placement.hazards.iter().any(|hazard| {
            placement.comparing_needed(hazard) == Some(comparing)
                && u64::from(placement.gap(hazard)) >= hazard.dependence.distance
        })
    };
    let others = [Comparing::WithinRuns, Comparing::AcrossRuns].into_iter().filter(may_gain);
    let others = others.map(|comparing| (comparing, goal.time(&trial.schedule(comparing))));
    let times = std::iter::once((Comparing::OnChannels, goal.time(&plain))).chain(others);
    times
        .filter_map(|(comparing, time)| Some(Choice { lowered, period, comparing, time: time? }))
        .collect()
}

/// With the fewest operators that keep the run time.
fn build(choice: Choice, goal: Goal) -> Scheduled {
    let trial = Trial::new(choice.lowered, choice.period, goal);
    let unshared = trial.schedule(choice.comparing);
    let (nest, cycles) = (unshared.placement.nest, Cycles::of(&unshared.placement));
    let intervals: Vec<u32> = nest.loop_ids().map(|level| cycles.interval(level) as u32).collect();
    // The stages may have come out shorter than they were allowed to be, and must stay so.
    let reached = estimate::period(&unshared.placement, &unshared.stalls);
    let period = goal.period.unwrap_or(choice.period.min(reached.max(goal.target.shortest_period)));
    let kinds: &[bool] = if choice.lowered.divides() { &[true, false] } else { &[true] };
    let ways = kinds.iter().flat_map(|&dividers| {
        (1..=MOST_LOOPS_AT_ONCE).flat_map(move |n| [(n, true, dividers), (n, false, dividers)])
    });
    for (loops_at_once, on_recurrences, dividers) in ways {
        let sharing =
            Sharing { intervals: intervals.clone(), loops_at_once, on_recurrences, dividers };
        let Some((lowered, saved)) = choice.lowered.shared(&sharing, goal.target) else {
            // No later way would save more than this one.
            if (loops_at_once, on_recurrences) == (1, true) {
                break;
            }
            continue;
        };
        let trial = Trial::new(&lowered, period, goal);
        let shared = trial.schedule(choice.comparing);
        let longest = choice.time * choice.lowered.tolerated_slowdown(saved, goal.target);
        if goal.time(&shared).is_some_and(|time| time * WORTHWHILE <= longest)
            && estimate::unit_buffer_luts(&shared.placement, shared.buffered()) < saved
        {
            return shared.finish();
        }
    }
    unshared.finish()
}
