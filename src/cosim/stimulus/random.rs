//! Draws random inputs on which the source finishes.

use fastrand::Rng;

use super::fields;
use super::limits::{Limit, Limits};
use super::values::{Interval, Mix, Values};
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::cosim::failure::Failure;
use crate::interface::Interface;
use crate::reference::{Answer, Budget, Certainty, Reference, Stop, Tokens};

/// What a random run takes from one output.
pub const OUTPUT_TOKENS: usize = 1024;
/// What the source may spend on the first token of each input, and about what it should on all.
const STEPS: u64 = 1_000_000;
const USUAL_STEPS: u64 = 30_000;
/// For a source that finishes on nothing within `STEPS`: so many for each cycle that a run may take.
const LAST_RESORT_STEPS: u64 = 3;
const TRIES_TO_AVOID_A_RACE: usize = 8;

const TOKENS: usize = 16;
/// One seed in so many gives up to 16 times the tokens, which fill deep buffers and wrap counters.
const MANY_TOKENS_EVERY: u64 = 7;
/// One seed in so many takes loops as far as they may go.
const LONGEST_LOOPS_EVERY: u64 = 16;
/// Limits are found one field at a time, so all fields at once may have to shrink so many times.
const SHRINKS: u32 = 6;

#[derive(Clone, Copy)]
struct Style {
    tokens: usize,
    size: Size,
    lengths: Lengths,
}

/// How large the values of a draw are.
#[derive(Clone, Copy)]
enum Size {
    Full,
    /// Within each field's limit, shrunk so many times.
    Limited(u32),
    /// This share of the fields, in percent, stays in the interval.
    Small(u8, Interval),
}

#[derive(Clone, Copy, PartialEq)]
enum Lengths {
    Equal,
    /// Finds rewrites that drop a wait.
    Uneven,
    SomeEmpty,
}

/// Where the limits do not help: tokens, share and interval of `Size::Small`, ever smaller.
const SMALL_STYLES: [(usize, u8, Interval); 13] = [
    (16, 50, Interval::new(0, 63)),
    (16, 100, Interval::new(0, 255)),
    (16, 50, Interval::new(1, 15)),
    (16, 100, Interval::new(1, 63)),
    (8, 100, Interval::new(0, 15)),
    (8, 100, Interval::new(1, 7)),
    (4, 100, Interval::new(0, 3)),
    (1, 50, Interval::new(0, 15)),
    (1, 100, Interval::new(1, 15)),
    (2, 100, Interval::new(0, 1)),
    (1, 100, Interval::new(1, 1)),
    (1, 100, Interval::new(0, 0)),
    (1, 100, Interval::new(1, 3)),
];

pub struct Draw {
    pub stimulus: Tokens,
    pub answer: Answer,
    pub steps: u64,
    /// Of the native program, if there is one.
    pub ruling: Option<Ruling>,
}

/// What the native program makes of a draw.
pub enum Ruling {
    Due(Tokens),
    /// It differs from the reference, but from this call on C allows either result.
    Open {
        call: usize,
        why: Diagnostic,
    },
    Failed(Failure),
}

/// Takes a stimulus, and what the source gives on it.
pub type Rule<'a> = &'a dyn Fn(&Tokens, &Tokens) -> Ruling;

/// What a search met on its way.
#[derive(Default)]
pub struct Findings {
    /// The draws on which the source did not finish or went out of range.
    pub set_aside: usize,
    /// The time that all draws took, as `Reference::effort` counts it.
    pub effort: u64,
    /// The races of the first draw that had some that show in its results.
    pub races: Vec<Diagnostic>,
}

/// The draw's answer has a `stop` if the source finished on none.
pub fn search(
    reference: &Reference,
    interface: &Interface,
    limits: &Limits,
    seed: u64,
    max_cycles: u64,
    rule: Option<Rule>,
) -> (Draw, Findings) {
    let random = Rng::with_seed(seed);
    let mut search = Search {
        reference,
        interface,
        limits,
        seed,
        max_cycles,
        rule,
        random,
        findings: Findings::default(),
    };
    (search.find(), search.findings)
}

pub fn budget(reference: &Reference) -> Budget {
    Budget { steps: STEPS + 64 * reference.size(), tokens: OUTPUT_TOKENS }
}

struct Search<'a> {
    reference: &'a Reference<'a>,
    interface: &'a Interface,
    limits: &'a Limits,
    seed: u64,
    max_cycles: u64,
    rule: Option<Rule<'a>>,
    random: Rng,
    findings: Findings,
}

