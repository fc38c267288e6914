//! The ops that build composites and take them apart, which mostly cost nothing.

use super::scalars;
use super::typing::components;
use crate::base::operator::Predicate;
use crate::frontend::bit_ops::test;
use crate::frontend::shaders::Result;
use crate::frontend::shaders::storage::WORD;
use crate::kernel::ir::{Builder, Value};
use crate::syntax::{Attribute, Operation, Type};

/// The scalars of the part that the op's `indices` name in a value of type `whole`.
pub fn named_part(op: &Operation, whole: &Type) -> Result<std::ops::Range<usize>> {
    let indices = op.required("indices", Attribute::as_array)?;
    Ok(scalars::range(whole, indices.iter().filter_map(Attribute::as_usize)))
}

/// An undefined lane is zero.
pub fn shuffle(builder: &mut Builder, op: &Operation, lanes: &[Value]) -> Result<Vec<Value>> {
    let zero = builder.integer(builder.width(lanes[0]), 0);
    let components = components(op, lanes.len())?.into_iter();
    Ok(components.map(|component| component.map_or(zero, |lane| lanes[lane])).collect())
}

fn is_lane(builder: &mut Builder, index: Value, lane: usize) -> Value {
    let index = builder.resize(index, builder.width(index).max(WORD));
    test(builder, index, Predicate::Eq, lane as i64)
}

/// An index out of range gives the first lane.
pub fn pick(builder: &mut Builder, lanes: &[Value], index: Value) -> Value {
    (1..lanes.len()).fold(lanes[0], |otherwise, lane| {
        let chosen = is_lane(builder, index, lane);
        builder.select(chosen, lanes[lane], otherwise)
    })
}

/// An index out of range changes nothing.
pub fn replace(builder: &mut Builder, lanes: &[Value], index: Value, new: Value) -> Vec<Value> {
    let lane = |(lane, &old)| {
        let chosen = is_lane(builder, index, lane);
        builder.select(chosen, new, old)
    };
    lanes.iter().enumerate().map(lane).collect()
}
