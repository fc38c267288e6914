//! Draws random inputs on which the source finishes.

use fastrand::Rng;

use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::base::types::Type;
use crate::interface::Interface;
use crate::reference::{Answer, Budget, Certainty, Reference, Stop, Tokens};

/// What a random run takes from one output.
pub const OUTPUT_TOKENS: usize = 1024;
/// What the source may spend on the first token of each input, and about what it should on all.
const STEPS: u64 = 1_000_000;
const USUAL_STEPS: u64 = 100_000;
/// For a source that finishes on nothing within `STEPS`: so many for each cycle that a run may take.
const LAST_RESORT_STEPS: u64 = 3;
const TRIES_TO_AVOID_A_RACE: usize = 8;

#[derive(Clone, Copy)]
struct Style {
    tokens: usize,
    /// This share of the inputs and memories, in percent, keeps its integers in `small`.
    share: u8,
    small: (u64, u64),
    lengths: Lengths,
}

#[derive(Clone, Copy, PartialEq)]
enum Lengths {
    Equal,
    /// Finds rewrites that drop a wait.
    Uneven,
    SomeEmpty,
}

/// (tokens, share, small), ever tamer: small numbers make short loops and addresses in range.
const STYLES: [(usize, u8, (u64, u64)); 14] = [
    (16, 0, (0, 0)),
    (16, 50, (0, 63)),
    (16, 100, (0, 255)),
    (16, 50, (1, 15)),
    (16, 100, (1, 63)),
    (8, 100, (0, 15)),
    (8, 100, (1, 7)),
    (4, 100, (0, 3)),
    (1, 50, (0, 15)),
    (1, 100, (1, 15)),
    (2, 100, (0, 1)),
    (1, 100, (1, 1)),
    (1, 100, (0, 0)),
    (1, 100, (1, 3)),
];

pub struct Draw {
    pub stimulus: Tokens,
    pub answer: Answer,
}

/// What a search met on its way.
#[derive(Default)]
pub struct Findings {
    /// The draws on which the source did not finish or went out of range.
    pub set_aside: usize,
    /// The races of the first draw that had some that show in its results.
    pub races: Vec<Diagnostic>,
}

