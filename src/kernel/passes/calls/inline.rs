//! Inlining: replaces each call by a copy of its callee, unless that is shared.
//!
//! ```text
//! %y = call @square(%x)         br ^square(%x)
//! return %y                =>   ^square(%p): %q = muli %p, %p; br ^back(%q)
//!                               ^back(%y): return %y
//! ```

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::plan::{Instance, resolve};
use crate::base::diagnostic::Span;
use crate::kernel::ir::{
    Action, Block, BlockId, Edge, Exit, Function, Instruction, MemoryRef, Module, Value, Variable,
    VariableId,
};

/// Where a function's variables and sites start. All its copies have the same.
#[derive(Clone, Copy)]
struct Offsets {
    variables: usize,
    sites: u32,
}

pub struct Inliner<'a> {
    module: &'a Module,
    /// The number of each instance that is built once.
    shared: &'a FxHashMap<&'a Instance, usize>,
    /// The variables of every function that has been copied so far.
    pub variables: Vec<Variable>,
    offsets: FxHashMap<usize, Offsets>,
    sites: u32,
}

impl<'a> Inliner<'a> {
    pub fn new(module: &'a Module, shared: &'a FxHashMap<&'a Instance, usize>) -> Self {
        Self { module, shared, variables: Vec::new(), offsets: FxHashMap::default(), sites: 0 }
    }

    /// The instance with one block that returns. A call that is left names a shared instance by
    /// its number.
    pub fn flatten(&mut self, instance: &Instance) -> Function {
        let source = &self.module.functions[instance.function];
        let mut function =
            Function { values: vec![], variables: vec![], blocks: vec![], ..source.clone() };
        self.copy(&mut function, instance);
        let results: Vec<Value> =
            source.results.iter().map(|&width| function.add_value(width, None)).collect();
        let last_return = source.blocks.iter().rfind(|block| matches!(block.exit, Exit::Return(_)));
        let span = last_return.map_or(source.span, |block| block.span);
        let exit = Exit::Return(results.clone());
        function.blocks.push(Block { params: results, instructions: vec![], exit, span });
        let mut pending = VecDeque::from_iter(0..source.blocks.len());
        while let Some(block) = pending.pop_front() {
            self.expand_calls(&mut function, block, &mut pending);
        }
        function.sort_blocks();
        function
    }

    /// Cuts a block at each call that is inlined. The blocks of the copies become `pending`.
    fn expand_calls(
        &mut self,
        function: &mut Function,
        index: usize,
        pending: &mut VecDeque<usize>,
    ) {
        let block = &mut function.blocks[index];
        let (exit, exit_span) = (block.exit.clone(), block.span);
        let mut current = index;
        for Instruction { action, span } in std::mem::take(&mut block.instructions) {
            let Action::Call { results, callee, values, memories } = action else {
                function.blocks[current].instructions.push(Instruction { action, span });
                continue;
            };
            self.reset_variables(function, callee, current, span);
            let instance = Instance { function: callee, memories };
            if let Some(&callee) = self.shared.get(&instance) {
                let action = Action::Call { results, callee, values, memories: Vec::new() };
                function.blocks[current].instructions.push(Instruction { action, span });
                continue;
            }
            let entry = self.copy(function, &instance);
            let blocks = &mut function.blocks;
            pending.extend(entry.index()..blocks.len());
            let call = Exit::Jump(Edge { target: entry, arguments: values });
            (blocks[current].exit, blocks[current].span) = (call, span);
            current = blocks.len();
            let exit = Exit::Return(vec![]);
            blocks.push(Block { params: results, instructions: vec![], exit, span });
        }
        let last = &mut function.blocks[current];
        (last.exit, last.span) = (exit, exit_span);
    }

    fn offsets(&mut self, callee: usize) -> Offsets {
        *self.offsets.entry(callee).or_insert_with(|| {
            let source = &self.module.functions[callee];
            let offsets = Offsets { variables: self.variables.len(), sites: self.sites };
            self.variables.extend_from_slice(&source.variables);
            self.sites += source.site_count();
            offsets
        })
    }

    fn reset_variables(
        &mut self,
        function: &mut Function,
        callee: usize,
        block: usize,
        span: Span,
    ) {
        let numbered =
            (self.offsets(callee).variables..).zip(&self.module.functions[callee].variables);
        for (index, variable) in numbered.filter(|(_, variable)| !variable.persistent) {
            let value = function.add_value(variable.initial.width(), None);
            let actions = [
                Action::Constant { result: value, value: variable.initial.clone() },
                Action::Set { variable: VariableId::new(index), value },
            ];
            let instructions = actions.map(|action| Instruction { action, span });
            function.blocks[block].instructions.extend(instructions);
        }
    }

    fn copy(&mut self, function: &mut Function, instance: &Instance) -> BlockId {
        let source = &self.module.functions[instance.function];
        let (offsets, bound) =
            (self.offsets(instance.function), source.bind(instance.memories.iter().copied()));
        append(function, source, |action| rebind(action, offsets, &bound))
    }
}

/// Appends a copy of `source` and gives its entry. Its returns jump to the next block to be added.
pub fn append(function: &mut Function, source: &Function, adapt: impl Fn(&mut Action)) -> BlockId {
    let (first_value, first_block) = (function.values.len(), function.blocks.len());
    let moved = |value: Value| Value::new(first_value + value.index());
    function.values.extend_from_slice(&source.values);
    for mut block in source.blocks.iter().cloned() {
        block.params.iter_mut().for_each(|param| *param = moved(*param));
        for Instruction { action, .. } in &mut block.instructions {
            action.map_operands(moved);
            action.results_mut().iter_mut().for_each(|result| *result = moved(*result));
            adapt(action);
        }
        block.exit.map_operands(moved);
        if let Exit::Return(values) = &block.exit {
            block.exit = Exit::Jump(Edge::new(BlockId::new(source.blocks.len()), values));
        }
        for edge in block.exit.edges_mut() {
            edge.target = BlockId::new(first_block + edge.target.index());
        }
        function.blocks.push(block);
    }
    BlockId::new(first_block)
}

fn rebind(action: &mut Action, offsets: Offsets, bound: &[Option<MemoryRef>]) {
    match action {
        Action::Constant { .. }
        | Action::Apply { .. }
        | Action::Await { .. }
        | Action::Read { .. }
        | Action::Write { .. }
        | Action::Assert { .. } => {}
        Action::Get { variable, .. } | Action::Set { variable, .. } => {
            *variable = VariableId::new(offsets.variables + variable.index());
        }
        Action::Load { access, .. } | Action::Store { access, .. } => {
            access.memory = resolve(access.memory, bound);
            access.site += offsets.sites;
        }
        Action::Directive { memory, .. } => *memory = memory.map(|memory| resolve(memory, bound)),
        Action::Call { memories, .. } => {
            memories.iter_mut().for_each(|memory| *memory = resolve(*memory, bound))
        }
    }
}
