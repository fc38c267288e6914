//! Prints a verified tree of shader code as MLIR text that reads back to the same tree.

use super::line::{Line, Names};
use super::{Block, Operation, Tree};
use super::{dxsa, spirv};
use crate::base::listed;

pub fn print(tree: &Tree) -> String {
    let mut printer = Printer { tree, text: String::new(), names: Names::default() };
    printer.operations(&tree.operations, 0);
    printer.text
}

struct Printer<'t> {
    tree: &'t Tree,
    text: String,
    names: Names,
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.text.extend(std::iter::repeat_n("  ", depth).chain([text, "\n"]));
    }

    fn operations(&mut self, operations: &[Operation], mut depth: usize) {
        for op in operations.iter().filter(|op| &*op.name != "spirv._module_end") {
            let (closes, opens) = dxsa::indentation(op);
            depth = depth.saturating_sub(closes.into());
            self.operation(op, depth);
            depth += usize::from(opens);
        }
    }

    fn operation(&mut self, op: &Operation, depth: usize) {
        let is_function = op.mnemonic() == "func";
        if is_function {
            self.names = Names::default();
            self.names.declare_inside(self.tree, op);
        }
        let line = || Line::new(op, self.tree, &self.names);
        let (opening, closing) = match custom(&mut line()) {
            Some(rest) => (format!("{} {}", op.name, rest.trim_start()), String::new()),
            None => line().generic(),
        };
        let results = listed(op.results.iter().map(|&result| self.names.of(result)));
        let assignment = if results.is_empty() { "" } else { " = " };
        let opening = format!("{results}{assignment}{}", opening.trim_end());
        match op.regions.first().filter(|region| !(is_function && region.blocks.is_empty())) {
            None => self.line(depth, &(opening + &closing)),
            Some(region) => {
                self.line(depth, &(opening + " {"));
                region.blocks.iter().enumerate().for_each(|(i, block)| self.block(i, block, depth));
                self.line(depth, &format!("}}{closing}"));
            }
        }
    }

    fn block(&mut self, position: usize, block: &Block, depth: usize) {
        match self.names.arguments(self.tree, block) {
            _ if position == 0 => {}
            none if none.is_empty() => self.line(depth, &format!("^bb{position}:")),
            arguments => self.line(depth, &format!("^bb{position}({arguments}):")),
        }
        self.operations(&block.operations, depth + 1);
    }
}

/// What follows the op's name, if it has a custom form.
fn custom(line: &mut Line) -> Option<String> {
    match (line.op.dialect(), line.op.mnemonic()) {
        ("builtin", "module") => {
            Some(line.symbol_name().unwrap_or_default() + &line.keyword_attributes())
        }
        ("func", "func") => Some(line.signature()? + &line.keyword_attributes()),
        ("dxsa", _) => dxsa::print(line),
        _ => spirv::print(line),
    }
}
