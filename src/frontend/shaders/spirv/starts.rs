//! Finds the function variables that need no clearing, and those that are constant tables.
//! glslang writes `TABLE[i]` as a store of the whole table to a variable, and then a load.

use rustc_hash::FxHashMap;

use crate::frontend::control_flow::flow;
use crate::syntax::spirv::Form;
use crate::syntax::{Block, Operation, Region, ValueId};

#[derive(Clone, Copy)]
pub enum Start<'t> {
    Cleared,
    /// It has an initializer, or is stored as a whole before any other use.
    Filled,
    /// It is filled by this `spirv.Constant`, and never written again.
    Table(&'t Operation),
}

/// The first thing that happens to a variable, if that is to be given a whole value.
struct Fill<'t> {
    value: ValueId,
    /// Where the later uses must be to follow it for sure. `None` for anywhere.
    block: Option<&'t Block>,
}

#[derive(Default)]
struct Uses<'t> {
    seen: bool,
    fill: Option<Fill<'t>>,
    written_again: bool,
}

#[derive(Default)]
struct Survey<'t> {
    constants: FxHashMap<ValueId, &'t Operation>,
    /// The variable that each pointer leads into.
    roots: FxHashMap<ValueId, ValueId>,
    variables: FxHashMap<ValueId, Uses<'t>>,
}

/// How each variable of a verified function starts.
pub fn starts(body: &Region) -> FxHashMap<ValueId, Start<'_>> {
    let mut survey = Survey::default();
    survey.region(body, true);
    let start = |uses: &Uses<'_>| match &uses.fill {
        None => Start::Cleared,
        Some(fill) => match survey.constants.get(&fill.value) {
            Some(constant) if !uses.written_again => Start::Table(constant),
            _ => Start::Filled,
        },
    };
    survey.variables.iter().map(|(&variable, uses)| (variable, start(uses))).collect()
}

impl<'t> Survey<'t> {
    /// Meets each definition before its uses, and skips the blocks that never run.
    fn region(&mut self, region: &'t Region, is_body: bool) {
        if region.blocks.is_empty() {
            return;
        }
        for id in flow(region).order {
            let block = &region.blocks[id.index()];
            for op in &block.operations {
                self.operation(op, block, is_body && id.index() == 0);
                op.regions.iter().for_each(|inner| self.region(inner, false));
            }
        }
    }

    fn operation(&mut self, op: &'t Operation, block: &'t Block, in_entry: bool) {
        let Ok(form) = Form::of(op) else { return };
        for (position, operand) in op.operands.iter().enumerate() {
            let Some(&root) = self.roots.get(&operand.value) else { continue };
            let uses = self.variables.entry(root).or_default();
            let is_direct = operand.value == root;
            if !std::mem::replace(&mut uses.seen, true) && form == Form::Store && is_direct {
                uses.fill =
                    Some(Fill { value: op.operands[1].value, block: (!in_entry).then_some(block) });
                continue;
            }
            let elsewhere =
                |fill: &mut Fill<'_>| fill.block.is_some_and(|home| !std::ptr::eq(home, block));
            uses.fill.take_if(|fill| is_direct && elsewhere(fill));
            match form {
                Form::AccessChain => drop(self.roots.insert(op.results[0], root)),
                Form::Load => {}
                Form::CopyMemory if position == 1 => {}
                _ => uses.written_again = true,
            }
        }
        match form {
            Form::Constant => drop(self.constants.insert(op.results[0], op)),
            Form::Variable => {
                let fill =
                    op.operands.first().map(|initial| Fill { value: initial.value, block: None });
                self.roots.insert(op.results[0], op.results[0]);
                self.variables.insert(
                    op.results[0],
                    Uses { seen: fill.is_some(), fill, written_again: false },
                );
            }
            _ => {}
        }
    }
}
