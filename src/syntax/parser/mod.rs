//! The parser that the dialects' forms are written against.
//!
//! It reads characters, not tokens, because MLIR's tokens depend on their place (`4x8xi32`,
//! `r<1, <x>>`). It always stands on the start of a token. `at...` looks, `eat...` takes a thing
//! if it is there, and every other method takes it or fails.

mod attributes;
mod cursor;
mod function;
mod literals;
mod operations;
mod regions;
mod types;
mod values;

use rustc_hash::FxHashMap;

pub use self::regions::Argument;
use super::{Attribute, Tree, Type, Value};
use crate::base::diagnostic::{Diagnostic, Source, Span, excerpt};
use crate::base::{Name, limits};

pub type Result<T> = std::result::Result<T, Diagnostic>;

pub struct Parser<'a> {
    text: &'a str,
    position: usize,
    /// Where the last token ended.
    previous_end: usize,
    values: Vec<Value>,
    scope: values::Scope<'a>,
    labels: regions::Labels<'a>,
    /// The dialect of an op that is written without one.
    default_dialect: &'static str,
    operation_names: FxHashMap<(&'static str, &'a str), Name>,
    type_aliases: FxHashMap<&'a str, (Type, Extent)>,
    attribute_aliases: FxHashMap<&'a str, (Attribute, Extent)>,
    depth: usize,
    /// The deepest nesting reached, and the parts of types and attributes read, aliases expanded.
    extent: Extent,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    parts: usize,
}

pub fn parse(source: &Source) -> Result<Tree> {
    check_is_mlir_text(source.text())?;
    let mut parser = Parser::new(source.text());
    let mut operations = Vec::new();
    while parser.peek().is_some() {
        if parser.at("#") || parser.at("!") {
            parser.alias_definition()?;
        } else if parser.at("{-#") {
            parser.skip_brackets()?;
        } else {
            operations.push(parser.operation()?);
        }
    }
    parser.check_all_defined()?;
    match operations.iter().find(|op| !op.successors.is_empty()) {
        Some(op) => Err(op.error("branches outside any function")),
        None => Ok(Tree { operations, values: parser.values }),
    }
}

fn check_is_mlir_text(text: &str) -> Result<()> {
    if text.len() > limits::FILE_BYTES {
        let message = format!("the file is larger than {} MiB", limits::FILE_BYTES >> 20);
        return Err(Diagnostic::error(None, message));
    }
    Ok(())
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let mut parser = Self {
            text,
            position: 0,
            previous_end: 0,
            values: Vec::new(),
            scope: Default::default(),
            labels: Default::default(),
            default_dialect: "func",
            operation_names: Default::default(),
            type_aliases: Default::default(),
            attribute_aliases: Default::default(),
            depth: 0,
            extent: Extent::default(),
        };
        parser.advance(0);
        parser
    }

    /// Runs `parse` one level deeper. Every recursion goes through here, which bounds the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.grow(Extent { depth: 1, parts: 1 }, self.span())?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn grow(&mut self, by: Extent, span: Span) -> Result<()> {
        self.extent.depth = self.extent.depth.max(self.depth + by.depth);
        self.extent.parts = self.extent.parts.saturating_add(by.parts);
        if self.extent.depth > limits::NESTING {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }

    fn alias_definition(&mut self) -> Result<()> {
        let (start, is_type) = (self.span(), self.at("!"));
        let name = self.sigil_name(if is_type { "!" } else { "#" })?;
        let span = self.span_from(start);
        self.expect("=")?;
        self.extent = Extent::default();
        let repeated = if is_type {
            let ty = self.ty()?;
            self.type_aliases.insert(name, (ty, self.extent)).is_some()
        } else {
            let attribute = self.attribute()?;
            self.attribute_aliases.insert(name, (attribute, self.extent)).is_some()
        };
        if self.extent.parts > limits::ATTRIBUTE_PARTS {
            let message =
                format!("this alias expands to more than {} parts", limits::ATTRIBUTE_PARTS);
            return Err(Diagnostic::error(span, message));
        }
        if repeated {
            let message = format!("the alias `{}` is defined twice", excerpt(self.source(span)));
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }
}
