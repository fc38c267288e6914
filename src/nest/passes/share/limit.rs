//! Shares operators as far as a directive or the budget demands, whatever that costs in time.
//!
//! ```text
//! loop {  // multipliers = 1      unit 0 = 1 x multiplier
//!   %y = muli %x, %x         =>   loop {
//!   %z = muli %y, %x                %y = unit 0 (%x, %x)
//!                                   %z = unit 0 (%y, %x)
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::request::Request;
use super::{Sharing, classes, is_divider, with_units};
use crate::base::directive::Limited;
use crate::base::float::FloatOp;
use crate::base::operator::Operator::{self, DivU, Float, Mul, RemU};
use crate::nest::passes::{Pass, dividers, multiply};
use crate::nest::{Id, LoopId, Nest};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "limit-operators",
    help: "Share multipliers and dividers as far as a directive or the budget demands",
    rewrite: limit,
};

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
        Some((DivU | RemU, _)) => nest[id].width > dividers::WIDEST_PIPELINED,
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
