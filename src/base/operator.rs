//! The pure operators and their one definition, shared by folding, the interpreters and
//! the model. Results that MLIR leaves undefined are defined here.

use std::borrow::Borrow;
use std::cmp::Ordering;

use super::bits::Bits;
use super::float::FloatOperator;

/// Operands and the result have one width, unless a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// Every division by zero gives all ones, and `MIN / -1` gives MIN.
    DivU,
    DivS,
    CeilDivU,
    CeilDivS,
    FloorDivS,
    /// Both remainders by zero give the dividend.
    RemU,
    RemS,
    And,
    Or,
    Xor,
    /// Every shift by the width or more shifts all bits out.
    Shl,
    ShrU,
    ShrS,
    MinU,
    MinS,
    MaxU,
    MaxS,
    /// The result has one bit.
    Compare(Predicate),
    /// A one-bit condition, the value if it is set, and the value if it is not.
    Select,
    /// The result is at least as wide as the operand.
    ZeroExtend,
    SignExtend,
    /// The operand's bits from `low` up, all within the operand. With `low` 0, a truncation.
    Extract {
        low: u32,
    },
    /// Any number of operands; the first takes the most significant bits.
    Concat,
    /// Has its own widths. It becomes integer operators before a pipeline is scheduled.
    Float(FloatOperator),
}

/// Declares a pattern for a group of operators. With these a match names every operator in a few
/// arms, and the compiler lists it when one is added.
macro_rules! group {
    ($name:ident: $($operator:ident $({ $rest:tt })?)|+) => {
        macro_rules! $name {
            () => { $($crate::base::operator::Operator::$operator $({ $rest })?)|+ };
        }
        pub(crate) use $name;
    };
}
group!(division: DivU | DivS | CeilDivU | CeilDivS | FloorDivS | RemU | RemS);
group!(bitwise: And | Or | Xor);
group!(shift: Shl | ShrU | ShrS);
group!(extremum: MinU | MinS | MaxU | MaxS);
group!(wiring: ZeroExtend | SignExtend | Extract { .. } | Concat);
group!(binary: Add | Sub | Mul | DivU | DivS | CeilDivU | CeilDivS | FloorDivS | RemU | RemS
    | And | Or | Xor | Shl | ShrU | ShrS | MinU | MinS | MaxU | MaxS);

/// In the order of MLIR's `arith.cmpi` predicate numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Predicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// The operators that take two operands of the result's width, by their names in `arith`.
pub const BINARY_OPERATORS: [(&str, Operator); 20] = [
    ("addi", Operator::Add),
    ("subi", Operator::Sub),
    ("muli", Operator::Mul),
    ("divui", Operator::DivU),
    ("divsi", Operator::DivS),
    ("ceildivui", Operator::CeilDivU),
    ("ceildivsi", Operator::CeilDivS),
    ("floordivsi", Operator::FloorDivS),
    ("remui", Operator::RemU),
    ("remsi", Operator::RemS),
    ("andi", Operator::And),
    ("ori", Operator::Or),
    ("xori", Operator::Xor),
    ("shli", Operator::Shl),
    ("shrui", Operator::ShrU),
    ("shrsi", Operator::ShrS),
    ("minui", Operator::MinU),
    ("minsi", Operator::MinS),
    ("maxui", Operator::MaxU),
    ("maxsi", Operator::MaxS),
];

