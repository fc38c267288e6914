//! Carry-select addition: where a recurrence decides from a phi whether to add to that phi, the sum
//! is computed beside the decision and not behind it. LLVM writes `if (p) x++` in the first form.
//!
//! ```text
//! %x = phi 0, next %y              %x = phi 0, next %y
//! %p = cmpi eq, (load @a[%x]), 7   %p = cmpi eq, (load @a[%x]), 7
//! %y = addi %x, (extui %p)     =>  %y = select %p, (addi %x, 1), %x
//! ```

use super::pass::Pass;
use crate::base::operator::Operator::{self, Add, Select, SignExtend, Sub, ZeroExtend};
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "select-sums",
    help: "Add to a phi beside the condition that decides on it, and select the sum",
    rewrite: |nest, _| select_sums(nest),
};

/// How many ops are searched for the way from a phi to its condition.
const MOST_SEARCHED: usize = 64;

/// `phi + term` or `phi - term`, where the term is zero for one value of `condition`.
struct Update {
    operator: Operator,
    phi: Id,
    term: Id,
    condition: Id,
}

impl Update {
    fn at(nest: &Nest, id: Id) -> Option<Self> {
        let (operator @ (Add | Sub), &[a, b]) = nest.applied(id)? else { return None };
        let swapped = (operator == Add).then_some((b, a));
        [(a, b)].into_iter().chain(swapped).filter(|&(phi, _)| nest[phi].is_phi()).find_map(
            |(phi, term)| {
                let condition = match nest.applied(term)? {
                    (ZeroExtend | SignExtend, &[bit]) if nest[bit].width == 1 => bit,
                    (Select, &[bit, x, y]) if nest.is_zero(x) || nest.is_zero(y) => bit,
                    _ => return None,
                };
                follows(nest, condition, phi).then_some(Self { operator, phi, term, condition })
            },
        )
    }
}

/// Whether `value` is computed from `phi` within one iteration, and so is the later of the two.
fn follows(nest: &Nest, value: Id, phi: Id) -> bool {
    let mut found = vec![value];
    for at in 0..MOST_SEARCHED {
        let Some(&id) = found.get(at) else { break };
        for operand in nest[id].reads().filter(|&own| own >= phi && !nest[id].is_phi()) {
            if !found.contains(&operand) {
                found.push(operand);
            }
        }
    }
    found.contains(&phi)
}

fn select_sums(nest: &Nest) -> Option<Nest> {
    nest.ids().find_map(|id| Update::at(nest, id))?;
    // Off a recurrence, a register can part the condition from the adder, which needs no select.
    let is_recurrent = on_recurrences(nest);
    let update = |id: Id| Update::at(nest, id).filter(|_| is_recurrent[id.index()]);
    Rewriter::run_if(nest.ids().any(|id| update(id).is_some()), nest, |new, id| {
        let Some(Update { operator, phi, term, condition }) = update(id) else {
            return new.copy(id);
        };
        let (masking, operands) = nest.applied(term).expect("the term is an operator's");
        let [set, clear] = [true, false].map(|value| {
            let mut operands = Vec::from_iter(operands.iter().map(|&old| new.get(old)));
            operands[0] = new.flag(value);
            let (phi, term) = (new.get(phi), new.apply(masking, &operands, nest[id].width));
            new.binary(operator, phi, term)
        });
        let condition = new.get(condition);
        let value = new.select(condition, set, clear);
        new.set(id, value);
    })
}
