//! Random kernels that are dense in what the passes on RAMs look for: neighbouring addresses,
//! borders, stores into a window, and predicates that exclude or overlap each other.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

/// The arguments `%in2` and `%in3`, and a local memory.
const MEMORIES: [&str; 3] = ["%in2", "%in3", "%local"];
/// The most that the argument `%count` and the argument `%shift` are.
pub const MOST_COUNT: i64 = 9;
pub const MOST_SHIFT: i64 = 3;

pub struct Kernel {
    pub text: String,
    pub vectors: Value,
    /// Of each of `MEMORIES`.
    pub sizes: [i64; 3],
}

/// An `index`, and its least and greatest value.
#[derive(Clone)]
pub struct Index {
    pub name: String,
    pub low: i64,
    pub high: i64,
}

/// What the statements of one loop draw from.
pub struct Scope {
    /// Addresses are small offsets from these.
    pub bases: Vec<Index>,
    pub flags: Vec<String>,
    pub memories: Vec<usize>,
    pub spread: i64,
    /// Out of 8.
    pub stores: u32,
    pub branches: u32,
}

pub struct Writer {
    pub rng: Rng,
    text: String,
    sizes: [i64; 3],
    values: usize,
}

/// `unrolled` asks for loops with more accesses than are compared in pairs.
pub fn kernel(seed: u64, unrolled: bool) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let choices: &[i64] = if unrolled { &[48, 64] } else { &[24, 32, 37, 64, 100, 128] };
    let sizes = [(); 3].map(|()| choices[rng.usize(..choices.len())]);
    let mut writer = Writer::new(rng, sizes);
    let mut sum = writer.value("arith.constant 1 : i16");
    for _ in 0..if unrolled { 1 } else { writer.rng.usize(1..=3) } {
        sum = writer.nest(sum, unrolled);
    }
    let counts =
        if unrolled { vec![4, 1] } else { vec![writer.rng.i64(2..=MOST_COUNT), 0, MOST_COUNT, 1] };
    let local = format!("%local = memref.alloca() : {}", writer.ty(2));
    writer.finish(sum, &local, counts)
}

impl Writer {
    pub fn new(rng: Rng, sizes: [i64; 3]) -> Self {
        Self { rng, text: String::new(), sizes, values: 0 }
    }

    /// `local` defines `%local`. The vectors have a call for each of `counts`.
    pub fn finish(mut self, sum: String, local: &str, counts: Vec<i64>) -> Kernel {
        // The local memory lasts from call to call, and all of it reaches the result.
        let [zero, end, one] = [0, self.sizes[2], 1].map(|number| self.index(number).name);
        let header =
            format!("scf.for %at = {zero} to {end} step {one} iter_args(%sum = {sum}) -> i16 {{");
        let sum = self.value(&header);
        let word = self.value(&format!("memref.load %local[%at] : {}", self.ty(2)));
        let next = self.mix("%sum", &word);
        self.line(&format!("scf.yield {next} : i16\n}}\nreturn {sum} : i16"));

        let [a, b] = [0, 1].map(|memory| self.ty(memory));
        let Writer { mut rng, text, sizes, .. } = self;
        let text = format!(
            "func.func @top(%count: index, %shift: index, %in2: {a}, %in3: {b}) -> i16 {{\n\
         {local}\n{text}}}\n"
        );
        let shifts = Vec::from_iter(counts.iter().map(|_| rng.i64(0..=MOST_SHIFT)));
        let [a, b] = [0, 1].map(|memory| Vec::from_iter((0..sizes[memory]).map(|_| rng.u16(..))));
        let vectors = json!({
            "inputs": {"in0": counts, "in1": shifts, "in4": counts.len()},
            "memories": {"in2": {"init": a}, "in3": {"init": b}},
        });
        Kernel { text, vectors, sizes }
    }

    pub fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    /// What `write` writes, and then the same with `%in2` and `%in3` in each other's places.
    pub fn there_and_back(&mut self, write: impl FnOnce(&mut Self)) {
        let (always, start) = (self.value("arith.constant true"), self.text.len());
        self.line(&format!("scf.if {always} {{"));
        write(self);
        self.line("}");
        let parts = self.text[start..].split("%in2").map(|part| part.replace("%in3", "%in2"));
        let swapped = Vec::from_iter(parts).join("%in3");
        self.text += &swapped;
    }

