//! Affine maps and sets as arithmetic, and the ops that apply them.

use super::Result;
use super::ranges::Bounds;
use super::reader::{Reader, split_operands};
use crate::base::operator::{Operator, Predicate};
use crate::base::types::INDEX_WIDTH;
use crate::kernel::ir::Value;
use crate::syntax::{AffineMap, AffineOperator, AffineTerm, Attribute, Operand, Operation, Type};

pub fn map_named<'t>(op: &'t Operation, name: &str) -> Result<&'t AffineMap> {
    op.required(name, |attribute| match attribute {
        Attribute::Affine(map) if map.equalities.is_none() => Some(&**map),
        _ => None,
    })
}

impl<'t> Reader<'_, '_, 't> {
    pub fn affine_for(&mut self, op: &'t Operation) -> Result<()> {
        let (lower, upper) = (map_named(op, "lowerBoundMap")?, map_named(op, "upperBoundMap")?);
        let ([from, to], initial) = split_operands(op, [lower.inputs(), upper.inputs()])?;
        let start = self.extreme(op, lower, from, Operator::MaxS)?;
        let end = self.extreme(op, upper, to, Operator::MinS)?;
        let step = op.required("step", |step| step.as_i64().filter(|&step| step > 0))?;
        let range = Bounds { start, end, step: self.index(step), test: Predicate::Slt };
        let initial = self.pass(op, initial, &self.types(&op.results))?;
        self.counted_loop(op, (range, Type::Index), &initial)
    }

    pub fn affine_if(&mut self, op: &'t Operation) -> Result<()> {
        let (set, equalities) = op.required("condition", |attribute| match attribute {
            Attribute::Affine(set) => Some((set, set.equalities.as_ref()?)),
            _ => None,
        })?;
        let (values, zero) = (self.apply_map(op, set, &op.operands)?, self.index(0));
        let test = |(value, &equal): (Value, &bool)| {
            self.builder.compare(if equal { Predicate::Eq } else { Predicate::Sge }, value, zero)
        };
        let tests: Vec<Value> = values.into_iter().zip(equalities).map(test).collect();
        let all = tests.into_iter().reduce(|a, b| self.builder.binary(Operator::And, a, b));
        let condition = all.unwrap_or_else(|| self.builder.integer(1, 1));
        self.if_else(op, condition)
    }

    /// `affine.apply`, `affine.min` and `affine.max`.
    pub fn affine_value(&mut self, op: &Operation) -> Result<()> {
        let map = map_named(op, "map")?;
        op.expect_counts(map.inputs(), 1)?;
        self.check_type(op.results[0], &Type::Index, op.span)?;
        if op.mnemonic() == "apply" && map.results.len() != 1 {
            return Err(op.error("needs a map with one result"));
        }
        let pick = if op.mnemonic() == "min" { Operator::MinS } else { Operator::MaxS };
        let value = self.extreme(op, map, &op.operands, pick)?;
        self.define(&op.results, &[value]);
        Ok(())
    }

    fn extreme(
        &mut self,
        op: &Operation,
        map: &AffineMap,
        operands: &[Operand],
        pick: Operator,
    ) -> Result<Value> {
        let values = self.apply_map(op, map, operands)?.into_iter();
        let picked = values.reduce(|a, b| self.builder.binary(pick, a, b));
        picked.ok_or_else(|| op.error("needs a map with a result"))
    }

    pub fn apply_map(
        &mut self,
        op: &Operation,
        map: &AffineMap,
        operands: &[Operand],
    ) -> Result<Vec<Value>> {
        let inputs = self.pass(op, operands, &vec![Type::Index; map.inputs()])?;
        map.results.iter().map(|terms| self.expression(op, terms, &inputs)).collect()
    }

    fn expression(
        &mut self,
        op: &Operation,
        terms: &[AffineTerm],
        inputs: &[Value],
    ) -> Result<Value> {
        self.check_growth(op)?;
        let mut stack = Vec::new();
        let mut literal = None;
        for &term in terms {
            let value = match term {
                AffineTerm::Constant(value) => self.index(value),
                AffineTerm::Input(input) => inputs[input],
                AffineTerm::Apply(operator) => {
                    let operands = stack.split_off(stack.len() - 2);
                    self.affine_operator(operator, operands[0], (operands[1], literal)).ok_or_else(
                        || {
                            op.error(format!(
                                "needs a positive number after `{}`",
                                operator.spelling()
                            ))
                        },
                    )?
                }
            };
            literal = if let AffineTerm::Constant(value) = term { Some(value) } else { None };
            stack.push(value);
        }
        Ok(stack[0])
    }

    /// `literal` is the right operand where it is written as a number.
    fn affine_operator(
        &mut self,
        operator: AffineOperator,
        left: Value,
        (right, literal): (Value, Option<i64>),
    ) -> Option<Value> {
        let power = literal.filter(|value| value.count_ones() == 1);
        let (operator, right) = match (operator, power) {
            (AffineOperator::Add, _) => (Operator::Add, right),
            (AffineOperator::Subtract, _) => (Operator::Sub, right),
            (AffineOperator::Multiply, _) => (Operator::Mul, right),
            _ if literal.is_some_and(|divisor| divisor <= 0) => return None,
            (AffineOperator::CeilDivide, _) => (Operator::CeilDivS, right),
            (AffineOperator::FloorDivide, None) => (Operator::FloorDivS, right),
            (AffineOperator::FloorDivide, Some(power)) => {
                (Operator::ShrS, self.index(power.trailing_zeros().into()))
            }
            (AffineOperator::Modulo, Some(power)) => (Operator::And, self.index(power - 1)),
            (AffineOperator::Modulo, None) => return Some(self.modulo(left, right)),
        };
        Some(self.builder.binary(operator, left, right))
    }

    /// Never negative, unlike a remainder.
    fn modulo(&mut self, dividend: Value, divisor: Value) -> Value {
        let (remainder, zero) =
            (self.builder.binary(Operator::RemS, dividend, divisor), self.index(0));
        let negative = self.builder.compare(Predicate::Slt, remainder, zero);
        let raised = self.builder.binary(Operator::Add, remainder, divisor);
        self.builder.select(negative, raised, remainder)
    }

    pub fn index(&mut self, value: i64) -> Value {
        self.builder.integer(INDEX_WIDTH, value)
    }
}
