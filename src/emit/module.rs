//! Builds the text of one module: ports, declarations and statements.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use askama::Template;

use super::cell::Cell;
use super::expression::{Form, Value, form};
use super::files::Unit;
use super::instance::{Instance, Parameters, Pin, write_pins};
use super::library::Library;
use super::lines::{COLUMNS, fold, has_long_line};
use super::text::{Text, put};
use super::types::Declared;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::push_decimal;
use crate::interface::names::{self, Scope};
use crate::interface::{CLOCK, RESET, RamPins};

pub struct Module<'a, 's> {
    pub library: &'a mut Library<'s>,
    scope: Scope,
    ports: Vec<String>,
    declarations: Text,
    statements: Text,
    /// Kept from one instance to the next, to save allocating it.
    pins: String,
    /// Signals that nothing reads, since the last `section`.
    unread: Vec<String>,
    /// Whether no port or other instance has a name like a cell's instance, such as `fork__x`. A signal
    /// is the subject of at most one cell of each kind, so those names are then unique without `scope`.
    cells_name_themselves: bool,
    clock: &'static str,
    reads_clock: bool,
    reads_reset: bool,
}

/// All that comes before a module's declarations.
#[derive(Template)]
#[template(path = "module.sv")]
struct Head<'a> {
    about: &'a str,
    name: &'a str,
    ports: &'a [String],
}

