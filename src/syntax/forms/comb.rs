//! The custom forms of CIRCT's `comb` dialect.

use crate::base::limits;
use crate::base::operator::Predicate;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    // `bin` promises that no bit is X or Z, and none is here.
    parser.eat_keyword("bin");
    match name {
        "add" | "sub" | "mul" | "divu" | "divs" | "modu" | "mods" | "shl" | "shru" | "shrs"
        | "and" | "or" | "xor" | "reverse" => super::arith::uniform(parser, op),
        "icmp" | "parity" => {
            if name == "icmp" {
                let names = Predicate::ALL.map(Predicate::name);
                let names = [&names[..], &["ceq", "cne", "weq", "wne"]].concat();
                op.attributes.set("predicate", Attribute::integer(parser.one_of(&names)?));
            }
            let (operands, ty) = parser.operands_and_type(op)?;
            parser.add_result(op, Type::BOOL);
            parser.add_operands_of(op, &operands, &ty)
        }
        "mux" => super::arith::operation(parser, op, "select"),
        "replicate" => {
            let operand = parser.operand()?;
            parser.functional_type(op, &[operand])
        }
        "truth_table" => {
            let operands = parser.operands()?;
            parser.expect("->")?;
            op.attributes.set("lookupTable", parser.attribute()?);
            parser.add_result(op, Type::BOOL);
            parser.add_operands_of(op, &operands, &Type::BOOL)?;
            parser.attributes(op)
        }
        "extract" => {
            let operand = parser.operand()?;
            parser.expect_keyword("from")?;
            op.attributes.set("lowBit", Attribute::integer(parser.integer()?));
            parser.functional_type(op, &[operand])
        }
        "concat" => concat(parser, op),
        _ => Err(op.unsupported()),
    }
}

fn concat(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = parser.separated(Parser::operand)?;
    let types = parser.attributes_and_types(op)?;
    let width = types.iter().try_fold(0, |sum, ty| match ty {
        Type::Integer(width, _) => Some(sum + width).filter(|&sum| sum <= limits::INTEGER_WIDTH),
        _ => None,
    });
    let limit = limits::INTEGER_WIDTH;
    let width =
        width.ok_or_else(|| op.error(format!("needs integers of at most {limit} bits in all")))?;
    parser.add_result(op, Type::int(width));
    parser.add_operands(op, &operands, &types)
}
