//! Loads and stores of vectors: an access for each lane that is enabled.

use super::{Vector, points};
use crate::base::operator::{Operator, Predicate};
use crate::base::types::{INDEX_WIDTH, Type};
use crate::frontend::kernel::Result;
use crate::frontend::kernel::affine::map_named;
use crate::frontend::kernel::layout::Lanes;
use crate::frontend::kernel::memories::Memref;
use crate::frontend::kernel::reader::{Reader, split_operands};
use crate::kernel::ir::{Edge, Value};
use crate::syntax::{AffineTerm, Attribute, Operation};

/// Where the lanes of a vector lie in a memref.
struct Transfer {
    memref: Memref,
    start: Vec<Value>,
    /// For each dimension of the vector, that of the memref along which it runs, if any.
    axes: Vec<Option<usize>>,
    /// For each, whether its lanes past the memref's end are disabled.
    is_clipped: Vec<bool>,
    /// Where there are no axes: how far each lane lies from the start, along the last dimension.
    steps: Option<Vector>,
    /// Each has a dimension for each of the axes, in the memref's order, or the shape of the steps.
    masks: Vec<Vector>,
}

impl Reader<'_, '_, '_> {
    /// The lanes that are loaded, or none for a store. Nothing if the types do not fit.
    pub(super) fn transfer_lanes(
        &mut self,
        op: &Operation,
        outer_mask: Option<Vector>,
    ) -> Result<Option<Vec<Value>>> {
        let name = op.mnemonic();
        let stores = name.ends_with("store") || matches!(name, "transfer_write" | "scatter");
        let packs = matches!(name, "expandload" | "compressstore");
        let is_masked = packs || name.starts_with("masked") || matches!(name, "gather" | "scatter");
        op.expect_counts(op.operands.len(), (!stores).into())?;
        let ([stored, memory], rest) = split_operands(op, [usize::from(stores && !is_masked), 1])?;
        let rank = self.memref(memory[0])?.layout.sizes.len();
        let (indices, extra) =
            rest.split_at(if op.dialect() == "affine" { rest.len() } else { rank.min(rest.len()) });
        let (memref, start) = self.accessed(op, memory[0], indices)?;
        // What a store writes, or what a load gives for a disabled lane.
        let (given, mask) = match (name, extra) {
            ("maskedload" | "maskedstore" | "expandload" | "compressstore", [mask, given])
            | ("gather" | "scatter", [_, mask, given])
            | ("transfer_read", [given, mask]) => (Some(given), Some(mask)),
            ("transfer_read", [padding]) => (Some(padding), None),
            ("transfer_write", [] | [_]) => (stored.first(), extra.first()),
            ("load" | "store" | "vector_load" | "vector_store", []) => (stored.first(), None),
            _ => return Ok(None),
        };
        let vector = op.results.first().copied().or(given.map(|operand| operand.value));
        let ty = Lanes::of(&self.tree[vector.expect("it loads or stores")].ty, op.span)?;
        let given = given.map(|&given| self.vector_operand(given)).transpose()?;
        let mask = mask.map(|&mask| self.mask_operand(op, mask)).transpose()?;
        let steps = match (extra, &mask) {
            ([steps, _, _], _) => Some(self.vector_operand(*steps)?),
            (_, Some(mask)) if packs => Some(self.packed_steps(mask)),
            _ => None,
        };
        let element = &memref.layout.element;
        let Some(outer) = ty.shape.strip_suffix(&element.shape[..]) else { return Ok(None) };
        let Some(axes) = axes(op, if steps.is_some() { 0 } else { outer.len() }, rank)? else {
            return Ok(None);
        };
        if ty.ty != element.ty
            || given
                .as_ref()
                .is_some_and(|given| given.ty != ty && (stores || given.ty != *element))
        {
            return Ok(None);
        }
        let in_bounds = op.optional("in_bounds", Attribute::as_numbers)?.unwrap_or_default();
        let is_clipped =
            |at| name.starts_with("transfer_") && in_bounds.get(at).is_none_or(|&holds| holds == 0);
        let is_clipped = (0..axes.len()).map(is_clipped).collect();
        let masks = mask.into_iter().chain(outer_mask).collect();
        let (count, transfer) =
            (element.count(), Transfer { memref, start, axes, is_clipped, steps, masks });
        let (mut loaded, mut given) =
            (Vec::new(), given.iter().flat_map(|given| given.values.chunks(count).cycle()));
        for point in points(outer) {
            self.check_growth(op)?;
            let Some(lanes) =
                self.transfer_element(op, &transfer, &point, given.next().unwrap_or_default())?
            else {
                return Ok(None);
            };
            loaded.extend(lanes);
        }
        Ok(Some(loaded))
    }

    /// For each lane, how many of those ahead of it are enabled.
    fn packed_steps(&mut self, mask: &Vector) -> Vector {
        let mut count = self.index(0);
        let step = |&bit: &Value| {
            let bit = self.builder.resize(bit, INDEX_WIDTH);
            let next = self.plus(count, bit);
            std::mem::replace(&mut count, next)
        };
        let values = mask.values.iter().map(step).collect();
        Vector { ty: Lanes { shape: mask.ty.shape.clone(), ty: Type::Index }, values }
    }

    fn transfer_element(
        &mut self,
        op: &Operation,
        transfer: &Transfer,
        point: &[usize],
        given: &[Value],
    ) -> Result<Option<Vec<Value>>> {
        let Transfer { memref, axes, is_clipped, steps, masks, .. } = transfer;
        let (mut indices, mut conditions, mut in_mask) =
            (transfer.start.clone(), Vec::new(), Vec::new());
        for ((&axis, &is_clipped), &step) in axes.iter().zip(is_clipped).zip(point) {
            let Some(axis) = axis else { continue };
            indices[axis] = self.advanced(indices[axis], step as i64);
            in_mask.push((axis, step));
            if is_clipped {
                let end = self.extents(memref)[axis];
                conditions.push(self.builder.compare(Predicate::Slt, indices[axis], end));
            }
        }
        in_mask.sort_unstable();
        let mut at = Vec::from_iter(in_mask.into_iter().map(|(_, step)| step));
        if let Some(steps) = steps {
            let Some((last, step)) = indices.last_mut().zip(steps.at(point)) else {
                return Ok(None);
            };
            let step = self.builder.sign_resize(step, INDEX_WIDTH);
            (*last, at) = (self.plus(*last, step), point.into());
        }
        for mask in masks {
            let Some(bit) = mask.at(&at).or(mask.at(&[0]).filter(|_| at.is_empty())) else {
                return Ok(None);
            };
            conditions.push(bit);
        }
        let (stores, enabled) = (
            op.results.is_empty(),
            conditions.into_iter().reduce(|a, b| self.builder.binary(Operator::And, a, b)),
        );
        let join = enabled.map(|enabled| {
            let skipped = if stores { &[] } else { given };
            let widths = Vec::from_iter(skipped.iter().map(|&lane| self.builder.width(lane)));
            let (body, join) = (self.builder.add_block(&[]), self.builder.add_block(&widths));
            self.builder.branch(enabled, Edge::new(body, &[]), Edge::new(join, skipped));
            self.builder.switch_to(body);
            join
        });
        let mut loaded = Vec::new();
        for (lane, address) in self.addresses(op, memref, &indices)?.into_iter().enumerate() {
            match stores {
                true => self.store(op, memref, address, given[lane])?,
                false => loaded.push(self.load(op, memref, address)?),
            }
        }
        let Some(join) = join else { return Ok(Some(loaded)) };
        self.builder.jump(join, &loaded);
        self.builder.switch_to(join);
        Ok(Some(self.builder.block_params(join)))
    }
}

/// Without a `permutation_map`, the vector's `count` dimensions are the last of the memref's `rank`.
fn axes(op: &Operation, count: usize, rank: usize) -> Result<Option<Vec<Option<usize>>>> {
    if op.attributes.get("permutation_map").is_none() {
        return Ok(Some((0..count).map(|at| (rank + at).checked_sub(count)).collect()));
    }
    let axis = |terms: &Vec<AffineTerm>| match terms[..] {
        [AffineTerm::Input(axis)] if axis < rank => Some(Some(axis)),
        [AffineTerm::Constant(0)] => Some(None),
        _ => None,
    };
    let axes: Option<Vec<_>> = map_named(op, "permutation_map")?.results.iter().map(axis).collect();
    Ok(axes.filter(|axes| axes.len() == count))
}
