//! The dxsa dialect as written: a flat list of instructions, each with a list of items.

mod parse;
mod refusal;

pub use super::types::dxsa::{Index, Item, LANE_NAMES, Register};
pub(super) use parse::operation;
pub use refusal::refusal;

use super::line::Line;
use super::{Attribute, Operation};

const ITEMS: &str = "items";

/// What follows the name of a dxsa op.
pub fn items(op: &Operation) -> &[Item] {
    if let Some(Attribute::Dxsa(items)) = op.attributes.get(ITEMS) { items } else { &[] }
}

pub(super) fn print(line: &mut Line<'_>) -> Option<String> {
    let items = line.take(ITEMS).map(Attribute::to_string).unwrap_or_default();
    Some(if line.op.regions.is_empty() { items + &line.attributes() } else { items })
}

/// Whether the op closes a level, and whether it opens one.
pub(super) fn indentation(op: &Operation) -> (bool, bool) {
    match op.name.strip_prefix("dxsa.") {
        Some("if_z" | "if_nz" | "loop" | "switch") => (false, true),
        Some("else" | "case" | "default") => (true, true),
        Some("endif" | "endloop" | "endswitch") => (true, false),
        _ => (false, false),
    }
}
