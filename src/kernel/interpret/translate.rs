//! Turns a kernel's blocks into steps. No operation is folded, moved or left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{
    Access, Branch, Cell, Cells, Code, Entry, FIRST_LOCAL, MicroOp, Slot, StreamTransfer, Transfer,
};
use super::frame::Frame;
use super::operators::Steps;
use super::pairs::{Test, final_test, optional};
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Predicate;
use crate::kernel::ir::{
    self, Action, Block, BlockId, Edge, Exit, Function, Instruction, MemoryRef, Module, Value,
};

/// How much may be repeated in place of a jump to it. It is enough for the test of a loop.
const MOST_REPEATED: usize = 12;

impl<'m> Code<'m> {
    pub fn of(module: &'m Module, top: usize) -> Self {
        let mut translator = Translator {
            module,
            out: Steps::default(),
            exits: Vec::new(),
            branches: Vec::new(),
            accesses: Vec::new(),
            assertions: Vec::new(),
            transfers: Vec::new(),
            entries: FxHashMap::default(),
            pending: Vec::new(),
            labels: Vec::new(),
        };
        translator.declare(top);
        while let Some((function, frame)) = translator.pending.pop() {
            translator.function(function, &frame);
        }
        let Translator {
            mut out,
            exits,
            branches,
            accesses,
            assertions,
            transfers,
            mut entries,
            labels,
            ..
        } = translator;
        let resolve = |label: &mut u32| *label = labels[*label as usize];
        for step in &mut out.steps {
            match step {
                MicroOp::Jump { target, .. } => resolve(target),
                MicroOp::IfEqual(branch)
                | MicroOp::IfLess(branch)
                | MicroOp::IfLessSigned { branch, .. } => {
                    [&mut branch.holds, &mut branch.fails].into_iter().for_each(resolve)
                }
                _ => {}
            }
        }
        let mut entry = entries.remove(&top).expect("the top has been declared");
        resolve(&mut entry.start);
        let Steps { steps, general, cells: mut at_power_up } = out;
        at_power_up.words[entry.link.slot as usize] = u64::MAX;
        for (memory, number) in entry.memories.iter().zip(0..) {
            at_power_up.words[memory.slot as usize] = number;
        }
        let (locals, streams) = (&module.memories, &module.streams);
        Self {
            steps,
            exits,
            branches,
            general,
            accesses,
            assertions,
            transfers,
            streams,
            locals,
            at_power_up,
            entry,
        }
    }
}

struct Translator<'m> {
    module: &'m Module,
    out: Steps,
    exits: Vec<(u32, Span)>,
    branches: Vec<(Span, [Slot; 2])>,
    accesses: Vec<Access>,
    assertions: Vec<(Span, Name)>,
    transfers: Vec<StreamTransfer>,
    /// By function.
    entries: FxHashMap<usize, Entry>,
    pending: Vec<(usize, Frame)>,
    /// The step behind each label. Targets are labels until all steps are there.
    labels: Vec<u32>,
}

/// The function that is being translated.
struct Scope<'a> {
    index: usize,
    function: &'a Function,
    frame: &'a Frame,
    /// By parameter position.
    memories: Vec<Option<Cell>>,
    first_label: u32,
    /// By block, for those that end in a branch.
    notes: Vec<Option<[Slot; 2]>>,
}

impl Scope<'_> {
    fn block(&self, id: BlockId) -> &Block {
        &self.function.blocks[id.index()]
    }

    fn label(&self, id: BlockId) -> u32 {
        self.first_label + id.index() as u32
    }
}

