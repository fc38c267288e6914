//! The pass `selection-to-select`: a selection whose two arms each only store to the same pointer
//! becomes a `spirv.Select` and one store, which in a circuit saves a branch and a memory port.
//!
//! ```text
//! spirv.mlir.selection {
//!   spirv.BranchConditional %c, ^a, ^b
//! ^a: spirv.Store %p, %x; spirv.Branch ^end        %v = spirv.Select %c, %x, %y
//! ^b: spirv.Store %p, %y; spirv.Branch ^end   =>   spirv.Store %p, %v
//! ^end: spirv.mlir.merge
//! }
//! ```

use rustc_hash::FxHashMap;

use crate::syntax::spirv::Shape;
use crate::syntax::{Block, Operand, Operation, Tree, Value, ValueId};

const MERGE_BLOCK: usize = 3;

/// Takes a verified tree. Gives the number of selections that it replaced.
pub fn selection_to_select(tree: &mut Tree) -> usize {
    rewrite(&mut tree.operations, &mut tree.values)
}

fn rewrite(operations: &mut Vec<Operation>, values: &mut Vec<Value>) -> usize {
    let blocks = operations.iter_mut().flat_map(|op| &mut op.regions).flat_map(|r| &mut r.blocks);
    let mut replaced = blocks.map(|block| rewrite(&mut block.operations, values)).sum();
    if operations.iter().any(|op| &*op.name == "spirv.mlir.selection") {
        for op in std::mem::take(operations) {
            match replacement(&op, values) {
                Some(pair) => {
                    operations.extend(pair);
                    replaced += 1;
                }
                None => operations.push(op),
            }
        }
    }
    replaced
}

fn replacement(selection: &Operation, values: &mut Vec<Value>) -> Option<[Operation; 2]> {
    if &*selection.name != "spirv.mlir.selection" || !selection.results.is_empty() {
        return None;
    }
    let blocks @ [header, _, _, merge] = &selection.regions.first()?.blocks[..] else {
        return None;
    };
    let ([branch], [_]) = (&header.operations[..], &merge.operations[..]) else { return None };
    let (&[condition], &[first, second]) = (&branch.operands[..], &branch.successors[..]) else {
        return None;
    };
    let (if_set, otherwise) = (only_store(&blocks[first])?, only_store(&blocks[second])?);
    let ty = values[if_set.operands[1].value.index()].ty.clone();
    let attributes = |store: &'_ Operation| -> FxHashMap<String, _> {
        store.attributes.iter().map(|(name, value)| (name.to_owned(), value.clone())).collect()
    };
    let matches = &*branch.name == "spirv.BranchConditional"
        && first != second
        && if_set.operands[0].value == otherwise.operands[0].value
        && attributes(if_set) == attributes(otherwise)
        && matches!(ty.shape(), Shape::Integer(_) | Shape::Float(_) | Shape::Vector { .. });
    if !matches {
        return None;
    }

    let (value, span) = (ValueId::new(values.len()), selection.span);
    values.push(Value { name: None, ty, span });
    let mut select = Operation::new("spirv.Select".into(), span);
    select.operands.extend([condition, if_set.operands[1], otherwise.operands[1]]);
    select.results.push(value);
    let mut store = if_set.clone();
    store.operands[1] = Operand { value, span };
    Some([select, store])
}

/// The store of an arm that does nothing else before it goes to the merge block.
fn only_store(arm: &Block) -> Option<&Operation> {
    let [store, branch] = &arm.operations[..] else { return None };
    let leaves = &*branch.name == "spirv.Branch" && branch.successors == [MERGE_BLOCK];
    (&*store.name == "spirv.Store" && leaves && branch.operands.is_empty()).then_some(store)
}
