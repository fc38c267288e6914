//! Punctuation, keywords, lists and places.

use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits;

pub(super) fn continues_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

impl<'a> Parser<'a> {
    /// The text from the next token on.
    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    /// Takes a token of `length` bytes, and skips the space and comments after it.
    pub fn advance(&mut self, length: usize) -> &'a str {
        let token = &self.rest()[..length];
        self.position += length;
        self.previous_end = self.position;
        // A long name weighs more, so that aliases cannot multiply it without bound.
        self.extent.parts += length / 32;
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\n' | b'\r') => self.position += 1,
                Some(b'/') if self.at("//") => {
                    self.position += self.rest().find(['\n', '\r']).unwrap_or(self.rest().len());
                }
                _ => return token,
            }
        }
    }

    /// How many bytes, after the next `skip`, pass `test`.
    pub(super) fn run_length(&self, skip: usize, test: impl Fn(u8) -> bool) -> usize {
        self.text.as_bytes()[self.position + skip..].iter().take_while(|&&byte| test(byte)).count()
    }

    /// The place of the next character.
    pub fn span(&self) -> Span {
        let length = self.rest().chars().next().map_or(0, char::len_utf8);
        Span { start: self.position as u32, end: (self.position + length) as u32 }
    }

    /// From `start` to the end of the last token taken.
    pub fn span_from(&self, start: Span) -> Span {
        Span { start: start.start, end: start.start.max(self.previous_end as u32) }
    }

    pub fn source(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// Whether no line break lies between the last token and the next.
    pub fn on_same_line(&self) -> bool {
        self.peek().is_some() && !self.text[self.previous_end..self.position].contains('\n')
    }

    /// The error "expected `what`, found ...". Where a line ends too early, it shows that line too.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let (error, end) = (self.unexpected(what), self.previous_end as u32);
        match self.on_same_line() || self.peek().is_none() {
            true => error,
            false => error.with_label(Span { start: end, end }, "it may be missing here"),
        }
    }

    pub(super) fn unexpected(&self, what: &str) -> Diagnostic {
        if self.peek().is_none() {
            let end = self.previous_end as u32;
            let message = format!("expected {what}, but the file ends");
            return Diagnostic::error(Span { start: end, end }, message);
        }
        let mut span = self.span();
        if self.peek().is_some_and(|byte| continues_word(byte) || b"%^@#!".contains(&byte)) {
            span.end += self.run_length(1, continues_word) as u32;
        }
        let message = format!("expected {what}, found `{}`", excerpt(self.source(span)));
        Diagnostic::error(span, message)
    }

    pub fn at(&self, punctuation: &str) -> bool {
        self.text.as_bytes()[self.position..].starts_with(punctuation.as_bytes())
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        self.at(punctuation) && !self.advance(punctuation.len()).is_empty()
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{punctuation}`"))) }
    }

    /// The bare word that comes next, dots included.
    pub fn peek_keyword(&self) -> Option<&'a str> {
        let starts = self.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        starts.then(|| &self.rest()[..self.run_length(0, continues_word)])
    }

    pub fn keyword(&mut self) -> Result<&'a str> {
        let word = self.peek_keyword().ok_or_else(|| self.expected("a name"))?;
        Ok(self.advance(word.len()))
    }

    pub fn eat_keyword(&mut self, word: &str) -> bool {
        self.at(word) && self.peek_keyword() == Some(word) && self.eat(word)
    }

    pub fn expect_keyword(&mut self, word: &str) -> Result<()> {
        self.one_of(&[word]).map(drop)
    }

    /// Takes one of `words`, bare or quoted, and gives its position among them.
    pub fn one_of(&mut self, words: &[&str]) -> Result<usize> {
        let quoted = self.rest().strip_prefix('"').and_then(|rest| rest.split('"').next());
        let found = quoted.or(self.peek_keyword());
        let Some(position) = words.iter().position(|&word| Some(word) == found) else {
            return Err(self.expected(&format!("`{}`", words.join("` or `"))));
        };
        self.name()?;
        Ok(position)
    }

    /// The name after `%`, `^`, `#`, `!` or `@`.
    pub(super) fn sigil_name(&mut self, sigil: &str) -> Result<&'a str> {
        if self.at(sigil) {
            // `%i-1` is one name, but `%0-1` is a difference.
            let numbered = self.rest()[1..].starts_with(|c: char| c.is_ascii_digit());
            let length =
                self.run_length(1, |byte| continues_word(byte) || byte == b'-' && !numbered);
            let arrow = self.rest()[length..].starts_with("->");
            if length > usize::from(arrow) {
                return Ok(&self.advance(1 + length - usize::from(arrow))[1..]);
            }
        }
        Err(self.expected(&format!("a name that starts with `{sigil}`")))
    }

    /// One or more items between commas.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            self.list_entries += 1;
            self.within(self.list_entries, limits::FILE_LIST_ENTRIES, super::LIST_ENTRIES)?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `open`, any number of items between commas, and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// `open`, one item, and `close`.
    pub fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let item = item(self)?;
        self.expect(close)?;
        Ok(item)
    }

    /// Skips from an opening bracket of any kind to the one that closes it.
    pub fn skip_brackets(&mut self) -> Result<()> {
        let start = self.span();
        let mut closers = Vec::new();
        loop {
            match self.peek() {
                None => return Err(Diagnostic::error(start, "this bracket is never closed")),
                Some(b'"') => self.skip_string()?,
                Some(_) if self.eat("->") || self.eat("<=") => {}
                Some(byte) => {
                    match b"([{<".iter().position(|&opener| opener == byte) {
                        Some(kind) => closers.push(b")]}>"[kind]),
                        None => drop(closers.pop_if(|closer| *closer == byte)),
                    }
                    let here = self.span();
                    if closers.len() > limits::NESTING {
                        self.grow(super::Extent { depth: closers.len(), parts: 0 }, here)?;
                    }
                    self.advance(self.source(here).len());
                }
            }
            if closers.is_empty() {
                return Ok(());
            }
        }
    }
}
