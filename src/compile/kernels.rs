//! Takes the kernels of a program to nests and on to graphs, and a graph that is a kernel back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;

use super::top::drop_unreached;
use super::{budget, instances, shared_globals};
use crate::base::axi::BURSTS;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::directive::Verdict;
use crate::base::memory::MemoryKind;
use crate::frontend::Program;
use crate::graph::{Body, Design, Function};
use crate::kernel;
use crate::kernel::ir::Module;
use crate::kernel::passes::{prepare, prepare_each};
use crate::nest::analysis::scatter::is_scattered;
use crate::nest::{self, Nest, Storage};
use crate::passes::Context;
use crate::raise::{Raised, raise};

/// The kernel that `signature` stands for, alone and ready to be lowered.
pub fn prepared(kernels: &Module, signature: &Function) -> Result<Module, Diagnostic> {
    let position = kernels.functions.iter().position(|kernel| kernel.name == signature.name);
    prepare(kernels, position.expect("every kernel's signature has its function"))
}

fn is_kernel(function: &Function) -> bool {
    matches!(function.body, Body::Kernel)
}

/// `prepared` for each kernel of the design, in order.
fn all_prepared(kernels: &Module, design: &Design) -> Result<Vec<Module>, Diagnostic> {
    let positions: FxHashMap<_, _> = kernels.functions.iter().map(|k| &k.name).zip(0..).collect();
    let signatures = design.functions.iter().filter(|function| is_kernel(function));
    prepare_each(kernels, &Vec::from_iter(signatures.map(|signature| positions[&signature.name])))
}

pub fn prepare_all(program: &mut Program, context: &mut Context) -> Result<(), Diagnostic> {
    shared_globals::check(program, context)?;
    let mut all = Module::default();
    for kernel in all_prepared(&program.kernels, &program.design)? {
        all.append(kernel);
    }
    program.kernels = all;
    Ok(())
}

pub fn raise_top(program: &mut Program, context: &mut Context) -> Result<(), Diagnostic> {
    let raised = raise(&program.design, context.top, context.period, &context.target);
    let top = &mut program.design.functions[context.top];
    let had_instances = top.callees().next().is_some();
    match raised {
        Some(Raised::Kernel(kernel)) => {
            program.raised_from = Some(std::mem::replace(&mut top.body, Body::Kernel));
            program.kernels.append(kernel);
        }
        Some(Raised::Lowered(graph)) => top.body = Body::Graph(graph),
        None => return Ok(()),
    }
    if had_instances {
        drop_unreached(&mut program.design, context.top);
    }
    context.is_raised = true;
    // Kernels are all blocks or all nests.
    if !program.nests.is_empty() {
        program.nests.retain(|&function, _| is_kernel(&program.design.functions[function]));
        if_convert_all(program, context)?;
    }
    Ok(())
}

/// Gives each kernel a nest, unless it has one.
pub fn if_convert_all(program: &mut Program, context: &mut Context) -> Result<(), Diagnostic> {
    shared_globals::check(program, context)?;
    let kernels = all_prepared(&program.kernels, &program.design)?;
    let functions = program.design.functions.iter().enumerate();
    for ((position, function), kernel) in functions.filter(|(_, f)| is_kernel(f)).zip(kernels) {
        if let Entry::Vacant(entry) = program.nests.entry(position) {
            let nest = entry.insert(kernel::if_convert(&kernel, function)?);
            nest::passes::check_steps(nest, &context.target)?;
        }
    }
    Ok(())
}

pub fn run_on_nests(
    pass: &nest::passes::Pass,
    program: &mut Program,
    context: &mut Context,
) -> Result<(), Diagnostic> {
    if_convert_all(program, context)?;
    for nest in program.nests.values_mut() {
        *nest = pass.run(Cow::Owned(std::mem::take(nest)), &context.target).into_owned();
    }
    Ok(())
}

/// Gives the nests as they were scheduled, by the positions of their functions.
pub fn lower_all(
    program: &mut Program,
    context: &mut Context,
) -> Result<BTreeMap<usize, Nest>, Diagnostic> {
    let (mut nests, mut scheduled) = (std::mem::take(&mut program.nests), BTreeMap::new());
    shared_globals::check(program, context)?;
    let kernels = all_prepared(&std::mem::take(&mut program.kernels), &program.design)?;
    let count = kernels.len();
    let functions = program.design.functions.iter_mut().enumerate();
    for ((position, function), kernel) in functions.filter(|(_, f)| is_kernel(f)).zip(kernels) {
        context.lowered_kernels.insert(position);
        let as_graph = program.raised_from.take_if(|_| position == context.top);
        let nest =
            nests.remove(&position).map_or_else(|| kernel::if_convert(&kernel, function), Ok);
        let nest = nest.map(|nest| with_scatter(nest, function));
        let lower = |mut nest| {
            let target = budget::apply(&mut nest, context, count);
            kernel::lower_nest(nest, &kernel, function, context.period, &target)
        };
        function.body = match nest.and_then(lower) {
            Ok(kernel::Lowered { graph, nest, banks, verdicts, choices }) => {
                banks.into_iter().for_each(|(at, count)| function.params[at].memory.banks = count);
                context.warnings.extend(verdicts.iter().filter_map(warning));
                context.verdicts.extend(verdicts);
                context.choices.made.extend(choices.made);
                context.choices.limit = context.choices.limit.take().or(choices.limit);
                scheduled.insert(position, nest);
                Body::Graph(graph)
            }
            Err(error) => as_graph.ok_or(error)?,
        };
    }
    if count > 0 && instances::inline(&mut program.design, context.top) {
        context.lowered_kernels.insert(context.top);
    }
    Ok(scheduled)
}

fn warning(Verdict { span, text, failure }: &Verdict) -> Option<Diagnostic> {
    let message = format!("`{}` is not met: {}", excerpt(text), failure.as_ref()?);
    Some(Diagnostic::warning(*span, message))
}

/// Tells the scheduler and the managers alike which memories on AXI go without long bursts.
fn with_scatter(mut nest: Nest, function: &mut Function) -> Nest {
    if nest.memories.iter().any(|memory| memory.interface.kind == MemoryKind::Axi) {
        for (is_scattered, memory) in is_scattered(&nest).into_iter().zip(&mut nest.memories) {
            if let (Storage::Argument { position, .. }, MemoryKind::Axi) =
                (&memory.storage, memory.interface.kind)
            {
                memory.interface.burst =
                    memory.interface.burst.or(is_scattered.then_some(BURSTS[0]));
                function.params[*position].memory.burst = memory.interface.burst;
            }
        }
    }
    nest
}
