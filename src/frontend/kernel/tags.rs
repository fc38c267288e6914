//! Memrefs that are chosen at run time.
//!
//! A memref that passes through a branch, a yield or a select becomes a tag: an integer that says
//! which memory it is. An access through a tag branches to one access for each memory that it may
//! be. An allocation with several results live at once has a memory for each, and gives the tag of
//! the first that is free.
//!
//! Only the whole function shows what a tag may be. So a function with tags is read again, with
//! what `aliases` found in the last reading, until that finds nothing new.

use std::collections::BTreeSet;

use super::Result;
use super::aliases::{Aliases, Allocation, Origin};
use super::bindings::Bound;
use super::pools;
use super::reader::Reader;
use super::tag_tables::{AllocationKey, Locals, Reading, TAG_WIDTH};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::{LIVE_MEMREF_BLOCKS, MEMORY_CHOICES};
use crate::base::operator::{Operator, Predicate};
use crate::base::types::{MemoryType, Type};
use crate::frontend::control_flow::continue_if;
use crate::frontend::types::memory_type;
use crate::kernel::ir::{Builder, LocalMemory, MemoryRef, Value};
use crate::syntax::{Operand, Operation};

/// Without views, only memories of one size and element type can meet in a memref.
fn class_of(ty: &MemoryType) -> (u64, Type) {
    (ty.size(), ty.element.clone())
}

/// One memory for each memref operand, and the values that the tags among them then have.
#[derive(Clone, Default)]
struct Choice {
    memories: Vec<MemoryRef>,
    /// The width of each memory's words, unless it is a placeholder.
    words: Vec<Option<u32>>,
    tags: Vec<(Value, usize)>,
}

impl Choice {
    fn test(&self, builder: &mut Builder) -> Value {
        let (tags, values): (Vec<Value>, Vec<Value>) =
            self.tags.iter().map(|&(tag, is)| (tag, builder.integer(TAG_WIDTH, is as i64))).unzip();
        let (tags, values) = (builder.concat(&tags), builder.concat(&values));
        builder.compare(Predicate::Eq, tags, values)
    }
}

fn too_many_memories(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("{what} too many memories (the limit is {MEMORY_CHOICES} for one op)"),
    )
    .with_help("keep the buffers as rows of one memref, and choose the row")
}

