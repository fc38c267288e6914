//! What a memory takes and how slow it is, in the form that Yosys would give it.
//!
//! Yosys weighs each way to build a memory, and takes the lightest. A bit in a flip-flop weighs 1.

use super::{Area, Target};
use crate::base::bits_to_count;

/// The weight of a two-way select or of a write enable, between the cells of a deep memory.
const SELECT_WEIGHT: f32 = 0.5;

/// A family's ways to hold words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Memories {
    pub block: BlockRam,
    pub lut: Option<LutRam>,
    /// Of a memory that is never written, as logic.
    pub rom_bits_per_lut: u64,
    pub rom_bit_weight: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BlockRam {
    /// Words and width.
    pub shapes: &'static [(u64, u32)],
    /// Whether each of its two ports may read and write. If not, one reads and one writes.
    pub has_true_dual_port: bool,
    /// A further shape for one port that reads and one that writes.
    pub simple_dual_shape: Option<(u64, u32)>,
    /// The bits under one write enable.
    pub byte: u32,
    pub weight: f32,
}

/// Cells with one port that writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct LutRam {
    pub shapes: &'static [LutRamShape],
    /// The room that a cell takes.
    pub luts: u64,
    /// From the address through a cell, in ns.
    pub read: f32,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LutRamShape {
    pub words: u64,
    pub width: u32,
    /// Ports that only read. Without any, the port that writes also reads.
    pub reads: u64,
}

/// How many ports of each kind a memory has. A read answers in the next cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PortCounts {
    pub read: u64,
    pub write: u64,
    pub read_write: u64,
}

impl PortCounts {
    pub const SIMPLE_DUAL: Self = Self { read: 1, write: 1, read_write: 0 };

    fn readers(self) -> u64 {
        self.read + self.read_write
    }

    fn writers(self) -> u64 {
        self.write + self.read_write
    }
}

/// A memory as it is built. Without block RAMs or LUT RAM, it is plain logic.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub area: Area,
    pub is_lut_ram: bool,
    /// What an address needs before the clock edge, in ns beyond a register's set-up.
    pub setup: f32,
    /// When the data comes, in ns after a register's would.
    pub read_delay: f32,
    /// Yosys's cost of this mapping.
    weight: f32,
}

/// A memory that is to be mapped.
#[derive(Clone, Copy)]
struct Request {
    words: u64,
    width: u64,
    ports: PortCounts,
}

impl Request {
    /// The two-way selects and write enables that join `rows` cells above each other.
    fn selects(self, rows: u64) -> u64 {
        (rows - 1).saturating_mul(self.width * self.ports.readers() + self.ports.writers())
    }
}

impl Target {
    pub fn memory(&self, words: u64, width: u32, ports: PortCounts) -> Mapping {
        let request = Request { words: words.max(1), width: width.into(), ports };
        let all = self.in_lut_ram(request).chain(self.in_block_ram(request));
        let lighter =
            |best: Mapping, other: Mapping| if other.weight < best.weight { other } else { best };
        all.fold(self.in_logic(request), lighter)
    }

    /// The words of a queue, which is read without a clock and so never lies in block RAM.
    pub fn queue_area(&self, words: u64, width: u32) -> Area {
        let request = Request { words, width: width.into(), ports: PortCounts::SIMPLE_DUAL };
        let area =
            self.in_lut_ram(request).map(|mapping| mapping.area).min_by_key(|area| area.luts);
        let area = area.unwrap_or_else(|| self.in_logic(request).area);
        Area { flip_flops: area.flip_flops - request.width, ..area }
    }

