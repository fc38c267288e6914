//! The instructions that compute, load and store.

use super::lanes::mask;
use super::registers::{ADDRESS, Location, Registers};
use super::{counted_items, floats};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{self, Field, test, with_number};
use crate::frontend::shaders::Result;
use crate::frontend::shaders::storage::WORD;
use crate::kernel::ir::{Builder, Value};
use crate::syntax::Operation;
use crate::syntax::dxsa::{Item, Register};

/// What an instruction does to one lane of its sources.
#[derive(Clone, Copy)]
enum Rule {
    Unary(fn(&mut Builder, Value) -> Value),
    Binary(Operator),
    Shift(Operator),
    Compare(Predicate),
    /// With this many sources.
    Other(usize, fn(&mut Builder, &[Value]) -> Value),
    /// The same, for two destinations.
    Pair(usize, fn(&mut Builder, &[Value]) -> [Value; 2]),
}

fn rule(name: &str) -> Option<Rule> {
    use Rule::*;
    Some(match name {
        "mov" => Unary(|_, value| value),
        "not" => Unary(bit_ops::not),
        "ineg" => Unary(bit_ops::negate),
        "countbits" => Unary(bit_ops::count_ones),
        "bfrev" => Unary(bit_ops::reverse),
        "firstbit_lo" => Unary(bit_ops::lowest_set),
        "firstbit_hi" => Unary(first_from_top),
        "firstbit_shi" => Unary(|builder, value| {
            let differing = bit_ops::unlike_sign(builder, value);
            first_from_top(builder, differing)
        }),
        "iadd" => Binary(Operator::Add),
        "imin" => Binary(Operator::MinS),
        "imax" => Binary(Operator::MaxS),
        "umin" => Binary(Operator::MinU),
        "umax" => Binary(Operator::MaxU),
        "and" => Binary(Operator::And),
        "or" => Binary(Operator::Or),
        "xor" => Binary(Operator::Xor),
        "ishl" => Shift(Operator::Shl),
        "ishr" => Shift(Operator::ShrS),
        "ushr" => Shift(Operator::ShrU),
        "ieq" => Compare(Predicate::Eq),
        "ine" => Compare(Predicate::Ne),
        "ilt" => Compare(Predicate::Slt),
        "ige" => Compare(Predicate::Sge),
        "ult" => Compare(Predicate::Ult),
        "uge" => Compare(Predicate::Uge),
        "imad" | "umad" => Other(3, |builder, s| {
            let product = builder.binary(Operator::Mul, s[0], s[1]);
            builder.binary(Operator::Add, product, s[2])
        }),
        "movc" => Other(3, |builder, s| choose(builder, s[0], s[1], s[2])),
        "ubfe" => Other(3, |builder, s| field(builder, s).unsigned(builder, s[2])),
        "ibfe" => Other(3, |builder, s| field(builder, s).signed(builder, s[2])),
        "bfi" => Other(4, |builder, s| field(builder, s).insert(builder, s[3], s[2])),
        "imul" => Pair(2, |builder, s| high_and_low(builder, Operator::SignExtend, s)),
        "umul" => Pair(2, |builder, s| high_and_low(builder, Operator::ZeroExtend, s)),
        "udiv" => Pair(2, divide),
        "uaddc" => Pair(2, |builder, s| bit_ops::add_with_carry(builder, s[0], s[1])),
        "usubb" => Pair(2, |builder, s| bit_ops::subtract_with_borrow(builder, s[0], s[1])),
        "swapc" => Pair(3, |builder, s| {
            [choose(builder, s[0], s[2], s[1]), choose(builder, s[0], s[1], s[2])]
        }),
        _ => return None,
    })
}

fn first_from_top(builder: &mut Builder, value: Value) -> Value {
    let reversed = bit_ops::reverse(builder, value);
    bit_ops::lowest_set(builder, reversed)
}

fn choose(builder: &mut Builder, condition: Value, if_set: Value, otherwise: Value) -> Value {
    let is_set = test(builder, condition, Predicate::Ne, 0);
    builder.select(is_set, if_set, otherwise)
}

/// Shift amounts, widths and offsets count modulo 32.
fn amount(builder: &mut Builder, value: Value) -> Value {
    with_number(builder, Operator::And, value, i64::from(WORD) - 1)
}

fn field(builder: &mut Builder, sources: &[Value]) -> Field {
    Field { count: amount(builder, sources[0]), offset: amount(builder, sources[1]) }
}

fn high_and_low(builder: &mut Builder, extension: Operator, sources: &[Value]) -> [Value; 2] {
    let [low, high] = bit_ops::full_product(builder, extension, sources[0], sources[1]);
    [high, low]
}

/// A divisor of zero gives all ones for the remainder too.
fn divide(builder: &mut Builder, sources: &[Value]) -> [Value; 2] {
    let [quotient, remainder] =
        [Operator::DivU, Operator::RemU].map(|part| builder.binary(part, sources[0], sources[1]));
    let ones = builder.integer(WORD, -1);
    [quotient, choose(builder, sources[1], remainder, ones)]
}

impl Rule {
    /// The numbers of destinations and of sources.
    fn counts(self) -> (usize, usize) {
        match self {
            Self::Unary(_) => (1, 1),
            Self::Binary(_) | Self::Shift(_) | Self::Compare(_) => (1, 2),
            Self::Other(sources, _) => (1, sources),
            Self::Pair(sources, _) => (2, sources),
        }
    }

