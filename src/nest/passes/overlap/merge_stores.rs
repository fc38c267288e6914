//! Merges stores to one address that follow each other, as those of an `if` and its `else` do, since a
//! stream takes each element once.
//!
//! ```text
//! store %x, @b[%i] if %p
//! store %y, @b[%i] if not %p   =>   store (select %p, %x, %y), @b[%i]
//! ```

use rustc_hash::FxHashMap;

use crate::base::bits::Bits;
use crate::nest::{Access, Id, Kind, Nest, Rewriter};

/// The most conditions on which it may depend which of several stores happens.
const MOST_CONDITIONS: usize = 10;

/// `memories` are positions in the nest, and are only stored to.
pub fn merge_stores(nest: &Nest, memories: impl Iterator<Item = usize>) -> Nest {
    let mut runs = FxHashMap::<Id, Vec<Id>>::default();
    let accesses = nest.accesses();
    let is_repeated =
        |&a: &Id, &b: &Id| (nest[a].level, nest[a].address()) == (nest[b].level, nest[b].address());
    for memory in memories {
        for run in accesses[memory].chunk_by(is_repeated).filter(|run| run.len() > 1) {
            runs.extend(run.iter().map(|&store| (store, Vec::new())));
            runs.insert(run[run.len() - 1], run.into());
        }
    }
    Rewriter::run(nest, |new, id| {
        let Some(run) = runs.get(&id) else { return new.copy(id) };
        let Some((&first, later)) = run.split_first() else { return };
        let (mut predicate, mut data) =
            (new.get(nest[first].predicate()), new.get(nest[first].data()));
        for &store in later {
            let (own, value) = (new.get(nest[store].predicate()), new.get(nest[store].data()));
            (predicate, data) = (new.or(predicate, own), new.select(own, value, data));
        }
        let predicate = if always_holds(new, predicate) { new.flag(true) } else { predicate };
        let (access, address) =
            (Access { part: None, ..nest.access(id) }, new.get(nest[id].address()));
        new.push(Kind::Store { access, predicate, address, data }, 0);
    })
}

/// Whether a predicate is a tautology, by its truth table.
fn always_holds(nest: &Nest, predicate: Id) -> bool {
    let (mut gates, mut conditions, mut pending) = (Vec::new(), Vec::new(), vec![predicate]);
    while let Some(id) = pending.pop() {
        let is_gate = nest[id].is_pure() && nest[id].reads().all(|it| nest[it].width == 1);
        let list = if is_gate { &mut gates } else { &mut conditions };
        if !list.contains(&id) {
            list.push(id);
            pending.extend(nest[id].reads().filter(|_| is_gate));
        }
        if conditions.len() > MOST_CONDITIONS || gates.len() > 8 * MOST_CONDITIONS {
            return false;
        }
    }
    gates.sort_unstable();
    (0..1u32 << conditions.len()).all(|row| {
        let given =
            (0..).zip(&conditions).map(|(bit, &id)| (id, Bits::from_bool(row >> bit & 1 == 1)));
        let mut values: FxHashMap<Id, Bits> = given.collect();
        for &id in &gates {
            let applied = nest.applied(id).map(|(operator, operands)| {
                operator.eval(&Vec::from_iter(operands.iter().map(|it| &values[it])), 1)
            });
            values.extend(applied.or(nest.constant(id).cloned()).map(|value| (id, value)));
        }
        values[&predicate].is_one()
    })
}
