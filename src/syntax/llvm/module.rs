//! The outline of a module: its symbols, named types and metadata nodes, each with its position.

use rustc_hash::FxHashMap;

use super::Result;
use super::lexer::{Cursor, Token, unescaped_text};
use super::tree::{Function, Global, NodeId, Place, Symbol};
use super::types::Types;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::NESTING;

pub struct Module<'t> {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub(super) text: &'t str,
    pub(super) types: Types<'t>,
    /// By the name as it is written.
    symbols: FxHashMap<&'t str, Symbol>,
    aliases: FxHashMap<&'t str, Referent<'t>>,
    /// Where each metadata node is spelled out.
    pub(super) nodes: FxHashMap<NodeId, usize>,
}

/// What an `@name` stands for.
#[derive(Clone, Copy)]
pub(super) enum Referent<'t> {
    Symbol(Symbol),
    /// The same as this other name.
    Alias(&'t str),
    /// An alias of an address that is computed from another name.
    Interior,
    /// A function that a resolver chooses when the program is loaded.
    Ifunc,
}

/// What stands between an instruction or a header and the end of its line.
#[derive(Default)]
pub(super) struct Trailer {
    pub alignment: Option<u64>,
    pub debug: Option<NodeId>,
    pub loop_node: Option<NodeId>,
}

pub fn parse(text: &str) -> Result<Module<'_>> {
    let mut module = Module {
        functions: Vec::new(),
        globals: Vec::new(),
        text,
        types: Types::default(),
        symbols: FxHashMap::default(),
        aliases: FxHashMap::default(),
        nodes: FxHashMap::default(),
    };
    let mut cursor = Cursor::at(text, 0);
    cursor.eat_mark('\u{feff}');
    loop {
        match cursor.peek() {
            Token::End => break,
            Token::Word("define" | "declare") => module.function(&mut cursor)?,
            Token::Global(name) => module.global(name, &mut cursor)?,
            Token::Local(name) => {
                cursor.next();
                cursor.mark('=').and_then(|()| cursor.word("type"))?;
                module.types.definitions.insert(name, cursor.position());
                trailer(&mut cursor)?;
            }
            Token::Meta(name) => {
                cursor.next();
                cursor.mark('=')?;
                module.nodes.extend(name.parse().ok().map(|id: NodeId| (id, cursor.position())));
                cursor.skip_line();
            }
            Token::Word("target") if cursor.peek_second() == Token::Word("datalayout") => {
                cursor.next();
                cursor.next();
                cursor.mark('=')?;
                module.types.read_layout(&mut cursor)?;
            }
            Token::Word(word) if is_ignored(word) => cursor.skip_line(),
            _ => return Err(cursor.expected("a function, a global or another part of LLVM IR")),
        }
    }
    Ok(module)
}

/// Whether a line that starts with this word says nothing about what the program computes.
fn is_ignored(word: &str) -> bool {
    let is_comdat = word.starts_with('$');
    is_comdat || matches!(word, "target" | "source_filename" | "attributes" | "module")
}

/// Reads to the end of the line, or to the brace that closes a function on it.
pub(super) fn trailer(cursor: &mut Cursor<'_>) -> Result<Trailer> {
    read_trailer(cursor, '}')
}

fn read_trailer(cursor: &mut Cursor<'_>, stop: char) -> Result<Trailer> {
    let mut found = Trailer::default();
    while cursor.line_goes_on() && cursor.peek() != Token::Mark(stop) {
        let key = cursor.peek();
        cursor.skip_group()?;
        match (key, cursor.peek()) {
            (Token::Word("align"), Token::Word(bytes)) => found.alignment = bytes.parse().ok(),
            (Token::Meta("dbg"), Token::Meta(id)) => found.debug = id.parse().ok(),
            (Token::Meta("llvm.loop"), Token::Meta(id)) => found.loop_node = id.parse().ok(),
            _ => {}
        }
    }
    Ok(found)
}

/// Reads what follows a function's parameters, up to its body.
pub(super) fn header_trailer(cursor: &mut Cursor<'_>) -> Result<Trailer> {
    read_trailer(cursor, '{')
}

impl<'t> Module<'t> {
    /// The function or global with this name in the IR.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        let function = self.functions.iter().position(|function| &*function.name == name);
        function.map(Symbol::Function).or_else(|| match self.resolve(name)? {
            Referent::Symbol(symbol) => Some(symbol),
            Referent::Alias(_) | Referent::Interior | Referent::Ifunc => None,
        })
    }

    /// Follows a chain of aliases. It ends in an `Alias` only if that has no target, or is a cycle.
    pub(super) fn resolve(&self, name: &str) -> Option<Referent<'t>> {
        let find = |name: &str| {
            let symbol = || self.symbols.get(name).copied().map(Referent::Symbol);
            self.aliases.get(name).copied().or_else(symbol)
        };
        let next = |referent: &Referent<'t>| {
            if let Referent::Alias(target) = *referent { find(target) } else { None }
        };
        std::iter::successors(find(name), next).take(NESTING).last()
    }

    fn declare(&mut self, name: &'t str, symbol: Symbol, span: Span) -> Result<()> {
        match self.symbols.insert(name, symbol) {
            Some(_) => Err(Diagnostic::error(span, format!("`@{}` comes twice", excerpt(name)))),
            None => Ok(()),
        }
    }

    fn function(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let has_body = cursor.next() == Token::Word("define");
        let start = cursor.position();
        while cursor.line_goes_on() && !matches!(cursor.peek(), Token::Global(_)) {
            cursor.next();
        }
        let at = cursor.position();
        let named = |token| if let Token::Global(name) = token { Some(name) } else { None };
        let name = cursor.take("the function's name", named)?;
        let span = cursor.span_from(at);
        cursor.skip_group()?;
        let debug = header_trailer(cursor)?.debug;
        if has_body {
            cursor.skip_group()?;
        }
        self.declare(name, Symbol::Function(self.functions.len()), span)?;
        let (name, place) = (unescaped_text(name).into(), Place { span, debug });
        self.functions.push(Function { name, place, has_body, start });
        Ok(())
    }

    /// A global variable, an alias or an ifunc.
    fn global(&mut self, name: &'t str, cursor: &mut Cursor<'t>) -> Result<()> {
        let at = cursor.position();
        cursor.next();
        let span = cursor.span_from(at);
        cursor.mark('=')?;
        let (mut is_defined, mut indirect) = (true, None);
        loop {
            match cursor.next() {
                Token::Word("global" | "constant") => break,
                Token::Word("external" | "extern_weak") => is_defined = false,
                Token::Word("getelementptr" | "inttoptr") => indirect = Some(Referent::Interior),
                Token::Word("ifunc") => indirect = Some(Referent::Ifunc),
                Token::Global(target) => {
                    self.aliases.insert(name, indirect.unwrap_or(Referent::Alias(target)));
                    return trailer(cursor).map(drop);
                }
                _ if !cursor.line_goes_on() => return Err(cursor.expected("`global`")),
                _ => {}
            }
        }
        let start = cursor.position();
        let debug = trailer(cursor)?.debug;
        self.declare(name, Symbol::Global(self.globals.len()), span)?;
        let (name, place) = (unescaped_text(name).into(), Place { span, debug });
        self.globals.push(Global { name, place, is_defined, start });
        Ok(())
    }
}
