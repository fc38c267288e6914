//! Affine maps and sets as arithmetic, and the ops that apply them.

use super::Result;
use super::bindings::constant_of;
use super::ranges::Bounds;
use super::reader::{Reader, split_operands};
use crate::base::operator::{Operator, Predicate};
use crate::kernel::ir::Value;
use crate::syntax::{
    AffineMap, AffineOperator, AffineTerm, Attribute, DYNAMIC, Operand, Operation, Type,
};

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
        self.define(&op.results, &[value])
    }

    /// The basis may leave out its outermost extent, which no result depends on.
    fn basis(
        &mut self,
        op: &Operation,
        digits: usize,
        mut values: &[Operand],
    ) -> Result<Vec<Value>> {
        let mut basis = self.mixed(op, "static_basis", &mut values)?;
        if digits == 0 || !values.is_empty() || !(digits - 1..=digits).contains(&basis.len()) {
            return Err(op.error("needs an extent in its basis for each index"));
        }
        Ok(basis.split_off(basis.len() + 1 - digits))
    }

    pub fn linearize(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(op.operands.len(), 1)?;
        let open = op.required("static_basis", Attribute::as_numbers)?.into_iter();
        let count =
            op.operands.len().saturating_sub(open.filter(|&extent| extent == DYNAMIC).count());
        let (digits, basis) = op.operands.split_at(count);
        let (digits, basis) = (self.indices(op, digits)?, self.basis(op, count, basis)?);
        let linear = digits[1..].iter().zip(basis).fold(digits[0], |row, (&digit, extent)| {
            let start = self.times(row, extent);
            self.plus(start, digit)
        });
        self.define_indices(op, &op.results, &[linear])
    }

    pub fn delinearize(&mut self, op: &Operation) -> Result<()> {
        let ([linear], basis) = split_operands(op, [1])?;
        let (mut rest, mut digits) = (self.indices(op, linear)?[0], Vec::new());
        for extent in self.basis(op, op.results.len(), basis)?.into_iter().rev() {
            let divisor = (extent, constant_of(&self.builder, extent));
            let [digit, above] = [AffineOperator::Modulo, AffineOperator::FloorDivide]
                .map(|operator| self.affine_operator(operator, rest, divisor));
            let (digit, above) =
                digit.zip(above).ok_or_else(|| op.error("needs a positive basis"))?;
            digits.push(digit);
            rest = above;
        }
        digits.push(rest);
        digits.reverse();
        self.define_indices(op, &op.results, &digits)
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
        self.evaluate_map(op, map, &inputs)
    }

    pub fn evaluate_map(
        &mut self,
        op: &Operation,
        map: &AffineMap,
        inputs: &[Value],
    ) -> Result<Vec<Value>> {
        map.results.iter().map(|terms| self.expression(op, terms, inputs)).collect()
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
}
