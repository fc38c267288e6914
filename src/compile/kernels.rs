//! Takes the kernels of a program to graphs, and a graph that is a kernel back.

use crate::base::diagnostic::Diagnostic;
use crate::frontend::Program;
use crate::graph::{Body, Function};
use crate::kernel::ir::Module;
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
        all.append(prepared(&program.kernels, signature)?);
    }
    program.kernels = all;
    Ok(())
}

pub fn raise_top(program: &mut Program, context: &mut Context) -> Result<(), Diagnostic> {
    let top = &mut program.design.functions[context.top];
    if let Some(kernel) = kernel::raise(top) {
        top.body = Body::Kernel;
        program.kernels.append(kernel);
    }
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
