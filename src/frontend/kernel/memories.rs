//! The `memref` ops, and memrefs that are chosen at run time.
//!
//! A memref that passes through a branch, a yield or a select becomes a tag: an integer that says
//! which memory it is. An access through a tag branches to one access for each memory that fits.

use rustc_hash::FxHashMap;

use super::affine::map_named;
use super::body::{Bound, Reader, split_operands};
use super::loops::{CountedLoop, continue_if};
use super::ranges::{Bounds, Ranges};
use super::{Result, Symbol};
use crate::base::count;
use crate::base::diagnostic::excerpt;
use crate::base::limits::MEMORY_CHOICES;
use crate::base::operator::{Operator, Predicate};
use crate::base::types::{INDEX_WIDTH, MemoryType, Type as TokenType};
use crate::frontend::types::{local_memory_type, memory_type};
use crate::graph::ParamKind;
use crate::kernel::ir::{Access, Builder, LocalMemory, MemoryRef, Value};
use crate::syntax::{Attribute, Operand, Operation, Type, ValueId};

pub const TAG_WIDTH: u32 = 32;

/// What is known of one function's memories. It lasts over both readings of the function.
pub struct Memories<'a> {
    locals: &'a mut Vec<LocalMemory>,
    allocated: FxHashMap<ValueId, usize>,
    tags: FxHashMap<MemoryRef, usize>,
    /// The memories that have a tag, by size and element. A tag is a position in its list.
    tagged: FxHashMap<(u64, TokenType), Vec<MemoryRef>>,
}

impl<'a> Memories<'a> {
    pub fn new(locals: &'a mut Vec<LocalMemory>) -> Self {
        let (allocated, tags, tagged) = Default::default();
        Self { locals, allocated, tags, tagged }
    }

    pub fn any_tagged(&self) -> bool {
        !self.tags.is_empty()
    }
}

fn layout(ty: &MemoryType) -> (u64, TokenType) {
    (ty.size(), ty.element.clone())
}

/// One memory for each memref operand, and the values that the tags among them then have.
#[derive(Clone, Default)]
struct Choice {
    memories: Vec<MemoryRef>,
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

impl Reader<'_, '_> {
    pub fn tag(&mut self, memory: MemoryRef) -> Value {
        let Memories { locals, tags, tagged, .. } = &mut self.memories;
        let ty = match memory {
            MemoryRef::Local(local) => &locals[local].ty,
            MemoryRef::Param(param) => match &self.builder.function().params[param] {
                ParamKind::Memory(ty) => ty,
                ParamKind::Channel(_) => unreachable!("only a memref is bound to a memory"),
            },
        };
        let tag = *tags.entry(memory).or_insert_with(|| {
            let alike = tagged.entry(layout(ty)).or_default();
            alike.push(memory);
            alike.len() - 1
        });
        self.builder.integer(TAG_WIDTH, tag as i64)
    }

    /// Defines the op's results by `write`, which takes the memory behind each of `operands`.
    pub fn with_memories(
        &mut self,
        op: &Operation,
        operands: &[Operand],
        write: impl Fn(&mut Builder, &[MemoryRef]) -> Vec<Value>,
    ) -> Result<()> {
        let mut choices = self.choices(op, operands)?;
        let last = choices.pop().ok_or_else(|| op.error("uses a memref that is never set"))?;
        if choices.is_empty() {
            let results = write(&mut self.builder, &last.memories);
            self.define(&op.results, &results);
            return Ok(());
        }
        let join = self.builder.add_block(&self.widths(&op.results)?);
        let arm = |builder: &mut Builder, choice: &Choice| {
            let results = write(builder, &choice.memories);
            builder.jump(join, &results);
        };
        for choice in choices {
            let matches = choice.test(&mut self.builder);
            let next = continue_if(&mut self.builder, matches);
            arm(&mut self.builder, &choice);
            self.builder.switch_to(next);
        }
        arm(&mut self.builder, &last);
        self.finish_at(op, join);
        Ok(())
    }

    fn choices(&self, op: &Operation, operands: &[Operand]) -> Result<Vec<Choice>> {
        let mut choices = vec![Choice::default()];
        for &operand in operands {
            let tag = match self.lookup(operand)? {
                Bound::Value(tag) => tag,
                Bound::Memory(memory) => {
                    choices.iter_mut().for_each(|choice| choice.memories.push(memory));
                    continue;
                }
            };
            let alike = self.memories.tagged.get(&layout(&self.memory_type(operand)?));
            let alike = alike.map_or(&[][..], Vec::as_slice);
            self.check_growth(op)?;
            if choices.len() * alike.len() > MEMORY_CHOICES {
                let message = format!(
                    "chooses at run time among too many memories (the limit is {MEMORY_CHOICES} for one op)"
                );
                return Err(op.error(message));
            }
            let extend = |choice: Choice| {
                alike.iter().enumerate().map(move |(value, &memory)| Choice {
                    memories: [&choice.memories[..], &[memory]].concat(),
                    tags: [&choice.tags[..], &[(tag, value)]].concat(),
                })
            };
            choices = choices.into_iter().flat_map(extend).collect();
        }
        Ok(choices)
    }

    fn memory_type(&self, operand: Operand) -> Result<MemoryType> {
        memory_type(&self.tree[operand.value].ty, operand.span)
    }

