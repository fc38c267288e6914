//! Brings each new pure node to the normal form: constants stand on the right, and no identity for
//! nests applies.

use smallvec::SmallVec;

use super::{Builder, Id, Kind, Nest};
use crate::algebra::{Expression, Term, View, identities};
use crate::base::bits::Bits;
use crate::base::operator::Operator;

impl View for Nest {
    type Value = Id;

    fn width(&self, id: Id) -> u32 {
        self[id].width
    }

    fn constant(&self, id: Id) -> Option<&Bits> {
        self.constant(id)
    }

    fn applied(&self, id: Id) -> Option<(Operator, &[Id])> {
        self.applied(id)
    }
}

impl Builder {
    pub fn apply(&mut self, operator: Operator, operands: &[Id], width: u32) -> Id {
        self.apply_if(None, operator, operands, width)
    }

    /// `apply`, for a division whose result is unused where `needed` is false.
    pub fn apply_if(
        &mut self,
        needed: Option<Id>,
        operator: Operator,
        operands: &[Id],
        width: u32,
    ) -> Id {
        let values: Option<SmallVec<[&Bits; 3]>> =
            operands.iter().map(|&o| self.constant(o)).collect();
        if let Some(value) = values.map(|values| operator.eval(&values, width)) {
            return self.bits(value);
        }
        let mut operands: SmallVec<[Id; 3]> = SmallVec::from_slice(operands);
        if operator.is_commutative() {
            operands.sort_by_key(|&operand| (self.constant(operand).is_some(), operand));
        }
        self.simplified(operator, &operands, width)
            .unwrap_or_else(|| self.intern(Kind::Apply { operator, operands, needed }, width))
    }

    fn simplified(&mut self, operator: Operator, operands: &[Id], width: u32) -> Option<Id> {
        let left = Expression::<Nest> { view: self, operator, operands, width };
        match identities::for_nests(operator).iter().find_map(|rule| rule(&left)) {
            Some(right) => Some(self.build(right)),
            None if width == 1 && matches!(operator, Operator::And | Operator::Or) => {
                self.implied_gate(operator == Operator::And, operands[0], operands[1])
            }
            None => None,
        }
    }

    fn build(&mut self, term: Term<Id>) -> Id {
        match term {
            Term::Value(id) => id,
            Term::Constant(value) => self.bits(value),
            Term::Apply { operator, operands, width } => {
                let operands: SmallVec<[Id; 3]> =
                    operands.into_iter().map(|operand| self.build(operand)).collect();
                self.apply(operator, &operands, width)
            }
        }
    }

    /// Where p implies q, `p & q = p` and `p | q = q`. Where it implies `~q`, `p & q = 0`.
    fn implied_gate(&mut self, is_and: bool, a: Id, b: Id) -> Option<Id> {
        if let Some((p, q)) = [(a, b), (b, a)].into_iter().find(|&(p, q)| self.shows(p, q, true)) {
            return Some(if is_and { p } else { q });
        }
        (is_and && self.shows(a, b, false)).then(|| self.flag(false))
    }
}
