//! SystemVerilog expressions whose every width is explicit.

use std::fmt::{self, Display};
use std::ops::Range;

use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::limits::INTEGER_WIDTH;
use crate::base::operator::{Operator, Predicate};

/// Longer literals are cut into pieces, since scanners limit the length of a token.
const LITERAL_BITS: u32 = 256;
/// Verilator warns of a longer replication.
const REPLICATION_BITS: u32 = 8192;

/// An operand.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    Wire {
        name: &'a str,
        width: u32,
    },
    /// A wire that a lint tool may prove to be all zeros or all ones.
    MaybeExtreme {
        name: &'a str,
        width: u32,
    },
    Constant(Bits),
}

impl Value<'_> {
    pub fn width(&self) -> u32 {
        match self {
            Self::Wire { width, .. } | Self::MaybeExtreme { width, .. } => *width,
            Self::Constant(bits) => bits.width(),
        }
    }

    /// The bits in a range that is not empty.
    pub fn slice(&self, bits: Range<u32>) -> String {
        let width = bits.end - bits.start;
        match self {
            Self::Constant(value) => literal(&value.extract(bits.start, width)),
            _ if width == self.width() => self.to_string(),
            _ if width == 1 => format!("{self}[{}]", bits.start),
            _ => format!("{self}[{}:{}]", bits.end - 1, bits.start),
        }
    }

    /// Truncated or zero-extended to at least one bit.
    pub fn resized(&self, width: u32) -> String {
        match self.width() {
            0 => zeros(width),
            own if own >= width => self.slice(0..width),
            own => format!("{{{}, {self}}}", zeros(width - own)),
        }
    }

    fn sign_extended(&self, width: u32) -> String {
        let sign = self.slice(self.width() - 1..self.width());
        match width - self.width() {
            0 => self.to_string(),
            more @ ..=REPLICATION_BITS => format!("{{{{{more}{{{sign}}}}}, {self}}}"),
            more => format!("{{{sign} ? ~{0} : {0}, {self}}}", zeros(more)),
        }
    }

    fn may_be(&self, extreme: fn(&Bits) -> bool) -> bool {
        match self {
            Self::Wire { .. } => false,
            Self::MaybeExtreme { .. } => true,
            Self::Constant(bits) => extreme(bits),
        }
    }
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wire { name, .. } | Self::MaybeExtreme { name, .. } => f.write_str(name),
            Self::Constant(bits) => f.write_str(&literal(bits)),
        }
    }
}

pub fn zeros(width: u32) -> String {
    literal(&Bits::zero(width))
}

pub fn literal(value: &Bits) -> String {
    let width = value.width();
    let pieces = |most: u32| {
        let lows = (0..width).step_by(most as usize).rev();
        concat(lows.map(|low| literal(&value.extract(low, most.min(width - low)))))
    };
    match value.significant_bits() {
        _ if width == 1 => format!("1'b{value}"),
        _ if width > INTEGER_WIDTH => pieces(INTEGER_WIDTH),
        ..=16 => format!("{width}'d{value}"),
        17..=LITERAL_BITS => format!("{width}'h{value:x}"),
        _ => pieces(LITERAL_BITS),
    }
}

/// One or more parts, the first in the high bits.
pub fn concat(parts: impl IntoIterator<Item = impl ToString>) -> String {
    let mut parts: Vec<String> = parts.into_iter().map(|part| part.to_string()).collect();
    if parts.len() == 1 { parts.remove(0) } else { format!("{{{}}}", parts.join(", ")) }
}

/// A balanced tree that picks one of `options`. Each node splits at a multiple of a power of two:
/// `condition(split)` is asked for the signal that is set when the pick is `split` or later.
pub fn pick(options: &[impl Display], condition: &impl Fn(usize) -> String) -> String {
    fn subtree(
        options: &[impl Display],
        first: usize,
        condition: &impl Fn(usize) -> String,
    ) -> String {
        if let [only] = options {
            return only.to_string();
        }
        let half = options.len().next_power_of_two() / 2;
        let side = |options: &[_], first| match subtree(options, first, condition) {
            tree if options.len() > 1 => format!("({tree})"),
            leaf => leaf,
        };
        let (early, late) = (side(&options[..half], first), side(&options[half..], first + half));
        format!("{} ? {late} : {early}", condition(first + half))
    }
    subtree(options, 0, condition)
}

/// The option at position `index`.
pub fn pick_by_index(options: &[impl Display], index: &Value) -> String {
    pick(options, &|split| match split.trailing_zeros() {
        bit if bit < index.width() => index.slice(bit..bit + 1),
        _ => zeros(1),
    })
}

