//! Demanded bits: how narrow an operator may be, given the bits that its operands can have and the
//! bits of its result that are read.

use crate::base::operator::Operator::{self, *};

/// How a value is held. Bits that are read but not held are an extension of those held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    pub bits: u32,
    pub signed: bool,
}

/// What is asked of a result.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// How many low bits are read.
    pub read: u32,
    /// The bits that all its values fit in, and whether they extend by sign.
    pub fit: (u32, bool),
}

impl Demand {
    /// No more bits than the value can have, or than are read.
    pub fn least(self) -> Held {
        let (bits, signed) = self.fit;
        Held { bits: bits.min(self.read), signed: signed && bits < self.read }
    }

    /// How many low bits are read of a concatenation's part that has `below` bits under it.
    pub fn of_part(self, below: u32) -> u32 {
        self.least().bits.saturating_sub(below)
    }
}

/// What is known of an operator's operands.
pub struct Operands<Bits: Fn(usize, bool) -> u32> {
    /// The width of the last operand.
    pub width: u32,
    /// For an operand's position, and for sign or else zero extension: the low bits from which
    /// that extension gives all its values.
    pub bits: Bits,
    /// The last operand, if it is a constant.
    pub constant: Option<u64>,
}

/// An operator on fewer bits, whose result has the same bits where they are read.
#[derive(Clone, Copy, Debug)]
pub struct Narrowed {
    pub operator: Operator,
    /// Each operand is truncated to this many bits, if it has more.
    pub operands: u32,
    pub result: Held,
}

/// In the equations, `x[n]` is the low n bits of x.
pub fn narrow(
    operator: Operator,
    Operands { width, bits, constant }: Operands<impl Fn(usize, bool) -> u32>,
    demand: Demand,
) -> Narrowed {
    let least = demand.least();
    let both = |signed| bits(0, signed).max(bits(1, signed));
    let amount = || bits(1, false);
    let (working, signed) = match operator {
        // ext(x)[n] = ext(x[n])[n]
        ZeroExtend | SignExtend => {
            return Narrowed { operator, operands: least.bits.min(width), result: least };
        }
        // x[low +: m][n] = x[low + n][low +: n]
        Extract { low } => return Narrowed { operator, operands: low + least.bits, result: least },
        // {x, y}[n] = {x[n], y[n]}[n]. `Demand::of_part` is exact for each part.
        Concat => return Narrowed { operator, operands: least.bits, result: least },
        // (sext(x) < sext(y)) = (x < y), and (zext(x) < zext(y)) = (x <u y) for either `<`
        Compare(predicate) => {
            let (operands, signed) = (both(false), false).min((both(true), true));
            let predicate =
                if !signed && operands < width { predicate.unsigned() } else { predicate };
            return Narrowed { operator: Compare(predicate), operands, result: least };
        }
        // Every bit of a float counts.
        Float(_) => {
            let result = Held { bits: demand.fit.0, signed: false };
            return Narrowed { operator, operands: width, result };
        }
        // (x op y)[n] = x[n] op y[n], and (p ? x : y)[n] = p ? x[n] : y[n]
        Add | Sub | Mul | And | Or | Xor | Select => (least.bits, least.signed),
        // (x << y)[n] = x[n] << y[n], where y fits n bits
        Shl => (least.bits.max(amount()), least.signed),
        // ext(x) >> y = ext(x >> y), and (x >> c)[n] = (x[n + c] >> c)[n]
        ShrU | ShrS => {
            let by = constant.map_or(width, |by| by.min(width.into()) as u32);
            (bits(0, operator == ShrS).min(by + demand.read).max(amount()), operator == ShrS)
        }
        // zext(x) op zext(y) = zext(x op y)
        MinU | MaxU | RemU => (both(false), false),
        // sext(x) op sext(y) = sext(x op y)
        MinS | MaxS | RemS => (both(true), true),
        // ext(x) / ext(y) = sext(x / y) with one spare bit: for the all ones of a division by
        // zero, and for the least value negated.
        DivU | CeilDivU => (both(false) + 1, true),
        DivS | CeilDivS | FloorDivS => (both(true) + 1, true),
    };
    let operands = working.min(width);
    Narrowed { operator, operands, result: Held { bits: operands, signed } }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::bits::Bits;
    use crate::base::operator::{BINARY_OPERATORS, Predicate};

    fn extended(value: &Bits, width: u32, signed: bool) -> Bits {
        if signed { value.sign_resize(width) } else { value.resize(width) }
    }

    fn fewest_bits(value: &Bits, signed: bool) -> u32 {
        let fits = |&bits: &u32| extended(&value.resize(bits), value.width(), signed) == *value;
        (1..=value.width()).find(fits).unwrap()
    }

    /// With each operand known exactly or not at all, and every demand that the result meets.
    fn check(operator: Operator, operands: &[Bits], width: u32) {
        let (wanted, last) = (operator.eval(operands, width), operands.last().unwrap());
        let fewest =
            Vec::from_iter(operands.iter().map(|x| [false, true].map(|s| fewest_bits(x, s))));
        let fits = [false, true].map(|signed| (fewest_bits(&wanted, signed), signed));
        let demands = (1..=width)
            .flat_map(|read| [fits[0], fits[1], (width, false)].map(|fit| Demand { read, fit }));
        for (demand, known) in demands.flat_map(|demand| (0..5).map(move |known| (demand, known))) {
            let bits = |i: usize, signed: bool| match known == 4 || known >> i & 1 == 1 {
                true => fewest[i][usize::from(signed)],
                false => operands[i].width(),
            };
            let constant = last.to_u64().filter(|_| known == 4);
            let narrowed =
                narrow(operator, Operands { width: last.width(), bits, constant }, demand);
            let cut = |x: &Bits| x.resize(narrowed.operands.min(x.width()));
            let cut = Vec::from_iter(operands.iter().map(cut));
            let held =
                narrowed.operator.eval(&cut, narrowed.result.bits).resize(narrowed.result.bits);
            let found = extended(&held, demand.read, narrowed.result.signed);
            assert_eq!(
                found,
                wanted.resize(demand.read),
                "{narrowed:?} of {operands:?}, {demand:?}"
            );
        }
    }

    #[test]
    fn every_narrowed_operator_gives_the_bits_that_are_read() {
        for width in 1..=4 {
            let values = || (0..1 << width).map(|value| Bits::new(width, value));
            for x in values() {
                for y in values() {
                    let pair = [x.clone(), y.clone()];
                    BINARY_OPERATORS.iter().for_each(|&(_, own)| check(own, &pair, width));
                    Predicate::ALL.iter().for_each(|&own| check(Compare(own), &pair, 1));
                    check(Concat, &pair, 2 * width);
                    for p in [false, true] {
                        check(Select, &[Bits::from_bool(p), x.clone(), y.clone()], width);
                    }
                }
                let x = [x];
                for to in width..width + 3 {
                    check(ZeroExtend, &x, to);
                    check(SignExtend, &x, to);
                }
                for low in 0..width {
                    (1..=width - low).for_each(|to| check(Extract { low }, &x, to));
                }
            }
        }
    }
}
