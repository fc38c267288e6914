//! Verifies the shape of each function: its regions, the ends of its blocks, and that each value
//! is defined on every path to its uses. `typing` checks the single ops.

use rustc_hash::FxHashMap;

use super::scalars::{unsupported, unsupported_value};
use super::symbols::{Symbols, global_type};
use super::typing::Typing;
use super::{children, descendants};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::ERRORS_SHOWN;
use crate::frontend::control_flow::flow;
use crate::frontend::shaders::Result;
use crate::kernel::ir::{BlockId, Dominators};
use crate::syntax::spirv::{Form, Shape, branch_arguments};
use crate::syntax::{Attribute, Block, Operand, Operation, Region, Tree, Type, ValueId};

pub fn verify(tree: &Tree, symbols: &Symbols<'_>, operations: &[&Operation]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for op in operations {
        let verdict = match Form::of(op) {
            Ok(Form::Function) => function(tree, symbols, op, &mut errors),
            _ if !op.regions.is_empty() => Err(op.error("takes no region")),
            Ok(Form::GlobalVariable) => global(op),
            _ => Ok(()),
        };
        errors.extend(op.expect_counts(0, 0).and(verdict).err());
    }
    errors
}

fn global(op: &Operation) -> Result<()> {
    let (pointee, _) = global_type(op)?;
    let opaque = unsupported(pointee).filter(|_| matches!(pointee.shape(), Shape::Other));
    opaque.map_or(Ok(()), |why| Err(op.error(why)))
}

fn function(
    tree: &Tree,
    symbols: &Symbols<'_>,
    op: &Operation,
    errors: &mut Vec<Diagnostic>,
) -> Result<()> {
    let ty = op.required("function_type", Attribute::as_function_type)?;
    let [body] = &op.regions[..] else { return Err(op.error("needs one region")) };
    let Some(entry) = body.blocks.first() else { return Ok(()) };
    if !entry.arguments.iter().map(|&argument| &tree[argument].ty).eq(&ty.inputs) {
        return Err(op.error("has a body whose arguments differ from its type"));
    }
    let operations = descendants(op);
    let typing = Typing::new(tree, symbols, &operations, &ty.results);
    let before = errors.len();
    errors.extend(operations.iter().filter_map(|op| typing.check(op).err()).take(ERRORS_SHOWN + 1));
    let mut values = ty.inputs.iter().filter(|ty| ty.as_pointer().is_none()).chain(&ty.results);
    if let Some(why) = values.find_map(unsupported_value) {
        return Err(op.error(why));
    }
    if errors.len() > before {
        return Ok(());
    }
    Walk { tree, homes: FxHashMap::default(), open: Vec::new() }.region(op, body, true)
}

struct Walk<'t> {
    tree: &'t Tree,
    /// Of each value defined so far: how deep its region is, the op that owns that, and its block.
    homes: FxHashMap<ValueId, (usize, Span, BlockId)>,
    /// The regions around the current op: the owner, the dominators and the current block.
    open: Vec<(Span, Dominators, BlockId)>,
}

