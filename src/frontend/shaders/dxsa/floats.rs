//! The floating-point instructions. A single takes one lane, and a double two, the low half first.

use super::counted_items;
use super::registers::Registers;
use crate::base::float::{Elementary, FloatOp, Format, Relation, Rounding};
use crate::base::operator::Predicate;
use crate::frontend::bit_ops::test;
use crate::frontend::float_ops::Floats;
use crate::frontend::shaders::Result;
use crate::frontend::shaders::storage::WORD;
use crate::kernel::ir::Value;
use crate::syntax::Operation;
use crate::syntax::dxsa::{Item, Register};

/// What a source or a destination holds.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    Integer,
    Single,
    Double,
}

/// What an instruction makes of one element of each source.
#[derive(Clone, Copy)]
enum Rule {
    Op(FloatOp),
    Move,
    /// Its first source is an integer.
    Choose,
    /// Rounded twice.
    MultiplyAdd,
    Reciprocal,
    Fraction,
    /// For two destinations.
    SineAndCosine,
    /// Of so many lanes, for every lane of the destination.
    Dot(usize),
    FromHalf,
    ToHalf,
}

pub struct Instruction {
    rule: Rule,
    from: Data,
    to: Data,
    saturates: bool,
}

impl Instruction {
    /// A plain `mov` or `movc` is one only where a source has a modifier.
    pub fn of(op: &Operation) -> Option<Self> {
        let is_modified =
            |item: &Item| matches!(item, Item::Register(r) if r.negated || r.absolute);
        let name = op.mnemonic();
        if matches!(name, "mov" | "movc") && !crate::syntax::dxsa::items(op).iter().any(is_modified)
        {
            return None;
        }
        let plain = name.strip_suffix("_sat");
        let (rule, from, to) = rule(plain.unwrap_or(name))?;
        (plain.is_none() || to != Data::Integer).then_some(Self {
            rule,
            from,
            to,
            saturates: plain.is_some(),
        })
    }

    /// The numbers of destinations and of sources.
    fn counts(&self) -> (usize, usize) {
        match self.rule {
            Rule::Op(op) => (1, op.arity()),
            Rule::Move | Rule::Reciprocal | Rule::Fraction | Rule::FromHalf | Rule::ToHalf => {
                (1, 1)
            }
            Rule::Dot(_) => (1, 2),
            Rule::Choose | Rule::MultiplyAdd => (1, 3),
            Rule::SineAndCosine => (2, 1),
        }
    }

    /// Reads every source and index before it writes anything.
    pub fn lower(&self, registers: &mut Registers<'_>, op: &Operation) -> Result<()> {
        let (destinations, sources) = self.counts();
        let (destinations, sources) =
            counted_items(op, destinations + sources)?.split_at(destinations);
        let mut writes = Vec::new();
        for (which, destination) in destinations.iter().enumerate() {
            let (location, lanes) = registers.destination(destination)?;
            let written = self.elements(op, &lanes)?;
            let read: Vec<usize> = match self.rule {
                Rule::Dot(count) => (0..count).collect(),
                _ => written.iter().map(|&(element, _)| element).collect(),
            };
            let mut operands = Vec::new();
            for (position, source) in sources.iter().enumerate() {
                let is_condition = position == 0 && matches!(self.rule, Rule::Choose);
                let data = if is_condition { Data::Integer } else { self.from };
                operands.push(read_source(registers, source, data, &read)?);
            }
            registers.builder.span = op.span;
            let mut halves = Vec::new();
            for (position, (_, lanes)) in written.into_iter().enumerate() {
                let value = self.result(registers, &operands, position, which);
                let half = |(&lane, low)| (lane, registers.builder.extract(value, low, WORD));
                halves.extend(lanes.iter().zip([0, WORD]).map(half));
            }
            writes.push((location, halves));
        }
        for (location, halves) in writes {
            halves.into_iter().for_each(|(lane, value)| registers.write(&location, lane, value));
        }
        Ok(())
    }

