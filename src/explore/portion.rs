//! Divides a kernel's budget among its tasks.

use crate::target::Area;

/// Keeps every weight above zero, so that a resource which no task has yet goes by their run times.
const EPSILON: f64 = 0.01;

/// What the first of `tasks` may take of the budget that is `left` for them all. Each has its area and
/// run time before any search. To become equally fast, they need about the product of the two.
pub fn portion(left: Area, tasks: &[(Area, f64)]) -> Area {
    let own = |resource: fn(&Area) -> u64| {
        let (left, first) = (resource(&left), resource(&tasks[0].0));
        let needed: u64 = tasks.iter().map(|(area, _)| resource(area)).sum();
        let Some(spare) = left.checked_sub(needed) else {
            let part = left as f64 * first as f64 / needed as f64;
            return (part.round() as u64).max(first.min(1));
        };
        let weight =
            |(area, time): &(Area, f64)| (resource(area) as f64 + EPSILON) * (time + EPSILON);
        let share = weight(&tasks[0]) / tasks.iter().map(weight).sum::<f64>();
        first + spare.min((spare as f64 * share).round() as u64)
    };
    Area {
        luts: own(|area| area.luts),
        dsps: own(|area| area.dsps),
        block_rams: own(|area| area.block_rams),
        ..left
    }
}
