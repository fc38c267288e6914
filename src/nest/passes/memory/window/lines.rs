//! Line buffers: the delays between the rows of a stack, each a RAM that is written at the loops'
//! position and read a fixed distance behind it. Delays of one length share a RAM, side by side.

use std::collections::BTreeMap;

use super::stack::{Stack, most_trips};
use crate::base::memory::MemoryKind;
use crate::base::types::MemoryType;
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::induction::constant_trips;
use crate::nest::passes::memory::luts_of;
use crate::nest::{LoopId, Memory};
use crate::target::{PortCounts, Target};

/// No line is longer than this.
const MOST_WORDS: u64 = 1 << 16;

#[derive(Default)]
pub struct Lines {
    /// For each loop, what an iteration adds to the position.
    pub pitches: Vec<u64>,
    pub buffers: Vec<Buffer>,
    pub luts: f64,
}

pub struct Buffer {
    pub memory: Memory,
    pub delay: u64,
    /// The stack and the row that each field of a word leads to, the highest bits first.
    pub fields: Vec<(usize, usize)>,
}

impl Lines {
    /// `leads` are the iterations that each of `loops` gains. Nothing if a line has no fixed length.
    pub fn of(
        aliasing: &Aliasing,
        (loops, leads): (&[LoopId], &[u64]),
        stacks: &[Stack],
        target: &Target,
    ) -> Option<Self> {
        let (nest, inner) = (aliasing.nest, loops.len() - 1);
        let mut pitches = vec![1u64; loops.len()];
        for at in (1..loops.len()).rev() {
            // A short run of the innermost loop skips the same positions in every row.
            let bound =
                || stacks.iter().flat_map(Stack::accesses).map(|id| most_trips(aliasing, id)).min();
            let extent = match constant_trips(nest, loops[at]) {
                Some(trips) => trips.checked_add(leads[at])?,
                None if at == inner => {
                    bound()?.checked_add(leads[at])?.checked_next_power_of_two()?
                }
                None => return None,
            };
            pitches[at - 1] = pitches[at].checked_mul(extent).filter(|&all| all <= MOST_WORDS)?;
        }
        let mut by_delay = BTreeMap::<u64, Vec<(usize, usize)>>::new();
        for (number, stack) in stacks.iter().enumerate() {
            let mut left = 0;
            for (at, row) in stack.rows.iter().enumerate() {
                let reached: u64 = row.lags.iter().zip(&pitches).map(|(lag, by)| lag * by).sum();
                if reached > 0 {
                    by_delay.entry(reached - left).or_default().push((number, at));
                }
                left = reached + row.exit;
            }
        }
        let mut luts = 0.0;
        let buffer = |(delay, fields): (u64, Vec<(usize, usize)>)| {
            let source = |&(stack, _): &(usize, usize)| nest.memory(stacks[stack].first());
            let width = fields.iter().map(|field| source(field).ty.element.width()).sum();
            let (words, own) = depth(delay, width, target);
            let name = format!("{}_lines", source(&fields[0]).name).into();
            let (span, ty) =
                (nest[stacks[fields[0].0].first()].span, MemoryType::flat(words, width));
            let mut memory = Memory::local(name, span, ty, [].into());
            memory.interface.kind = MemoryKind::SimpleDual;
            memory.is_line_buffer = true;
            luts += own;
            Buffer { memory, delay, fields }
        };
        let buffers = by_delay.into_iter().map(buffer).collect();
        Some(Self { pitches, buffers, luts })
    }
}

/// The words of a line, and their cost in LUTs. Any power of two from the delay on will do. Where a
/// block RAM is cheaper than the LUT RAM of the shortest, the line is as long as synthesis needs to
/// take one.
fn depth(delay: u64, width: u32, target: &Target) -> (u64, f64) {
    let shortest = delay.next_power_of_two().max(2);
    let area = |words: u64| target.memory(words, width, PortCounts::SIMPLE_DUAL).area;
    let lengths = std::iter::successors(Some(shortest), |words| Some(words * 2));
    let in_blocks = lengths.take(8).find(|&words| area(words).block_rams > 0).unwrap_or(shortest);
    let [short, long] = [shortest, in_blocks].map(|words| (words, luts_of(area(words))));
    if long.1 <= short.1 { long } else { short }
}
