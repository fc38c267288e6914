//! Where a part of the IR stands in the user's source, and what the source calls it.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Source, Span, excerpt};
use crate::base::limits::NESTING;
use crate::syntax::llvm::{Function, Global, Local, Metadata, Module, Node, NodeId, Place};

pub struct Places<'a> {
    source: &'a Source,
    module: &'a Module<'a>,
    /// The file of each scope that has been asked for.
    files: RefCell<FxHashMap<NodeId, Option<Name>>>,
}

/// An error whose span lies in the IR, fit for the user of a C file, who never saw that text.
pub fn in_source(source: &Source, error: Diagnostic) -> Diagnostic {
    let (Some(translation), Some(span)) = (source.translation(), error.span) else { return error };
    let (before, after) = translation.ir.split_at(span.start as usize);
    let line = before.rsplit('\n').next().into_iter().chain(after.lines().next());
    let line = excerpt(String::from_iter(line).trim());
    let message = format!("clang's output cannot be read: {}, in `{line}`", error.message);
    Diagnostic { span: None, message, ..error }
}

impl<'a> Places<'a> {
    pub fn new(source: &'a Source, module: &'a Module<'a>) -> Self {
        Self { source, module, files: RefCell::default() }
    }

    pub fn in_source(&self, error: Diagnostic) -> Diagnostic {
        in_source(self.source, error)
    }

    /// Code that was inlined from a system header stands at its call. Code that clang made up, or
    /// merged from several lines, has no place.
    pub fn span(&self, place: Place) -> Option<Span> {
        if self.source.translation().is_none() {
            return Some(place.span);
        }
        let node = self.module.node(place.debug?)?;
        self.span_of(self.module.child(&node, "var").unwrap_or(node))
    }

    pub fn definitions(&self) -> Vec<(Name, Span)> {
        if self.source.translation().is_none() {
            let defined = self.module.functions.iter().filter(|function| function.has_body);
            return defined.map(|own| (self.function_name(own), own.place.span)).collect();
        }
        let placed = |node: Node<'a>| Some((node.text("name")?.into(), self.span_of(node)?));
        self.module.distinct_nodes("DISubprogram").filter_map(placed).collect()
    }

    /// The start of the loop that `!llvm.loop` describes.
    pub fn loop_span(&self, node: NodeId) -> Option<Span> {
        self.span_of(self.module.follow(&self.module.node(node)?.fields.get(1)?.1)?)
    }

    fn span_of(&self, node: Node<'a>) -> Option<Span> {
        let callers =
            std::iter::successors(Some(node), |node| self.module.child(node, "inlinedAt"));
        callers.take(NESTING).find_map(|node| {
            let (line, column) = (node.number("line")?, node.number("column").unwrap_or(0));
            self.source.span_at(&self.file(&node)?, line as u32, column as u32)
        })
    }

    fn file(&self, node: &Node<'a>) -> Option<Name> {
        let own = |node: &Node<'a>| Some(self.module.child(node, "file")?.text("filename")?.into());
        own(node).or_else(|| {
            let &Metadata::Reference(scope) = node.field("scope")? else { return None };
            let mut files = self.files.borrow_mut();
            files.entry(scope).or_insert_with(|| own(&self.module.node(scope)?)).clone()
        })
    }

    fn declared_name(&self, node: Option<NodeId>) -> Option<Name> {
        let node = self.module.node(node?)?;
        Some(self.module.child(&node, "var").unwrap_or(node).text("name")?.into())
    }

    pub fn function_name(&self, function: &Function) -> Name {
        self.declared_name(function.place.debug).unwrap_or_else(|| function.name.clone())
    }

    /// clang calls the initial value of a local array `__const.function.array`.
    pub fn global_name(&self, global: &Global) -> Name {
        let own = || global.name.rsplit('.').find(|part| is_word(part)).unwrap_or("table").into();
        self.declared_name(global.place.debug).unwrap_or_else(own)
    }

    /// The variable that it is a value of, else clang's name without the suffixes of its passes.
    pub fn local_name(&self, local: &Local) -> Option<Name> {
        let own = || local.name.split('.').find(|part| is_word(part)).map(Name::from);
        self.declared_name(local.variable).or_else(own)
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}
