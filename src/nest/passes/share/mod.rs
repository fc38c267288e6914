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

pub mod limit;
mod request;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::floats;
use super::pass::Pass;
use crate::base::float::FloatOp;
use crate::base::operator::Operator::{self, DivU, Float, Mul, RemU};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Builder, Id, Kind, LoopId, Nest, Rewriter};
use crate::target::Target;
use request::{Operands, Request, Shape, luts};

pub const PASS: Pass = Pass {
    name: "share-operators",
    help: "Let products, divisions and floating-point ops take turns on a few operators",
    rewrite: |nest, target| share(nest, &Sharing::by_ports(nest), target).map(|shared| shared.0),
};

/// Operands that differ by less than about this many bits may share an operator.
const SIZE_STEP: u32 = 18;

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
