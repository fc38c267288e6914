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
    /// Whether memories get their contents from `initial`.
    pub has_initial: bool,
    cells: BTreeSet<Cell>,
    source: &'a Source,
    /// The names of the source's files without their folders, safe inside a comment.
    files: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(prefix: String, source: &'a Source) -> Self {
        let harmless =
            |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
        let base_name = |name: &str| {
            let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
            name.chars().take(names::LONGEST).map(harmless).collect()
        };
        Self {
            prefix,
            scope: Scope::default(),
            types: Types::default(),
            units: Vec::new(),
            has_initial: true,
            cells: BTreeSet::new(),
            source,
            files: source.files().map(|(name, _)| base_name(name)).collect(),
        }
    }

    /// A span's file and line, for a comment.
    pub fn place(&self, span: Span) -> (&str, usize) {
        let (file, line) = self.source.file_and_line(span);
        (&self.files[file], line)
    }

    pub fn is_one_file(&self) -> bool {
        self.files.len() == 1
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
        Parts { file: self.files[0].clone(), prefix: self.prefix, types: self.types, units }
    }
}