    pub fn select_memory(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(3, 1)?;
        let ty = self.tree[op.results[0]].ty.clone();
        let values = self.pass(op, &op.operands, &[Type::BOOL, ty.clone(), ty])?;
        let tag = self.builder.select(values[0], values[1], values[2]);
        self.define(&op.results, &[tag]);
        Ok(())
    }

    pub fn allocate(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(op.operands.len(), 1)?;
        let (result, span) = (op.results[0], op.span);
        let ty = local_memory_type(&self.tree[result].ty, span)?;
        op.expect_counts(0, 1)?;
        let Memories { locals, allocated, .. } = &mut self.memories;
        let local = *allocated.entry(result).or_insert_with(|| {
            let name = self.tree[result].name.clone().unwrap_or_else(|| "memory".into());
            locals.push(LocalMemory { name, span, ty, contents: Default::default() });
            locals.len() - 1
        });
        self.bind(result, Bound::Memory(MemoryRef::Local(local)));
        Ok(())
    }

    pub fn deallocate(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 0)?;
        self.memory_type(op.operands[0])?;
        self.lookup(op.operands[0]).map(drop)
    }

    pub fn get_global(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(0, 1)?;
        let name = op.required("name", Attribute::as_symbol)?;
        let Some((Symbol::Global(local, ty), _)) = self.symbols.get(name) else {
            return Err(
                op.error(format!("names `@{}`, which is no `memref.global`", excerpt(name)))
            );
        };
        self.check_type(op.results[0], ty, op.span)?;
        self.bind(op.results[0], Bound::Memory(MemoryRef::Local(local)));
        Ok(())
    }

    /// Memories are flat, so a new shape changes nothing.
    pub fn reshape(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 1)?;
        let (from, to) = (self.memory_type(op.operands[0])?, &self.tree[op.results[0]].ty);
        let to = memory_type(to, op.span)?;
        if layout(&from) != layout(&to) || (op.mnemonic() == "cast" && from != to) {
            return Err(op.error(format!(
                "cannot turn `{}` into `{}`",
                excerpt(from),
                excerpt(to)
            )));
        }
        self.bind(op.results[0], self.lookup(op.operands[0])?);
        Ok(())
    }

    pub fn dimension(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(2, 1)?;
        self.check_type(op.results[0], &Type::Index, op.span)?;
        let shape = self.memory_type(op.operands[0])?.shape;
        let asked = self.indices(op, &op.operands[1..])?[0];
        let mut answer = self.index(0);
        for (position, extent) in (0..).zip(shape) {
            let (position, extent) = (self.index(position), self.index(extent as i64));
            let hit = self.builder.compare(Predicate::Eq, asked, position);
            answer = self.builder.select(hit, extent, answer);
        }
        self.define(&op.results, &[answer]);
        Ok(())
    }

    /// The loads and stores of `memref` and `affine`.
    pub fn access(&mut self, op: &Operation) -> Result<()> {
        let stores = op.mnemonic() == "store";
        op.expect_counts(op.operands.len(), (!stores).into())?;
        let ([stored, memory], indices) = split_operands(op, [stores.into(), 1])?;
        let ty = self.memory_type(memory[0])?;
        let element = stored.first().map_or_else(|| op.results[0], |operand| operand.value);
        if let Some(shaped) = self.tree[memory[0].value].ty.as_shaped() {
            self.check_type(element, &shaped.element, op.span)?;
        }
        let indices = match op.dialect() {
            "affine" => self.apply_map(op, map_named(op, "map")?, indices)?,
            _ => self.indices(op, indices)?,
        };
        if indices.len() != ty.shape.len() {
            let (dimensions, found) = (count(ty.shape.len(), "dimension"), indices.len());
            return Err(
                op.error(format!("needs an index for each of {dimensions}, but has {found}"))
            );
        }
        let (address, site) = (self.flatten(&indices, &ty.shape), self.builder.new_site());
        let stored = self.values(stored)?;
        self.with_memories(op, memory, |builder, memories| {
            let access = Access { memory: memories[0], address, site, part: None };
            stored.iter().for_each(|&value| builder.store(access, value));
            Vec::from_iter((!stores).then(|| builder.load(access, ty.element.width())))
        })
    }

    fn flatten(&mut self, indices: &[Value], shape: &[u64]) -> Value {
        let Some((&first, rest)) = indices.split_first() else { return self.index(0) };
        rest.iter().zip(&shape[1..]).fold(first, |row, (&index, &extent)| {
            let extent = self.index(extent as i64);
            let start = self.builder.binary(Operator::Mul, row, extent);
            self.builder.binary(Operator::Add, start, index)
        })
    }

    pub fn copy(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(2, 0)?;
        let (from, to) = (self.memory_type(op.operands[0])?, self.memory_type(op.operands[1])?);
        if from != to {
            return Err(op.error(format!("cannot copy `{}` to `{}`", excerpt(from), excerpt(to))));
        }
        let [start, end, step] =
            [0, from.size() as i64, 1].map(|value| self.builder.integer(INDEX_WIDTH, value));
        let sites = [self.builder.new_site(), self.builder.new_site()];
        self.with_memories(op, &op.operands, |builder, memories| {
            let range = Bounds { start, end, step, test: Predicate::Slt };
            let counted = CountedLoop::open(builder, &mut Ranges::default(), range, &[]);
            let address = counted.params[0];
            let [source, target] = [0, 1].map(|side| Access {
                memory: memories[side],
                address,
                site: sites[side],
                part: None,
            });
            let value = builder.load(source, from.element.width());
            builder.store(target, value);
            counted.close(builder, &[])
        })
    }
}
