//! Takes the kernels of a program to graphs, and a graph that is a kernel back.

use crate::base::diagnostic::Diagnostic;
use crate::frontend::Program;
use crate::graph::{Body, Function};
use crate::kernel::ir::{Action, MemoryRef, Module};
use crate::kernel::{self, passes::prepare};
use crate::passes::Context;

/// The kernel that `signature` stands for, alone and ready to be lowered.
pub fn prepared(kernels: &Module, signature: &Function) -> Result<Module, Diagnostic> {
    let position = kernels.functions.iter().position(|kernel| kernel.name == signature.name);
    prepare(kernels, position.expect("every kernel's signature has its function"))
}

fn is_kernel(function: &Function) -> bool {
    matches!(function.body, Body::Kernel)
}

pub fn prepare_all(program: &mut Program) -> Result<(), Diagnostic> {
    let mut all = Module::default();
    for signature in program.design.functions.iter().filter(|function| is_kernel(function)) {
        let mut one = prepared(&program.kernels, signature)?;
        let blocks = one.functions.iter_mut().flat_map(|function| &mut function.blocks);
        for instruction in blocks.flat_map(|block| &mut block.instructions) {
            if let Action::Load { access, .. } | Action::Store { access, .. } =
                &mut instruction.action
                && let MemoryRef::Local(memory) = &mut access.memory
            {
                *memory += all.memories.len();
            }
        }
        all.functions.extend(one.functions);
        all.memories.extend(one.memories);
    }
    program.kernels = all;
    Ok(())
}

pub fn lower_all(program: &mut Program, context: &mut Context) -> Result<(), Diagnostic> {
    let kernels = std::mem::take(&mut program.kernels);
    for function in program.design.functions.iter_mut().filter(|function| is_kernel(function)) {
        let graph = kernel::lower(&prepared(&kernels, function)?, function, context.period)?;
        function.body = Body::Graph(graph);
    }
    Ok(())
}
