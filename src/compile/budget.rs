//! Hands the budget to the kernels, and holds the whole design to it.

use super::{Budget, Options};
use crate::analysis::estimate::Estimate;
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::explore::overrun;
use crate::graph::Design;
use crate::nest::Nest;
use crate::passes::Context;
use crate::target::{Area, Spending, Target};

/// A design that had too many LUTs is built again with the budget over this as a margin.
const MARGIN_PARTS: u64 = 8;

/// The area to stay within, and the arguments whose banks the user has chosen.
pub fn of(options: &Options) -> Option<(Area, Vec<String>)> {
    let (Budget { luts, dsps, rams }, device) = (options.budget?, options.target().device);
    let area = Area {
        luts: luts.unwrap_or(device.luts),
        dsps: dsps.unwrap_or(device.dsps),
        block_rams: rams.unwrap_or(device.block_rams),
        ..device
    };
    let banked = options.memories.iter().filter(|(_, own)| own.banks.is_some());
    Some((area, banked.map(|(name, _)| name.clone()).collect()))
}

/// The target for one of so many `kernels`, which get equal parts. Lets its RAM arguments gain banks.
pub fn apply(nest: &mut Nest, context: &Context, kernels: usize) -> Target {
    let mut target = context.target;
    let Some((budget, banked)) = &context.budget else { return target };
    target.spending = Spending::UpTo(budget.part(kernels));
    for memory in nest.memories.iter_mut().filter(|own| !own.is_local() && own.is_ram()) {
        let is_chosen =
            memory.interface.banks > 1 || banked.iter().any(|name| **name == *memory.name);
        memory.may_gain_banks = !is_chosen && memory.partitions.is_empty();
    }
    target
}

/// The design's area, or none where there is no budget to take it from.
pub fn taken(design: &Design, context: &Context) -> Area {
    let estimate =
        context.budget.as_ref().map(|_| Estimate::of(design, context.top, &context.target));
    estimate.map_or_else(Area::default, |estimate| estimate.area)
}

/// What to take from the kernels' budget, if the design does not fit. Kernels seldom use all their
/// LUTs, so taking only the overrun might change nothing, and a margin is added.
pub fn excess(design: &Design, context: &Context) -> Option<Area> {
    let (budget, area) = (context.budget.as_ref()?.0, taken(design, context));
    overrun(area, budget)?;
    let over = area.less(budget);
    let margin = if over.luts > 0 { budget.luts / MARGIN_PARTS } else { 0 };
    Some(Area { luts: over.luts + margin, ..over })
}

pub fn check(design: &Design, context: &Context) -> Result<(), Diagnostic> {
    let Some((budget, _)) = context.budget else { return Ok(()) };
    let (top, area) = (&design.functions[context.top], taken(design, context));
    let Some(overrun) = overrun(area, budget) else { return Ok(()) };
    let message = format!("`@{}` does not fit: it takes {overrun}", excerpt(&top.name));
    let Area { luts, dsps, block_rams, .. } = area;
    let [luts, dsps, rams] = [(luts, "LUT"), (dsps, "DSP block"), (block_rams, "block RAM")]
        .map(|(taken, noun)| count(taken as usize, noun));
    let help = format!("the smallest design found takes {luts}, {dsps} and {rams}");
    Err(Diagnostic::error(top.span, message).with_help(help))
}
