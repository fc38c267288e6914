//! Picks the function to build, and finds the functions that it needs.

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::frontend::{Program, USUAL_TOPS};
use crate::graph::{Body, Design, Function, Hierarchy};

const LISTED: usize = 12;

/// The function with this name, else the only one that nothing calls, else `top` or `main`.
pub fn choose(program: &Program, name: Option<&str>) -> Result<usize, Diagnostic> {
    let functions = &program.design.functions;
    let defined = || (0..functions.len()).filter(|&i| !matches!(functions[i].body, Body::Outside));
    let named = |name: &str| defined().find(|&i| &*functions[i].name == name);
    if let Some(name) = name.or(program.top.as_deref()) {
        let name = name.strip_prefix('@').filter(|_| named(name).is_none()).unwrap_or(name);
        return named(name).ok_or_else(|| {
            let message = format!("no function with a body is named `{}`", excerpt(name));
            Diagnostic::error(None, message).with_help(offer(functions, &Vec::from_iter(defined())))
        });
    }
    match roots(program)[..] {
        [] => Err(Diagnostic::error(None, "the input has no function with a body")),
        [only] => Ok(only),
        ref several => USUAL_TOPS.into_iter().find_map(named).ok_or_else(|| {
            let message = "several functions could be the top one";
            Diagnostic::error(functions[several[0]].span, message)
                .with_help(offer(functions, several))
        }),
    }
}

/// The functions with a body that nothing calls.
pub fn roots(program: &Program) -> Vec<usize> {
    let (functions, kernels) = (&program.design.functions, &program.kernels.functions);
    let mut called: FxHashSet<&str> = functions
        .iter()
        .flat_map(Function::callees)
        .map(|callee| &*functions[callee].name)
        .collect();
    let callees =
        kernels.iter().flat_map(|kernel| kernel.calls()).map(|(callee, _)| &kernels[callee].name);
    called.extend(callees.chain(&program.inlined).map(|name| &**name));
    let is_root = |f: &Function| !matches!(f.body, Body::Outside) && !called.contains(&*f.name);
    (0..functions.len()).filter(|&i| is_root(&functions[i])).collect()
}

/// Takes the body from each function that `top` does not instantiate. Positions stay the same.
pub fn drop_unreached(design: &mut Design, top: usize) {
    let mut reached = vec![false; design.functions.len()];
    Hierarchy::below(design, [top]).callees_first.into_iter().for_each(|at| reached[at] = true);
    for (function, _) in design.functions.iter_mut().zip(reached).filter(|(_, reached)| !reached) {
        function.body = Body::Outside;
    }
}

fn offer(functions: &[Function], candidates: &[usize]) -> String {
    let mut names: Vec<String> = candidates
        .iter()
        .take(LISTED)
        .map(|&i| format!("`{}`", excerpt(&functions[i].name)))
        .collect();
    if candidates.len() > LISTED {
        names.push(format!("and {} more", candidates.len() - LISTED));
    }
    match names.is_empty() {
        true => "the input has none".to_owned(),
        false => format!("choose one with --top: {}", names.join(", ")),
    }
}
