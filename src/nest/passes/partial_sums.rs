//! Splits a floating-point sum that the source allows to be regrouped into partial sums that take
//! turns in the adder, and adds those up in a tree afterwards.
//!
//! ```text
//! for i                        for i
//!   s += x[i]         ->         parts[i % 16] += x[i]
//!                              for round in 0..4, n in 0..16
//!                                s = parts[n] += parts[n - 2^round]
//! ```

use super::counted::count;
use super::floats::float;
use super::pass::Pass;
use super::queries::is_plain_innermost;
use super::scratch::{Allocator, Scratch};
use crate::base::float::{FloatOp, FloatOperator, Format};
use crate::base::operator::{Operator, Predicate};
use crate::nest::analysis::induction::constant_trips;
use crate::nest::{Id, LoopHints, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "split-sums",
    help: "Turn a floating-point sum with `fastmath<reassoc>` into partial sums",
    rewrite: |nest, _| split(nest),
};

/// There are 2 to the power of this many partial sums: more than an adder has stages.
const PART_BITS: u32 = 4;
const PARTS: u64 = 1 << PART_BITS;
/// In a shorter loop, the tree takes about as long as the parts save.
const FEWEST_TRIPS: u64 = 2 * PARTS;

struct Sum {
    phi: Id,
    format: Format,
    parts: Scratch,
    /// In the new loop: which part is next, and whether each has had its first turn.
    turn: Option<(Id, Id)>,
}

fn split(nest: &Nest) -> Option<Nest> {
    nest.ids().find_map(|id| regroupable(nest, id))?;
    let mut uses_within = vec![0; nest.nodes.len()];
    for id in nest.ids() {
        for operand in nest[id].reads().filter(|&operand| nest[operand].level == nest[id].level) {
            uses_within[operand.index()] += 1;
        }
    }
    let (uses, mut allocator) = (nest.use_counts(), Allocator::new(nest));
    let mut sums_of = |level: LoopId| {
        let is_long = is_plain_innermost(nest, level)
            && constant_trips(nest, level).is_none_or(|trips| trips >= FEWEST_TRIPS);
        let sums = nest[level].phis.iter().filter(|_| is_long).filter_map(|&phi| {
            let format = sum_format(nest, phi, &uses)
                .filter(|_| uses_within[nest[phi].next().index()] == 1)?;
            Some(Sum { phi, format, parts: allocator.allocate(phi, PARTS), turn: None })
        });
        Vec::from_iter(sums)
    };
    let mut sums: Vec<Vec<Sum>> = nest.loop_ids().map(&mut sums_of).collect();
    Rewriter::run_if(sums.iter().any(|sums| !sums.is_empty()), &allocator.nest, |new, id| {
        let sums = &mut sums[nest[id].level.index()];
        if nest[id].is_repeat() {
            sums.iter_mut().for_each(|sum| sum.store_part(new));
            new.copy(id);
            sums.iter_mut().for_each(|sum| sum.add_parts(new));
        } else if let Some(sum) = sums.iter_mut().find(|sum| sum.phi == id) {
            sum.load_part(new);
        } else {
            new.copy(id);
        }
    })
}

fn regroupable(nest: &Nest, id: Id) -> Option<(FloatOperator, &[Id])> {
    float(nest, id).filter(|(operator, _)| operator.reassociates)
}

/// Nothing unless terms are only added to `phi`, and nothing else reads the sum on its way.
fn sum_format(nest: &Nest, phi: Id, uses: &[u32]) -> Option<Format> {
    let next = nest[phi].next();
    let (mut pending, (last, _)) = (vec![next], regroupable(nest, next)?);
    while let Some(id) = pending.pop().filter(|_| nest[next].level == nest[phi].level) {
        if id == phi {
            return nest[phi].first().and(Some(last.format));
        }
        if let Some((operator, operands)) = regroupable(nest, id).filter(|_| id > phi) {
            let added = if operator.op == FloatOp::Add { operands } else { &operands[..1] };
            pending.extend(added.iter().filter(|operand| uses[operand.index()] == 1));
        }
    }
    None
}

impl Sum {
    fn guard(&self, new: &Rewriter) -> Id {
        new.get(new.old.guard(new.old[self.phi].level))
    }

    /// A part starts at -0, which leaves any term as it is. The first starts where the sum does.
    fn load_part(&mut self, new: &mut Rewriter) {
        let (zero, clear) = (new.number(PART_BITS, 0), new.flag(false));
        let (first, empty) = (new.first_of(self.phi), new.bits(self.format.negative_zero()));
        let [turn, is_filled, start] = [zero, clear, first].map(|first| new.phi_from(first));
        let (next, last) = (new.offset(turn, 1), new.number(PART_BITS, -1));
        let is_last = new.compare(Predicate::Eq, turn, last);
        let fills = new.or(is_filled, is_last);
        for (phi, next) in [(turn, next), (is_filled, fills), (start, empty)] {
            new.set_next(phi, next);
        }
        let guard = self.guard(new);
        let part = self.parts.load(new, guard, turn);
        let part = new.select(is_filled, part, start);
        new.set(self.phi, part);
        self.turn = Some((turn, is_filled));
    }

    fn store_part(&mut self, new: &mut Rewriter) {
        let (guard, next) = (self.guard(new), new.get(new.old[self.phi].next()));
        self.parts.store(new, guard, self.turn.expect("the phi comes first").0, next);
    }

    /// Goes round the parts once for each level of the tree, as the sum's own loop does, so that no
    /// word is read soon after it was stored. Only the words whose position ends in `round` ones
    /// still count, and each is added to the one of those before it.
    fn add_parts(&mut self, new: &mut Rewriter) {
        let (guard, (last_turn, is_filled)) =
            (self.guard(new), self.turn.expect("the loop is done"));
        let (trips, empty) = (PARTS * u64::from(PART_BITS), new.bits(self.format.negative_zero()));
        new.enter(guard, LoopHints { trips: Some(trips), ..LoopHints::default() });
        let (counter, goes_on) = count(new, trips);
        let (position, one) = (new.extract(counter, 0, PART_BITS), new.number(PART_BITS, 1));
        let round = new.extract(counter, PART_BITS, PART_BITS);
        let (zero, distance) = (new.number(PART_BITS, 0), new.binary(Operator::Shl, one, round));
        let had_turn = new.compare(Predicate::Ule, position, last_turn);
        let is_stored = [is_filled, new.compare(Predicate::Ne, round, zero)];
        let is_stored = is_stored.into_iter().fold(had_turn, |any, flag| new.or(any, flag));
        let word = self.parts.load(new, guard, position);
        let (word, before) = (new.select(is_stored, word, empty), new.phi_from(empty));
        let side = new.and(position, distance);
        let is_first_of_pair = new.compare(Predicate::Eq, side, zero);
        let kept = new.select(is_first_of_pair, word, before);
        new.set_next(before, kept);
        let sum = new.binary(Operator::Float(FloatOp::Add.of(self.format)), before, word);
        self.parts.store(new, guard, position, sum);
        new.repeat(goes_on, None);
        new.set(new.old[self.phi].next(), sum);
    }
}
