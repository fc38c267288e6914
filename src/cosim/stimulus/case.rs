//! The inputs of a run, with what is due on them.

use std::borrow::Cow;

use super::random::{Draw, Ruling};
use super::vectors::Vectors;
use crate::cosim::failure::Failure;
use crate::reference::{
    Answer, Budget, Certainty, MemoryFacts, OutputFacts, Reference, Stop, Tokens,
};

/// What a run on a vector file takes from one output that it has no expectation for.
const OUTPUT_TOKENS: usize = 1 << 20;
/// The steps that the source gets on a vector file before the circuit has shown that it needs more.
const FIRST_STEPS: u64 = 200_000;
/// The steps that it gets then in any case: the compiler may have folded much of its work away.
const LATER_STEPS: u64 = 10_000_000;

pub struct Case<'v> {
    pub stimulus: Cow<'v, Tokens>,
    /// What the source does; absent if it cannot be run.
    pub answer: Option<Answer>,
    /// What the vector file expects, if it lists outputs, or what the native program gives.
    given: Option<Answer>,
    /// What went wrong with the native program, so that nothing is known to be due.
    pub failure: Option<Failure>,
    /// The most tokens that the outside takes from one output.
    pub most_tokens: usize,
    /// The steps that the source takes: `u64::MAX` if a vector file needs more than `FIRST_STEPS`,
    /// and 0 if the source cannot be run.
    pub steps: u64,
}

impl<'v> Case<'v> {
    pub fn drawn(draw: Draw, most_tokens: usize) -> Self {
        let Draw { stimulus, answer, steps, ruling } = draw;
        let (given, failure) = match ruling {
            Some(Ruling::Due(tokens)) => (Some(Answer::exactly(tokens)), None),
            Some(Ruling::Failed(failure)) => (None, Some(failure)),
            Some(Ruling::Open { .. }) | None => (None, None),
        };
        Self {
            stimulus: Cow::Owned(stimulus),
            answer: Some(answer),
            given,
            failure,
            most_tokens,
            steps,
        }
    }

    /// `cycles` is how long the circuit has been seen to run, which bounds what the source can need.
    pub fn of_vectors(vectors: &'v Vectors, reference: Option<&Reference>, cycles: u64) -> Self {
        let size = reference.map_or(0, Reference::size);
        let steps = size.saturating_mul(64 + 4 * cycles).saturating_add(if cycles == 0 {
            FIRST_STEPS
        } else {
            LATER_STEPS
        });
        let Vectors { stimulus, outputs, finals, interludes } = vectors;
        let longest = outputs.iter().flatten().map(Vec::len).max();
        let most_tokens = longest.map_or(OUTPUT_TOKENS, |longest| longest + 1);
        let mut answer = reference
            .map(|reference| reference.run(stimulus, Budget { steps, tokens: most_tokens }));
        let taken = match &answer {
            None => 0,
            Some(Answer { stop: Some(Stop::Unfinished(_)), .. }) => u64::MAX,
            Some(_) if cycles > 0 => u64::MAX,
            Some(answer) => steps - answer.steps_left,
        };
        let mut given = outputs.as_ref().map(|outputs| {
            Answer::exactly(Tokens {
                channels: outputs.clone(),
                memories: stimulus.memories.clone(),
                interludes: interludes.clone(),
            })
        });
        if let Some(due) = given.as_mut().or(answer.as_mut()) {
            for (memory, contents) in finals.iter().enumerate() {
                if let Some(contents) = contents {
                    due.tokens.memories[memory].clone_from(contents);
                    due.memories[memory] = MemoryFacts::EXACT;
                }
            }
        }
        Self {
            stimulus: Cow::Borrowed(stimulus),
            answer,
            given,
            failure: None,
            most_tokens,
            steps: taken,
        }
    }

    pub fn is_given(&self) -> bool {
        self.given.is_some()
    }

    pub fn source_is_unfinished(&self) -> bool {
        matches!(self.answer, Some(Answer { stop: Some(Stop::Unfinished(_)), .. }))
    }

    /// Whether the source names no least number of tokens that must come out, as after a race.
    pub fn has_no_lower_bound(&self) -> bool {
        let Answer { stop, outputs, .. } = self.due();
        !self.is_given() && stop.is_none() && outputs.iter().all(|facts| facts.at_least == 0)
    }

    /// For each memory, the most stores that the source does, where that is known of all.
    pub fn most_stores(&self) -> Option<Vec<u64>> {
        let answer = self.answer.as_ref().filter(|answer| answer.stop.is_none())?;
        answer.memories.iter().map(|facts| facts.stores.map(|(_, most)| most)).collect()
    }

    /// A case has one answer or the other.
    pub fn due(&self) -> &Answer {
        self.given.as_ref().or(self.answer.as_ref()).expect("the bench refuses a case with neither")
    }

    /// For each output, the tokens to wait for, and the most to take: one more shows a surplus.
    pub fn wanted_and_room(&self) -> (Vec<usize>, Vec<usize>) {
        let due = self.due();
        let limits = due.tokens.channels.iter().zip(&due.outputs).map(
            |(tokens, facts): (_, &OutputFacts)| match facts.certainty {
                Certainty::Unknown => (0, self.most_tokens),
                _ if due.stop.is_some() => (tokens.len(), self.most_tokens),
                _ => (tokens.len(), self.most_tokens.min(tokens.len() + 1)),
            },
        );
        limits.unzip()
    }
}
