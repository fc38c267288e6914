//! Names the ports of a `func.func` after its arguments, as those of a C function are.

use crate::base::Name;
use crate::base::diagnostic::Source;
use crate::frontend::definitions;
use crate::graph::{Body, Function, input_name};

/// The name that each numbered port of the function `top` takes instead. An argument such as `%0`
/// gives none.
fn of_arguments(source: &Source, top: &str) -> Vec<(Name, Name)> {
    let own = definitions(source).into_iter().filter(|definition| &*definition.name == top);
    let arguments = own.flat_map(|definition| definition.arguments.into_iter().enumerate());
    let named = arguments.filter_map(|(at, name)| Some((input_name(at), name?)));
    named.filter(|(_, name)| !name.starts_with(|first: char| first.is_ascii_digit())).collect()
}

/// Any function but a kernel in MLIR has names already. The streams have no ports yet.
pub fn apply(top: &mut Function, source: &Source) {
    if source.is_llvm() || !matches!(top.body, Body::Kernel) {
        return;
    }
    let names = of_arguments(source, &top.name);
    let (Some((start, params)), Some((done, results))) =
        (top.params.split_last_mut(), top.outputs.split_last_mut())
    else {
        return;
    };
    (start.name, done.name) = ("start".into(), "done".into());
    for param in params {
        let named = names.iter().find(|(port, _)| *port == param.name);
        named.into_iter().for_each(|(_, name)| param.name = name.clone());
    }
    if let [only] = results {
        only.name = "result".into();
    }
}
