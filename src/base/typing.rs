//! Which types each operator takes and gives.

use std::borrow::Borrow;

use super::diagnostic::excerpt;
use super::float::Slot;
use super::operator::{Operator, binary};
use super::types::Type;
use super::{Separated, count};

impl Operator {
    /// Checks the types. The error follows the op's name, as in "needs 2 operands, but has 1".
    pub fn check(self, operands: &[impl Borrow<Type>], result: &Type) -> Result<(), String> {
        let arity = match self {
            Self::Select => 3,
            Self::ZeroExtend | Self::SignExtend | Self::Extract { .. } => 1,
            Self::Concat => operands.len().max(1),
            Self::Float(operator) => operator.op.arity(),
            binary!() | Self::Compare(_) => 2,
        };
        if operands.len() != arity {
            return Err(format!("needs {}, but has {}", count(arity, "operand"), operands.len()));
        }
        let types = || operands.iter().map(Borrow::borrow);
        let (first, last): (&Type, &Type) = (operands[0].borrow(), operands[arity - 1].borrow());
        let width = |ty: &Type| u64::from(ty.width());
        let (holds, rule) = match self {
            Self::Select => (
                *first == Type::BOOL && types().skip(1).all(|ty| ty == result),
                "an `i1` and two values of its result's type",
            ),
            Self::Float(operator) => (
                types().all(|ty| *ty == operator.operand().ty(ty.width()))
                    && *result == operator.result().ty(result.width()),
                match (operator.operand(), operator.result()) {
                    (Slot::Integer(_), _) => "an integer and a float result",
                    (_, Slot::Integer(Some(1))) => "floats of one type and an `i1` result",
                    (_, Slot::Integer(_)) => "a float and an integer result",
                    _ => "one float type for its operands and its result",
                },
            ),
            _ if !types().chain([result]).all(Type::is_integer) => (false, "integers"),
            Self::Compare(_) => {
                (first == last && *result == Type::BOOL, "operands of one type and an `i1` result")
            }
            Self::ZeroExtend | Self::SignExtend => {
                (width(first) <= width(result), "a result as wide as its operand")
            }
            Self::Extract { low } => {
                (u64::from(low) + width(result) <= width(first), "bits that its operand has")
            }
            Self::Concat => {
                (types().map(width).sum::<u64>() == width(result), "a result of its operands' bits")
            }
            binary!() => {
                (first == result && last == result, "one type for its operands and its result")
            }
        };
        if holds {
            return Ok(());
        }
        let (operands, result) = (excerpt(Separated(types(), ", ")), excerpt(result));
        Err(format!("needs {rule}, but has the type `({operands}) -> {result}`"))
    }
}

impl Slot {
    /// The type of a value of `width` bits that stands here.
    pub fn ty(self, width: u32) -> Type {
        match self {
            Self::Float(format) => Type::Float(format),
            Self::Integer(fixed) => Type::Int(fixed.unwrap_or(width)),
        }
    }
}
