//! The memories that hold the program's objects.

pub mod addresses;
mod colouring;
mod layout;
mod uses;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::layout::{Layout, Shape, keeps_its_column, piece};
pub use self::uses::{Elements, Transfer};
use super::Result;
use super::pointers::{Analysis, Object, ObjectId, Origin};
use super::ports::Memory;
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::{INITIAL_ELEMENTS, MEMORY_BITS};
use crate::base::types::MemoryType;
use crate::frontend::types::check_local_memory;
use crate::kernel::ir::LocalMemory;
use crate::syntax::llvm::Value;

pub struct Storage {
    pub elements: Elements,
    /// By object.
    pub layouts: Vec<Layout>,
    /// Of each local array that lies in the memories of another, that other.
    pub hosts: FxHashMap<ObjectId, ObjectId>,
}

/// The columns that have been built so far.
#[derive(Default)]
pub struct Columns {
    pub memories: Vec<LocalMemory>,
    positions: FxHashMap<(ObjectId, usize), usize>,
    /// The bytes of the globals at the start. Empty for all zeros.
    images: FxHashMap<ObjectId, Vec<u8>>,
    initialized: u64,
}

impl Storage {
    pub fn new(
        analysis: &Analysis<'_>,
        arguments: &[Memory],
        shapes: &FxHashMap<ObjectId, Shape>,
    ) -> Result<Self> {
        let types = || analysis.objects.iter().map(Object::ty);
        let mut elements = Elements(types().map(|ty| ty.map_or(1, uses::element_bytes)).collect());
        arguments.iter().for_each(|memory| elements.0[memory.object.index()] = memory.word.bytes);
        let uses = elements.uses(analysis);
        let mut layouts = Vec::new();
        for (object, uses) in analysis.objects.iter().zip(&uses) {
            let shape = shapes.get(&ObjectId::new(layouts.len()));
            let bytes = object.ty().map_or(0, |ty| ty.bytes);
            if let Some(first) = uses.first() {
                check_usable(object, bytes).map_err(|error| match object.origin {
                    Origin::Undefined => Diagnostic { span: Some(first.span), ..error },
                    _ => error,
                })?;
            }
            layouts.push(Layout::for_uses(bytes.min(MEMORY_BITS), uses, shape));
        }
        for Memory { object, word, ty, .. } in arguments {
            layouts[object.index()] = Layout::of_words(ty.size() * word.bytes, word.bytes);
        }
        let hosts = colouring::colour(analysis, &uses, &layouts);
        Ok(Self { elements, layouts, hosts })
    }
}

fn check_usable(object: &Object, bytes: u64) -> Result<()> {
    let name = excerpt(&object.name);
    let (message, help) = match object.origin {
        Origin::Undefined => (
            format!("`{name}` is used, but this file does not define it"),
            "define it here, or `#include` the file that does",
        ),
        _ if bytes > MEMORY_BITS / 8 => (
            format!(
                "`{name}` has more than {MEMORY_BITS} bits, the most for a memory in the design"
            ),
            "pass it as an argument",
        ),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(object.span, message).with_help(help))
}

impl Columns {
    /// The position among the local memories of a column of an object inside the design.
    pub fn memory(
        &mut self,
        analysis: &Analysis<'_>,
        (id, layout): (ObjectId, &Layout),
        column: usize,
    ) -> Result<usize> {
        if let Some(&known) = self.positions.get(&(id, column)) {
            return Ok(known);
        }
        let object = &analysis.objects[id.index()];
        let (start, end) = (layout.cuts[column], layout.cuts[column + 1]);
        let ty = MemoryType::flat(layout.rows(), 8 * (end - start) as u32);
        let ty = MemoryType { shape: layout.lengths.clone().unwrap_or(ty.shape), ..ty };
        check_local_memory(&ty, object.span)?;
        let image = self.image(analysis, id, layout)?;
        let word = |row: u64| {
            let within = |offset: u64| image.len().min((row * layout.row + offset) as usize);
            addresses::little_endian(&image[within(start)..within(end)]).resize(ty.element.width())
        };
        let rows = if image.is_empty() { 0 } else { layout.rows() };
        let mut contents: Arc<[Bits]> = (0..rows).map(word).collect();
        if contents.iter().all(Bits::is_zero) {
            contents = Arc::default();
        }
        self.initialized += contents.len() as u64;
        if self.initialized > INITIAL_ELEMENTS {
            let message = format!("the globals have more than {INITIAL_ELEMENTS} initial values");
            return Err(Diagnostic::error(object.span, message).with_help("pass some as arguments"));
        }
        let name = match layout.cuts.len() {
            2 => object.name.clone(),
            _ => format!("{}_{start}", object.name).into(),
        };
        self.memories.push(LocalMemory { name, span: object.span, ty, contents });
        self.positions.insert((id, column), self.memories.len() - 1);
        Ok(self.memories.len() - 1)
    }

    fn image(&mut self, analysis: &Analysis<'_>, id: ObjectId, layout: &Layout) -> Result<&[u8]> {
        let object = &analysis.objects[id.index()];
        let image = self.images.entry(id).or_default();
        if let Origin::Global(value) = &object.origin
            && !matches!(value.value, Value::Zero)
            && image.is_empty()
        {
            image.resize(layout.bytes as usize, 0);
            addresses::write(analysis, image, value, object.span)?;
        }
        Ok(image)
    }
}
