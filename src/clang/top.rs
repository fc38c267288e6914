//! Picks the top among the functions of a C or C++ file.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::outline::{Outline, unquoted};
use super::preprocessed::Headers;
use crate::base::diagnostic::{Diagnostic, Source, Span, excerpt};
use crate::base::listed;

const LISTED: usize = 12;

/// A function that the user wrote.
#[derive(Clone)]
pub struct Function {
    /// A position in `Outline::definitions`.
    pub definition: usize,
    /// With its namespaces and classes.
    pub name: String,
    pub symbol: String,
    pub line: u32,
    /// Absent where `#line` names a file that is not here.
    pub span: Option<Span>,
}

/// Those of system headers and those that the compiler made up are left out.
pub fn functions(outline: &Outline, source: &Source, headers: &Headers) -> Vec<Function> {
    let function = |definition: usize| {
        let node = outline.described(definition)?;
        let is_made_up = outline.field(node, "flags").is_some_and(|all| all.contains("Artificial"));
        let (file, line) = outline
            .place(node)
            .filter(|(file, _)| !is_made_up && !headers.system.contains(Path::new(file)))?;
        let span = source.span_at(&file, line, 0);
        let scopes = std::iter::successors(Some(node), |&inner| outline.field(inner, "scope"));
        let mut names = Vec::from_iter(scopes.filter_map(|own| outline.text_field(own, "name")));
        names.reverse();
        let symbol = unquoted(outline.definitions[definition].symbol);
        Some(Function { definition, name: names.join("::"), symbol, line, span })
    };
    let all = 0..outline.definitions.len();
    all.filter(|&at| outline.definitions[at].is_function()).filter_map(function).collect()
}

/// The functions that `--top` may mean: by symbol or full name, else by the end of the name, which
/// may also leave out a template's arguments.
pub fn named<'f>(functions: &'f [Function], name: &str) -> Vec<&'f Function> {
    let packed = |name: &str| format!("::{}", name.trim_start_matches("::").replace(' ', ""));
    let wanted = packed(name);
    let ways: [&dyn Fn(&Function) -> bool; 3] = [
        &|own| own.symbol == name || packed(&own.name) == wanted,
        &|own| packed(&own.name).ends_with(&wanted),
        &|own| packed(&own.name).split('<').next().is_some_and(|stem| stem.ends_with(&wanted)),
    ];
    let mut found = ways.iter().map(|way| Vec::from_iter(functions.iter().filter(|own| way(own))));
    found.find(|found| !found.is_empty()).unwrap_or_default()
}

/// The function with this name. Else the only one that nothing but `main` calls, else `top` or
/// `main`. Beside a `main`, which may be a bench with helpers of its own, `top` comes first.
pub fn choose(
    outline: &Outline,
    functions: &[Function],
    name: Option<&str>,
) -> Result<Function, Diagnostic> {
    let candidates = match name {
        Some(name) => named(functions, name),
        None => usual(outline, functions),
    };
    match (&candidates[..], name) {
        ([only], _) => Ok((*only).clone()),
        ([], None) => Err(Diagnostic::error(None, "the input has no function with a body")),
        ([], Some(name)) => {
            let message = format!("no function with a body is named `{}`", excerpt(name));
            Err(Diagnostic::error(None, message).with_help(offer(&Vec::from_iter(functions))))
        }
        ([first, ..], _) => {
            let message = "several functions could be the top one";
            Err(Diagnostic::error(first.span, message).with_help(offer(&candidates)))
        }
    }
}

fn usual<'f>(outline: &Outline, functions: &'f [Function]) -> Vec<&'f Function> {
    let main = functions.iter().find(|function| function.symbol == "main");
    let is_main = |definition: usize| main.is_some_and(|main| main.definition == definition);
    let callers = (0..outline.definitions.len()).filter(|&caller| !is_main(caller));
    let called: FxHashSet<usize> = callers
        .flat_map(|caller| outline.named_by(caller).filter(move |&callee| callee != caller))
        .collect();
    let is_root = |own: &&Function| !is_main(own.definition) && !called.contains(&own.definition);
    let roots = Vec::from_iter(functions.iter().filter(is_root));
    let tops = named(functions, "top");
    match main {
        None if roots.len() == 1 => roots,
        _ if !tops.is_empty() => tops,
        Some(main) if roots.len() != 1 => vec![main],
        _ => roots,
    }
}

/// Overloads differ only in their symbols.
fn offer(candidates: &[&Function]) -> String {
    let spelled = |function: &&Function| {
        let is_overloaded = candidates.iter().filter(|own| own.name == function.name).count() > 1;
        format!("`{}`", excerpt(if is_overloaded { &function.symbol } else { &function.name }))
    };
    let more =
        candidates.len().checked_sub(LISTED + 1).map(|more| format!("and {} more", more + 1));
    match listed(candidates.iter().take(LISTED).map(spelled).chain(more)) {
        names if names.is_empty() => "the input has none".into(),
        names => format!("choose one with --top: {names}"),
    }
}
