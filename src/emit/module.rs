//! Builds the text of one module: ports, declarations and statements.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use askama::Template;

use super::cell::Cell;
use super::expression::{Form, Value, form};
use super::instance::{Instance, Parameters, Pin};
use super::library::{Library, Unit};
use super::types::Declared;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::interface::names::{self, Scope};
use crate::interface::{CLOCK, RESET};

const COLUMNS: usize = 100;

pub struct Module<'a, 's> {
    pub library: &'a mut Library<'s>,
    scope: Scope,
    ports: Vec<String>,
    declarations: String,
    statements: String,
    /// Signals that nothing reads, since the last `section`.
    unread: Vec<String>,
    clock: &'static str,
    reads_clock: bool,
    reads_reset: bool,
}

/// All that comes before a module's statements.
#[derive(Template)]
#[template(path = "module.sv")]
struct Head<'a> {
    about: &'a str,
    name: &'a str,
    ports: &'a [String],
    declarations: &'a str,
}

impl<'a, 's> Module<'a, 's> {
    /// `scope` holds the names of the ports. The clock and the reset come first among them.
    pub fn new(library: &'a mut Library<'s>, scope: Scope) -> Self {
        Self::clocked_by(library, scope, CLOCK, RESET)
    }

    /// With another name for the reset's port, the caller drives a wire named as usual from it.
    pub fn clocked_by(
        library: &'a mut Library<'s>,
        mut scope: Scope,
        clock: &'static str,
        reset: &str,
    ) -> Self {
        [clock, reset, RESET].into_iter().for_each(|name| scope.reserve(name));
        Self {
            library,
            scope,
            ports: [clock, reset].map(|name| format!("input  logic {name}")).into(),
            declarations: String::new(),
            statements: String::new(),
            unread: Vec::new(),
            clock,
            reads_clock: false,
            reads_reset: false,
        }
    }

    pub fn port(&mut self, input: bool, ty: &Declared, name: &str) {
        self.scope.reserve(name);
        // No channel inside may have this port as its valid or its ready.
        let stem = name.strip_suffix("_valid").or(name.strip_suffix("_ready"));
        stem.into_iter().for_each(|stem| self.scope.reserve(stem));
        self.ports.push(format!("{} {ty} {name}", if input { "input " } else { "output" }));
    }

    pub fn channel_port(&mut self, input: bool, data: Option<Declared>, name: &str) {
        data.iter().for_each(|ty| self.port(input, ty, name));
        self.port(input, &Declared::Bits(1), &format!("{name}_valid"));
        self.port(!input, &Declared::Bits(1), &format!("{name}_ready"));
    }

    /// The first variant of `wanted` that is free with each suffix after it.
    pub fn port_prefix(&mut self, wanted: String, suffixes: &[&str]) -> String {
        self.scope.first_variant(wanted, |scope, prefix| {
            suffixes.iter().all(|suffix| scope.is_free(&format!("{prefix}{suffix}")))
        })
    }

    /// Takes a name that is close to `hint`, and is free with `_valid` and `_ready` after it too.
    pub fn name(&mut self, hint: &str) -> String {
        let mut name = tidy(hint);
        if name.ends_with("_valid") || name.ends_with("_ready") {
            name.push_str("_0");
        }
        self.scope.fresh_spelled(name)
    }

    /// Declares a wire in a module that has no channels but its ports, so that it may end as they do.
    pub fn plain_wire(&mut self, hint: &str, width: u32) -> String {
        let name = self.scope.fresh_spelled(tidy(hint));
        self.declare(format_args!("{} {name}", Declared::Bits(width)));
        name
    }

    pub fn wire(&mut self, hint: &str, width: u32) -> String {
        let name = self.name(hint);
        self.declare(format_args!("{} {name}", Declared::Bits(width)));
        name
    }

    pub fn channel(&mut self, hint: &str, data: Option<Declared>) -> String {
        let name = self.name(hint);
        if let Some(ty) = data {
            append(&mut self.declarations, format_args!("  {ty} {name};\n"));
        }
        self.declarations.extend(["  logic ", &name, "_valid, ", &name, "_ready;\n"]);
        name
    }

    pub fn flat_channel(&mut self, hint: &str, width: u32) -> String {
        self.channel(hint, (width > 0).then_some(Declared::Bits(width)))
    }

    pub fn declare(&mut self, declaration: impl Display) {
        append(&mut self.declarations, format_args!("  {declaration};\n"));
    }

    /// Starts a group of statements. `title` is ours: a comment's first word can be a directive.
    pub fn section(&mut self, title: impl Display) {
        self.settle_unread();
        append(&mut self.statements, format_args!("\n  // {title}\n"));
    }

    /// A section for an op of the source.
    pub fn section_at(&mut self, op: &str, span: Span) {
        self.settle_unread();
        let (file, line) = (&self.library.file, self.library.line(span));
        append(&mut self.statements, format_args!("\n  // {op}, {file}:{line}\n"));
    }

    /// Appends whole lines, which hold no comment, and folds those that are long.
    fn write(&mut self, lines: impl Display) {
        let start = self.statements.len();
        append(&mut self.statements, format_args!("{lines}"));
        self.fold_from(start);
    }

    fn fold_from(&mut self, start: usize) {
        let added = &self.statements[start..];
        if added.len() > COLUMNS && added.split('\n').any(|line| line.len() > COLUMNS) {
            let long = self.statements.split_off(start);
            long.lines().for_each(|line| fold(line, &mut self.statements));
        }
    }

    /// Ends the last line with the source line that it comes from, if there is room.
    pub fn note_line(&mut self, span: Span) {
        let note = format!("  // line {}\n", self.library.line(span));
        if self
            .statements
            .lines()
            .next_back()
            .is_some_and(|last| last.len() + note.len() <= COLUMNS)
        {
            self.statements.pop();
            self.statements.push_str(&note);
        }
    }

