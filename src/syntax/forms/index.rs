//! The custom forms of `index`.

use crate::base::operator::Predicate;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation, Type};

const BINARY: &str = "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu \
    mins minu shl shrs shru and or xor";

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let (operands, result) = match name {
        "casts" | "castu" => return super::arith::cast(parser, op),
        "sizeof" => (Vec::new(), Type::Index),
        "constant" | "bool.constant" => {
            parser.attributes(op)?;
            op.attributes.set("value", parser.scalar()?);
            (Vec::new(), if name == "constant" { Type::Index } else { Type::BOOL })
        }
        "cmp" => {
            let predicate = Predicate::ALL[parser.one_of(&Predicate::ALL.map(Predicate::name))?];
            let text = format!("#index<cmp_predicate {}>", predicate.name());
            op.attributes.set("pred", Attribute::Opaque(text.into()));
            (parser.list("(", ")", Parser::operand)?, Type::BOOL)
        }
        _ if BINARY.split(' ').any(|known| known == name) => {
            (parser.separated(Parser::operand)?, Type::Index)
        }
        _ => return Err(op.unsupported()),
    };
    parser.add_result(op, result);
    parser.add_operands_of(op, &operands, &Type::Index)?;
    parser.attributes(op)
}
