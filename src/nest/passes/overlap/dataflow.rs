//! What the passes of this folder have left undone of a `dataflow` directive.

use super::footprint::Footprints;
use super::rules::Rules;
use crate::base::diagnostic::{Span, excerpt};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::turns::turn_of;
use crate::nest::passes::queries::child;
use crate::nest::{Id, LoopId, Nest};
use crate::target::Target;

/// Nobody needs to hear of a wait that is shorter.
const LEAST_CYCLES: f64 = 16.0;

/// Each `dataflow` directive under which a loop still waits for another to fill an array: its place,
/// and the cause.
pub fn unmet_dataflow(task: &Nest, target: &Target) -> Vec<(Span, String)> {
    let wish = |level: LoopId| Some((level, task[level].hints.wishes.dataflow?.span?));
    let regions = Vec::from_iter(task.loop_ids().filter_map(wish));
    if regions.is_empty() {
        return Vec::new();
    }
    let (accesses, footprints) = (task.accesses(), Footprints::of(task, &Ranges::of(task)));
    let rules = Rules::of(&footprints, target);
    let cause = |(region, span): (LoopId, Span)| {
        let long_loop = |&id: &Id| {
            let own = child(task, region, id).filter(|_| task.contains(region, id))?;
            (rules.run_time(own) >= LEAST_CYCLES && turn_of(task, id).is_none())
                .then_some((own, id))
        };
        let joins = |own: &&Vec<Id>| {
            let in_loops = Vec::from_iter(own.iter().filter_map(long_loop));
            let by_loop = in_loops.chunk_by(|a, b| a.0 == b.0);
            let mut stores = by_loop.map(|all| all.iter().any(|&(_, id)| task[id].is_store()));
            stores.any(|does| does) && stores.any(|does| !does)
        };
        let memory = task.memory(accesses.iter().find(joins)?[0]);
        let why = match memory.is_local() {
            true => "can be neither a stream nor two buffers that take turns",
            false => "is an argument",
        };
        let name = excerpt(&memory.name);
        Some((span, format!("`{name}` {why}, so the loop that reads it waits for its writer")))
    };
    regions.into_iter().filter_map(cause).collect()
}
