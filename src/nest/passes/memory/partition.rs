//! Gives a memory the banks that a directive asks for. Banks are always cyclic in the flat address,
//! so for any other scheme the elements of a local memory first change places.
//!
//! ```text
//! m : 2 x 32, complete in dimension 1
//! load m[32 * r + j]      =>     load m[2 * j + r]       (two banks)
//! ```

use rustc_hash::FxHashMap;

use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::directive::{Partition, Scheme};
use crate::base::limits::MEMORY_BANKS;
use crate::base::operator::Operator;
use crate::nest::analysis::address::{Address, Term};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::passes::Pass;
use crate::nest::passes::affine::Counters;
use crate::nest::{Access, Id, Memory, Nest, Rewriter, Storage};

pub const PASS: Pass = Pass {
    name: "partition-memories",
    help: "Lay a memory out for the banks that a directive asks for",
    rewrite: |nest, _| partition(nest),
};

/// The digit of an address, in a mixed radix, that names its bank: `a / block % banks`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Digit {
    block: u64,
    banks: u64,
}

impl Digit {
    /// The address that has this digit as its lowest.
    fn moved(self, address: u64) -> u64 {
        let Self { block, banks } = self;
        let round = address - address % (block * banks);
        round + address % block * banks + address / block % banks
    }
}

fn partition(nest: &Nest) -> Option<Nest> {
    let plan = |memory: &Memory| digits(memory).ok().filter(|_| !is_complete(memory));
    let wishing = nest.memories.iter().enumerate().filter(|(_, own)| !own.partitions.is_empty());
    let mut plans = Vec::from_iter(wishing.filter_map(|(at, memory)| Some((at, plan(memory)?))));
    let mut nest = (!plans.is_empty()).then(|| nest.clone())?;
    for (position, digits) in &plans {
        let (memory, banks) = (&mut nest.memories[*position], digits.iter().map(|own| own.banks));
        memory.interface.banks = banks.product::<u64>() as u32;
        memory.partitions.clear();
        memory.may_gain_banks = false;
    }
    // The highest digit of each memory moves first, which raises the others by its banks.
    loop {
        let mut moving = FxHashMap::default();
        for (position, digits) in &mut plans {
            if let Some(highest) = digits.pop_if(|digit| digit.block > 1) {
                digits.iter_mut().for_each(|lower| lower.block *= highest.banks);
                moving.insert(*position, highest);
            }
        }
        if moving.is_empty() {
            return Some(nest);
        }
        nest = with_digits_moved(&nest, &moving);
    }
}

/// Whether directives ask for a register for each element of a local memory.
pub fn is_complete(memory: &Memory) -> bool {
    let covers = |dimension: u32| {
        let complete = |dimension| Partition { scheme: Scheme::Complete, dimension };
        memory.partitions.iter().any(|own| [complete(0), complete(dimension)].contains(&own.value))
    };
    let mut dimensions = (1..).zip(&memory.ty.shape);
    memory.is_local()
        && !memory.partitions.is_empty()
        && dimensions.all(|(at, &n)| n == 1 || covers(at))
}

/// Why the passes have left a partition undone.
pub fn why_not_partitioned(memory: &Memory, partition: Partition) -> String {
    let name = excerpt(&memory.name);
    match digits(memory) {
        Err(cause) if partition.dimension as usize <= memory.ty.shape.len() => cause.into(),
        Err(_) => format!("`{name}` has no dimension {}", partition.dimension),
        Ok(_) => format!("`{name}` has too many computed addresses to lie in registers"),
    }
}

