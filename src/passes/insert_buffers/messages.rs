//! What the user is told about a combinational loop that stays, and about a period that is missed.

use crate::analysis::order::cyclic_components;
use crate::analysis::paths::Signal;
use crate::analysis::timing::CriticalPath;
use crate::analysis::wires::{WireId, Wires};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::graph::Graph;

/// The most ops that a message shows.
const MOST_SHOWN: usize = 40;

/// `wires` hold a loop.
pub fn combinational_loop(graph: &Graph, wires: &Wires) -> Diagnostic {
    let cyclic = cyclic_components(&wires.paths).concat();
    // A loop on valid or data reads in the order of the source; one on ready runs against it.
    let is_ready = |wire| matches!(wires.signal(wire), Some((_, Signal::Ready)));
    let on_channels = cyclic.into_iter().filter(|&wire| wires.signal(wire).is_some());
    let start = on_channels.min_by_key(|&wire| (is_ready(wire), wire));
    let found = start.and_then(|start| wires.loop_through(start, |_| true)).unwrap_or_default();
    let steps: Vec<_> = found.iter().filter_map(|&w| Some((w, wires.signal(w)?))).collect();
    let op = |wire: WireId| &graph[wires.driver(graph, wire)];
    let names = steps.iter().map(|&(wire, _)| op(wire).op.name());
    let message = format!("combinational loop through {}", chain(names));
    let mut error = Diagnostic::error(steps.first().map(|&(wire, _)| op(wire).span), message);
    for (number, &(wire, (channel, signal))) in (1..=MOST_SHOWN).zip(&steps) {
        let value = graph[channel]
            .name
            .as_ref()
            .map_or("a value".into(), |name| format!("%{}", excerpt(name)));
        let label = format!("{number}: {} drives the {signal} of {value}", op(wire).op.name());
        error = error.with_label(op(wire).span, label);
    }
    error.with_help("put a `buffer [1] seq` on the loop, or let `--buffers minimal` place one")
}

pub fn missed_period(period: f32, critical: &CriticalPath, help: &str) -> Diagnostic {
    let steps: Vec<_> = critical.steps.iter().map(|(_, step)| step).collect();
    let message = format!(
        "the period of {period} ns is not met: the path {} takes about {:.1} ns",
        chain(steps.iter().map(|step| step.op)),
        critical.period
    );
    let slowest = steps.iter().max_by(|a, b| a.delay.total_cmp(&b.delay));
    let mut warning = Diagnostic::warning(slowest.map(|step| step.span), message);
    for step in steps.iter().filter(|step| step.delay >= 0.05).take(MOST_SHOWN) {
        warning = warning.with_label(step.span, format!("{}: {:.1} ns", step.op, step.delay));
    }
    warning.with_help(help)
}

fn chain<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.take(MOST_SHOWN + 1).collect();
    if let Some(beyond) = names.get_mut(MOST_SHOWN) {
        *beyond = "...";
    }
    names.join(" -> ")
}
