//! The algebraic identities. Each rule is a function that stands beside its equation.
//!
//! In the equations x, y and z are any values, a, b and c are constants, p is one bit, and w is
//! the width. `~x` is `x ^ -1`, `{x, y}` a concatenation and `x[low +: n]` an extraction.
//!
//! A graph and a nest have different normal forms, so each takes its own list of the rules. The
//! first rule that applies is taken.

mod arithmetic;
mod comparisons;
mod selects;
#[cfg(test)]
mod tests;
mod wires;

pub use selects::decided as decided_select;

use super::{Expression, Term, View};
use crate::base::operator::Operator::{self, *};
use crate::base::operator::{binary, bitwise, division, extremum, shift};

/// A term that equals the expression, if the rule applies.
pub type Rule<V> = fn(&Expression<V>) -> Found<V>;
type Found<V> = Option<Term<<V as View>::Value>>;

/// The rules of `canonicalize`, by the names that `--stats` prints. Where one of them gives an
/// operator, that reads every variable of the left side, and so waits for the same tokens.
pub fn for_graphs<'a, V: View>(operator: Operator) -> &'a [(&'static str, Rule<V>)] {
    match operator {
        binary!() => &[
            ("negate", comparisons::negated),
            ("identity", arithmetic::neutral_or_absorbing),
            ("reduce-strength", arithmetic::cheaper_operator),
            ("reassociate", arithmetic::reassociate),
            ("constant-to-right", arithmetic::constant_to_right),
            ("identity", arithmetic::absorbing_on_the_left),
            ("same-operands", arithmetic::same_operands),
            ("cancel", arithmetic::cancel),
        ],
        Compare(_) => &[
            ("identity", comparisons::against_a_bound),
            ("constant-to-right", arithmetic::constant_to_right),
            ("same-operands", arithmetic::same_operands),
        ],
        Select => &[
            ("select", selects::decided),
            ("select", selects::inverted_condition),
            ("select", selects::own_condition),
        ],
        ZeroExtend | SignExtend | Extract { .. } => {
            &[("cast-to-same-type", wires::same_width), ("cast-of-cast", wires::cast_of_cast)]
        }
        // No identity of integers holds for NaN, for both zeros and under rounding.
        Concat | Float(_) => &[],
    }
}

/// The rules of a nest's normal form. Comparisons become `eq`, `ult` or `slt`, perhaps under a
/// not. Minima and maxima become selects, and shifts by constants become wires.
pub fn for_nests<'a, V: View>(operator: Operator) -> &'a [Rule<V>] {
    match operator {
        Add | Sub | Mul | division!() | bitwise!() | shift!() => &[
            arithmetic::neutral_or_absorbing,
            arithmetic::reassociate,
            arithmetic::cheaper_operator,
            wires::shift_or_mask,
            arithmetic::absorbing_on_the_left,
            arithmetic::same_operands,
            arithmetic::cancel,
            arithmetic::complements,
            wires::bitwise_of_extensions,
        ],
        extremum!() => &[selects::from_extremum],
        // A nest's values have no types, so a bitcast is its operand.
        Float(operator) if operator.op.is_bitcast() => &[wires::same_width],
        Float(_) => &[],
        Compare(_) => &[
            comparisons::to_equal_or_less,
            arithmetic::same_operands,
            comparisons::against_a_bound,
            comparisons::equal_extensions,
            comparisons::equal_to_constant,
        ],
        Select => &[
            selects::decided,
            selects::inverted_condition,
            selects::nested,
            selects::own_condition,
            selects::to_extension,
            selects::to_gate,
        ],
        ZeroExtend | SignExtend | Extract { .. } => {
            &[wires::same_width, wires::cast_of_cast, wires::extract_of_wires]
        }
        Concat => &[wires::fewer_parts],
    }
}
