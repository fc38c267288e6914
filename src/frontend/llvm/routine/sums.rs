//! Turns `i << 4 | j` in an index back into `16 * i + j`, which the dependence analysis can read.
//!
//! LLVM makes an `or` of every sum whose terms share no bit. Outside an index that is the cheaper one.
//!
//! ```text
//! %at = or disjoint i64 %row, %j           =>     %at = add i64 %row, %j
//! getelementptr i32, ptr %a, i64 %at              getelementptr i32, ptr %a, i64 %at
//! ```

use crate::base::operator::Operator::{Add, Mul, Or, Shl, Sub};
use crate::syntax::llvm::{Body, Cast, Op, Operand};

pub fn restore(body: &mut Body) {
    let mut definitions = Vec::from_iter(body.locals.iter().map(|_| None));
    let mut pending = Vec::new();
    for instruction in body.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        if let Op::ElementPointer { indices, .. } = &instruction.op {
            pending.extend(indices.iter().filter_map(Operand::local));
        } else if let Some(result) = instruction.result {
            definitions[result.index()] = Some(instruction);
        }
    }
    while let Some(local) = pending.pop() {
        let Some(instruction) = definitions[local.index()].take() else { continue };
        match &mut instruction.op {
            Op::Integer(operator @ Or, _) if instruction.is_disjoint => *operator = Add,
            Op::Integer(Add | Sub | Mul | Shl, _)
            | Op::Cast(Cast::Resize | Cast::SignExtend, _) => {}
            _ => continue,
        }
        pending.extend(instruction.op.operands().into_iter().filter_map(Operand::local));
    }
}
