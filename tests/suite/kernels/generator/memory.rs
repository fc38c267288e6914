//! Memories, and accesses whose indices often collide.

use std::fmt;

use super::values::{Counter, Scalar, Type};
use super::writer::Writer;
use super::{Kind, Subset};
use crate::support::mlir::listed;

#[derive(Clone)]
pub struct Memory {
    pub name: String,
    pub shape: Vec<u64>,
    pub element: Type,
}

impl Memory {
    pub fn size(&self) -> u64 {
        self.shape.iter().product()
    }

    /// `dense<...>` with these words, row by row.
    pub fn dense(&self, words: &[u128]) -> String {
        let literal = |&word: &u128| match self.element.width() {
            1 => (word == 1).to_string(),
            _ => self.element.signed(word).to_string(),
        };
        let mut rows: Vec<String> = words.iter().map(literal).collect();
        for &extent in self.shape.iter().rev() {
            rows = rows.chunks(extent as usize).map(|row| format!("[{}]", listed(row))).collect();
        }
        format!("dense<{}>", rows[0])
    }
}

/// The type.
impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extents: String = self.shape.iter().map(|extent| format!("{extent}x")).collect();
        write!(f, "memref<{extents}{}>", self.element)
    }
}

impl Writer {
    pub fn new_memory(&mut self) -> Memory {
        let shapes: [&[u64]; 12] =
            [&[2], &[4], &[5], &[8], &[16], &[24], &[32], &[40], &[4, 8], &[3, 7], &[1], &[]];
        let choices = if self.subset == Subset::Structured { 9 } else { shapes.len() };
        let shape = self.choose(&shapes[..choices]).into();
        Memory { name: String::new(), shape, element: self.any_type() }
    }

    pub fn declare_memory(&mut self, like: &Memory) -> String {
        let name = self.fresh("%m");
        self.memories.push(Memory { name: name.clone(), ..like.clone() });
        name
    }

    /// Writes the global `symbol` if it is needed, and gives the lines that open the function.
    pub fn local_memory(&mut self, symbol: &str) -> Vec<String> {
        let memory = self.new_memory();
        let name = self.declare_memory(&memory);
        let allocation =
            format!("{name} = memref.{}() : {memory}", self.choose(&["alloc", "alloca"]));
        if self.subset == Subset::Structured
            || (self.subset == Subset::Everything && self.rng.bool())
        {
            return vec![allocation];
        }
        let words: Vec<u128> = (0..memory.size()).map(|_| self.number(memory.element)).collect();
        self.line(format!(
            "memref.global \"private\" {symbol} : {memory} = {}",
            memory.dense(&words)
        ));
        let global = if self.one_in(4) { self.declare_memory(&memory) } else { name.clone() };
        let mut lines = vec![format!("{global} = memref.get_global {symbol} : {memory}")];
        if global != name {
            lines.extend([
                allocation,
                format!("memref.copy {global}, {name} : {memory} to {memory}"),
            ]);
        }
        lines
    }

    pub fn memory_like(&mut self, like: &Memory) -> Option<Memory> {
        let alike =
            |memory: &&Memory| (&memory.shape, memory.element) == (&like.shape, like.element);
        self.rng.choice(self.memories.iter().filter(alike).collect::<Vec<_>>()).cloned()
    }

    fn two_memories(&mut self) -> Option<(Memory, Memory)> {
        let first = self.rng.choice(&self.memories)?.clone();
        self.memory_like(&first).map(|second| (first, second))
    }

    pub fn copy(&mut self) {
        // Two names may stand for one memory, and MLIR leaves a copy onto itself undefined.
        let allowed = self.subset == Subset::Everything && self.trips < 16;
        if let Some((from, to)) = self.two_memories().filter(|_| allowed) {
            self.line(format!("memref.copy {}, {} : {from} to {to}", from.name, to.name));
        }
    }

    pub fn choose_memory(&mut self) {
        if let Some((a, b)) = self.two_memories() {
            let (condition, name) = (self.condition().name, self.declare_memory(&a));
            self.line(format!("{name} = arith.select {condition}, {}, {} : {a}", a.name, b.name));
        }
    }