impl<'a, 's> Module<'a, 's> {
    /// `scope` holds the names of the ports. The clock and the reset come first among them, and
    /// the others before any statement.
    pub fn new(library: &'a mut Library<'s>, scope: Scope) -> Self {
        Self { cells_name_themselves: true, ..Self::clocked_by(library, scope, CLOCK, RESET) }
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
            declarations: Text::default(),
            statements: Text::default(),
            pins: String::new(),
            unread: Vec::new(),
            cells_name_themselves: false,
            clock,
            reads_clock: false,
            reads_reset: false,
        }
    }

    pub fn port(&mut self, input: bool, ty: &Declared, name: &str) {
        self.scope.reserve(name);
        self.cells_name_themselves &= !starts_as_cell(name);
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

    pub fn ram_port(&mut self, pins: &RamPins) {
        for signal in pins.signals() {
            self.port(signal.is_input, &Declared::Bits(signal.width), &signal.name);
        }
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

    /// Declares a wire whose name may end in `_valid` or `_ready`. That is safe only in a module whose
    /// channels are all ports.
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
        let text = self.declarations.fresh_end();
        if let Some(ty) = data {
            text.push_str("  ");
            ty.write(text);
            put!(text, " ", &name, ";\n");
        }
        put!(text, "  logic ", &name, "_valid, ", &name, "_ready;\n");
        name
    }

    pub fn flat_channel(&mut self, hint: &str, width: u32) -> String {
        self.channel(hint, (width > 0).then_some(Declared::Bits(width)))
    }

    pub fn declare(&mut self, declaration: impl Display) {
        append(self.declarations.fresh_end(), format_args!("  {declaration};\n"));
    }

    /// Starts a group of statements. `title` must not begin with the user's text, since tools read a
    /// comment's first word as a directive.
    pub fn section(&mut self, title: impl Display) {
        self.settle_unread();
        append(self.statements.fresh_end(), format_args!("\n  // {title}\n"));
    }

    /// A section for an op of the source.
    pub fn section_at(&mut self, op: &str, span: Span) {
        self.settle_unread();
        let text = self.statements.fresh_end();
        let (file, line) = self.library.place(span);
        put!(text, "\n  // ", op, ", ", file, ":");
        push_decimal(text, line as u64);
        text.push('\n');
    }

    /// Appends whole lines, which hold no comment, and folds those that are long.
    fn write(&mut self, lines: impl FnOnce(&mut String)) {
        let text = self.statements.fresh_end();
        let start = text.len();
        lines(text);
        if has_long_line(&text.as_bytes()[start..]) {
            text.split_off(start).lines().for_each(|line| fold(line, text));
        }
    }

    /// Ends the last line with the source line that it comes from, if there is room.
    pub fn note_line(&mut self, span: Span) {
        let note = match self.library.place(span) {
            (_, line) if self.library.is_one_file() => format!("  // line {line}\n"),
            (file, line) => format!("  // {file}:{line}\n"),
        };
        let text = self.statements.end();
        if text.lines().next_back().is_some_and(|last| last.len() + note.len() <= COLUMNS) {
            text.pop();
            text.push_str(&note);
        }
    }

    /// Hides from synthesis the instances that `write` adds.
    pub fn simulation_only(&mut self, write: impl FnOnce(&mut Self)) {
        self.statements.end().push_str("`ifndef SYNTHESIS\n");
        write(self);
        self.statements.end().push_str("`endif\n");
    }

    /// Writes a process, which reads the clock and may read the reset.
    pub fn process(&mut self, lines: impl Display, reads_reset: bool) {
        self.reads_clock = true;
        self.reads_reset |= reads_reset;
        self.write(|text| append(text, format_args!("{lines}")));
    }

    /// Says that a statement other than a process reads the reset.
    pub fn read_reset(&mut self) {
        self.reads_reset = true;
    }

    pub fn assign(&mut self, target: impl Display, value: impl Display) {
        self.write(|text| append(text, format_args!("  assign {target} = {value};\n")));
    }

    /// The same for plain text, and faster.
    pub fn assign_text(&mut self, target: &str, value: &str) {
        self.write(|text| put!(text, "  assign ", target, " = ", value, ";\n"));
    }

    /// Wires the valid and the ready of two channels together.
    pub fn connect(&mut self, from: &str, to: &str) {
        self.write(|text| put!(text, "  assign ", to, "_valid = ", from, "_valid;\n"));
        self.write(|text| put!(text, "  assign ", from, "_ready = ", to, "_ready;\n"));
    }

    pub fn apply(&mut self, target: &str, width: u32, operator: Operator, operands: &[Value]) {
        match form(operator, operands, width) {
            Form::Expression(value) => self.assign_text(target, &value),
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
        let mut module = String::with_capacity(self.library.prefix.len() + cell.name().len());
        put!(&mut module, &self.library.prefix, cell.name());
        let mut name = String::with_capacity(cell.name().len() + 2 + subject.len());
        put!(&mut name, cell.name(), "__", subject);
        if !(self.cells_name_themselves && self.library.scope.is_free(&name)) {
            name = self.instance_name(cell.name(), subject);
        }
        self.instantiate(&module, &name, parameters, cell.is_clocked(), pins);
    }

    pub fn instance_name(&mut self, kind: &str, subject: &str) -> String {
        let shared = &self.library.scope;
        let free = |scope: &mut Scope, name: &str| shared.is_free(name) && scope.claim(name);
        let mut wanted = [kind, "__", subject].concat();
        if self.cells_name_themselves && starts_as_cell(&wanted) {
            wanted.insert_str(0, "own_");
        }
        self.scope.first_variant(wanted, free)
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
        let mut connections = std::mem::take(&mut self.pins);
        connections.clear();
        write_pins(&mut connections, pins);
        let instance = Instance { module, name, parameters, clock, pins: &connections };
        self.write(|text| instance.render_into(text).expect("writing to a string cannot fail"));
        self.pins = connections;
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
            self.write(|text| put!(text, "  wire ", &name, " = &{1'b0, ", &bits, "};\n"));
        }
    }

    pub fn finish(mut self, name: String, about: &str) {
        for (signal, read) in [(self.clock, self.reads_clock), (RESET, self.reads_reset)] {
            if !read {
                self.unread(signal);
            }
        }
        self.settle_unread();
        let mut text = Text::from(Head { about, name: &name, ports: &self.ports }.to_string());
        text.append(self.declarations);
        text.append(self.statements);
        text.end().push_str("endmodule\n");
        self.library.units.push(Unit { name, text });
    }
}

fn starts_as_cell(name: &str) -> bool {
    name.split_once("__").is_some_and(|(kind, _)| Cell::ALL.iter().any(|cell| cell.name() == kind))
}

fn append(text: &mut String, more: fmt::Arguments) {
    text.write_fmt(more).expect("writing to a string cannot fail");
}

/// An identifier with no double underscore, even once a suffix follows it.
fn tidy(hint: &str) -> String {
    let name = names::spell(hint);
    if !name.as_bytes().windows(2).any(|pair| pair == b"__") && !name.ends_with('_') {
        return name;
    }
    names::spell(&name.split('_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_"))
}
