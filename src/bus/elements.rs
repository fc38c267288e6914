//! The wiring between an element as the circuit has it and as it lies in memory.

use super::unit::Unit;
use crate::base::axi::Part;
use crate::base::operator::Operator;
use crate::graph::logic;
use crate::graph::pipeline::SignalId;

/// The element that starts at bit `low` of `bus`.
pub fn element_of(unit: &mut Unit, parts: &[Part], bus: SignalId, low: u32) -> SignalId {
    let part = |part: &Part| logic::extract(&mut unit.net, bus, low + part.bit_offset, part.width);
    let parts = Vec::from_iter(parts.iter().filter(|part| part.width > 0).map(part));
    unit.concat(&parts)
}

/// So many bits of memory that hold `element`.
pub fn image_of(unit: &mut Unit, parts: &[Part], element: SignalId, bits: u32) -> SignalId {
    let (mut placed, mut low) = (Vec::new(), unit.net.width(element));
    for part in parts.iter().filter(|part| part.width > 0) {
        low -= part.width;
        let mut value = logic::extract(&mut unit.net, element, low, part.width);
        if part.is_signed && part.stored > part.width {
            value = unit.net.apply(Operator::SignExtend, &[value], part.stored);
        }
        placed.push((part.bit_offset, value));
    }
    placed.sort();
    let mut above = bits;
    let mut padded = Vec::new();
    for (offset, value) in placed.into_iter().rev() {
        padded.push(unit.resize(value, above - offset));
        above = offset;
    }
    padded.extend((above > 0).then(|| unit.net.number(above, 0)));
    unit.concat(&padded)
}
