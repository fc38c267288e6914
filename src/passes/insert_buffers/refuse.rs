//! The error for a combinational loop that no buffer may break.

use crate::analysis::order::cyclic_components;
use crate::analysis::paths::Signal;
use crate::analysis::wires::{WireId, Wires};
use crate::base::diagnostic::Diagnostic;
use crate::graph::Graph;

/// The most ops that a message shows.
const MOST_SHOWN: usize = 40;

/// `wires` hold a loop.
pub fn combinational_loop(graph: &Graph, wires: &Wires) -> Diagnostic {
    let tangled = cyclic_components(&wires.paths).concat();
    // A loop on valid or data reads in the order of the source; one on ready runs against it.
    let is_ready = |wire| matches!(wires.signal(wire), Some((_, Signal::Ready)));
    let on_channels = tangled.into_iter().filter(|&wire| wires.signal(wire).is_some());
    let start = on_channels.min_by_key(|&wire| (is_ready(wire), wire));
    let found = start.and_then(|start| wires.loop_through(start, |_| true)).unwrap_or_default();
    let steps: Vec<_> = found.iter().filter_map(|&w| Some((w, wires.signal(w)?))).collect();
    let op = |wire: WireId| &graph[wires.paths[wire].driver];
    let mut names: Vec<&str> = steps.iter().map(|&(wire, _)| op(wire).op.name()).collect();
    if names.len() > MOST_SHOWN {
        names.splice(MOST_SHOWN.., ["..."]);
    }
    let message = format!("combinational loop through {}", names.join(" -> "));
    let mut error = Diagnostic::error(steps.first().map(|&(wire, _)| op(wire).span), message);
    for (number, &(wire, (channel, signal))) in (1..=MOST_SHOWN).zip(&steps) {
        let value =
            graph[channel].name.as_ref().map_or("a value".into(), |name| format!("%{name}"));
        let label = format!("{number}: {} drives the {signal} of {value}", op(wire).op.name());
        error = error.with_label(op(wire).span, label);
    }
    error.with_help("put a `buffer [1] seq` on the loop, or let `--buffers minimal` place one")
}
