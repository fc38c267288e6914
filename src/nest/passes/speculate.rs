//! Speculation: lets a load from a read-only memory go ahead of a predicate that waits for a
//! recurrence. It then happens whenever its address is in range.
//!
//! ```text
//! %s = phi %first, next %y  =>  %s = phi %first, next %y
//! %p = cmpi slt, %s, %k         %p = cmpi slt, %s, %k
//! %x = load @a[%i] if %p        %safe = cmpi ule, %i, 15
//! %y = select %p, %x, %k        %x = load @a[%i] if %safe
//!                               %y = select %p, %x, %k
//! ```

use super::pass::Pass;
use crate::base::bits::Bits;
use crate::base::operator::Predicate;
use crate::nest::analysis::taint::taints;
use crate::nest::{Id, Kind, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "speculate-loads",
    help: "Load from a read-only memory ahead of a predicate that waits for a recurrence",
    rewrite: |nest, _| speculate(nest),
};

fn speculate(nest: &Nest) -> Option<Nest> {
    let taints = taints(nest);
    let is_read_only = |accesses: &Vec<Id>| !accesses.iter().any(|&id| nest[id].is_store());
    let read_only: Vec<bool> = nest.accesses().iter().map(is_read_only).collect();
    let gains = |id: Id| {
        let node = &nest[id];
        let is_late =
            |value: Id| taints[value.index()].recurrent && nest[value].level == node.level;
        matches!(node.kind, Kind::Load{access, ..} if read_only[access.memory])
            && is_late(node.predicate())
            && !is_late(node.address())
            && !taints[node.address().index()].undefined
    };
    Rewriter::run_if(nest.ids().any(gains), nest, |new, id| {
        if gains(id) { copy_in_range(new, id) } else { new.copy(id) }
    })
}

/// Copies a load so that it happens whenever its address is in range.
pub fn copy_in_range(new: &mut Rewriter, load: Id) {
    let address = new.get(new.old[load].address());
    let (last, width) = (Bits::new(64, new.old.memory(load).size() - 1), new[address].width);
    let in_range = if last.significant_bits() > width {
        new.flag(true)
    } else {
        let last = new.bits(last.resize(width));
        new.compare(Predicate::Ule, address, last)
    };
    new.copy_predicated(load, in_range);
}
