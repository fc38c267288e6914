//! The RAM ports of a memory argument.

use super::wiring::PortSignal;
use crate::base::memory::MemoryInterface;
use crate::base::types::MemoryType;

/// The signals `prefix_en`, `_we`, `_addr`, `_wdata` and `_rdata`.
#[derive(Clone, Debug)]
pub struct RamPins {
    pub prefix: String,
    /// A position in `Interface::memories`.
    pub memory: usize,
    pub bank: u32,
    /// Which of the bank's ports.
    pub port: usize,
    /// At least 1, even for one word.
    pub address_width: u32,
    pub width: u32,
}

impl RamPins {
    pub const SUFFIXES: [&str; 5] = ["_en", "_we", "_addr", "_wdata", "_rdata"];

    /// Bank by bank. Each `prefix` holds only what follows the memory's name.
    pub fn all(memory: usize, ty: &MemoryType, interface: MemoryInterface) -> Vec<Self> {
        let (address_width, width) = (interface.address_width(ty.size()), ty.element.width());
        let of_bank = |bank| {
            (0..interface.kind.ports()).map(move |port| {
                let prefix = match interface.banks {
                    1 => format!("_ram{port}"),
                    _ => format!("_bank{bank}_ram{port}"),
                };
                Self { prefix, memory, bank, port, address_width, width }
            })
        };
        (0..interface.banks).flat_map(of_bank).collect()
    }

    /// In the order of `SUFFIXES`.
    pub fn signals(&self) -> [PortSignal; 5] {
        let widths = [1, 1, self.address_width, self.width, self.width];
        std::array::from_fn(|at| PortSignal {
            name: format!("{}{}", self.prefix, Self::SUFFIXES[at]),
            width: widths[at],
            is_input: at == 4,
        })
    }
}
