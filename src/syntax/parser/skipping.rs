//! Skips a definition that cannot be read, since the top function may not need it.
//!
//! An unknown op's custom form cannot be parsed, but brackets balance in any. The definition
//! becomes an op of the same name with only `sym_name` and `uses`, the symbols that it mentions.

use super::cursor::continues_word;
use super::{Extent, Parser, Result};
use crate::base::Name;
use crate::syntax::{Attribute, Operation, Region};

impl Parser<'_> {
    /// An op at the top of the file or of a module.
    pub(super) fn definition(&mut self) -> Result<Operation> {
        let name = self.peek_keyword().filter(|name| {
            name.contains('.')
                && !["builtin.", "spirv.", "spv.", "dxsa."].iter().any(|d| name.starts_with(d))
        });
        let Some(name) = name else { return self.operation() };
        let (start, errors) = (self.position, self.errors.len());
        let (depth, dialect) = (self.depth, self.default_dialect);
        let outer = (std::mem::take(&mut self.scope), std::mem::take(&mut self.labels));
        let read = self.operation().and_then(|op| match op.successors.is_empty() {
            true => self.check_all_defined().map(|()| op),
            false => Err(op.error("branches outside any function")),
        });
        (self.scope, self.labels) = outer;
        let error = match read {
            Ok(op) => return Ok(op),
            Err(error) => error,
        };
        (self.position, self.depth, self.default_dialect) = (start, depth, dialect);
        self.extent = Extent::default();
        let Some(op) = self.skip_definition(name) else { return Err(error) };
        self.unread.push((op.span, self.errors.drain(errors..).chain([error]).collect()));
        Ok(op)
    }

    /// Nothing if it defines no symbol, or if its brackets do not close.
    fn skip_definition(&mut self, name: &str) -> Option<Operation> {
        let start = self.span();
        self.advance(name.len());
        let mut op = Operation::new(name.into(), self.span_from(start));
        let (mut symbols, mut depth, mut after_brace) = (Vec::<Name>::new(), 0usize, false);
        loop {
            let goes_on = self.on_same_line() && !after_brace
                || ["{", "->", ":", "attributes", "loc"].iter().any(|word| self.at(word));
            if depth == 0 && (!goes_on || self.at("}") || self.at("{-#")) {
                break;
            }
            let byte = self.peek()?;
            after_brace = byte == b'}';
            match byte {
                b'"' => self.skip_string().ok()?,
                b'@' if symbols.is_empty() && depth > 0 => return None,
                b'@' => symbols.push(self.symbol().ok()?),
                _ => {
                    depth = (depth + usize::from(b"([{".contains(&byte)))
                        .checked_sub(b")]}".contains(&byte).into())?;
                    let length = self.run_length(0, continues_word);
                    self.advance(length.max(self.source(self.span()).len()));
                }
            }
            if after_brace && depth == 0 && op.regions.is_empty() {
                op.regions.push(Region { blocks: vec![Default::default()] });
            }
        }
        let (own, uses) = symbols.split_first()?;
        op.attributes.set("sym_name", Attribute::String(own.clone()));
        op.attributes.set("uses", Attribute::array(uses.iter().cloned().map(Attribute::Symbol)));
        Some(op)
    }
}
