//! The custom forms of the struct ops and the constant of CIRCT's `hw` dialect.

use crate::base::Name;
use crate::base::diagnostic::excerpt;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "constant" => {
            super::arith::operation(parser, op, name)?;
            parser.attributes(op)
        }
        "struct_create" => {
            let operands = parser.list("(", ")", Parser::operand)?;
            let (ty, fields) = struct_type(parser, op)?;
            parser.add_result(op, ty);
            parser.add_operands(op, &operands, &fields)
        }
        "struct_explode" => {
            let whole = parser.operand()?;
            let (ty, fields) = struct_type(parser, op)?;
            parser.add_results(op, fields);
            parser.add_operand(op, whole, &ty)
        }
        "struct_extract" | "struct_inject" => field_access(parser, op, name == "struct_inject"),
        _ => Err(op.unsupported()),
    }
}

/// `{attributes} : type`; gives the type and the types of its fields.
fn struct_type(parser: &mut Parser<'_>, op: &mut Operation) -> Result<(Type, Vec<Type>)> {
    let ty = parser.attributes_and_type(op)?;
    let fields = fields_of(op, &ty)?.iter().map(|(_, ty)| ty.clone()).collect();
    Ok((ty, fields))
}

fn fields_of<'t>(op: &Operation, ty: &'t Type) -> Result<&'t [(Name, Type)]> {
    match ty {
        Type::Struct(fields) => Ok(fields),
        _ => Err(op.error("needs a `!hw.struct` type")),
    }
}

fn field_access(parser: &mut Parser<'_>, op: &mut Operation, injects: bool) -> Result<()> {
    let whole = parser.operand()?;
    let name = parser.between("[", "]", Parser::string)?;
    let value = injects.then(|| parser.expect(",").and_then(|()| parser.operand())).transpose()?;
    let ty = parser.attributes_and_type(op)?;
    let fields = fields_of(op, &ty)?;
    let Some(position) = fields.iter().position(|(field, _)| *field == name) else {
        return Err(op.error(format!("finds no field `{}` in `{}`", excerpt(name), excerpt(&ty))));
    };
    let field = &fields[position].1;
    op.attributes.set("fieldIndex", Attribute::integer(position));
    parser.add_result(op, if injects { ty.clone() } else { field.clone() });
    parser.add_operand(op, whole, &ty)?;
    parser.add_operands_of(op, value.as_slice(), field)
}
