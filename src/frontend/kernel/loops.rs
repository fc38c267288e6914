//! The loops of `scf`, and the counted loop that other ops share.

use super::Result;
use super::ranges::{Bounds, Ranges};
use super::reader::{Reader, regions, split_operands};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::control_flow::continue_if;
use crate::kernel::ir::{BlockId, Builder, Value};
use crate::syntax::{Operation, Type};

/// A loop whose body is being written. Its header only tests the induction variable.
pub struct CountedLoop {
    header: BlockId,
    exit: BlockId,
    step: Value,
    /// The induction variable as the header has it, which may be a bit wider than the body's.
    counter: Value,
    /// The induction variable, then the carried values.
    pub params: Vec<Value>,
}

/// Jumps to a new block that takes these values, and goes on there.
fn enter(builder: &mut Builder, values: &[Value]) -> (BlockId, Vec<Value>) {
    let widths: Vec<u32> = values.iter().map(|&value| builder.width(value)).collect();
    let block = builder.add_block(&widths);
    builder.jump(block, values);
    builder.switch_to(block);
    (block, builder.block_params(block))
}

impl CountedLoop {
    /// Where the last step could overflow, as in `0 to 127 step 100 : i8`, the loop counts with one
    /// more bit, so that it ends there and does not wrap.
    pub fn open(
        builder: &mut Builder,
        ranges: &mut Ranges,
        bounds: Bounds,
        initial: &[Value],
    ) -> Self {
        let width = builder.width(bounds.start);
        let counted_width = width + u32::from(ranges.may_overflow(builder, bounds));
        let extend =
            if bounds.test == Predicate::Slt { Operator::SignExtend } else { Operator::ZeroExtend };
        let [start, end, step] = [bounds.start, bounds.end, bounds.step]
            .map(|bound| builder.apply(extend, &[bound], counted_width));
        let (header, mut params) = enter(builder, &[&[start], initial].concat());
        let counter = params[0];
        let inside = builder.compare(bounds.test, counter, end);
        let exit = continue_if(builder, inside);
        params[0] = builder.resize(counter, width);
        ranges.enter_loop(builder, bounds, params[0]);
        Self { header, exit, step, counter, params }
    }

    /// Ends the body with the next carried values, and gives their values after the loop.
    pub fn close(self, builder: &mut Builder, carried: &[Value]) -> Vec<Value> {
        let next = builder.binary(Operator::Add, self.counter, self.step);
        builder.jump(self.header, &[&[next], carried].concat());
        builder.switch_to(self.exit);
        self.params[1..].into()
    }
}

impl<'t> Reader<'_, '_, 't> {
    pub fn scf_for(&mut self, op: &'t Operation) -> Result<()> {
        let ([bounds], initial) = split_operands(op, [3])?;
        let counter = self.tree[bounds[0].value].ty.clone();
        if !matches!(counter, Type::Index | Type::Integer(..)) {
            return Err(op.error("counts with an integer or an `index`"));
        }
        let bounds = self.pass(op, bounds, &vec![counter.clone(); 3])?;
        let initial = self.pass(op, initial, &self.types(&op.results))?;
        let unsigned = op.attributes.get("unsignedCmp").is_some();
        let test = if unsigned { Predicate::Ult } else { Predicate::Slt };
        let range = Bounds { start: bounds[0], end: bounds[1], step: bounds[2], test };
        self.counted_loop(op, (range, counter), &initial)
    }

    /// The loop of an op whose one region takes the counter and the op's results.
    pub fn counted_loop(
        &mut self,
        op: &'t Operation,
        (range, counter): (Bounds, Type),
        initial: &[Value],
    ) -> Result<()> {
        let [region] = regions(op)?;
        let types = [vec![counter], self.types(&op.results)].concat();
        let counted = CountedLoop::open(&mut self.builder, &mut self.ranges, range, initial);
        self.loop_directives(op);
        let carried = self.yielded(op, region, (&counted.params, &types))?;
        let results = counted.close(&mut self.builder, &carried);
        self.define(&op.results, &results)
    }

    pub fn scf_while(&mut self, op: &'t Operation) -> Result<()> {
        let [before, after] = regions(op)?;
        let carried_types: Vec<Type> =
            op.operands.iter().map(|operand| self.tree[operand.value].ty.clone()).collect();
        let tested_types = [vec![Type::BOOL], self.types(&op.results)].concat();
        let initial = self.values(&op.operands)?;
        let (header, params) = enter(&mut self.builder, &initial);
        self.loop_directives(op);
        let tested = self.inline_block(
            (op, before),
            (&params, &carried_types),
            "scf.condition",
            |reader, end| reader.pass(end, &end.operands, &tested_types),
        )?;
        let exit = continue_if(&mut self.builder, tested[0]);
        let carried = self.inline_block(
            (op, after),
            (&tested[1..], &tested_types[1..]),
            "scf.yield",
            |reader, end| reader.pass(end, &end.operands, &carried_types),
        )?;
        self.builder.jump(header, &carried);
        self.builder.switch_to(exit);
        self.define(&op.results, &tested[1..])
    }
}
