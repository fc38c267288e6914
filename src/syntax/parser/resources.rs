//! The blobs that `dense_resource<name>` names. They stand at the end of the file:
//! `{-# dialect_resources: { builtin: { name: "0x04000000..." } } #-}`.

use rustc_hash::FxHashMap;

use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::{Name, limits};

/// A blob starts with its alignment.
const HEADER_BYTES: usize = 4;

/// Where the string of each blob starts, once the file has been searched for them.
pub(super) type Resources = Option<FxHashMap<Name, usize>>;

impl Parser<'_> {
    /// The bytes of the blob whose name comes next.
    pub(super) fn resource(&mut self) -> Result<Vec<u8>> {
        let (start, name) = (self.span(), self.name()?);
        let span = self.span_from(start);
        if self.resources.is_none() {
            let found = self.text.rfind("{-#").map(|at| self.elsewhere(at, Self::find_blobs));
            self.resources = Some(found.transpose()?.unwrap_or_default());
        }
        let Some(&position) = self.resources.as_ref().and_then(|blobs| blobs.get(&name)) else {
            let message = format!("the file has no resource named `{}`", excerpt(&name));
            return Err(Diagnostic::error(span, message).with_help(
                "print it with its constants, without `--mlir-elide-elementsattrs-if-larger` or `--mlir-elide-resource-strings-if-larger`",
            ));
        };
        let mut bytes = self.elsewhere(position, Self::hex_string)?;
        bytes.drain(..HEADER_BYTES.min(bytes.len()));
        self.resource_bytes += bytes.len();
        self.within(self.resource_bytes, limits::RESOURCE_BYTES, "bytes in its uses of resources")?;
        Ok(bytes)
    }

    fn find_blobs(&mut self) -> Result<FxHashMap<Name, usize>> {
        let mut blobs = FxHashMap::default();
        self.expect("{-#")?;
        while self.peek().is_some() && !self.at("#-}") {
            if ["{", "}", ","].into_iter().any(|mark| self.eat(mark)) {
                continue;
            }
            let name = self.name()?;
            if self.eat(":") && self.at("\"") {
                blobs.entry(name).or_insert(self.position);
                self.skip_string()?;
            }
        }
        Ok(blobs)
    }

    /// Reads at another position, and comes back.
    fn elsewhere<T>(&mut self, at: usize, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        let here = (self.position, self.previous_end, self.extent);
        (self.position, self.previous_end) = (at, at);
        let found = read(self);
        (self.position, self.previous_end, self.extent) = here;
        found
    }
}
