//! The integer ops of `index`, `math` and `comb`, most of which take several operators.

use super::{Action, MicroOp, Result, Steps, Typed, apply, step};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::{BINARY_OPERATORS, Operator, Predicate};
use crate::base::types::{INDEX_WIDTH, Type};
use crate::frontend::bit_ops::balanced;
use crate::syntax::Attribute;

/// The steps of one op, as they are written. A value is its position, as in `Action::Apply`.
struct Writer<'a, 't> {
    typed: &'a Typed<'t>,
    steps: Steps,
}

pub fn steps(typed: &Typed<'_>) -> Result<Steps> {
    let (op, count) = (typed.op, typed.operands.len());
    op.expect_counts(count, 1)?;
    let (name, result) = (op.mnemonic(), &typed.results[0]);
    let mut out = Writer { typed, steps: Steps::new() };
    // The operand of an op that counts or moves its bits, which has the type `ty`.
    let unary = |ty: &Type| match &typed.operands[..] {
        [operand @ Type::Int(_)] if ty == result => Ok(operand.width()),
        [Type::Index] if ty == result && op.dialect() == "math" => Ok(INDEX_WIDTH),
        _ => Err(op.error("needs one integer operand, and a result that fits it")),
    };
    let same = typed.operands.first().unwrap_or(result);
    let last = match name {
        "sizeof" if count == 0 && *result == Type::Index => {
            out.constant(Type::Index, INDEX_WIDTH.into())
        }
        "cmp" => {
            let named = |attribute: &Attribute| {
                let Attribute::Opaque(text) = attribute else { return None };
                let name = text.strip_suffix('>')?.rsplit([' ', '<']).next()?;
                Predicate::ALL.into_iter().find(|predicate| predicate.name() == name)
            };
            return apply(typed, Operator::Compare(op.required("pred", named)?));
        }
        "icmp" => {
            // Without X and Z, `ceq` and `weq` are `eq`, and `cne` and `wne` are `ne`.
            let known = |number: &Attribute| match number.as_usize()? {
                number @ 10..14 => Some(Predicate::ALL[number % 2]),
                number => Predicate::ALL.get(number).copied(),
            };
            return apply(typed, Operator::Compare(op.required("predicate", known)?));
        }
        "mux" => return apply(typed, Operator::Select),
        "absi" => unary(same).map(|_| out.magnitude())?,
        "ctpop" => unary(same).map(|width| out.count_ones(width))?,
        "ctlz" | "cttz" => unary(same).map(|width| out.count_zeros(width, name == "ctlz"))?,
        "ipowi" => apply(typed, Operator::Mul).map(|_| out.power())?,
        "parity" => {
            let bits = unary(&Type::BOOL).map(|width| out.bits(0, width))?;
            balanced(bits, |a, b| out.binary(Operator::Xor, a, b))
        }
        "reverse" => {
            let bits = unary(same).map(|width| out.bits(0, width))?;
            out.push(Operator::Concat, &bits, result.clone())
        }
        "replicate" => {
            let copies = unary(result).map(|width| (result.width() / width).max(1) as usize)?;
            Operator::Concat.check(&vec![same; copies], result).map_err(|why| op.error(why))?;
            out.push(Operator::Concat, &vec![0; copies], result.clone())
        }
        "truth_table" => out.truth_table()?,
        _ => {
            let operator = binary_operator(name).ok_or_else(|| op.unsupported())?;
            let is_variadic =
                op.dialect() == "comb" && matches!(name, "add" | "mul" | "and" | "or" | "xor");
            if !is_variadic || count == 0 {
                return apply(typed, operator);
            }
            for operand in &typed.operands {
                operator.check(&[operand; 2], result).map_err(|why| op.error(why))?;
            }
            balanced((0..count).collect(), |a, b| out.binary(operator, a, b))
        }
    };
    Ok(out.finish(last))
}

/// `index` and `comb` spell `divsi` as `divs`, and `comb` spells `remsi` as `mods`.
fn binary_operator(name: &str) -> Option<Operator> {
    let name = name.replace("mod", "rem") + "i";
    BINARY_OPERATORS.iter().find(|(known, _)| *known == name).map(|&(_, operator)| operator)
}

impl Writer<'_, '_> {
    fn ty(&self, value: usize) -> Type {
        match value.checked_sub(self.typed.operands.len()) {
            Some(step) => self.steps[step].ty.clone(),
            None => self.typed.operands[value].clone(),
        }
    }

    fn last(&self) -> usize {
        self.typed.operands.len() + self.steps.len() - 1
    }