/// The digits of all of a memory's partitions, the lowest first, or why it can have none.
fn digits(memory: &Memory) -> Result<Vec<Digit>, &'static str> {
    let (shape, mut digits) = (&memory.ty.shape, Vec::<Digit>::new());
    if memory.partitions.iter().any(|own| own.value.dimension as usize > shape.len()) {
        return Err("another partition of the memory names no dimension of it");
    }
    let mut stride = 1;
    for (position, &extent) in shape.iter().enumerate().rev() {
        let mut wishes = memory.partitions.iter().map(|own| own.value);
        let wish = wishes.rfind(|own| [0, position + 1].contains(&(own.dimension as usize)));
        let (run, banks) = match wish.map(|own| own.scheme).filter(|_| extent > 1) {
            None => (1, 1),
            Some(Scheme::Cyclic(banks)) => (1, extent.min(banks.into())),
            Some(Scheme::Block(banks)) => {
                let run = extent.div_ceil(banks.max(1).into());
                (run, extent.div_ceil(run))
            }
            Some(Scheme::Complete) => (1, extent),
        };
        match digits.last_mut().filter(|lower| lower.block * lower.banks == stride * run) {
            _ if banks <= 1 => {}
            Some(lower) => lower.banks *= banks,
            None => digits.push(Digit { block: stride * run, banks }),
        }
        stride = stride.saturating_mul(extent);
    }
    let banks = digits.iter().fold(1u64, |all, digit| all.saturating_mul(digit.banks));
    let given = u64::from(memory.interface.banks);
    if banks > MEMORY_BANKS.into() {
        Err("it would take more than 256 banks")
    } else if memory.is_local() || digits.is_empty() && given == 1 {
        Ok(digits)
    } else if !memory.is_ram() {
        Err("only a RAM has banks; give the argument one with `--memory`")
    } else if given > 1 && given != banks {
        Err("`--banks` gives the argument other banks")
    } else if digits.iter().any(|digit| digit.block > 1) {
        Err("an argument's ports take only banks that are cyclic in its last dimension")
    } else {
        Ok(digits)
    }
}

fn with_digits_moved(nest: &Nest, moving: &FxHashMap<usize, Digit>) -> Nest {
    let mut memories = nest.memories.clone();
    for (position, memory) in memories.iter_mut().enumerate() {
        let Some(digit) = moving.get(&position) else { continue };
        let size = memory.size().next_multiple_of(digit.block * digit.banks);
        memory.ty.shape = vec![size];
        if let Storage::Local { contents } = &mut memory.storage
            && let Some(any) = contents.first()
        {
            let mut moved = vec![Bits::zero(any.width()); size as usize];
            (0..)
                .zip(&**contents)
                .for_each(|(at, own)| moved[digit.moved(at) as usize] = own.clone());
            *contents = moved.into();
        }
    }
    let (ranges, mut counters) = (Ranges::of(nest), Counters::default());
    Rewriter::run_with(nest, memories, |new, id| {
        let Some(&digit) = nest[id].access().and_then(|access| moving.get(&access.memory)) else {
            return new.copy(id);
        };
        let width = new.memories[nest.access(id).memory].address_width() + 1;
        let address = match moved_sum(&ranges, id, digit) {
            Some((terms, constant)) => counters.sum(new, terms, constant, width),
            None => moved_by_division(new, id, digit, width),
        };
        let value = new.access_as(id, Access { part: None, ..nest.access(id) }, address);
        new.set(id, value);
    })
}

/// The new address as a sum, which keeps its bank known. That needs each term to stay in its digit.
fn moved_sum(ranges: &Ranges, access: Id, digit: Digit) -> Option<(Vec<(Term, i128)>, i128)> {
    let (address, size) =
        (Address::unwrapped(ranges.nest, access), ranges.nest.memory(access).size());
    let (block, banks) = (i128::from(digit.block), i128::from(digit.banks));
    let is_low = |factor: i128| factor % block != 0;
    let is_middle = |factor: i128| !is_low(factor) && factor % (block * banks) != 0;
    // The part of the constant that brings these terms to 0 or just above, if they then stay below `end`.
    let share = |constant: i128, is_own: &dyn Fn(i128) -> bool, end: i128| {
        let bounds = address.bounds_of(ranges, is_own)?;
        let share = (constant + bounds.low).rem_euclid(end) - bounds.low;
        (share + bounds.high < end).then_some(share)
    };
    let low = share(address.constant, &is_low, block).filter(|_| address.is_exact(size, ranges))?;
    let middle = share(address.constant - low, &is_middle, block * banks)?;
    let moved = |(&term, &factor): (&Term, &i128)| match factor {
        _ if is_low(factor) => (term, factor * banks),
        _ if is_middle(factor) => (term, factor / block),
        _ => (term, factor),
    };
    let constant = address.constant - low - middle + low * banks + middle / block;
    Some((address.factors.iter().map(moved).collect(), constant))
}

fn moved_by_division(new: &mut Rewriter, access: Id, digit: Digit, width: u32) -> Id {
    let address = new.get(new.old[access].address());
    let address = new.resize(address, width, false);
    let [block, banks] = [digit.block, digit.banks].map(|by| new.number(width, by.into()));
    let [run, low] = [Operator::DivU, Operator::RemU].map(|op| new.binary(op, address, block));
    let [round, bank] = [Operator::DivU, Operator::RemU].map(|op| new.binary(op, run, banks));
    let round = new.binary(Operator::Mul, round, block);
    let row = new.add(round, low);
    let row = new.binary(Operator::Mul, row, banks);
    new.add(row, bank)
}
