//! The pointers that an object may hold, by where they lie in it.

use super::{Congruence, Targets};

/// An object that is written in more ways than this keeps no positions apart.
const CELLS: usize = 96;
/// Stands for a length that is only known at run time.
pub const UNBOUNDED: u64 = 1 << 56;

/// So many bytes, from each of some offsets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub at: Congruence,
    pub bytes: u64,
}

#[derive(Clone, Default)]
pub struct Contents {
    cells: Vec<(Extent, Targets)>,
}

impl Extent {
    pub const EVERYWHERE: Self = Self { at: Congruence::ANY, bytes: 1 };

    pub fn new(at: Congruence, bytes: u64) -> Self {
        Self { at, bytes: bytes.min(UNBOUNDED) }
    }

    /// The first two distances from this extent to `other` at which they overlap.
    fn overlaps(self, other: Self) -> [Option<i64>; 2] {
        other.at.minus(self.at).within(1 - other.bytes as i64, self.bytes as i64)
    }
}

impl Contents {
    /// Says whether that added anything.
    pub fn write(&mut self, extent: Extent, value: &Targets) -> bool {
        // Any memory may hold zeros.
        if !value.has_offset() {
            return false;
        }
        if let Some(cell) = self.cells.iter_mut().find(|cell| cell.0 == extent) {
            return cell.1.include(value);
        }
        if self.cells.len() >= CELLS && extent != Extent::EVERYWHERE {
            return self.write(Extent::EVERYWHERE, value);
        }
        self.cells.push((extent, value.clone()));
        true
    }

    /// A value that is read in other pieces than it was written in counts as computed.
    pub fn read(&self, extent: Extent) -> Targets {
        let mut found = Targets::null();
        for (cell, value) in &self.cells {
            match extent.overlaps(*cell) {
                [None, _] => {}
                [Some(0), None] if cell.bytes == extent.bytes => drop(found.include(value)),
                _ => drop(found.include(&value.computed())),
            }
        }
        found
    }

    /// The writes that a copy of `from` to the offsets `to` makes.
    pub fn copied(&self, from: Extent, to: Congruence) -> Vec<(Extent, Targets)> {
        let moved = |(cell, value): &(Extent, Targets)| {
            let distance = match from.overlaps(*cell) {
                [None, _] => return None,
                [Some(only), None] => Congruence::new(0, only),
                [Some(_), Some(_)] => cell.at.minus(from.at),
            };
            Some((Extent { at: to.plus(distance), ..*cell }, value.clone()))
        };
        self.cells.iter().filter_map(moved).collect()
    }
}
