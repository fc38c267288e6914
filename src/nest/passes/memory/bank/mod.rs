//! Cyclic banking: a memory of N banks becomes N memories, with element `a` in bank `a % N`, at `a / N`.
//!
//! ```text
//! x = load m[2 * i]              x = load m0[i]
//! y = load m[2 * i + 1]   =>     y = load m1[i]
//! ```
//!
//! Accesses that are known to reach different banks, though not which, go through a crossbar, and
//! share one access of each bank.
//!
//! ```text
//! x = load m[i]                  even = load m0[(i + 1) / 2]
//! y = load m[i + 1]       =>     odd = load m1[i / 2]
//!                                x = select i % 2, odd, even
//!                                y = select i % 2, even, odd
//! ```

mod crossbar;
pub mod limit;
mod plan;
mod position;

use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::Copies;
use crate::base::memory::MemoryInterface;
use crate::base::types::MemoryType;
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::dependence::Dependence;
use crate::nest::analysis::gather::place;
use crate::nest::passes::Pass;
use crate::nest::{Access, Id, Memory, Nest, Rewriter, Storage};
use crate::target::Target;
pub(super) use plan::{Group, plan};
use position::Positions;

pub const PASS: Pass = Pass {
    name: "bank-memories",
    help: "Turn a memory with banks into one memory for each",
    rewrite: |nest, target| Some(bank(nest, &[], target)?.0),
};

/// The new nest, and what `dependences` are there.
pub fn bank(
    nest: &Nest,
    dependences: &[Dependence],
    target: &Target,
) -> Option<(Nest, Vec<Dependence>)> {
    if nest.memories.iter().all(|memory| memory.interface.banks == 1) {
        return None;
    }
    let pinned = pinned(dependences);
    let (aliasing, mut memories) = (Aliasing::of(nest), nest.memories.clone());
    // Each group, with the position of each of its memory's banks.
    let (mut groups, mut homes) = (Vec::<Group>::new(), vec![Vec::new(); memories.len()]);
    for (position, accesses) in nest.accesses().iter().enumerate() {
        let (whole, count) = (&nest.memories[position], nest.memories[position].interface.banks);
        if count > 1 {
            memories[position] = one_bank(whole, 0, count);
            homes[position] =
                [position].into_iter().chain(memories.len()..).take(count as usize).collect();
            memories.extend((1..count).map(|bank| one_bank(whole, bank, count)));
            groups.extend(plan(&aliasing, accesses, count, |id| pinned.contains(&nest.access(id))));
        }
    }

    let group_of: FxHashMap<Id, &Group> =
        groups.iter().flat_map(|group| group.members.iter().map(move |&id| (id, group))).collect();
    let (mut positions, mut copies) = (Positions::new(target), Copies::default());
    let banked = Rewriter::run_with(nest, memories, |new, id| match group_of.get(&id) {
        Some(group) if place(nest, &group.members) == id => {
            let position = positions.of(new, group);
            let accesses = crossbar::connect(new, group, position, &homes[nest.access(id).memory]);
            group.members.iter().for_each(|&member| copies.record(nest, member, accesses.clone()));
        }
        Some(_) => {}
        None => new.copy(id),
    });
    let mut carried = copies.carry_over(dependences);
    // A broken link stays on its old accesses. Those are gone, which `after_rewrites` notices.
    carried.extend(dependences.iter().find(|dependence| copies.breaks_chain(dependence)));
    Some((banked, carried))
}

/// A fence within an iteration must still point forwards, so its accesses stay where they are.
fn pinned(dependences: &[Dependence]) -> FxHashSet<Access> {
    let fences = dependences.iter().filter(|d| d.is_fence && d.distance == 0);
    fences.flat_map(|fence| [fence.older, fence.younger]).collect()
}

pub(super) fn one_bank(whole: &Memory, bank: u32, banks: u32) -> Memory {
    let words = MemoryInterface { banks, ..whole.interface }.bank_words(whole.size(), bank);
    let storage = match &whole.storage {
        &Storage::Argument { position, .. } => Storage::Argument { position, bank },
        Storage::Local { contents } => {
            let own = contents.iter().skip(bank as usize).step_by(banks as usize);
            Storage::Local { contents: own.cloned().collect() }
        }
    };
    Memory {
        name: format!("{}_bank{bank}", whole.name).into(),
        ty: MemoryType { shape: vec![words], ..whole.ty.clone() },
        interface: MemoryInterface { banks: 1, ..whole.interface },
        span: whole.span,
        partitions: whole.partitions.clone(),
        may_gain_banks: false,
        is_line_buffer: whole.is_line_buffer,
        storage,
    }
}