    /// Each element of the sources that is computed, with the lanes that its result takes.
    fn elements<'l>(
        &self,
        op: &Operation,
        lanes: &'l [usize],
    ) -> Result<Vec<(usize, &'l [usize])>> {
        match (self.from, self.to) {
            (_, Data::Double) if matches!(lanes, [] | [0, 1] | [2, 3] | [0, 1, 2, 3]) => {
                Ok(lanes.chunks(2).map(|pair| (pair[0] / 2, pair)).collect())
            }
            (_, Data::Double) => Err(op.error("writes doubles, so its mask is xy, zw or xyzw")),
            (Data::Double, _) if lanes.len() <= 2 => Ok(lanes.chunks(1).enumerate().collect()),
            (Data::Double, _) => {
                Err(op.error("reads doubles, so its mask has one or two components"))
            }
            _ => Ok(lanes.chunks(1).map(|lane| (lane[0], lane)).collect()),
        }
    }

    /// For the element at `position` of each of `operands`, and the destination `which`.
    fn result(
        &self,
        registers: &mut Registers<'_>,
        operands: &[Vec<Value>],
        position: usize,
        which: usize,
    ) -> Value {
        let format = self.from.format().or(self.to.format()).unwrap_or(Format::F32);
        let floats = &mut Floats { builder: &mut registers.builder, format };
        let own = Vec::from_iter(operands.iter().map(|all| all[position % all.len()]));
        let value = match self.rule {
            Rule::Op(op) => floats.apply_to_width(op, &own, WORD),
            Rule::Move => own[0],
            Rule::Choose => {
                let is_set = test(floats.builder, own[0], Predicate::Ne, 0);
                floats.builder.select(is_set, own[1], own[2])
            }
            Rule::MultiplyAdd => {
                let product = floats.apply(FloatOp::Mul, &own[..2]);
                floats.apply(FloatOp::Add, &[product, own[2]])
            }
            Rule::Reciprocal => {
                let one = floats.number(1.0);
                floats.apply(FloatOp::Div, &[one, own[0]])
            }
            Rule::Fraction => floats.fraction(own[0]),
            Rule::SineAndCosine => {
                floats.apply(FloatOp::Elementary([Elementary::Sin, Elementary::Cos][which]), &own)
            }
            Rule::Dot(_) => floats.dot(&operands[0], &operands[1]),
            Rule::FromHalf => {
                let half = floats.builder.extract(own[0], 0, Format::F16.width());
                floats.format = Format::F16;
                floats.apply(FloatOp::Convert(Format::F32, Rounding::NearestEven), &[half])
            }
            Rule::ToHalf => {
                let half = floats.apply(FloatOp::Convert(Format::F16, Rounding::TowardZero), &own);
                floats.builder.resize(half, WORD)
            }
        };
        match self.to.format() {
            Some(format) if self.saturates => {
                floats.format = format;
                let (zero, one) = (floats.number(0.0), floats.number(1.0));
                floats.clamp(value, zero, one)
            }
            Some(_) => value,
            // A comparison gives all ones.
            None => floats.builder.sign_resize(value, WORD),
        }
    }
}

impl Data {
    fn format(self) -> Option<Format> {
        match self {
            Self::Integer => None,
            Self::Single => Some(Format::F32),
            Self::Double => Some(Format::F64),
        }
    }
}