    /// Hides from synthesis the instances that `write` adds.
    pub fn simulation_only(&mut self, write: impl FnOnce(&mut Self)) {
        self.statements.push_str("`ifndef SYNTHESIS\n");
        write(self);
        self.statements.push_str("`endif\n");
    }

    /// Writes a process, which reads the clock and may read the reset.
    pub fn process(&mut self, lines: impl Display, reads_reset: bool) {
        self.reads_clock = true;
        self.reads_reset |= reads_reset;
        self.write(lines);
    }

    pub fn assign(&mut self, target: impl Display, value: impl Display) {
        let start = self.statements.len();
        append(&mut self.statements, format_args!("  assign {target} = {value};\n"));
        self.fold_from(start);
    }

    /// Wires the valid and the ready of two channels together.
    pub fn connect(&mut self, from: &str, to: &str) {
        self.assign(format_args!("{to}_valid"), format_args!("{from}_valid"));
        self.assign(format_args!("{from}_ready"), format_args!("{to}_ready"));
    }

    pub fn apply(&mut self, target: &str, width: u32, operator: Operator, operands: &[Value]) {
        match form(operator, operands, width) {
            Form::Expression(value) => self.assign(target, value),
            Form::Divider { signed, remainder, rounding } => self.cell(
                Cell::Divider,
                target,
                &[
                    ("WIDTH", &width),
                    ("SIGNED", &u8::from(signed)),
                    ("REMAINDER", &u8::from(remainder)),
                    ("ROUNDING", &rounding),
                ],
                &[
                    Pin::Signal("dividend", &operands[0].to_string()),
                    Pin::Signal("divisor", &operands[1].to_string()),
                    Pin::Signal("result", target),
                ],
            ),
        }
    }

    /// The instance is named after the cell and the signal `subject`.
    pub fn cell(&mut self, cell: Cell, subject: &str, parameters: Parameters, pins: &[Pin]) {
        self.library.use_cell(cell);
        let module = [&self.library.prefix, cell.name()].concat();
        let name = self.instance_name(cell.name(), subject);
        self.instantiate(&module, &name, parameters, cell.is_clocked(), pins);
    }

    pub fn instance_name(&mut self, kind: &str, subject: &str) -> String {
        let shared = &self.library.scope;
        let free = |scope: &mut Scope, name: &str| shared.is_free(name) && scope.claim(name);
        self.scope.first_variant([kind, "__", subject].concat(), free)
    }

    pub fn instantiate(
        &mut self,
        module: &str,
        name: &str,
        parameters: Parameters,
        clocked: bool,
        pins: &[Pin],
    ) {
        self.reads_clock |= clocked;
        self.reads_reset |= clocked;
        let clock = clocked.then_some(self.clock);
        let start = self.statements.len();
        let instance = Instance { module, name, parameters, clock, pins };
        instance.render_into(&mut self.statements).expect("writing to a string cannot fail");
        self.fold_from(start);
    }

    /// Says that nothing reads a signal, or part of one.
    pub fn unread(&mut self, signal: impl ToString) {
        self.unread.push(signal.to_string());
    }

    /// Says that only these bits of `value` are read.
    pub fn read_only(&mut self, value: &Value, mut bits: Range<u32>) {
        self.read_only_ranges(value, std::slice::from_mut(&mut bits));
    }

    pub fn read_only_ranges(&mut self, value: &Value, read: &mut [Range<u32>]) {
        read.sort_by_key(|bits| bits.start);
        let mut next = 0;
        for bits in read.iter().chain([&(value.width()..value.width())]) {
            if bits.start > next {
                self.unread(value.slice(next..bits.start));
            }
            next = next.max(bits.end);
        }
    }

    /// Lint tools take a wire named `unused` as the waiver for exactly the bits that it reads.
    fn settle_unread(&mut self) {
        if !self.unread.is_empty() {
            let (name, bits) = (self.name("unused"), std::mem::take(&mut self.unread).join(", "));
            self.write(format_args!("  wire {name} = &{{1'b0, {bits}}};\n"));
        }
    }

    pub fn finish(mut self, name: String, about: &str) {
        for (signal, read) in [(self.clock, self.reads_clock), (RESET, self.reads_reset)] {
            if !read {
                self.unread(signal);
            }
        }
        self.settle_unread();
        // The statements may be many megabytes, so the rest is put around them.
        let Self { ports, declarations, statements: mut text, library, .. } = self;
        text.insert_str(
            0,
            &Head { about, name: &name, ports: &ports, declarations: &declarations }.to_string(),
        );
        text.push_str("endmodule\n");
        library.units.push(Unit { name, text });
    }
}

fn append(text: &mut String, more: fmt::Arguments) {
    text.write_fmt(more).expect("writing to a string cannot fail");
}

/// An identifier with no double underscore, even once a suffix follows it.
fn tidy(hint: &str) -> String {
    let name = names::spell(hint);
    if !name.contains("__") && !name.ends_with('_') {
        return name;
    }
    names::spell(&name.split('_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_"))
}

/// Breaks a line at spaces.
fn fold(line: &str, text: &mut String) {
    let code = line.trim_start();
    let indent = &line[..line.len() - code.len()];
    let mut line_start = text.len();
    text.push_str(indent);
    for (position, word) in code.split(' ').enumerate() {
        if position > 0 && text.len() - line_start + 1 + word.len() > COLUMNS {
            line_start = text.len() + 1;
            text.extend(["\n    ", indent]);
        } else if position > 0 {
            text.push(' ');
        }
        text.push_str(word);
    }
    text.push('\n');
}
