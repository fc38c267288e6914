//! A function's parameters, blocks and instructions.

use super::Result;
use super::lexer::{Cursor, Token, unescaped_text};
use super::module::{Module, header_trailer, trailer};
use super::operands::{Names, Reader, is_operation, skip_flags};
use super::tree::{Block, Body, Cast, Exit, Function, Instruction, Local, LocalId, Op, Place};
use super::types::{Type, starts_type};
use super::variables::Variables;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::KERNEL_OPERATIONS;

struct BodyReader<'m, 't> {
    reader: Reader<'m, 't>,
    labels: Names<'t>,
    /// The type of each local that has been defined.
    defined: Vec<(LocalId, Type)>,
    variables: Variables<'t>,
    /// An entry without a label has the number that follows those of the parameters.
    unlabelled_entry: Option<String>,
}

/// What one line holds: an instruction with its type, the exit of its block, or both.
type Line = (Option<(Type, Op)>, Option<Exit>);

/// Instructions that end a block, and that we do not read.
const UNSUPPORTED_EXITS: [&str; 6] =
    ["indirectbr", "callbr", "resume", "catchswitch", "catchret", "cleanupret"];

impl Module<'_> {
    /// Takes a function that has a body.
    pub fn body(&self, function: &Function) -> Result<Body> {
        let reader = Reader { module: self, locals: Names::default() };
        let (labels, defined, variables, unlabelled_entry) = Default::default();
        let cursor = &mut Cursor::at(self.text, function.start);
        BodyReader { reader, labels, defined, variables, unlabelled_entry }.body(cursor)
    }
}

fn error_at(position: usize, message: String) -> Diagnostic {
    Diagnostic::error(Span { start: position as u32, end: position as u32 + 1 }, message)
}

/// Puts the definitions in the order of their numbers. Each name must have exactly one.
fn by_number<T>(names: &Names<'_>, defined: Vec<(usize, T)>) -> Result<Vec<T>> {
    let fault = |number: usize, what: &str| {
        let (name, position) = names.mentions[number];
        error_at(position, format!("`%{}` is {what}", excerpt(name)))
    };
    let mut slots = Vec::from_iter(names.mentions.iter().map(|_| None));
    for (number, definition) in defined {
        if slots[number].replace(definition).is_some() {
            return Err(fault(number, "defined twice"));
        }
    }
    let filled =
        |(number, slot): (usize, Option<T>)| slot.ok_or_else(|| fault(number, "not defined"));
    slots.into_iter().enumerate().map(filled).collect()
}

