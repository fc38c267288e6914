//! The memories of a nest, and what a load or a store says of the one that it reaches.

use std::sync::Arc;

use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::directive::{Partition, Stated};
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::base::types::{MemoryType, Part};

/// A local memory of at most this many bits is built of LUTs, which have one port that writes.
const MOST_LUT_RAM_BITS: u64 = 1024;

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: Name,
    pub span: Span,
    pub ty: MemoryType,
    pub storage: Storage,
    /// `banks` is how many banks the memory is yet to become: 1 by the time it is scheduled.
    pub interface: MemoryInterface,
    /// The partitions that directives ask for, and that are not made yet.
    pub partitions: Vec<Stated<Partition>>,
    /// Whether the passes may choose its banks. An argument's are ports, so only a budget allows that.
    pub may_gain_banks: bool,
    /// Whether only one loop uses it, and no result depends on what it holds when that loop starts.
    pub is_line_buffer: bool,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// Outside the design: one bank of the kernel's parameter at this position.
    Argument { position: usize, bank: u32 },
    /// Inside the design, where it keeps its contents from call to call.
    Local {
        /// Every element at power-up; empty for all zeros.
        contents: Arc<[Bits]>,
    },
}

/// How many accesses a RAM takes in one cycle. The first `stores` of its ports can store, and the
/// last `loads` can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ports {
    pub loads: usize,
    pub stores: usize,
    pub total: usize,
}

impl Ports {
    /// The fewest cycles in which they serve these accesses.
    pub fn cycles(self, loads: usize, stores: usize) -> usize {
        // Where only some ports can store, a loop that stores keeps those for its stores.
        let kept = if stores > 0 && self.stores < self.total { self.stores } else { 0 };
        let load_ports = self.loads.min(self.total - kept);
        let of_one_kind = loads.div_ceil(load_ports).max(stores.div_ceil(self.stores));
        of_one_kind.max((loads + stores).div_ceil(self.total))
    }
}

impl Memory {
    /// A RAM inside the design, with two ports and one cycle of latency.
    pub fn local(name: Name, span: Span, ty: MemoryType, contents: Arc<[Bits]>) -> Self {
        let interface = MemoryInterface { kind: MemoryKind::Dual, ..MemoryInterface::default() };
        Self {
            name,
            span,
            ty,
            storage: Storage::Local { contents },
            interface,
            partitions: Vec::new(),
            may_gain_banks: true,
            is_line_buffer: false,
        }
    }

    /// Nothing for a memory behind channels, where each access has a port of its own.
    pub fn ports(&self) -> Option<Ports> {
        let (loads, stores, total) = match self.interface.kind {
            MemoryKind::Channels | MemoryKind::Stream | MemoryKind::Axi => return None,
            MemoryKind::Single => (1, 1, 1),
            MemoryKind::SimpleDual => (1, 1, 2),
            MemoryKind::Dual if self.is_lut_ram() => (2, 1, 2),
            MemoryKind::Dual => (2, 2, 2),
        };
        Some(Ports { loads, stores, total })
    }

    pub fn is_ram(&self) -> bool {
        self.interface.kind.is_ram()
    }

    pub fn is_lut_ram(&self) -> bool {
        let bits = self.size().saturating_mul(self.ty.element.width().into());
        self.is_local() && bits <= MOST_LUT_RAM_BITS
    }

    /// The cycles from a request to its reply: exactly for a RAM, and at full rate for channels.
    pub fn latency(&self, is_store: bool) -> u32 {
        self.interface.round_trip(&self.ty, is_store)
    }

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
