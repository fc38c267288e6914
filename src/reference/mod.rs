//! The reference interpreter: runs the input as written, token by token, with no time and no pass.
//!
//! Its answer is what any correct circuit must give. That is a range: a graph may block for want
//! of room where a circuit with more buffers goes on, and a race leaves an order open.

mod answer;
mod causes;
mod certainty;
mod demand;
mod elements;
mod execution;
mod firing;
mod kernels;
mod network;
mod races;
mod scale;
mod storage;
mod tokens;
mod unit;

use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::float::Noise;
use crate::frontend::Program;
use crate::graph::{Body, Function};

pub use certainty::Certainty;
use execution::Execution;
use kernels::Code;
use network::Network;
pub use scale::Scale;
pub use tokens::{Interlude, Tokens};

#[derive(Clone, Copy)]
pub struct Budget {
    /// Firings of ops and instructions of kernels.
    pub steps: u64,
    /// What the outside takes from one output, which may be endless.
    pub tokens: usize,
}

#[derive(Default)]
pub struct Answer {
    /// What comes out when channels have room without bound.
    pub tokens: Tokens,
    pub outputs: Vec<OutputFacts>,
    pub memories: Vec<MemoryFacts>,
    /// Why the run is incomplete, if it is. The tokens are then the first of those due.
    pub stop: Option<Stop>,
    pub steps_left: u64,
    /// The merges and memories that took tokens in an order that nothing enforces.
    pub races: Vec<Diagnostic>,
    /// An op on a cycle that deadlocks because the source gives it no buffer. Every circuit has a
    /// buffer there, so the tokens that the source gives with its own room are then no lower bound.
    pub unbuffered_ring: Option<Span>,
    /// Each point, and whether the run exercised it. Instances repeat their function's points.
    pub coverage: Vec<(CoverPoint, bool)>,
}

impl Answer {
    /// These tokens, no more and no fewer.
    pub fn exactly(tokens: Tokens) -> Self {
        let facts = |output: &Vec<Bits>| OutputFacts {
            certainty: Certainty::Exact,
            at_least: output.len(),
        };
        Self {
            outputs: tokens.channels.iter().map(facts).collect(),
            memories: vec![MemoryFacts::EXACT; tokens.memories.len()],
            tokens,
            ..Self::default()
        }
    }

    /// Whether no race shows in the results.
    pub fn is_certain(&self) -> bool {
        self.outputs.iter().all(|facts| facts.certainty == Certainty::Exact)
            && self.memories.iter().all(|facts| facts.certain)
    }
}

#[derive(Clone, Copy)]
pub struct OutputFacts {
    pub certainty: Certainty,
    /// The tokens that come out with no more room than the source gives.
    pub at_least: usize,
}

#[derive(Clone, Copy)]
pub struct MemoryFacts {
    /// Whether the final contents are the same however the races go.
    pub certain: bool,
    /// Whether every store happens with no more room than the source gives.
    pub complete: bool,
    /// The stores that happen with no more room than that, and with room without bound.
    pub stores: Option<(u64, u64)>,
}

impl MemoryFacts {
    pub const EXACT: Self = Self { certain: true, complete: true, stores: None };
}

#[derive(Clone, Debug)]
pub enum Stop {
    OutOfRange(Diagnostic),
    Assertion(Diagnostic),
    /// A kernel waits at a stream that has no more tokens.
    Starved(Diagnostic),
    /// The steps ran out here.
    Unfinished(Span),
}

/// Something in the source that a run may exercise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CoverPoint {
    pub span: Span,
    pub what: Exercise,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exercise {
    Side(bool),
    /// The result at this position, and its name.
    Channel(usize, Option<crate::base::Name>),
}

pub struct Reference<'p> {
    program: &'p Program,
    top: usize,
    form: Form<'p>,
    /// The graph with its calls in order, which answers where the graph as written has a race.
    ordered: Option<Network<'p>>,
}

