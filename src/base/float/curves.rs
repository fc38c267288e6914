//! The coefficients of the piecewise polynomials by which the elementary functions are defined.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use num_bigint::BigInt;

use super::real::Real;
use crate::base::bits::Bits;

/// Horner's rule loses less than these bits to truncation.
pub const GUARD_BITS: u32 = 3;

/// A function on [0, 1) that is smooth within each eighth, with values from 0.4 to 2.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Curve {
    /// `2^u`.
    Exp2,
    /// `ln(1 + t) / t`, where `1 + t` is `1 + u` below 1.5, and half of that from there on.
    LogRatio,
    /// The same for `log2`.
    Log2Ratio,
    /// `sin(u * pi / 2) / u`.
    SineRatio,
    /// `tanh(x) / x`, times `2^e` where `x` has an exponent `e` above 0. The first eighth has the
    /// `x` below 1/4, and each other the next binade.
    TanhRatio,
}

impl Curve {
    fn at(self, u: &Real) -> Real {
        let one = Real::from(1);
        match self {
            Self::Exp2 => (u * &Real::ln_2()).exp(),
            Self::LogRatio if u.scaled(1) < one => u.ln_1p_ratio(),
            Self::LogRatio => (u - &one).scaled(-1).ln_1p_ratio(),
            Self::Log2Ratio => &Self::LogRatio.at(u) / &Real::ln_2(),
            Self::SineRatio => &(u * &Real::pi().scaled(-1)).sin_ratio() * &Real::pi().scaled(-1),
            Self::TanhRatio => match u.scaled(3).floor() {
                0 => u.scaled(1).tanh_ratio(),
                eighth => {
                    let exponent = eighth as i32 - 3;
                    let x = (&u.scaled(3) - &(eighth - 1).into()).scaled(exponent);
                    x.tanh_ratio().scaled(exponent.max(0))
                }
            },
        }
    }

    /// With `places + 1 + GUARD_BITS` bits after the point.
    pub fn table(self, places: u32) -> Arc<Table> {
        static TABLES: Mutex<BTreeMap<(Curve, u32), Arc<Table>>> = Mutex::new(BTreeMap::new());
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        tables.entry((self, places)).or_insert_with(|| Table::fit(self, places).into()).clone()
    }
}

pub struct Table {
    pub index_bits: u32,
    /// For each power of the offset from 0 up, each segment's coefficient. It is as wide as the sum
    /// that Horner's rule has there.
    pub columns: Vec<Vec<Bits>>,
}

impl Table {
    /// Of the least degree that is within `2^-(places + 2)` at the ends of all segments, where the
    /// error of a Chebyshev interpolant peaks.
    fn fit(curve: Curve, places: u32) -> Self {
        let index_bits = match places {
            ..=16 => 4,
            17..=30 if curve != Curve::TanhRatio => 5,
            _ => 6,
        };
        let at = |segment: i64, offset: &Real| {
            curve
                .at(&(&Real::from(2 * segment + 1).scaled(-1) + offset)
                    .scaled(-(index_bits as i32)))
        };
        let end = &Real::from(1).scaled(-1) - &Real::from(1).scaled(-32);
        let ends = [&Real::from(0) - &end, end];
        let tolerance = Real::from(1).scaled(-(places as i32) - 2);
        let fit_all = |degree: i64| -> Option<Vec<Vec<Real>>> {
            let nodes = chebyshev_nodes(degree + 1);
            let fit_one = |segment| {
                let polynomial = interpolate(&nodes, |offset| at(segment, offset));
                let error = |offset| (&horner(&polynomial, offset) - &at(segment, offset)).abs();
                ends.iter().all(|end| error(end) < tolerance).then_some(polynomial)
            };
            (0..1 << index_bits).map(fit_one).collect()
        };
        let polynomials = (1..).find_map(fit_all).expect("the curves are smooth");

        let (mut columns, mut bound) = (Vec::new(), BigInt::ZERO);
        for power in (0..polynomials[0].len()).rev() {
            let fixed = |polynomial: &Vec<Real>| polynomial[power].fixed(places + 1 + GUARD_BITS);
            let column: Vec<BigInt> = polynomials.iter().map(fixed).collect();
            let largest = column.iter().map(|value| value.magnitude()).max().cloned();
            bound = bound / 2 + BigInt::from(largest.unwrap_or_default()) + 2;
            let width = bound.bits() as u32 + 1;
            columns.insert(0, column.iter().map(|value| Bits::from_signed(width, value)).collect());
        }
        Self { index_bits, columns }
    }
}

/// In (-1/2, 1/2).
fn chebyshev_nodes(count: i64) -> Vec<Real> {
    let angle = |i: i64| &(&Real::pi() * &(2 * i + 1 - count).into()) / &(2 * count).into();
    (0..count).map(angle).map(|angle| (&angle * &angle.sin_ratio()).scaled(-1)).collect()
}

/// The coefficients, from the constant up, by Newton's divided differences.
fn interpolate(nodes: &[Real], function: impl Fn(&Real) -> Real) -> Vec<Real> {
    let mut terms: Vec<Real> = nodes.iter().map(function).collect();
    for order in 1..nodes.len() {
        for i in (order..nodes.len()).rev() {
            terms[i] = &(&terms[i] - &terms[i - 1]) / &(&nodes[i] - &nodes[i - order]);
        }
    }
    for (first, node) in nodes.iter().enumerate().rev() {
        for i in first..nodes.len() - 1 {
            terms[i] = &terms[i] - &(node * &terms[i + 1]);
        }
    }
    terms
}

fn horner(coefficients: &[Real], x: &Real) -> Real {
    coefficients.iter().rev().fold(0.into(), |sum, coefficient| &(&sum * x) + coefficient)
}
