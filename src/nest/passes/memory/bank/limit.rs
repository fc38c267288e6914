//! The limit on dependences between banks. Two accesses that may reach any bank depend on each
//! other in every one, so a loop that is unrolled once for each bank has a cubic number.

use rustc_hash::FxHashMap;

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
    let pairs = banked.iter().map(|(ids, banks)| (ids.len() as u64).pow(2) * u64::from(*banks));
    if pairs.sum::<u64>().saturating_mul(nest.loop_ids().count() as u64) <= BANK_DEPENDENCES {
        return Ok(());
    }

    let (aliasing, mut choices) = (Aliasing::of(nest), FxHashMap::<Access, u64>::default());
    for group in banked.iter().flat_map(|(ids, banks)| plan(&aliasing, ids, *banks, |_| false)) {
        // The members of a group share one access of each bank.
        choices.insert(nest.access(group.members[0]), group.choices());
    }
    let mut total = 0;
    let culprit = dependences(nest, &Forwarded::default()).into_iter().find(|dependence| {
        let ends = choices.get(&dependence.older).zip(choices.get(&dependence.younger));
        total += ends.map_or(0, |(older, younger)| *older.min(younger));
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