impl<'t> BodyReader<'_, 't> {
    fn body(mut self, cursor: &mut Cursor<'t>) -> Result<Body> {
        skip_flags(cursor)?;
        let result = self.reader.ty(cursor)?;
        cursor.next();
        cursor.mark('(')?;
        let listed = cursor.list(')', |cursor| match cursor.eat_word("...") {
            true => Ok(None),
            false => self.reader.argument(cursor).map(Some),
        })?;
        let is_variadic = listed.iter().any(Option::is_none);
        let params = Vec::from_iter(listed.into_iter().flatten());
        for param in &params {
            let unnamed =
                || cursor.error("a parameter before this has no name; write one such as `%0`");
            self.defined
                .push((param.operand.local().ok_or_else(unnamed)?, param.operand.ty.clone()));
        }
        header_trailer(cursor)?;
        cursor.mark('{')?;
        let blocks = self.blocks(cursor)?;
        let defined = self.defined.into_iter().map(|(local, ty)| (local.index(), ty)).collect();
        let names = &self.reader.locals;
        let types = by_number(names, defined)?.into_iter().zip(&names.mentions);
        let mut locals = Vec::from_iter(types.map(|(ty, (name, _))| Local {
            name: unescaped_text(name).into(),
            ty,
            variable: None,
        }));
        for (name, variable) in self.variables.by_preference() {
            if let Some(local) = names.find(name) {
                locals[local].variable.get_or_insert(variable);
            }
        }
        Ok(Body { params, is_variadic, result, locals, blocks })
    }

    fn blocks(&mut self, cursor: &mut Cursor<'t>) -> Result<Vec<Block>> {
        let (mut blocks, mut size) = (Vec::new(), 0);
        while blocks.is_empty() || !cursor.eat_mark('}') {
            let position = cursor.position();
            let label = match (cursor.peek(), cursor.peek_second()) {
                (Token::Word(label) | Token::Text(label), Token::Mark(':')) => {
                    cursor.next();
                    cursor.next();
                    label
                }
                _ if blocks.is_empty() => {
                    let params = self.reader.locals.mentions.iter();
                    let numbered = params.filter(|(name, _)| name.parse::<u32>().is_ok());
                    self.unlabelled_entry = Some(numbered.count().to_string());
                    ""
                }
                _ => return Err(cursor.expected("a label")),
            };
            let number = self.labels.number(label, position);
            blocks.push((number, self.block(&mut size, cursor)?));
        }
        by_number(&self.labels, blocks)
    }

    fn block(&mut self, size: &mut usize, cursor: &mut Cursor<'t>) -> Result<Block> {
        let mut instructions = Vec::new();
        loop {
            if self.variables.eat_record(cursor) {
                continue;
            }
            *size += 1;
            if *size > KERNEL_OPERATIONS {
                let message = format!("the function has more than {KERNEL_OPERATIONS} operations");
                return Err(cursor.error(message));
            }
            let (start, mut result) = (cursor.position(), None);
            if let Token::Local(name) = cursor.peek() {
                result = Some(LocalId::new(self.reader.locals.number(name, start)));
                cursor.next();
                cursor.mark('=')?;
            }
            let is_disjoint = cursor.peek_second() == Token::Word("disjoint");
            let (op, exit) = self.line(cursor)?;
            let (span, found) = (cursor.span_from(start), trailer(cursor)?);
            let place = Place { span, debug: found.debug };
            if let Some((ty, mut op)) = op {
                if let Op::Load { alignment, .. } | Op::Store { alignment, .. } = &mut op {
                    *alignment = found.alignment.filter(|n| n.is_power_of_two()).unwrap_or(1);
                }
                self.defined.extend(result.map(|local| (local, ty.clone())));
                instructions.push(Instruction { result, ty, op, is_disjoint, place });
            }
            if let Some(exit) = exit {
                return Ok(Block { instructions, exit, place, loop_node: found.loop_node });
            }
        }
    }

    fn line(&mut self, cursor: &mut Cursor<'t>) -> Result<Line> {
        let mut opcode = cursor.take("an instruction", Token::word)?;
        if matches!(opcode, "tail" | "musttail" | "notail") {
            opcode = cursor.take("`call`", Token::word)?;
        }
        let exit = match opcode {
            "unreachable" => Exit::Unreachable,
            "ret" if cursor.eat_word("void") => Exit::Return(None),
            "ret" => Exit::Return(Some(self.reader.operand(cursor)?)),
            "br" if cursor.peek() == Token::Word("label") => Exit::Jump(self.label(cursor)?),
            "br" => {
                let condition = self.reader.operand(cursor)?;
                let (taken, otherwise) = (self.next_label(cursor)?, self.next_label(cursor)?);
                Exit::Branch { condition, taken, otherwise }
            }
            "switch" => self.switch(cursor)?,
            "invoke" => {
                let call = self.call(cursor)?;
                while !cursor.eat_word("to") {
                    cursor.skip_group()?;
                }
                return Ok((Some(call), Some(Exit::Jump(self.label(cursor)?))));
            }
            _ => {
                let ends = UNSUPPORTED_EXITS.contains(&opcode);
                return Ok((Some(self.op(opcode, cursor)?), ends.then_some(Exit::Unreachable)));
            }
        };
        Ok((None, Some(exit)))
    }

    fn block_name(&mut self, cursor: &mut Cursor<'t>) -> Result<usize> {
        let position = cursor.position();
        let named = |token| if let Token::Local(name) = token { Some(name) } else { None };
        let name = cursor.take("a block", named)?;
        let is_entry = self.unlabelled_entry.as_deref() == Some(name);
        Ok(if is_entry { 0 } else { self.labels.number(name, position) })
    }

    fn label(&mut self, cursor: &mut Cursor<'t>) -> Result<usize> {
        cursor.word("label")?;
        self.block_name(cursor)
    }

    fn next_label(&mut self, cursor: &mut Cursor<'t>) -> Result<usize> {
        cursor.mark(',')?;
        self.label(cursor)
    }

    fn switch(&mut self, cursor: &mut Cursor<'t>) -> Result<Exit> {
        let selector = self.reader.operand(cursor)?;
        let (default, mut cases) = (self.next_label(cursor)?, Vec::new());
        cursor.mark('[')?;
        while !cursor.eat_mark(']') {
            let value = self.reader.operand(cursor)?.number();
            let value = value.ok_or_else(|| cursor.error("the case before this is no number"))?;
            cases.push((value, self.next_label(cursor)?));
        }
        Ok(Exit::Switch { selector, cases, default })
    }

    fn op(&mut self, opcode: &'t str, cursor: &mut Cursor<'t>) -> Result<(Type, Op)> {
        let reader = &mut self.reader;
        let mut first =
            |cursor: &mut Cursor<'t>| skip_flags(cursor).and_then(|()| reader.operand(cursor));
        Ok(match opcode {
            _ if is_operation(opcode) => return reader.operation(opcode, false, cursor),
            "call" => return self.call(cursor),
            "phi" => return self.phi(cursor),
            "freeze" => {
                first(cursor).map(|only| (only.ty.clone(), Op::Cast(Cast::Resize, only)))?
            }
            "alloca" => {
                let ty = skip_flags(cursor).and_then(|()| reader.ty(cursor))?;
                let counts = cursor.peek() == Token::Mark(',') && starts_type(cursor.peek_second());
                let count = counts.then(|| reader.next_operand(cursor)).transpose()?;
                (Type::POINTER, Op::Alloca { ty, count })
            }
            "load" => {
                let ty = skip_flags(cursor).and_then(|()| reader.ty(cursor))?;
                (ty, Op::Load { pointer: reader.next_operand(cursor)?, alignment: 1 })
            }
            "store" => {
                let (value, pointer) = (first(cursor)?, reader.next_operand(cursor)?);
                (Type::VOID, Op::Store { value, pointer, alignment: 1 })
            }
            "extractvalue" => {
                let whole = first(cursor)?;
                let (ty, low) = path(&whole.ty, cursor)?;
                (ty, Op::ExtractValue { whole, low })
            }
            "insertvalue" => {
                let (whole, part) = (first(cursor)?, reader.next_operand(cursor)?);
                let (_, low) = path(&whole.ty, cursor)?;
                (whole.ty.clone(), Op::InsertValue { whole, part, low })
            }
            "extractelement" => {
                let (vector, index) = (first(cursor)?, reader.next_operand(cursor)?);
                (vector.ty.lanes().0.clone(), Op::ExtractElement { vector, index })
            }
            "insertelement" | "shufflevector" => {
                let first = first(cursor)?;
                let (second, third) = (reader.next_operand(cursor)?, reader.next_operand(cursor)?);
                if opcode == "insertelement" {
                    let ty = first.ty.clone();
                    (ty, Op::InsertElement { vector: first, element: second, index: third })
                } else {
                    let ty = third.ty.with_lanes_of(first.ty.lanes().0.clone());
                    (ty, Op::Shuffle { first, second, mask: third })
                }
            }
            _ => (Type::VOID, Op::Unsupported(opcode.into())),
        })
    }

    fn phi(&mut self, cursor: &mut Cursor<'t>) -> Result<(Type, Op)> {
        let ty = skip_flags(cursor).and_then(|()| self.reader.ty(cursor))?;
        let mut incoming = Vec::new();
        loop {
            cursor.mark('[')?;
            let value = self.reader.value(ty.clone(), cursor)?;
            cursor.mark(',')?;
            incoming.push((value, self.block_name(cursor)?));
            cursor.mark(']')?;
            if cursor.peek_second() != Token::Mark('[') || !cursor.eat_mark(',') {
                return Ok((ty, Op::Phi(incoming)));
            }
        }
    }

    fn call(&mut self, cursor: &mut Cursor<'t>) -> Result<(Type, Op)> {
        skip_flags(cursor)?;
        let ty = self.reader.ty(cursor)?;
        if cursor.peek() == Token::Mark('(') {
            cursor.skip_group()?;
        }
        if cursor.eat_word("asm") {
            return Ok((ty, Op::Unsupported("asm".into())));
        }
        let callee = self.reader.value(Type::POINTER, cursor)?;
        cursor.mark('(')?;
        let arguments = cursor.list(')', |cursor| self.reader.argument(cursor))?;
        Ok((ty, Op::Call { callee, arguments }))
    }
}

/// Reads the indices of `extractvalue`, and gives the part's type and its lowest bit.
fn path(whole: &Type, cursor: &mut Cursor<'_>) -> Result<(Type, u64)> {
    let (mut ty, mut low) = (whole, 0u64);
    while cursor.peek() == Token::Mark(',') && matches!(cursor.peek_second(), Token::Word(_)) {
        cursor.next();
        let (part, at) =
            cursor.take_word("the index of a member", |word| ty.part(word.parse().ok()?))?;
        (ty, low) = (part, low.saturating_add(at));
    }
    Ok((ty.clone(), low))
}
