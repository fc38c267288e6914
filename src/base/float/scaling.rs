//! Between the library's floats and whole numbers times a power of two.

use num_bigint::BigUint;
use rustc_apfloat::ieee::{IeeeFloat, Quad, Semantics};
use rustc_apfloat::{Float, FloatConvert};

/// One of the library's types for our formats.
pub trait Ieee: Float {
    fn from_wide(value: Quad) -> Self;
}

impl<S: Semantics> Ieee for IeeeFloat<S> {
    fn from_wide(value: Quad) -> Self {
        value.convert(&mut false).value
    }
}

/// A finite value's magnitude, as a whole number of the format's precision times a power of two.
pub fn exact<F: Float>(value: F) -> (u128, i32) {
    let exponent = if value.is_zero() { 0 } else { value.ilogb() + 1 - F::PRECISION as i32 };
    (value.abs().scalbn(-exponent).to_u128(u128::BITS as usize).value, exponent)
}

/// The float nearest to `magnitude * 2^exponent`. `inexact` says that the true value is a little more.
pub fn scaled<F: Ieee>(magnitude: &BigUint, exponent: i32, inexact: bool) -> F {
    // Two bits past the precision decide the rounding, if the last is set for all that is dropped.
    let dropped = magnitude.bits().saturating_sub(F::PRECISION as u64 + 2);
    let sticky = inexact || magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = u128::try_from(magnitude >> dropped).expect("only a few bits are left");
    // The wide format holds this exactly, so that a subnormal is rounded once too.
    let wide = Quad::from_u128(kept | u128::from(sticky)).value.scalbn(exponent + dropped as i32);
    F::from_wide(wide)
}