    pub fn name(&mut self) -> String {
        self.values += 1;
        format!("%v{}", self.values)
    }

    pub fn value(&mut self, op: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {op}"));
        name
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn ty(&self, memory: usize) -> String {
        format!("memref<{}xi16>", self.sizes[memory])
    }

    pub fn index(&mut self, number: i64) -> Index {
        Index {
            name: self.value(&format!("arith.constant {number} : index")),
            low: number,
            high: number,
        }
    }

    pub fn add(&mut self, a: &Index, b: &Index) -> Index {
        let name = self.value(&format!("arith.addi {}, {} : index", a.name, b.name));
        Index { name, low: a.low + b.low, high: a.high + b.high }
    }

    pub fn times(&mut self, a: &Index, factor: i64) -> Index {
        let by = self.index(factor).name;
        let (name, ends) = (
            self.value(&format!("arith.muli {}, {by} : index", a.name)),
            [a.low * factor, a.high * factor],
        );
        Index { name, low: ends[0].min(ends[1]), high: ends[0].max(ends[1]) }
    }

    /// A sum in which every word and its order count.
    pub fn mix(&mut self, sum: &str, word: &str) -> String {
        let one = self.value("arith.constant 1 : i16");
        let half = self.value(&format!("arith.shrui {sum}, {one} : i16"));
        let stirred = self.value(&format!("arith.xori {sum}, {half} : i16"));
        self.value(&format!("arith.addi {stirred}, {word} : i16"))
    }

    /// Straight code, a loop, or a loop over rows around one.
    fn nest(&mut self, sum: String, unrolled: bool) -> String {
        let zero = self.index(0);
        match self.rng.u32(..6) {
            0 => self.body(sum, &zero, &zero, unrolled),
            1 | 2 => {
                let [end, one] = [3, 1].map(|number| self.index(number).name);
                let (row, carried) = (self.name(), self.name());
                let header = format!(
                    "scf.for {row} = {} to {end} step {one} iter_args({carried} = {sum}) -> i16 {{",
                    zero.name
                );
                let (result, pitch) = (self.value(&header), self.pick(&[1, 5, 8]));
                let row = self.times(&Index { name: row, low: 0, high: 2 }, pitch);
                let next = self.inner_loop(carried, &row, unrolled);
                self.line(&format!("scf.yield {next} : i16\n}}"));
                result
            }
            _ => self.inner_loop(sum, &zero, unrolled),
        }
    }

    fn inner_loop(&mut self, sum: String, row: &Index, unrolled: bool) -> String {
        let (low, trips, step) = (
            self.rng.i64(0..4),
            if unrolled { 3 } else { self.pick(&[0, 1, 2, 7, 11, 16, 19]) },
            self.pick(&[1, 1, 1, 2]),
        );
        let [first, by, fixed] = [low, step, low + trips].map(|number| self.index(number));
        let count = Index { name: "%count".into(), low: 0, high: MOST_COUNT };
        let end = if self.rng.u32(..3) == 0 { count } else { fixed };
        let (counter, carried) =
            (Index { name: self.name(), low, high: low.max(end.high - 1) }, self.name());
        let (at, first, bound) = (&counter.name, &first.name, &end.name);
        if self.rng.u32(..4) > 0 {
            let header = format!(
                "scf.for {at} = {first} to {bound} step {} iter_args({carried} = {sum}) -> i16 {{",
                by.name
            );
            let result = self.value(&header);
            let next = self.body(carried, &counter, row, unrolled);
            self.line(&format!("scf.yield {next} : i16\n}}"));
            return result;
        }
        // Tested at its end, the loop runs once even if it starts past its bound.
        let (result, types) = (self.name(), "(index, i16)");
        self.line(&format!(
            "{result}:2 = scf.while ({at} = {first}, {carried} = {sum}) : {types} -> {types} {{"
        ));
        let (next, on) =
            (self.body(carried, &counter, row, unrolled), self.add(&counter, &by).name);
        let lands = step == 1 && end.low > low;
        let relation = self.pick(&["slt", "ult", if lands { "ne" } else { "slt" }]);
        let again = self.value(&format!("arith.cmpi {relation}, {on}, {bound} : index"));
        let (a, b) = (self.name(), self.name());
        self.line(&format!("scf.condition({again}) {on}, {next} : index, i16\n}} do {{"));
        self.line(&format!("^bb0({a}: index, {b}: i16):\nscf.yield {a}, {b} : index, i16\n}}"));
        format!("{result}#1")
    }

    fn body(&mut self, mut sum: String, counter: &Index, row: &Index, unrolled: bool) -> String {
        let bases =
            (0..self.pick(&[1, 1, 1, 2, 3])).map(|_| self.base(&sum, counter, row)).collect();
        let bit = self.value(&format!("arith.index_cast {} : index to i16", counter.name));
        let flags =
            [&sum, &bit].map(|word| self.value(&format!("arith.trunci {word} : i16 to i1"))).into();
        let memories = (0..if unrolled { 1 } else { self.pick(&[1, 1, 2]) })
            .map(|_| self.rng.usize(..MEMORIES.len()))
            .collect();
        let spread = if unrolled { self.pick(&[12, 30]) } else { self.pick(&[1, 2, 2, 4, 9]) };
        let (stores, branches) =
            (self.pick(&[0, 2, 3, 4]), self.pick(&[0, 0, 1, if unrolled { 1 } else { 3 }]));
        let scope = Scope { bases, flags, memories, spread, stores, branches };
        for _ in 0..if unrolled { self.rng.usize(110..140) } else { self.rng.usize(2..9) } {
            sum = self.statement(sum, &scope, 2);
        }
        sum
    }

    fn base(&mut self, sum: &str, counter: &Index, row: &Index) -> Index {
        let stride = self.pick(&[1, 1, 1, 1, -1, 2, 3, 4]);
        let moving = self.times(counter, stride);
        let start = self.pick(&[-1, 0, 0, 2, 13]);
        let start = self.index(start - moving.low.min(0));
        let base = self.add(&moving, &start);
        let base = self.add(&base, row);
        match self.rng.u32(..8) {
            0 | 1 => self.add(&base, &Index { name: "%shift".into(), low: 0, high: MOST_SHIFT }),
            2 => {
                let bits = self.value(&format!("arith.trunci {sum} : i16 to i3"));
                Index {
                    name: self.value(&format!("arith.index_castui {bits} : i3 to index")),
                    low: 0,
                    high: 7,
                }
            }
            _ => base,
        }
    }

    pub fn statement(&mut self, sum: String, scope: &Scope, depth: u32) -> String {
        if depth > 0 && self.rng.u32(..8) < scope.branches {
            let flag = match self.rng.u32(..3) {
                0 => self.value(&format!("arith.trunci {sum} : i16 to i1")),
                _ => self.pick(&scope.flags),
            };
            let result = self.value(&format!("scf.if {flag} -> i16 {{"));
            for (least, end) in [(1, "} else {"), (0, "}")] {
                let count = self.rng.usize(least..3);
                let next =
                    (0..count).fold(sum.clone(), |sum, _| self.statement(sum, scope, depth - 1));
                self.line(&format!("scf.yield {next} : i16\n{end}"));
            }
            return result;
        }
        let (memory, base, offset) =
            (self.pick(&scope.memories), self.pick(&scope.bases), self.rng.i64(0..=scope.spread));
        let (offset, size) = (self.index(offset), self.index(self.sizes[memory]));
        let address = self.add(&base, &offset);
        if address.low >= 0 && address.high < size.low {
            return self.access(sum, scope, memory, &address.name);
        }
        if self.rng.u32(..4) == 0 {
            let wrapped =
                self.value(&format!("arith.remui {}, {} : index", address.name, size.name));
            return self.access(sum, scope, memory, &wrapped);
        }
        let inside =
            self.value(&format!("arith.cmpi ult, {}, {} : index", address.name, size.name));
        let result = self.value(&format!("scf.if {inside} -> i16 {{"));
        let next = self.access(sum.clone(), scope, memory, &address.name);
        self.line(&format!("scf.yield {next} : i16\n}} else {{\nscf.yield {sum} : i16\n}}"));
        result
    }

    fn access(&mut self, sum: String, scope: &Scope, memory: usize, address: &str) -> String {
        let element = format!("{}[{address}] : {}", MEMORIES[memory], self.ty(memory));
        let word = if self.rng.u32(..8) < scope.stores {
            self.line(&format!("memref.store {sum}, {element}"));
            self.value("arith.constant 77 : i16")
        } else {
            self.value(&format!("memref.load {element}"))
        };
        self.mix(&sum, &word)
    }
}
