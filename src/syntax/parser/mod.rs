//! The parser that the dialects' forms are written against.
//!
//! It reads characters, not tokens, because MLIR's tokens depend on their place (`4x8xi32`,
//! `r<1, <x>>`). It always stands on the start of a token. `at...` looks, `eat...` takes a thing
//! if it is there, and every other method takes it or fails.

mod aliases;
mod attributes;
mod branches;
mod cursor;
mod dense;
mod dialect;
mod function;
mod literals;
mod operations;
mod regions;
mod resources;
mod signatures;
mod size;
mod skipping;
mod types;
mod values;

use rustc_hash::FxHashMap;

pub use self::dialect::Dialect;
pub use self::regions::Argument;
use super::{Attribute, Operation, Tree, Type, Value, ValueId, unsupported};
use crate::base::diagnostic::{Diagnostic, Source, Span};
use crate::base::{Name, limits};

pub type Result<T> = std::result::Result<T, Diagnostic>;

pub struct Parser<'a> {
    dialects: &'static [Dialect],
    text: &'a str,
    position: usize,
    /// Where the last token ended.
    previous_end: usize,
    errors: Vec<Diagnostic>,
    /// Becomes `Tree::unread`.
    unread: Vec<(Span, Vec<Diagnostic>)>,
    resources: resources::Resources,
    resource_bytes: usize,
    operations_read: usize,
    /// Those outside of Handshake functions.
    kernel_operations: usize,
    list_entries: usize,
    values: Vec<Value>,
    scope: values::Scope<'a>,
    labels: regions::Labels<'a>,
    /// The dialect of an op that is written without one.
    default_dialect: &'static str,
    /// The full name for each default dialect and written name, so that ops share it.
    operation_names: FxHashMap<(&'static str, &'a str), Name>,
    type_aliases: FxHashMap<&'a str, (Type, Extent)>,
    attribute_aliases: FxHashMap<&'a str, (Attribute, Extent)>,
    /// The type of an older `spirv.AccessChain` follows from the values of its indices.
    pub spirv_constants: FxHashMap<ValueId, num_bigint::BigInt>,
    depth: usize,
    /// The deepest nesting reached, and the parts of types and attributes read, aliases expanded.
    extent: Extent,
    /// The start of the outermost type that is being read, and the parts before it.
    open_type: Option<(Span, usize)>,
}

/// How large a type or an attribute is with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    parts: usize,
}

pub fn parse(
    source: &Source,
    dialects: &'static [Dialect],
) -> std::result::Result<Tree, Vec<Diagnostic>> {
    unsupported::check_is_mlir_text(source.text())
        .and_then(|()| source.check_readable("the file"))
        .and_then(|()| size::check(source.text()))
        .map_err(|error| vec![error])?;
    let mut parser = Parser::new(source, dialects);
    match parser.file() {
        Ok(operations) if parser.errors.is_empty() => {
            Ok(Tree { operations, values: parser.values, unread: parser.unread })
        }
        // What was skipped may have been cut wrongly, and so have caused the later errors.
        Err(_) if !parser.unread.is_empty() => Err(parser.unread.swap_remove(0).1),
        stopped => Err(parser.errors.into_iter().chain(stopped.err()).collect()),
    }
}

const OPERATIONS: &str = "operations and blocks";
const LIST_ENTRIES: &str = "entries in its lists";

fn too_many(limit: usize, things: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("the file has more than {limit} {things}"))
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source, dialects: &'static [Dialect]) -> Self {
        let mut parser = Self {
            dialects,
            text: source.text(),
            position: source.start(),
            errors: Vec::new(),
            unread: Vec::new(),
            resources: None,
            resource_bytes: 0,
            operations_read: 0,
            kernel_operations: 0,
            list_entries: 0,
            previous_end: 0,
            values: Vec::new(),
            scope: Default::default(),
            labels: Default::default(),
            default_dialect: "func",
            operation_names: Default::default(),
            type_aliases: Default::default(),
            attribute_aliases: Default::default(),
            spirv_constants: Default::default(),
            depth: 0,
            extent: Extent::default(),
            open_type: None,
        };
        parser.advance(0);
        parser.previous_end = parser.position;
        parser
    }

    fn file(&mut self) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        while self.peek().is_some() {
            if self.at("#") || self.at("!") {
                self.alias_definition()?;
            } else if self.at("{-#") {
                self.skip_brackets()?;
            } else {
                operations.push(self.definition()?);
            }
        }
        self.check_all_defined()?;
        match operations.iter().find(|op| !op.successors.is_empty()) {
            Some(op) => Err(op.error("branches outside any function")),
            None => Ok(operations),
        }
    }

    /// Notes an error after which reading can go on, until there are more than would be shown.
    fn report(&mut self, error: Diagnostic) -> Result<()> {
        if self.errors.len() == limits::ERRORS_SHOWN {
            return Err(error);
        }
        self.errors.push(error);
        Ok(())
    }

    /// Counts one more operation or block, if the limits on a file allow it.
    fn count_operation(&mut self) -> Result<()> {
        self.operations_read += 1;
        self.within(self.operations_read, limits::FILE_OPERATIONS, OPERATIONS)?;
        self.kernel_operations += usize::from(self.default_dialect != "handshake");
        let outside = "operations and blocks in its kernels and shaders";
        self.within(self.kernel_operations, limits::KERNEL_OPERATIONS, outside)?;
        self.within(self.values.len(), limits::FILE_VALUES, "values")
    }

    fn within(&self, count: usize, limit: usize, things: &str) -> Result<()> {
        if count <= limit { Ok(()) } else { Err(too_many(limit, things, self.span())) }
    }

    /// Runs `parse` one level deeper. Every recursion goes through here, which bounds the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.grow(Extent { depth: 1, parts: 1 }, self.span())?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Adds to `extent`, if the limits on nesting and on the parts of a type allow it.
    fn grow(&mut self, by: Extent, span: Span) -> Result<()> {
        self.extent.depth = self.extent.depth.max(self.depth + by.depth);
        self.extent.parts = self.extent.parts.saturating_add(by.parts);
        if self.extent.depth > limits::NESTING {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            return Err(Diagnostic::error(span, message));
        }
        match self.open_type {
            Some((start, before)) if self.extent.parts - before > limits::TYPE_PARTS => {
                let message = format!("this type has more than {} parts", limits::TYPE_PARTS);
                Err(Diagnostic::error(start, message))
            }
            _ => Ok(()),
        }
    }
}
