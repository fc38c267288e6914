//! The parallel loops. Any order of iterations is right, so each is a nest of plain loops.

use super::Result;
use super::affine::map_named;
use super::layout::Lanes;
use super::loops::CountedLoop;
use super::ranges::Bounds;
use super::reader::{Reader, regions, split_operands};
use crate::base::operator::{Operator, Predicate};
use crate::kernel::ir::Value;
use crate::syntax::{ATOMIC_KINDS, Attribute, Operation, Type};

impl<'t> Reader<'_, '_, 't> {
    /// `bounds` are the starts, the ends and the steps. `finish` gives the next carried values from
    /// the body's `terminator` and the present ones.
    fn loop_nest(
        &mut self,
        (op, terminator): (&'t Operation, &str),
        bounds: [&[Value]; 3],
        mut carried: Vec<Value>,
        finish: impl FnOnce(&mut Self, &'t Operation, &[Value]) -> Result<Vec<Value>>,
    ) -> Result<()> {
        let ([region], rank) = (regions(op)?, bounds[0].len());
        if bounds.iter().any(|group| group.len() != rank) {
            return Err(op.error("needs two bounds and a step for each counter"));
        }
        let mut nest = Vec::new();
        for level in 0..rank {
            self.check_growth(op)?;
            let [start, end, step] = bounds.map(|group| group[level]);
            let range = Bounds { start, end, step, test: Predicate::Slt };
            let counted = CountedLoop::open(&mut self.builder, &mut self.ranges, range, &carried);
            carried = counted.params[1..].into();
            nest.push(counted);
        }
        self.loop_directives(op);
        let counters: Vec<Value> = nest.iter().map(|counted| counted.params[0]).collect();
        let arguments = (&counters[..], &vec![Type::Index; rank][..]);
        carried = self.inline_block((op, region), arguments, terminator, |reader, end| {
            finish(reader, end, &carried)
        })?;
        for counted in nest.into_iter().rev() {
            carried = counted.close(&mut self.builder, &carried);
        }
        self.define(&op.results, &carried)
    }

    pub fn scf_parallel(&mut self, op: &'t Operation) -> Result<()> {
        let [region] = regions(op)?;
        let rank = region.blocks.first().map_or(0, |block| block.arguments.len());
        let (bounds, initial) = split_operands(op, [rank; 3])?;
        let [starts, ends, steps] = bounds.map(|group| self.indices(op, group));
        let initial = self.pass(op, initial, &self.types(&op.results))?;
        self.loop_nest(
            (op, "scf.reduce"),
            [&starts?, &ends?, &steps?],
            initial,
            |reader, end, totals| reader.reduce(end, totals, &reader.types(&op.results)),
        )
    }

    fn reduce(
        &mut self,
        op: &'t Operation,
        mut totals: &[Value],
        types: &[Type],
    ) -> Result<Vec<Value>> {
        self.check_types(op, &op.operands, types)?;
        if op.regions.len() != types.len() {
            return Err(op.error("needs one region for each value"));
        }
        let mut next = Vec::new();
        for ((region, &operand), ty) in op.regions.iter().zip(&op.operands).zip(types) {
            let part = self.values(&[operand])?;
            let values = [totals.split_off(..part.len()).unwrap_or_default(), &part].concat();
            let types = [ty.clone(), ty.clone()];
            next.extend(self.inline_block(
                (op, region),
                (&values, &types),
                "scf.reduce.return",
                |reader, end| reader.pass(end, &end.operands, &types[..1]),
            )?);
        }
        Ok(next)
    }

    pub fn scf_forall(&mut self, op: &'t Operation) -> Result<()> {
        if !op.results.is_empty() {
            return Err(op.tensor_refusal());
        }
        let mut values = &op.operands[..];
        let [starts, ends, steps] = ["staticLowerBound", "staticUpperBound", "staticStep"]
            .map(|list| self.mixed(op, list, &mut values));
        self.loop_nest(
            (op, "scf.forall.in_parallel"),
            [&starts?, &ends?, &steps?],
            Vec::new(),
            |_, end, _| {
                end.descendants().first().map_or(Ok(Vec::new()), |inner| Err(inner.unsupported()))
            },
        )
    }

    pub fn affine_parallel(&mut self, op: &'t Operation) -> Result<()> {
        let (lower, upper) = (map_named(op, "lowerBoundsMap")?, map_named(op, "upperBoundsMap")?);
        let ([from], to) = split_operands(op, [lower.inputs()])?;
        let (lower, upper) = (self.apply_map(op, lower, from)?, self.apply_map(op, upper, to)?);
        let starts = self.grouped(op, "lowerBoundsGroups", &lower, Operator::MaxS)?;
        let ends = self.grouped(op, "upperBoundsGroups", &upper, Operator::MinS)?;
        let steps = op.required("steps", |steps| {
            steps.as_numbers().filter(|all| all.iter().all(|&step| step > 0))
        })?;
        let steps = Vec::from_iter(steps.into_iter().map(|step| self.index(step)));
        let kind = |kind: &Attribute| ATOMIC_KINDS.get(kind.as_usize()?).copied();
        let kinds: Vec<&str> =
            op.required("reductions", |all| all.as_array()?.iter().map(kind).collect())?;
        op.expect_counts(op.operands.len(), kinds.len())?;
        let mut reductions = Vec::new();
        for (kind, &result) in kinds.into_iter().zip(&op.results) {
            let lanes = Lanes::of(&self.tree[result].ty, op.span)?;
            reductions.extend(vec![(kind, lanes.ty.clone()); lanes.count()]);
        }
        let initial = reductions
            .iter()
            .map(|(kind, ty)| self.identity(op, (kind, ty)))
            .collect::<Result<_>>()?;
        self.loop_nest(
            (op, "affine.yield"),
            [&starts, &ends, &steps],
            initial,
            |reader, end, totals| {
                let parts = reader.pass(end, &end.operands, &reader.types(&op.results))?;
                let steps = reductions.iter().zip(totals).zip(parts);
                steps
                    .map(|(((kind, ty), &total), part)| reader.combine(op, (kind, ty), total, part))
                    .collect()
            },
        )
    }

    /// The `pick` of each group of `values`. The attribute `name` has the groups' sizes.
    fn grouped(
        &mut self,
        op: &Operation,
        name: &str,
        mut values: &[Value],
        pick: Operator,
    ) -> Result<Vec<Value>> {
        let bound = |size: i64| {
            let group = values.split_off(..size as usize).unwrap_or_default().iter().copied();
            let picked = group.reduce(|a, b| self.builder.binary(pick, a, b));
            picked.ok_or_else(|| op.error("needs an expression for each bound"))
        };
        op.required(name, Attribute::as_numbers)?.into_iter().map(bound).collect()
    }
}
