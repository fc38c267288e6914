//! What the modules of one design share: file-level names, types, cells and the finished text.

use std::collections::BTreeSet;

use super::cell::Cell;
use super::files::{Parts, Unit};
use super::types::Types;
use crate::base::diagnostic::{Source, Span};
use crate::base::types::Type;
use crate::interface::names::{self, Scope};

/// Generated modules, types and instances have a double underscore in their names, and generated
/// wires never do, so only ports can clash with them. `scope` therefore holds every port.
pub struct Library<'a> {
    /// The design's name and a double underscore.
    pub prefix: String,
    pub scope: Scope,
    pub types: Types,
    pub units: Vec<Unit>,
    cells: BTreeSet<Cell>,
    source: &'a Source,
    /// The source's name without its folder, safe inside a comment.
    pub file: String,
}

impl<'a> Library<'a> {
    pub fn new(prefix: String, source: &'a Source) -> Self {
        let base_name = source.name().rsplit(['/', '\\']).next().unwrap_or_default();
        let harmless =
            |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
        Self {
            prefix,
            scope: Scope::default(),
            types: Types::default(),
            units: Vec::new(),
            cells: BTreeSet::new(),
            source,
            file: base_name.chars().take(names::LONGEST).map(harmless).collect(),
        }
    }

    pub fn line(&self, span: Span) -> usize {
        self.source.line(span)
    }

    /// A new module's name. `kind` keeps it apart from the cells, whose names are fixed.
    pub fn module_name(&mut self, subject: &str, kind: &str) -> String {
        self.scope.fresh_spelled(format!("{}{}_{kind}", self.prefix, names::spell(subject)))
    }

    pub fn define_type(&mut self, ty: &Type, user: &str) {
        let Self { prefix, scope, types, .. } = self;
        types.define(ty, user, &mut |user| {
            let free = |scope: &mut Scope, stem: &str| scope.claim(&format!("{stem}_t"));
            scope.first_variant(format!("{prefix}{}", names::spell(user)), free) + "_t"
        });
    }

    pub fn use_cell(&mut self, cell: Cell) {
        if !self.cells.contains(&cell) {
            self.cells.extend(std::iter::successors(Some(cell), |cell| cell.part()));
        }
    }

    /// The cells in use, then the other modules in the order in which they were finished.
    pub fn finish(self) -> Parts {
        let cells = self.cells.iter().map(|cell| Unit {
            name: format!("{}{}", self.prefix, cell.name()),
            text: cell.definition(&self.prefix).into(),
        });
        let units = cells.chain(self.units).collect();
        Parts { file: self.file, prefix: self.prefix, types: self.types, units }
    }
}