impl Translator<'_> {
    fn cells(&mut self) -> &mut Cells {
        &mut self.out.cells
    }

    fn add_labels(&mut self, count: usize) -> u32 {
        self.labels.resize(self.labels.len() + count, 0);
        (self.labels.len() - count) as u32
    }

    fn place_label(&mut self, label: u32) {
        self.labels[label as usize] = self.out.steps.len() as u32;
    }

    fn declare(&mut self, index: usize) {
        if self.entries.contains_key(&index) {
            return;
        }
        let function = &self.module.functions[index];
        let (start, cells) = (self.add_labels(1), self.cells());
        let frame = Frame::of(function, cells);
        let arguments = frame.cells(&function.blocks[0].params);
        let entry = Entry {
            start,
            memories: (arguments.len()..function.params.len()).map(|_| cells.add_word(0)).collect(),
            arguments,
            results: function.results.iter().map(|&width| cells.add(Bits::zero(width))).collect(),
            link: cells.add_word(0),
        };
        self.entries.insert(index, entry);
        self.pending.push((index, frame));
    }

    fn function(&mut self, index: usize, frame: &Frame) {
        let function = &self.module.functions[index];
        let scope = Scope {
            index,
            function,
            frame,
            memories: function.bind(self.entries[&index].memories.iter().copied()),
            first_label: self.add_labels(function.blocks.len()),
            notes: function.blocks.iter().map(|block| self.add_notes(block)).collect(),
        };
        self.place_label(self.entries[&index].start);
        for (variable, &cell) in function.variables.iter().zip(&frame.variables) {
            if !variable.persistent {
                let initial = self.cells().add(variable.initial.clone());
                self.out.copy(cell, initial);
            }
        }
        for &block in &frame.order {
            self.place_label(scope.label(block));
            self.blocks_from(&scope, block);
        }
    }

    fn add_notes(&mut self, block: &Block) -> Option<[Slot; 2]> {
        let Exit::Branch { .. } = block.exit else { return None };
        let notes = [(); 2].map(|()| self.cells().add_word(0).slot);
        self.branches.push((block.span, notes));
        Some(notes)
    }

    /// A block, and the small ones that it jumps to.
    fn blocks_from(&mut self, scope: &Scope, mut id: BlockId) {
        let (mut cost, mut room) = (0, MOST_REPEATED);
        loop {
            let block = scope.block(id);
            cost += block.instructions.len() as u32 + 1;
            let test = final_test(block, scope.frame);
            let mut left = &block.instructions[..block.instructions.len() - test.iter().len()];
            while let [first, rest @ ..] = left {
                let pair = rest.first().and_then(|second| optional(first, second, scope.frame));
                match pair {
                    Some(step) => self.out.steps.push(step),
                    None => self.instruction(scope, first),
                }
                left = &rest[pair.iter().len()..];
            }
            let edge = match &block.exit {
                Exit::Jump(edge) => edge,
                Exit::Branch { condition, taken, otherwise } => {
                    let test = test.unwrap_or_else(|| {
                        (Predicate::Ne, scope.frame.cell(*condition), self.cells().add_word(0))
                    });
                    return self.branch(scope, id, test, [taken, otherwise], cost);
                }
                Exit::Return(values) => {
                    let Entry { results, link, .. } = &self.entries[&scope.index];
                    self.out.copy_all(results, &scope.frame.cells(values));
                    return self.exit(MicroOp::Return { link: link.slot, cost }, block.span);
                }
            };
            self.pass(scope, edge);
            let Some(left) = room.checked_sub(size(scope.block(edge.target))) else {
                return self
                    .exit(MicroOp::Jump { target: scope.label(edge.target), cost }, block.span);
            };
            (id, room) = (edge.target, left);
        }
    }

    fn exit(&mut self, step: MicroOp, span: Span) {
        self.exits.push((self.out.steps.len() as u32, span));
        self.out.steps.push(step);
    }

    fn branch(&mut self, scope: &Scope, id: BlockId, test: Test, edges: [&Edge; 2], cost: u32) {
        use Predicate::*;
        let (predicate, first, second) = test;
        let (a, b) = match predicate.unsigned() {
            Ugt | Ule => (second.slot, first.slot),
            _ => (first.slot, second.slot),
        };
        // The edge that is taken when the step's comparison holds.
        let holding = usize::from(matches!(predicate.unsigned(), Ne | Ule | Uge));
        let labels = edges.map(|edge| match edge.arguments.is_empty() {
            true => scope.label(edge.target),
            false => self.add_labels(1),
        });
        let mut notes = scope.notes[id.index()].expect("the block ends in a branch");
        notes.swap(0, holding);
        let branch =
            Branch { a, b, holds: labels[holding], fails: labels[holding ^ 1], notes, cost };
        let step = match predicate {
            Eq | Ne => MicroOp::IfEqual(branch),
            Ult | Ule | Ugt | Uge => MicroOp::IfLess(branch),
            Slt | Sle | Sgt | Sge => {
                MicroOp::IfLessSigned { unused_bits: 64 - first.width as u8, branch }
            }
        };
        self.exit(step, scope.block(id).span);
        for (edge, label) in edges.into_iter().zip(labels) {
            if !edge.arguments.is_empty() {
                self.place_label(label);
                self.pass(scope, edge);
                let target = scope.label(edge.target);
                self.exit(MicroOp::Jump { target, cost: 0 }, scope.block(id).span);
            }
        }
    }

    /// An argument may be a parameter too. It is set aside if it would be overwritten first.
    fn pass(&mut self, scope: &Scope, edge: &Edge) {
        let params = scope.frame.cells(&scope.block(edge.target).params);
        let mut arguments = scope.frame.cells(&edge.arguments);
        let mut written: FxHashSet<(Slot, bool)> = FxHashSet::default();
        for (argument, param) in arguments.iter_mut().zip(&params) {
            if written.contains(&(argument.slot, argument.is_word())) {
                let aside = self.cells().add(Bits::zero(argument.width));
                self.out.copy(aside, std::mem::replace(argument, aside));
            }
            written.insert((param.slot, param.is_word()));
        }
        self.out.copy_all(&params, &arguments);
    }

    fn instruction(&mut self, scope: &Scope, instruction: &Instruction) {
        let (frame, span) = (scope.frame, instruction.span);
        match &instruction.action {
            Action::Constant { .. } => {}
            action @ Action::Apply { .. } if frame.is_free(action) => {}
            Action::Apply { result, operator, operands } => {
                self.out.apply(*operator, &frame.cells(operands), frame.cell(*result));
            }
            Action::Await { .. } => unreachable!("no source has late inputs"),
            Action::Get { result, variable } => {
                self.out.copy(frame.cell(*result), frame.variables[variable.index()]);
            }
            Action::Set { variable, value } => {
                self.out.copy(frame.variables[variable.index()], frame.cell(*value));
            }
            Action::Load { result, access } => {
                self.access(MicroOp::Load, scope, access, *result, span)
            }
            Action::Store { access, value } => {
                self.access(MicroOp::Store, scope, access, *value, span)
            }
            Action::Read { result: value, stream } | Action::Write { stream, value } => {
                let is_write = matches!(instruction.action, Action::Write { .. });
                self.out.steps.push(MicroOp::Stream(self.transfers.len() as u32));
                let (stream, value) = (*stream, frame.cell(*value));
                self.transfers.push(StreamTransfer { stream, is_write, value, span });
            }
            Action::Directive { .. } => {}
            Action::Assert { condition, message } => {
                let (condition, assertion) =
                    (frame.cell(*condition).slot, self.assertions.len() as u32);
                self.out.steps.push(MicroOp::Assert { condition, assertion });
                self.assertions.push((span, message.clone()));
            }
            Action::Call { results, callee, values, memories } => {
                self.declare(*callee);
                let memories: Vec<Cell> =
                    memories.iter().map(|&memory| self.memory(scope, memory)).collect();
                let entry = &self.entries[callee];
                self.out.copy_all(&entry.arguments, &frame.cells(values));
                self.out.copy_all(&entry.memories, &memories);
                let after_jump = self.out.cells.add_word(self.out.steps.len() as u64 + 2);
                self.out.copy(entry.link, after_jump);
                self.exit(MicroOp::Jump { target: entry.start, cost: 0 }, span);
                self.out.copy_all(&frame.cells(results), &self.entries[callee].results);
            }
        }
    }

    fn memory(&mut self, scope: &Scope, memory: MemoryRef) -> Cell {
        match memory {
            MemoryRef::Param(param) => scope.memories[param].expect("the parameter is a memory"),
            MemoryRef::Local(local) => self.cells().add_word(FIRST_LOCAL + local as u64),
        }
    }

    fn access(
        &mut self,
        step: fn(Transfer) -> MicroOp,
        scope: &Scope,
        access: &ir::Access,
        value: Value,
        span: Span,
    ) {
        let size = self.module.memory_type(scope.function, access.memory).map_or(0, |ty| ty.size());
        let range = access.part.map_or(0..size, |part| part.first.into()..part.end.into());
        let memory = self.memory(scope, access.memory).slot;
        let [address, value] = [access.address, value].map(|value| scope.frame.cell(value));
        self.out.steps.push(step(Transfer {
            is_plain: access.part.is_none() && address.is_word() && value.is_word(),
            memory,
            address: address.slot,
            value: value.slot,
            access: self.accesses.len() as u32,
        }));
        self.accesses.push(Access { memory, address, value, range, span });
    }
}

/// About how many steps a block takes, counted only as far as it matters.
fn size(block: &Block) -> usize {
    let steps = |instruction: &Instruction| match &instruction.action {
        Action::Call { .. } => MOST_REPEATED,
        Action::Apply { operands, .. } => operands.len().div_ceil(3),
        _ => 1,
    };
    let passed: usize = block.exit.edges().map(|edge| edge.arguments.len()).sum();
    let instructions: usize = block.instructions.iter().take(MOST_REPEATED).map(steps).sum();
    1 + instructions + passed + block.exit.operands().len()
}