/// How an operator is written.
pub enum Form {
    Expression(String),
    /// An instance of the divider cell with these parameters.
    Divider {
        signed: bool,
        remainder: bool,
        rounding: i32,
    },
}

/// Every bit of every operand is read, except by `Extract`.
pub fn form(operator: Operator, operands: &[Value], width: u32) -> Form {
    use Operator::*;
    let (a, b) = (&operands[0], &operands[operands.len().min(2) - 1]);
    let divider = |signed, remainder, rounding| Form::Divider { signed, remainder, rounding };
    let extreme = |predicate| format!("{} ? {a} : {b}", comparison(predicate, a, b));
    Form::Expression(match operator {
        Add => format!("{a} + {b}"),
        Sub => format!("{a} - {b}"),
        // The bits are the same either way, but synthesis then drops sign extensions as well.
        Mul if width <= u64::BITS => format!("$signed({a}) * $signed({b})"),
        Mul => format!("{a} * {b}"),
        DivU => return divider(false, false, 0),
        DivS => return divider(true, false, 0),
        CeilDivU => return divider(false, false, 1),
        CeilDivS => return divider(true, false, 1),
        FloorDivS => return divider(true, false, -1),
        RemU => return divider(false, true, 0),
        RemS => return divider(true, true, 0),
        And => format!("{a} & {b}"),
        Or => format!("{a} | {b}"),
        Xor if negates(a, b) => format!("~{a}"),
        Xor => format!("{a} ^ {b}"),
        Shl => logical_shift(a, "<<", b),
        ShrU => logical_shift(a, ">>", b),
        ShrS => arithmetic_shift(a, b),
        MinU => extreme(Predicate::Ult),
        MinS => extreme(Predicate::Slt),
        MaxU => extreme(Predicate::Ugt),
        MaxS => extreme(Predicate::Sgt),
        Compare(predicate) => comparison(predicate, a, b),
        Select => format!("{a} ? {b} : {}", operands[2]),
        ZeroExtend => a.resized(width),
        SignExtend => a.sign_extended(width),
        Extract { low } => a.slice(low..low + width),
        Float(_) => unreachable!("`lower-floats` leaves only integer operators"),
        Concat => concat(operands.iter().filter(|operand| operand.width() > 0)),
    })
}

/// Whether `a ^ b` is written `~a`. One negation cannot follow another.
pub fn negates(a: &Value, b: &Value) -> bool {
    matches!(b, Value::Constant(bits) if bits.is_ones()) && !a.to_string().starts_with('~')
}

fn comparison(predicate: Predicate, a: &Value, b: &Value) -> String {
    use Predicate::*;
    let symbol = match predicate {
        Eq => "==",
        Ne => "!=",
        Slt | Ult => "<",
        Sle | Ule => "<=",
        Sgt | Ugt => ">",
        Sge | Uge => ">=",
    };
    // Verilator warns of an unsigned comparison that a constant decides, and never of a signed one.
    let decided = match predicate {
        Ult | Uge => b.may_be(Bits::is_zero) || a.may_be(Bits::is_ones),
        Ugt | Ule => a.may_be(Bits::is_zero) || b.may_be(Bits::is_ones),
        Eq | Ne | Slt | Sle | Sgt | Sge => false,
    };
    if predicate.is_signed() {
        format!("$signed({a}) {symbol} $signed({b})")
    } else if decided {
        format!("$signed({{1'b0, {a}}}) {symbol} $signed({{1'b0, {b}}})")
    } else {
        format!("{a} {symbol} {b}")
    }
}

/// The low bits of a shift amount, and the test for any other being set. Simulators mishandle wide
/// amounts, so a shift sees only the low bits.
fn split_amount(amount: &Value) -> (String, Option<String>) {
    let width = amount.width();
    if let Value::Constant(bits) = amount {
        return (bits.to_u64().map_or(width.into(), |n| n.min(width.into())).to_string(), None);
    }
    let low = bits_to_count(width.into()).max(1);
    (amount.slice(0..low), (low < width).then(|| format!("|{}", amount.slice(low..width))))
}

fn logical_shift(value: &Value, symbol: &str, amount: &Value) -> String {
    match split_amount(amount) {
        (low, None) => format!("{value} {symbol} {low}"),
        (low, Some(large)) => {
            format!("{large} ? {} : {value} {symbol} {low}", zeros(value.width()))
        }
    }
}

fn arithmetic_shift(value: &Value, amount: &Value) -> String {
    let most = literal(&Bits::ones(bits_to_count(value.width().into())));
    match split_amount(amount) {
        (low, None) => format!("$signed({value}) >>> {low}"),
        (low, Some(large)) => format!("$signed({value}) >>> ({large} ? {most} : {low})"),
    }
}
