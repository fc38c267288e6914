//! The estimated clock rate, area and loop rates in a few lines.

use crate::analysis::estimate::{Estimate, LoopEstimate};
use crate::base::count;
use crate::base::diagnostic::{Source, excerpt};
use crate::compile::Circuit;
use crate::graph::pipeline::Step;

const LOOPS_SHOWN: usize = 8;
const STEPS_SHOWN: usize = 4;

pub fn summary(circuit: &Circuit) -> String {
    let Circuit { source, design, top, .. } = circuit;
    let Estimate { critical, area, functions } = Estimate::of(design, *top);
    let amounts = [(area.luts, "LUT"), (area.flip_flops, "flip-flop"), (area.dsps, "DSP block")];
    let mut lines = vec![format!(
        "{}: estimated at {:.0} MHz ({:.1} ns) on ECP5, with {}",
        excerpt(&design.functions[*top].name),
        1000.0 / critical.period,
        critical.period,
        amounts.map(|(amount, noun)| count(amount as usize, noun)).join(", "),
    )];

    // The stream of inputs is a loop too, and worth a line only if something holds it up.
    let loops = functions.iter().flatten().flat_map(|function| &function.loops);
    let mut loops: Vec<_> =
        loops.filter(|each| each.parent.is_some() || each.interval > 1.0).collect();
    loops.sort_by(|a, b| b.interval.total_cmp(&a.interval));
    lines.extend(loops.iter().take(LOOPS_SHOWN).map(|each| describe(each, source)));
    if loops.len() > LOOPS_SHOWN {
        lines.push(format!("and {}", count(loops.len() - LOOPS_SHOWN, "more loop")));
    }
    lines.join("\n  ")
}

fn describe(estimate: &LoopEstimate, source: &Source) -> String {
    let (what, unit) = match estimate.parent {
        Some(_) => ("loop", "an iteration"),
        None => ("function", "an input"),
    };
    let interval = (estimate.interval * 100.0).round() / 100.0;
    let cycles = if interval == 1.0 { "cycle" } else { "cycles" };
    let rate = format!("{what} at line {}: {interval} {cycles} {unit}", source.line(estimate.span));
    let mut steps: Vec<&Step> = estimate.recurrence.iter().map(|(_, step)| step).collect();
    steps.sort_by(|a, b| b.delay.total_cmp(&a.delay));
    let slowest = steps.iter().take(STEPS_SHOWN);
    let slowest: Vec<String> =
        slowest.map(|step| format!("{} (line {})", step.op, source.line(step.span))).collect();
    match (slowest.is_empty(), estimate.lacks_room) {
        (true, _) => rate,
        (false, true) => format!("{rate}, for lack of buffer slots around {}", slowest.join(", ")),
        (false, false) => format!("{rate}, limited by {}", slowest.join(", ")),
    }
}
