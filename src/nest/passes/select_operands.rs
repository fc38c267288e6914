//! Lets the two arms of a branch share a multiplier, a divider or a floating-point unit, by
//! selecting its operands.
//!
//! ```text
//! %x = select %c, (muli %a, %b), (muli %p, %q)  =>  %x = muli (select %c, %a, %p), (select %c, %b, %q)
//! ```

use super::floats;
use super::pass::Pass;
use crate::base::float::FloatOp;
use crate::base::operator::Operator::{self, DivU, Float, Mul, RemU, Select};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::taint::taints;
use crate::nest::{Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "select-operands",
    help: "Turn a select between two costly operators of one kind into one of selected operands",
    rewrite: |nest, _| select_operands(nest),
};

/// With a narrower operand, an operator costs little more than the selects would.
const FEWEST_BITS: u32 = 8;

/// An arm's operator and operands, and whether the second is a float to be negated first.
type Arm<'a> = (Operator, &'a [Id], bool);

fn arm(nest: &Nest, id: Id) -> Option<Arm<'_>> {
    match nest.applied(id)? {
        // A remainder's loop would be skipped for neither arm.
        (Float(operator), operands) if operator.op != FloatOp::Rem => {
            let (operator, negates) = floats::as_addition(operator);
            Some((Float(operator), operands, negates))
        }
        (operator, operands) => {
            matches!(operator, Mul | DivU | RemU).then_some((operator, operands, false))
        }
    }
}

fn select_operands(nest: &Nest) -> Option<Nest> {
    let uses = nest.use_counts();
    let arms = |id: Id| -> Option<(Id, [Arm; 2])> {
        let (Select, &[condition, set, clear]) = nest.applied(id)? else { return None };
        let is_own = |arm: Id| uses[arm.index()] == 1 && nest[arm].level == nest[id].level;
        let arms = [arm(nest, set)?, arm(nest, clear)?];
        let [first, second] =
            arms.map(|(operator, operands, _)| (operator, nest[operands[0]].width));
        (first == second && is_own(set) && is_own(clear)).then_some((condition, arms))
    };
    nest.ids().find_map(arms)?;
    let (ranges, taints) = (Ranges::of(nest), taints(nest));
    let is_costly =
        |&value: &Id| nest.constant(value).is_none() && ranges.fit(&[value]).0 >= FEWEST_BITS;
    // The operator would come behind the condition, and so lengthen a recurrence through that.
    let pays = |(condition, arms): &(Id, [Arm; 2])| {
        !taints[condition.index()].recurrent
            && arms.iter().all(|(op, operands, _)| op.is_float() || operands.iter().all(is_costly))
    };
    Rewriter::run_if(nest.ids().filter_map(arms).any(|arms| pays(&arms)), nest, |new, id| {
        let Some((condition, arms)) = arms(id).filter(pays) else { return new.copy(id) };
        let (condition, (operator, operands, _)) = (new.get(condition), arms[0]);
        let selected = (0..operands.len()).map(|position| {
            let [set, clear] = arms.map(|(_, operands, negates)| {
                let value = new.get(operands[position]);
                if negates && position == 1 { floats::negated(new, value) } else { value }
            });
            new.select(condition, set, clear)
        });
        let selected = Vec::from_iter(selected);
        let value = new.apply(operator, &selected, nest[id].width);
        new.set(id, value);
    })
}
