//! Resource sharing: products and divisions that have the time take turns on a few operators.
//!
//! ```text
//! loop { %x = muli %a, %b }      unit 0 = 1 x multiplier
//! loop { %y = muli %c, %d }  =>  loop { %x = unit 0 (%a, %b) }
//!                                loop { %y = unit 0 (%c, %d) }
//! ```
//!
//! Ops of about one size form a class. A class gets as many copies as its busiest loop needs at its
//! initiation interval, and is shared only if that saves more than the selects cost.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pass::Pass;
use super::{divide, multiply};
use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, DivU, Mul, RemU};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Builder, Id, Kind, LoopId, Nest, Rewriter, Unit};
use crate::target::{Operand, Operation, Target};

pub const PASS: Pass = Pass {
    name: "share-operators",
    help: "Let products and divisions take turns on a few multipliers and dividers",
    rewrite: |nest, target| share(nest, &Sharing::by_ports(nest), target).map(|shared| shared.0),
};

/// Operands that differ by less than about this many bits may share an operator.
const SIZE_STEP: u32 = 18;
/// A smaller operator is not worth the registers and the control of a shared one.
const FEWEST_LUTS: u64 = 32;

/// How far to share.
#[derive(Clone, Debug)]
pub struct Sharing {
    /// For each loop, the cycles from one iteration to the next.
    pub intervals: Vec<u32>,
    /// How many loops may use a class at the same time.
    pub loops_at_once: u32,
    /// Whether to share ops on a recurrence too, which each select makes a cycle longer.
    pub on_recurrences: bool,
    /// Whether to share dividers too, whose many stages may slow the clock where products do not.
    pub dividers: bool,
}

impl Sharing {
    /// As far as the RAM ports alone leave time.
    fn by_ports(nest: &Nest) -> Self {
        let is_outer = |level: LoopId| !nest[level].children.is_empty();
        let mut intervals =
            Vec::from_iter(nest.loop_ids().map(|l| if is_outer(l) { u32::MAX } else { 1 }));
        for ((level, memory), (loads, stores)) in nest.accesses_by_loop() {
            let cycles =
                nest.memories[memory].ports().map_or(1, |ports| ports.cycles(loads, stores));
            intervals[level.index()] = intervals[level.index()].max(cycles as u32);
        }
        Self { intervals, loops_at_once: 1, on_recurrences: false, dividers: true }
    }
}

/// What an operator must be able to do.
#[derive(Clone, Copy)]
struct Shape {
    divides: bool,
    /// The bits of each operand, and whether they extend by sign.
    operands: [(u32, bool); 2],
    width: u32,
}

/// One request. A quotient and a remainder of the same values are one.
struct Request {
    nodes: Vec<Id>,
    operands: [Id; 2],
    shape: Shape,
}

/// The nest, and about how many LUTs it saves. Nothing if no class gains.
pub fn share(nest: &Nest, sharing: &Sharing, target: &Target) -> Option<(Nest, u64)> {
    let (mut units, mut saved) = (Vec::new(), 0);
    let mut served = FxHashMap::<Id, (usize, Shape, [Id; 2])>::default();
    for requests in classes(nest, sharing, target).into_values() {
        let shape = requests.iter().map(|request| request.shape).reduce(Shape::union)?;
        let copies = copies_needed(nest, &requests, sharing);
        let apart: u64 = requests.iter().map(|request| request.shape.luts(target)).sum();
        let together =
            u64::from(copies) * shape.luts(target) + select_luts(&requests, copies, shape);
        if together < apart {
            saved += apart - together;
            for request in &requests {
                served.extend(
                    request.nodes.iter().map(|&id| (id, (units.len(), shape, request.operands))),
                );
            }
            let span = nest[requests[0].nodes[0]].span;
            units.push(shape.unit(Builder::new(Vec::new(), span), copies));
        }
    }
    let (first, mut replies) = (nest.units.len(), FxHashMap::default());
    let shared = Rewriter::run_if(!units.is_empty(), nest, |new, id| {
        units.drain(..).for_each(|unit| _ = new.add_unit(unit));
        let Some(&(unit, shape, operands)) = served.get(&id) else { return new.copy(id) };
        let reply = *replies.entry((unit, nest[id].level, operands)).or_insert_with(|| {
            let fitted = operands.iter().zip(shape.operands).map(|(&operand, (bits, signed))| {
                let value = new.get(operand);
                new.resize(value, bits, signed)
            });
            let kind = Kind::Shared { unit: first + unit, operands: fitted.collect() };
            new.push(kind, shape.width << u32::from(shape.divides))
        });
        let low = if nest.pair(id, DivU).is_some() { shape.width } else { 0 };
        let value = new.extract(reply, low, nest[id].width);
        new.set(id, value);
    });
    shared.map(|nest| (nest, saved))
}

