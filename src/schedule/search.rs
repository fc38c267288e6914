//! Takes the best of the `choices`, and then shares as many operators as that has time for.

use super::Scheduled;
use super::choices::{self, Choice, WORTHWHILE};
use super::cycles::Cycles;
use super::estimate;
use super::trial::{Goal, Trial};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::PIPELINE_REGISTERS;
use crate::base::memory::MemoryKind;
use crate::nest::passes::{self, Sharing};
use crate::nest::{LoopId, Nest};
use crate::target::Target;

/// The most loops that may each keep copies of one operator, so that they can run side by side.
const MOST_LOOPS_AT_ONCE: u32 = 3;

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
    passes::check_banks(&nest)?;
    choices::best(&nest, goal).map(|best| build(best, goal)).ok_or_else(|| {
        let message = format!("the pipeline needs more than {PIPELINE_REGISTERS} registers");
        Diagnostic::error(nest[nest[LoopId::CALLS].enter].span, message)
            .with_help("a longer `--period` needs fewer stages")
    })
}

/// Builds the chosen schedule, with as few operators as keep its run time.
fn build(choice: Choice, goal: Goal) -> Scheduled {
    let trial = Trial::new(&choice.lowered, choice.period, goal);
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
