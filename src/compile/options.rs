//! What a caller may choose about a circuit.

use std::collections::BTreeMap;

use crate::base::axi::BURSTS;
use crate::base::error::{Error, ErrorKind};
use crate::base::limits::{EXTERNAL_MEMORY_ELEMENTS, INTEGER_WIDTH, MEMORY_BANKS, MEMORY_LATENCY};
use crate::base::memory::MemoryKind;
use crate::base::types::INDEX_WIDTH;
use crate::frontend::Request;
use crate::passes::BufferStrategy;
use crate::target::{Family, Target};

pub const AXI_ADDRESS_WIDTH: u32 = 32;

/// How to compile. Start from `Options::default()`, which is what the command line does without
/// flags.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The function to build. Without it: the only one that nothing calls, else `top` or `main`.
    pub top: Option<String>,
    /// Which buffers to add.
    pub buffers: BufferStrategy,
    /// The clock target in ns. Without it, the period with the shortest estimated run time.
    pub period: Option<f32>,
    /// The FPGA family whose delays and areas the compiler goes by.
    pub target: Family,
    /// Asks for the shortest run time within this area. Without it, area is spent only where the run
    /// time falls faster than it grows.
    pub budget: Option<Budget>,
    /// The width of `index` on ports.
    pub index_width: u32,
    /// Names the ports of a kernel in MLIR after its arguments, and not `in0`, `in1` and so on.
    pub named_ports: bool,
    /// For every memory argument of the top.
    pub memory: MemoryOptions,
    /// For the memory arguments with these names. What they choose wins over `memory`.
    pub memories: BTreeMap<String, MemoryOptions>,
    /// The first dimension of the memory arguments with these names, where the source leaves it open.
    pub sizes: BTreeMap<String, u64>,
    /// Adds the module `TOP__wrapper`, in which every memory has so many RAM ports, 1 or 2, in place
    /// of its channels. Runs are then of that module.
    pub ram_ports: Option<u8>,
    /// Puts the start and the end of a call, its arguments and its results in AXI4-Lite registers.
    pub axi_lite: bool,
    /// Makes the top's channels AXI4-Stream interfaces, with `TLAST`, `TKEEP` and `TUSER`.
    pub axi_sidebands: bool,
    /// The width of the byte addresses of memories on AXI.
    pub axi_address_width: u32,
    /// Makes reset restore every variable that lasts between calls, so that none needs `initial`.
    pub reset_state: bool,
    /// Passes to run in place of the optimizing ones. Those that every circuit needs still follow.
    pub passes: Option<Vec<String>>,
    /// What [`translate`](crate::translate) gives clang after its own flags, such as `-DN=8`.
    pub clang_flags: Vec<String>,
}

/// The most that a circuit may take. Of a resource that is left out, it may take all that a large
/// device of the family has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Look-up tables.
    pub luts: Option<u64>,
    /// DSP blocks.
    pub dsps: Option<u64>,
    /// Block RAMs. Each bank that a memory argument gains counts as one.
    pub rams: Option<u64>,
}

/// How the circuit reaches a memory argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryOptions {
    /// Its ports. Without it, channels.
    pub kind: Option<MemoryKind>,
    /// The cycles after which a RAM answers, and up to which others keep their rate. Without it, 1.
    pub latency: Option<u32>,
    /// The RAMs that it is spread over: element `a` lies in bank `a % banks`. Without it, 1.
    pub banks: Option<u32>,
    /// On AXI, the most beats in a burst: a power of two from 2 to 256. Without it, up to 16.
    pub burst: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        let buffers = BufferStrategy::default();
        Self {
            top: None,
            buffers,
            period: None,
            target: Family::default(),
            budget: None,
            index_width: INDEX_WIDTH,
            named_ports: false,
            memory: MemoryOptions::default(),
            memories: BTreeMap::new(),
            sizes: BTreeMap::new(),
            ram_ports: None,
            axi_lite: false,
            axi_sidebands: false,
            axi_address_width: AXI_ADDRESS_WIDTH,
            reset_state: false,
            passes: None,
            clang_flags: Vec::new(),
        }
    }
}

impl Options {
    pub(super) fn request(&self, selects: bool) -> Request<'_> {
        Request {
            selects,
            top: self.top.as_deref(),
            sizes: &self.sizes,
            named_ports: self.named_ports,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let wrong = |message: String| Err(Error::new(ErrorKind::Usage, message));
        if let Some(period) = self.period.filter(|ns| !(ns.is_finite() && *ns > 0.0)) {
            return wrong(format!("the period must be a positive number of ns, not {period}"));
        }
        if !(1..=INTEGER_WIDTH).contains(&self.index_width) {
            return wrong(format!("the index width must be from 1 to {INTEGER_WIDTH}"));
        }
        for MemoryOptions { latency, banks, burst, .. } in
            self.memories.values().chain([&self.memory])
        {
            if latency.is_some_and(|cycles| !(1..=MEMORY_LATENCY).contains(&cycles)) {
                return wrong(format!("a memory's latency must be from 1 to {MEMORY_LATENCY}"));
            }
            if burst.is_some_and(|beats| !BURSTS.contains(&beats)) {
                return wrong("a burst's beats must be a power of two from 2 to 256".into());
            }
            if banks.is_some_and(|banks| !(1..=MEMORY_BANKS).contains(&banks)) {
                return wrong(format!("a memory's banks must be from 1 to {MEMORY_BANKS}"));
            }
        }
        if self.sizes.values().any(|size| !(1..=EXTERNAL_MEMORY_ELEMENTS).contains(size)) {
            return wrong(format!("a memory's size must be from 1 to {EXTERNAL_MEMORY_ELEMENTS}"));
        }
        if self.ram_ports.is_some_and(|ports| !matches!(ports, 1 | 2)) {
            return wrong("the wrapper has 1 or 2 RAM ports".into());
        }
        if !(12..=64).contains(&self.axi_address_width) {
            return wrong("an AXI address must have from 12 to 64 bits".into());
        }
        Ok(())
    }

    /// Without DSP blocks if the budget has none, so that products are built of LUTs.
    pub(crate) fn target(&self) -> Target {
        let mut target = self.target.figures();
        target.dsp.take_if(|_| self.budget.is_some_and(|budget| budget.dsps == Some(0)));
        target
    }

    pub(crate) fn chooses_memories(&self) -> bool {
        self.memory != MemoryOptions::default()
            || !self.memories.is_empty()
            || self.ram_ports.is_some()
    }
}
