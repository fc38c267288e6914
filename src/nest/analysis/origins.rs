//! What each value is made of: recurrences, and values that nobody was to read.

use super::induction::step;
use crate::nest::{Id, Kind, LoopId, Nest};

#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// Depends on a recurrence of its own loop, other than a counter.
    pub late: bool,
    /// May be made of a value that nobody was to read, which need not even hold still.
    pub unsteady: bool,
}

pub fn origins(nest: &Nest) -> Vec<Origin> {
    let mut origins: Vec<Origin> = Vec::with_capacity(nest.nodes.len());
    for id in nest.ids() {
        let node = &nest[id];
        let inherited = |operands: &[Id]| Origin {
            late: operands.iter().any(|&o| origins[o.index()].late && nest[o].level == node.level),
            unsteady: operands.iter().any(|&o| origins[o.index()].unsteady),
        };
        let origin = match (&node.kind, step(nest, id).zip(node.first())) {
            (Kind::Phi, Some((step, first))) => inherited(&[step, first]),
            (Kind::Phi, None) => Origin { late: node.level != LoopId::CALLS, unsteady: true },
            (Kind::Load(_) | Kind::Await(_), _) if !nest.is_ones(node.predicate()) => {
                Origin { unsteady: true, ..inherited(&node.operands) }
            }
            _ => inherited(&node.operands),
        };
        origins.push(origin);
    }
    origins
}
