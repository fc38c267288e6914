//! Constant folding, also of branches.
//!
//! ```text
//! %n = addi 2, 3
//! %c = cmpi slt, %n, 8             =>    br ^then(5)
//! cond_br %c, ^then(%n), ^else
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::replacements::Replacements;
use crate::algebra::identities::decided_select;
use crate::algebra::{Expression, Term, View};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::kernel::ir::{Action, Exit, Function, Instruction, Value, ValueInfo};

/// Leaves one instruction for each distinct constant, at the start of the entry block, and the
/// blocks sorted. Says whether anything became simpler.
pub fn fold_constants(function: &mut Function) -> bool {
    let mut replacements = Replacements::new(function);
    let constants = vec![None; function.values.len()];
    let mut known = Known { values: &function.values, constants };
    let mut pooled: FxHashMap<Bits, Value> = FxHashMap::default();
    let mut pool = Vec::new();
    let mut changed = false;
    for block in &mut function.blocks {
        block.instructions.retain_mut(|Instruction { action, span }| {
            action.map_operands(|value| replacements.resolve(value));
            let &[result] = action.results() else { return true };
            let simpler = match fold(action, known.width(result), &known) {
                None | Some(Term::Apply { .. }) => return true,
                Some(Term::Value(value)) => value,
                Some(Term::Constant(value)) => *pooled.entry(value).or_insert_with_key(|value| {
                    known.constants[result.index()] = Some(value.clone());
                    let action = Action::Constant { result, value: value.clone() };
                    pool.push(Instruction { action, span: *span });
                    result
                }),
            };
            replacements.replace(result, simpler);
            changed |= simpler != result;
            false
        });
        block.exit.map_operands(|value| replacements.resolve(value));
        if let Exit::Branch { condition, taken, otherwise } = &block.exit
            && let Some(condition) = known.constant(*condition)
        {
            block.exit = Exit::Jump(if condition.is_zero() { otherwise } else { taken }.clone());
            changed = true;
        }
    }
    pool.append(&mut function.blocks[0].instructions);
    function.blocks[0].instructions = pool;
    function.sort_blocks();
    changed
}

/// The constants found so far. Lowering applies the identities that look further.
struct Known<'a> {
    values: &'a [ValueInfo],
    constants: Vec<Option<Bits>>,
}

impl View for Known<'_> {
    type Value = Value;

    fn width(&self, value: Value) -> u32 {
        self.values[value.index()].width
    }

    fn constant(&self, value: Value) -> Option<&Bits> {
        self.constants[value.index()].as_ref()
    }

    fn applied(&self, _: Value) -> Option<(Operator, &[Value])> {
        None
    }
}

fn fold(action: &Action, width: u32, known: &Known) -> Option<Term<Value>> {
    if let Action::Constant { value, .. } = action {
        return Some(Term::Constant(value.clone()));
    }
    let &Action::Apply { operator, ref operands, .. } = action else { return None };
    if operator == Operator::Select {
        return decided_select(&Expression { view: known, operator, operands, width });
    }
    let operands: Option<SmallVec<[&Bits; 3]>> =
        operands.iter().map(|&x| known.constant(x)).collect();
    Some(Term::Constant(operator.eval(&operands?, width)))
}
