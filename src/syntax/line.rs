//! The pieces from which the printer and the dialects put one op's line together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Attribute, Attributes, Block, FunctionType, Operand, Operation, Tree, Type, ValueId};
use crate::base::listed;
use crate::base::types::{FieldName, Quoted};

/// The names of one function's values. Numbers are given out afresh, and no name is used twice,
/// so a value may move from one region to another.
#[derive(Default)]
pub struct Names {
    given: FxHashMap<ValueId, String>,
    taken: FxHashSet<String>,
    numbered: usize,
}

impl Names {
    pub fn declare(&mut self, tree: &Tree, value: ValueId) {
        let written = tree[value].name.as_ref();
        let written = written.filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
        let name = match written.map(|name| format!("%{name}")) {
            Some(name) if self.taken.insert(name.clone()) => name,
            _ => {
                self.numbered += 1;
                format!("%{}", self.numbered - 1)
            }
        };
        self.given.insert(value, name);
    }

    pub fn declare_inside(&mut self, tree: &Tree, op: &Operation) {
        for block in op.regions.iter().flat_map(|region| &region.blocks) {
            block.arguments.iter().for_each(|&argument| self.declare(tree, argument));
            for inner in &block.operations {
                inner.results.iter().for_each(|&result| self.declare(tree, result));
                self.declare_inside(tree, inner);
            }
        }
    }

    pub fn of(&self, value: ValueId) -> String {
        self.given.get(&value).cloned().unwrap_or_default()
    }

    pub fn arguments(&self, tree: &Tree, block: &Block) -> String {
        listed(block.arguments.iter().map(|&id| format!("{}: {}", self.of(id), tree[id].ty)))
    }
}

/// The parts of one op's line, for a dialect to put together.
pub struct Line<'t> {
    pub op: &'t Operation,
    tree: &'t Tree,
    names: &'t Names,
    /// The attributes that the form spells in its own way.
    taken: Vec<&'static str>,
}

impl<'t> Line<'t> {
    pub fn new(op: &'t Operation, tree: &'t Tree, names: &'t Names) -> Self {
        Self { op, tree, names, taken: Vec::new() }
    }

    /// The text before and after the op's one region, if it has one.
    pub fn generic(&self) -> (String, String) {
        let (opening, closing) = if self.op.regions.is_empty() { ("", "") } else { (" (", ")") };
        (
            format!("{}({}){opening}", Quoted(&self.op.name), listed(self.operands())),
            format!("{closing}{} : {}", self.attributes(), self.function_type()),
        )
    }

    pub fn take(&mut self, name: &'static str) -> Option<&'t Attribute> {
        self.taken.push(name);
        self.op.attributes.get(name)
    }

    /// ` {...}` with the attributes not yet taken, or nothing.
    pub fn attributes(&self) -> String {
        let mut rest = Attributes::default();
        for (name, value) in self.op.attributes.iter().filter(|(n, _)| !self.taken.contains(n)) {
            rest.set(name.to_owned(), value.clone());
        }
        if rest == Attributes::default() { String::new() } else { format!(" {rest}") }
    }

    pub fn keyword_attributes(&self) -> String {
        let attributes = self.attributes();
        if attributes.is_empty() { attributes } else { format!(" attributes{attributes}") }
    }

    pub fn symbol_name(&mut self) -> Option<String> {
        Some(format!("@{}", FieldName(self.take("sym_name")?.as_str()?)))
    }

    /// `@name(%a: i32) -> i32`.
    pub fn signature(&mut self) -> Option<String> {
        let (name, ty) = (self.symbol_name()?, self.take("function_type")?.as_function_type()?);
        let arguments = match self.op.regions.first()?.blocks.first() {
            Some(entry) => self.names.arguments(self.tree, entry),
            None => listed(&ty.inputs),
        };
        Some(match &ty.results[..] {
            [] => format!("{name}({arguments})"),
            [only] => format!("{name}({arguments}) -> {only}"),
            several => format!("{name}({arguments}) -> ({})", listed(several)),
        })
    }

    pub fn operands(&self) -> Vec<String> {
        self.op.operands.iter().map(|operand| self.names.of(operand.value)).collect()
    }

    pub fn operand_types(&self) -> Vec<&'t Type> {
        self.op.operands.iter().map(|operand| &self.tree[operand.value].ty).collect()
    }

    pub fn result_types(&self) -> Vec<&'t Type> {
        self.op.results.iter().map(|&result| &self.tree[result].ty).collect()
    }

    pub fn function_type(&self) -> FunctionType {
        let owned = |types: Vec<&Type>| types.into_iter().cloned().collect();
        FunctionType { inputs: owned(self.operand_types()), results: owned(self.result_types()) }
    }

    /// `%a, %b : i32, i1`, or nothing.
    pub fn typed(&self, operands: &[Operand]) -> String {
        let names = listed(operands.iter().map(|operand| self.names.of(operand.value)));
        let types = listed(operands.iter().map(|operand| &self.tree[operand.value].ty));
        if operands.is_empty() { names } else { format!("{names} : {types}") }
    }
}
