//! The forms that the functions and calls of all dialects share.

use super::{Argument, Parser, Result};
use crate::base::diagnostic::Diagnostic;
use crate::syntax::{Attribute, FunctionType, Operation, Region, Type};

impl<'a> Parser<'a> {
    /// `private @name(%a: i32) -> i32`. Sets `sym_visibility`, `sym_name` and `function_type`, and
    /// gives the arguments that have names.
    pub fn function_signature(&mut self, op: &mut Operation) -> Result<Vec<Argument<'a>>> {
        if let Some(visibility @ ("private" | "public" | "nested")) = self.peek_keyword() {
            op.attributes.set("sym_visibility", Attribute::string(visibility));
            self.keyword()?;
        }
        op.attributes.set("sym_name", Attribute::String(self.symbol()?));
        let start = self.span();
        let (mut arguments, mut inputs) = (Vec::new(), Vec::new());
        self.list("(", ")", |parser| {
            if parser.at("%") {
                let argument = parser.argument()?;
                inputs.push(argument.ty.clone());
                arguments.push(argument);
            } else if !parser.eat("...") {
                inputs.push(parser.annotated_type()?);
            }
            Ok(())
        })?;
        if !arguments.is_empty() && arguments.len() != inputs.len() {
            return Err(Diagnostic::error(start, "name all of these arguments, or none"));
        }
        let results = match self.eat("->") {
            false => Vec::new(),
            true if self.at("(") => self.list("(", ")", Self::annotated_type)?,
            true => vec![self.ty()?],
        };
        let ty = Type::Function(FunctionType { inputs, results }.into());
        op.attributes.set("function_type", Attribute::Type(ty));
        Ok(arguments)
    }

    /// `@name(%a) : (i32) -> i32`. `attribute` is the one that holds the name.
    pub fn call(&mut self, op: &mut Operation, attribute: &'static str) -> Result<()> {
        op.attributes.set(attribute, Attribute::Symbol(self.symbol()?));
        let operands = self.list("(", ")", Self::operand)?;
        self.functional_type(op, &operands)
    }

    /// Optional `attributes {...}` and body. A declaration gets a region without blocks.
    pub fn function_body(
        &mut self,
        op: &mut Operation,
        arguments: Vec<Argument<'a>>,
    ) -> Result<()> {
        self.keyword_attributes(op)?;
        if self.at("{") {
            return self.region(op, arguments);
        }
        op.regions.push(Region::default());
        Ok(())
    }
}
