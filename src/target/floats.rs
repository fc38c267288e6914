//! A rough cost of a floating-point operator, for the choices that are made before it is expanded
//! into integer operators.

use super::{Area, Operand, Operation, Target};
use crate::base::float::{Elementary, FloatOp, FloatOperator};
use crate::base::operator::Operator;

/// The integer operators that make up most of a unit, each with how many there are. Nearly all lie
/// on its longest path.
fn parts(operator: FloatOperator) -> [(u32, Operation<'static>); 4] {
    use FloatOp::*;
    let precision = operator.format.precision();
    let degree = precision / 7 + 1;
    let (adders, selects, shifters, products) = match operator.op {
        Neg | Abs | CopySign | FromBits | ToBits => (0, 0, 0, 0),
        Is(_) => (0, 1, 0, 0),
        Compare(_) | Minimum | Maximum | MinNum | MaxNum => (1, 2, 0, 0),
        Round(_) | Convert(..) | ToInteger { .. } => (1, 2, 1, 0),
        FromInteger { .. } => (2, 2, 1, 0),
        Add | Sub => (4, 6, 2, 0),
        Mul => (2, 4, 1, 1),
        Fma => (6, 8, 6, 1),
        Rem => (4, 6, 4, 0),
        Sqrt => (precision, precision, 1, 0),
        Div => (precision + 4, precision + 4, 3, 0),
        Rsqrt => (2 * precision, 2 * precision, 3, 0),
        Elementary(self::Elementary::Pow) => (2 * degree + 6, 16, 6, 2 * degree + 2),
        Elementary(_) => (degree + 3, 8, 3, degree + 1),
    };
    let factor = Operand::extended(precision, 2 * precision);
    [
        (adders, Operation::on_variables(Operator::Add, precision)),
        (selects, Operation::on_variables(Operator::Select, precision)),
        (shifters, Operation::on_variables(Operator::Shl, precision)),
        (products, Operation::new(Operator::Mul, [factor; 2])),
    ]
}

impl Target {
    pub(super) fn float_delay(&self, operator: FloatOperator) -> f32 {
        parts(operator).iter().map(|(count, part)| *count as f32 * self.longest_delay(part)).sum()
    }

    pub(super) fn float_area(&self, operator: FloatOperator) -> Area {
        let mut area = Area::default();
        for (count, part) in parts(operator) {
            (0..count).for_each(|_| area += self.area(&part));
        }
        area
    }
}
