//! Finds how large each field of the inputs may be, by running the source.
//!
//! A field may be an address, a select or a loop's bound, through any arithmetic and any memory.
//! So nothing is derived: with all other fields small, a bisection finds the largest and the least
//! value on which the source stays in range and finishes soon. The result depends on no seed.

use fastrand::Rng;

use super::fields::{self, Field};
use super::values::{Interval, Mix, Values};
use crate::base::bits::{Bits, word_mask};
use crate::interface::Interface;
use crate::reference::{Answer, Budget, Reference, Scale, Stop, Tokens};

/// Small numbers make short loops and addresses in range. The first that the source takes is used.
const SMALL: [Interval; 5] = [
    Interval::new(0, 3),
    Interval::new(1, 3),
    Interval::new(0, 1),
    Interval::new(1, 1),
    Interval::new(0, 0),
];
/// The steps of the source that one long call may take, unless its memories or constants ask for more.
const CALL_STEPS: u64 = 20_000;
/// About what one trip of a loop takes.
const TRIP_STEPS: u64 = 32;
/// The cycles that one step of the source may take in the circuit, as a division does.
const CYCLES_PER_STEP: u64 = 24;
/// The steps of all trials together. Fields that are left then stay small.
const ALL_STEPS: u64 = 20_000_000;
const TRIAL_TOKENS: usize = 8;
const TRIALS_WITHOUT_LIMITS: usize = 4;

#[derive(Clone, Copy)]
pub struct Limit {
    /// Absent if any value will do.
    pub interval: Option<Interval>,
    /// Whether large values make the source work long, as a loop's bound does.
    pub is_slow: bool,
}

/// What is known of a design's inputs before any is drawn.
pub struct Limits {
    pub fields: Vec<Field>,
    pub scale: Scale,
    /// For each field, the values that a select or an address has which it feeds directly.
    pub bounds: Vec<Option<u64>>,
    /// For each field. Absent if the source does not even finish on small values.
    pub found: Option<Vec<Limit>>,
    /// Whether the source takes uniform values of the full width, though not all corners.
    pub takes_uniform: bool,
}

impl Limits {
    /// `budget` is the most that the source gets for one token on each input.
    pub fn find(
        reference: &Reference,
        interface: &Interface,
        budget: Budget,
        max_cycles: u64,
    ) -> Self {
        let (fields, by_input) = (fields::list(interface), reference.input_bounds());
        let bounds = fields.iter().map(|field| by_input[field.input?]).collect();
        let scale = reference.scale();
        let mut limits = Self { fields, scale, bounds, found: None, takes_uniform: false };
        let mut trials = Trials {
            reference,
            interface,
            limits: &limits,
            random: Rng::with_seed(0),
            budget,
            steps_left: ALL_STEPS,
        };
        if let Some((found, takes_uniform)) = trials.find(max_cycles) {
            (limits.found, limits.takes_uniform) = (Some(found), takes_uniform);
        }
        limits
    }

    /// Narrows an interval to what the field's direct use allows.
    pub fn bounded(&self, field: usize, interval: Option<Interval>) -> Option<Interval> {
        let Some(bound) = self.bounds[field] else { return interval };
        let high = bound.saturating_sub(1).min(word_mask(self.fields[field].width.min(64)));
        let interval = interval.unwrap_or(Interval::new(0, high));
        Some(Interval { low: interval.low.max(0), ..interval }.up_to(high))
    }
}

struct Trials<'a> {
    reference: &'a Reference<'a>,
    interface: &'a Interface,
    limits: &'a Limits,
    random: Rng,
    budget: Budget,
    steps_left: u64,
}

/// How the source took a trial: the steps of its first call, or why it stopped.
type TrialResult = Result<u64, Stop>;

