//! Finds the `memory` that stands for each `memref.get_global`.
//!
//! CIRCT's conversion makes a `memory` of each global that a kernel accesses, and leaves the
//! `get_global` in place with no use. Nothing names one from the other, so they are matched by
//! their types, and by the `get_global` standing ahead of the first access.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use crate::base::diagnostic::{Span, excerpt};
use crate::syntax::{Attribute, Block, Operation, Tree, Type};

/// The `memref.global` ops of the file, by name.
pub type Globals<'t> = FxHashMap<&'t str, &'t Operation>;

/// The initial value of each `memory` of `block` that is a global, by the op's place.
pub fn contents<'t>(
    tree: &'t Tree,
    block: &'t Block,
    globals: &Globals<'t>,
) -> Result<Vec<(Span, &'t Attribute)>> {
    let named = |name| block.operations.iter().filter(move |op| &*op.name == name);
    let (mut by_type, mut types) = (FxHashMap::<&Type, Group>::default(), Vec::new());
    for op in named("memref.get_global") {
        op.expect_counts(0, 1)?;
        let name = op.required("name", Attribute::as_symbol)?;
        let unknown =
            || op.error(format!("names `@{}`, which is no `memref.global`", excerpt(name)));
        let (global, ty) = (*globals.get(&**name).ok_or_else(unknown)?, &tree[op.results[0]].ty);
        types.extend((!by_type.contains_key(ty)).then_some(ty));
        by_type.entry(ty).or_default().mentions.push((op, global));
    }
    if types.is_empty() {
        return Ok(Vec::new());
    }
    let accesses = named("handshake.load").chain(named("handshake.store"));
    let accesses: FxHashMap<_, _> =
        accesses.flat_map(|op| op.results.iter().map(|&result| (result, op.span))).collect();
    for memory in named("handshake.memory") {
        if let Some(group) = by_type.get_mut(memory.required("memRefType", Attribute::as_type)?) {
            let places = memory.operands.iter().filter_map(|operand| accesses.get(&operand.value));
            group.memories.extend(places.min().map(|&first| (first, memory)));
        }
    }
    let matched = types.iter().filter_map(|ty| by_type.remove(ty)).map(Group::matched);
    Ok(matched.collect::<Result<Vec<_>>>()?.concat())
}

/// The ops of one memref type.
#[derive(Default)]
struct Group<'t> {
    /// Each `get_global` with its global, in order.
    mentions: Vec<(&'t Operation, &'t Operation)>,
    /// Each with the place of its first access.
    memories: Vec<(Span, &'t Operation)>,
}

impl<'t> Group<'t> {
    fn matched(self) -> Result<Vec<(Span, &'t Attribute)>> {
        let Self { mentions, mut memories } = self;
        let unclear = || {
            mentions[0].0.error("cannot be matched with one of the memories of its type").with_help(
                "CIRCT's conversion does not say which memory is which global: give the `func.func` from before it",
            )
        };
        let is_constant = |global: &Operation| global.attributes.get("constant").is_some();
        let mut written = FxHashSet::default();
        if !mentions.iter().all(|(_, global)| is_constant(global) || written.insert(global.span)) {
            return Err(unclear());
        }
        if written.is_empty() {
            let stores = |memory: &Operation| memory.attributes.get("stCount")?.as_usize();
            memories.retain(|(_, memory)| stores(memory) == Some(0));
        } else if memories.len() != mentions.len() && !memories.is_empty() {
            return Err(unclear());
        }
        memories.sort_by_key(|&(first, _)| first);
        let (mut ahead, mut waiting) = (mentions.iter().peekable(), Vec::<&Operation>::new());
        let mut matched = Vec::new();
        for (first, memory) in memories {
            while let Some(&(_, global)) = ahead.next_if(|(op, _)| op.span < first) {
                if waiting.last().is_some_and(|other| other.span != global.span) {
                    return Err(unclear());
                }
                waiting.push(global);
            }
            let value = waiting.pop().ok_or_else(unclear)?.attributes.get("initial_value");
            matched
                .extend(value.filter(|&v| *v != Attribute::Unit).map(|value| (memory.span, value)));
        }
        Ok(matched)
    }
}
