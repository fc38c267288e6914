//! Reads and writes the lanes of registers and buffers.

use rustc_hash::FxHashMap;

use super::declarations::{Buffer, Declarations, Key, Words, spell};
use super::lanes::{mask, refuse, swizzle};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{negate, test, unpack, with_number};
use crate::frontend::control_flow::continue_if;
use crate::frontend::shaders::Result;
use crate::frontend::shaders::storage::{Cell, Sites, WORD};
use crate::kernel::ir::{Builder, Function, Value, Variable, VariableId};
use crate::syntax::dxsa::{Index, Item, LANE_NAMES, Register};

/// Wide enough that no word address wraps round.
pub const ADDRESS: u32 = 48;

/// Four lanes, with every index already computed.
pub struct Location<'d> {
    holder: Holder<'d>,
    /// Of the operand, so that each operand has a memory port of its own.
    span: Span,
}

enum Holder<'d> {
    /// Under a computed index there are several, each with the condition that it is the one.
    Registers(Vec<(Key, Option<Value>)>),
    /// A memory for each lane, and a row.
    Columns(&'d [Words], Value),
    /// Four words from this one on.
    Window(Words, Value),
}

impl Location<'_> {
    pub fn window(words: Words, first: Value, span: Span) -> Self {
        Self { holder: Holder::Window(words, first), span }
    }
}

pub struct Registers<'d> {
    pub builder: Builder,
    declared: &'d Declarations,
    variables: FxHashMap<(Key, usize), VariableId>,
    sites: Sites,
}

impl<'d> Registers<'d> {
    /// Starts a call: takes the inputs, and clears the indexable temps.
    pub fn new(builder: Builder, declared: &'d Declarations) -> Self {
        let mut this =
            Self { builder, declared, variables: Default::default(), sites: Sites::default() };
        for (port, packed) in declared.inputs.iter().zip(this.builder.arguments()) {
            let values = unpack(&mut this.builder, packed, &vec![WORD; port.lanes.len()]);
            for (&lane, value) in port.lanes.iter().zip(values) {
                let variable = this.variable(&port.register, lane);
                this.builder.set(variable, value);
            }
        }
        for (columns, span) in declared.indexable.values() {
            let zeros: Vec<_> =
                columns.iter().map(|words| (words.memory, Bits::zero(WORD))).collect();
            this.builder.span = *span;
            this.sites.fill(&mut this.builder, columns[0].size, &zeros);
        }
        this
    }

    /// Ends a call: sends the outputs.
    pub fn finish(mut self) -> Function {
        let results = self.declared.outputs.iter().map(|port| {
            let lanes = port.lanes.iter().map(|&lane| self.get(&port.register, lane));
            let lanes: Vec<Value> = lanes.collect();
            self.builder.concat(&lanes)
        });
        let results: Vec<Value> = results.collect();
        self.builder.ret(&results);
        self.builder.finish()
    }

    fn variable(&mut self, key: &Key, lane: usize) -> VariableId {
        *self.variables.entry((key.clone(), lane)).or_insert_with(|| {
            let name = Some(format!("{}_{}", spell(key), LANE_NAMES[lane]).into());
            self.builder.add_variable(Variable {
                name,
                initial: Bits::zero(WORD),
                persistent: false,
            })
        })
    }

    fn get(&mut self, key: &Key, lane: usize) -> Value {
        let variable = self.variable(key, lane);
        self.builder.get(variable)
    }

    /// The value that a source gives each of `lanes`.
    pub fn source(&mut self, item: &Item, lanes: &[usize]) -> Result<Vec<Value>> {
        match item {
            Item::Immediate(words) => {
                let word =
                    |&lane: &usize| self.builder.integer(WORD, words[lane % words.len()].into());
                Ok(lanes.iter().map(word).collect())
            }
            Item::Register(register) => self.register_source(register, lanes),
            _ => {
                let message =
                    format!("expected a register or an immediate, found `{}`", excerpt(item));
                Err(Diagnostic::error(self.builder.span, message))
            }
        }
    }

