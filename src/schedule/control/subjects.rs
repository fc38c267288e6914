//! What a piece of control logic is about, so that the RTL can name it for that.

use crate::nest::{Id, Kind, Nest};

/// The memory, the stream or the shared operator that a node uses, or else its value's name.
pub fn subject(nest: &Nest, id: Id) -> &str {
    match nest[id].kind {
        Kind::Load { .. } | Kind::Store { .. } => &nest.memory(id).name,
        Kind::Read { stream, .. } | Kind::Write { stream, .. } => &nest.streams[stream].name,
        Kind::Shared { unit, .. } => nest.units[unit].name,
        _ => nest[id].name.as_deref().unwrap_or("recurrence"),
    }
}