    /// A single result stands twice.
    fn apply(self, builder: &mut Builder, sources: &[Value]) -> [Value; 2] {
        let result = match self {
            Self::Unary(rule) => rule(builder, sources[0]),
            Self::Binary(operator) => builder.binary(operator, sources[0], sources[1]),
            Self::Shift(operator) => {
                let amount = amount(builder, sources[1]);
                builder.binary(operator, sources[0], amount)
            }
            Self::Compare(predicate) => {
                let holds = builder.compare(predicate, sources[0], sources[1]);
                builder.sign_resize(holds, WORD)
            }
            Self::Other(_, rule) => rule(builder, sources),
            Self::Pair(_, rule) => return rule(builder, sources),
        };
        [result; 2]
    }
}

pub fn lower(registers: &mut Registers<'_>, op: &Operation) -> Result<()> {
    match op.mnemonic() {
        "ld_raw" => load(registers, op, counted_items(op, 3)?),
        "ld_structured" => load(registers, op, counted_items(op, 4)?),
        "store_raw" => store(registers, op, counted_items(op, 3)?),
        "store_structured" => store(registers, op, counted_items(op, 4)?),
        name => match floats::Instruction::of(op) {
            Some(instruction) => instruction.lower(registers, op),
            None => compute(registers, op, rule(name).ok_or_else(|| op.unsupported())?),
        },
    }
}

/// Reads every source and index before it writes anything.
fn compute(registers: &mut Registers<'_>, op: &Operation, mut rule: Rule) -> Result<()> {
    let (destinations, sources) = rule.counts();
    let (destinations, sources) = counted_items(op, destinations + sources)?.split_at(destinations);
    refuse_float_negation(op, sources)?;
    let targets = destinations.iter().map(|item| registers.destination(item));
    let targets = targets.collect::<Result<Vec<_>>>()?;
    if matches!(op.mnemonic(), "imul" | "umul") && targets[0].1.is_empty() {
        rule = Rule::Binary(Operator::Mul);
    }
    let lanes: Vec<usize> =
        (0..4).filter(|lane| targets.iter().any(|(_, lanes)| lanes.contains(lane))).collect();
    let sources = sources.iter().map(|item| registers.source(item, &lanes));
    let sources = sources.collect::<Result<Vec<_>>>()?;

    registers.builder.span = op.span;
    let results = (0..lanes.len()).map(|i| {
        rule.apply(&mut registers.builder, &Vec::from_iter(sources.iter().map(|source| source[i])))
    });
    let results: Vec<[Value; 2]> = results.collect();
    for (which, (location, written)) in targets.iter().enumerate() {
        let values = lanes.iter().zip(&results).filter(|(lane, _)| written.contains(lane));
        values.for_each(|(&lane, pair)| registers.write(location, lane, pair[which]));
    }
    Ok(())
}

fn refuse_float_negation(op: &Operation, sources: &[Item]) -> Result<()> {
    let negated = |item: &Item| matches!(item, Item::Register(register) if register.negated);
    if op.mnemonic() == "swapc" && sources.iter().any(negated) {
        return Err(op
            .error("takes no modifier on its sources")
            .with_help("use `dxsa.ineg` for an integer, or `dxsa.xor` to flip the sign bit"));
    }
    Ok(())
}

fn load(registers: &mut Registers<'_>, op: &Operation, items: &[Item]) -> Result<()> {
    let (target, lanes) = registers.destination(&items[0])?;
    let buffer = buffer_register(op, &items[items.len() - 1], &["t", "u", "g"])?;
    let window = window(registers, op, buffer, &items[1..items.len() - 1])?;
    let values = registers.read_swizzled(&window, buffer, &lanes)?;
    lanes.iter().zip(values).for_each(|(&lane, value)| registers.write(&target, lane, value));
    Ok(())
}

fn store(registers: &mut Registers<'_>, op: &Operation, items: &[Item]) -> Result<()> {
    let buffer = buffer_register(op, &items[0], &["u", "g"])?;
    let lanes = mask(buffer)?;
    if !lanes.iter().copied().eq(0..lanes.len()) {
        return Err(Diagnostic::error(buffer.span, "a store's mask is x, xy, xyz or xyzw"));
    }
    let window = window(registers, op, buffer, &items[1..items.len() - 1])?;
    let values = registers.source(&items[items.len() - 1], &lanes)?;
    lanes.iter().zip(values).for_each(|(&lane, value)| registers.write(&window, lane, value));
    Ok(())
}

fn buffer_register<'t>(op: &Operation, item: &'t Item, kinds: &[&str]) -> Result<&'t Register> {
    match item {
        Item::Register(register) if kinds.contains(&&*register.kind) => Ok(register),
        _ => {
            let kinds = kinds.join("` or `");
            Err(op.error(format!("needs a `{kinds}` buffer, not `{}`", excerpt(item))))
        }
    }
}

/// `address` is a byte offset, after an element's index for a structured buffer.
fn window<'d>(
    registers: &mut Registers<'d>,
    op: &Operation,
    register: &Register,
    address: &[Item],
) -> Result<Location<'d>> {
    let buffer = registers.buffer(register, &register.indices)?;
    let parts = address.iter().map(|item| registers.scalar(item)).collect::<Result<Vec<_>>>()?;
    let builder = &mut registers.builder;
    let offset = with_number(builder, Operator::ShrU, parts[parts.len() - 1], 2);
    let first = match (buffer.stride, &parts[..]) {
        (None, [_]) => offset,
        (Some(stride), &[element, _]) => {
            let [element, offset] = [element, offset].map(|part| builder.resize(part, ADDRESS));
            let start = with_number(builder, Operator::Mul, element, (stride / 4).into());
            builder.binary(Operator::Add, start, offset)
        }
        (stride, _) => {
            let kind = if stride.is_some() { "structured" } else { "raw" };
            return Err(op.error(format!("cannot be used on a buffer that is declared {kind}")));
        }
    };
    Ok(Location::window(buffer.words, first, register.span))
}
