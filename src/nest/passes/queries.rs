//! Small questions about loops and accesses that many passes ask.

use crate::base::operator::Operator;
use crate::nest::{Id, LoopId, Memory, Nest, Storage};

/// Whether a loop of the kernel has no inner loop, and ends by its condition alone.
pub fn is_plain_innermost(nest: &Nest, level: LoopId) -> bool {
    level != LoopId::CALLS && nest[level].children.is_empty() && nest.stop(level).is_none()
}

/// The innermost loop around all of `ids`, which are in program order.
pub fn common_loop(nest: &Nest, ids: &[Id]) -> LoopId {
    let last = ids[ids.len() - 1];
    let around = nest.ancestors(nest[ids[0]].level).find(|&level| nest.contains(level, last));
    around.unwrap_or(LoopId::CALLS)
}

/// The loop right inside `scope` that holds a node. Nothing if the scope itself does.
pub fn child(nest: &Nest, scope: LoopId, id: Id) -> Option<LoopId> {
    nest.ancestors(nest[id].level).take_while(|&level| level != scope).last()
}

/// The values of a loop that are read behind it. `last_uses` is from `Nest::last_uses`.
pub fn live_out(nest: &Nest, level: LoopId, last_uses: &[Id]) -> impl Iterator<Item = Id> {
    nest.body(level).filter(move |id| last_uses[id.index()] > nest[level].repeat)
}

/// The loads and stores in a loop and in those inside it.
pub fn accesses_in(nest: &Nest, level: LoopId) -> impl Iterator<Item = Id> {
    nest.body(level).filter(|&id| nest[id].access().is_some())
}

/// Whether every iteration of its loop makes the access.
pub fn is_certain(nest: &Nest, access: Id) -> bool {
    nest.implies(nest.guard(nest[access].level), nest[access].predicate())
}

/// Whether two accesses are to one memory and either stores, so that their order may matter.
pub fn may_conflict(nest: &Nest, one: Id, other: Id) -> bool {
    nest.access(one).memory == nest.access(other).memory
        && (nest[one].is_store() || nest[other].is_store())
}

pub fn starts_as_zero(memory: &Memory) -> bool {
    matches!(&memory.storage, Storage::Local { contents } if contents.is_empty())
}

/// A phi becomes `value` where `condition` is `when`, and otherwise stays.
#[derive(Clone, Copy)]
pub struct ConditionalUpdate {
    pub condition: Id,
    pub when: bool,
    pub value: Id,
}

impl ConditionalUpdate {
    pub fn of(nest: &Nest, phi: Id) -> Option<Self> {
        let (Operator::Select, &[condition, set, clear]) = nest.applied(nest[phi].next())? else {
            return None;
        };
        let (when, value) = if clear == phi { (true, set) } else { (false, clear) };
        [set, clear].contains(&phi).then_some(Self { condition, when, value })
    }
}
