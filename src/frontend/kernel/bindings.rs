//! What each value of the source stands for, and how it crosses an edge as a list of integers.

use std::rc::Rc;

use super::layout::{Lanes, Layout};
use super::tag_tables::TAG_WIDTH;
use super::{Result, value_kind};
use crate::base::diagnostic::Span;
use crate::base::types::INDEX_WIDTH;
use crate::kernel::ir::{Action, Builder, MemoryRef, Value, channel_width};
use crate::syntax::Type;

/// An integer, or the memory behind a memref.
#[derive(Clone, Copy)]
pub enum Bound {
    /// An integer, or the tag of a memref that is chosen at run time.
    Value(Value),
    Memory(MemoryRef),
}

#[derive(Clone)]
pub enum Binding {
    /// A scalar, or a plain memref that is the whole of its memory.
    Plain(Bound),
    View(Bound, Rc<View>),
    /// A vector, row by row.
    Lanes(Rc<[Value]>),
}

/// MLIR's memref descriptor. All are `index` values, and most are constants.
#[derive(Clone)]
pub struct View {
    /// The words of the memory ahead of the memref's buffer. Only views whose
    /// type has no offset skip any, such as `memref.view`.
    pub shift: Value,
    pub offset: Value,
    pub sizes: Vec<Value>,
    pub strides: Vec<Value>,
}

impl View {
    /// `open` gives the shift, and then each field that the layout leaves open.
    pub fn new(builder: &mut Builder, layout: &Layout, open: &[Value]) -> Self {
        let mut open = open.iter().copied();
        let mut field = |given: Option<i64>| {
            let passed = if given.is_none() { open.next() } else { None };
            passed.unwrap_or_else(|| builder.integer(INDEX_WIDTH, given.unwrap_or(0)))
        };
        let (shift, offset) = (field(None), field(layout.offset));
        let [sizes, strides] =
            [&layout.sizes, &layout.strides].map(|all| all.iter().map(|&n| field(n)).collect());
        Self { shift, offset, sizes, strides }
    }

    /// The offset, the sizes and the strides.
    pub fn fields(&self) -> impl Iterator<Item = Value> {
        [self.offset].into_iter().chain(self.sizes.iter().chain(&self.strides).copied())
    }

    /// What `new` takes to make this view again.
    pub fn open_fields(&self, layout: &Layout) -> impl Iterator<Item = Value> {
        let fields = self.fields().zip(layout.fields()).filter(|(_, given)| given.is_none());
        [self.shift].into_iter().chain(fields.map(|(value, _)| value))
    }
}

/// The widths of the integers that carry a value of type `ty`. A memref is its tag, and in a file
/// that `has_views` the open fields of its view too.
pub fn scalar_widths(ty: &Type, span: Span, has_views: bool) -> Result<Vec<u32>> {
    Ok(match ty {
        Type::MemRef(_) if has_views => {
            let open = Layout::of(ty, span)?.fields().filter(Option::is_none).count();
            [vec![TAG_WIDTH], vec![INDEX_WIDTH; 1 + open]].concat()
        }
        Type::Vector(_) => {
            Lanes::of(ty, span).map(|lanes| vec![lanes.ty.width(); lanes.count()])?
        }
        _ => vec![channel_width(&value_kind(ty, span)?).unwrap_or(TAG_WIDTH)],
    })
}

/// The number that `value` is, if the builder wrote it as a constant.
pub fn constant_of(builder: &Builder, value: Value) -> Option<i64> {
    match builder.definition(value)? {
        Action::Constant { value, .. } => value.to_signed().try_into().ok(),
        _ => None,
    }
}
