//! A sliding window: an element that an innermost loop reaches again a few iterations later stays
//! in registers until then (scalar replacement, after Callahan, Carr and Kennedy).
//!
//! ```text
//! loop i                         first = load m[0]
//!   x = load m[i]                loop i
//!   y = load m[i + 1]     =>       x = phi first, y
//!                                  y = load m[i + 1]
//! ```
//!
//! The registers are filled by loads ahead of the loop, as here, or by extra leading iterations that
//! do nothing else. Stores go through the registers too, and if several reach an element in turn,
//! only the last goes to the RAM.
//!
//! An element that an outer loop reaches again, as the row above in `m[y - 1][x]`, waits in a line
//! buffer. Each of the loops then gets leading iterations, and the RAM is read once for each element.

mod borders;
mod find;
mod lead_in;
mod lines;
mod plan;
mod registers;
mod slide;
mod stack;

use std::collections::BTreeMap;

use super::accesses::keeping_channels;
use super::cost::rough_luts;
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::pressure::Pressure;
use crate::nest::passes::Pass;
use crate::nest::passes::queries::is_plain_innermost;
use crate::nest::{LoopId, Nest};
use crate::target::Target;
use borders::Borders;
use plan::{Plan, Planner};

pub const PASS: Pass = Pass {
    name: "slide-windows",
    help: "Keep in registers and line buffers what later iterations load from a RAM again",
    rewrite: slide_windows,
};

/// A loop has its loads split at the borders if that lets it run faster.
fn slide_windows(nest: &Nest, target: &Target) -> Option<Nest> {
    let pressure = Pressure::of(nest);
    let borders = Borders::of(nest, &pressure, &held_back(nest, &pressure)?);
    let (whole, mut loops) = (slide(nest, target), borders.loops());
    let keeps_loops = |own: &Nest| own.loops.len() == nest.loops.len();
    if loops.is_empty() || !whole.as_ref().is_none_or(keeps_loops) {
        return whole;
    }
    let before = whole.as_ref().map_or(pressure, Pressure::of);
    while !loops.is_empty() {
        let Some(slid) = slide(&borders.split(&loops), target).filter(keeps_loops) else { break };
        let (after, count) = (Pressure::of(&slid), loops.len());
        loops.retain(|&level| after.interval(level) < before.interval(level));
        if loops.len() == count {
            return keeping_channels(nest, slid).or(whole);
        }
    }
    whole
}

/// The innermost loops that wait for the ports of a RAM, if there are any.
fn held_back(nest: &Nest, pressure: &Pressure) -> Option<Vec<LoopId>> {
    let is_held_back =
        |&level: &LoopId| is_plain_innermost(nest, level) && pressure.interval(level) > 1;
    Some(Vec::from_iter(nest.loop_ids().filter(is_held_back))).filter(|all| !all.is_empty())
}

fn slide(nest: &Nest, target: &Target) -> Option<Nest> {
    let pressure = Pressure::of(nest);
    let loops = held_back(nest, &pressure)?;
    let (aliasing, luts) = (&Aliasing::of(nest), rough_luts(nest, target));
    let planner = Planner { aliasing, pressure: &pressure, target, luts };
    let plans = loops.into_iter().filter_map(|level| planner.best(level));
    let plans: BTreeMap<LoopId, Plan> = plans.map(|plan| (plan.loops[0], plan)).collect();
    (!plans.is_empty())
        .then(|| slide::rewrite(nest, &plans))
        .and_then(|new| keeping_channels(nest, new))
}