impl Walk<'_> {
    fn region(&mut self, owner: &Operation, region: &Region, reached: bool) -> Result<()> {
        if region.blocks.is_empty() {
            return match owner.results.is_empty() {
                true => Ok(()),
                false => Err(owner.error("has results, but no blocks to give them")),
            };
        }
        region.blocks.iter().try_for_each(|block| self.block_end(region, block))?;
        self.construct(owner, region)?;
        let flow = flow(region);
        let unreached = (0..region.blocks.len()).map(BlockId::new).filter(|&id| !flow.reaches(id));
        let depth = self.open.len();
        self.open.push((owner.span, Dominators::new(&flow), BlockId::new(0)));
        for id in flow.order.iter().copied().chain(unreached) {
            let (block, reached) = (&region.blocks[id.index()], reached && flow.reaches(id));
            let home = (depth, owner.span, id);
            self.open[depth].2 = id;
            self.homes.extend(block.arguments.iter().map(|&argument| (argument, home)));
            for op in &block.operations {
                if reached {
                    op.operands.iter().try_for_each(|operand| self.visible(operand))?;
                }
                op.regions.iter().try_for_each(|inner| self.region(op, inner, reached))?;
                self.homes.extend(op.results.iter().map(|&result| (result, home)));
            }
        }
        self.open.pop();
        Ok(())
    }

    fn visible(&self, operand: &Operand) -> Result<()> {
        let dominates = self.homes.get(&operand.value).is_some_and(|&(depth, owner, home)| {
            self.open.get(depth).is_some_and(|(open, dominators, current)| {
                *open == owner && dominators.dominates(home, *current)
            })
        });
        if dominates {
            return Ok(());
        }
        Err(Diagnostic::error(operand.span, "this value is not defined on every path to here")
            .with_label(self.tree[operand.value].span, "defined here"))
    }

    fn block_end(&self, region: &Region, block: &Block) -> Result<()> {
        let ends = |op: &Operation| Form::of(op).is_ok_and(Form::ends_block);
        let Some((last, others)) = block.operations.split_last().filter(|(last, _)| ends(last))
        else {
            return Err(Diagnostic::error(
                block.span,
                "this block does not end in a branch or a return",
            ));
        };
        if let Some(early) = others.iter().find(|op| ends(op)) {
            return Err(early.error("must be the last op of its block"));
        }
        if last.successors.is_empty() {
            return Ok(());
        }
        let arguments = branch_arguments(last).filter(|all| all.len() == last.successors.len());
        let arguments = arguments.ok_or_else(|| last.error("has wrong operand segment sizes"))?;
        for (&target, given) in last.successors.iter().zip(arguments) {
            let target = &region.blocks[target];
            if !self.same_types(given, &target.arguments) {
                let error = last.error("gives values that differ from its target's arguments");
                return Err(error.with_label(target.span, "the target"));
            }
        }
        Ok(())
    }

    fn same_types(&self, given: &[Operand], taken: &[ValueId]) -> bool {
        let ty = |value: ValueId| -> &Type { &self.tree[value].ty };
        given.iter().map(|operand| ty(operand.value)).eq(taken.iter().copied().map(ty))
    }

    /// The rules of selections and loops.
    fn construct(&self, owner: &Operation, region: &Region) -> Result<()> {
        let form = Form::of(owner)?;
        let mut merges = children(owner).filter(|op| Form::of(op) == Ok(Form::Merge));
        let last = &region.blocks[region.blocks.len() - 1].operations;
        let merge =
            last.last().filter(|op| form != Form::Function && Form::of(op) == Ok(Form::Merge));
        if let Some(stray) = merges.find(|op| Some(op.span) != merge.map(|merge| merge.span)) {
            return Err(stray.error("belongs only in the last block of a selection or a loop"));
        }
        match merge {
            _ if form == Form::Function => Ok(()),
            _ if !region.blocks[0].arguments.is_empty() => {
                Err(owner.error("has a first block with arguments"))
            }
            None => Err(owner.error("needs `spirv.mlir.merge` in its last block")),
            Some(merge) if !self.same_types(&merge.operands, &owner.results) => {
                Err(merge.error("gives values that differ from the results of its region"))
            }
            Some(_) if form == Form::Loop => loop_shape(owner, &region.blocks),
            Some(_) => Ok(()),
        }
    }
}

fn loop_shape(owner: &Operation, blocks: &[Block]) -> Result<()> {
    const HEADER: usize = 1;
    fn end(block: &Block) -> &Operation {
        &block.operations[block.operations.len() - 1]
    }
    let [entry, between @ .., continues, _merge] = blocks else {
        return Err(owner.error("needs an entry, a header, a continue and a merge block"));
    };
    if end(entry).successors != [HEADER] {
        return Err(end(entry).error("must go to the loop's header, which is its second block"));
    }
    if !end(continues).successors.contains(&HEADER) {
        return Err(
            end(continues).error("ends the continue block, and must go to the loop's header")
        );
    }
    match between.iter().map(end).find(|end| end.successors.contains(&HEADER)) {
        Some(end) => Err(end.error("goes to the loop's header, as only its continue block may")),
        None => Ok(()),
    }
}