    fn in_logic(&self, request: Request) -> Mapping {
        let (Request { words, width, ports }, table) = (request, &self.memories);
        let (bits, outputs) = (words.saturating_mul(width), width * ports.readers());
        let (area, weight) = match ports.writers() {
            0 => {
                let fits_lut = words <= 1 << self.lut_inputs;
                let each = if fits_lut { 1 } else { words.div_ceil(table.rom_bits_per_lut) };
                let luts = outputs.saturating_mul(each);
                (Area::logic(luts, outputs), bits as f32 * table.rom_bit_weight)
            }
            writers => {
                let choosing_data = bits.saturating_mul(writers - 1);
                let luts =
                    self.select_tree_luts(request.selects(words)).saturating_add(choosing_data);
                (Area::logic(luts, bits.saturating_add(outputs)), bits as f32)
            }
        };
        let setup = self.tree_delay(u32::try_from(words).unwrap_or(u32::MAX))
            + self.fanout_delay(width as u32);
        Mapping { area, is_lut_ram: false, setup, read_delay: 0.0, weight }
    }

    fn in_lut_ram(&self, request: Request) -> impl Iterator<Item = Mapping> {
        let Request { words, width, ports } = request;
        let table = self.memories.lut.iter().filter(move |_| ports.writers() == 1);
        let shapes = table.flat_map(|table| table.shapes.iter().map(move |shape| (table, shape)));
        shapes.filter_map(move |(table, shape)| {
            let copies = match shape.reads {
                0 => (ports.read == 0).then_some(1)?,
                reads => ports.readers().div_ceil(reads),
            };
            let rows = words.div_ceil(shape.words);
            let cells = rows.saturating_mul(copies * width.div_ceil(shape.width.into()));
            let selects = request.selects(rows);
            let luts =
                cells.saturating_mul(table.luts).saturating_add(self.select_tree_luts(selects));
            Some(Mapping {
                area: Area::logic(luts, width * ports.readers()),
                is_lut_ram: true,
                // The rows of LUT RAM lie closer together than those of block RAM.
                setup: table.read
                    + (self.lut + self.scattered_lut) / 2.0 * bits_to_count(rows) as f32,
                read_delay: 0.0,
                weight: cells as f32 * table.weight + selects as f32 * SELECT_WEIGHT,
            })
        })
    }

    fn in_block_ram(&self, request: Request) -> impl Iterator<Item = Mapping> {
        let (Request { words, width, ports }, table) = (request, &self.memories.block);
        // Each copy has every word, and serves some of the reads.
        let as_simple_dual = (ports.writers() <= 1).then(|| ports.readers());
        let as_true_dual = match ports.writers() {
            0 => Some(ports.read.div_ceil(2)),
            1 => Some(ports.read.max(1)),
            writers => (writers == 2 && ports.read == 0).then_some(1),
        };
        let copies = if table.has_true_dual_port { as_true_dual } else { as_simple_dual };
        let usual = table.shapes.iter().filter_map(move |&shape| Some((shape, copies?)));
        usual.chain(table.simple_dual_shape.zip(as_simple_dual)).map(
            move |((depth, bits), copies)| {
                // Rows share a block's width, as far as its write enables can tell them apart.
                let unit = if ports.writers() == 0 { 1 } else { table.byte.min(bits) };
                let rows = words.div_ceil(depth);
                let columns = rows.saturating_mul(width.next_multiple_of(unit.into()));
                let block_rams = columns.div_ceil(bits.into()).saturating_mul(copies);
                let selects = request.selects(rows);
                Mapping {
                    area: Area {
                        luts: self.select_tree_luts(selects),
                        block_rams,
                        ..Area::default()
                    },
                    is_lut_ram: false,
                    setup: self.ram_setup,
                    read_delay: self.ram + self.row_select_delay(rows),
                    weight: block_rams as f32 * table.weight + selects as f32 * SELECT_WEIGHT,
                }
            },
        )
    }

    fn row_select_delay(&self, rows: u64) -> f32 {
        self.scattered_lut * bits_to_count(rows) as f32
    }

    fn select_tree_luts(&self, selects: u64) -> u64 {
        (selects as f32 * self.select_luts).ceil() as u64
    }
}