/// The requests by their class.
fn classes(
    nest: &Nest,
    sharing: &Sharing,
    target: &Target,
) -> BTreeMap<(bool, [u32; 3]), Vec<Request>> {
    let mut classes = BTreeMap::<_, Vec<Request>>::new();
    let pair = |id: Id| [Mul, DivU, RemU].into_iter().find_map(|op| Some((op, nest.pair(id, op)?)));
    let ops: Vec<_> = nest.ids().filter_map(|id| Some((id, pair(id)?))).collect();
    if ops.len() < 2 {
        return classes;
    }
    let ranges = Ranges::of(nest);
    let recurrent = (!sharing.on_recurrences).then(|| on_recurrences(nest));
    let mut positions = FxHashMap::default();
    for (id, (operator, (a, b))) in ops {
        let is_innermost = nest[nest[id].level].children.is_empty();
        let Some((shape, operands)) = Shape::of(nest, &ranges, id, operator, [a, b], target) else {
            continue;
        };
        let is_recurrent = recurrent.as_ref().is_some_and(|recurrent| recurrent[id.index()]);
        if is_innermost && is_recurrent || shape.divides && !sharing.dividers {
            continue;
        }
        let sizes = [shape.operands[0].0, shape.operands[1].0, shape.width];
        let class =
            classes.entry((shape.divides, sizes.map(|bits| bits.div_ceil(SIZE_STEP)))).or_default();
        let position =
            *positions.entry((shape.divides, nest[id].level, operands)).or_insert(class.len());
        if position == class.len() {
            class.push(Request { nodes: Vec::new(), operands, shape });
        }
        class[position].nodes.push(id);
    }
    classes
}

fn copies_needed(nest: &Nest, requests: &[Request], sharing: &Sharing) -> u32 {
    let mut by_loop = FxHashMap::<LoopId, u32>::default();
    requests
        .iter()
        .for_each(|request| *by_loop.entry(nest[request.nodes[0]].level).or_default() += 1);
    let needs = by_loop.iter().map(|(level, ops)| ops.div_ceil(sharing.intervals[level.index()]));
    let mut needs: Vec<u32> = needs.collect();
    needs.sort_unstable();
    needs.iter().rev().take(sharing.loops_at_once as usize).sum()
}

/// A LUT for each bit of each different operand beyond the first of a copy.
fn select_luts(requests: &[Request], copies: u32, shape: Shape) -> u64 {
    let of_operand = |position: usize| {
        let sources: FxHashSet<Id> =
            requests.iter().map(|request| request.operands[position]).collect();
        (sources.len() as u64).saturating_sub(copies.into()) * u64::from(shape.operands[position].0)
    };
    of_operand(0) + of_operand(1)
}

impl Shape {
    /// With the operands in the order of the shape. Nothing for an op that becomes shifts and adds,
    /// or that stays in one piece.
    fn of(
        nest: &Nest,
        ranges: &Ranges,
        id: Id,
        operator: Operator,
        mut values: [Id; 2],
        target: &Target,
    ) -> Option<(Self, [Id; 2])> {
        let (width, divides) = (nest[id].width, operator != Mul);
        let is_fixed = nest.constant(values[1]).is_some();
        let fit = |value: Id| {
            if divides { (ranges.bits(value, false), false) } else { ranges.fit(&[value]) }
        };
        if !divides && !is_fixed && fit(values[0]).0 < fit(values[1]).0 {
            values.reverse();
        }
        let shape = Self { divides, operands: values.map(fit), width };
        let is_by_shifts = |constant: &Bits| {
            let luts = multiply::shift_and_add_luts(&multiply::signed_digits(constant), width);
            target.dsp.is_none() || u64::from(luts) <= shape.luts(target)
        };
        let may_share = match divides {
            true => !is_fixed && width <= divide::WIDEST_PIPELINED,
            false => {
                width <= multiply::WIDEST && !nest.constant(values[1]).is_some_and(is_by_shifts)
            }
        };
        (may_share && shape.luts(target) >= FEWEST_LUTS).then_some((shape, values))
    }

    fn union(self, other: Self) -> Self {
        let width = self.width.max(other.width);
        let operand = |position: usize| {
            let both = [self.operands[position], other.operands[position]];
            let signed = both.iter().any(|&(_, signed)| signed);
            let bits = both.map(|(bits, own)| bits + u32::from(signed && !own));
            (bits[0].max(bits[1]).min(width), signed)
        };
        Self { operands: [operand(0), operand(1)], width, ..self }
    }

    /// With DSP blocks at their worth.
    fn luts(self, target: &Target) -> u64 {
        let operands = self.operands.map(|(bits, _)| Operand::extended(bits, self.width));
        let area = target.area(&Operation::new(if self.divides { DivU } else { Mul }, operands));
        area.luts + area.dsps * target.dsp.map_or(0, |dsp| u64::from(dsp.luts))
    }

    /// A divider gives the quotient above the remainder.
    fn unit(self, mut body: Builder, copies: u32) -> Unit {
        let [a, b] = [0, 1].map(|position| {
            let (bits, signed) = self.operands[position];
            let input = body.input(position, bits);
            body.resize(input, self.width, signed)
        });
        let (name, result) = match self.divides {
            true => {
                let parts = [DivU, RemU].map(|operator| body.binary(operator, a, b));
                ("divider", body.concat(&parts))
            }
            false => ("multiplier", body.binary(Mul, a, b)),
        };
        body.output(0, Some(result));
        Unit { name, body: body.finish(), copies }
    }
}
