//! Finds where a bench's calls gave other results than the same calls do alone, and why.
//!
//! A circuit has globals of its own and memories that lie apart. It is therefore judged by a replay
//! that has the same, and the bench's own results only show whether that is what the user meant.

use super::ports::{Param, Port, Ports};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::clang::native::{Call, Value};

/// The first call of `bench` whose result, tokens or stores are not those of `alone`.
///
/// What only the bench's call changed does not count: past the end of a short array lie other
/// variables.
pub fn first_difference(ports: &Ports, bench: &[Call], alone: &[Call]) -> Option<usize> {
    bench.iter().zip(alone).position(|(bench, alone)| {
        let (Some(seen), Some(replayed)) = (&bench.after, &alone.after) else { return true };
        let tokens = |call| ports.passed(call).map(|(_, tokens)| tokens);
        if !tokens(bench).eq(tokens(alone)) {
            return true;
        }
        replayed.iter().any(|Value { slot, bytes, .. }| {
            let Some(seen) = seen.get(*slot).map(|value| &value.bytes) else { return true };
            let Some(param) = slot.checked_sub(1) else {
                return ports
                    .result
                    .as_ref()
                    .is_some_and(|own| own.token(bytes) != own.token(seen));
            };
            let (layout, before) = (&ports.params[param].layout, &bench.before[param].bytes);
            let [before, seen, replayed] = [before, seen, bytes].map(|own| layout.tokens(own));
            (0..before.len()).any(|at| replayed[at] != before[at] && replayed[at] != seen[at])
        })
    })
}

/// `calls` ends with the one that differs.
pub fn explain(ports: &Ports, calls: &[Call], top: Span) -> Diagnostic {
    let global = calls.iter().find_map(|call| call.changed_global.as_ref());
    let (cause, help) = if let Some(name) = global {
        let help = "a circuit's globals are its own: pass the value as an argument";
        (format!("the bench changes the global `{}`", excerpt(name)), help)
    } else if let Some(cause) = calls.iter().rev().find_map(|call| misplaced(ports, call)) {
        (cause, "each array or pointer is a memory of its own: pass one of the full size for each")
    } else {
        let cause = "the top depends on more than its arguments' values".into();
        (cause, "look for a variable that is read before it is set, or an address used as a number")
    };
    let message =
        format!("call {} of the bench cannot be given to a circuit: {cause}", calls.len() - 1);
    Diagnostic::error(top, message).with_help(help)
}

fn misplaced(ports: &Ports, call: &Call) -> Option<String> {
    let is_memory = |(param, _): &(&Param, _)| matches!(param.port, Port::Memory { .. });
    let mut memories = Vec::from_iter(ports.params.iter().zip(&call.before).filter(is_memory));
    memories.sort_by_key(|(_, value)| value.address);
    if let Some((param, _)) = memories.first().filter(|(_, value)| value.address == 0) {
        return Some(format!("`{}` is a null pointer", excerpt(&param.name)));
    }
    memories.windows(2).find_map(|pair| {
        let [(low, first), (high, second)] = [pair[0], pair[1]];
        let overlap = second.address - first.address < first.bytes.len() as u64;
        overlap.then(|| format!("`{}` and `{}` overlap", excerpt(&low.name), excerpt(&high.name)))
    })
}
