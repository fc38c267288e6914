//! Schedules tasks that run at once, and so share one clock.

use super::{Scheduled, pipeline};
use crate::base::diagnostic::Diagnostic;
use crate::graph::pipeline::Figures;
use crate::nest::Nest;
use crate::nest::analysis::frequency::ASSUMED_TRIPS;
use crate::target::Target;

/// Periods that differ by less than this factor count as the same.
const ALIKE: f32 = 1.1;

/// Without a period, each task first chooses its own. Then the shortest and the longest of those are
/// tried for all, and the run time of the slowest task decides.
pub fn tasks(
    nests: Vec<Nest>,
    period: Option<f32>,
    target: &Target,
) -> Result<Vec<Scheduled>, Diagnostic> {
    let all_at = |period| -> Result<Vec<Scheduled>, Diagnostic> {
        nests.iter().map(|nest| pipeline(nest.clone(), period, target)).collect()
    };
    let own = all_at(period)?;
    let periods =
        || own.iter().map(|task| task.pipeline.figures.period.max(target.shortest_period));
    let [shortest, longest] = [f32::min, f32::max].map(|pick| periods().reduce(pick));
    if period.is_some() || longest <= shortest.map(|shortest| ALIKE * shortest) {
        return Ok(own);
    }
    let time = |tasks: &[Scheduled]| {
        let figures = || tasks.iter().map(|task| &task.pipeline.figures);
        let period = figures().map(|own| own.period).fold(target.shortest_period, f32::max);
        figures().map(cycles).fold(0.0, f64::max) * f64::from(period)
    };
    let common = [longest, shortest].into_iter().filter_map(|period| all_at(period).ok());
    Ok(common.fold(own, |best, other| if time(&other) < time(&best) { other } else { best }))
}

/// The cycles of one call, with its loops taken one after another.
fn cycles(figures: &Figures) -> f64 {
    let (mut iterations, mut is_innermost) = (Vec::<f64>::new(), vec![true; figures.loops.len()]);
    for own in &figures.loops {
        let trips = own.trips.unwrap_or(ASSUMED_TRIPS) as f64;
        iterations.push(own.parent.map_or(1.0, |parent| iterations[parent] * trips));
        own.parent.inspect(|&parent| is_innermost[parent] = false);
    }
    let loops = figures.loops.iter().zip(iterations).zip(is_innermost).filter(|own| own.1);
    let busy: f64 = loops.map(|((own, iterations), _)| iterations * f64::from(own.interval)).sum();
    busy + f64::from(figures.latency)
}
