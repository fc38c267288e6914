//! The channels of AXI4 and AXI4-Lite, and how a memory lies on a bus.
//! `docs/guides/buses.md` has the rules.

use super::bits::Bits;
use super::types::{MemoryType, Type};

/// The narrowest data bus that interconnects take, and the width of a control register.
pub const WORD_BITS: u32 = 32;
/// The widest data bus that AXI4 has.
pub const WIDEST_BUS: u32 = 1024;
/// No burst crosses a multiple of so many bytes.
pub const PAGE_BYTES: u64 = 4096;
/// What `Beats::longest_burst` may be, and what it is unless it is chosen.
pub const BURSTS: [u32; 8] = [2, 4, 8, 16, 32, 64, 128, 256];
const USUAL_BURST: u32 = 16;
/// `AxBURST` for rising addresses.
pub const INCR: u64 = 1;
/// The response of a subordinate that has failed. Every error has this bit set.
pub const SLVERR: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxiChannel {
    WriteAddress,
    WriteData,
    WriteResponse,
    ReadAddress,
    ReadData,
}

impl AxiChannel {
    pub const ALL: [Self; 5] = [
        Self::WriteAddress,
        Self::WriteData,
        Self::WriteResponse,
        Self::ReadAddress,
        Self::ReadData,
    ];

    /// What the names of its signals start with.
    pub fn name(self) -> &'static str {
        ["aw", "w", "b", "ar", "r"][self as usize]
    }

    /// Whether it goes from the manager to the subordinate.
    pub fn is_request(self) -> bool {
        !matches!(self, Self::WriteResponse | Self::ReadData)
    }

    /// Its payload in AXI4: a struct with a field for each signal.
    pub fn full(self, address: u32, data: u32) -> Type {
        match self {
            Self::WriteAddress | Self::ReadAddress => signals(&[
                ("id", 1),
                ("addr", address),
                ("len", 8),
                ("size", 3),
                ("burst", 2),
                ("lock", 1),
                ("cache", 4),
                ("prot", 3),
                ("qos", 4),
            ]),
            Self::WriteData => signals(&[("data", data), ("strb", data / 8), ("last", 1)]),
            Self::WriteResponse => signals(&[("id", 1), ("resp", 2)]),
            Self::ReadData => signals(&[("id", 1), ("data", data), ("resp", 2), ("last", 1)]),
        }
    }

    /// The same in AXI4-Lite.
    pub fn lite(self, address: u32) -> Type {
        match self {
            Self::WriteAddress | Self::ReadAddress => signals(&[("addr", address)]),
            Self::WriteData => signals(&[("data", WORD_BITS), ("strb", WORD_BITS / 8)]),
            Self::WriteResponse => signals(&[("resp", 2)]),
            Self::ReadData => signals(&[("data", WORD_BITS), ("resp", 2)]),
        }
    }
}

fn signals(widths: &[(&str, u32)]) -> Type {
    Type::structure(widths.iter().map(|&(name, width)| (name.into(), Type::Int(width))))
}

/// One signal of a channel's payload.
pub fn signal(ty: &Type, payload: &Bits, name: &str) -> Bits {
    let field = ty.field(name).expect("the channel has this signal");
    payload.extract(field.low, field.ty.width())
}

/// A payload of these signals, with zero for the others.
pub fn payload(ty: &Type, signals: &[(&str, Bits)]) -> Bits {
    signals.iter().fold(Bits::zero(ty.width()), |whole, (name, value)| {
        let field = ty.field(name).expect("the channel has this signal");
        whole.or(&value.resize(ty.width()).shl(field.low))
    })
}

/// How the elements of a memory travel: one in each beat, padded to a power of two of bytes.
#[derive(Clone, Copy)]
pub struct Beats {
    /// `AxSIZE`: the logarithm of an element's bytes.
    pub size: u32,
    pub data_width: u32,
    /// The most beats in a burst, which is also the cycles for which a burst waits for more.
    pub longest_burst: u32,
}

impl Beats {
    /// No burst is longer than the memory needs, or than a page.
    pub fn new(ty: &MemoryType, burst: Option<u32>) -> Self {
        let bytes = ty.element.width().div_ceil(8).next_power_of_two();
        let most = ty.size().min(PAGE_BYTES / u64::from(bytes)).max(BURSTS[0].into()) as u32;
        let longest_burst = burst.unwrap_or(USUAL_BURST).min(most.next_power_of_two());
        Self { size: bytes.ilog2(), data_width: WORD_BITS.max(8 * bytes), longest_burst }
    }

    /// The bits that an element takes on the bus.
    pub fn lane_width(self) -> u32 {
        8 << self.size
    }

    /// How many elements fit side by side on the bus.
    pub fn lanes(self) -> u32 {
        self.data_width / self.lane_width()
    }

    /// The most cycles that the manager adds to an access while the bus keeps up: a burst is
    /// gathered, a store's burst is then sent, and both ways have registers.
    pub fn delay(self, is_store: bool) -> u32 {
        self.longest_burst * (1 + u32::from(is_store)) + 6
    }
}

/// Where a part of an element lies in memory. An element's parts go from its most significant bits
/// down, and every other bit in memory is written as zero.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub bit_offset: u32,
    pub width: u32,
    /// The bits that it takes in memory, and whether its sign fills them.
    pub stored: u32,
    pub is_signed: bool,
}

impl Part {
    pub fn whole(width: u32) -> Self {
        Self { bit_offset: 0, width, stored: width, is_signed: false }
    }
}

/// An element as it lies in so many bits of memory.
pub fn to_memory(parts: &[Part], element: &Bits, bits: u32) -> Bits {
    let mut low = element.width();
    parts.iter().fold(Bits::zero(bits), |image, part| {
        low -= part.width;
        let value = element.extract(low, part.width);
        let value = if part.is_signed { value.sign_resize(part.stored) } else { value };
        image.or(&value.resize(bits).shl(part.bit_offset))
    })
}

/// The inverse of `to_memory`.
pub fn from_memory(parts: &[Part], image: &Bits) -> Bits {
    parts
        .iter()
        .fold(Bits::NONE, |high, part| high.concat(&image.extract(part.bit_offset, part.width)))
}
