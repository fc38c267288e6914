//! Finds the first pass after which a design no longer gives what its source does.

use super::verdict::{Failure, Kind};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::compile::Circuit;
use crate::graph::{Design, Function, Graph, Op};
use crate::reference::{Answer, Budget, Certainty, Reference, Stop, Tokens};

/// The steps that the source and all passes together may take, which is a few seconds.
const MOST_STEPS: u64 = 50_000_000;
/// A design is taken to hang once it needs this many times the steps that it did a pass before.
const MOST_GROWTH: u64 = 1024;

/// Runs the design on `stimulus` after each pass, and takes at most `tokens` from an output.
/// Nothing if no pass changes the result, or if the source or the passes take too long to tell.
pub fn find(
    circuit: &Circuit,
    source: &Reference,
    stimulus: &Tokens,
    tokens: usize,
) -> Option<&'static str> {
    let due = source.run(stimulus, Budget { steps: MOST_STEPS / 10, tokens });
    if due.stop.is_some() {
        return None;
    }
    let mut taken = MOST_STEPS / 10 - due.steps_left;
    let (mut left, mut wrong) = (MOST_STEPS - taken, None);
    circuit.replay_passes(&mut |pass, program| {
        let reference = Reference::new(program, circuit.top).ok();
        let Some(reference) = reference.filter(|_| !has_rams(&program.design)) else {
            return false;
        };
        let enough = (taken + reference.size()).saturating_mul(MOST_GROWTH);
        let steps = enough.min(left);
        let got = reference.run(stimulus, Budget { steps, tokens });
        if steps < enough && matches!(got.stop, Some(Stop::Unfinished(_))) {
            return false;
        }
        taken = steps - got.steps_left;
        left -= taken;
        wrong = differs(&got, &due).then_some(pass);
        wrong.is_none()
    });
    wrong
}

/// The reference runs a pipeline's logic, but not the RAMs in it.
fn has_rams(design: &Design) -> bool {
    let mut nodes = design.functions.iter().filter_map(Function::graph).flat_map(Graph::nodes);
    nodes.any(|(_, node)| matches!(&node.op, Op::Pipeline(pipeline) if !pipeline.rams.is_empty()))
}

/// What the source leaves to a race is not compared.
fn differs(got: &Answer, due: &Answer) -> bool {
    let mut outputs = got.tokens.channels.iter().zip(&due.tokens.channels).zip(&due.outputs);
    let mut memories = got.tokens.memories.iter().zip(&due.tokens.memories).zip(&due.memories);
    matches!(got.stop, Some(Stop::OutOfRange(_))) && due.races.is_empty()
        || outputs.any(|((got, due), facts)| facts.certainty == Certainty::Exact && got != due)
        || memories.any(|((got, due), facts)| facts.certain && got != due)
}

/// Names `pass` in a run's failure, or in a new one at `span` if the circuit was right all the same.
pub fn blame(pass: &str, failure: Option<Failure>, span: Span) -> Failure {
    let message = "the circuit is right on these inputs, but the design was not after every pass";
    let mut failure =
        failure.unwrap_or_else(|| Failure::new(Kind::WrongPass, Diagnostic::error(span, message)));
    failure.diagnostic.help = Some(format!(
        "the pass `{pass}` is the first to change the result, which is a fault of the compiler"
    ));
    failure
}
