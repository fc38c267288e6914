//! Multiplication, alone and fused with an addition. Operands are not normalized first.

use super::fields::Float;
use super::round::Outcome;
use super::word::{Word, concat};
use crate::base::bits_to_count;

/// The product of the significands, and the biased exponent of its top bit.
fn product<'a>(a: Float<'a>, b: Float<'a>) -> (Word<'a>, Word<'a>) {
    let exponent = (a.wide_exponent() + b.wide_exponent()).plus(1 - a.format.bias());
    (a.significand().times(b.significand()).named("product"), exponent.named("exponent"))
}

fn outcome<'a>(a: Float<'a>, b: Float<'a>) -> Outcome<'a> {
    Outcome {
        is_nan: a.is_nan()
            | b.is_nan()
            | a.is_special() & b.is_zero()
            | b.is_special() & a.is_zero(),
        is_infinite: a.is_special() | b.is_special(),
        ..Outcome::finite(a.format, a.sign() ^ b.sign())
    }
}

pub fn multiply<'a>(a: Float<'a>, b: Float<'a>) -> Word<'a> {
    let (product, exponent) = product(a, b);
    // The product of two subnormals rounds to zero, so one count of leading zeros is enough.
    let zeros = b.is_tiny().select(b.significand(), a.significand()).leading_zeros().named("zeros");
    outcome(a, b).pack(product, exponent, zeros, a.format.fraction_bits())
}

/// The addend starts above the product, with two bits between them, and is shifted down to its
/// place. If it belongs higher still, the product only decides the rounding, and does so from
/// where it is.
pub fn fused_multiply_add<'a>(a: Float<'a>, b: Float<'a>, c: Float<'a>) -> Word<'a> {
    let (precision, of_product) = (a.format.precision(), outcome(a, b));
    let (product, exponent) = product(a, b);
    let width = exponent.width.max(bits_to_count((4 * precision).into()) + 2);
    let top = exponent.sign_resized(width).plus(i64::from(precision) + 2);
    let distance = top - c.exponent().resized(width);
    let addend_leads = (distance.top() | a.is_zero() | b.is_zero()).named("addend_leads");
    let (aligned, sticky) =
        c.significand().padded(2 * precision + 4).shifted_right(distance.unless(addend_leads));

    let addend = concat(&[aligned.named("aligned"), sticky]).resized(3 * precision + 6);
    let subtracts = (of_product.sign ^ c.sign()).named("subtracts");
    let product = product.padded(3).resized(addend.width);
    let sum = product.add_with_carry(addend.inverted_if(subtracts), subtracts).named("sum");
    let magnitude = sum.low(sum.width - 1).negated_if(sum.top());

    let finite_sign = (of_product.sign ^ sum.top()) & !(subtracts & sum.is_zero());
    let other_sign = c.is_special().select(c.sign(), finite_sign);
    let outcome = Outcome {
        sign: of_product.is_infinite.select(of_product.sign, other_sign),
        is_nan: of_product.is_nan
            | c.is_nan()
            | of_product.is_infinite & c.is_special() & subtracts,
        is_infinite: of_product.is_infinite | c.is_special(),
        ..of_product
    };
    outcome.normalize(magnitude, addend_leads.select(c.exponent().resized(width), top))
}
