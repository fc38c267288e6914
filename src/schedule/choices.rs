//! Chooses the period, the way to forward stores and the way to compare addresses.
//!
//! Periods and ways to forward span a grid. The search schedules a few periods without forwarding,
//! and then whichever point lies nearest the best so far, until its effort is spent. So a small
//! nest tries every point, and the time for a large one grows only with its size.

use std::collections::BTreeMap;

use super::placement::Comparing;
use super::trial::{Goal, Lowered, Trial};
use crate::nest::Nest;
use crate::nest::passes::{self, Forwarding};

/// The periods tried without a target, as multiples of the shortest, the longest first.
const PERIODS: [f32; 10] = [9.0, 6.0, 4.0, 3.0, 2.3, 1.85, 1.55, 1.35, 1.17, 1.0];
/// Every nest tries one period in this many.
const STRIDE: usize = 3;
/// No further point is tried once this many nodes have been scheduled.
const EFFORT: usize = 50_000;
/// A choice that costs more area must cut the run time to this share.
pub const WORTHWHILE: f64 = 0.95;

pub struct Choice {
    pub lowered: Lowered,
    pub period: f32,
    pub comparing: Comparing,
    /// As `Goal::time` gives it.
    pub time: f64,
}

/// Positions among the ways to forward and among the periods. Later points take more area.
type Point = (usize, usize);

struct Grid<'a> {
    nest: &'a Nest,
    goal: Goal<'a>,
    periods: Vec<f32>,
    forwardings: Vec<Forwarding>,
    /// By way to forward.
    lowered: BTreeMap<usize, Lowered>,
    /// The times of each point so far, with the fewest comparators first. None past the limits.
    times: BTreeMap<Point, Vec<(Comparing, f64)>>,
    spent: usize,
}

/// The best choice for an optimized nest. Nothing if every choice is past the limit on registers.
pub fn best(nest: &Nest, goal: Goal) -> Option<Choice> {
    let periods = match goal.period {
        Some(period) => vec![period],
        None => PERIODS.map(|factor| factor * goal.target.shortest_period).into(),
    };
    let (forwardings, lowered, times) = (vec![Forwarding::default()], BTreeMap::new(), [].into());
    let mut grid = Grid { nest, goal, periods, forwardings, lowered, times, spent: 0 };
    for period in (0..grid.periods.len()).step_by(STRIDE) {
        if !grid.is_past_limits((0, period)) {
            grid.schedule((0, period));
        }
    }
    if grid.spent < EFFORT {
        grid.forwardings = passes::forwardings(nest);
    }
    while let Some(point) = grid.most_promising().filter(|_| grid.spent < EFFORT) {
        grid.schedule(point);
    }
    let ((forwarding, period), comparing, time) = grid.best()?;
    let lowered = grid.lowered.remove(&forwarding)?;
    Some(Choice { lowered, period: grid.periods[period], comparing, time })
}

impl Grid<'_> {
    fn best(&self) -> Option<(Point, Comparing, f64)> {
        let all = self.times.iter().flat_map(|(&point, times)| {
            times.iter().map(move |&(comparing, time)| (point, comparing, time))
        });
        all.reduce(|best, other| if other.2 < best.2 * WORTHWHILE { other } else { best })
    }

    /// A shorter period only adds registers.
    fn is_past_limits(&self, (forwarding, period): Point) -> bool {
        self.times.range((forwarding, 0)..(forwarding, period)).any(|(_, times)| times.is_empty())
    }

    /// Of the points that are as near as any, the one that forwards most, which shows soonest
    /// whether forwarding pays at all.
    fn most_promising(&self) -> Option<Point> {
        let ((best_forwarding, best_period), ..) = self.best()?;
        let forwardings = (0..self.forwardings.len()).rev();
        let points = forwardings.flat_map(|way| (0..self.periods.len()).map(move |at| (way, at)));
        let open = points.filter(|&at| !self.times.contains_key(&at) && !self.is_past_limits(at));
        open.min_by_key(|&(way, at)| at.abs_diff(best_period) + usize::from(way != best_forwarding))
    }

    fn schedule(&mut self, point: Point) {
        let (goal, how) = (self.goal, &self.forwardings[point.0]);
        let lowered = self.lowered.entry(point.0).or_insert_with(|| {
            self.spent += passes::expanded_size(self.nest);
            Lowered::new(passes::lower(self.nest, how, goal.target), goal.target)
        });
        let trial = Trial::new(lowered, self.periods[point.1], goal);
        let plain = trial.schedule(Comparing::OnChannels);
        let placement = &plain.placement;
        let may_gain = |&comparing: &Comparing| {
            placement.hazards.iter().any(|hazard| {
                placement.comparing_needed(hazard) == Some(comparing)
                    && u64::from(placement.gap(hazard)) >= hazard.dependence.distance
            })
        };
        let others = [Comparing::WithinRuns, Comparing::AcrossRuns].into_iter().filter(may_gain);
        let mut times = vec![(Comparing::OnChannels, goal.time(&plain))];
        times.extend(others.map(|comparing| (comparing, goal.time(&trial.schedule(comparing)))));
        self.spent += times.len() * placement.nest.nodes.len();
        let times = times.into_iter().filter_map(|(comparing, time)| Some((comparing, time?)));
        self.times.insert(point, times.collect());
    }
}
