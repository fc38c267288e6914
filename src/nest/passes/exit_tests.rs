//! Computes a counter's test an iteration early, so that loop control starts from a register.
//!
//! ```text
//! loop if %g {                 =>  loop {
//!   %i = phi 0, next %j : i64        %i = phi 0, next %j : i4
//!   %j = addi %i, 1                  %j = addi %i, 1
//!   %t = cmpi slt, %j, 16            %more = phi %g, next %t
//! } while %t                         %t = cmpi ne, %i, 14
//!                                  } while %more
//! ```
//!
//! Each guard becomes part of its loop's condition here, and stays only where the scheduler may want
//! to jump over the loop. Range analysis cannot bound a counter once its test is a flag, so this
//! pass also narrows the phis and folds the values that it finds constant.

use super::counted::new_counter;
use super::pass::Pass;
use super::queries::{accesses_in, is_certain};
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};
use crate::nest::analysis::frequency::likely_trips;
use crate::nest::analysis::induction::{Counter, constant_trips, number};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, Kind, LoopHints, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "precompute-exits",
    help: "Compute a counter's test an iteration early, and fold guards into conditions",
    rewrite: |nest, _| precompute(nest),
};

/// A counter of more bits is not added to and compared in one cycle.
const WIDEST_SUM: u32 = 16;

fn precompute(nest: &Nest) -> Option<Nest> {
    if nest.loops.len() == 1 && nest[LoopId::CALLS].phis.is_empty() {
        return None;
    }
    let ranges = Ranges::of(nest);
    let counters: Vec<Option<Counter>> =
        nest.loop_ids().map(|level| Counter::of(nest, level)).collect();
    let mut flags: Vec<Option<Id>> = vec![None; nest.loops.len()];
    Some(Rewriter::run(nest, |new, id| {
        let (node, level) = (&nest[id], nest[id].level);
        let counter = counters[level.index()].as_ref();
        let constant = ranges.get(id).and_then(|range| range.as_point()).filter(|_| node.is_pure());
        match (&node.kind, counter, constant) {
            (Kind::Enter { .. }, ..) => {
                let guard = match is_optional(nest, level, counter) {
                    true => new.get(nest.guard(level)),
                    false => new.flag(true),
                };
                let mut hints =
                    LoopHints { trips: constant_trips(nest, level), ..nest[level].hints };
                hints.wishes.expected_trips = likely_trips(nest, level);
                new.enter(guard, hints);
            }
            (Kind::Repeat { .. }, ..) => {
                // The flag carries the guard. Range analysis may have folded the old condition to a
                // constant that no longer reads the flag, so it is included in any case.
                let entered = match counter.zip(flags[level.index()]) {
                    Some((counter, flag)) => {
                        let next = test(new, &ranges, level, counter, nest[counter.phi].next());
                        new.set_next(flag, next);
                        flag
                    }
                    None => new.get(nest.guard(level)),
                };
                let condition = new.get(nest.condition(level));
                let condition = new.and(entered, condition);
                new.close(level, condition);
            }
            (Kind::Phi { .. }, ..) => {
                let (width, signed) = ranges.fit(&[id]);
                let phi = new.copy_phi(id, width);
                let whole = new.resize(phi, node.width, signed);
                new.set(id, whole);
            }
            (_, Some(counter), _) if counter.test.0 == id => {
                let first = test(new, &ranges, level, counter, counter.first);
                let guard = new.get(nest.guard(level));
                let first = new.and(guard, first);
                let flag = new.phi_from(first);
                new.name(flag, Some(&"more".into()));
                flags[level.index()] = Some(flag);
                let value = if counter.test.1 { flag } else { new.not(flag) };
                new.set(id, value);
            }
            (_, _, Some(value)) => {
                let value = new.number(node.width, value);
                new.set(id, value);
            }
            _ => new.copy(id),
        }
    }))
}

/// Whether a loop stands in a branch: its guard tests more than that the loop around it runs and
/// that its own trip count is not 0.
fn is_optional(nest: &Nest, level: LoopId, counter: Option<&Counter>) -> bool {
    let outer = nest.conjuncts(nest.guard(nest[level].parent.unwrap_or(level)));
    let narrow = |id: Id| match nest.applied(id) {
        Some((Operator::ZeroExtend | Operator::SignExtend, &[narrow])) => narrow,
        _ => id,
    };
    let tests_trips = |test: Id| {
        let is_compared = |end: Id| nest[test].reads().any(|side| narrow(side) == narrow(end));
        let ends = counter.into_iter().flat_map(|counter| [counter.first, counter.bound]);
        matches!(nest.applied(test), Some((Operator::Compare(_), _)))
            && ends.filter(|&end| nest.constant(end).is_none()).any(is_compared)
    };
    let own = nest.conjuncts(nest.guard(level));
    own.iter().any(|literal| !outer.contains(literal) && !tests_trips(literal.0))
}