    /// The first lane of a source.
    pub fn scalar(&mut self, item: &Item) -> Result<Value> {
        Ok(self.source(item, &[0])?[0])
    }

    fn register_source(&mut self, register: &Register, lanes: &[usize]) -> Result<Vec<Value>> {
        let swizzle = swizzle(register)?;
        let location =
            self.location(register, &Vec::from_iter(lanes.iter().map(|&lane| swizzle[lane])))?;
        self.read_swizzled(&location, register, lanes)
    }

    /// Reads a lane once, however often the register's swizzle repeats it.
    pub fn read_swizzled(
        &mut self,
        location: &Location<'_>,
        register: &Register,
        lanes: &[usize],
    ) -> Result<Vec<Value>> {
        let (swizzle, mut read) = (swizzle(register)?, [None; 4]);
        let values = lanes.iter().map(|&lane| {
            *read[swizzle[lane]].get_or_insert_with(|| {
                let value = self.read(location, swizzle[lane]);
                if register.negated { negate(&mut self.builder, value) } else { value }
            })
        });
        Ok(values.collect())
    }

    /// The location and the lanes that an instruction writes. `null` has no lanes.
    pub fn destination(&mut self, item: &Item) -> Result<(Location<'d>, Vec<usize>)> {
        let Item::Register(register) = item else {
            let message = format!("expected a register to write, found `{}`", excerpt(item));
            return Err(Diagnostic::error(self.builder.span, message));
        };
        match &*register.kind {
            "null" => {
                Ok((Location { holder: Holder::Registers(vec![]), span: register.span }, vec![]))
            }
            kind if matches!(kind, "r" | "x") || kind.starts_with('o') => {
                let lanes = mask(register)?;
                Ok((self.location(register, &lanes)?, lanes))
            }
            _ => Err(refuse(register, "cannot be written by this instruction")),
        }
    }

