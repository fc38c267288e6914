//! A value that follows from the counters of one loop alone, worked out iteration by iteration.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::induction::step;
use crate::base::bits::Bits;
use crate::nest::{Id, LoopId, Nest};

/// No value is worked out for more iterations than this.
pub const MOST_ITERATIONS: u64 = 1 << 14;

pub struct Table<'a> {
    nest: &'a Nest,
    value: Id,
    pub level: LoopId,
    /// What the value needs, with the first value and the step of each counter.
    ops: BTreeMap<Id, Option<(&'a Bits, &'a Bits)>>,
    values: FxHashMap<Id, Bits>,
}

impl<'a> Table<'a> {
    /// Nothing if `value` needs more than `most_ops`.
    pub fn of(nest: &'a Nest, value: Id, most_ops: usize) -> Option<Self> {
        let (mut ops, mut pending) = (BTreeMap::new(), vec![value]);
        while let Some(id) = pending.pop() {
            let counts = step(nest, id).zip(nest[id].first());
            let counts = counts.and_then(|(by, first)| nest.constant(first).zip(nest.constant(by)));
            if ops.insert(id, counts).is_none() && counts.is_none() {
                pending.extend(
                    (nest[id].is_pure() && ops.len() <= most_ops).then(|| nest[id].reads())?,
                );
            }
        }
        let mut levels = ops.iter().filter(|op| op.1.is_some()).map(|(&id, _)| nest[id].level);
        let level = levels.next().filter(|&level| levels.all(|other| other == level))?;
        Some(Self { nest, value, level, ops, values: FxHashMap::default() })
    }

    pub fn at(&mut self, iteration: u64) -> &Bits {
        let nest = self.nest;
        for (&id, counts) in &self.ops {
            let value = match (counts, nest.applied(id), nest.constant(id)) {
                (Some((first, by)), ..) => {
                    first.add(&by.mul(&Bits::new(64, iteration).resize(by.width())))
                }
                (_, Some((operator, operands)), _) => {
                    let operands = Vec::from_iter(operands.iter().map(|it| &self.values[it]));
                    operator.eval(&operands, nest[id].width)
                }
                (.., constant) => constant.cloned().unwrap_or(Bits::NONE),
            };
            self.values.insert(id, value);
        }
        &self.values[&self.value]
    }
}
