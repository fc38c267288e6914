//! The custom form that all dxsa instructions share. Which items each takes is the front end's
//! business.

use super::refusal::{older_style, refusal};
use super::{ITEMS, Index, Item, LANE_NAMES, Register};
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation};

const STAGES: [&str; 8] = [
    "compute_shader",
    "pixel_shader",
    "vertex_shader",
    "geometry_shader",
    "hull_shader",
    "domain_shader",
    "mesh_shader",
    "amplification_shader",
];
/// By kind, of which a register has each at most once.
const HINTS: [&[&str]; 3] = [
    &["none", "scalar", "vector", "reserved"],
    &["min16i", "min16u", "min16f", "min2_8f"],
    &["nonuniform"],
];

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if let Some(error) = refusal(op) {
        return Err(error);
    }
    let items = if name == "module" { header(parser)? } else { items(parser, op)? };
    op.attributes.set(ITEMS, Attribute::Dxsa(items.into()));
    if name == "module" { parser.region(op, Vec::new()) } else { parser.attributes(op) }
}

fn header(parser: &mut Parser<'_>) -> Result<Vec<Item>> {
    if parser.at("{") {
        return Ok(Vec::new());
    }
    let stage = Item::Word(STAGES[parser.one_of(&STAGES)?].into());
    Ok(vec![stage, Item::Number(parser.number()?), Item::Number(parser.number()?)])
}

fn items(parser: &mut Parser<'_>, op: &Operation) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    // `precise` only forbids floating-point rewrites.
    if parser.eat_keyword("precise") {
        lanes(parser)?;
    }
    if matches!(op.mnemonic(), "dcl_input_ps" | "dcl_input_ps_siv" | "dcl_input_ps_sgv")
        && parser.peek_keyword().is_some_and(|word| word != "v")
    {
        items.push(Item::Word(parser.keyword()?.into()));
    }
    let ends = match parser.peek_keyword() {
        Some(word) => word.contains('.') || ["loc", "module"].contains(&word),
        None => !parser.at_number() && !parser.peek().is_some_and(|byte| b"<[-|%".contains(&byte)),
    };
    let mut more = !ends && (parser.on_same_line() || !parser.at("%"));
    while more {
        items.push(item(parser, op)?);
        if parser.at("[") {
            items.push(Item::Extent(parser.between("[", "]", Parser::number)?));
        }
        more = parser.eat(",");
    }
    Ok(items)
}

fn item(parser: &mut Parser<'_>, op: &Operation) -> Result<Item> {
    let start = parser.span();
    if parser.at_number() {
        return parser.number().map(Item::Number);
    }
    let negated = parser.eat("-");
    match (parser.peek(), parser.peek_keyword()) {
        (Some(b'%'), _) => Err(older_style(op)),
        (Some(b'|'), _) => {
            let register = parser.between("|", "|", register)?;
            Ok(Item::Register(Register { negated, absolute: true, ..register }))
        }
        (_, Some("l" | "d")) if negated => {
            Err(Diagnostic::error(start, "an immediate takes no modifier")
                .with_help("put the sign inside, as in `l(-1)`"))
        }
        (_, Some("l")) => immediate(parser),
        (_, Some("d")) => wide_immediate(parser),
        (Some(b'<'), _) if !negated => parser.list("<", ">", field).map(Item::Fields),
        (Some(b'['), _) if !negated => parser.list("[", "]", float_bits).map(Item::Words),
        _ => Ok(Item::Register(Register { negated, ..register(parser)? })),
    }
}

/// The same as the `l(...)` of its halves.
fn wide_immediate(parser: &mut Parser<'_>) -> Result<Item> {
    let start = parser.span();
    parser.keyword()?;
    let values = parser.list("(", ")", Parser::integer)?;
    let values: Option<Vec<Bits>> = values.iter().map(|value| Bits::fitting(64, value)).collect();
    let values = values.filter(|values| matches!(values.len(), 1 | 2)).ok_or_else(|| {
        Diagnostic::error(parser.span_from(start), "`d(...)` has 1 or 2 values of 64 bits")
    })?;
    let half = |lane: usize| (values[lane / 2 % values.len()].low_word() >> (lane % 2 * 32)) as u32;
    Ok(Item::Immediate((0..4).map(half).collect()))
}

