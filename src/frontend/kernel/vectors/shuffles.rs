//! The ops that make vectors, and that move their lanes.

use super::{Vector, naturals, points};
use crate::base::limits::TOKEN_WIDTH;
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{regroup, test};
use crate::frontend::kernel::Result;
use crate::frontend::kernel::bindings::constant_of;
use crate::frontend::kernel::layout::Lanes;
use crate::frontend::kernel::reader::Reader;
use crate::kernel::ir::Value;
use crate::syntax::{Attribute, Operation};

impl Reader<'_, '_, '_> {
    /// The lanes of the results. Nothing if the types do not fit.
    pub(super) fn shuffle(
        &mut self,
        op: &Operation,
        operands: &[Vector],
        result: &Lanes,
    ) -> Result<Option<Vec<Value>>> {
        let each =
            |lane: &dyn Fn(Vec<usize>) -> Option<Value>| points(&result.shape).map(lane).collect();
        Ok(match (op.mnemonic(), operands) {
            ("shape_cast" | "from_elements" | "to_elements", _) => {
                Some(operands.iter().flat_map(|operand| &operand.values).copied().collect())
            }
            ("broadcast" | "splat", [source]) => each(&|at| {
                let shape = &source.ty.shape;
                let kept = at[at.len().checked_sub(shape.len())?..].iter().zip(shape);
                source.at(&Vec::from_iter(
                    kept.map(|(&index, &extent)| if extent == 1 { 0 } else { index }),
                ))
            }),
            ("transpose", [source]) => {
                let order = naturals(op, "permutation")?;
                each(&|at| {
                    let mut from = vec![0; at.len()];
                    for (&dimension, index) in order.iter().zip(at) {
                        *from.get_mut(dimension)? = index;
                    }
                    source.at(&from)
                })
            }
            ("extract_strided_slice", [source]) => {
                let offsets = naturals(op, "offsets")?;
                each(&|mut at| {
                    at.iter_mut()
                        .zip(&offsets)
                        .for_each(|(index, &offset)| *index = index.saturating_add(offset));
                    source.at(&at)
                })
            }
            ("insert_strided_slice", [part, whole]) => {
                let offsets = naturals(op, "offsets")?;
                each(&|at| {
                    let within: Vec<usize> = at
                        .iter()
                        .zip(&offsets)
                        .map(|(i, &offset)| i.wrapping_sub(offset))
                        .collect();
                    let (outer, inner) =
                        within.split_at(within.len().checked_sub(part.ty.shape.len())?);
                    part.at(inner)
                        .filter(|_| outer.iter().all(|&index| index == 0))
                        .or(whole.at(&at))
                })
            }
            ("shuffle", [first, second]) => {
                let (all, row) = (
                    [&first.values[..], &second.values].concat(),
                    result.shape.iter().skip(1).product(),
                );
                // A row of poison, which is -1, may be any.
                let rows = op
                    .required("mask", Attribute::as_numbers)?
                    .into_iter()
                    .take(result.count() + 1);
                let rows = rows.map(|at| all.chunks(row).nth(at.max(0) as usize));
                rows.collect::<Option<Vec<_>>>().map(|rows| rows.concat())
            }
            ("interleave", [even, odd]) => {
                Some(even.values.iter().zip(&odd.values).flat_map(|(&a, &b)| [a, b]).collect())
            }
            ("deinterleave", [both]) => {
                let half = |first| both.values.iter().copied().skip(first).step_by(2);
                Some(half(0).chain(half(1)).collect())
            }
            ("bitcast", [source]) => self.bitcast(source, result),
            ("step", []) => Some((0..result.count()).map(|lane| self.index(lane as i64)).collect()),
            ("constant_mask", []) => {
                let sizes = op.required("mask_dim_sizes", Attribute::as_numbers)?;
                let sizes = Vec::from_iter(sizes.into_iter().map(|size| self.index(size)));
                self.mask(&sizes, result)
            }
            ("create_mask", _) => {
                let sizes = self.indices(op, &op.operands)?;
                self.mask(&sizes, result)
            }
            ("extract", [whole, ..]) => {
                let hits = self.part_conditions(op, whole, 1)?;
                let parts =
                    hits.map(|hits| whole.values.chunks(whole.values.len() / hits.len()).zip(hits));
                parts.and_then(|parts| {
                    let mut parts = parts.filter_map(|(part, hit)| Some((part, hit?)));
                    let first = parts.next()?.0.to_vec();
                    Some(parts.fold(first, |so_far, (part, hit)| self.blend(hit, part, &so_far)))
                })
            }
            ("insert", [part, whole, ..]) => {
                let hits =
                    self.part_conditions(op, whole, 2)?.filter(|_| part.ty.ty == whole.ty.ty);
                let hits = hits.filter(|hits| hits.len() * part.values.len() == whole.values.len());
                hits.map(|hits| {
                    let rows = whole.values.chunks(part.values.len()).zip(hits);
                    rows.flat_map(|(old, hit)| {
                        hit.map_or(old.into(), |hit| self.blend(hit, &part.values, old))
                    })
                    .collect()
                })
            }
            (
                "broadcast"
                | "splat"
                | "transpose"
                | "extract_strided_slice"
                | "insert_strided_slice",
                _,
            )
            | (
                "shuffle" | "interleave" | "deinterleave" | "bitcast" | "step" | "constant_mask"
                | "extract" | "insert",
                _,
            ) => None,
            _ => return Err(op.unsupported()),
        })
    }

    fn bitcast(&mut self, source: &Vector, result: &Lanes) -> Option<Vec<Value>> {
        let (total, width) = (source.values.len() as u32 * source.ty.ty.width(), result.ty.width());
        if total != result.count() as u32 * width || total > TOKEN_WIDTH || total == 0 {
            return None;
        }
        Some(regroup(&mut self.builder, &source.values, width))
    }

    /// The lanes whose indices are all below `sizes`.
    fn mask(&mut self, sizes: &[Value], result: &Lanes) -> Option<Vec<Value>> {
        let lane = |mut at: Vec<usize>| {
            at.resize(at.len().max(1), 0);
            let tests = sizes
                .iter()
                .zip(&at)
                .map(|(&size, &index)| test(&mut self.builder, size, Predicate::Sgt, index as i64));
            let tests = Vec::from_iter(tests).into_iter();
            tests
                .reduce(|a, b| self.builder.binary(Operator::And, a, b))
                .filter(|_| sizes.len() == at.len())
        };
        points(&result.shape).map(lane).collect()
    }

    /// For each part of `whole`, the condition that the op's position names it, or `None` if it
    /// never does. The position's dynamic indices follow the first `vectors` operands.
    fn part_conditions(
        &mut self,
        op: &Operation,
        whole: &Vector,
        vectors: usize,
    ) -> Result<Option<Vec<Option<Value>>>> {
        let position = self.mixed(op, "static_position", &mut &op.operands[vectors..])?;
        let always = self.builder.integer(1, 1);
        let mut hit = |at: Vec<usize>| {
            position.iter().zip(at).try_fold(always, |so_far, (&given, index)| {
                match constant_of(&self.builder, given) {
                    // -1 is poison, for which any part will do.
                    Some(given) => (given.max(0) == index as i64).then_some(so_far),
                    None => {
                        let equal = test(&mut self.builder, given, Predicate::Eq, index as i64);
                        Some(self.builder.binary(Operator::And, so_far, equal))
                    }
                }
            })
        };
        Ok(whole.ty.shape.get(..position.len()).map(|outer| points(outer).map(&mut hit).collect()))
    }

    fn blend(&mut self, condition: Value, if_set: &[Value], otherwise: &[Value]) -> Vec<Value> {
        if constant_of(&self.builder, condition).is_some_and(|holds| holds != 0) {
            return if_set.into();
        }
        if_set.iter().zip(otherwise).map(|(&a, &b)| self.builder.select(condition, a, b)).collect()
    }
}
