//! Memories that are streams, in a graph: it has a channel for each, where a run has a memory.

use super::{Answer, Budget, MemoryFacts, Tokens};
use crate::graph::{Carries, Function};

/// Calls `run` with the elements of each such input on its channel, once for every call, and puts
/// what comes out on each such output into its memory.
pub fn as_channels(
    top: &Function,
    stimulus: &Tokens,
    budget: Budget,
    run: impl Fn(&Tokens, Budget) -> Answer,
) -> Answer {
    let memory = |carries: Carries| match carries {
        Carries::Elements(param) => {
            Some(top.params[..param].iter().filter(|own| own.kind.memory().is_some()).count())
        }
        Carries::Calls | Carries::Stream | Carries::Bus(_) => None,
    };
    let inputs = Vec::from_iter(top.params.iter().filter_map(|param| memory(param.carries)));
    let outputs = Vec::from_iter(top.outputs.iter().filter_map(|output| memory(output.carries)));
    if inputs.is_empty() && outputs.is_empty() {
        return run(stimulus, budget);
    }
    let (calls, mut extended) = (stimulus.calls(top), stimulus.clone());
    let all_calls = |&memory: &usize| vec![&stimulus.memories[memory][..]; calls].concat();
    extended.channels.extend(inputs.iter().map(all_calls));
    let lengths = outputs.iter().map(|&memory| calls * stimulus.memories[memory].len() + 1);
    let mut answer =
        run(&extended, Budget { tokens: lengths.fold(budget.tokens, usize::max), ..budget });

    let others = top.outputs.len() - outputs.len();
    answer.outputs.truncate(others);
    for (memory, tokens) in outputs.into_iter().zip(answer.tokens.channels.split_off(others)) {
        let elements = &mut answer.tokens.memories[memory];
        for of_call in tokens.chunks(elements.len()) {
            elements[..of_call.len()].clone_from_slice(of_call);
        }
        answer.memories[memory] = MemoryFacts::EXACT;
    }
    answer
}