    fn location(&mut self, register: &Register, lanes: &[usize]) -> Result<Location<'d>> {
        let holder = match (&*register.kind, &register.indices[..]) {
            ("r", &[Index { offset, relative: None }]) if offset < self.declared.temps => {
                Holder::Registers(vec![((register.kind.clone(), Some(offset)), None)])
            }
            ("r", [Index { relative: None, .. }]) => {
                let temps = crate::base::count(self.declared.temps as usize, "temp");
                return Err(refuse(
                    register,
                    &format!("is not declared: `dxsa.dcl_temps` gives {temps}"),
                ));
            }
            ("r", _) => return Err(refuse(register, "needs one constant index")),
            ("x", [Index { offset, relative: None }, row]) => {
                let columns = self.declared.indexable.get(offset).map(|(columns, _)| columns);
                let columns = columns.ok_or_else(|| refuse(register, "is not declared"))?;
                Holder::Columns(columns, self.index(row)?)
            }
            ("x", _) => {
                return Err(refuse(register, "needs a number and a row, as in `x<[0, 1]>`"));
            }
            ("cb" | "icb", [naming @ .., row]) => {
                let (words, row) = (self.buffer(register, naming)?.words, self.index(row)?);
                let row = self.builder.resize(row, ADDRESS);
                Holder::Window(words, with_number(&mut self.builder, Operator::Shl, row, 2))
            }
            ("t" | "u" | "g", _) => {
                return Err(refuse(register, "is read only by `ld_` instructions"));
            }
            _ => Holder::Registers(self.ports(register, lanes)?),
        };
        Ok(Location { holder, span: register.span })
    }

    /// The buffer that the first indices of `register` name.
    pub fn buffer(&self, register: &Register, naming: &[Index]) -> Result<Buffer> {
        let fixed = |index: &Index| index.relative.is_none().then_some(index.offset);
        let key = (register.kind.clone(), naming.first().and_then(fixed));
        let buffer = self.declared.buffers.get(&key);
        let buffer = *buffer.ok_or_else(|| refuse(register, "is not declared"))?;
        match naming {
            [] | [_] => Ok(buffer),
            [_, slot] if buffer.slot.is_some() && fixed(slot) == buffer.slot => Ok(buffer),
            _ => Err(refuse(register, "indexes an array of buffers, which is not supported")),
        }
    }

    fn ports(&mut self, register: &Register, lanes: &[usize]) -> Result<Vec<(Key, Option<Value>)>> {
        let key = |number| (register.kind.clone(), number);
        let (range, computed) = match &register.indices[..] {
            [] => (key(None)..=key(None), None),
            &[Index { offset, relative: None }] => (key(Some(offset))..=key(Some(offset)), None),
            [index] => (key(Some(0))..=key(Some(u32::MAX)), Some(self.index(index)?)),
            _ => return Err(refuse(register, "has more than one index")),
        };
        let wired = self.declared.wired.range(range);
        let wired = wired.filter(|(_, wired)| lanes.is_empty() || lanes.iter().any(|&l| wired[l]));
        let candidates = wired.map(|(key, _)| {
            let number = key.1.unwrap_or_default().into();
            (
                key.clone(),
                computed.map(|index| test(&mut self.builder, index, Predicate::Eq, number)),
            )
        });
        let candidates: Vec<_> = candidates.collect();
        if candidates.is_empty() {
            Err(refuse(register, "is not declared"))
        } else {
            Ok(candidates)
        }
    }

    fn index(&mut self, index: &Index) -> Result<Value> {
        let Some(relative) = &index.relative else {
            return Ok(self.builder.integer(WORD, index.offset.into()));
        };
        let value = self.register_source(relative, &[0])?[0];
        Ok(match index.offset {
            0 => value,
            offset => with_number(&mut self.builder, Operator::Add, value, offset.into()),
        })
    }

    /// Whatever is not there reads as zero.
    fn read(&mut self, location: &Location<'_>, lane: usize) -> Value {
        let zero = self.builder.integer(WORD, 0);
        if let Holder::Registers(candidates) = &location.holder {
            return candidates.iter().fold(zero, |otherwise, (key, chosen)| {
                let value = self.get(key, lane);
                chosen.map_or(value, |chosen| self.builder.select(chosen, value, otherwise))
            });
        }
        let Some((words, inside, address)) = self.locate(location, lane) else { return zero };
        let value = self.sites.load(&mut self.builder, Cell::new(words.memory, address), WORD);
        self.builder.select(inside, value, zero)
    }

    /// A write to something that is not there is dropped.
    pub fn write(&mut self, location: &Location<'_>, lane: usize, value: Value) {
        if let Holder::Registers(candidates) = &location.holder {
            for (key, chosen) in candidates {
                let (variable, old) = (self.variable(key, lane), self.get(key, lane));
                let new = chosen.map_or(value, |chosen| self.builder.select(chosen, value, old));
                self.builder.set(variable, new);
            }
        } else if let Some((words, inside, address)) = self.locate(location, lane) {
            let after = continue_if(&mut self.builder, inside);
            self.sites.store(&mut self.builder, Cell::new(words.memory, address), value);
            self.builder.jump(after, &[]);
            self.builder.switch_to(after);
        }
    }

    /// A lane's memory, whether the lane lies inside it, and an address that does in any case.
    fn locate(&mut self, location: &Location<'_>, lane: usize) -> Option<(Words, Value, Value)> {
        let builder = &mut self.builder;
        builder.span = location.span;
        let (words, address) = match location.holder {
            Holder::Registers(_) => return None,
            Holder::Columns(columns, row) => (*columns.get(lane)?, row),
            Holder::Window(words, first) if lane == 0 => (words, first),
            Holder::Window(words, first) => {
                (words, with_number(builder, Operator::Add, first, lane as i64))
            }
        };
        let inside = test(builder, address, Predicate::Ult, words.size as i64);
        let low_bits = builder.resize(address, bits_to_count(words.size).max(1));
        if words.size.is_power_of_two() && words.size > 1 {
            return Some((words, inside, low_bits));
        }
        let first = builder.integer(builder.width(low_bits), 0);
        Some((words, inside, builder.select(inside, low_bits, first)))
    }
}
