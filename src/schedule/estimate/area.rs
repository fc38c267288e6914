//! The area that a schedule takes, as far as it differs from one choice to another.

use crate::nest::{Id, Kind};
use crate::schedule::placement::Placement;
use crate::schedule::stalls::Stalls;

/// The bits of the registers that carry values from stage to stage. Nothing if there are more than
/// `most` such registers.
pub fn carried_bits(placement: &Placement, stalls: &Stalls, most: u64) -> Option<u64> {
    let (nest, last_reads) = (placement.nest, placement.last_reads());
    let (mut registers, mut bits) = (0, 0);
    for id in nest.ids().filter(|&id| nest.constant(id).is_none()) {
        let mut through = placement.stage(id);
        while through < last_reads[id.index()] {
            through = stalls.lifetime(placement, nest[id].level, through + 1);
            (registers, bits) = (registers + 1, bits + u64::from(nest[id].width));
            if registers > most {
                return None;
            }
        }
    }
    Some(bits)
}

/// The LUTs that choose among the slots in which the results of shared operators wait.
pub fn unit_buffer_luts(placement: &Placement, buffered: impl IntoIterator<Item = Id>) -> u64 {
    let nest = placement.nest;
    let shared = buffered.into_iter().filter(|&id| matches!(nest[id].kind, Kind::Shared { .. }));
    shared.map(|id| u64::from(nest[id].width) * u64::from(placement.resources().latency(id))).sum()
}
