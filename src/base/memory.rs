//! How the top module reaches a memory argument. `docs/reference/ports.md` has the rules.

use super::axi::Beats;
use super::bits_to_count;
use super::types::MemoryType;

/// The kind of ports that a memory argument has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// A pair of ready/valid channels for each load and store, as in CIRCT.
    #[default]
    Channels,
    /// One RAM port, which loads and stores.
    Single,
    /// Two RAM ports: the first stores and the second loads.
    SimpleDual,
    /// Two RAM ports, either of which loads and stores.
    Dual,
    /// One channel, which carries each element once in every call, in order.
    Stream,
    /// An AXI4 manager, with the address at which the memory starts.
    Axi,
}

impl MemoryKind {
    pub(crate) const ALL: [Self; 6] =
        [Self::Channels, Self::Single, Self::SimpleDual, Self::Dual, Self::Stream, Self::Axi];

    /// As flags, printed IR and the manifest spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Channels => "channels",
            Self::Single => "single",
            Self::SimpleDual => "simple-dual",
            Self::Dual => "dual",
            Self::Stream => "stream",
            Self::Axi => "axi",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The RAM ports of one bank.
    pub(crate) fn ports(self) -> usize {
        match self {
            Self::Channels | Self::Stream | Self::Axi => 0,
            Self::Single => 1,
            Self::SimpleDual | Self::Dual => 2,
        }
    }

    pub(crate) fn is_ram(self) -> bool {
        self.ports() > 0
    }

    pub(crate) fn may_load(self, port: usize) -> bool {
        port < self.ports() && (self != Self::SimpleDual || port == 1)
    }

    pub(crate) fn may_store(self, port: usize) -> bool {
        port < self.ports() && (self != Self::SimpleDual || port == 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryInterface {
    pub kind: MemoryKind,
    /// At least 1. A RAM answers after exactly so many cycles; others keep their rate up to it.
    pub latency: u32,
    /// Element `a` lies in bank `a % banks`, at `a / banks`. Only a RAM has more than one, and no
    /// bank of several is empty.
    pub banks: u32,
    /// On AXI, the most beats in a burst, if they have been chosen: one of `axi::BURSTS`.
    pub burst: Option<u32>,
}

impl Default for MemoryInterface {
    fn default() -> Self {
        Self { kind: MemoryKind::Channels, latency: 1, banks: 1, burst: None }
    }
}

impl MemoryInterface {
    /// How the memory lies on an AXI bus.
    pub fn beats(self, ty: &MemoryType) -> Beats {
        Beats::new(ty, self.burst)
    }

    /// The cycles from a request to its reply as the circuit sees them, at full rate.
    pub fn round_trip(self, ty: &MemoryType, is_store: bool) -> u32 {
        let on_bus = (self.kind == MemoryKind::Axi).then(|| self.beats(ty).delay(is_store));
        self.latency + on_bus.unwrap_or(0)
    }

    /// The words in one bank of a memory of `size` elements.
    pub fn bank_words(self, size: u64, bank: u32) -> u64 {
        size.saturating_sub(bank.into()).div_ceil(self.banks.into())
    }

    /// The width of the address on every bank's ports: at least one bit.
    pub fn address_width(self, size: u64) -> u32 {
        bits_to_count(self.bank_words(size, 0)).max(1)
    }
}