impl Operator {
    /// The name without its dialect.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compare(_) => "cmpi",
            Self::Select => "select",
            Self::ZeroExtend => "extui",
            Self::SignExtend => "extsi",
            Self::Extract { low: 0 } => "trunci",
            Self::Extract { .. } => "extract",
            Self::Concat => "concat",
            Self::Float(operator) => operator.name(),
            binary!() => BINARY_OPERATORS
                .iter()
                .find_map(|&(name, operator)| (operator == self).then_some(name))
                .expect("every binary operator is in the table"),
        }
    }

    /// These are associative too, and the identities regroup them.
    pub fn is_commutative(self) -> bool {
        use Operator::*;
        matches!(self, Add | Mul | And | Or | Xor | MinU | MinS | MaxU | MaxS)
            || matches!(self, Compare(Predicate::Eq | Predicate::Ne))
    }

    pub fn is_division(self) -> bool {
        matches!(self, division!())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether it may become a loop, which had better be skipped where its result is not needed.
    pub fn may_iterate(self) -> bool {
        self.is_division() || matches!(self, Self::Float(operator) if operator.op.may_iterate())
    }

    /// Whether the operator only renames bits, and so costs no logic.
    pub fn is_wiring(self) -> bool {
        matches!(self, wiring!())
    }

    /// The result, of `width` bits.
    pub fn eval(self, operands: &[impl Borrow<Bits>], width: u32) -> Bits {
        let a = || operands[0].borrow();
        let b = || operands[1].borrow();
        let amount = || b().to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
        let pick = |first: bool| if first { a().clone() } else { b().clone() };
        match self {
            Self::Add => a().add(b()),
            Self::Sub => a().sub(b()),
            Self::Mul => a().mul(b()),
            Self::DivU => a().div(b()),
            Self::DivS => signed_quotient(a(), b(), |_| false),
            Self::CeilDivU => quotient(a(), b(), true),
            Self::CeilDivS => signed_quotient(a(), b(), |negative| !negative),
            Self::FloorDivS => signed_quotient(a(), b(), |negative| negative),
            Self::RemU => a().rem(b()),
            Self::RemS => with_sign(a().magnitude().rem(&b().magnitude()), a().is_negative()),
            Self::And => a().and(b()),
            Self::Or => a().or(b()),
            Self::Xor => a().xor(b()),
            Self::Shl => a().shl(amount()),
            Self::ShrU => a().shr(amount()),
            Self::ShrS => a().signed_shr(amount()),
            Self::MinU => pick(a().unsigned_cmp(b()).is_le()),
            Self::MinS => pick(a().signed_cmp(b()).is_le()),
            Self::MaxU => pick(a().unsigned_cmp(b()).is_ge()),
            Self::MaxS => pick(a().signed_cmp(b()).is_ge()),
            Self::Compare(predicate) => Bits::from_bool(predicate.holds(a(), b())),
            Self::Select => operands[if a().is_zero() { 2 } else { 1 }].borrow().clone(),
            Self::ZeroExtend => a().resize(width),
            Self::SignExtend => a().sign_resize(width),
            Self::Extract { low } => a().extract(low, width),
            Self::Concat => operands.iter().fold(Bits::NONE, |high, low| high.concat(low.borrow())),
            Self::Float(operator) => operator.eval(operands, width),
        }
    }
}

fn quotient(dividend: &Bits, divisor: &Bits, round_up: bool) -> Bits {
    let rounds = round_up && !divisor.is_zero() && !dividend.rem(divisor).is_zero();
    dividend.div(divisor).add(&Bits::new(dividend.width(), rounds.into()))
}

/// `away_from_zero` is told whether the exact quotient is negative.
fn signed_quotient(dividend: &Bits, divisor: &Bits, away_from_zero: fn(bool) -> bool) -> Bits {
    if divisor.is_zero() {
        return Bits::ones(dividend.width());
    }
    let negative = dividend.is_negative() != divisor.is_negative();
    let magnitude = quotient(&dividend.magnitude(), &divisor.magnitude(), away_from_zero(negative));
    with_sign(magnitude, negative)
}

fn with_sign(magnitude: Bits, negative: bool) -> Bits {
    if negative { magnitude.neg() } else { magnitude }
}

impl Predicate {
    pub const ALL: [Predicate; 10] = {
        use Predicate::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
    };

    pub fn name(self) -> &'static str {
        ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"][self as usize]
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The predicate that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The same relation on unsigned numbers.
    pub fn unsigned(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][self as usize]
    }

    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    pub fn holds(self, a: &Bits, b: &Bits) -> bool {
        self.accepts(if self.is_signed() { a.signed_cmp(b) } else { a.unsigned_cmp(b) })
    }
}