/// The test with the old value `at` in place of the phi. Where the counter is known to land on its
/// last value, that is an inequality of the few bits that tell the iterations apart.
fn test(new: &mut Rewriter, ranges: &Ranges, level: LoopId, counter: &Counter, at: Id) -> Id {
    let nest = new.old;
    let (Some(reach), Some(step)) = (ranges.reach(level), number(nest, counter.step)) else {
        return comparison(new, ranges, counter, at);
    };
    let (last, iterations) = if reach.exact {
        let first = new.get(counter.first);
        (new.offset(first, step * i128::from(reach.repeats)), reach.repeats.saturating_add(1))
    } else if lands_on_bound(nest, level, counter, step) {
        let bound = new.get(counter.bound);
        let most = reach.repeats.saturating_add(1).min(addressed_size(nest, level, counter));
        (new.offset(bound, if includes_bound(counter) { 0 } else { -step }), most)
    } else {
        return comparison(new, ranges, counter, at);
    };
    let width = (step.trailing_zeros() + bits_to_count(iterations)).clamp(1, nest[at].width);
    let (value, last) = match number(new, last) {
        // Against a constant, the phi itself will do, and the adder leaves the path.
        Some(last) if at != counter.first => (new.get(counter.phi), new.number(64, last - step)),
        _ => (new.get(at), last),
    };
    let [value, last] = [value, last].map(|whole| new.resize(whole, width, false));
    new.compare(Predicate::Ne, value, last)
}

/// The test as a comparison. The next iteration's would follow a wide addition in the same cycle,
/// so that sum gets a phi of its own, which counts one step ahead.
fn comparison(new: &mut Rewriter, ranges: &Ranges, counter: &Counter, at: Id) -> Id {
    let is_wide = ranges.fit(&[counter.phi]).0 > WIDEST_SUM;
    let Some(offset) = counter.offset.filter(|_| is_wide && at != counter.first) else {
        return counter.holds_at(new, at);
    };
    let [first, step, offset, bound] =
        [counter.first, counter.step, offset, counter.bound].map(|old| new.get(old));
    let lead = new.add(step, offset);
    let first = new.add(first, lead);
    let ahead = new_counter(new, first, step);
    new.name(ahead, Some(&"ahead".into()));
    new.compare(counter.relation, ahead, bound)
}

fn includes_bound(counter: &Counter) -> bool {
    matches!(counter.relation.unsigned(), Predicate::Ule | Predicate::Uge)
}

/// Whether the loop is entered only where its test holds, and then steps to its bound by one.
fn lands_on_bound(nest: &Nest, level: LoopId, counter: &Counter, step: i128) -> bool {
    use Predicate::{Uge, Ugt, Ule, Ult};
    let toward = if step == 1 { [Ult, Ule] } else { [Ugt, Uge] };
    if step.abs() != 1
        || counter.offset != Some(counter.step)
        || !toward.contains(&counter.relation.unsigned())
    {
        return false;
    }
    let is_entry_test = |&(test, holds): &(Id, bool)| {
        let compares =
            |relation, a, b| nest.pair(test, Operator::Compare(relation)) == Some((a, b));
        let relation = if holds { counter.relation } else { counter.relation.negated() };
        let (first, bound) = (counter.first, counter.bound);
        compares(relation, first, bound) || compares(relation.swapped(), bound, first)
    };
    nest.conjuncts(nest.guard(level)).iter().any(is_entry_test)
}

/// The size of the smallest memory that every iteration addresses with the counter. A loop that
/// nothing else ends would run out of range if its bound were further off.
fn addressed_size(nest: &Nest, level: LoopId, counter: &Counter) -> u64 {
    let phi = counter.phi;
    let follows_phi = |mut address: Id| {
        if let Some((Operator::ZeroExtend | Operator::SignExtend, &[narrow])) =
            nest.applied(address)
        {
            address = narrow;
        }
        let is_offset = |(a, b): (Id, Id)| {
            a == phi && nest.is_invariant(b, level) || b == phi && nest.is_invariant(a, level)
        };
        address == phi || nest.pair(address, Operator::Add).is_some_and(is_offset)
    };
    let certain =
        accesses_in(nest, level).filter(|&id| nest[id].level == level && is_certain(nest, id));
    let sizes =
        certain.filter(|&id| follows_phi(nest[id].address())).map(|id| nest.memory(id).size());
    sizes.min().filter(|_| counter.sole).unwrap_or(u64::MAX)
}
