//! Resource sharing: products, divisions and floating-point ops that have the time take turns on a
//! few operators.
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
use smallvec::SmallVec;

use super::pass::Pass;
use super::{divide, floats, multiply};
use crate::base::bits::Bits;
use crate::base::directive::Limited;
use crate::base::float::FloatOp;
use crate::base::operator::Operator::{self, DivU, Float, Mul, RemU};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Builder, Id, Kind, LoopId, Nest, Rewriter, Unit};
use crate::target::{Operand, Operation, Target};

pub const PASS: Pass = Pass {
    name: "share-operators",
    help: "Let products, divisions and floating-point ops take turns on a few operators",
    rewrite: |nest, target| share(nest, &Sharing::by_ports(nest), target).map(|shared| shared.0),
};

pub const LIMITING: Pass = Pass {
    name: "limit-operators",
    help: "Share multipliers and dividers as far as a directive or the budget demands",
    rewrite: limit,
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

type Operands = SmallVec<[Id; 3]>;

/// What an operator must be able to do.
#[derive(Clone)]
struct Shape {
    /// `DivU` stands for the remainder too, and a floating-point addition for a subtraction.
    operator: Operator,
    /// The bits of each operand, and whether they extend by sign.
    operands: SmallVec<[(u32, bool); 3]>,
    width: u32,
}

/// One request. A quotient and a remainder of the same values are one.
struct Request {
    nodes: Vec<Id>,
    operands: Operands,
    /// Whether the last operand is a float whose sign must be flipped first.
    negates: bool,
    shape: Shape,
}

/// The nest, and about how many LUTs it saves. Nothing if no class gains.
pub fn share(nest: &Nest, sharing: &Sharing, target: &Target) -> Option<(Nest, u64)> {
    let (mut shared, mut saved) = (Vec::new(), 0);
    for requests in classes(nest, sharing, target).into_values() {
        let (shape, copies) = (Shape::common(&requests), copies_needed(nest, &requests, sharing));
        let apart: u64 = requests.iter().map(|request| request.luts_apart(nest, target)).sum();
        let together =
            u64::from(copies) * shape.luts(target) + select_luts(&requests, copies, &shape);
        if together < apart {
            saved += apart - together;
            shared.push((requests, copies));
        }
    }
    (!shared.is_empty()).then(|| (with_units(nest, &shared), saved))
}

/// Each request counts toward the nearest limit around it, whatever its size. Integers and each
/// floating-point format have operators of their own, and so each has the whole limit.
fn limit(nest: &Nest, target: &Target) -> Option<Nest> {
    let scope = |id: Id| {
        let kind = limited_as(nest.applied(id)?.0)?;
        let limit = |level: LoopId| nest[level].hints.wishes.limit(kind);
        nest.ancestors(nest[id].level).find_map(|level| Some((level, kind, limit(level)?.value)))
    };
    nest.loops.iter().find_map(|own| own.hints.wishes.multipliers.or(own.hints.wishes.dividers))?;
    let all = Sharing { on_recurrences: true, ..Sharing::by_ports(nest) };
    let mut scopes = BTreeMap::<_, Vec<Request>>::new();
    for request in classes(nest, &all, target).into_values().flatten() {
        if let Some((level, _, limit)) = scope(request.nodes[0]) {
            scopes.entry((level, request.shape.operator, limit)).or_default().push(request);
        }
    }
    let over = scopes.into_iter().filter(|((.., limit), all)| all.len() > *limit as usize);
    let mut limited = with_units(nest, &Vec::from_iter(over.map(|((.., n), all)| (all, n))));
    let is_too_wide = |&id: &Id| match nest.applied(id) {
        Some((DivU | RemU, _)) => nest[id].width > divide::WIDEST_PIPELINED,
        applied => matches!(applied, Some((Mul, _))) && nest[id].width > multiply::WIDEST,
    };
    let unmet = nest.ids().filter(is_too_wide).filter_map(scope);
    let unmet = FxHashSet::from_iter(unmet.map(|(level, kind, _)| (level, kind)));
    for (level, own) in nest.loop_ids().zip(&mut limited.loops) {
        for kind in [Limited::Multipliers, Limited::Dividers] {
            own.hints.wishes.limit_mut(kind).take_if(|_| !unmet.contains(&(level, kind)));
        }
    }
    Some(limited)
}

fn limited_as(operator: Operator) -> Option<Limited> {
    match operator {
        Mul => Some(Limited::Multipliers),
        Float(float) if float.op == FloatOp::Mul => Some(Limited::Multipliers),
        _ => is_divider(operator).then_some(Limited::Dividers),
    }
}

/// Gives each list of requests a unit with so many copies.
fn with_units(nest: &Nest, shared: &[(Vec<Request>, u32)]) -> Nest {
    let (mut units, mut shapes, mut served) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (requests, copies) in shared {
        for request in requests {
            served.extend(request.nodes.iter().map(|&id| (id, (units.len(), request))));
        }
        let (shape, span) = (Shape::common(requests), nest[requests[0].nodes[0]].span);
        units.push(shape.unit(Builder::new(Vec::new(), span), *copies));
        shapes.push(shape);
    }
    let (first, mut replies) = (nest.units.len(), FxHashMap::default());
    Rewriter::run(nest, |new, id| {
        units.drain(..).for_each(|unit| _ = new.add_unit(unit));
        let Some(&(unit, request)) = served.get(&id) else { return new.copy(id) };
        let shape = &shapes[unit];
        let reply = *replies.entry(request.nodes[0]).or_insert_with(|| {
            let fitted =
                request.operands.iter().zip(&shape.operands).map(|(&operand, &(bits, signed))| {
                    let value = new.get(operand);
                    new.resize(value, bits, signed)
                });
            let mut operands: Operands = fitted.collect();
            if request.negates {
                operands[1] = floats::negated(new, operands[1]);
            }
            let width = shape.width << u32::from(shape.operator == DivU);
            new.push(Kind::Shared { unit: first + unit, operands }, width)
        });
        let low = if nest.pair(id, DivU).is_some() { shape.width } else { 0 };
        let value = new.extract(reply, low, nest[id].width);
        new.set(id, value);
    })
}

/// About how many LUTs the operators of a nest take while none is shared.
pub fn operator_luts(nest: &Nest, target: &Target) -> u64 {
    nest.ids().filter_map(|id| nest.operation(id)).map(|operation| luts(&operation, target)).sum()
}

/// With DSP blocks at their worth.
fn luts(operation: &Operation, target: &Target) -> u64 {
    let area = target.area(operation);
    area.luts + area.dsps * target.dsp.map_or(0, |dsp| u64::from(dsp.luts))
}

/// Whether it is one of the operators that `Sharing::dividers` is about.
pub fn is_divider(operator: Operator) -> bool {
    matches!(operator, DivU | RemU) || matches!(operator, Float(float) if float.op.may_iterate())
}

/// The requests by their class.
fn classes(
    nest: &Nest,
    sharing: &Sharing,
    target: &Target,
) -> BTreeMap<(Operator, Vec<u32>), Vec<Request>> {
    let mut classes = BTreeMap::<_, Vec<Request>>::new();
    let is_costly = |&id: &Id| match nest.applied(id) {
        Some((Float(operator), _)) => operator.op != FloatOp::Rem,
        applied => matches!(applied, Some((Mul | DivU | RemU, _))),
    };
    let ops: Vec<Id> = nest.ids().filter(is_costly).collect();
    if ops.len() < 2 {
        return classes;
    }
    let ranges = Ranges::of(nest);
    let recurrent = (!sharing.on_recurrences).then(|| on_recurrences(nest));
    let mut positions = FxHashMap::default();
    for id in ops {
        let is_innermost = nest[nest[id].level].children.is_empty();
        let Some(request) = Request::of(nest, &ranges, id, target) else { continue };
        let Shape { operator, ref operands, width } = request.shape;
        let is_recurrent = recurrent.as_ref().is_some_and(|recurrent| recurrent[id.index()]);
        if is_innermost && is_recurrent || is_divider(operator) && !sharing.dividers {
            continue;
        }
        let step = if operator.is_float() { 1 } else { SIZE_STEP };
        let sizes = operands.iter().map(|&(bits, _)| bits).chain([width]);
        let key = (operator, sizes.map(|bits| bits.div_ceil(step)).collect::<Vec<_>>());
        let same = (key.clone(), nest[id].level, request.operands.clone(), request.negates);
        let class = classes.entry(key).or_default();
        let position = *positions.entry(same).or_insert(class.len());
        match class.get_mut(position) {
            Some(earlier) => earlier.nodes.push(id),
            None => class.push(request),
        }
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
fn select_luts(requests: &[Request], copies: u32, shape: &Shape) -> u64 {
    let of_operand = |position: usize| {
        let sources: FxHashSet<Id> =
            requests.iter().map(|request| request.operands[position]).collect();
        (sources.len() as u64).saturating_sub(copies.into()) * u64::from(shape.operands[position].0)
    };
    (0..shape.operands.len()).map(of_operand).sum()
}

impl Request {
    fn of(nest: &Nest, ranges: &Ranges, id: Id, target: &Target) -> Option<Self> {
        let (shape, operands, negates) = match nest.applied(id)? {
            (Float(operator), values) => {
                let (operator, negates) = floats::as_addition(operator);
                let operands = values.iter().map(|&value| (nest[value].width, false)).collect();
                let shape = Shape { operator: Float(operator), operands, width: nest[id].width };
                (shape, values.into(), negates)
            }
            (operator, values) => {
                let values = values.try_into().ok()?;
                let (shape, values) = Shape::of(nest, ranges, id, operator, values, target)?;
                (shape, values[..].into(), false)
            }
        };
        Some(Self { nodes: vec![id], operands, negates, shape })
    }

    /// A constant operand folds away about a third of a floating-point unit.
    fn luts_apart(&self, nest: &Nest, target: &Target) -> u64 {
        let has_constant = self.operands.iter().any(|&operand| nest.constant(operand).is_some());
        let luts = self.shape.luts(target);
        if has_constant && self.shape.operator.is_float() { luts - luts / 3 } else { luts }
    }
}

impl Shape {
    /// Of a product or a division of integers, with the operands in the order of the shape. Nothing
    /// for an op that becomes shifts and adds, or that stays in one piece.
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
        let operator = if divides { DivU } else { Mul };
        let shape = Self { operator, operands: values.into_iter().map(fit).collect(), width };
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

    /// The least that serves all of `requests`, of which there is at least one.
    fn common(requests: &[Request]) -> Self {
        let shapes = requests.iter().map(|request| request.shape.clone());
        shapes.fold(requests[0].shape.clone(), Self::union)
    }

    fn union(self, other: Self) -> Self {
        if self.operator.is_float() {
            return self;
        }
        let width = self.width.max(other.width);
        let operand = |position: usize| {
            let both = [self.operands[position], other.operands[position]];
            let signed = both.iter().any(|&(_, signed)| signed);
            let bits = both.map(|(bits, own)| bits + u32::from(signed && !own));
            (bits[0].max(bits[1]).min(width), signed)
        };
        Self { operands: (0..2).map(operand).collect(), width, ..self }
    }

    fn luts(&self, target: &Target) -> u64 {
        let operand = |&(bits, _): &(u32, bool)| Operand::extended(bits, self.operand_width(bits));
        luts(&Operation::new(self.operator, self.operands.iter().map(operand)), target)
    }

    /// At the operator, of an operand that arrives with so many bits.
    fn operand_width(&self, bits: u32) -> u32 {
        if self.operator.is_float() { bits } else { self.width }
    }

    /// A divider of integers gives the quotient above the remainder.
    fn unit(&self, mut body: Builder, copies: u32) -> Unit {
        let operands = self.operands.iter().enumerate().map(|(position, &(bits, signed))| {
            let input = body.input(position, bits);
            body.resize(input, self.operand_width(bits), signed)
        });
        let operands: Operands = operands.collect();
        let result = body.apply(self.operator, &operands, self.width);
        let (name, result) = match self.operator {
            Float(operator) => (operator.name(), result),
            DivU => {
                let remainder = body.apply(RemU, &operands, self.width);
                ("divider", body.concat(&[result, remainder]))
            }
            _ => ("multiplier", result),
        };
        body.output(0, Some(result));
        Unit { name, body: body.finish(), copies }
    }
}
