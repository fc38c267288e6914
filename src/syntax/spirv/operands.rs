//! What an op's attributes say about its operands.

use crate::base::diagnostic::excerpt;
use crate::syntax::parser::Result;
use crate::syntax::{Attribute, Operand, Operation, Type};

/// The part of `composite` that the op's `indices` name.
pub fn indexed_part<'t>(op: &Operation, composite: &'t Type) -> Result<&'t Type> {
    let indices = op.required("indices", |list| list.as_array().filter(|l| !l.is_empty()))?;
    indices.iter().try_fold(composite, |ty, index| {
        index.as_usize().and_then(|index| ty.part(index as u64)).ok_or_else(|| {
            op.error(format!("finds no part {} in `{}`", excerpt(index), excerpt(ty)))
        })
    })
}

/// The arguments that a SPIR-V branch gives each successor, if its segment sizes add up.
pub fn branch_arguments(op: &Operation) -> Option<Vec<&[Operand]>> {
    let sizes = |name| op.attributes.get(name).and_then(Attribute::as_array);
    // The first successor takes what the others leave.
    let (skipped, later) = match op.mnemonic() {
        "BranchConditional" if op.operands.len() == 1 => return Some(vec![&[], &[]]),
        "BranchConditional" => (1, sizes("operandSegmentSizes")?.get(2..)?),
        "Switch" => (1, sizes("case_operand_segments").unwrap_or_default()),
        _ => (0, &[][..]),
    };
    let mut rest = op.operands.get(skipped..)?;
    let mut arguments = Vec::new();
    for size in later.iter().rev() {
        let (before, last) = rest.split_at(rest.len().checked_sub(size.as_usize()?)?);
        arguments.push(last);
        rest = before;
    }
    arguments.push(rest);
    arguments.reverse();
    Some(arguments)
}

/// The value of each case of a `spirv.Switch`, if there is one for each successor but the first.
pub fn switch_literals(op: &Operation) -> Option<Vec<&Attribute>> {
    let cases = op.successors.len().checked_sub(1)?;
    let literals = match op.attributes.get("literals") {
        Some(Attribute::Dense(dense)) => &dense.elements[..],
        _ => &[],
    };
    (literals.len() == cases).then(|| literals.iter().collect())
}
