//! Removes block parameters, which are this IR's phis. One is trivial if it only ever takes itself
//! and one other value.
//!
//! ```text
//! br ^loop(%x)                       br ^loop
//! ^loop(%p):                   =>    ^loop:
//!   %q = addi %p, 1                    %q = addi %x, 1
//!   cond_br %c, ^loop(%p), ^end        cond_br %c, ^loop, ^end
//! ```

use super::replacements::Replacements;
use crate::kernel::ir::{Function, Value};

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
pub fn remove_trivial(function: &mut Function) -> bool {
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