impl Trials<'_> {
    /// The limit of each field, and whether the source finishes on uniform values of the full width.
    fn find(&mut self, max_cycles: u64) -> Option<(Vec<Limit>, bool)> {
        let (small, usual_steps) = SMALL.into_iter().find_map(|small| {
            let stimulus =
                (self.steps_left > 0).then(|| self.stimulus(Some(small), Mix::Uniform))?;
            Some((small, self.run(stimulus).ok()?))
        })?;
        let Scale { compared, largest_memory, .. } = &self.limits.scale;
        let thresholds = compared.iter().filter_map(Bits::to_u64).filter(|&n| n <= 1 << 16);
        let trips = thresholds.fold(*largest_memory, u64::max);
        let long_call = trips.saturating_mul(TRIP_STEPS).max(CALL_STEPS);
        let long_call = long_call.min(max_cycles / CYCLES_PER_STEP) + 2 * usual_steps;
        self.budget.steps = self.budget.steps.min(long_call + 64 * self.reference.size());

        let fields = 0..self.limits.fields.len();
        if self.takes_any(Mix::Varied) {
            let free = |field| Limit { interval: self.limits.bounded(field, None), is_slow: false };
            return Some((fields.map(free).collect(), false));
        }
        let takes_uniform = self.takes_any(Mix::Uniform);
        let found = fields.map(|field| self.limit(field, small, usual_steps)).collect();
        Some((found, takes_uniform))
    }

    fn takes_any(&mut self, mix: Mix) -> bool {
        (0..TRIALS_WITHOUT_LIMITS).all(|trial| {
            if trial > 0 && self.steps_left < ALL_STEPS / 2 {
                return true;
            }
            let stimulus = self.stimulus(None, mix);
            self.run(stimulus).is_ok()
        })
    }

    fn limit(&mut self, field: usize, small: Interval, usual_steps: u64) -> Limit {
        let width = self.limits.fields[field].width.min(u64::BITS);
        let whole = Interval::new(i64::MIN >> (u64::BITS - width), word_mask(width));
        let widest = self.limits.bounded(field, Some(whole)).unwrap_or(whole);
        let start = small.up_to(widest.high);

        let mut most_steps = 0;
        let mut trial = |trials: &mut Self, extreme: Bits, interval| {
            let result = trials.try_extreme(field, extreme, interval, small)?;
            most_steps = most_steps.max(*result.as_ref().unwrap_or(&0));
            Some(result)
        };
        let full = self.limits.fields[field].width;
        // Past the signed maximum a loop's bound may be negative, and so pass again.
        let signed_max = (whole.high >> 1).clamp(start.high, widest.high);
        let mut upwards = |trials: &mut Self, from, to| {
            furthest(from, to, |high| {
                trial(trials, Bits::new(full, high), Interval { high, ..start })
            })
        };
        let mut high = upwards(self, start.high, signed_max);
        if high == signed_max {
            high = upwards(self, high, widest.high);
        }
        // Counts down from the small interval's low end, so that 0 is tried too.
        let below = |distance: u64| start.low.wrapping_sub_unsigned(distance);
        let distance = furthest(0, start.low.abs_diff(widest.low), |distance| {
            let low = below(distance);
            trial(self, Bits::from_i64(full, low), Interval { low, ..start })
        });
        let interval = Interval::new(below(distance), high);
        Limit {
            interval: (interval != whole).then_some(interval),
            is_slow: most_steps > 2 * usual_steps + CALL_STEPS / 16,
        }
    }

    /// Half of the field's values are `extreme`, its first among them. Absent if no steps are left.
    fn try_extreme(
        &mut self,
        field: usize,
        extreme: Bits,
        interval: Interval,
        small: Interval,
    ) -> Option<TrialResult> {
        if self.steps_left == 0 {
            return None;
        }
        let (limits, random) = (self.limits, &mut self.random);
        let lengths = vec![TRIAL_TOKENS; self.interface.inputs().count()];
        let stimulus = fields::assemble(self.interface, &lengths, |position, length| {
            let width = limits.fields[position].width;
            let small = limits.bounded(position, Some(small)).unwrap_or(small);
            let value = |index| match position == field {
                true if index == 0 || random.bool() => extreme.clone(),
                true => interval.draw(random, width),
                false => small.draw(random, width),
            };
            (0..length).map(value).map(|value| limits.fields[position].nearest(value)).collect()
        });
        Some(self.run(stimulus))
    }

    fn stimulus(&mut self, interval: Option<Interval>, mix: Mix) -> Tokens {
        let limits = self.limits;
        let mut values = Values::new(&mut self.random, &limits.scale, mix);
        let lengths = vec![TRIAL_TOKENS; self.interface.inputs().count()];
        fields::assemble(self.interface, &lengths, |field, length| {
            values.column_of(limits.fields[field], limits.bounded(field, interval), length)
        })
    }

    /// Runs the first token of each input, and then all of them if that was quick.
    fn run(&mut self, stimulus: Tokens) -> TrialResult {
        let answer = self.answer(fields::first_tokens(self.interface, &stimulus, 1));
        let steps = self.budget.steps - answer.steps_left;
        let is_quick = 2 * steps * TRIAL_TOKENS as u64 <= self.budget.steps;
        let stop = answer.stop.or_else(|| is_quick.then(|| self.answer(stimulus).stop)?);
        stop.map_or(Ok(steps), Err)
    }

    fn answer(&mut self, mut stimulus: Tokens) -> Answer {
        let answer = self.reference.run_on_endless_streams(&mut stimulus, self.budget);
        let steps = self.reference.effort(&stimulus, self.budget.steps - answer.steps_left);
        self.steps_left = self.steps_left.saturating_sub(steps);
        answer
    }
}

/// The largest number from `good` to `end` that passes, if those that pass come first.
/// It bisects the number of bits before the number, since most limits are far below `end`.
fn furthest(mut good: u64, end: u64, mut trial: impl FnMut(u64) -> Option<TrialResult>) -> u64 {
    let (mut bad, mut next) = (None, end);
    let mut is_exact = false;
    while good < next {
        match trial(next) {
            Some(Ok(_)) => good = next,
            Some(Err(stop)) => (bad, is_exact) = (Some(next), !matches!(stop, Stop::Unfinished(_))),
            None => break,
        }
        // Where time is the limit, its last bits say nothing.
        let Some(bad) = bad.filter(|bad| is_exact || bad - good > good / 4) else { break };
        let (low, high) = (good.max(1).ilog2(), bad.ilog2());
        next = if high > low + 1 { 1 << low.midpoint(high) } else { good.midpoint(bad) };
    }
    good
}
