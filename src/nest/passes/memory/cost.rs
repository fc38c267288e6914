//! The cost model by which the passes on memories weigh area against cycles.

use crate::nest::{Id, LoopId, Nest};
use crate::target::{Area, Spending, Target};

/// The LUTs of any design's handshakes and loop control.
const CONTROL_LUTS: f64 = 200.0;
/// What a flip-flop is worth in LUTs.
pub const FLIP_FLOP_LUTS: f64 = 0.25;
/// What a block RAM is worth in LUTs.
pub const BLOCK_LUTS: f64 = 100.0;
/// How much more a cycle weighs by which a loop misses the interval that a directive asks for.
const MISSED_INTERVAL: f64 = 1000.0;
/// Values are not narrowed yet, and few stay wider than this.
const USUAL_WIDTH: u32 = 32;

/// A rough size of the whole design, to weigh what a rewrite adds against.
pub fn rough_luts(nest: &Nest, target: &Target) -> f64 {
    let is_logic = |&id: &Id| nest.applied(id).is_some_and(|(operator, _)| !operator.is_wiring());
    let bits = nest.ids().filter(is_logic).map(|id| f64::from(nest[id].width.min(USUAL_WIDTH)));
    match target.spending {
        Spending::Least => 0.0,
        Spending::Balanced => CONTROL_LUTS + bits.sum::<f64>(),
        Spending::UpTo(budget) => (CONTROL_LUTS + bits.sum::<f64>()).max(budget.luts as f64),
    }
}

/// What an area is worth in LUTs, without its DSP blocks.
pub fn luts_of(area: Area) -> f64 {
    area.luts as f64 + area.block_rams as f64 * BLOCK_LUTS + area.flip_flops as f64 * FLIP_FLOP_LUTS
}

/// The weight of the cycles of a loop that takes `cycles` for an iteration.
pub fn cycle_weight(nest: &Nest, level: LoopId, cycles: usize) -> f64 {
    let wish = nest[level].hints.wishes.interval;
    if wish.is_some_and(|wish| cycles > wish.value as usize) { MISSED_INTERVAL } else { 1.0 }
}
