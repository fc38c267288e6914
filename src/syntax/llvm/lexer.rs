//! The tokens of LLVM IR, and a cursor over them.

use super::Result;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::NESTING;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    /// A keyword, a label or a number.
    Word(&'t str),
    /// `%name`, without its sign and its quotes. So are the next two.
    Local(&'t str),
    Global(&'t str),
    /// `!name` or `!0`.
    Meta(&'t str),
    /// With its escapes as written.
    Text(&'t str),
    Mark(char),
    End,
}

impl<'t> Token<'t> {
    pub fn word(self) -> Option<&'t str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

#[derive(Clone)]
pub struct Cursor<'t> {
    text: &'t str,
    token: Token<'t>,
    start: usize,
    end: usize,
    previous_end: usize,
    starts_line: bool,
    /// The levels of types and constants that are open, and the most that there have been.
    depth: usize,
    deepest: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$-+\\".contains(&byte)
}

/// The bytes that a string stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut at) = (Vec::with_capacity(text.len()), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let escaped = text.get(at + 1..at + 3).filter(|_| byte == b'\\');
        let (byte, length) = match escaped.and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => (byte, 3),
            None if text.as_bytes()[at..].starts_with(br"\\") => (byte, 2),
            None => (byte, 1),
        };
        bytes.push(byte);
        at += length;
    }
    bytes
}

pub fn unescaped_text(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text)).into_owned()
}

impl<'t> Cursor<'t> {
    pub fn at(text: &'t str, start: usize) -> Self {
        let mut cursor = Self {
            text,
            token: Token::End,
            start,
            end: start,
            previous_end: start,
            starts_line: true,
            depth: 0,
            deepest: 0,
        };
        cursor.next();
        cursor
    }

    pub fn peek(&self) -> Token<'t> {
        self.token
    }

    pub fn peek_second(&self) -> Token<'t> {
        Self::at(self.text, self.end).token
    }

    /// Where the next token starts.
    pub fn position(&self) -> usize {
        self.start
    }

    /// Whether the next token is on the line of the one before it.
    pub fn line_goes_on(&self) -> bool {
        !self.starts_line && self.token != Token::End
    }

    pub fn next(&mut self) -> Token<'t> {
        let (taken, bytes) = (self.token, self.text.as_bytes());
        let run = |from: usize, goes_on: fn(u8) -> bool| {
            from + bytes[from..].iter().take_while(|&&byte| goes_on(byte)).count()
        };
        let mut at = self.end;
        (self.previous_end, self.starts_line) = (at, false);
        while let Some(&byte @ (b' ' | b'\t' | b'\r' | b'\n' | b';')) = bytes.get(at) {
            self.starts_line |= byte == b'\n';
            at = if byte == b';' { run(at, |byte| byte != b'\n') } else { at + 1 };
        }
        let name = |from: usize| match bytes.get(from) {
            Some(b'"') => {
                let end = run(from + 1, |byte| byte != b'"');
                (&self.text[from + 1..end], bytes.len().min(end + 1))
            }
            _ => {
                let end = run(from, is_word_byte);
                (&self.text[from..end], end)
            }
        };
        let token = |make: fn(&'t str) -> Token<'t>, (text, end)| (make(text), end);
        (self.token, self.end) = match self.text[at..].chars().next() {
            None => (Token::End, at),
            Some('"') => token(Token::Text, name(at)),
            Some('%') => token(Token::Local, name(at + 1)),
            Some('@') => token(Token::Global, name(at + 1)),
            Some('!') if bytes.get(at + 1).copied().is_some_and(is_word_byte) => {
                token(Token::Meta, name(at + 1))
            }
            Some(_) if is_word_byte(bytes[at]) => token(Token::Word, name(at)),
            Some(mark) => (Token::Mark(mark), at + mark.len_utf8()),
        };
        self.start = at;
        taken
    }

    /// Goes to the first token of the next line, without reading the rest of this one.
    pub fn skip_line(&mut self) {
        self.end = self.text[self.start..].find('\n').map_or(self.text.len(), |n| self.start + n);
        self.next();
    }

    /// Takes one token, and all up to its partner if it is an opening bracket.
    pub fn skip_group(&mut self) -> Result<()> {
        let (start, mut depth) = (self.start, 0usize);
        loop {
            match self.next() {
                Token::Mark('(' | '[' | '{') => depth += 1,
                Token::Mark(')' | ']' | '}') => depth = depth.saturating_sub(1),
                Token::End => {
                    let span = Span { start: start as u32, end: start as u32 + 1 };
                    return Err(Diagnostic::error(span, "the file ends before this is closed"));
                }
                _ => {}
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    pub fn eat(&mut self, token: Token<'_>) -> bool {
        let found = self.token == token;
        if found {
            self.next();
        }
        found
    }

    pub fn eat_mark(&mut self, mark: char) -> bool {
        self.eat(Token::Mark(mark))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.eat(Token::Word(word))
    }

    pub fn mark(&mut self, mark: char) -> Result<()> {
        self.eat_mark(mark).then_some(()).ok_or_else(|| self.expected(&format!("`{mark}`")))
    }

    pub fn word(&mut self, word: &str) -> Result<()> {
        self.eat_word(word).then_some(()).ok_or_else(|| self.expected(&format!("`{word}`")))
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(Token<'t>) -> Option<T>) -> Result<T> {
        let value = read(self.token).ok_or_else(|| self.expected(what))?;
        self.next();
        Ok(value)
    }

    /// Takes the next token if it is a word that `read` makes something of.
    pub fn take_word<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.take(what, |token| read(token.word()?))
    }

    pub fn number(&mut self) -> Result<u64> {
        self.take_word("a number", |word| word.parse().ok())
    }

    /// Items between commas, up to and with `closing`.
    pub fn list<T>(
        &mut self,
        closing: char,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_mark(closing) {
            if !items.is_empty() {
                self.mark(',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Runs `read` elsewhere in the text, as deeply nested as here. Also gives the levels it took.
    pub fn detour<T>(
        &self,
        start: usize,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, usize)> {
        let mut there =
            Self { depth: self.depth, deepest: self.depth, ..Self::at(self.text, start) };
        let value = read(&mut there)?;
        Ok((value, there.deepest - self.depth))
    }

    /// Notes that what comes next takes so many levels, if the limit allows them.
    pub fn reach(&mut self, levels: usize) -> Result<()> {
        if self.depth + levels > NESTING {
            return Err(self.error(format!("types or constants nest more than {NESTING} deep")));
        }
        self.deepest = self.deepest.max(self.depth + levels);
        Ok(())
    }

    /// Runs `read` one level deeper, which bounds the recursion.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// From `start` to the end of the last token that was taken.
    pub fn span_from(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.previous_end.max(start) as u32 }
    }

    /// At the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Span { start: self.start as u32, end: self.end as u32 }, message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        match self.token {
            Token::End => self.error(format!("expected {what}, but the file ends")),
            _ => {
                let found = excerpt(&self.text[self.start..self.end]);
                self.error(format!("expected {what}, not `{found}`"))
            }
        }
    }
}
