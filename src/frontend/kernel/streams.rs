//! `shakedown.stream`, and the ops that read and write one.

use super::reader::Reader;
use super::{Result, Symbol, value_kind};
use crate::base::Name;
use crate::base::diagnostic::excerpt;
use crate::base::limits::STREAM_DEPTH;
use crate::base::stream::{Stream, StreamHome};
use crate::base::types::Type;
use crate::graph::ParamKind;
use crate::syntax::{self, Attribute, Operation};

pub fn declaration(op: &Operation, name: Name, ty: &syntax::Type) -> Result<Stream> {
    let ty = match value_kind(ty, op.span)? {
        ParamKind::Channel(ty) if ty != Type::Index => ty,
        _ => return Err(op.error("must carry integers of a given width, or floats")),
    };
    let is_private =
        op.optional("sym_visibility", Attribute::as_str)?.is_some_and(|own| &**own == "private");
    let depth = op.optional("depth", Attribute::as_usize)?;
    if depth.is_some_and(|depth| !(1..=STREAM_DEPTH as usize).contains(&depth)) {
        return Err(op.error(format!("needs a depth from 1 to {STREAM_DEPTH}")));
    }
    if depth.is_some() && !is_private {
        return Err(op.error("is a port, and only a `private` stream has a depth"));
    }
    let home = if is_private { StreamHome::Inside } else { StreamHome::Port };
    Ok(Stream { depth: depth.map(|depth| depth as u32), ..Stream::new(name, op.span, ty, home) })
}

impl Reader<'_, '_, '_> {
    pub fn stream_access(&mut self, op: &Operation) -> Result<()> {
        let name = op.required("stream", Attribute::as_symbol)?;
        let (stream, ref ty) = match self.symbols.get(name) {
            Some((Symbol::Stream(stream, ty), _)) => (stream, ty.clone()),
            // `opt` prints the two halves of a call in this way.
            Some((Symbol::Declaration(first, widths, _), _)) => {
                let half = usize::from(op.mnemonic() == "read");
                (first + half, syntax::Type::int(widths[half]))
            }
            _ => {
                let name = excerpt(name);
                return Err(op.error(format!("names `@{name}`, which is not a `shakedown.stream`")));
            }
        };
        if op.mnemonic() == "write" {
            op.expect_counts(1, 0)?;
            let value = self.pass(op, &op.operands, std::slice::from_ref(ty))?[0];
            self.builder.write(stream, value);
        } else {
            op.expect_counts(0, 1)?;
            self.check_type(op.results[0], ty, op.span)?;
            let value = self.builder.read(stream, self.widths(&op.results)?[0]);
            self.define(&op.results, &[value])?;
        }
        Ok(())
    }
}
