//! What the source calls the things that the circuit knows by other names, or not at all.

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::base::diagnostic::{Source, Span, excerpt};
use crate::compile::Circuit;
use crate::frontend::{Definition, definitions};
use crate::graph::input_name;

pub struct Names<'c> {
    source: &'c Source,
    pub definitions: Vec<Definition>,
    /// The name of the argument behind each numbered port of the top.
    arguments: FxHashMap<Name, Name>,
}

impl<'c> Names<'c> {
    pub fn of(circuit: &'c Circuit) -> Self {
        let (source, top) = (&circuit.source, &circuit.design.functions[circuit.top]);
        let definitions = definitions(source);
        let own = definitions.iter().filter(|definition| definition.name == top.name);
        let named = own.flat_map(|definition| definition.arguments.iter().enumerate());
        let arguments = named.filter_map(|(at, name)| Some((input_name(at), name.clone()?)));
        let arguments = arguments.filter(|(port, name)| port != name).collect();
        Self { source, definitions, arguments }
    }

    /// Of a numbered port, or of one of its banks: `a_bank1` for `in0_bank1`.
    pub fn argument(&self, port: &str) -> Option<String> {
        let (stem, suffix) = port.split_at(port.find('_').unwrap_or(port.len()));
        self.arguments.get(stem).map(|name| excerpt(name) + suffix)
    }

    /// A memory, as the source has it.
    pub fn memory(&self, name: &str) -> String {
        self.argument(name).unwrap_or_else(|| excerpt(name))
    }

    /// The position among the definitions of the function whose text holds `span`.
    pub fn function_at(&self, span: Span) -> Option<usize> {
        let file = |span: Span| self.source.file_and_line(span).0;
        let begun = self.definitions.partition_point(|own| own.span.start <= span.start);
        begun.checked_sub(1).filter(|&last| file(self.definitions[last].span) == file(span))
    }

    pub fn function_name(&self, function: Option<usize>) -> Option<String> {
        function.map(|at| excerpt(&self.definitions[at].name))
    }

    /// The op at `span` as MLIR source spells it, such as `arith.muli`, if that is not just `op`.
    pub fn written(&self, span: Span, op: &str) -> Option<String> {
        let text = self.source.spelling(span).trim_matches('"');
        let is_op = !self.source.is_llvm() && text.starts_with(char::is_alphabetic);
        (is_op && text != op).then(|| excerpt(text))
    }
}