impl Reader<'_, '_, '_> {
    /// Nothing for the placeholder of a reading that is going to be repeated.
    fn type_of(&self, memory: MemoryRef) -> Option<&MemoryType> {
        match memory {
            MemoryRef::Local(local) => self.locals.memories.get(local).map(|memory| &memory.ty),
            MemoryRef::Param(param) => self.builder.function().params[param].memory(),
        }
    }

    fn tag_number(&mut self, memory: MemoryRef) -> usize {
        let class = self.type_of(memory).filter(|_| !self.symbols.survey.has_views).map(class_of);
        *self.tags.numbers.entry(memory).or_insert_with(|| {
            let alike = self.tags.tagged.entry(class).or_default();
            alike.push(memory);
            alike.len() - 1
        })
    }

    /// Tags are numbered within a class, so those of two classes may be equal by chance.
    pub fn tag_class(&self, memref: Operand) -> Option<(u64, Type)> {
        let ty = memory_type(&self.tree[memref.value].ty, memref.span).ok();
        ty.as_ref().filter(|_| !self.symbols.survey.has_views).map(class_of)
    }

    pub fn tag(&mut self, memory: MemoryRef) -> Value {
        let number = self.tag_number(memory);
        let tag = self.builder.integer(TAG_WIDTH, number as i64);
        self.tags.reading.sources.push((tag, memory));
        tag
    }

    /// An allocation's memory or, if it has several, a tag that `settle_tags` computes later.
    pub fn allocation(&mut self, key: AllocationKey, memory: LocalMemory) -> Bound {
        let Locals { memories, allocated, copies, .. } = &mut *self.locals;
        let memory = MemoryRef::Local(*allocated.entry(key).or_insert_with(|| {
            memories.push(memory);
            memories.len() - 1
        }));
        let reading = &mut self.tags.reading;
        let origin = Origin { callee: self.inlining.last().copied(), owner: self.owner };
        reading.allocations.push(Allocation { memory, position: self.builder.position(), origin });
        if !copies.contains_key(&memory) {
            return Bound::Memory(memory);
        }
        let picked = self.builder.add_block(&[TAG_WIDTH]);
        let placeholder = self.builder.undefined(TAG_WIDTH);
        self.builder.jump(picked, &[placeholder]);
        self.builder.switch_to(picked);
        let tag = self.builder.block_params(picked)[0];
        reading.sources.push((tag, memory));
        reading.picks.push((reading.allocations.len() - 1, picked));
        Bound::Value(tag)
    }

    /// Gives the results of `write`, of these `widths`, for the memory behind each of `operands`.
    /// It also gets the width of each memory's words, where that is known.
    pub fn with_memories(
        &mut self,
        op: &Operation,
        (operands, widths): (&[(Operand, Bound)], &[u32]),
        write: impl Fn(&mut Builder, &[MemoryRef], &[Option<u32>]) -> Vec<Value>,
    ) -> Result<Vec<Value>> {
        self.note_accesses(operands);
        let mut choices = self.choices(op, operands)?;
        for choice in &mut choices {
            let word = |&memory: &MemoryRef| Some(self.type_of(memory)?.element.width());
            choice.words = choice.memories.iter().map(word).collect();
        }
        let last = choices.pop().ok_or_else(|| op.error("uses a memref that is never set"))?;
        if choices.is_empty() {
            return Ok(write(&mut self.builder, &last.memories, &last.words));
        }
        let join = self.builder.add_block(widths);
        let arm = |builder: &mut Builder, choice: &Choice| {
            let results = write(builder, &choice.memories, &choice.words);
            builder.jump(join, &results);
        };
        for choice in choices {
            let matches = choice.test(&mut self.builder);
            let next = continue_if(&mut self.builder, matches);
            arm(&mut self.builder, &choice);
            self.builder.switch_to(next);
        }
        arm(&mut self.builder, &last);
        self.builder.switch_to(join);
        Ok(self.builder.block_params(join))
    }

    /// Has the analysis find what these memrefs may be, and keep them live up to here.
    fn note_accesses(&mut self, operands: &[(Operand, Bound)]) {
        for &(operand, bound) in operands {
            if let Bound::Value(tag) = bound {
                self.tags.reading.accesses.push((operand.value, tag, self.builder.position()));
            }
        }
    }

    /// Whether a call is better read in place than written once for each combination of memories.
    pub fn has_many_combinations(&self, operands: &[Operand]) -> bool {
        let targets = operands.iter().filter_map(|operand| self.tags.targets.get(&operand.value));
        let has_copies =
            targets.clone().flatten().any(|memory| self.locals.copies.contains_key(memory));
        let counts = operands.iter().filter_map(|&operand| Some(self.candidates(operand)?.len()));
        targets.count() > 1
            && (has_copies || counts.fold(1, usize::saturating_mul) > MEMORY_CHOICES)
    }

    /// The memories that a tag may be, once a reading has found them. An argument with a tag counts
    /// whatever flows where, so that a design's ports do not depend on how sharp the analysis is.
    fn candidates(&self, operand: Operand) -> Option<BTreeSet<MemoryRef>> {
        let found = self.tags.targets.get(&operand.value)?;
        let ty = memory_type(&self.tree[operand.value].ty, operand.span).ok();
        let arguments = ty
            .and_then(|ty| self.tags.tagged.get(&Some(class_of(&ty))))
            .into_iter()
            .flatten()
            .copied();
        let arguments = arguments.filter(|memory| matches!(memory, MemoryRef::Param(_)));
        Some(
            found
                .iter()
                .flat_map(|&first| self.locals.with_copies(first))
                .chain(arguments)
                .collect(),
        )
    }

    fn choices(&mut self, op: &Operation, operands: &[(Operand, Bound)]) -> Result<Vec<Choice>> {
        let mut choices = vec![Choice::default()];
        for &(operand, bound) in operands {
            let (tag, memories) = match (bound, self.candidates(operand)) {
                (Bound::Value(tag), Some(memories)) => (tag, memories),
                (bound, _) => {
                    // Any memory will do for a tag in a reading that is going to be repeated.
                    let memory = if let Bound::Memory(memory) = bound {
                        memory
                    } else {
                        MemoryRef::Local(usize::MAX)
                    };
                    choices.iter_mut().for_each(|choice| choice.memories.push(memory));
                    continue;
                }
            };
            self.check_growth(op)?;
            if choices.len() * memories.len() > MEMORY_CHOICES {
                let what = format!("`{}` chooses at run time among", op.name);
                return Err(too_many_memories(op.span, &what));
            }
            let mut numbered: Vec<_> =
                memories.into_iter().map(|memory| (self.tag_number(memory), memory)).collect();
            numbered.sort();
            let extend = |choice: Choice| {
                numbered.iter().map(move |&(number, memory)| Choice {
                    memories: [&choice.memories[..], &[memory]].concat(),
                    words: Vec::new(),
                    tags: [&choice.tags[..], &[(tag, number)]].concat(),
                })
            };
            choices = choices.into_iter().flat_map(extend).collect();
        }
        Ok(choices)
    }

    /// Analyses the tags of this reading. If that finds nothing new, writes the code that picks each
    /// allocation's memory and gives `true`. Otherwise the function must be read again.
    pub fn settle_tags(&mut self, function: &Operation) -> Result<bool> {
        let Reading { sources, accesses, allocations, picks } =
            std::mem::take(&mut self.tags.reading);
        if accesses.is_empty() && picks.is_empty() {
            return Ok(true);
        }
        let (aliases, mut is_settled) = (Aliases::new(self.builder.function(), &sources), true);
        for &(memref, tag, _) in &accesses {
            is_settled &= self.tags.targets.contains_key(&memref);
            let known = self.tags.targets.entry(memref).or_default();
            aliases.points_to(tag).for_each(|memory| is_settled &= !known.insert(memory));
        }
        let accesses: Vec<_> =
            accesses.into_iter().map(|(_, tag, position)| (tag, position)).collect();
        let live = aliases.live_results(&allocations, &accesses).ok_or_else(|| {
            function.error(format!(
                "keeps memrefs that are chosen at run time live over more than {LIVE_MEMREF_BLOCKS} blocks in all"
            ))
        })?;
        if pools::merge(self.locals, &mut self.tags.targets, &allocations, &live) {
            return Ok(false);
        }
        for (allocation, live) in allocations.iter().zip(&live) {
            is_settled &= !self.add_copies(allocation.memory, live.len())?;
        }
        for (index, picked) in picks.into_iter().filter(|_| is_settled) {
            self.builder.switch_to(allocations[index].position.0);
            let tag = self.first_free(allocations[index].memory, &live[index]);
            self.builder.jump(picked, &[tag]);
            self.check_growth(function)?;
        }
        Ok(is_settled)
    }

    /// Gives an allocation at least this many memories beside its `first`. Says whether any is new.
    fn add_copies(&mut self, first: MemoryRef, count: usize) -> Result<bool> {
        let Locals { memories, copies, .. } = &mut *self.locals;
        let (MemoryRef::Local(local), had) = (first, copies.get(&first).map_or(0, Vec::len)) else {
            unreachable!("an allocation is a local memory")
        };
        if count >= MEMORY_CHOICES {
            return Err(too_many_memories(
                memories[local].span,
                "the live results of this allocation need",
            ));
        }
        for number in had + 1..=count {
            let name = format!("{}_copy{number}", memories[local].name).into();
            copies.entry(first).or_default().push(MemoryRef::Local(memories.len()));
            memories.push(LocalMemory { name, ..memories[local].clone() });
        }
        Ok(count > had)
    }

    /// The tag of the first memory of an allocation that none of `live` holds. There is always one.
    fn first_free(&mut self, first: MemoryRef, live: &[Value]) -> Value {
        if let MemoryRef::Local(local) = first {
            self.builder.span = self.locals.memories[local].span;
        }
        let memories: Vec<_> = self.locals.with_copies(first).take(live.len() + 1).collect();
        let tags: Vec<Value> = memories.into_iter().map(|memory| self.tag(memory)).collect();
        let builder = &mut self.builder;
        tags[..live.len()].iter().rfold(tags[live.len()], |later, &tag| {
            let held: Vec<Value> =
                live.iter().map(|&other| builder.compare(Predicate::Eq, other, tag)).collect();
            let is_held =
                held[1..].iter().fold(held[0], |a, &b| builder.binary(Operator::Or, a, b));
            builder.select(is_held, later, tag)
        })
    }
}
