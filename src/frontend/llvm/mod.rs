//! LLVM IR to a kernel.
//!
//! `routine` prepares each function that the top reaches, `pointers` finds what each pointer may
//! point to, `ports` and `storage` give every object its memories, and `lower` writes the kernel.

mod constructors;
pub mod layout;
mod lower;
mod places;
mod pointers;
mod ports;
mod pragmas;
mod routine;
pub mod signature;
mod storage;
mod streams;
mod top;

use self::places::Places;
use self::pointers::Analysis;
use self::ports::Ports;
use self::pragmas::Directives;
use self::routine::Preparer;
use self::storage::Storage;
use self::streams::Streams;
use super::{Program, Request};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Severity, Source, Span};
use crate::kernel::ir::{Module, verify};
use crate::syntax::llvm;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The program has one function, the top.
pub fn read(source: &Source, request: Request) -> Result<Program> {
    source.check_readable("the input")?;
    let text = source.translation().map_or(source.text(), |translation| &translation.ir);
    let module = llvm::parse(text).map_err(|error| places::in_source(source, error))?;
    let places = Places::new(source, &module);
    let top = top::choose(source, &module, &places, request.top)?;
    let preparer = Preparer::new(&module, &places);

    let mut analysis = Analysis::new(&preparer);
    let routine = analysis.reach(top, Default::default())?;
    let signature = signature::read(&module, &module.functions[top], source)?;
    let mut ports = Ports::new(&mut analysis, routine, signature)?;
    analysis.solve()?;
    let constructors = &constructors::reach(&mut analysis, &module)?;
    ports.size_memories(&analysis, request.sizes)?;
    let streams = &mut Streams::new(&analysis, &ports)?;
    let pragmas = source.translation().map_or(&[][..], |translation| &translation.pragmas);
    let directives = &Directives::new(&analysis, pragmas, streams);
    let storage = &Storage::new(&analysis, &ports.memories, &directives.shapes)?;
    let (analysis, ports, mut program) = (&analysis, &ports, Program::default());
    let context = lower::Context { analysis, ports, storage, streams, directives, constructors };
    let kernels = lower::lower(&context, &mut program.notes)?;
    check(&kernels)?;

    program.design.functions.push(ports.declaration(kernels.functions[0].span));
    program.notes.extend(preparer.print.get().map(|span| Diagnostic {
        severity: Severity::Note,
        ..Diagnostic::error(span, "a circuit prints nothing, so calls such as this one are dropped")
    }));
    let linked = source.translation().and_then(|translation| translation.approximated);
    let formats = analysis.routines.iter().flat_map(|facts| facts.routine.approximated());
    let approximated = formats.chain(linked).min_by_key(|format| format.precision());
    Ok(Program { kernels, approximated, ..program })
}

/// The name and the place of each function in the user's files, even if clang has inlined it.
pub fn definitions(source: &Source) -> Vec<(Name, Span)> {
    let text = source.translation().map_or(source.text(), |translation| &translation.ir);
    llvm::parse(text).map_or(Vec::new(), |module| Places::new(source, &module).definitions())
}

fn check(kernels: &Module) -> Result<()> {
    kernels.callees_first().map_err(|error| {
        Diagnostic::error(error.span, "recursion is not supported, and this call closes a cycle")
            .with_help("write a loop, with an array for its stack")
    })?;
    verify(kernels).into_iter().next().map_or(Ok(()), Err)
}
