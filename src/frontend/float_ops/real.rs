//! Floats that add operations to a kernel as they are used, so that a formula reads as one.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use super::Floats;
use crate::base::float::{Elementary, FloatOp, Relation};
use crate::frontend::bit_ops::sign_bit;
use crate::kernel::ir::Value;

#[derive(Clone, Copy)]
pub struct Real<'a, 'b> {
    pub floats: &'a RefCell<Floats<'b>>,
    pub value: Value,
}

/// The outcome of a test.
#[derive(Clone, Copy)]
pub struct Flag<'a, 'b>(Real<'a, 'b>);

/// A `Real`, or a number.
pub trait Term: Copy {
    fn value(self, floats: &RefCell<Floats>) -> Value;
}

impl Term for f64 {
    fn value(self, floats: &RefCell<Floats>) -> Value {
        floats.borrow_mut().number(self)
    }
}

impl Term for Real<'_, '_> {
    fn value(self, _: &RefCell<Floats>) -> Value {
        self.value
    }
}

impl<'a, 'b> Real<'a, 'b> {
    /// The term as a float of the same format, in the same kernel.
    pub fn beside(self, term: impl Term) -> Self {
        Self { value: term.value(self.floats), ..self }
    }

    pub fn unary(self, op: FloatOp) -> Self {
        Self { value: self.floats.borrow_mut().apply(op, &[self.value]), ..self }
    }

    pub fn binary(self, op: FloatOp, other: impl Term) -> Self {
        let operands = [self.value, other.value(self.floats)];
        Self { value: self.floats.borrow_mut().apply(op, &operands), ..self }
    }

    pub fn abs(self) -> Self {
        self.unary(FloatOp::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(FloatOp::Sqrt)
    }

    pub fn elementary(self, function: Elementary) -> Self {
        self.unary(FloatOp::Elementary(function))
    }

    pub fn exp(self) -> Self {
        self.elementary(Elementary::Exp)
    }

    pub fn log(self) -> Self {
        self.elementary(Elementary::Log)
    }

    pub fn with_sign(self, of: Self) -> Self {
        self.binary(FloatOp::CopySign, of)
    }

    /// The coefficients run from the highest power down.
    pub fn polynomial(self, terms: &[f64]) -> Self {
        terms[1..].iter().fold(self.beside(terms[0]), |sum, &term| sum * self + term)
    }

    pub fn above(self, other: impl Term) -> Flag<'a, 'b> {
        Flag(self.binary(FloatOp::Compare(Relation::GREATER), other))
    }

    pub fn below(self, other: impl Term) -> Flag<'a, 'b> {
        Flag(self.binary(FloatOp::Compare(Relation::LESS), other))
    }

    pub fn equals(self, other: impl Term) -> Flag<'a, 'b> {
        Flag(self.binary(FloatOp::Compare(Relation::EQUAL), other))
    }

    pub fn has_sign(self) -> Flag<'a, 'b> {
        Flag(Self { value: sign_bit(self.floats.borrow_mut().builder, self.value), ..self })
    }
}

impl<'a, 'b> Flag<'a, 'b> {
    pub fn select(self, if_set: impl Term, otherwise: impl Term) -> Real<'a, 'b> {
        let Real { floats, value } = self.0;
        let (if_set, otherwise) = (if_set.value(floats), otherwise.value(floats));
        Real { floats, value: floats.borrow_mut().builder.select(value, if_set, otherwise) }
    }
}

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        impl<T: Term> $op<T> for Real<'_, '_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(FloatOp::$op, other)
            }
        }

        impl<'a, 'b> $op<Real<'a, 'b>> for f64 {
            type Output = Real<'a, 'b>;

            fn $method(self, other: Real<'a, 'b>) -> Real<'a, 'b> {
                other.beside(self).binary(FloatOp::$op, other)
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);
