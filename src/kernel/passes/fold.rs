//! Folds constants, branches on constants, and block parameters that take only one value.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::algebra::identities::decided_select;
use crate::algebra::{Expression, Term, View};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::kernel::ir::{Action, Exit, Function, Instruction, Value, ValueInfo};

/// Which value stands for which.
pub struct Replacements(Vec<Value>);

impl Replacements {
    pub fn new(function: &Function) -> Self {
        Self((0..function.values.len()).map(Value::new).collect())
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        self.0[old.index()] = new;
    }

    pub fn resolve(&mut self, mut value: Value) -> Value {
        while self.0[value.index()] != value {
            let above = self.0[self.0[value.index()].index()];
            self.0[value.index()] = above;
            value = above;
        }
        value
    }
}

/// For each value, the arguments that edges give it if it is a block's parameter.
pub fn incoming_values(function: &Function) -> Vec<Vec<Value>> {
    let mut incoming = vec![Vec::new(); function.values.len()];
    for edge in function.blocks.iter().flat_map(|block| block.exit.edges()) {
        let params = &function.blocks[edge.target.index()].params;
        params.iter().zip(&edge.arguments).for_each(|(p, &given)| incoming[p.index()].push(given));
    }
    incoming
}

/// Removes block parameters, but not the entry's, along with their arguments.
pub fn retain_params(function: &mut Function, mut keep: impl FnMut(Value) -> bool) {
    let kept: Vec<Vec<bool>> =
        function.blocks.iter().map(|b| b.params.iter().map(|&p| keep(p)).collect()).collect();
    let retain = |values: &mut Vec<Value>, block: usize| {
        let mut kept = kept[block].iter();
        values.retain(|_| block == 0 || kept.next() == Some(&true));
    };
    for (index, block) in function.blocks.iter_mut().enumerate() {
        retain(&mut block.params, index);
        block.exit.edges_mut().for_each(|edge| retain(&mut edge.arguments, edge.target.index()));
    }
}

/// Replaces each parameter that only ever takes one other value. Says whether there was one.
pub fn forward_params(function: &mut Function) -> bool {
    let incoming = incoming_values(function);
    let params = function.blocks.iter().rev().flat_map(|block| &block.params);
    let mut pending: Vec<Value> = params.copied().collect();
    let mut takers = vec![Vec::new(); function.values.len()];
    for &param in &pending {
        incoming[param.index()].iter().for_each(|given| takers[given.index()].push(param));
    }
    let mut replacements = Replacements::new(function);
    let mut changed = false;
    while let Some(param) = pending.pop() {
        if replacements.resolve(param) != param {
            continue;
        }
        let given = incoming[param.index()].iter().map(|&given| replacements.resolve(given));
        let mut others = given.filter(|&given| given != param);
        let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) else {
            continue;
        };
        replacements.replace(param, only);
        changed = true;
        // A parameter gains only if it takes both values, so it is in the shorter list too.
        let mut fewer = std::mem::take(&mut takers[param.index()]);
        if fewer.len() > takers[only.index()].len() {
            std::mem::swap(&mut fewer, &mut takers[only.index()]);
        }
        pending.push(only);
        pending.extend_from_slice(&fewer);
        takers[only.index()].append(&mut fewer);
        if let Some(name) = function.values[param.index()].name.clone() {
            function.values[only.index()].name.get_or_insert(name);
        }
    }
    retain_params(function, |param| replacements.resolve(param) == param);
    function.map_operands(|value| replacements.resolve(value));
    changed
}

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
