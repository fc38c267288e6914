//! The bank and the row of an address: its bits for a power of two, and else a pair of counters, or
//! a division.

use rustc_hash::FxHashMap;

use super::plan::Group;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::Predicate;
use crate::nest::analysis::address::Term;
use crate::nest::passes::dividers::by_constant;
use crate::nest::{Builder, Id, LoopId, Rewriter};
use crate::target::Target;

/// An address that is `row * banks + bank`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    pub row: Id,
    pub bank: Id,
}

pub struct Positions<'a> {
    target: &'a Target,
    /// By start, loop, stride and number of banks, so that groups share their counters.
    counted: FxHashMap<(Position, LoopId, i128, u64), Position>,
}

impl<'a> Positions<'a> {
    pub fn new(target: &'a Target) -> Self {
        Self { target, counted: FxHashMap::default() }
    }

    /// Of the group's base. The row may be negative where only a higher member is in range.
    pub fn of(&mut self, new: &mut Rewriter, group: &Group) -> Position {
        let (nest, first, banks) = (new.old, group.members[0], group.banks);
        let (bits, bank_bits) = (nest.memory(first).address_width(), bits_to_count(banks));
        let row_bits = bits_to_count(nest.memory(first).size().div_ceil(banks)).max(1);
        let base_plus = |new: &mut Rewriter, lift: u64, width: u32| {
            let address = new.get(nest[first].address());
            let address = new.resize(address, width, false);
            new.offset(address, i128::from(lift) - i128::from(group.offsets[0]))
        };
        if banks.is_power_of_two() {
            let base = base_plus(new, 0, bank_bits + row_bits);
            let (row, bank) =
                (new.extract(base, bank_bits, row_bits), new.extract(base, 0, bank_bits));
            return Position { row, bank };
        }
        if group.only_counts {
            let (constant, count) = (group.base.constant, i128::from(banks));
            let row = new.number(row_bits, constant.div_euclid(count));
            let start = Position { row, bank: new.number(bank_bits, constant.rem_euclid(count)) };
            return group.base.factors.iter().fold(start, |start, (&term, &stride)| {
                let Term::Iteration(level) = term else { unreachable!("the base only counts") };
                let known = self.counted.entry((start, level, stride, banks));
                *known.or_insert_with(|| counters(new, start, level, stride, count))
            });
        }
        // Whole rows are added, so that the dividend is not negative while any member is in range.
        let rows = group.offsets.iter().max().map_or(0, |highest| highest.div_ceil(banks));
        let lifted = base_plus(new, rows * banks, bits + u32::from(rows > 0));
        let (row, bank) = by_constant(new, lifted, &Bits::new(64, banks), self.target);
        let (row, bank) = (new.resize(row, row_bits, false), new.resize(bank, bank_bits, false));
        Position { row: new.offset(row, -i128::from(rows)), bank }
    }
}

/// The position of an address that begins at `start` and grows by `stride` in each iteration.
fn counters(
    new: &mut Builder,
    start: Position,
    level: LoopId,
    stride: i128,
    banks: i128,
) -> Position {
    let (rows, rest) = (stride.div_euclid(banks), stride.rem_euclid(banks));
    let (row_bits, bank_bits) = (new[start.row].width, new[start.bank].width);
    let row = new.phi(level, Some(start.row), row_bits);
    new.name(row, Some(&"row".into()));
    let (bank, carries) = if rest == 0 {
        (start.bank, new.flag(false))
    } else {
        let bank = new.phi(level, Some(start.bank), bank_bits);
        new.name(bank, Some(&"bank".into()));
        let limit = new.number(bank_bits, banks - rest);
        let carries = new.compare(Predicate::Uge, bank, limit);
        let [back, on] = [rest - banks, rest].map(|by| new.offset(bank, by));
        let next = new.select(carries, back, on);
        new.set_next(bank, next);
        (bank, carries)
    };
    let [more, fewer] = [rows + 1, rows].map(|by| new.number(row_bits, by));
    let step = new.select(carries, more, fewer);
    let next = new.add(row, step);
    new.set_next(row, next);
    Position { row, bank }
}
