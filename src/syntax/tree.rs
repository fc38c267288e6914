//! Operations, regions, blocks and values, in the shape of MLIR's generic form.

use std::ops::Index;

use smallvec::SmallVec;

use super::{Attribute, Attributes, Type};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::{Name, count, handle};

handle! {
    /// A position in `Tree::values`.
    ValueId
}

/// Every operand has a definition of the type that its use states, and every successor exists.
/// Whether a definition dominates its uses is for the front end to check.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub operations: Vec<Operation>,
    pub values: Vec<Value>,
    /// The place and the errors of each definition that was skipped. Its op has no real body.
    pub unread: Vec<(Span, Vec<Diagnostic>)>,
}

/// A result or a block argument.
#[derive(Clone, Debug)]
pub struct Value {
    /// Without `%`. Result 1 of `%x:2` is `x_1`.
    pub name: Option<Name>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: ValueId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Operation {
    /// With its dialect, even where the text leaves that out.
    pub name: Name,
    /// The place of the name.
    pub span: Span,
    /// The successors' arguments come last, in order.
    pub operands: SmallVec<[Operand; 2]>,
    pub results: SmallVec<[ValueId; 4]>,
    /// Properties too.
    pub attributes: Attributes,
    /// Positions among the blocks of the region that holds this op.
    pub successors: Vec<usize>,
    pub regions: Vec<Region>,
}

/// `{}` has no blocks, unless the op's form gave it arguments.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub span: Span,
    pub arguments: Vec<ValueId>,
    pub operations: Vec<Operation>,
}

impl Index<ValueId> for Tree {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.values[id.index()]
    }
}

impl Operation {
    pub fn new(name: Name, span: Span) -> Self {
        Self {
            name,
            span,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            attributes: Attributes::default(),
            successors: Vec::new(),
            regions: Vec::new(),
        }
    }

    pub fn dialect(&self) -> &str {
        self.name.split_once('.').map_or("", |(dialect, _)| dialect)
    }

    /// The name without the dialect.
    pub fn mnemonic(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(_, mnemonic)| mnemonic)
    }

    /// The ops inside this one at any depth, in no particular order.
    pub fn descendants(&self) -> Vec<&Operation> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(op) = pending.pop() {
            let blocks = op.regions.iter().flat_map(|region| &region.blocks);
            pending.extend(blocks.flat_map(|block| &block.operations));
            found.push(op);
        }
        found.split_off(1)
    }

    pub fn has_body(&self) -> bool {
        self.regions.iter().any(|region| !region.blocks.is_empty())
    }

    /// An error at this op that begins with its name: `message` is such as "needs two operands".
    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.span, format!("`{}` {message}", excerpt(&self.name)))
    }

    /// The attribute `name`, seen through `view`, which is such as `Attribute::as_str`.
    pub fn required<'a, T>(
        &'a self,
        name: &str,
        view: impl FnOnce(&'a Attribute) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        self.optional(name, view)?
            .ok_or_else(|| self.error(format!("needs the attribute `{name}`")))
    }

    /// Like `required`, for an attribute that may be absent.
    pub fn optional<'a, T>(
        &'a self,
        name: &str,
        view: impl FnOnce(&'a Attribute) -> Option<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let Some(attribute) = self.attributes.get(name) else { return Ok(None) };
        let invalid = || self.error(format!("cannot have `{name} = {}`", excerpt(attribute)));
        view(attribute).map(Some).ok_or_else(invalid)
    }

    /// Says how many operands each of the op's groups of operands has.
    pub(super) fn set_segments(&mut self, sizes: impl IntoIterator<Item = usize>) {
        self.attributes.set("operandSegmentSizes", Attribute::integers(sizes));
    }

    /// Checks the number of operands and of results.
    pub fn expect_counts(&self, operands: usize, results: usize) -> Result<(), Diagnostic> {
        let counts =
            [("operand", operands, self.operands.len()), ("result", results, self.results.len())];
        match counts.into_iter().find(|(_, wanted, found)| wanted != found) {
            Some((noun, wanted, found)) => {
                Err(self.error(format!("needs {}, but has {found}", count(wanted, noun))))
            }
            None => Ok(()),
        }
    }
}
