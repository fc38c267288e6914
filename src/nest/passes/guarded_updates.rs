//! Lets the iterations that leave a floating-point value alone pass one that is still updating it.
//!
//! A phi makes every iteration wait for the one before. A load waits only where it and an older
//! store both happen.
//!
//! ```text
//! for i                              store word, first
//!   s = phi first, next              for i
//!   next = c ? s + x : s     ->        if c: store word, (load word) + x
//!                                    next = load word
//! ```

use rustc_hash::FxHashSet;

use super::pass::Pass;
use super::queries::{ConditionalUpdate, is_certain, is_plain_innermost};
use super::scratch::{Allocator, Scratch, is_slow};

use crate::nest::analysis::induction::{constant_trips, step};
use crate::nest::{Id, LoopId, Nest, Rewriter};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "guard-updates",
    help: "Make only the iterations that update a floating-point value wait for its last update",
    rewrite: guard,
};

/// A shorter loop would lose more on the way to the word and back than it gains.
const FEWEST_TRIPS: u64 = 32;
/// In a loop with more phis, none is looked at, which keeps the pass linear.
const MOST_PHIS: usize = 32;

/// `phi` becomes `value` where `condition` is `when`, and otherwise stays.
struct Update {
    phi: Id,
    condition: Id,
    when: bool,
    value: Id,
    /// The ops that depend on `phi`. Only the update reads them.
    dependent: FxHashSet<Id>,
}

fn guard(nest: &Nest, target: &Target) -> Option<Nest> {
    nest.ids().find(|&id| is_slow(nest, id, target))?;
    let (last_uses, mut allocator) = (nest.last_uses(), Allocator::new(nest));
    let mut updates_of = |level: LoopId| {
        let is_long = is_plain_innermost(nest, level)
            && nest[level].phis.len() <= MOST_PHIS
            && constant_trips(nest, level).is_none_or(|trips| trips >= FEWEST_TRIPS);
        let phis = nest[level].phis.iter().filter(|_| is_long);
        let updates = phis.filter_map(|&phi| Update::of(nest, phi, &last_uses));
        let slow = updates.filter(|own| own.dependent.iter().any(|&id| is_slow(nest, id, target)));
        Vec::from_iter(slow.map(|update| (allocator.allocate(update.phi, 1), update)))
    };
    let mut updates: Vec<Vec<(Scratch, Update)>> = nest.loop_ids().map(&mut updates_of).collect();
    Rewriter::run_if(updates.iter().any(|own| !own.is_empty()), &allocator.nest, |new, id| {
        let (level, address) = (nest[id].level, new.flag(false));
        let updates = &mut updates[level.index()];
        if updates.is_empty() {
            return new.copy(id);
        }
        let guard = new.get(nest.guard(level));
        for (word, update) in updates.iter_mut() {
            if nest[id].is_enter() {
                let first = new.first_of(update.phi);
                word.store(new, guard, address, first);
            } else if nest[id].is_repeat() {
                update.rewrite(new, word, guard, address);
            }
        }
        if !updates.iter().any(|(_, update)| update.dependent.contains(&id)) {
            new.copy(id);
        }
        for (word, update) in updates.iter_mut().filter(|_| nest[id].is_repeat()) {
            let last = word.load(new, guard, address);
            new.set(nest[update.phi].next(), last);
        }
    })
}

impl Update {
    fn of(nest: &Nest, phi: Id, last_uses: &[Id]) -> Option<Self> {
        let (level, next) = (nest[phi].level, nest[phi].next());
        let ConditionalUpdate { condition, when, value } = ConditionalUpdate::of(nest, phi)?;
        // The condition will decide the timing, so it may not rest on a load that is not made.
        let (mut dependent, mut unsure) = (FxHashSet::from_iter([phi]), FxHashSet::default());
        for id in nest.body(level).chain([nest[level].repeat]) {
            let node = &nest[id];
            if id != phi && !node.is_phi() && node.reads().any(|read| dependent.contains(&read)) {
                let is_private = id == next || last_uses[id.index()] <= next;
                (node.is_pure() && is_private && id <= next).then_some(())?;
                dependent.insert(id);
            }
            let is_sure = match node.is_phi() {
                true => step(nest, id).is_some(),
                false if node.is_load() => is_certain(nest, id),
                false => node.is_pure() && !node.reads().any(|read| unsure.contains(&read)),
            };
            unsure.extend((!is_sure).then_some(id));
        }
        let is_copied = |&other: &Id| other != phi && dependent.contains(&nest[other].next());
        let is_read_by_update_alone =
            last_uses[phi.index()] <= next && !nest[level].phis.iter().any(is_copied);
        (is_read_by_update_alone
            && !unsure.contains(&condition)
            && !nest.is_invariant(condition, level))
        .then_some(Self { phi, condition, when, value, dependent })
    }

    /// At the end of the loop's body, where the condition is known.
    fn rewrite(&self, new: &mut Rewriter, word: &mut Scratch, guard: Id, address: Id) {
        let (nest, condition) = (new.old, new.get(self.condition));
        let condition = if self.when { condition } else { new.not(condition) };
        let predicate = new.and(guard, condition);
        let old = word.load(new, predicate, address);
        new.set(self.phi, old);
        let ops = nest.body(nest[self.phi].level).filter(|id| self.dependent.contains(id));
        ops.filter(|&id| id != self.phi).for_each(|id| new.copy(id));
        let value = new.get(self.value);
        word.store(new, predicate, address, value);
    }
}
