//! Taint analysis: which values depend on a recurrence, and which on an undefined value.

use super::induction::step;
use crate::nest::{Id, Kind, LoopId, Nest};

#[derive(Clone, Copy, Default)]
pub struct Taint {
    /// Depends on a recurrence of its own loop, other than a counter.
    pub recurrent: bool,
    /// May depend on an undefined value, such as a load whose predicate is false. In the circuit
    /// that is a port's data without its valid, which may change while a stage waits.
    pub undefined: bool,
}

pub fn taints(nest: &Nest) -> Vec<Taint> {
    let mut taints: Vec<Taint> = Vec::with_capacity(nest.nodes.len());
    for id in nest.ids() {
        let node = &nest[id];
        let inherit = |taint: Taint, operand: Id| {
            let Taint { recurrent, undefined } = taints[operand.index()];
            Taint {
                recurrent: taint.recurrent || recurrent && nest[operand].level == node.level,
                undefined: taint.undefined || undefined,
            }
        };
        let clean = Taint::default();
        let taint = match (&node.kind, step(nest, id).zip(node.first())) {
            (Kind::Phi { .. }, Some((step, first))) => inherit(inherit(clean, step), first),
            (Kind::Phi { .. }, None) => {
                Taint { recurrent: node.level != LoopId::CALLS, undefined: true }
            }
            (
                &(Kind::Load { predicate, .. }
                | Kind::Await { predicate, .. }
                | Kind::Read { predicate, .. }),
                _,
            ) => node.reads().fold(Taint { undefined: !nest.is_ones(predicate), ..clean }, inherit),
            _ => node.reads().fold(clean, inherit),
        };
        taints.push(taint);
    }
    taints
}
