//! Gives the top kernel a channel for each stream that is a port, and for each memory argument that
//! is a stream. What the kernel does with one decides its direction.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::kernels::prepared;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::memory::MemoryKind;
use crate::base::stream::StreamHome;
use crate::base::types::Type;
use crate::frontend::Program;
use crate::graph::{Body, Carries, Function, Output, Param, ParamKind};
use crate::kernel::ir::{Action, Inlining, MemoryRef, Module};

/// What has a port.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Object {
    /// A position in `Module::streams`.
    Stream(usize),
    /// A position among the parameters.
    Memory(usize),
}

/// The first place where a kernel takes from an object, and the first where it gives to it.
type Uses = BTreeMap<Object, [Option<Span>; 2]>;

pub fn has_ports(kernels: &Module) -> bool {
    kernels.streams.iter().any(|stream| stream.is_port())
}

pub fn apply(program: &mut Program, top: usize) -> Result<(), Diagnostic> {
    let signature = &program.design.functions[top];
    let is_stream =
        |&position: &usize| signature.params[position].memory.kind == MemoryKind::Stream;
    let memories = Vec::from_iter((0..signature.params.len()).filter(is_stream));
    if !matches!(signature.body, Body::Kernel) {
        return check_graph(program, top, &memories);
    }
    if memories.is_empty() && !has_ports(&program.kernels) {
        return Ok(());
    }
    // The order of a stream's accesses must show in the loops around them.
    program.kernels.functions.iter_mut().for_each(|function| function.inlining = Inlining::Always);
    let uses = uses(&prepared(&program.kernels, signature)?);
    let (signature, streams) = (&mut program.design.functions[top], &mut program.kernels.streams);
    for (position, stream) in streams.iter_mut().enumerate().filter(|(_, s)| s.is_port()) {
        let is_output = is_output(&uses, Object::Stream(position), &stream.name)?;
        stream.home = add_port(signature, &stream.name, &stream.ty, Carries::Stream, is_output);
    }
    for position in memories {
        let Param { name, kind, .. } = signature.params[position].clone();
        let Some(ty) = kind.memory().filter(|ty| ty.size() > 0) else { continue };
        let is_output = is_output(&uses, Object::Memory(position), &name)?;
        add_port(signature, &name, &ty.element, Carries::Elements(position), is_output);
    }
    Ok(())
}

fn uses(prepared: &Module) -> Uses {
    let mut uses = Uses::new();
    for instruction in prepared.functions[0].instructions() {
        let (object, gives) = match &instruction.action {
            Action::Read { stream, .. } => (Object::Stream(*stream), false),
            Action::Write { stream, .. } => (Object::Stream(*stream), true),
            action => match action.access().map(|access| access.memory) {
                Some(MemoryRef::Param(position)) => {
                    (Object::Memory(position), matches!(action, Action::Store { .. }))
                }
                Some(MemoryRef::Local(_)) | None => continue,
            },
        };
        uses.entry(object).or_default()[usize::from(gives)].get_or_insert(instruction.span);
    }
    uses
}

fn is_output(uses: &Uses, object: Object, name: &str) -> Result<bool, Diagnostic> {
    let [taken, given] = uses.get(&object).copied().unwrap_or_default();
    let Some((taken, given)) = taken.zip(given) else { return Ok(given.is_some()) };
    let name = excerpt(name);
    let ([takes, gives], help): (_, Cow<str>) = match object {
        Object::Stream(_) => (["read", "written"], "use one stream for each direction".into()),
        Object::Memory(_) => {
            (["loaded", "stored"], format!("choose a RAM, as with --memory {name}=dual").into())
        }
    };
    let message = format!("`{name}` is {gives} here and {takes} too, but a stream goes one way");
    Err(Diagnostic::error(given, message)
        .with_label(taken, format!("{takes} here"))
        .with_help(help))
}

fn add_port(
    signature: &mut Function,
    name: &str,
    ty: &Type,
    carries: Carries,
    is_output: bool,
) -> StreamHome {
    if is_output {
        signature.outputs.push(Output { carries, ..Output::new(name.into(), ty.clone()) });
        return StreamHome::Output(signature.outputs.len() - 1);
    }
    let param = Param::new(name.into(), ParamKind::Channel(ty.clone()));
    signature.params.push(Param { carries, ..param });
    StreamHome::Input(signature.params.len() - 1)
}

/// A graph has such channels only where it is a kernel as `opt` has printed it.
fn check_graph(program: &Program, top: usize, memories: &[usize]) -> Result<(), Diagnostic> {
    let functions = &program.design.functions;
    let Function { params, outputs, span, .. } = &functions[top];
    let carried = params.iter().map(|own| own.carries).chain(outputs.iter().map(|own| own.carries));
    let carried = Vec::from_iter(carried.filter(|&own| own != Carries::Calls));
    if let Some(&memory) = memories.iter().find(|&&at| !carried.contains(&Carries::Elements(at))) {
        let name = excerpt(&params[memory].name);
        let message = format!("`{name}` cannot be a stream: only a kernel's memory can");
        return Err(Diagnostic::error(*span, message).with_help("build the `func.func` itself"));
    }
    let kernels = functions.iter().filter(|own| matches!(own.body, Body::Kernel));
    for kernel in kernels.filter(|_| has_ports(&program.kernels)) {
        for (object, places) in uses(&prepared(&program.kernels, kernel)?) {
            if let Object::Stream(stream) = object
                && let stream = &program.kernels.streams[stream]
                && stream.is_port()
            {
                let name = excerpt(&stream.name);
                let message = format!("`{name}` is a port, which only the top kernel can use");
                let help = "call this kernel from a `func.func`, in place of an `instance`";
                return Err(Diagnostic::error(places[0].or(places[1]), message).with_help(help));
            }
        }
    }
    Ok(())
}
