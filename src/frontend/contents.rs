//! The limit on what memories hold at power-up, which one `dense<7>` can make large.

use crate::base::diagnostic::Diagnostic;
use crate::base::limits::INITIAL_ELEMENTS;
use crate::syntax::{Attribute, Operation};

use super::types::local_memory_type;

/// Counts the elements of all memories that do not start at zero, before any is spelled out.
pub fn check_total(top_level: &[&Operation]) -> Result<(), Diagnostic> {
    let graphs = top_level.iter().filter(|op| &*op.name == "handshake.func");
    let blocks = graphs.flat_map(|op| &op.regions).flat_map(|region| &region.blocks);
    let mut total = 0;
    for op in top_level.iter().copied().chain(blocks.flat_map(|block| &block.operations)) {
        total += initial_elements(op).unwrap_or(0);
        if total > INITIAL_ELEMENTS {
            let message = format!("brings the initial values of memories past {INITIAL_ELEMENTS}");
            return Err(op.error(message).with_help("memories that start at zero do not count"));
        }
    }
    Ok(())
}

/// Mistakes in the op are left for its front end to report.
fn initial_elements(op: &Operation) -> Option<u64> {
    let (ty, contents) = match &*op.name {
        "memref.global" => ("type", "initial_value"),
        "handshake.memory" => ("memRefType", "shakedown.contents"),
        _ => return None,
    };
    let Attribute::Dense(dense) = op.attributes.get(contents)? else { return None };
    let size = local_memory_type(op.attributes.get(ty)?.as_type()?, op.span).ok()?.size();
    let is_zero = |element: &_| match element {
        Attribute::Float(text, _) => text.parse().is_ok_and(|value: f64| value.to_bits() == 0),
        _ => element.as_integer().is_some_and(|value| value.bits() == 0),
    };
    (!dense.elements.iter().all(is_zero)).then_some(size)
}