enum Form<'p> {
    Kernel(Code<'p>),
    Graph(Box<Network<'p>>),
}

impl<'p> Reference<'p> {
    /// Fails if the top reaches an outside module.
    pub fn new(program: &'p Program, top: usize) -> Result<Self, Diagnostic> {
        let form = match program.design.functions[top].body {
            Body::Kernel => {
                kernels::check_is_known(program, top, program.design.functions[top].span)?;
                Form::Kernel(kernels::translate(program, top))
            }
            Body::Graph(_) | Body::Outside => Form::Graph(Box::new(Network::of(program, top)?)),
        };
        Ok(Self { program, top, form, ordered: None })
    }

    /// Holds circuits to the order of calls in `ordered`, which is the program after `order-calls`.
    pub fn settling_races_by(self, ordered: Option<&'p Program>) -> Self {
        Self { ordered: ordered.and_then(|program| Network::of(program, self.top).ok()), ..self }
    }

    pub fn run(&self, stimulus: &Tokens, budget: Budget) -> Answer {
        self.run_with(stimulus, budget, None)
    }

    /// `run`, with noise on the sums that may be regrouped.
    pub fn run_with(&self, stimulus: &Tokens, budget: Budget, noise: Option<Noise>) -> Answer {
        match &self.form {
            Form::Graph(network) => {
                let run = |network| {
                    elements::as_channels(self.top(), stimulus, budget, |stimulus, budget| {
                        let mut execution = Execution::new(network, stimulus, budget);
                        execution.noise.clone_from(&noise);
                        execution.run()
                    })
                };
                let answer = run(network);
                self.ordered.as_ref().filter(|_| !answer.races.is_empty()).map_or(answer, run)
            }
            Form::Kernel(code) => {
                kernels::run(code, self.top(), stimulus, budget.steps, false, noise).0
            }
        }
    }

    /// `run`, but each input stream repeats its tokens for as long as the source reads it, and is
    /// left with those that were read.
    pub fn run_on_endless_streams(&self, stimulus: &mut Tokens, budget: Budget) -> Answer {
        let Form::Kernel(code) = &self.form else { return self.run(stimulus, budget) };
        let (answer, taken) = kernels::run(code, self.top(), stimulus, budget.steps, true, None);
        for (input, taken) in taken {
            let tokens = &mut stimulus.channels[input];
            *tokens = tokens.iter().cycle().take(taken.max(1)).cloned().collect();
        }
        answer
    }

    fn top(&self) -> &Function {
        &self.program.design.functions[self.top]
    }

    /// Whether a select or an address goes out of range in work that no output needs, which
    /// `run` leaves undone and a circuit may do.
    pub fn strays_out_of_range(&self, stimulus: &Tokens, budget: Budget) -> bool {
        let run = |network| Execution::new(network, stimulus, budget).run_everything();
        matches!(self.network().and_then(run), Some(Stop::OutOfRange(_)))
    }

    /// For each input, the bound on its values if it feeds a select or an address.
    pub fn input_bounds(&self) -> Vec<Option<u64>> {
        match self.network() {
            Some(network) => network.input_bounds(),
            None => kernels::input_bounds(self.program, self.top),
        }
    }

    pub fn scale(&self) -> Scale {
        Scale::of(&self.program.kernels, self.network())
    }

    /// The time that it took to draw `stimulus` and run it for `steps`, in steps of a kernel.
    pub fn effort(&self, stimulus: &Tokens, steps: u64) -> u64 {
        const FIRING: u64 = 8;
        const ELEMENT: u64 = 8;
        const START: u64 = 10_000;
        let lists = stimulus.channels.iter().chain(&stimulus.memories);
        let elements = lists.map(Vec::len).sum::<usize>() as u64;
        START + ELEMENT * elements + steps * if self.network().is_some() { FIRING } else { 1 }
    }

    fn network(&self) -> Option<&Network<'p>> {
        if let Form::Graph(network) = &self.form { Some(network) } else { None }
    }

    /// A measure of the work in one pass over the source.
    pub fn size(&self) -> u64 {
        let blocks = self.program.kernels.functions.iter().flat_map(|function| &function.blocks);
        let instructions: usize = blocks.map(|block| block.instructions.len() + 1).sum();
        let nodes: usize = self.program.nests.values().map(|nest| nest.nodes.len()).sum();
        (instructions + nodes + self.network().map_or(0, |network| network.processes.len())) as u64
    }
}
