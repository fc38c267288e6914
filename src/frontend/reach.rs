//! Finds the top function and what it reaches, from the symbols alone, before any body is read.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Name;
use crate::syntax::{Attribute, Operation};

/// The names that make a function the top one if several could be.
pub const USUAL_TOPS: [&str; 2] = ["top", "main"];

/// The name that `op` defines.
pub fn symbol(op: &Operation) -> Option<&Name> {
    op.attributes.get("sym_name")?.as_str()
}

/// The symbols that `op` and the ops inside it name.
fn uses(op: &Operation) -> impl Iterator<Item = &str> {
    let attributes = op.descendants().into_iter().chain([op]).flat_map(|op| op.attributes.iter());
    let values = attributes.flat_map(|(_, value)| match value {
        Attribute::Array(elements) if elements.first().is_some_and(|e| e.as_symbol().is_some()) => {
            &elements[..]
        }
        single => std::slice::from_ref(single),
    });
    values.filter_map(|value| Some(&**value.as_symbol()?))
}

/// The symbols that any of `functions` names.
pub fn called<'t>(functions: impl Iterator<Item = &'t Operation>) -> FxHashSet<&'t str> {
    functions.flat_map(uses).collect()
}

/// The kernel or graph that is named `wanted`, else the only one that no function calls, else `top`
/// or `main`. Nothing if it is none of these, or may be in a shader module.
pub fn top<'t>(top_level: &[&'t Operation], wanted: Option<&str>) -> Option<&'t Name> {
    let is_function =
        |op: &&&Operation| matches!(&*op.name, "func.func" | "handshake.func") && op.has_body();
    let functions = || top_level.iter().filter(is_function);
    let names = || functions().filter_map(|op| symbol(op));
    let named = |wanted: &str| names().find(|name| ***name == *wanted);
    if let Some(wanted) = wanted {
        return named(wanted).or_else(|| named(wanted.strip_prefix('@')?));
    }
    if top_level.iter().any(|op| matches!(op.dialect(), "spirv" | "dxsa")) {
        return None;
    }
    if functions().count() == 1 {
        return names().next();
    }
    let called = called(functions().copied());
    match Vec::from_iter(names().filter(|name| !called.contains(&***name)))[..] {
        [] => None,
        [only] => Some(only),
        _ => USUAL_TOPS.into_iter().find_map(named),
    }
}

/// `top_level` without the definitions that `top` does not reach.
pub fn reached<'t>(top_level: &[&'t Operation], top: &'t str) -> Vec<&'t Operation> {
    let mut definitions = FxHashMap::<&str, Vec<&Operation>>::default();
    for &op in top_level.iter().filter(|op| &*op.name != "spirv.module") {
        symbol(op).into_iter().for_each(|name| definitions.entry(name).or_default().push(op));
    }
    let mut pending = vec![top];
    while let Some(name) = pending.pop() {
        pending.extend(definitions.remove(name).into_iter().flatten().flat_map(uses));
    }
    let is_reached =
        |op: &&Operation| symbol(op).is_none_or(|name| !definitions.contains_key(&**name));
    top_level.iter().copied().filter(is_reached).collect()
}