    /// Makes `value` the last step, with the result's type.
    fn finish(mut self, value: usize) -> Steps {
        let result = self.typed.results[0].clone();
        if self.steps.is_empty() || value != self.last() || self.ty(value) != result {
            self.push(Operator::ZeroExtend, &[value], result);
        }
        self.steps
    }

    fn push(&mut self, operator: Operator, operands: &[usize], ty: Type) -> usize {
        self.steps.push(step(operator, operands, ty));
        self.last()
    }

    fn constant(&mut self, ty: Type, value: i64) -> usize {
        self.steps
            .push(MicroOp { action: Action::Constant(Bits::from_i64(ty.width(), value)), ty });
        self.last()
    }

    fn binary(&mut self, operator: Operator, a: usize, b: usize) -> usize {
        self.push(operator, &[a, b], self.ty(a))
    }

    fn select(&mut self, condition: usize, if_set: usize, otherwise: usize) -> usize {
        self.push(Operator::Select, &[condition, if_set, otherwise], self.ty(if_set))
    }

    fn bit(&mut self, value: usize, low: u32) -> usize {
        self.push(Operator::Extract { low }, &[value], Type::BOOL)
    }

    /// The least significant first.
    fn bits(&mut self, value: usize, width: u32) -> Vec<usize> {
        (0..width).map(|low| self.bit(value, low)).collect()
    }

    fn magnitude(&mut self) -> usize {
        let (sign, zero) = (self.bit(0, self.ty(0).width() - 1), self.constant(self.ty(0), 0));
        let negated = self.binary(Operator::Sub, zero, 0);
        self.select(sign, negated, 0)
    }

    fn count_ones(&mut self, width: u32) -> usize {
        balanced(self.bits(0, width), |a, b| {
            let ty = Type::Int((self.ty(a).width() + 1).min(width));
            let [a, b] = [a, b].map(|count| self.push(Operator::ZeroExtend, &[count], ty.clone()));
            self.binary(Operator::Add, a, b)
        })
    }

    /// A priority encoder, as a tree.
    fn count_zeros(&mut self, width: u32, from_top: bool) -> usize {
        let (mut bits, ty) = (self.bits(0, width), Type::Int(bits_to_count(u64::from(width) + 1)));
        if from_top {
            bits.reverse();
        }
        let candidates =
            bits.into_iter().zip(0..).map(|(bit, at)| (bit, self.constant(ty.clone(), at)));
        let (found, position) = balanced(candidates.collect(), |first, second| {
            (self.binary(Operator::Or, first.0, second.0), self.select(first.0, first.1, second.1))
        });
        let all = self.constant(ty, width.into());
        self.select(found, position, all)
    }

    /// By squaring. With a negative exponent, only 1 and -1 give anything but zero.
    fn power(&mut self) -> usize {
        let ty = self.ty(0);
        let [zero, one, minus_one] = [0, 1, -1].map(|value| self.constant(ty.clone(), value));
        let bits = self.bits(1, ty.width());
        let (mut square, mut factors) = (0, vec![one]);
        for (position, &bit) in bits[..bits.len() - 1].iter().enumerate() {
            square =
                if position == 0 { square } else { self.binary(Operator::Mul, square, square) };
            factors.push(self.select(bit, square, one));
        }
        let power = balanced(factors, |a, b| self.binary(Operator::Mul, a, b));
        let [is_one, is_minus_one] = [one, minus_one]
            .map(|unit| self.push(Operator::Compare(Predicate::Eq), &[0, unit], Type::BOOL));
        let is_unit = self.binary(Operator::Or, is_one, is_minus_one);
        let of_unit = self.select(bits[0], 0, one);
        let reciprocal = self.select(is_unit, of_unit, zero);
        self.select(bits[bits.len() - 1], reciprocal, power)
    }

    /// The first operand is the most significant bit of the position in the table.
    fn truth_table(&mut self) -> Result<usize> {
        let Typed { op, operands, results } = self.typed;
        let table = op.required("lookupTable", Attribute::as_numbers)?;
        if operands.iter().chain(results).any(|ty| *ty != Type::BOOL)
            || !table.len().is_power_of_two()
            || table.len().ilog2() as usize != operands.len()
        {
            return Err(op.error("needs `i1` values, and an entry for each of their combinations"));
        }
        let mut level =
            Vec::from_iter(table.into_iter().map(|entry| self.constant(Type::BOOL, entry)));
        for operand in (0..operands.len()).rev() {
            level = level.chunks(2).map(|pair| self.select(operand, pair[1], pair[0])).collect();
        }
        Ok(level[0])
    }
}
