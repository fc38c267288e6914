//! The functions without a body that only compute a value: LLVM's intrinsics, and those of `math.h`.

use crate::base::float::{Elementary, FloatOp, Rounding};
use crate::base::operator::Operator;
use crate::frontend::float_ops::Function;

/// A function of its arguments alone. Each takes vectors lane by lane, except `Reduce`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// Gives its first argument.
    Identity,
    Integer(Operator),
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    FunnelShift {
        left: bool,
    },
    /// Gives the result and whether it overflowed.
    Checked {
        operator: Operator,
        signed: bool,
    },
    Saturating {
        operator: Operator,
        signed: bool,
    },
    /// Gives -1, 0 or 1.
    Order {
        signed: bool,
    },
    /// Combines the lanes of an integer vector.
    Reduce(Operator),
    Float(FloatOp),
    /// Rounds twice, as the host does without an instruction for it.
    MultiplyAdd,
    RoundToInteger(Rounding),
    Classify,
    /// `ldexp`.
    Scale,
    Exp10,
    /// One that has no unit of its own, and is built of others.
    Composite(Function),
    /// A power whose exponent is an integer.
    IntegerPower,
}

impl Intrinsic {
    /// By the function's symbol, without the types that an intrinsic's ends in.
    pub fn find(name: &str) -> Option<Self> {
        match name.strip_prefix("llvm.") {
            Some(name) => integer(name).or_else(|| float(name)),
            None if matches!(name, "abs" | "labs" | "llabs") => Some(Self::Abs),
            None => of_math_h(name).or_else(|| of_math_h(name.strip_suffix('f')?)),
        }
    }
}

fn integer(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    let binary = |name: &str| match name {
        "add" => Some(Operator::Add),
        "sub" => Some(Operator::Sub),
        "mul" => Some(Operator::Mul),
        "and" => Some(Operator::And),
        "or" => Some(Operator::Or),
        "xor" => Some(Operator::Xor),
        "smax" => Some(Operator::MaxS),
        "smin" => Some(Operator::MinS),
        "umax" => Some(Operator::MaxU),
        "umin" => Some(Operator::MinU),
        _ => None,
    };
    let signed = name.starts_with('s');
    let arithmetic = || binary(name.get(1..4)?);
    Some(match name {
        "expect" | "expect.with.probability" | "threadlocal.address" | "annotation" => Identity,
        "ptr.annotation" | "launder.invariant.group" | "strip.invariant.group" => Identity,
        "smax" | "smin" | "umax" | "umin" => Integer(binary(name)?),
        "ptrmask" => Integer(Operator::And),
        "abs" => Abs,
        "ctpop" => CountOnes,
        "ctlz" => LeadingZeros,
        "cttz" => TrailingZeros,
        "bswap" => SwapBytes,
        "bitreverse" => ReverseBits,
        "fshl" | "fshr" => FunnelShift { left: name == "fshl" },
        "scmp" | "ucmp" => Order { signed },
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
            Saturating { operator: arithmetic()?, signed }
        }
        _ if name.ends_with(".with.overflow") => Checked { operator: arithmetic()?, signed },
        _ => Reduce(binary(name.strip_prefix("vector.reduce.")?)?),
    })
}

fn float(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match name {
        "minnum" | "minimumnum" => Float(FloatOp::MinNum),
        "maxnum" | "maximumnum" => Float(FloatOp::MaxNum),
        "minimum" => Float(FloatOp::Minimum),
        "maximum" => Float(FloatOp::Maximum),
        "fptosi.sat" | "fptoui.sat" => Float(FloatOp::ToInteger { signed: name == "fptosi.sat" }),
        "fmuladd" => MultiplyAdd,
        "is.fpclass" => Classify,
        "powi" => IntegerPower,
        _ => return of_math_h(name),
    })
}

/// By the name of its form for `double`, which LLVM's intrinsic shares.
fn of_math_h(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    let elementary = |function: Elementary| Float(FloatOp::Elementary(function));
    Some(match name {
        "fabs" => Float(FloatOp::Abs),
        "copysign" => Float(FloatOp::CopySign),
        "sqrt" => Float(FloatOp::Sqrt),
        "fma" => Float(FloatOp::Fma),
        "fmod" => Float(FloatOp::Rem),
        "fmin" => Float(FloatOp::MinNum),
        "fmax" => Float(FloatOp::MaxNum),
        "floor" => Float(FloatOp::Round(Rounding::Down)),
        "ceil" => Float(FloatOp::Round(Rounding::Up)),
        "trunc" => Float(FloatOp::Round(Rounding::TowardZero)),
        "round" => Float(FloatOp::Round(Rounding::NearestAway)),
        "rint" | "nearbyint" | "roundeven" => Float(FloatOp::Round(Rounding::NearestEven)),
        "lround" | "llround" => RoundToInteger(Rounding::NearestAway),
        "lrint" | "llrint" => RoundToInteger(Rounding::NearestEven),
        "exp" => elementary(Elementary::Exp),
        "exp2" => elementary(Elementary::Exp2),
        "log" => elementary(Elementary::Log),
        "log2" => elementary(Elementary::Log2),
        "sin" => elementary(Elementary::Sin),
        "cos" => elementary(Elementary::Cos),
        "tanh" => elementary(Elementary::Tanh),
        "pow" => elementary(Elementary::Pow),
        "ldexp" | "scalbn" => Scale,
        "exp10" => Exp10,
        _ => Composite(Function::of_math_h(name)?),
    })
}
