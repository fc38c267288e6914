//! Regions, blocks and the labels that branches name.

use rustc_hash::FxHashMap;

use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::syntax::{Attributes, Block, Operation, Region, Type, ValueId};

/// An argument that an op's form declares for the entry block of its region.
#[derive(Clone, Debug)]
pub struct Argument<'a> {
    pub name: &'a str,
    pub span: Span,
    pub ty: Type,
}

/// The labels of one region. Until the region ends, a successor is a position in `mentioned`.
#[derive(Default)]
pub(super) struct Labels<'a> {
    blocks: FxHashMap<&'a str, usize>,
    mentioned: Vec<(&'a str, Span)>,
}

impl<'a> Parser<'a> {
    /// `%name` and an optional location, to be an argument of type `ty`. The field can be set later.
    pub fn argument_name(&mut self, ty: Type) -> Result<Argument<'a>> {
        let start = self.span();
        let name = self.sigil_name("%")?;
        let span = self.span_from(start);
        self.location()?;
        Ok(Argument { name, span, ty })
    }

    /// `%name: type`, with optional attributes and location.
    pub fn argument(&mut self) -> Result<Argument<'a>> {
        let name = self.argument_name(Type::None)?;
        self.expect(":")?;
        Ok(Argument { ty: self.annotated_type()?, ..name })
    }

    /// A type in a signature, whose attributes and location mean nothing here.
    pub(super) fn annotated_type(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        if self.at("{") {
            self.dictionary(&mut Attributes::default())?;
        }
        self.location()?;
        Ok(ty)
    }

    /// `^label`, with optional `(%a, %b : i32, i1)` that is appended to the op's operands.
    pub fn successor(&mut self, op: &mut Operation) -> Result<()> {
        let start = self.span();
        let label = self.sigil_name("^")?;
        op.successors.push(self.labels.mentioned.len());
        self.labels.mentioned.push((label, self.span_from(start)));
        if self.at("(") {
            self.between("(", ")", |parser| parser.typed_operands(op))
        } else {
            Ok(())
        }
    }

    /// `{ blocks }`, appended to the op's regions. The entry block takes `arguments`.
    pub fn region(&mut self, op: &mut Operation, arguments: Vec<Argument<'a>>) -> Result<()> {
        let isolated = matches!(op.mnemonic(), "func" | "module");
        let outer_scope = isolated.then(|| std::mem::take(&mut self.scope));
        let outer_labels = std::mem::take(&mut self.labels);
        let (outer_dialect, mark) = (self.default_dialect, self.scope.mark());
        if isolated {
            let is_graph = &*op.name == "handshake.func";
            self.default_dialect = if is_graph { "handshake" } else { "func" };
            // The op itself was counted before it was known to be a graph.
            self.kernel_operations = self.kernel_operations.saturating_sub(is_graph.into());
        }

        let is_module = &*op.name == "builtin.module";
        let mut blocks = self.nested(|parser| parser.blocks(arguments, is_module))?;
        self.resolve_successors(&mut blocks)?;
        op.regions.push(Region { blocks });

        (self.labels, self.default_dialect) = (outer_labels, outer_dialect);
        match outer_scope {
            Some(outer) => {
                self.check_all_defined()?;
                self.scope = outer;
            }
            None => self.scope.forget_since(mark),
        }
        Ok(())
    }

    fn blocks(&mut self, arguments: Vec<Argument<'a>>, is_module: bool) -> Result<Vec<Block>> {
        let opening = self.span();
        self.expect("{")?;
        let mut blocks = Vec::new();
        if !arguments.is_empty() && self.at("^") {
            let message = "the entry block takes its arguments from the op, and has no label";
            return Err(Diagnostic::error(self.span(), message));
        }
        if !arguments.is_empty() || !(self.at("^") || self.at("}")) {
            let arguments = self.define_arguments(arguments)?;
            blocks.push(Block { span: opening, arguments, operations: Vec::new() });
        }
        while !self.eat("}") {
            match (self.peek(), blocks.last_mut()) {
                (None, _) => return Err(Diagnostic::error(opening, "this `{` is never closed")),
                (Some(b'^'), _) | (_, None) => blocks.push(self.block_header(blocks.len())?),
                (_, Some(block)) if is_module => block.operations.push(self.definition()?),
                (_, Some(block)) => block.operations.push(self.operation()?),
            }
        }
        Ok(blocks)
    }

    fn block_header(&mut self, position: usize) -> Result<Block> {
        self.count_operation()?;
        let start = self.span();
        let label = self.sigil_name("^")?;
        let span = self.span_from(start);
        if self.labels.blocks.insert(label, position).is_some() {
            return Err(Diagnostic::error(span, format!("`^{}` is defined twice", excerpt(label))));
        }
        let arguments = if self.at("(") { self.list("(", ")", Self::argument)? } else { vec![] };
        self.expect(":")?;
        Ok(Block { span, arguments: self.define_arguments(arguments)?, operations: Vec::new() })
    }

    fn define_arguments(&mut self, arguments: Vec<Argument<'a>>) -> Result<Vec<ValueId>> {
        let define = |Argument { name, span, ty }| {
            let value = self.new_value(ty, span);
            self.define((name, 0), name.into(), span, value)
        };
        arguments.into_iter().map(define).collect()
    }

    fn resolve_successors(&self, blocks: &mut [Block]) -> Result<()> {
        let operations = blocks.iter_mut().flat_map(|block| &mut block.operations);
        for successor in operations.flat_map(|op| &mut op.successors) {
            let (label, span) = self.labels.mentioned[*successor];
            let message = match self.labels.blocks.get(label) {
                None => format!("`^{}` is not defined in this region", excerpt(label)),
                Some(0) => "nothing may branch to the entry block".into(),
                Some(&position) => {
                    *successor = position;
                    continue;
                }
            };
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }
}
