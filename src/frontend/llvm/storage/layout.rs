//! Cuts an object into rows, and each row into columns. Every column is one memory.
//!
//! ```text
//! struct { short key; char flag; int count; } table[64];    rows of 8 bytes, columns of 2, 1, 1 and 4
//! int words[16];                                            rows of 4 bytes, one column
//! ```
//!
//! A row is as long as the steps that the accesses take, and a column ends wherever one of them does.
//! So most accesses are to whole words of their natural width. A column that nothing touches, such
//! as padding, is never built.

use std::collections::BTreeSet;

use super::uses::Use;
use crate::base::gcd;
use crate::frontend::llvm::pointers::Congruence;

/// The longest row that is chosen although some accesses take smaller steps.
const WIDEST_WORD: u64 = 16;

/// An array as the source declares it.
pub struct Shape {
    pub lengths: Vec<u64>,
    pub element_bytes: u64,
}

pub struct Layout {
    pub bytes: u64,
    pub row: u64,
    /// Where each column starts in its row, and then the row's end.
    pub cuts: Vec<u64>,
    /// Of the dimensions in which the rows lie, where a directive goes by them.
    pub lengths: Option<Vec<u64>>,
}

/// Whether an access is always at the same place in its row.
pub fn keeps_its_column(at: Congruence, row: u64) -> bool {
    at.stride.is_multiple_of(row)
}

/// An access that does not keep its column is made in pieces of this size, which never cross a row.
pub fn piece(at: Congruence, bytes: u64, row: u64) -> u64 {
    [at.stride, at.remainder.unsigned_abs(), bytes].into_iter().fold(row, gcd)
}

/// In quarters of a memory access. One whose address moves is taken to be in a loop.
fn cost(access: &Use, row: u64) -> u64 {
    let Use { at, bytes, stores, .. } = *access;
    let once = match keeps_its_column(at, row) {
        true => 4 * (at.remainder.rem_euclid(row as i64) as u64 + bytes).div_ceil(row),
        false => bytes / piece(at, bytes, row) * if stores { 10 } else { 6 },
    };
    if at.stride == 0 { once } else { 8 * once }
}

impl Layout {
    /// For a memory whose words are given.
    pub fn of_words(bytes: u64, row: u64) -> Self {
        Self { bytes, row, cuts: vec![0, row], lengths: None }
    }

    /// With a shape, each element is a row.
    pub fn for_uses(bytes: u64, uses: &[Use], shape: Option<&Shape>) -> Self {
        let moving = || uses.iter().filter(|access| access.at.stride > 0);
        let step = moving().map(|access| access.at.stride).reduce(gcd).unwrap_or(bytes.max(1));
        let widest = moving().map(|access| access.bytes).max().unwrap_or(0).min(WIDEST_WORD);
        let longer = std::iter::successors(Some(2 * step), |row| Some(2 * row));
        let longer = longer.take_while(|&row| row <= widest && row.is_power_of_two());
        let total = |&row: &u64| uses.iter().map(|access| cost(access, row)).sum::<u64>();
        let row = [step].into_iter().chain(longer).min_by_key(total).unwrap_or(step);
        let row = shape.map_or(row, |shape| shape.element_bytes);
        let mut cuts = BTreeSet::from([0, row]);
        for Use { at, bytes, .. } in uses.iter().filter(|access| keeps_its_column(access.at, row)) {
            let ends = [at.remainder, at.remainder + *bytes as i64];
            cuts.extend(ends.map(|end| end.rem_euclid(row as i64) as u64));
        }
        let lengths = shape.map(|shape| shape.lengths.clone());
        Self { bytes, row, cuts: cuts.into_iter().collect(), lengths }
    }

    pub fn rows(&self) -> u64 {
        self.bytes.div_ceil(self.row).max(1)
    }

    /// The columns that hold any of the bytes from `start` to before `end` of a row.
    pub fn columns(&self, start: u64, end: u64) -> std::ops::Range<usize> {
        self.cuts.partition_point(|&cut| cut <= start) - 1
            ..self.cuts.partition_point(|&cut| cut < end)
    }
}