impl Search<'_> {
    /// In the order in which they are tried.
    fn styles(&mut self) -> Vec<Style> {
        let lengths = if matches!(self.seed % 4, 1 | 2) { Lengths::Uneven } else { Lengths::Equal };
        let is_long = self.seed % MANY_TOKENS_EVERY == MANY_TOKENS_EVERY - 1;
        let tokens = if is_long { TOKENS << self.random.u32(2..=4) } else { TOKENS };
        let mut sizes = Vec::new();
        let Limits { found, takes_uniform, .. } = self.limits;
        if found.is_none() || *takes_uniform && Mix::of(self.seed) == Mix::Uniform {
            sizes.push((tokens, Size::Full));
        }
        if let Some(found) = found {
            let shrinks =
                if found.iter().any(|limit| limit.interval.is_some()) { SHRINKS } else { 0 };
            sizes.extend((0..=shrinks).map(|times| (tokens, Size::Limited(times))));
        }
        // Behind a guard such as `i < n`, each field may be free alone, but not all at once.
        let largest = self.limits.scale.largest_memory;
        let ends = [0, 1, 2, 4, 6, 8, 12].map(|bits| largest >> bits).into_iter();
        for end in ends.filter(|&end| end > 256 || end == largest && end > 1) {
            let interval = Interval::new(0, end - 1);
            sizes.extend([50, 100].map(|share| (tokens, Size::Small(share, interval))));
        }
        sizes
            .extend(SMALL_STYLES.map(|(tokens, share, small)| (tokens, Size::Small(share, small))));
        sizes.into_iter().map(|(tokens, size)| Style { tokens, size, lengths }).collect()
    }

    /// The first draw with results. One on which the source finishes without any is the second choice.
    fn find(&mut self) -> Draw {
        let mut styles = self.styles().into_iter();
        let (mut resultless, mut resultless_draws) = (None, 0);
        loop {
            let style = styles.next().expect("the last style returns");
            let draw = self.draw(style);
            let draw = self.ruled(draw);
            if draw.answer.stop.is_none() && draw.has_results() {
                return self.without_race(draw, style);
            } else if draw.answer.stop.is_none() {
                resultless_draws += 1;
                resultless = resultless.or(Some(draw));
            } else if styles.len() == 0 && resultless.is_none() {
                return self.last_resort(draw);
            }
            if (resultless_draws == 4 || styles.len() == 0)
                && let Some(draw) = resultless.take()
            {
                return draw;
            }
        }
    }

    /// Gives the first tokens of a draw that did not finish as many steps as `--max-cycles` allows.
    fn last_resort(&mut self, draw: Draw) -> Draw {
        let steps = self.max_cycles.saturating_mul(LAST_RESORT_STEPS);
        if steps <= STEPS || !matches!(draw.answer.stop, Some(Stop::Unfinished(_))) {
            return draw;
        }
        let draw = self.run(&draw.stimulus, 1, Budget { steps, ..budget(self.reference) });
        self.findings.set_aside -= usize::from(draw.answer.stop.is_none());
        self.ruled(draw)
    }

    /// Adds the ruling, and cuts off the calls that it leaves open.
    fn ruled(&mut self, mut draw: Draw) -> Draw {
        let Some(rule) = self.rule.filter(|_| draw.answer.stop.is_none()) else { return draw };
        match rule(&draw.stimulus, &draw.answer.tokens) {
            Ruling::Open { call: 0, why } => {
                self.findings.set_aside += 1;
                draw.answer.stop = Some(Stop::Assertion(why));
                draw
            }
            Ruling::Open { call, .. } => {
                self.findings.set_aside += 1;
                let budget = Budget { steps: draw.steps + 1, ..budget(self.reference) };
                let shorter = self.run(&draw.stimulus, call, budget);
                self.ruled(shorter)
            }
            ruling => Draw { ruling: Some(ruling), ..draw },
        }
    }

    /// Even seeds look for inputs without a race, whose results can be compared in full. Odd seeds
    /// keep the race, unless it leaves nothing to compare.
    fn without_race(&mut self, draw: Draw, style: Style) -> Draw {
        if draw.answer.races.is_empty() {
            return draw;
        }
        if !draw.answer.is_certain() {
            self.findings.races.clone_from(&draw.answer.races);
        }
        let is_comparable =
            draw.answer.outputs.iter().any(|facts| facts.certainty != Certainty::Unknown);
        if self.seed % 2 == 1 && is_comparable {
            return draw;
        }
        let is_race_free = |other: &Draw| {
            other.answer.stop.is_none() && other.answer.races.is_empty() && other.has_results()
        };
        let first = self.run(&draw.stimulus, 1, budget(self.reference));
        let sparse = (0..TRIES_TO_AVOID_A_RACE).map(|attempt| {
            let tokens = if attempt % 2 == 0 { style.tokens } else { 1 };
            self.draw(Style { tokens, lengths: Lengths::SomeEmpty, ..style })
        });
        std::iter::once(first).chain(sparse).find(is_race_free).unwrap_or(draw)
    }

    /// The first tokens show how many the source can afford. If it stops after a few good results,
    /// the inputs are cut off there.
    fn draw(&mut self, style: Style) -> Draw {
        let (stimulus, budget) = (self.stimulus(style), budget(self.reference));
        let mut draw = self.run(&stimulus, 1, budget);
        if draw.answer.stop.is_some() || style.tokens == 1 {
            self.findings.set_aside += usize::from(draw.answer.stop.is_some());
            return draw;
        }
        let cost = draw.steps + 1;
        let tokens = ((USUAL_STEPS / cost) as usize).clamp(2, style.tokens);
        let budget = Budget {
            steps: 2 * (USUAL_STEPS + 64 * self.reference.size()).max(tokens as u64 * cost),
            ..budget
        };
        draw = self.run(&stimulus, tokens, budget);
        self.findings.set_aside += usize::from(draw.answer.stop.is_some());
        match draw.answer.tokens.channels.iter().map(Vec::len).min() {
            Some(results @ 3..) if draw.answer.stop.is_some() && results < tokens => {
                self.run(&stimulus, results, budget)
            }
            _ => draw,
        }
    }

    /// Runs the source on the first tokens of each input.
    fn run(&mut self, stimulus: &Tokens, tokens: usize, budget: Budget) -> Draw {
        let mut stimulus = fields::first_tokens(self.interface, stimulus, tokens);
        let answer = self.reference.run_on_endless_streams(&mut stimulus, budget);
        let steps = budget.steps - answer.steps_left;
        self.findings.effort += self.reference.effort(&stimulus, steps);
        Draw { stimulus, answer, steps, ruling: None }
    }

    fn stimulus(&mut self, style: Style) -> Tokens {
        let length = |_| match style.lengths {
            Lengths::Equal => style.tokens,
            Lengths::Uneven => self.random.usize(style.tokens.div_ceil(2)..=style.tokens),
            Lengths::SomeEmpty => style.tokens * usize::from(self.random.bool()),
        };
        let lengths: Vec<usize> = self.interface.inputs().map(length).collect();
        let limits = self.limits;
        let intervals: Vec<Option<Interval>> = (0..limits.fields.len())
            .map(|field| limits.bounded(field, self.interval(field, style.size)))
            .collect();
        let has_longest_loops = self.has_longest_loops() && matches!(style.size, Size::Limited(_));
        let mut values = Values::new(&mut self.random, &limits.scale, Mix::of(self.seed));
        fields::assemble(self.interface, &lengths, |field, length| {
            let (field, interval) = (limits.fields[field], intervals[field]);
            let mut column = values.column_of(field, interval, length);
            // Only a few long calls fit in a run, so the longest is not left to chance.
            if let Some((first, interval)) =
                column.first_mut().zip(interval.filter(|_| has_longest_loops))
            {
                *first = field.nearest(Bits::new(field.width, interval.high));
            }
            column
        })
    }

    fn has_longest_loops(&self) -> bool {
        self.seed.is_multiple_of(LONGEST_LOOPS_EVERY)
    }

    fn interval(&mut self, field: usize, size: Size) -> Option<Interval> {
        let times = match size {
            Size::Full => return None,
            Size::Small(share, small) => return (self.random.u8(..100) < share).then_some(small),
            Size::Limited(times) => times,
        };
        let Limit { interval, is_slow } = self.limits.found.as_ref()?[field];
        let interval = interval?;
        // Short loops are quick and start and end often, and few addresses collide often.
        let is_reduced = !self.has_longest_loops() && (is_slow || self.random.u8(..4) == 0);
        let by_choice = if is_reduced { self.random.u32(..interval.bits().max(1)) } else { 0 };
        let most = (times * interval.bits()).div_ceil(SHRINKS);
        let by_need = self.random.u32(most / 2..=most);
        Some(interval.shrunk(by_choice.max(by_need)))
    }
}

impl Draw {
    fn has_results(&self) -> bool {
        self.answer.tokens.channels.iter().any(|tokens| !tokens.is_empty())
            || self.answer.tokens.memories != self.stimulus.memories
    }
}
