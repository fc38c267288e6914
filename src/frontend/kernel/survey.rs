//! What must be known of a file's memrefs before any function is read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::is_plain;
use crate::syntax::{Operation, Tree, Type, ValueId};

#[derive(Default)]
pub struct Survey {
    /// Whether a memref may be anything but the whole of a plain memory.
    pub has_views: bool,
    /// The buffers of bytes that only `memref.view` uses, always with this type of element.
    pub viewed_as: FxHashMap<ValueId, Type>,
    /// The memrefs that nothing uses but stores of their elements, and one `return`.
    pub only_stored: FxHashSet<ValueId>,
}

impl Survey {
    pub fn of<'t>(tree: &Tree, functions: impl Iterator<Item = &'t Operation>) -> Self {
        let is_memref = |value: ValueId| matches!(tree[value].ty, Type::MemRef(_));
        let mut users = FxHashMap::<ValueId, Vec<&Operation>>::default();
        let mut survey = Self::default();
        for op in
            functions.flat_map(|function| function.descendants().into_iter().chain([function]))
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
