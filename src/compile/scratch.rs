//! Shows that a kernel uses a memory as scratch space: a call reads only what it has written itself.
//!
//! The start of a call is run with its inputs unknown, until it has written every element or has
//! returned. A branch on an unknown value before that leaves the question open.

use rustc_hash::FxHashSet;

use crate::base::bits::Bits;
use crate::base::limits::NESTING;
use crate::kernel::ir::{Action, Edge, Exit, MemoryRef, Module, Value};

/// The steps for all questions about one design.
pub const STEPS: usize = 1 << 22;

/// `memory` is a position in `Module::memories`. Takes the work that it does from `steps`.
pub fn is_scratch(module: &Module, kernel: usize, memory: usize, steps: &mut usize) -> bool {
    let mut run = Run { module, memory, written: FxHashSet::default(), steps };
    !matches!(run.call(kernel, Vec::new(), &[], 0), Err(Stop::Unproven))
}

enum Stop {
    AllWritten,
    Unproven,
}

/// Absent where a value depends on the inputs or on a memory.
type Known = Option<Bits>;

struct Run<'a> {
    module: &'a Module,
    memory: usize,
    written: FxHashSet<u64>,
    steps: &'a mut usize,
}

impl Run<'_> {
    /// `aliases` says of each memory argument whether it is the memory in question.
    fn call(
        &mut self,
        function: usize,
        mut arguments: Vec<Known>,
        aliases: &[bool],
        depth: usize,
    ) -> Result<Vec<Known>, Stop> {
        let (function, memory) = (&self.module.functions[function], self.memory);
        self.spend(function.values.len() + function.params.len())?;
        let aliases = function.bind(aliases.iter().copied());
        let is_alias = |accessed| match accessed {
            MemoryRef::Local(local) => local == memory,
            MemoryRef::Param(param) => aliases[param] == Some(true),
        };
        let (mut known, mut block) = (vec![None; function.values.len()], &function.blocks[0]);
        let read = |known: &[Known], values: &[Value]| -> Vec<Known> {
            values.iter().map(|value| known[value.index()].clone()).collect()
        };
        let define = |known: &mut [Known], values: &[Value], found: Vec<Known>| {
            values.iter().zip(found).for_each(|(value, found)| known[value.index()] = found);
        };
        loop {
            self.spend(1 + block.params.len() + block.instructions.len())?;
            define(&mut known, &block.params, arguments);
            for action in block.instructions.iter().map(|instruction| &instruction.action) {
                let address = |value: Value| known[value.index()].as_ref().and_then(Bits::to_u64);
                let results = match action {
                    Action::Constant { value, .. } => vec![Some(value.clone())],
                    Action::Apply { result, operator, operands } => {
                        // Wider arithmetic is slow, and computes no address.
                        let width = function.width(*result);
                        let operands = Option::<Vec<_>>::from_iter(read(&known, operands));
                        vec![operands.filter(|_| width <= 128).map(|o| operator.eval(&o, width))]
                    }
                    Action::Load { access, .. }
                        if is_alias(access.memory)
                            && address(access.address)
                                .is_none_or(|address| !self.written.contains(&address)) =>
                    {
                        return Err(Stop::Unproven);
                    }
                    Action::Store { access, .. } if is_alias(access.memory) => {
                        let size = self.module.memories[memory].ty.size();
                        self.written.extend(address(access.address).filter(|&at| at < size));
                        if self.written.len() as u64 == size {
                            return Err(Stop::AllWritten);
                        }
                        continue;
                    }
                    Action::Call { .. } if depth == NESTING => return Err(Stop::Unproven),
                    Action::Call { callee, values, memories, .. } => {
                        let aliases = Vec::from_iter(memories.iter().copied().map(is_alias));
                        self.call(*callee, read(&known, values), &aliases, depth + 1)?
                    }
                    Action::Load { .. }
                    | Action::Store { .. }
                    | Action::Await { .. }
                    | Action::Read { .. }
                    | Action::Write { .. }
                    | Action::Assert { .. }
                    | Action::Directive { .. }
                    | Action::Get { .. }
                    | Action::Set { .. } => continue,
                };
                define(&mut known, action.results(), results);
            }
            let edge: &Edge = match &block.exit {
                Exit::Return(values) => return Ok(read(&known, values)),
                Exit::Jump(edge) => edge,
                Exit::Branch { condition, taken, otherwise } => {
                    let condition = known[condition.index()].as_ref().ok_or(Stop::Unproven)?;
                    if condition.is_one() { taken } else { otherwise }
                }
            };
            (arguments, block) =
                (read(&known, &edge.arguments), &function.blocks[edge.target.index()]);
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        *self.steps = self.steps.checked_sub(steps).ok_or(Stop::Unproven)?;
        Ok(())
    }
}
