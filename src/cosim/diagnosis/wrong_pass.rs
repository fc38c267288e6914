//! Finds the first pass after which a design no longer gives what its source does.

use super::tolerance::{self, LargeStructs, Tolerance};
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::types::Type;
use crate::compile::Circuit;
use crate::cosim::failure::{Failure, Kind};
use crate::cosim::stimulus::fields::first_tokens;
use crate::graph::Body;
use crate::interface::Interface;
use crate::reference::{Answer, Budget, Certainty, Reference, Stop, Tokens};

/// The steps that the source and all passes together may take, which is a few seconds.
const MOST_STEPS: u64 = 50_000_000;
/// A design is taken to hang once it needs this many times the steps that it did a pass before.
const MOST_GROWTH: u64 = 1024;

pub enum Finding {
    /// No pass changes the result.
    Right,
    /// The first pass that does.
    Wrong(&'static str),
    /// Why not every pass was tried.
    Unknown(&'static str),
}

/// Runs the design on `stimulus` after each pass, and takes at most `tokens` from an output.
pub fn find(
    circuit: &Circuit,
    structs: &LargeStructs,
    source: &Reference,
    stimulus: &Tokens,
    tokens: usize,
) -> Finding {
    let due = source.run(stimulus, Budget { steps: MOST_STEPS / 10, tokens });
    if due.stop.is_some() {
        return Finding::Unknown("the source takes too long, or does not finish");
    }
    let mut taken = MOST_STEPS / 10 - due.steps_left;
    let (mut left, mut finding) = (MOST_STEPS - taken, Finding::Right);
    let (interface, program) = (circuit.interface(), circuit.as_read());
    let mut tolerance = Tolerance::of(&program, false);
    if tolerance::may_regroup(&program) {
        match tolerance.widenings(source, (&interface, structs), stimulus, tokens).last().flatten()
        {
            Some(widest) => tolerance = widest,
            None => {
                return Finding::Unknown("the order of a sum decides more than its last digits");
            }
        }
    }
    // A graph has no calls between which to refill its memories, so it gets those up to the first refill.
    let for_graphs = stimulus.interludes.first().map(|first| {
        let stimulus =
            Tokens { interludes: Vec::new(), ..first_tokens(&interface, stimulus, first.call) };
        let due = source.run(&stimulus, Budget { steps: MOST_STEPS / 10, tokens });
        (stimulus, due)
    });
    let mut are_calls_ordered = false;
    circuit.replay_passes(&mut |pass, program| {
        let Ok(reference) = Reference::new(program, circuit.top) else {
            finding = Finding::Unknown("the design cannot be interpreted after one of them");
            return false;
        };
        let is_kernel = matches!(program.design.functions[circuit.top].body, Body::Kernel);
        let (stimulus, due) = match &for_graphs {
            Some((stimulus, due)) if !is_kernel => (stimulus, due),
            _ => (stimulus, &due),
        };
        let enough = (taken + reference.size()).saturating_mul(MOST_GROWTH);
        let steps = enough.min(left);
        let got = reference.run(stimulus, Budget { steps, tokens });
        if steps < enough && matches!(got.stop, Some(Stop::Unfinished(_))) {
            finding = Finding::Unknown("the passes take too long");
            return false;
        }
        taken = steps - got.steps_left;
        left -= taken;
        // `due` may have its calls in order, which the design need not have before this pass.
        are_calls_ordered |= pass == "order-calls";
        let is_open = !are_calls_ordered && !got.races.is_empty() && due.races.is_empty();
        let is_wrong = !is_open && differs(&got, due, (&interface, structs), tolerance);
        if is_wrong {
            finding = Finding::Wrong(pass);
        }
        !is_wrong
    });
    finding
}

/// What the source leaves to a race is not compared.
fn differs(
    got: &Answer,
    due: &Answer,
    (interface, structs): (&Interface, &LargeStructs),
    tolerance: Tolerance,
) -> bool {
    let differ = |got: &[Bits], due: &[Bits], ty: &Type| {
        got.len() != due.len()
            || !got.iter().zip(due).all(|(got, due)| tolerance.accepts(got, due, ty))
    };
    let (mut outputs, mut memories) =
        (interface.outputs().enumerate(), interface.memories.iter().enumerate());
    matches!(got.stop, Some(Stop::OutOfRange(_) | Stop::Starved(_))) && due.races.is_empty()
        || outputs.any(|(i, port)| {
            due.outputs[i].certainty == Certainty::Exact
                && differ(&got.tokens.channels[i], &due.tokens.channels[i], &port.ty)
        })
        || memories.any(|(i, port)| {
            let interludes = got.tokens.interludes.iter().zip(&due.tokens.interludes);
            let mut contents = interludes
                .map(|(got, due)| (&got.memories, &due.memories))
                .chain([(&got.tokens.memories, &due.tokens.memories)]);
            due.memories[i].certain
                && contents.any(|(got, due)| {
                    differ(&got[i], &due[i], &port.ty.element)
                        && !structs.are_near(i, [&got[i], &due[i]], tolerance)
                })
        })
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
