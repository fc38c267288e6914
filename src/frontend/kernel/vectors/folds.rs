//! Reductions and products of vectors. Each walks a space of indices, and at each point combines
//! the product of its operands' lanes into a lane of the result.

use super::{Vector, lane_at, naturals, points};
use crate::base::float::FloatOp;
use crate::base::limits::VECTOR_LANES;
use crate::base::operator::Operator;
use crate::frontend::kernel::Result;
use crate::frontend::kernel::layout::Lanes;
use crate::frontend::kernel::reader::Reader;
use crate::kernel::ir::Value;
use crate::syntax::{AffineTerm, Attribute, Operation};

/// For each dimension of a vector, the dimension of the space that indexes it.
type Indexing = Vec<usize>;

fn indexing(map: &Attribute) -> Option<Indexing> {
    let Attribute::Affine(map) = map else { return None };
    let dimension = |terms: &Vec<AffineTerm>| match terms[..] {
        [AffineTerm::Input(input)] => Some(input),
        _ => None,
    };
    map.results.iter().map(dimension).collect()
}

/// The extents of the space, if the shapes agree on them.
fn space<'a>(shapes: impl Iterator<Item = (&'a Lanes, &'a Indexing)>) -> Option<Vec<usize>> {
    let mut extents = std::collections::BTreeMap::new();
    for (lanes, indexing) in shapes {
        let mut dimensions = indexing.iter().zip(&lanes.shape);
        let agree = dimensions.all(|(&at, &extent)| *extents.entry(at).or_insert(extent) == extent);
        (agree && indexing.len() == lanes.shape.len()).then_some(())?;
    }
    let points = extents.values().try_fold(1usize, |n, &extent| n.checked_mul(extent))?;
    let fits = extents.keys().copied().eq(0..extents.len()) && points as u64 <= VECTOR_LANES;
    fits.then(|| extents.into_values().collect())
}

impl Reader<'_, '_, '_> {
    /// Floats are combined in the order of their lanes. A mask has a lane for each point of the space.
    /// Nothing if the types do not fit.
    pub(super) fn fold(
        &mut self,
        op: &Operation,
        (operands, mask): (&[Vector], Option<Vector>),
        result: &Lanes,
    ) -> Result<Option<Vec<Value>>> {
        let factors = if op.mnemonic().ends_with("reduction") { 1 } else { 2 };
        let Some((factors, start @ ([] | [_]))) = operands.split_at_checked(factors) else {
            return Ok(None);
        };
        let rank = |factor: usize| factors[factor].ty.shape.len();
        let indexings: Vec<Indexing> = match op.mnemonic() {
            "reduction" => vec![(0..rank(0)).collect(), Vec::new()],
            "multi_reduction" => {
                let reduced = naturals(op, "reduction_dims")?;
                vec![
                    (0..rank(0)).collect(),
                    (0..rank(0)).filter(|at| !reduced.contains(at)).collect(),
                ]
            }
            "outerproduct" => vec![vec![0], (1..=rank(1)).collect(), (0..=rank(1)).collect()],
            _ => op.required("indexing_maps", |maps| {
                maps.as_array()?.iter().map(indexing).collect()
            })?,
        };
        let kind = op.optional("kind", |kind| match kind {
            Attribute::Opaque(text) => text.split(['<', '>']).nth(1).map(str::trim),
            _ => None,
        })?;
        let how = (kind.unwrap_or("add"), &result.ty);
        let types = factors.iter().map(|factor| &factor.ty).chain([result]);
        let promotes = |factor: &Vector| {
            let from = &factor.ty.ty;
            *from == result.ty
                || from.is_integer() && result.ty.is_integer() && from.width() < result.ty.width()
        };
        let fits = indexings.len() == factors.len() + 1
            && factors.iter().all(promotes)
            && start.iter().all(|s| s.ty == *result);
        let Some(space) = space(types.zip(&indexings)).filter(|_| fits) else { return Ok(None) };
        if mask.as_ref().is_some_and(|mask| mask.ty.count() != space.iter().product::<usize>()) {
            return Ok(None);
        }
        // MLIR lowers the sum of a product of floats to one fused operation.
        let fused =
            result.ty.format().filter(|_| op.mnemonic() == "outerproduct" && how.0 == "add");
        let mut totals: Vec<Option<Value>> =
            (0..result.count()).map(|lane| start.first().map(|start| start.values[lane])).collect();
        for (position, point) in points(&space).enumerate() {
            let indices =
                |indexing: &Indexing| Vec::from_iter(indexing.iter().map(|&at| point[at]));
            let lanes = factors
                .iter()
                .zip(&indexings)
                .filter_map(|(factor, indexing)| factor.at(&indices(indexing)));
            let lanes =
                Vec::from_iter(lanes.map(|lane| self.builder.sign_resize(lane, result.ty.width())));
            let lane = lane_at(&result.shape, &indices(&indexings[factors.len()]));
            let total = &mut totals[lane.expect("the space has the result's extents")];
            let next = match (&lanes[..], *total, fused) {
                (&[a, b], Some(so_far), Some(format)) => self.builder.apply(
                    Operator::Float(FloatOp::Fma.of(format)),
                    &[a, b, so_far],
                    format.width(),
                ),
                (lanes, so_far, _) => {
                    let term = lanes[1..]
                        .iter()
                        .try_fold(lanes[0], |a, &b| self.combine(op, ("mul", &result.ty), a, b))?;
                    so_far.map_or(Ok(term), |so_far| self.combine(op, how, so_far, term))?
                }
            };
            *total = Some(match &mask {
                Some(mask) => {
                    let kept = total.map_or_else(|| self.identity(op, how), Ok)?;
                    self.builder.select(mask.values[position], next, kept)
                }
                None => next,
            });
        }
        Ok(totals.into_iter().collect())
    }
}
