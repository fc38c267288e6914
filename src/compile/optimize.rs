//! Runs chosen passes and prints the IR.

use std::collections::{BTreeMap, BTreeSet};

use super::steps::{self, Compiler, Step};
use super::{Options, focus, instances, streams, top};
use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::error::Error;
use crate::base::types::INDEX_WIDTH;
use crate::frontend::{self, Program};
use crate::{graph, kernel, nest, syntax};

pub struct Optimized {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
    pub rule_counts: BTreeMap<&'static str, u64>,
}

/// Takes a pass's name and the IR after it.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &str);

/// The IR after exactly the passes in [`Options::passes`]; without any, as it was parsed.
///
/// ```
/// let text = "handshake.func @copy(%a: i8) -> (i8, i8) { return %a, %a : i8, i8 }";
/// let mut options = shakedown::Options::default();
/// options.passes = Some(vec!["materialize".into()]);
/// let printed = shakedown::optimize(&shakedown::Source::new("copy.mlir", text), &options)?;
/// assert!(printed.contains("fork"));
/// # Ok::<(), shakedown::Error>(())
/// ```
pub fn optimize(source: &Source, options: &Options) -> Result<String, Error> {
    run_passes(source, options, None).map(|optimized| optimized.text)
}

pub fn run_passes(
    source: &Source,
    options: &Options,
    mut after_each: Option<Observer>,
) -> Result<Optimized, Error> {
    options.validate()?;
    let steps = steps::find_all(options.passes.as_deref().unwrap_or_default())?;
    let refuse = |error| Error::refused(source, &[error]);
    let selects = steps.first().is_some_and(Step::is_on_tree);
    let (mut program, mut tree) = frontend::read(source, options.request(selects))
        .map_err(|errors| Error::refused(source, &errors))?;
    let declared = bodiless(&program);
    // Passes work on every function, so a file needs no single top unless an option is about it.
    // C has one top, whose pragmas and default memories choose its ports.
    let top = match source.is_llvm()
        || options.top.is_some()
        || !options.sizes.is_empty()
        || options.index_width != INDEX_WIDTH
        || options.chooses_memories()
        || streams::has_ports(&program.kernels)
        || instances::hand_memories(&program.design)
    {
        true => Some(focus(&mut program, source, options).map_err(refuse)?),
        false => top::choose(&program, None).ok().or(top::roots(&program).first().copied()),
    };
    // What the top does not reach has lost its body, and must not pass for an outside module.
    let dropped = |program: &Program| {
        let mut dropped = bodiless(program);
        dropped.retain(|function| declared.binary_search(function).is_err());
        dropped
    };
    let mut compiler = Compiler::new(program, top.unwrap_or(0), options);
    for step in steps.into_iter().filter(|_| top.is_some()) {
        compiler.run(step).map_err(refuse)?;
        tree.take_if(|_| !step.is_on_tree());
        if let Some(observe) = &mut after_each {
            observe(
                step.listing().0,
                &print(&compiler.program, &dropped(&compiler.program), tree.as_ref()),
            );
        }
    }
    let Compiler { program, context } = compiler;
    Ok(Optimized {
        text: print(&program, &dropped(&program), tree.as_ref()),
        warnings: context.warnings,
        rule_counts: context.rule_counts,
    })
}

fn bodiless(program: &Program) -> Vec<usize> {
    let functions = &program.design.functions;
    (0..functions.len()).filter(|&i| matches!(functions[i].body, graph::Body::Outside)).collect()
}

/// Shader code keeps its dialect until a pass needs it as a kernel.
fn print(program: &Program, dropped: &[usize], shaders: Option<&syntax::Tree>) -> String {
    if let Some(tree) = shaders {
        return syntax::print(tree);
    }
    let kernels: String = match program.nests.is_empty() {
        true => kernel::ir::print(&program.kernels, &program.design),
        false => program
            .nests
            .iter()
            .map(|(&function, nest)| nest::print(nest, &program.design.functions[function].name))
            .collect(),
    };
    // The kernels have declared the modules that they call.
    let called =
        program.kernels.streams.iter().filter_map(|stream| Some(stream.module()?.function));
    let left_out = BTreeSet::from_iter(dropped.iter().copied().chain(called));
    kernels + &graph::print(&program.design, &Vec::from_iter(left_out))
}
