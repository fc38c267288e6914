//! The integer operations of front ends that take several kernel operators.

use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};
use crate::kernel::ir::{Builder, Value};

/// A constant as wide as `like`.
pub fn number(builder: &mut Builder, like: Value, number: i64) -> Value {
    builder.integer(builder.width(like), number)
}

pub fn with_number(builder: &mut Builder, operator: Operator, value: Value, n: i64) -> Value {
    let constant = number(builder, value, n);
    builder.binary(operator, value, constant)
}

pub fn test(builder: &mut Builder, value: Value, predicate: Predicate, n: i64) -> Value {
    let constant = number(builder, value, n);
    builder.compare(predicate, value, constant)
}

pub fn not(builder: &mut Builder, value: Value) -> Value {
    with_number(builder, Operator::Xor, value, -1)
}

pub fn negate(builder: &mut Builder, value: Value) -> Value {
    let zero = number(builder, value, 0);
    builder.binary(Operator::Sub, zero, value)
}

pub fn sign_bit(builder: &mut Builder, value: Value) -> Value {
    builder.extract(value, builder.width(value) - 1, 1)
}

/// The sum, and 1 or 0 for its carry.
pub fn add_with_carry(builder: &mut Builder, a: Value, b: Value) -> [Value; 2] {
    with_overflow_bit(builder, Operator::Add, a, b)
}

/// The difference, and 1 or 0 for its borrow.
pub fn subtract_with_borrow(builder: &mut Builder, a: Value, b: Value) -> [Value; 2] {
    with_overflow_bit(builder, Operator::Sub, a, b)
}

fn with_overflow_bit(builder: &mut Builder, operator: Operator, a: Value, b: Value) -> [Value; 2] {
    let width = builder.width(a);
    let [a, b] = [a, b].map(|operand| builder.resize(operand, width + 1));
    let wide = builder.binary(operator, a, b);
    let overflow = sign_bit(builder, wide);
    [wide, overflow].map(|part| builder.resize(part, width))
}

/// The low and the high half.
pub fn full_product(builder: &mut Builder, extension: Operator, a: Value, b: Value) -> [Value; 2] {
    let width = builder.width(a);
    let [a, b] = [a, b].map(|factor| builder.apply(extension, &[factor], 2 * width));
    let product = builder.binary(Operator::Mul, a, b);
    [0, width].map(|low| builder.extract(product, low, width))
}

/// Combines neighbours until one is left, which keeps the logic shallow.
pub fn balanced<T: Copy>(mut level: Vec<T>, mut combine: impl FnMut(T, T) -> T) -> T {
    while level.len() > 1 {
        let pairs = level.chunks(2);
        level = pairs.filter_map(|pair| pair.iter().copied().reduce(&mut combine)).collect();
    }
    level[0]
}

/// The least significant first.
fn bits(builder: &mut Builder, value: Value) -> Vec<Value> {
    (0..builder.width(value)).map(|position| builder.extract(value, position, 1)).collect()
}

pub fn reverse(builder: &mut Builder, value: Value) -> Value {
    let bits = bits(builder, value);
    builder.concat(&bits)
}

pub fn count_ones(builder: &mut Builder, value: Value) -> Value {
    let count = balanced(bits(builder, value), |a, b| {
        let width = builder.width(a) + 1;
        let [a, b] = [a, b].map(|count| builder.resize(count, width));
        builder.binary(Operator::Add, a, b)
    });
    builder.resize(count, builder.width(value))
}

/// The position of the lowest set bit, or all ones if none is set.
pub fn lowest_set(builder: &mut Builder, value: Value) -> Value {
    find_set(builder, value, |_| ())
}

/// The position of the highest set bit, or all ones if none is set.
pub fn highest_set(builder: &mut Builder, value: Value) -> Value {
    find_set(builder, value, <[_]>::reverse)
}

fn find_set(builder: &mut Builder, value: Value, order: fn(&mut [(Value, Value)])) -> Value {
    let width = builder.width(value);
    let bits = bits(builder, value).into_iter().zip(0..);
    let narrow = bits_to_count(width.into()).max(1);
    let mut candidates: Vec<_> = bits.map(|(bit, at)| (bit, builder.integer(narrow, at))).collect();
    order(&mut candidates);
    let (found, position) = balanced(candidates, |first, second| {
        (
            builder.binary(Operator::Or, first.0, second.0),
            builder.select(first.0, first.1, second.1),
        )
    });
    let (position, missing) = (builder.resize(position, width), builder.integer(width, -1));
    builder.select(found, position, missing)
}

/// The bits that differ from the sign bit.
pub fn unlike_sign(builder: &mut Builder, value: Value) -> Value {
    let sign = sign_bit(builder, value);
    let signs = builder.sign_resize(sign, builder.width(value));
    builder.binary(Operator::Xor, value, signs)
}

/// `count` bits from `offset` up. Both are as wide as the value that holds the field.
#[derive(Clone, Copy)]
pub struct Field {
    pub offset: Value,
    pub count: Value,
}

impl Field {
    fn low_mask(self, builder: &mut Builder) -> Value {
        let ones = number(builder, self.count, -1);
        let above = builder.binary(Operator::Shl, ones, self.count);
        not(builder, above)
    }

    pub fn unsigned(self, builder: &mut Builder, value: Value) -> Value {
        let shifted = builder.binary(Operator::ShrU, value, self.offset);
        let mask = self.low_mask(builder);
        builder.binary(Operator::And, shifted, mask)
    }

    pub fn signed(self, builder: &mut Builder, value: Value) -> Value {
        let shifted = builder.binary(Operator::ShrS, value, self.offset);
        let mask = self.low_mask(builder);
        let below_top = with_number(builder, Operator::ShrU, mask, 1);
        let top = builder.binary(Operator::Xor, mask, below_top);
        let sign = builder.binary(Operator::And, shifted, top);
        let negative = test(builder, sign, Predicate::Ne, 0);
        let signs = builder.sign_resize(negative, builder.width(value));
        blend(builder, mask, shifted, signs)
    }

    pub fn insert(self, builder: &mut Builder, base: Value, inserted: Value) -> Value {
        let [mask, inserted] = [self.low_mask(builder), inserted]
            .map(|value| builder.binary(Operator::Shl, value, self.offset));
        blend(builder, mask, inserted, base)
    }
}

/// The bits of `inside` where `mask` is set, and those of `outside` elsewhere.
fn blend(builder: &mut Builder, mask: Value, inside: Value, outside: Value) -> Value {
    let rest = not(builder, mask);
    let inside = builder.binary(Operator::And, inside, mask);
    let outside = builder.binary(Operator::And, outside, rest);
    builder.binary(Operator::Or, inside, outside)
}

/// Takes a packed value apart. The first part has the most significant bits.
pub fn unpack(builder: &mut Builder, packed: Value, widths: &[u32]) -> Vec<Value> {
    let mut low = builder.width(packed);
    let part = |&width: &u32| {
        low -= width;
        builder.extract(packed, low, width)
    };
    widths.iter().map(part).collect()
}

/// The bits of `lanes` as lanes of `width` bits. Here the first has the least significant bits.
pub fn regroup(builder: &mut Builder, lanes: &[Value], width: u32) -> Vec<Value> {
    let all = builder.concat(&Vec::from_iter(lanes.iter().rev().copied()));
    let lows = (0..builder.width(all)).step_by(width as usize);
    lows.map(|low| builder.extract(all, low, width)).collect()
}