/// The draw's answer has a `stop` if the source finished on none.
pub fn search(
    reference: &Reference,
    interface: &Interface,
    seed: u64,
    max_cycles: u64,
) -> (Draw, Findings) {
    let (bounds, random) = (reference.input_bounds(), Rng::with_seed(seed));
    let mut search = Search {
        reference,
        interface,
        bounds,
        seed,
        max_cycles,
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
    bounds: Vec<Option<u64>>,
    seed: u64,
    max_cycles: u64,
    random: Rng,
    findings: Findings,
}

impl Search<'_> {
    fn find(&mut self) -> Draw {
        let lengths = if matches!(self.seed % 4, 1 | 2) { Lengths::Uneven } else { Lengths::Equal };
        let mut styles = STYLES
            .map(|(tokens, share, small)| Style { tokens, share, small, lengths })
            .into_iter();
        let (mut barren, mut barren_draws) = (None, 0);
        loop {
            let style = styles.next().expect("the last style returns");
            let draw = self.draw(style);
            if draw.answer.stop.is_none() && draw.is_fruitful() {
                return self.without_race(draw, style);
            } else if draw.answer.stop.is_none() {
                barren_draws += 1;
                barren = barren.or(Some(draw));
            } else if styles.len() == 0 && barren.is_none() {
                return self.last_resort(draw);
            }
            if (barren_draws == 4 || styles.len() == 0)
                && let Some(draw) = barren.take()
            {
                return draw;
            }
        }
    }

    fn last_resort(&mut self, draw: Draw) -> Draw {
        let steps = self.max_cycles.saturating_mul(LAST_RESORT_STEPS);
        if steps <= STEPS || !matches!(draw.answer.stop, Some(Stop::Unfinished(_))) {
            return draw;
        }
        let draw = self.run(&draw.stimulus, 1, Budget { steps, ..budget(self.reference) });
        self.findings.set_aside -= usize::from(draw.answer.stop.is_none());
        draw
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
        let is_calm = |calm: &Draw| {
            calm.answer.stop.is_none() && calm.answer.races.is_empty() && calm.is_fruitful()
        };
        let first = self.run(&draw.stimulus, 1, budget(self.reference));
        let sparse = (0..TRIES_TO_AVOID_A_RACE).map(|attempt| {
            let tokens = if attempt % 2 == 0 { style.tokens } else { 1 };
            self.draw(Style { tokens, lengths: Lengths::SomeEmpty, ..style })
        });
        std::iter::once(first).chain(sparse).find(is_calm).unwrap_or(draw)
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
        let cost = budget.steps - draw.answer.steps_left + 1;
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
    fn run(&self, stimulus: &Tokens, tokens: usize, budget: Budget) -> Draw {
        let mut stimulus = stimulus.clone();
        stimulus.channels.iter_mut().for_each(|channel| channel.truncate(tokens));
        Draw { answer: self.reference.run(&stimulus, budget), stimulus }
    }

    fn stimulus(&mut self, style: Style) -> Tokens {
        let random = &mut self.random;
        let mut stream = |ty: &Type, bound: Option<u64>, length: &dyn Fn(&mut Rng) -> usize| {
            let small = (random.u8(..100) < style.share).then_some(style.small);
            let range = bound
                .map(|bound| {
                    (0, bound.saturating_sub(1).min(small.map_or(u64::MAX, |small| small.1)))
                })
                .or(small);
            (0..length(random)).map(|_| value(random, ty, range)).collect()
        };
        let length = |random: &mut Rng| match style.lengths {
            Lengths::Equal => style.tokens,
            Lengths::Uneven => random.usize(style.tokens.div_ceil(2)..=style.tokens),
            Lengths::SomeEmpty => style.tokens * usize::from(random.bool()),
        };
        let inputs = self.interface.inputs().zip(&self.bounds);
        let channels = inputs.map(|(port, &bound)| stream(&port.ty, bound, &length)).collect();
        let memories = self.interface.memories.iter().map(|memory| &memory.ty);
        Tokens {
            channels,
            memories: memories
                .map(|ty| stream(&ty.element, None, &|_| ty.size() as usize))
                .collect(),
        }
    }
}

impl Draw {
    fn is_fruitful(&self) -> bool {
        self.answer.tokens.channels.iter().any(|tokens| !tokens.is_empty())
            || self.answer.tokens.memories != self.stimulus.memories
    }
}

/// Within `range` if there is one. Half of all values are corners or near them.
fn value(random: &mut Rng, ty: &Type, range: Option<(u64, u64)>) -> Bits {
    if !ty.is_integer() {
        return ty
            .fields()
            .iter()
            .fold(Bits::NONE, |high, field| high.concat(&value(random, &field.ty, range)));
    }
    let width = ty.width();
    let one = Bits::new(width, 1);
    match (range, random.u8(..16)) {
        (Some((low, _)), 0) => Bits::new(width, low),
        (Some((_, high)), 1) => Bits::new(width, high),
        (Some((low, high)), _) => Bits::new(width, random.u64(low..=high)),
        (None, 0) => Bits::zero(width),
        (None, 1) => one,
        (None, 2) => Bits::ones(width),
        (None, 3) => Bits::signed_min(width),
        (None, 4) => Bits::signed_min(width).not(),
        (None, 5) => one.shl(random.u32(..width)).sub(&Bits::new(width, random.u64(..2))),
        (None, 6) => Bits::from_i64(width, random.i64(-8..8)),
        (None, 7) => Bits::new(width, random.u64(..=u64::from(width) + 1)),
        (None, _) => Bits::from_words(width, (0..width.div_ceil(64)).map(|_| random.u64(..))),
    }
}