/// On floats, `-` and `|...|` change the sign bit.
fn read_source(
    registers: &mut Registers<'_>,
    item: &Item,
    data: Data,
    elements: &[usize],
) -> Result<Vec<Value>> {
    let Some(format) = data.format() else { return registers.source(item, elements) };
    let (plain, modifiers) = match item {
        Item::Register(register) => (
            Item::Register(Register { negated: false, absolute: false, ..register.clone() }),
            [(register.absolute, FloatOp::Abs), (register.negated, FloatOp::Neg)],
        ),
        _ => (item.clone(), [(false, FloatOp::Abs); 2]),
    };
    let words = (format.width() / WORD) as usize;
    let lanes = elements.iter().flat_map(|element| (element * words..(element + 1) * words).rev());
    let lanes = registers.source(&plain, &Vec::from_iter(lanes))?;
    let floats = &mut Floats { builder: &mut registers.builder, format };
    let modified = |halves: &[Value]| {
        let (given, value) =
            (modifiers.iter().filter(|(is_given, _)| *is_given), floats.builder.concat(halves));
        given.fold(value, |value, &(_, op)| floats.apply(op, &[value]))
    };
    Ok(lanes.chunks(words).map(modified).collect())
}

/// With what its sources and its destinations hold.
fn rule(name: &str) -> Option<(Rule, Data, Data)> {
    use Data::*;
    use FloatOp::{Convert, FromInteger, Round, ToInteger};
    use Rule::*;
    let on_singles = |rule| (rule, Single, Single);
    Some(match name {
        "mad" => on_singles(MultiplyAdd),
        "frc" => on_singles(Fraction),
        "sincos" => on_singles(SineAndCosine),
        "dp2" => on_singles(Dot(2)),
        "dp3" => on_singles(Dot(3)),
        "dp4" => on_singles(Dot(4)),
        "sqrt" => on_singles(Op(FloatOp::Sqrt)),
        "rsq" => on_singles(Op(FloatOp::Rsqrt)),
        "exp" => on_singles(Op(FloatOp::Elementary(Elementary::Exp2))),
        "log" => on_singles(Op(FloatOp::Elementary(Elementary::Log2))),
        "round_ne" => on_singles(Op(Round(Rounding::NearestEven))),
        "round_ni" => on_singles(Op(Round(Rounding::Down))),
        "round_pi" => on_singles(Op(Round(Rounding::Up))),
        "round_z" => on_singles(Op(Round(Rounding::TowardZero))),
        "dfma" => (Op(FloatOp::Fma), Double, Double),
        "itof" | "utof" => (Op(FromInteger { signed: name == "itof" }), Integer, Single),
        "itod" | "utod" => (Op(FromInteger { signed: name == "itod" }), Integer, Double),
        "ftoi" | "ftou" => (Op(ToInteger { signed: name == "ftoi" }), Single, Integer),
        "dtoi" | "dtou" => (Op(ToInteger { signed: name == "dtoi" }), Double, Integer),
        "ftod" => (Op(Convert(Format::F64, Rounding::NearestEven)), Single, Double),
        "dtof" => (Op(Convert(Format::F32, Rounding::NearestEven)), Double, Single),
        "f16tof32" => (FromHalf, Integer, Single),
        "f32tof16" => (ToHalf, Single, Integer),
        _ => on_either(name, Single).or_else(|| on_either(name.strip_prefix('d')?, Double))?,
    })
}

/// The instructions that take doubles with a `d` before their name.
fn on_either(name: &str, data: Data) -> Option<(Rule, Data, Data)> {
    let compare = |relation| Some((Rule::Op(FloatOp::Compare(relation)), data, Data::Integer));
    let rule = match name {
        "mov" => Rule::Move,
        "movc" => Rule::Choose,
        "rcp" => Rule::Reciprocal,
        "add" => Rule::Op(FloatOp::Add),
        "mul" => Rule::Op(FloatOp::Mul),
        "div" => Rule::Op(FloatOp::Div),
        "min" => Rule::Op(FloatOp::MinNum),
        "max" => Rule::Op(FloatOp::MaxNum),
        "eq" => return compare(Relation::EQUAL),
        "ne" => return compare(Relation::LESS | Relation::GREATER | Relation::UNORDERED),
        "lt" => return compare(Relation::LESS),
        "ge" => return compare(Relation::GREATER | Relation::EQUAL),
        _ => return None,
    };
    Some((rule, data, data))
}
