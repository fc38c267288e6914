//! What must be known of a file's memrefs before any function is read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::is_plain;
use crate::base::Name;
use crate::frontend::reach;
use crate::syntax::{Attribute, Operation, Tree, Type, ValueId};

#[derive(Default)]
pub struct Survey {
    /// Whether a memref may be anything but the whole of a plain memory.
    pub has_views: bool,
    /// Whether a scalar may take several words of its memory, as through a `memref.view` of bytes.
    pub has_views_of_bytes: bool,
    /// The buffers of bytes that only `memref.view` uses, always with this type of element.
    pub viewed_as: FxHashMap<ValueId, Type>,
    /// The memrefs that nothing uses but stores of their elements, and one `return`.
    pub only_stored: FxHashSet<ValueId>,
    /// The functions whose arguments may be the sizes of an allocation, which only a caller can bound.
    pub sized_by_callers: FxHashSet<Name>,
}

impl Survey {
    pub fn of(tree: &Tree, functions: &[&Operation]) -> Self {
        let is_memref = |value: ValueId| matches!(tree[value].ty, Type::MemRef(_));
        let mut users = FxHashMap::<ValueId, Vec<&Operation>>::default();
        let mut survey = Self { sized_by_callers: sized_by_callers(functions), ..Self::default() };
        for op in functions
            .iter()
            .flat_map(|&function| function.descendants().into_iter().chain([function]))
        {
            let blocks = op.regions.iter().flat_map(|region| &region.blocks);
            let mut defined = op.results.iter().chain(blocks.flat_map(|block| &block.arguments));
            survey.has_views |= defined
                .any(|&value| is_memref(value) && !is_plain(&tree[value].ty))
                || &*op.name == "polygeist.subindex"
                || op.dialect() == "memref"
                    && matches!(
                        op.mnemonic(),
                        "subview"
                            | "view"
                            | "reinterpret_cast"
                            | "transpose"
                            | "extract_strided_metadata"
                            | "extract_aligned_pointer_as_index"
                    );
            survey.has_views_of_bytes |= &*op.name == "memref.view";
            for operand in op.operands.iter().filter(|operand| is_memref(operand.value)) {
                users.entry(operand.value).or_default().push(op);
            }
        }
        for (memref, users) in users {
            let stores =
                users.iter().filter(|op| matches!(&*op.name, "memref.store" | "affine.store"));
            if stores.count() + 1 == users.len() {
                survey.only_stored.insert(memref);
            }
            let mut elements = users.iter().filter(|op| op.mnemonic() != "dealloc").map(|op| {
                let result = op.results.first().filter(|_| &*op.name == "memref.view")?;
                Some(&tree[*result].ty.as_shaped()?.element)
            });
            if let Some(Some(first)) = elements.next()
                && elements.all(|element| element == Some(first))
            {
                survey.viewed_as.insert(memref, first.clone());
            }
        }
        survey
    }
}

fn sized_by_callers(functions: &[&Operation]) -> FxHashSet<Name> {
    let (mut callers, mut pending) = (FxHashMap::<&Name, Vec<&Name>>::default(), Vec::new());
    for function in functions {
        let name = reach::symbol(function);
        let ty = function.attributes.get("function_type").and_then(Attribute::as_function_type);
        let is_size = |ty: &Type| matches!(ty, Type::Index | Type::Integer(..));
        let Some(name) = name.filter(|_| ty.is_some_and(|ty| ty.inputs.iter().any(is_size))) else {
            continue;
        };
        for op in function.descendants() {
            match (&*op.name, op.attributes.get("callee").and_then(Attribute::as_symbol)) {
                ("memref.alloc" | "memref.alloca", _) if !op.operands.is_empty() => {
                    pending.push(name)
                }
                (_, Some(callee)) => callers.entry(callee).or_default().push(name),
                _ => {}
            }
        }
    }
    let mut found = FxHashSet::default();
    while let Some(name) = pending.pop() {
        found.insert(name.clone());
        pending.extend(callers.remove(name).into_iter().flatten());
    }
    found
}
