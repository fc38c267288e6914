//! Vectors of fixed shape. Each lane is a value of its own, so most ops only pick among lanes.

mod folds;
mod shuffles;
mod transfers;

use super::Result;
use super::layout::{Lanes, is_memref};
use super::reader::{Reader, regions, split_operands};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::frontend::arith;
use crate::frontend::types::typed_constant;
use crate::kernel::ir::Value;
use crate::syntax::{Attribute, FunctionType, Operand, Operation};

/// An operand. A scalar has one lane and no dimensions.
struct Vector {
    ty: Lanes,
    values: Vec<Value>,
}

impl Vector {
    /// Nothing if `indices` lie outside it.
    fn at(&self, indices: &[usize]) -> Option<Value> {
        self.values.get(lane_at(&self.ty.shape, indices)?).copied()
    }
}

/// The position of a lane, if `indices` lie within `shape`.
fn lane_at(shape: &[usize], indices: &[usize]) -> Option<usize> {
    let mut dimensions = shape.iter().zip(indices);
    let lane = dimensions
        .try_fold(0, |row, (&extent, &index)| (index < extent).then(|| row * extent + index));
    lane.filter(|_| shape.len() == indices.len())
}

/// The indices of each lane, row by row.
fn points(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..shape.iter().product()).map(move |mut lane: usize| {
        let mut indices = vec![0; shape.len()];
        for (index, extent) in indices.iter_mut().zip(shape).rev() {
            (*index, lane) = (lane % extent, lane / extent);
        }
        indices
    })
}

/// The attribute `name`, as a list of numbers that are not negative.
fn naturals(op: &Operation, name: &str) -> Result<Vec<usize>> {
    op.required(name, |list| list.as_array()?.iter().map(Attribute::as_usize).collect())
}

impl Reader<'_, '_, '_> {
    fn vector_operand(&mut self, operand: Operand) -> Result<Vector> {
        let ty = Lanes::of(&self.tree[operand.value].ty, operand.span)?;
        Ok(Vector { ty, values: self.values(&[operand])? })
    }

    fn wrong_types(&self, op: &Operation) -> Diagnostic {
        let inputs =
            op.operands.iter().map(|operand| self.tree[operand.value].ty.clone()).collect();
        let ty = FunctionType { inputs, results: self.types(&op.results) };
        op.error(format!("cannot have the type `{}` and these attributes", excerpt(ty)))
    }

    /// Every op of `vector` but `fma` and `type_cast`, and the vector accesses of `affine`.
    /// `mask` is that of a `vector.mask` around it.
    pub fn vector(&mut self, op: &Operation, mask: Option<Operand>) -> Result<()> {
        let name = op.mnemonic();
        let mask = mask.map(|mask| self.mask_operand(op, mask)).transpose()?;
        let lanes = if name.ends_with("load")
            || name.ends_with("store")
            || name.starts_with("transfer_")
            || matches!(name, "gather" | "scatter")
        {
            self.transfer_lanes(op, mask)?
        } else {
            let operands = op.operands.iter().map(|&operand| self.vector_operand(operand));
            let operands = operands.collect::<Result<Vec<_>>>()?;
            let result = op.results.first().ok_or_else(|| op.unsupported())?;
            let result = Lanes::of(&self.tree[*result].ty, op.span)?;
            match name {
                "reduction" | "multi_reduction" | "contract" | "outerproduct" => {
                    self.fold(op, (&operands, mask), &result)?
                }
                _ if mask.is_some() => return Err(op.error("cannot be masked")),
                _ => self.shuffle(op, &operands, &result)?,
            }
        };
        let widths = self.widths(&op.results)?;
        let fits =
            |lanes: &Vec<Value>| lanes.iter().map(|&lane| self.builder.width(lane)).eq(widths);
        let lanes = lanes.filter(fits).filter(|_| !self.types(&op.results).iter().any(is_memref));
        self.define(&op.results, &lanes.ok_or_else(|| self.wrong_types(op))?)
    }

    fn mask_operand(&mut self, op: &Operation, mask: Operand) -> Result<Vector> {
        let mask = self.vector_operand(mask)?;
        if mask.ty.ty.width() == 1 { Ok(mask) } else { Err(op.error("needs a mask of `i1`")) }
    }

    /// `vector.mask`. Its custom form leaves out the `vector.yield` of its op's results.
    pub fn masked(&mut self, op: &Operation) -> Result<()> {
        let (([mask], otherwise), [region]) = (split_operands(op, [1])?, regions(op)?);
        let (mark, mut results) = (self.mark(), Vec::new());
        for inner in region.blocks.iter().flat_map(|block| &block.operations) {
            if &*inner.name == "vector.yield" {
                results = inner.operands.to_vec();
                break;
            }
            self.vector(inner, Some(mask[0]))?;
            results = inner.results.iter().map(|&value| Operand { value, span: op.span }).collect();
        }
        let types = self.types(&op.results);
        let mut lanes = self.pass(op, &results, &types)?;
        if !otherwise.is_empty() {
            let (mask, otherwise) =
                (self.mask_operand(op, mask[0])?, self.pass(op, otherwise, &types)?);
            for ((lane, bit), other) in lanes.iter_mut().zip(mask.values).zip(otherwise) {
                *lane = self.builder.select(bit, *lane, other);
            }
        }
        self.forget_since(mark);
        self.define(&op.results, &lanes)
    }

    /// An op of `arith` or `math`, on each lane.
    pub fn lanewise(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(op.operands.len(), op.results.len().max(1))?;
        let result = Lanes::of(&self.tree[op.results[0]].ty, op.span)?;
        if let Some(Attribute::Dense(dense)) = op.attributes.get("value") {
            op.expect_counts(0, 1)?;
            self.check_type(op.results[0], &dense.ty, op.span)?;
            let elements = dense.elements.iter().cycle().take(result.count());
            let lanes = elements.map(|element| {
                Ok(self.builder.constant(typed_constant(element, &result.ty, op.span)?))
            });
            let lanes = lanes.collect::<Result<Vec<_>>>()?;
            return self.define(&op.results, &lanes);
        }
        let steps = arith::read(self.tree, op)?;
        let values =
            op.operands.iter().map(|operand| operand.value).chain(op.results.iter().copied());
        for value in values {
            if Lanes::of(&self.tree[value].ty, op.span)?.shape != result.shape {
                return Err(self.wrong_types(op));
            }
        }
        let (operands, count) = (self.values(&op.operands)?, result.count());
        let mut results = vec![Vec::new(); op.results.len()];
        for lane in 0..count {
            self.check_growth(op)?;
            let operands = operands.iter().copied().skip(lane).step_by(count).collect();
            let computed = self.run_steps(&steps, operands, results.len());
            results.iter_mut().zip(computed).for_each(|(result, value)| result.push(value));
        }
        self.define(&op.results, &results.concat())
    }
}
