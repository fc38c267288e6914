//! Finds the function to build.

use rustc_hash::FxHashSet;

use super::Result;
use super::places::Places;
use crate::base::diagnostic::{Diagnostic, Source, excerpt};
use crate::base::listed;
use crate::syntax::llvm::{Module, Op, Symbol, Value};

const LISTED: usize = 12;

/// For C, the one that clang was asked for. In a `.ll` file: the one with this symbol or this name
/// in the source, else the only one that nothing but `main` calls, else `top` or `main`.
pub fn choose(
    source: &Source,
    module: &Module<'_>,
    places: &Places<'_>,
    name: Option<&str>,
) -> Result<usize> {
    let functions = &module.functions;
    let defined = Vec::from_iter((0..functions.len()).filter(|&at| functions[at].has_body));
    let named = |name: &str| {
        let by_symbol = defined.iter().find(|&&at| &*functions[at].name == name);
        let by_source = |at: &&usize| &*places.function_name(&functions[**at]) == name;
        by_symbol.or_else(|| defined.iter().find(by_source)).copied()
    };
    let offer = |message: String, candidates: &[usize]| {
        let names = candidates.iter().take(LISTED).map(|&at| &functions[at].name);
        let help = match candidates.is_empty() {
            true => "the input has no function with a body".into(),
            false => format!("choose one with --top: {}", listed(names.map(|n| format!("`{n}`")))),
        };
        Diagnostic::error(None, message).with_help(help)
    };
    if let Some(name) = source.translation().map(|translation| &*translation.top).or(name) {
        let missing = format!("no function with a body is named `{}`", excerpt(name));
        return named(name.trim_start_matches('@')).ok_or_else(|| offer(missing, &defined));
    }
    let mut roots = defined.clone();
    roots.retain(|&at| &*functions[at].name != "main");
    let called = callees(module, &roots);
    roots.retain(|at| !called.contains(at));
    match roots[..] {
        [only] => Ok(only),
        _ => (named("top").or_else(|| named("main")))
            .ok_or_else(|| offer("cannot tell which function is the top one".into(), &roots)),
    }
}

/// The other functions that these call directly.
fn callees(module: &Module<'_>, callers: &[usize]) -> FxHashSet<usize> {
    let mut called = FxHashSet::default();
    for &caller in callers {
        let blocks = module.body(&module.functions[caller]).map_or(Vec::new(), |body| body.blocks);
        for instruction in blocks.iter().flat_map(|block| &block.instructions) {
            if let Op::Call { callee, .. } = &instruction.op
                && let Value::Symbol(Symbol::Function(callee)) = callee.value
                && callee != caller
            {
                called.insert(callee);
            }
        }
    }
    called
}
