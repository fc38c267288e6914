//! Recognizes the globals that may stand for allocations in printed IR.
//!
//! The printer writes an allocation as a private global. Without `shakedown.per_instance`, which
//! the first release did not write, only the form of its uses tells it from a global of the source.

use rustc_hash::FxHashMap;

use crate::syntax::{Attribute, Operation, Tree, ValueId};

/// The names of the globals that just one of `functions` uses, and in the printer's form.
pub fn possible_allocations<'t>(
    tree: &Tree,
    functions: impl Iterator<Item = &'t Operation>,
) -> Vec<&'t str> {
    // For each global: its only user so far, if that is in the printer's form.
    let mut users = FxHashMap::<&str, Option<usize>>::default();
    for (position, function) in functions.enumerate() {
        let body = function.descendants();
        let user = is_printed(tree, &body).then_some(position);
        for op in body.into_iter().filter(|op| &*op.name == "memref.get_global") {
            if let Some(name) = op.attributes.get("name").and_then(Attribute::as_symbol) {
                users.entry(&name[..]).or_insert(user).take_if(|first| *first != position);
            }
        }
    }
    users.into_iter().filter_map(|(name, user)| user.and(Some(name))).collect()
}

/// The printer writes plain blocks, and gives each access a `get_global` and an index of its own,
/// with numbers for names.
fn is_printed(tree: &Tree, body: &[&Operation]) -> bool {
    let mut uses = FxHashMap::<ValueId, usize>::default();
    for operand in body.iter().flat_map(|op| &op.operands) {
        *uses.entry(operand.value).or_default() += 1;
    }
    let is_temporary = |value: ValueId| {
        uses.get(&value) == Some(&1)
            && tree[value].name.as_ref().is_some_and(|name| name.parse::<u64>().is_ok())
    };
    body.iter().all(|op| match &*op.name {
        "memref.get_global" => op.results.iter().copied().all(is_temporary),
        "memref.load" | "memref.store" => {
            op.operands.last().is_some_and(|index| is_temporary(index.value))
        }
        _ => op.regions.is_empty() && matches!(op.dialect(), "arith" | "cf" | "func"),
    })
}
