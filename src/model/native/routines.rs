//! Cuts a program into straight-line routines, each in an order that keeps few values alive.
//!
//! Each stretch of arithmetic between two of the interpreter's own instructions is one routine.
//! What only the latches need waits for the clock's edge, where it goes straight into them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Known;
use crate::model::instruction::{Code, Instruction, Latch};
use crate::model::words::Slot;

#[derive(Clone, Copy)]
pub enum Step {
    Compute(Instruction),
    Load(Latch),
    /// Copies two adjacent words at once: the latch's, and those in the slots just above.
    LoadTwo(Latch),
}

impl Step {
    pub fn operands(&self) -> SmallVec<[Slot; 3]> {
        match self {
            Self::Compute(instruction) => instruction.operands().collect(),
            Self::Load(latch) => [latch.next, latch.enable.slot].into_iter().collect(),
            Self::LoadTwo(latch) => [latch.enable.slot].into_iter().collect(),
        }
    }
}

pub struct Routines {
    /// Has a `Code::Native` in the place of each routine but the last, which is the edge's.
    pub settle: Vec<Instruction>,
    pub routines: Vec<Vec<Step>>,
    /// Whether each slot is read outside the routine that works it out.
    pub is_stored: Vec<bool>,
}

pub fn cut(instructions: &[Instruction], latches: &[Latch], known: &[Known]) -> Routines {
    let (early, late) = split_at_edge(instructions, known);
    let (mut settle, mut routines) = (Vec::new(), Vec::new());
    for stretch in early.chunk_by(|a, b| a.code.is_arithmetic() && b.code.is_arithmetic()) {
        if stretch[0].code.is_arithmetic() {
            settle.push(Instruction::call(Code::Native, routines.len()));
            routines.push(depth_first(stretch, &[]));
        } else {
            settle.push(stretch[0]);
        }
    }
    routines.push(depth_first(&late, latches));

    let mut is_stored = Vec::from_iter(known.iter().map(|slot| slot.is_observed));
    // The routine that works out each slot.
    let mut homes = vec![usize::MAX; known.len()];
    for (routine, steps) in routines.iter().enumerate() {
        for step in steps {
            for operand in step.operands() {
                is_stored[operand as usize] |= homes[operand as usize] != routine;
            }
            if let Step::Compute(instruction) = step {
                homes[instruction.result as usize] = routine;
            }
        }
    }
    let is_copy = |&Latch { next, mask, .. }: &Latch| {
        is_stored[next as usize] && known[next as usize].ones & !mask == 0
    };
    pair_latches(routines.last_mut().expect("the edge has a routine"), is_copy);
    Routines { settle, routines, is_stored }
}

/// Joins the latches along a shift register in twos. Most latches of a deep pipeline are such.
fn pair_latches(steps: &mut Vec<Step>, is_copy: impl Fn(&Latch) -> bool) {
    steps.dedup_by(|later, earlier| {
        let (Step::Load(high), Step::Load(low)) = (*earlier, *later) else { return false };
        let are_adjacent = (high.held, high.next) == (low.held + 1, low.next + 1);
        let are_pair = are_adjacent && high.enable == low.enable && is_copy(&high) && is_copy(&low);
        if are_pair {
            *earlier = Step::LoadTwo(low);
        }
        are_pair
    });
}

/// The instructions that something observed depends on, and the others.
fn split_at_edge(
    instructions: &[Instruction],
    known: &[Known],
) -> (Vec<Instruction>, Vec<Instruction>) {
    let mut is_early = Vec::from_iter(known.iter().map(|slot| slot.is_observed));
    for instruction in instructions.iter().rev().filter(|i| i.code.is_arithmetic()) {
        if is_early[instruction.result as usize] {
            instruction.operands().for_each(|operand| is_early[operand as usize] = true);
        }
    }
    instructions.iter().partition(|i| !i.code.is_arithmetic() || is_early[i.result as usize])
}

/// Puts each instruction just before its first user. The latches keep their order, and each comes
/// after every instruction that reads its old word.
fn depth_first(instructions: &[Instruction], latches: &[Latch]) -> Vec<Step> {
    let mut readers: FxHashMap<Slot, SmallVec<[Slot; 2]>> = FxHashMap::default();
    for instruction in instructions {
        for operand in instruction.operands() {
            readers.entry(operand).or_default().push(instruction.result);
        }
    }
    let mut unplaced = FxHashMap::from_iter(instructions.iter().map(|i| (i.result, *i)));
    let mut place = |steps: &mut Vec<Step>, root: Slot| {
        let mut path = Vec::from_iter(unplaced.remove(&root));
        while let Some(&last) = path.last() {
            match last.operands().find_map(|operand| unplaced.remove(&operand)) {
                Some(operand) => path.push(operand),
                None => steps.extend(path.pop().map(Step::Compute)),
            }
        }
    };
    let mut steps = Vec::with_capacity(instructions.len() + latches.len());
    for latch in latches {
        let readers = readers.get(&latch.held).into_iter().flatten();
        readers.chain(&[latch.enable.slot, latch.next]).for_each(|&root| place(&mut steps, root));
        steps.push(Step::Load(*latch));
    }
    for unread in instructions.iter().filter(|i| !readers.contains_key(&i.result)) {
        place(&mut steps, unread.result);
    }
    steps
}
