//! Makes the top the only way into a module, before any optimization.
//!
//! The top then keeps its signature, nothing is specialized for what a bench passes or stores, and
//! all that the top does not reach is dropped.
//!
//! ```text
//! define internal i32 @top(...)       =>     define dso_local i32 @top(...)
//! define dso_local i32 @main()               define internal i32 @main()
//! ```

use super::outline::Outline;
use crate::base::listed;

const CONSTRUCTORS: &str = "@llvm.global_ctors";

pub fn isolate(outline: &Outline, top: usize) -> String {
    let entry = |&function: &usize| {
        let function = outline.definitions[function].symbol;
        format!("{{ i32, ptr, ptr }} {{ i32 65535, ptr {function}, ptr null }}")
    };
    let entries = Vec::from_iter(initializers(outline, top).iter().map(entry));
    outline.edited(|position, definition| match definition.symbol {
        _ if position == top => Some(definition.with_linkage("dso_local ")),
        CONSTRUCTORS if !entries.is_empty() => Some(format!(
            "{CONSTRUCTORS} = appending global [{} x {{ i32, ptr, ptr }}] [{}]",
            entries.len(),
            listed(&entries)
        )),
        symbol if symbol.starts_with("@llvm.") => Some(String::new()),
        _ if definition.around_linkage()[1].starts_with("private") => None,
        _ => Some(definition.with_linkage("internal ")),
    })
}

/// The functions that run before `main` and bear on the top, in order.
fn initializers(outline: &Outline, top: usize) -> Vec<usize> {
    let Some(list) = outline.find(CONSTRUCTORS) else { return Vec::new() };
    // One function calls the initializers of all the file's C++ globals.
    let parts = |whole: usize| match outline.definitions[whole].symbol.contains("_GLOBAL__") {
        true => Vec::from_iter(outline.named_by(whole)),
        false => vec![whole],
    };
    let mut all = Vec::from_iter(outline.named_by(list).flat_map(parts));
    all.retain(|&function| outline.definitions[function].is_function());
    let (mut needed, mut found) = (outline.reached_from(top), Vec::new());
    for function in all.into_iter().rev() {
        let reached = outline.reached_from(function);
        let is_variable = |&at: &usize| outline.definitions[at].variable_type().is_some();
        if reached.intersection(&needed).any(is_variable) {
            found.push(function);
            needed.extend(reached);
        }
    }
    found.reverse();
    found
}
