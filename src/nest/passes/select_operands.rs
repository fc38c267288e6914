//! Lets the two arms of a branch share a multiplier or a divider, by selecting its operands.
//!
//! ```text
//! %x = select %c, (muli %a, %b), (muli %p, %q)  =>  %x = muli (select %c, %a, %p), (select %c, %b, %q)
//! ```

use super::pass::Pass;
use crate::base::operator::Operator::{self, DivU, Mul, RemU, Select};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::taint::taints;
use crate::nest::{Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "select-operands",
    help: "Turn a select between two products or two divisions into one of selected operands",
    rewrite: |nest, _| select_operands(nest),
};

/// With a narrower operand, an operator costs little more than the selects would.
const FEWEST_BITS: u32 = 8;

/// The operator of both arms, the condition, and each arm's operands.
type Arms = (Operator, Id, [(Id, Id); 2]);

fn select_operands(nest: &Nest) -> Option<Nest> {
    let uses = nest.use_counts();
    let arms = |id: Id| -> Option<Arms> {
        let (Select, &[condition, set, clear]) = nest.applied(id)? else { return None };
        let operator = [Mul, DivU, RemU].into_iter().find(|&op| nest.pair(set, op).is_some())?;
        let is_own = |arm: Id| uses[arm.index()] == 1 && nest[arm].level == nest[id].level;
        let operands = [nest.pair(set, operator)?, nest.pair(clear, operator)?];
        (is_own(set) && is_own(clear)).then_some((operator, condition, operands))
    };
    nest.ids().find_map(arms)?;
    let (ranges, taints) = (Ranges::of(nest), taints(nest));
    let is_costly =
        |value: Id| nest.constant(value).is_none() && ranges.fit(&[value]).0 >= FEWEST_BITS;
    // The operator would come behind the condition, and so lengthen a recurrence through that.
    let pays = |(_, condition, operands): &Arms| {
        !taints[condition.index()].recurrent
            && operands.iter().all(|&(a, b)| is_costly(a) && is_costly(b))
    };
    Rewriter::run_if(nest.ids().filter_map(arms).any(|arms| pays(&arms)), nest, |new, id| {
        let Some((operator, condition, [set, clear])) = arms(id).filter(pays) else {
            return new.copy(id);
        };
        let [a, b] = [(set.0, clear.0), (set.1, clear.1)].map(|(set, clear)| {
            let [condition, set, clear] = [condition, set, clear].map(|old| new.get(old));
            new.select(condition, set, clear)
        });
        let value = new.binary(operator, a, b);
        new.set(id, value);
    })
}
