//! Which globals are views of one buffer, and the memory that holds a buffer or an array of them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::buffers;
use super::layout::{Layout, Unit};
use super::memory::{Address, Pointer};
use super::symbols::global_type;
use crate::base::count;
use crate::base::types::MemoryType;
use crate::frontend::shaders::Result;
use crate::frontend::shaders::storage::{BUFFER_WORDS, WORD, unsized_buffer};
use crate::kernel::ir::MemoryRef;
use crate::syntax::spirv::{Shape, SpirvType};
use crate::syntax::{Attribute, Operation, Type};

/// A global or an argument that sees a buffer as a `ty`.
#[derive(Clone, Copy)]
pub struct View<'t> {
    pub op: &'t Operation,
    pub ty: &'t Type,
}

impl<'t> View<'t> {
    /// For an array of blocks, such as `buffer B { ... } b[2][3]`: its lengths, with 0 for an open
    /// one, and the block. For any other type, no lengths and the type itself.
    fn block(self) -> (Vec<u64>, &'t Type) {
        let (mut lengths, mut ty) = (Vec::new(), self.ty);
        // An array with a stride is data within one buffer.
        while let Shape::Array { element, length, stride: None | Some(0) } = ty.shape() {
            lengths.push(length.unwrap_or(0));
            ty = element;
        }
        if matches!(ty.shape(), Shape::Struct(_)) { (lengths, ty) } else { (Vec::new(), self.ty) }
    }

    /// Before SPIR-V 1.3, a decoration on the block tells a storage buffer from a uniform one.
    fn is_uniform(self) -> Result<bool> {
        let is_storage = matches!(self.block().1, Type::Spirv(ty)
            if matches!(&**ty, SpirvType::Struct { decorations, .. }
                if decorations.iter().any(|decoration| &**decoration == "BufferBlock")));
        Ok(global_type(self.op)?.1.starts_with("Uniform") && !is_storage)
    }
}

/// The globals by the buffer that they are bound to, in order. OpenGL and HLSL number uniform
/// buffers apart from storage buffers, so the two kinds never meet.
pub fn group<'t>(globals: impl Iterator<Item = View<'t>>) -> Result<Vec<Vec<View<'t>>>> {
    let (mut groups, mut positions) = (Vec::new(), FxHashMap::default());
    for view in globals {
        let number = |name| view.op.optional(name, Attribute::as_i64);
        let (set, kind) = (number("descriptor_set")?.unwrap_or(0), view.is_uniform()?);
        let position = match number("binding")? {
            Some(binding) => *positions.entry((set, binding, kind)).or_insert(groups.len()),
            None => groups.len(),
        };
        groups.resize(groups.len().max(position + 1), Vec::new());
        groups[position].push(view);
    }
    Ok(groups)
}

/// The parameter at `position` as the memory behind these views, and a pointer for each of them.
/// The buffers of an array lie one after another. `words` is what `--size` says of each.
pub fn declare(
    views: &[View<'_>],
    position: usize,
    words: Option<u64>,
) -> Result<(MemoryType, Vec<Pointer>)> {
    let blocks = views
        .iter()
        .map(|view| Layout::of(view.block().1, Unit::Bytes).map_err(|why| view.op.error(why)));
    let blocks = blocks.collect::<Result<Vec<_>>>()?;
    let buffer = memory_for(views, &blocks, words)?;
    if let Some(words) = words.filter(|&words| words != buffer.size()) {
        let has = count(buffer.size() as usize, "word");
        return Err(views[0]
            .op
            .error(format!("has a buffer of {has}, which --size cannot change to {words}")));
    }
    let mut layouts = Vec::new();
    for (view, mut layout) in views.iter().zip(blocks) {
        let (lengths, _) = view.block();
        if !lengths.is_empty() && (layout.has_runtime_array || views.len() > 1) {
            if layout.has_runtime_array && lengths.contains(&0) {
                let error = view.op.error("is an array of open length, of buffers of open size");
                return Err(
                    error.with_help("give the array a length, as in `buffer B { int v[]; } b[4]`")
                );
            }
            layout = layout.padded(4 * buffer.size());
        }
        for length in lengths.into_iter().rev() {
            layout = Layout::array(layout, length, None, Unit::Bytes)
                .map_err(|why| view.op.error(why))?;
        }
        layouts.push(layout);
    }
    let mut memory = memory_for(views, &layouts, words)?;
    memory.open |= buffer.open;
    let address =
        Address::Buffer(buffers::BufferAddress::start(MemoryRef::Param(position), memory.size()));
    let pointers = layouts.into_iter().map(|layout| Pointer { layout, address: address.clone() });
    Ok((memory, pointers.collect()))
}

/// The smallest memory that holds each of the layouts. A stated size goes before an open one.
fn memory_for(
    views: &[View<'_>],
    layouts: &[Rc<Layout>],
    words: Option<u64>,
) -> Result<MemoryType> {
    let (mut least, mut runtime_sized) = (1, Vec::new());
    for (view, layout) in views.iter().zip(layouts) {
        least = layout.size.div_ceil(4).max(least);
        if least > BUFFER_WORDS {
            return Err(view.op.error(format!("has a buffer of more than {BUFFER_WORDS} words")));
        }
        if layout.has_runtime_array {
            let given = words.map(|words| MemoryType::flat(words.min(BUFFER_WORDS), WORD));
            runtime_sized.push(given.unwrap_or(unsized_buffer(view.op)?));
        }
    }
    let largest = runtime_sized.into_iter().max_by_key(|memory| (!memory.open, memory.size()));
    let mut memory = largest.unwrap_or_else(|| MemoryType::flat(least, WORD));
    memory.shape[0] = memory.shape[0].max(least);
    Ok(memory)
}
