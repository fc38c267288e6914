//! The interpreter's inner loop: the steps on single words. It calls nothing, and so keeps its
//! state in registers.

use std::hint::select_unpredictable;

use super::code::{Binary, Branch, Comparison, MicroOp, Optional, Transfer};
use crate::base::bits::Bits;

/// So many words need no bounds checks, since any 16-bit number indexes them.
pub const FEW: usize = 1 << u16::BITS;

pub enum Pause {
    /// These leave a step to the caller.
    General(u32),
    Load(u32),
    Store(u32),
    Stream(u32),
    FailedAssertion(u32),
    Finished,
    OutOfSteps,
}

pub struct Run<'a> {
    pub list: &'a [MicroOp],
    pub next: &'a mut usize,
    pub steps_left: &'a mut u64,
    pub outside: &'a mut [Vec<Bits>],
}

impl Run<'_> {
    #[inline(never)]
    pub fn on<const ARE_FEW: bool>(&mut self, words: &mut [u64]) -> Pause {
        let words = if ARE_FEW { &mut words[..FEW] } else { words };
        let list = self.list;
        let (mut ahead, mut left) = (list[*self.next..].iter(), *self.steps_left);
        macro_rules! word {
            ($slot:expr) => {
                words[if ARE_FEW { usize::from($slot as u16) } else { $slot as usize }]
            };
        }
        macro_rules! binary {
            ($step:expr, $operator:expr) => {{
                let Binary { to, a, b, .. } = $step;
                word!(to) = $operator(word!(a), word!(b));
            }};
        }
        macro_rules! optional {
            ($step:expr, $operator:expr) => {{
                let Optional { to, a, b, condition, when, .. } = $step;
                let counts = (word!(condition) & 1 ^ u64::from(when)).wrapping_sub(1);
                word!(to) = $operator(word!(a), word!(b) & counts);
            }};
        }
        macro_rules! compare {
            ($step:expr, $holds:tt) => {{
                let Comparison { to, a, b, flip } = $step;
                word!(to) = ((word!(a) ^ flip) $holds (word!(b) ^ flip)).into();
            }};
        }
        macro_rules! element {
            ($transfer:expr) => {{
                let Transfer { is_plain, memory, address, .. } = $transfer;
                let memory = is_plain.then(|| self.outside.get_mut(word!(memory) as usize));
                memory.flatten().and_then(|memory| memory.get_mut(word!(address) as usize))
            }};
        }
        let pause = loop {
            macro_rules! spend {
                ($cost:expr) => {
                    match left.checked_sub($cost.into()) {
                        Some(rest) => left = rest,
                        None => break Pause::OutOfSteps,
                    }
                };
            }
            macro_rules! branch {
                ($branch:expr, $holds:expr) => {{
                    let Branch { a, b, holds, fails, notes, cost } = $branch;
                    spend!(cost);
                    if $holds(word!(a), word!(b)) {
                        (word!(notes[0]), ahead) = (1, list[holds as usize..].iter());
                    } else {
                        (word!(notes[1]), ahead) = (1, list[fails as usize..].iter());
                    }
                }};
            }
            let Some(step) = ahead.next() else { break Pause::Finished };
            match *step {
                MicroOp::Copy { to, from } => word!(to) = word!(from),
                MicroOp::Add(step) => {
                    binary!(step, |a: u64, b| a.wrapping_add(b) & step.mask);
                    // Counted loops end so, and this is cheaper than another turn of the `match`.
                    if let [MicroOp::IfLessSigned { unused_bits, branch }, ..] = *ahead.as_slice() {
                        ahead.next();
                        branch!(branch, |a, b| is_less(a, b, unused_bits));
                    }
                }
                MicroOp::Sub(step) => binary!(step, |a: u64, b| a.wrapping_sub(b) & step.mask),
                MicroOp::Mul(step) => binary!(step, |a: u64, b| a.wrapping_mul(b) & step.mask),
                MicroOp::And(step) => binary!(step, |a, b| a & b),
                MicroOp::Or(step) => binary!(step, |a, b| a | b),
                MicroOp::Xor(step) => binary!(step, |a, b| a ^ b),
                MicroOp::ShiftLeft(step) => {
                    binary!(step, |a, b| if b < 64 { a << b & step.mask } else { 0 })
                }
                MicroOp::ShiftRight(step) => binary!(step, |a, b| if b < 64 { a >> b } else { 0 }),
                MicroOp::ShiftSigned(step) => binary!(step, |a: u64, b: u64| {
                    let extended = if a > step.mask >> 1 { a | !step.mask } else { a };
                    (extended as i64 >> b.min(63)) as u64 & step.mask
                }),
                MicroOp::Field { to, from, low, mask } => word!(to) = word!(from) >> low & mask,
                MicroOp::SignExtend { to, from, sign, mask } => {
                    word!(to) = (word!(from) | (word!(from) & sign).wrapping_neg()) & mask;
                }
                MicroOp::Append { to, high, low, low_width } => {
                    word!(to) = word!(high) << low_width | word!(low);
                }
                MicroOp::Equal(step) => compare!(step, ==),
                MicroOp::Unequal(step) => compare!(step, !=),
                MicroOp::Less(step) => compare!(step, <),
                MicroOp::AtMost(step) => compare!(step, <=),
                MicroOp::Select { to, condition, then, otherwise } => {
                    let is_set = word!(condition) & 1 == 1;
                    word!(to) = select_unpredictable(is_set, word!(then), word!(otherwise));
                }
                MicroOp::AddIf(step) => {
                    optional!(step, |a: u64, b| a.wrapping_add(b) & u64::MAX >> step.unused_bits)
                }
                MicroOp::SubIf(step) => {
                    optional!(step, |a: u64, b| a.wrapping_sub(b) & u64::MAX >> step.unused_bits)
                }
                MicroOp::OrIf(step) => optional!(step, |a, b| a | b),
                MicroOp::XorIf(step) => optional!(step, |a, b| a ^ b),
                MicroOp::General(index) => break Pause::General(index),
                MicroOp::Load(load) => match element!(load).and_then(|element| element.as_word()) {
                    Some(word) => word!(load.value) = word,
                    None => break Pause::Load(load.access),
                },
                MicroOp::Store(store) => match element!(store) {
                    Some(element) if element.as_word().is_some() => {
                        element.set_word(word!(store.value))
                    }
                    _ => break Pause::Store(store.access),
                },
                MicroOp::Stream(index) => break Pause::Stream(index),
                MicroOp::Assert { condition, assertion } => {
                    if word!(condition) & 1 == 0 {
                        break Pause::FailedAssertion(assertion);
                    }
                }
                MicroOp::Jump { target, cost } => {
                    spend!(cost);
                    ahead = list[target as usize..].iter();
                }
                MicroOp::IfEqual(branch) => branch!(branch, |a, b| a == b),
                MicroOp::IfLess(branch) => branch!(branch, |a, b| a < b),
                MicroOp::IfLessSigned { unused_bits, branch } => {
                    branch!(branch, |a, b| is_less(a, b, unused_bits))
                }
                MicroOp::Return { link, cost } => {
                    spend!(cost);
                    ahead = list.get(word!(link) as usize..).unwrap_or_default().iter();
                }
            }
        };
        (*self.next, *self.steps_left) = (list.len() - ahead.len(), left);
        pause
    }
}

#[inline(always)]
fn is_less(a: u64, b: u64, unused_bits: u8) -> bool {
    ((a << unused_bits) as i64) < (b << unused_bits) as i64
}
