//! Regions of several blocks, and the `cf` ops between them.

use rustc_hash::FxHashSet;

use super::Result;
use super::reader::{Reader, split_operands};
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::frontend::control_flow::flow;
use crate::frontend::types::constant;
use crate::kernel::ir::{BlockId, Dominators, Edge};
use crate::syntax::{Attribute, Block, Operation, Region, Type};

impl<'t> Reader<'_, '_, 't> {
    /// Reads the blocks that a region reaches, starting in the current one. `leave` reads each
    /// `terminator`. Walking the dominator tree leaves in scope just the values that may be used.
    pub fn blocks(
        &mut self,
        op: &Operation,
        region: &'t Region,
        terminator: &str,
        leave: &dyn Fn(&mut Self, &'t Operation) -> Result<()>,
    ) -> Result<()> {
        let flow = flow(region);
        let mut targets = vec![self.builder.current()];
        for block in &region.blocks[1..] {
            targets.push(self.builder.add_block(&self.widths(&block.arguments)?));
        }
        let (mut marks, outer) = (vec![0; targets.len()], self.mark());
        let dominators = Dominators::new(&flow);
        for id in dominators.preorder(&flow) {
            let (block, target) = (&region.blocks[id.index()], targets[id.index()]);
            if let Some(parent) = dominators.parent(id) {
                self.forget_since(marks[parent.index()]);
                self.builder.switch_to(target);
                self.define(&block.arguments, &self.builder.block_params(target))?;
            }
            let Some((end, body)) = block.operations.split_last() else {
                return Err(unterminated(op, block, terminator));
            };
            body.iter().try_for_each(|op| self.operation(op))?;
            self.builder.span = end.span;
            match &*end.name {
                "cf.br" | "cf.cond_br" | "cf.switch" => self.branch(end, region, &targets)?,
                "ub.unreachable" => self.builder.unreachable("`ub.unreachable` was reached".into()),
                name if name == terminator && end.successors.is_empty() => leave(self, end)?,
                "func.return" | "scf.yield" => return Err(unterminated(op, block, terminator)),
                _ => return self.operation(end).and(Err(unterminated(op, block, terminator))),
            }
            marks[id.index()] = self.mark();
        }
        self.forget_since(outer);
        Ok(())
    }

    fn branch(&mut self, op: &Operation, region: &Region, targets: &[BlockId]) -> Result<()> {
        let conditional = op.mnemonic() != "br";
        let ([selector], mut rest) = split_operands(op, [conditional.into()])?;
        let mut edges = Vec::new();
        for (&successor, size) in op.successors.iter().zip(argument_counts(op, rest.len())?) {
            let types = self.types(&region.blocks[successor].arguments);
            let operands = rest.split_off(..size).unwrap_or_default();
            edges.push(Edge::new(targets[successor], &self.pass(op, operands, &types)?));
        }
        match (op.mnemonic(), &edges[..]) {
            ("br", [edge]) => self.builder.jump(edge.target, &edge.arguments),
            ("cond_br", [taken, otherwise]) => {
                let condition = self.pass(op, selector, &[Type::BOOL])?[0];
                self.builder.branch(condition, taken.clone(), otherwise.clone());
            }
            ("switch", [default, cases @ ..]) => {
                if !matches!(self.tree[selector[0].value].ty, Type::Integer(..)) {
                    return Err(op.error("needs an integer to switch on"));
                }
                let selector = self.values(selector)?[0];
                let values = op.optional("case_values", dense_elements)?.unwrap_or_default();
                let values = values.iter().cycle().take(values.len().max(cases.len()));
                let values = case_values(op, values, cases.len(), self.builder.width(selector))?;
                let cases = values.into_iter().zip(cases.iter().cloned()).collect();
                self.builder.switch(selector, cases, default.clone());
            }
            _ => return Err(op.error("has the wrong number of successors")),
        }
        Ok(())
    }
}

fn unterminated(op: &Operation, block: &Block, terminator: &str) -> Diagnostic {
    let span = block.operations.last().map_or(block.span, |last| last.span);
    let message = format!("a block of `{}` must end in a branch or `{terminator}`", op.name);
    Diagnostic::error(span, message)
}

fn dense_elements(attribute: &Attribute) -> Option<&[Attribute]> {
    if let Attribute::Dense(dense) = attribute { Some(&dense.elements) } else { None }
}

/// How many of the `total` arguments go to each successor.
fn argument_counts(op: &Operation, total: usize) -> Result<Vec<usize>> {
    let sizes = |name| {
        let sizes = |list: &Attribute| list.as_array()?.iter().map(Attribute::as_usize).collect();
        op.required::<Vec<usize>>(name, sizes)
    };
    let counts = match op.mnemonic() {
        "br" => vec![total],
        "cond_br" => sizes("operandSegmentSizes")?.into_iter().skip(1).collect(),
        _ => {
            let default = sizes("operandSegmentSizes")?.get(1).copied();
            default.into_iter().chain(sizes("case_operand_segments")?).collect()
        }
    };
    let sum = counts.iter().try_fold(0usize, |sum, &count| sum.checked_add(count));
    if counts.len() != op.successors.len() || sum != Some(total) {
        return Err(op.error("has operands that do not match its successors"));
    }
    Ok(counts)
}

/// The distinct values of a switch with `count` cases.
pub fn case_values<'a>(
    op: &Operation,
    values: impl Iterator<Item = &'a Attribute>,
    count: usize,
    width: u32,
) -> Result<Vec<Bits>> {
    let values = values.map(|value| constant(value, width, op.span)).collect::<Result<Vec<_>>>()?;
    if values.len() != count {
        return Err(op.error("needs one value for each case"));
    }
    let mut seen = FxHashSet::default();
    match values.iter().find(|&value| !seen.insert(value)) {
        Some(repeated) => Err(op.error(format!("has two cases for {}", repeated.to_signed()))),
        None => Ok(values),
    }
}
