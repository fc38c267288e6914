//! The order in which a source becomes a circuit.

mod budget;
mod circuit;
mod index_width;
mod instances;
mod interfaces;
mod kernels;
mod memories;
mod optimize;
mod options;
mod replay;
mod scratch;
mod shared_globals;
mod steps;
mod streams;
mod system;
mod top;
#[cfg(test)]
mod wrong_passes;

pub use circuit::Circuit;
pub use optimize::{optimize, run_passes};
pub use options::{AXI_ADDRESS_WIDTH, Budget, MemoryOptions, Options};
pub use steps::listed_passes;

use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::error::Error;
use crate::frontend::{self, Program};
use crate::passes::{BufferStrategy, Context};
use crate::target::Area;
use steps::{Compiler, Step};

/// The optimizing passes for `--buffers auto`.
const OPTIMIZING_AUTO: &[&str] = &[
    "selection-to-select",
    "raise",
    "order-calls",
    "lower-kernels",
    "canonicalize",
    "narrow",
    "fuse",
];
/// Those for the other strategies, which keep the graph's own shape.
const OPTIMIZING_PLAIN: &[&str] =
    &["selection-to-select", "order-calls", "lower-kernels", "canonicalize"];
/// What the model and the emitter rely on, and what keeps added buffers from causing a race.
const REQUIRED: &[&str] = &[
    "order-calls",
    "lower-floats",
    "arbitrate-rams",
    "lower-tuples",
    "materialize",
    "insert-buffers",
];

/// Compiles a source. It needs no outside program, and the same input gives the same circuit.
pub fn compile(source: Source, options: &Options) -> Result<Circuit, Error> {
    let (compiler, options) = run_within_budget(&source, options)?;
    let (design, Context { top, warnings, verdicts, choices, is_raised, has_racing_calls, .. }) =
        (compiler.program.design, compiler.context);
    Ok(Circuit {
        source,
        options,
        design,
        top,
        is_raised,
        has_racing_calls,
        warnings,
        verdicts,
        choices,
    })
}

/// Also gives the options that the design was built with.
fn run_within_budget(source: &Source, options: &Options) -> Result<(Compiler, Options), Error> {
    let (mut compiler, added) = run_all(source, options, Area::default())?;
    let excess = |own: &Compiler| budget::excess(&own.program.design, &own.context);
    // The buses are known only once the kernels are, which must then leave room for them.
    if excess(&compiler).is_some() && added != Area::default() {
        compiler = run_all(source, options, added)?.0;
    }
    // The streams and buffers around the kernels need room too.
    if let Some(mut reserved) = excess(&compiler).filter(|own| own.luts + own.block_rams > 0) {
        reserved += added;
        compiler = run_all(source, options, Area { dsps: 0, ..reserved })?.0;
    }
    let Err(error) = budget::check(&compiler.program.design, &compiler.context) else {
        return Ok((compiler, options.clone()));
    };
    // Where the DSP blocks are too few even when shared, LUTs may do.
    let lacks_dsps = excess(&compiler).is_some_and(|own| own.dsps > 0);
    let in_luts = options.budget.filter(|own| lacks_dsps && own.dsps != Some(0)).and_then(|own| {
        let options = Options { budget: Some(Budget { dsps: Some(0), ..own }), ..options.clone() };
        run_within_budget(source, &options).ok()
    });
    in_luts.ok_or_else(|| Error::refused(source, &[error]))
}

/// Keeps `reserved` of the budget from the kernels. Also gives what `system::fit` took of it.
fn run_all(source: &Source, options: &Options, reserved: Area) -> Result<(Compiler, Area), Error> {
    let (mut compiler, steps) = start(source, options)?;
    // A pragma may ask for the registers too.
    let options = &Options { axi_lite: compiler.program.has_registers, ..options.clone() };
    let whole = compiler.context.budget.clone();
    compiler.context.budget.iter_mut().for_each(|(budget, _)| *budget = budget.less(reserved));
    let refuse = |error| Error::refused(source, &[error]);
    steps.into_iter().try_for_each(|step| compiler.run(step)).map_err(refuse)?;
    compiler.context.budget = whole;
    let (design, context) = (&mut compiler.program.design, &mut compiler.context);
    let before = budget::taken(design, context);
    system::fit(design, context, source, options).map_err(refuse)?;
    let added = budget::taken(design, context).less(before);
    Ok((compiler, added))
}

/// The program before any pass, and the passes that make a circuit of it.
fn start(source: &Source, options: &Options) -> Result<(Compiler, Vec<Step>), Error> {
    options.validate()?;
    let mut steps = match (&options.passes, options.buffers) {
        (Some(chosen), _) => steps::find_all(chosen)?,
        (None, BufferStrategy::Auto) => steps::find_all(OPTIMIZING_AUTO)?,
        (None, _) => steps::find_all(OPTIMIZING_PLAIN)?,
    };
    steps.extend(steps::find_all(REQUIRED)?);
    let (program, top) = read(source, options, steps[0].is_on_tree())?;
    Ok((Compiler::new(program, top, options), steps))
}

/// The program as written and its top function, with the ports that the options ask for.
fn read(source: &Source, options: &Options, selects: bool) -> Result<(Program, usize), Error> {
    let (mut program, _) = frontend::read(source, options.request(selects))
        .map_err(|errors| Error::refused(source, &errors))?;
    let top =
        focus(&mut program, source, options).map_err(|error| Error::refused(source, &[error]))?;
    Ok((program, top))
}

/// Chooses the top, drops what it does not reach, and gives it the ports that are asked for.
fn focus(program: &mut Program, source: &Source, options: &Options) -> Result<usize, Diagnostic> {
    // Of LLVM IR only the top is read, and the options may name it otherwise than its module.
    let name = options.top.as_deref().filter(|_| !source.is_llvm());
    let top = top::choose(program, name)?;
    top::drop_unreached(&mut program.design, top);
    index_width::apply(program, top, options.index_width)?;
    let options = &interfaces::apply(program, top, source, options);
    program.has_registers = options.axi_lite;
    memories::apply(&mut program.design.functions[top], options, source.is_llvm())?;
    streams::apply(program, top)?;
    instances::specialize(program, top)?;
    Ok(top)
}