fn immediate(parser: &mut Parser<'_>) -> Result<Item> {
    let start = parser.span();
    parser.keyword()?;
    let words = parser.list("(", ")", word)?;
    match words.len() {
        1 | 4 => Ok(Item::Immediate(words)),
        _ => Err(Diagnostic::error(parser.span_from(start), "an immediate has 1 or 4 values")),
    }
}

fn word(parser: &mut Parser<'_>) -> Result<u32> {
    let start = parser.span();
    let value = parser.scalar()?;
    fitting_word(&value, parser.span_from(start))
}

fn fitting_word(value: &Attribute, span: Span) -> Result<u32> {
    let text = || format!("`{}`", excerpt(value));
    let integer = value.as_integer().ok_or_else(|| {
        Diagnostic::error(span, format!("{} is no integer", text()))
            .with_help("a float is written as its bits, as in `l(0x3F800000)`")
    })?;
    let bits = Bits::fitting(32, integer).map(|bits| bits.low_word() as u32);
    bits.ok_or_else(|| Diagnostic::error(span, format!("{} does not fit in 32 bits", text())))
}

/// Integer data is written as the floats with the same bits, or in hexadecimal.
fn float_bits(parser: &mut Parser<'_>) -> Result<u32> {
    let start = parser.span();
    let value = parser.scalar()?;
    match &value {
        Attribute::Float(text, _) if text.parse::<f32>().is_ok() => {
            Ok(text.parse().map_or(0, f32::to_bits))
        }
        _ => fitting_word(&value, parser.span_from(start)),
    }
}

fn field(parser: &mut Parser<'_>) -> Result<(Name, Option<u32>)> {
    let mut text = parser.keyword()?.to_owned();
    if parser.eat("=") {
        if parser.at_number() {
            return Ok((text.into(), Some(parser.number()?)));
        }
        text += &format!(" = {}", parser.keyword()?);
    }
    while parser.eat("|") {
        text += &format!("|{}", parser.keyword()?);
    }
    Ok((text.into(), None))
}

fn register(parser: &mut Parser<'_>) -> Result<Register> {
    let span = parser.span();
    if parser.peek_keyword().is_none_or(|word| word.contains('.')) {
        return Err(parser.expected("a register or an immediate"));
    }
    let (kind, indices, hints) = (parser.keyword()?.into(), Vec::new(), Vec::new());
    let mut register =
        Register { kind, indices, lanes: None, hints, negated: false, absolute: false, span };
    if parser.at("<") {
        parser.nested(|parser| parser.list("<", ">", |parser| part(parser, &mut register)))?;
    }
    Ok(Register { span: parser.span_from(span), ..register })
}

/// One of the indices, lanes and hints, which come in any order.
fn part(parser: &mut Parser<'_>, register: &mut Register) -> Result<()> {
    let start = parser.span();
    let hint = HINTS.iter().find_map(|kind| {
        Some((*kind, *kind.iter().find(|&&hint| parser.peek_keyword() == Some(hint))?))
    });
    let repeated = if let Some((kind, hint)) = hint {
        parser.keyword()?;
        register.hints.push(hint);
        register.hints.iter().filter(|hint| kind.contains(hint)).count() > 1
    } else if parser.at("<") {
        register.lanes.replace(lanes(parser)?).is_some()
    } else {
        let indices =
            if parser.at("[") { parser.list("[", "]", index)? } else { vec![index(parser)?] };
        !std::mem::replace(&mut register.indices, indices).is_empty()
    };
    match repeated {
        true => {
            Err(Diagnostic::error(parser.span_from(start), "the register has this field twice"))
        }
        false => Ok(()),
    }
}

fn lanes(parser: &mut Parser<'_>) -> Result<Vec<usize>> {
    let start = parser.span();
    let lanes = parser.list("<", ">", |parser| parser.one_of(&LANE_NAMES))?;
    match lanes.len() {
        1..=4 => Ok(lanes),
        _ => Err(Diagnostic::error(parser.span_from(start), "expected 1 to 4 components")),
    }
}

fn index(parser: &mut Parser<'_>) -> Result<Index> {
    if !parser.at_number() {
        return Ok(Index { offset: 0, relative: Some(register(parser)?) });
    }
    let offset = word(parser)?;
    if parser.eat(":") {
        parser.ty()?;
    }
    Ok(Index { offset, relative: parser.eat("+").then(|| register(parser)).transpose()? })
}
