//! Replaces every call by a copy of its callee.

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::KERNEL_OPERATIONS;
use crate::kernel::ir::{
    Action, Block, BlockId, Edge, Exit, Function, Instruction, MemoryRef, Module, Value, VariableId,
};

/// How many light instructions count as one operation.
const WEIGHT: usize = 4;

/// The function without calls, and with one block that returns.
pub fn inline(module: &Module, top: usize) -> Function {
    let source = &module.functions[top];
    let function = Function { values: vec![], variables: vec![], blocks: vec![], ..source.clone() };
    let mut inliner = Inliner { module, function, shared: FxHashMap::default(), sites: 0 };
    let own = (0..source.params.len()).map(|param| Some(MemoryRef::Param(param)));
    inliner.copy(top, &own.collect::<Vec<_>>());
    let results: Vec<Value> =
        source.results.iter().map(|&width| inliner.function.add_value(width, None)).collect();
    let last_return = source.blocks.iter().rfind(|block| matches!(block.exit, Exit::Return(_)));
    let span = last_return.map_or(source.span, |block| block.span);
    let exit = Exit::Return(results.clone());
    inliner.function.blocks.push(Block { params: results, instructions: vec![], exit, span });
    let mut next = 0;
    while next < inliner.function.blocks.len() {
        inliner.expand_calls(next);
        next += 1;
    }
    inliner.function.sort_blocks();
    inliner.function
}

/// Refuses the first of `tops` with which they are too large to inline, taken together.
pub fn check_growth(module: &Module, tops: &[usize]) -> Result<(), Diagnostic> {
    let mut sizes = vec![0usize; module.functions.len()];
    for index in module.callees_first()? {
        let function = &module.functions[index];
        let all = function.values.len().max(function.instructions().count());
        let light = function.instructions().filter(|i| is_light(&i.action)).count();
        let own = WEIGHT * (all - light + function.blocks.len()) + light + function.variables.len();
        sizes[index] = function.instructions().fold(own, |size, i| match i.action {
            Action::Call { callee, .. } => size.saturating_add(sizes[callee]),
            _ => size,
        });
    }
    let mut total = 0usize;
    let is_too_much = |&&top: &&usize| {
        total = total.saturating_add(sizes[top]);
        total > WEIGHT * KERNEL_OPERATIONS
    };
    let Some(&top) = tops.iter().find(is_too_much) else { return Ok(()) };
    let Function { name, span, .. } = &module.functions[top];
    let name = excerpt(name);
    let message = format!(
        "with its calls inlined, `@{name}` takes the kernels past {KERNEL_OPERATIONS} operations"
    );
    Err(Diagnostic::error(*span, message))
}

/// Whether folding and promotion leave next to nothing of it.
fn is_light(action: &Action) -> bool {
    matches!(action, Action::Constant { .. } | Action::Get { .. } | Action::Set { .. })
}

/// Where a function's variables and sites start. All its copies share them.
#[derive(Clone, Copy)]
struct Shared {
    variables: usize,
    sites: u32,
}

struct Inliner<'a> {
    module: &'a Module,
    function: Function,
    shared: FxHashMap<usize, Shared>,
    sites: u32,
}

impl Inliner<'_> {
    /// Cuts a block at each of its calls.
    fn expand_calls(&mut self, index: usize) {
        let block = &mut self.function.blocks[index];
        let (exit, exit_span) = (block.exit.clone(), block.span);
        let mut current = index;
        for Instruction { action, span } in std::mem::take(&mut block.instructions) {
            let Action::Call { results, callee, values, memories } = action else {
                self.function.blocks[current].instructions.push(Instruction { action, span });
                continue;
            };
            self.reset_variables(callee, current, span);
            let entry = self.copy(callee, &self.module.functions[callee].bind(memories));
            let blocks = &mut self.function.blocks;
            let call = Exit::Jump(Edge { target: entry, arguments: values });
            (blocks[current].exit, blocks[current].span) = (call, span);
            current = blocks.len();
            blocks.push(Block {
                params: results,
                instructions: vec![],
                exit: Exit::Return(vec![]),
                span,
            });
        }
        let last = &mut self.function.blocks[current];
        (last.exit, last.span) = (exit, exit_span);
    }

    fn share(&mut self, callee: usize) -> Shared {
        *self.shared.entry(callee).or_insert_with(|| {
            let source = &self.module.functions[callee];
            let shared = Shared { variables: self.function.variables.len(), sites: self.sites };
            self.function.variables.extend_from_slice(&source.variables);
            self.sites += source.site_count();
            shared
        })
    }

    fn reset_variables(&mut self, callee: usize, block: usize, span: Span) {
        let numbered =
            (self.share(callee).variables..).zip(&self.module.functions[callee].variables);
        for (index, variable) in numbered.filter(|(_, variable)| !variable.persistent) {
            let value = self.function.add_value(variable.initial.width(), None);
            let actions = [
                Action::Constant { result: value, value: variable.initial.clone() },
                Action::Set { variable: VariableId::new(index), value },
            ];
            let instructions = actions.map(|action| Instruction { action, span });
            self.function.blocks[block].instructions.extend(instructions);
        }
    }

    /// Appends a copy and gives its entry. Its returns jump to the next block to be added.
    fn copy(&mut self, callee: usize, bound: &[Option<MemoryRef>]) -> BlockId {
        let (source, shared) = (&self.module.functions[callee], self.share(callee));
        let (first_value, first_block) = (self.function.values.len(), self.function.blocks.len());
        let moved = |value: Value| Value::new(first_value + value.index());
        self.function.values.extend_from_slice(&source.values);
        for mut block in source.blocks.iter().cloned() {
            block.params.iter_mut().for_each(|param| *param = moved(*param));
            for Instruction { action, .. } in &mut block.instructions {
                action.map_operands(moved);
                action.results_mut().iter_mut().for_each(|result| *result = moved(*result));
                rebind(action, shared, bound);
            }
            block.exit.map_operands(moved);
            if let Exit::Return(values) = &block.exit {
                block.exit = Exit::Jump(Edge::new(BlockId::new(source.blocks.len()), values));
            }
            for edge in block.exit.edges_mut() {
                edge.target = BlockId::new(first_block + edge.target.index());
            }
            self.function.blocks.push(block);
        }
        BlockId::new(first_block)
    }
}

fn rebind(action: &mut Action, shared: Shared, bound: &[Option<MemoryRef>]) {
    let resolve = |memory: &mut MemoryRef| {
        if let MemoryRef::Param(param) = *memory {
            *memory = bound[param].expect("the parameter is a memory");
        }
    };
    match action {
        Action::Constant { .. }
        | Action::Apply { .. }
        | Action::Await { .. }
        | Action::Read { .. }
        | Action::Write { .. }
        | Action::Assert { .. } => {}
        Action::Get { variable, .. } | Action::Set { variable, .. } => {
            *variable = VariableId::new(shared.variables + variable.index());
        }
        Action::Load { access, .. } | Action::Store { access, .. } => {
            resolve(&mut access.memory);
            access.site += shared.sites;
        }
        Action::Directive { memory, .. } => memory.iter_mut().for_each(resolve),
        Action::Call { memories, .. } => memories.iter_mut().for_each(resolve),
    }
}