    pub fn access(&mut self, kind: Kind) {
        let Some(memory) = self.rng.choice(&self.memories).cloned() else { return self.compute() };
        let (mut dialect, mut place) = self.place(&memory);
        if kind != Kind::Store {
            let loaded = self.temporary(memory.element, format!("{dialect}.load {place}"));
            self.values.push(loaded);
        }
        if kind == Kind::Load {
            return;
        }
        let mut value = self.pick(memory.element);
        if let Some(loaded) = self.values.last().cloned().filter(|_| kind == Kind::Update) {
            let name = self.choose(&["addi", "addi", "xori", "muli"]);
            value = self.binary(name, &loaded, &value);
            if self.one_in(3) {
                (dialect, place) = self.place(&memory);
            }
        }
        self.line(format!("{dialect}.store {}, {place}", value.name));
    }

    /// The dialect of an access, and its `%memory[indices] : type`.
    fn place(&mut self, memory: &Memory) -> (&'static str, String) {
        let counters = self.counters(true);
        let affine = !counters.is_empty() && !self.one_in(3);
        let index = |&extent: &u64| match affine {
            true => self.affine_index(&counters, extent),
            false => self.index_below(extent).name,
        };
        let indices = listed(memory.shape.iter().map(index));
        (if affine { "affine" } else { "memref" }, format!("{}[{indices}] : {memory}", memory.name))
    }

    pub fn counters(&self, only_affine: bool) -> Vec<(Scalar, Counter)> {
        let all = self.values.iter().filter_map(|value| Some((value.clone(), value.counter?)));
        all.filter(|(_, counter)| counter.affine || !only_affine).collect()
    }

    /// Some counters with their factors, an offset, and the most that their sum can be.
    fn linear(&mut self, counters: &[(Scalar, Counter)]) -> (Vec<(Scalar, i64)>, u64, u64) {
        let mut offset = self.choose(&[0, 0, 0, 1, 1, 2, 3]);
        let (mut terms, mut most) = (Vec::new(), offset);
        for (position, (value, counter)) in counters.iter().rev().enumerate() {
            if self.one_in(if position == 0 { 6 } else { 2 }) {
                continue;
            }
            let factor: i64 = self.choose(&[1, 1, 1, 1, 1, 2, 3, 4, -1]);
            offset += if factor < 0 { counter.most } else { 0 };
            most += factor.unsigned_abs() * counter.most;
            terms.push((value.clone(), factor));
        }
        (terms, offset, most)
    }

    fn affine_index(&mut self, counters: &[(Scalar, Counter)], extent: u64) -> String {
        let (terms, offset, most) = self.linear(counters);
        let terms = terms.iter().map(|(value, factor)| format!("{} * {factor} + ", value.name));
        let sum = format!("{}{offset}", terms.collect::<String>());
        match self.rng.u8(..8) {
            0 => format!("(({sum} - 5) floordiv {}) mod {extent}", self.rng.u8(2..5)),
            1 => format!("(({sum} - 5) ceildiv {}) mod {extent}", self.rng.u8(2..5)),
            _ if most < extent => sum,
            _ => format!("({sum}) mod {extent}"),
        }
    }

    pub fn index_below(&mut self, extent: u64) -> Scalar {
        let (index, most) = if self.one_in(3) {
            (self.pick(Type::Index), u64::MAX)
        } else {
            let (terms, offset, most) = self.linear(&self.counters(false));
            let mut sum = self.constant(Type::Index, offset.into());
            for (value, factor) in terms {
                let scaled = if factor == 1 {
                    value
                } else {
                    self.with_constant("muli", &value, factor as u64)
                };
                sum = self.binary("addi", &scaled, &sum);
            }
            (sum, most)
        };
        match self.rng.u8(..6) {
            _ if most < extent => index,
            0 => self.with_constant("remui", &index, extent),
            1 => self.with_constant("minui", &index, extent - 1),
            _ => self.with_constant("andi", &index, (1 << extent.ilog2()) - 1),
        }
    }
}
