//! The triples (h, s, t) for which `s(h(x), h(y))` equals `h(t(x, y))`.

use crate::base::operator::Operator::{self, *};
use crate::base::operator::Predicate::{self, Eq, Ne};

/// An h: a function of one integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Map {
    ZeroExtension,
    SignExtension,
    Not,
    Negation,
    /// `x op c`, for any one constant c.
    ByConstant(Operator),
}

pub struct Row {
    pub map: Map,
    /// Each s for which t is s.
    pub kept: &'static [Operator],
    /// Pairs of s and t.
    pub changed: &'static [(Operator, Operator)],
    /// The comparison of x and y that equals a given one of h(x) and h(y).
    pub comparison: fn(Predicate) -> Option<Predicate>,
}

const fn by_constant(operator: Operator, kept: &'static [Operator]) -> Row {
    Row { map: Map::ByConstant(operator), kept, changed: &[], comparison: |_| None }
}

fn equality(predicate: Predicate) -> Option<Predicate> {
    matches!(predicate, Eq | Ne).then_some(predicate)
}

/// Truncation has no row: it is sound over the bitwise ops, sums and products, but widens them.
pub const ROWS: &[Row] = &[
    Row {
        map: Map::ZeroExtension,
        kept: &[And, Or, Xor, MinU, MaxU, RemU, ShrU],
        changed: &[(MinS, MinU), (MaxS, MaxU), (RemS, RemU), (ShrS, ShrU)],
        comparison: |predicate| Some(predicate.unsigned()),
    },
    Row {
        map: Map::SignExtension,
        kept: &[And, Or, Xor, MinU, MaxU, MinS, MaxS, RemS, ShrS],
        changed: &[],
        comparison: Some,
    },
    Row {
        map: Map::Not,
        kept: &[],
        changed: &[(And, Or), (Or, And), (MinU, MaxU), (MaxU, MinU), (MinS, MaxS), (MaxS, MinS)],
        comparison: |predicate| Some(predicate.swapped()),
    },
    Row { map: Map::Negation, kept: &[Add, Sub], changed: &[], comparison: equality },
    by_constant(Mul, &[Add, Sub]),
    by_constant(Shl, &[And, Or, Xor, Add, Sub]),
    by_constant(ShrU, &[And, Or, Xor, MinU, MaxU]),
    by_constant(ShrS, &[And, Or, Xor, MinU, MaxU, MinS, MaxS]),
    by_constant(And, &[And, Or, Xor]),
    by_constant(Or, &[And, Or]),
    by_constant(DivU, &[MinU, MaxU]),
    Row { comparison: equality, ..by_constant(Xor, &[]) },
    Row { comparison: equality, ..by_constant(Add, &[]) },
];

/// The t for an h and an s. After a comparison, h is left out.
pub fn inner_operator(map: Map, outer: Operator) -> Option<Operator> {
    let row = ROWS.iter().find(|row| row.map == map)?;
    if let Compare(predicate) = outer {
        return (row.comparison)(predicate).map(Compare);
    }
    let changed = || row.changed.iter().find(|(s, _)| *s == outer).map(|&(_, t)| t);
    row.kept.contains(&outer).then_some(outer).or_else(changed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::bits::Bits;
    use crate::base::operator::BINARY_OPERATORS;

    type Function = Box<dyn Fn(&Bits) -> Bits>;

    fn values(width: u32) -> impl Iterator<Item = Bits> + Clone {
        (0..1 << width).map(move |value| Bits::new(width, value))
    }

    /// The map with each of its parameters.
    fn functions(map: Map, width: u32) -> Vec<Function> {
        let extensions = |kind: Operator| {
            let extend = |to| Box::new(move |x: &Bits| kind.eval(&[x], to)) as Function;
            (width + 1..=width + 3).map(extend).collect()
        };
        match map {
            Map::ZeroExtension => extensions(ZeroExtend),
            Map::SignExtension => extensions(SignExtend),
            Map::Not => vec![Box::new(Bits::not)],
            Map::Negation => vec![Box::new(Bits::neg)],
            Map::ByConstant(operator) => values(width)
                .map(|c| Box::new(move |x: &Bits| operator.eval(&[x, &c], width)) as Function)
                .collect(),
        }
    }

    fn differs(h: &Function, s: Operator, t: Operator, width: u32) -> bool {
        values(width).any(|x| {
            values(width).any(|y| {
                let (outer, inner) =
                    (s.eval(&[h(&x), h(&y)], h(&x).width()), t.eval(&[&x, &y], width));
                outer != if matches!(s, Compare(_)) { inner } else { h(&inner) }
            })
        })
    }

    fn has_counterexample(map: Map, s: Operator, t: Operator) -> bool {
        (1..=5).any(|width| functions(map, width).iter().any(|h| differs(h, s, t, width)))
    }

    #[test]
    fn every_row_holds_for_all_values_up_to_five_bits() {
        let operators = BINARY_OPERATORS.map(|(_, operator)| operator);
        for row in ROWS {
            let all = operators.into_iter().chain(Predicate::ALL.map(Compare));
            let triples: Vec<_> =
                all.filter_map(|s| Some((s, inner_operator(row.map, s)?))).collect();
            assert!(!triples.is_empty(), "{:?} has an empty row", row.map);
            for (s, t) in triples {
                assert!(!has_counterexample(row.map, s, t), "{:?} over {s:?}", row.map);
            }
        }
    }

    #[test]
    fn look_alikes_have_counterexamples_and_no_row() {
        let signed_less = Compare(Predicate::Slt);
        let look_alikes: &[(Map, &[Operator])] = &[
            (Map::ZeroExtension, &[Add, Sub, Mul, Shl, MinS, signed_less, DivU]),
            (Map::SignExtension, &[Add, DivS, ShrU]),
            (Map::ByConstant(Mul), &[Mul, MaxU, Compare(Eq)]),
            (Map::ByConstant(ShrU), &[Add]),
            (Map::ByConstant(DivU), &[Add]),
            (Map::ByConstant(Add), &[Add]),
            (Map::ByConstant(Xor), &[Xor]),
            (Map::ByConstant(Or), &[Xor]),
            (Map::Not, &[Xor, And]),
            (Map::Negation, &[Mul]),
        ];
        for &(map, operators) in look_alikes {
            for &s in operators {
                assert!(has_counterexample(map, s, s), "{map:?} over {s:?}");
                assert_ne!(inner_operator(map, s), Some(s), "{map:?} over {s:?}");
            }
        }
        assert!(has_counterexample(Map::Negation, MinS, MaxS));
        let truncate: Function = Box::new(|x| x.resize(4));
        for s in [MinU, Compare(Eq), Shl, DivU] {
            assert!(differs(&truncate, s, s, 5), "truncation over {s:?}");
        }
    }
}
