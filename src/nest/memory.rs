//! The memories of a nest, and what a load or a store says of the one that it reaches.

use std::sync::Arc;

use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::types::{MemoryType, Part};

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: Name,
    pub span: Span,
    pub ty: MemoryType,
    pub storage: Storage,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// Outside the design: the kernel's parameter at this position.
    Argument { position: usize },
    /// Inside the design, where it keeps its contents from call to call.
    Local {
        /// Every element at power-up; empty for all zeros.
        contents: Arc<[Bits]>,
    },
}

impl Memory {
    /// The number of elements.
    pub fn size(&self) -> u64 {
        self.ty.size()
    }

    /// At least 1, so that an address is always a value.
    pub fn address_width(&self) -> u32 {
        self.ty.address_width().max(1)
    }

    pub fn is_local(&self) -> bool {
        matches!(self.storage, Storage::Local { .. })
    }
}

/// The identity of a load or a store. It stays the same through all passes, while ids change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Access {
    /// A position in `Nest::memories`.
    pub memory: usize,
    /// The loads of a memory with the same number share a port, and so do its stores.
    pub port: u32,
    /// Differs for every access of a nest.
    pub serial: u32,
    /// The address lies in here whenever the predicate is set.
    pub part: Option<Part>,
}
