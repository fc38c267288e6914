//! An index that is clamped or mirrored at a border moves with its loop in all but a few iterations.
//! Each of those gets a load of its own, so that a window can hold them all.
//!
//! ```text
//! loop i                               loop i
//!   x = load m[max(i - 1, 0)]    =>      x = i == 0 ? load m[i] : load m[i - 1]
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::operator::Predicate;
use crate::nest::analysis::address::{Address, Term};
use crate::nest::analysis::induction::{Counter, number};
use crate::nest::analysis::pressure::Pressure;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::tabulate::{MOST_ITERATIONS, Table};
use crate::nest::passes::affine::Counters;
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter};

/// The limits on one index.
const MOST_OPS: usize = 32;
const MOST_EXCEPTIONS: usize = 16;
const MOST_SLOPE: i128 = 1 << 32;
/// A shorter loop is mostly border.
const FEWEST_TRIPS: u64 = 6;
/// The loads that one may become.
const MOST_CASES: usize = 36;

/// An index that is `slope * iteration + offset`.
#[derive(Clone)]
struct Index {
    level: LoopId,
    counter: Id,
    slope: i128,
    offset: i128,
    /// The values of the loop's counter at which it has another offset, and that offset.
    exceptions: Vec<(i128, i128)>,
}

/// The address of a load without the offsets of its indices, and those indices with their factors.
struct Split {
    address: Address,
    indices: Vec<(Index, i128)>,
}

pub struct Borders<'a> {
    nest: &'a Nest,
    splits: FxHashMap<Id, Split>,
}

impl<'a> Borders<'a> {
    /// Of the loads that hold one of these innermost `loops` back.
    pub fn of(nest: &'a Nest, pressure: &Pressure, loops: &[LoopId]) -> Self {
        let (ranges, mut known) = (Ranges::of(nest), FxHashMap::default());
        let mut index = |id| known.entry(id).or_insert_with(|| Index::of(&ranges, id)).clone();
        let rams = loops.iter().flat_map(|&level| pressure.uses(level));
        let accesses = rams.filter(|ram| ram.cycles > 1).flat_map(|ram| &ram.accesses).copied();
        let loads = accesses.filter(|&id| nest[id].is_load());
        let splits = loads.filter_map(|id| Some((id, Split::of(nest, id, &mut index)?))).collect();
        Self { nest, splits }
    }

    /// The loops that have a load to split.
    pub fn loops(&self) -> BTreeSet<LoopId> {
        self.splits.keys().map(|&id| self.nest[id].level).collect()
    }

    pub fn split(&self, loops: &BTreeSet<LoopId>) -> Nest {
        let (nest, mut counters) = (self.nest, Counters::default());
        Rewriter::run(nest, |new, id| {
            match self.splits.get(&id).filter(|_| loops.contains(&nest[id].level)) {
                Some(split) => {
                    let predicate = new.get(nest[id].predicate());
                    let case = Case { chosen: 0, constant: split.address.constant, predicate };
                    let value = split.load(new, &mut counters, id, case);
                    new.set(id, value);
                }
                None => new.copy(id),
            }
        })
    }
}

impl Index {
    fn of(ranges: &Ranges, value: Id) -> Option<Self> {
        let nest = ranges.nest;
        let mut table = Table::of(nest, value, MOST_OPS)?;
        let (level, counter) = (table.level, Counter::of(nest, table.level)?);
        let (first, step) = (number(nest, counter.first)?, number(nest, counter.step)?);
        let trips = ranges.reach(level)?.repeats.saturating_add(1);
        (FEWEST_TRIPS..=MOST_ITERATIONS).contains(&trips).then_some(())?;
        let mut at = |iteration| i128::from(table.at(iteration).low_word() as i64);
        let middle = trips / 2;
        let slope = Some(at(middle) - at(middle - 1)).filter(|by| by.abs() <= MOST_SLOPE)?;
        let (offset, mut exceptions) = (at(middle) - slope * i128::from(middle), Vec::new());
        for iteration in 0..trips {
            let own = at(iteration) - slope * i128::from(iteration);
            exceptions.extend((own != offset).then(|| (first + step * i128::from(iteration), own)));
            (exceptions.len() <= MOST_EXCEPTIONS).then_some(())?;
        }
        Some(Self { level, counter: counter.phi, slope, offset, exceptions })
    }
}

/// One outcome of the first so many indices.
struct Case {
    chosen: usize,
    constant: i128,
    predicate: Id,
}

impl Split {
    fn of(nest: &Nest, load: Id, mut index: impl FnMut(Id) -> Option<Index>) -> Option<Self> {
        let (mut address, mut indices) = (Address::unwrapped(nest, load), Vec::new());
        for (term, factor) in address.factors.clone() {
            let Term::Opaque(id) = term else { continue };
            if let Some(own) = index(id).filter(|own| nest.contains(own.level, load)) {
                address.add(term, -factor);
                address.add(Term::Iteration(own.level), factor * own.slope);
                indices.push((own, factor));
            }
        }
        let cases = indices.iter().map(|(own, _)| own.exceptions.len() + 1);
        let moves =
            address.stride(nest[load].level) != 0 && address.only_counts(nest, nest[load].level);
        (moves && (2..=MOST_CASES).contains(&cases.fold(1, usize::saturating_mul)))
            .then_some(Self { address, indices })
    }

    /// The outer loops' indices choose last, so that the rows of a window share their other choices.
    fn load(&self, new: &mut Rewriter, counters: &mut Counters, load: Id, case: Case) -> Id {
        let (nest, Case { chosen, constant, predicate }) = (new.old, case);
        let Some((index, factor)) = self.indices.get(chosen) else {
            let width = nest.memory(load).address_width() + 1;
            let address = counters.sum(new, self.address.factors.clone(), constant, width);
            let access = new.new_access(nest.access(load));
            return new.push(Kind::Load { access, predicate, address }, nest[load].width);
        };
        let mut load_if = |new: &mut Rewriter, holds: Id, offset: i128| {
            let (constant, predicate) = (constant + factor * offset, new.and(predicate, holds));
            self.load(new, counters, load, Case { chosen: chosen + 1, constant, predicate })
        };
        let (counter, mut is_inside) = (new.get(index.counter), new.flag(true));
        let mut others = Vec::new();
        for &(value, offset) in &index.exceptions {
            let value = new.number(nest[index.counter].width, value);
            let holds = new.compare(Predicate::Eq, counter, value);
            let fails = new.not(holds);
            is_inside = new.and(is_inside, fails);
            others.push((holds, load_if(new, holds, offset)));
        }
        let usual = load_if(new, is_inside, index.offset);
        others.into_iter().fold(usual, |otherwise, (holds, own)| new.select(holds, own, otherwise))
    }
}
