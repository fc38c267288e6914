//! The limit on dependences between banks. Two accesses that may reach any bank depend on each
//! other in every one, and a fence between them holds for every pair of banks. So a loop that is
//! unrolled once for each bank has a cubic number.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pinned;
use super::plan::plan;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::BANK_DEPENDENCES;
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::dependence::{Forwarded, dependences};
use crate::nest::{Access, Nest};

/// Refuses a nest that would have too many once its memories are banked.
pub fn check(nest: &Nest) -> Result<(), Diagnostic> {
    let by_memory = nest.accesses().into_iter().zip(&nest.memories);
    let banked = by_memory.map(|(ids, memory)| (ids, memory.interface.banks));
    let banked = Vec::from_iter(banked.filter(|(_, banks)| *banks > 1));
    // Two accesses have at most a dependence each way for each loop around them.
    let copies: u64 = banked.iter().map(|(ids, banks)| ids.len() as u64 * u64::from(*banks)).sum();
    if copies.saturating_pow(2).saturating_mul(nest.loops.len() as u64) <= BANK_DEPENDENCES {
        return Ok(());
    }

    let dependences = dependences(nest, &Forwarded::default());
    let (aliasing, pinned) = (Aliasing::of(nest), pinned(&dependences));
    let is_pinned = |id| pinned.contains(&nest.access(id));
    // The members of a group share one access of each bank, so the first stands for them all.
    let mut groups = FxHashMap::<Access, (Access, u64)>::default();
    for group in banked.iter().flat_map(|(ids, banks)| plan(&aliasing, ids, *banks, is_pinned)) {
        let shared = (nest.access(group.members[0]), group.choices());
        groups.extend(group.members.iter().map(|&id| (nest.access(id), shared)));
    }
    let (mut total, mut counted) = (0, FxHashSet::default());
    let culprit = dependences.iter().find(|own| {
        let Some((&(older, olders), &(younger, youngers))) =
            groups.get(&own.older).zip(groups.get(&own.younger))
        else {
            return false;
        };
        if counted.insert((older, younger, own.level, own.distance == 0, own.is_fence)) {
            total += if own.is_fence { olders * youngers } else { olders.min(youngers) };
        }
        total > BANK_DEPENDENCES
    });
    let Some(culprit) = culprit else { return Ok(()) };
    let message = format!(
        "the accesses to the banks of `{}` have more than {BANK_DEPENDENCES} dependences",
        excerpt(&nest.memories[culprit.younger.memory].name)
    );
    Err(Diagnostic::error(nest[nest.access_ids()[&culprit.younger]].span, message).with_help(
        "use fewer banks; or a power of two, or constant loop bounds, so that each access keeps to one",
    ))
}
