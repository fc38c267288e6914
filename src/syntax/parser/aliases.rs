//! Aliases: `!name = type` and `#name = attribute`.

use super::{Extent, Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits;

impl Parser<'_> {
    /// Counts a use of an alias as its value, which stands at the level of the name that it replaces.
    pub(super) fn expand_alias(&mut self, extent: Extent, span: Span) -> Result<()> {
        self.grow(Extent { depth: extent.depth - 1, ..extent }, span)
    }

    pub(super) fn alias_definition(&mut self) -> Result<()> {
        let (start, is_type) = (self.span(), self.at("!"));
        let name = self.sigil_name(if is_type { "!" } else { "#" })?;
        let span = self.span_from(start);
        self.expect("=")?;
        self.extent = Extent::default();
        let repeated = if is_type {
            let ty = self.ty()?;
            self.type_aliases.insert(name, (ty, self.extent)).is_some()
        } else {
            let attribute = self.attribute()?;
            self.attribute_aliases.insert(name, (attribute, self.extent)).is_some()
        };
        if self.extent.parts > limits::ATTRIBUTE_PARTS {
            let message =
                format!("this alias expands to more than {} parts", limits::ATTRIBUTE_PARTS);
            return Err(Diagnostic::error(span, message));
        }
        if repeated {
            let message = format!("the alias `{}` is defined twice", excerpt(self.source(span)));
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }
}
