//! The two sides of an identity: an operator in some IR, and a term that equals it.

use crate::base::bits::Bits;
use crate::base::operator::{Operator, Predicate};

/// What a rule may ask of an IR.
pub trait View {
    type Value: Copy + Eq;

    fn width(&self, value: Self::Value) -> u32;
    fn constant(&self, value: Self::Value) -> Option<&Bits>;
    /// The operator that gives the value, and its operands.
    fn applied(&self, value: Self::Value) -> Option<(Operator, &[Self::Value])>;

    /// Whether the two are always equal.
    fn same(&self, a: Self::Value, b: Self::Value) -> bool {
        a == b
    }

    /// Whether a rule that merges the value's operator into one user would leave a copy for others.
    fn is_shared(&self, _: Self::Value) -> bool {
        false
    }

    /// Whether a rule may drop this constant. In a graph, a constant's trigger may be a token that
    /// the result has to wait for.
    fn is_droppable(&self, _: Self::Value) -> bool {
        true
    }

    /// `x op c`, where a rule may do without c.
    fn with_constant(&self, value: Self::Value) -> Option<(Operator, Self::Value, &Bits)> {
        let (operator, &[x, c]) = self.applied(value)? else { return None };
        Some((operator, x, self.constant(c).filter(|_| self.is_droppable(c))?))
    }

    /// x, if the value is `~x` and x is no `~` itself.
    fn inverted(&self, value: Self::Value) -> Option<Self::Value> {
        let operand_of_not = |value| {
            let (operator, x, mask) = self.with_constant(value)?;
            (operator == Operator::Xor && mask.is_ones()).then_some(x)
        };
        operand_of_not(value).filter(|&x| operand_of_not(x).is_none())
    }
}

/// The left side: an operator on values of the IR.
pub struct Expression<'a, V: View> {
    pub view: &'a V,
    pub operator: Operator,
    pub operands: &'a [V::Value],
    /// Of the result.
    pub width: u32,
}

impl<'a, V: View> Expression<'a, V> {
    pub(super) fn pair(&self) -> (V::Value, V::Value) {
        (self.operands[0], self.operands[1])
    }

    /// x and c, in `x op c`.
    pub(super) fn by_constant(&self) -> Option<(V::Value, &'a Bits)> {
        Some((self.operands[0], self.view.constant(self.operands[1])?))
    }

    /// x and y, in `x op y` where neither is constant.
    pub(super) fn variables(&self) -> Option<(V::Value, V::Value)> {
        self.operands.iter().all(|&x| self.view.constant(x).is_none()).then(|| self.pair())
    }
}

/// The right side, for the IR to build.
#[derive(Clone, Debug)]
pub enum Term<Value> {
    Value(Value),
    Constant(Bits),
    Apply { operator: Operator, operands: Vec<Self>, width: u32 },
}

impl<Value> Term<Value> {
    pub(super) fn zero(width: u32) -> Self {
        Self::Constant(Bits::zero(width))
    }

    pub(super) fn flag(value: bool) -> Self {
        Self::Constant(Bits::from_bool(value))
    }

    pub(super) fn apply(operator: Operator, operands: impl Into<Vec<Self>>, width: u32) -> Self {
        Self::Apply { operator, operands: operands.into(), width }
    }

    /// `x op c`, for an operator whose result is as wide as c.
    pub(super) fn with_constant(operator: Operator, x: Value, c: Bits) -> Self {
        let width = c.width();
        Self::apply(operator, [Self::Value(x), Self::Constant(c)], width)
    }

    pub(super) fn compare(predicate: Predicate, x: Value, y: Value) -> Self {
        Self::apply(Operator::Compare(predicate), [x, y].map(Self::Value), 1)
    }

    /// `x[low +: width]`.
    pub(super) fn extract(x: Value, low: u32, width: u32) -> Self {
        Self::Value(x).cast(Operator::Extract { low }, width)
    }

    pub(super) fn cast(self, operator: Operator, width: u32) -> Self {
        Self::apply(operator, [self], width)
    }

    pub(super) fn not(self, width: u32) -> Self {
        Self::apply(Operator::Xor, [self, Self::Constant(Bits::ones(width))], width)
    }
}
