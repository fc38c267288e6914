//! Whole programs: loops and long stretches that seldom run, and large functions with several callers.

use fastrand::Rng;

use super::assert_matches_source;
use crate::support::{Scratch, memory_flags, seeds, shakedown};

const MEMORY: &str = "memref<32xi32>";
const MEMORIES: [&str; 3] = ["%a", "%b", "%c"];

struct Writer {
    rng: Rng,
    text: String,
    names: usize,
    /// The functions so far, which the next may call.
    functions: usize,
    /// The statements that the function may still have.
    fuel: u32,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}\n", line.as_ref());
    }

    fn define(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    /// Mostly one of the latest.
    fn pick(&mut self, values: &[String]) -> String {
        let back = if self.rng.bool() { 0 } else { self.rng.usize(..values.len()) };
        values[values.len() - 1 - back].clone()
    }

    fn low_bits(&mut self, values: &[String], bits: u32) -> String {
        let value = self.pick(values);
        let low = self.define(format!("arith.trunci {value} : i32 to i{bits}"));
        self.define(format!("arith.index_castui {low} : i{bits} to index"))
    }

    fn place(&mut self, values: &[String]) -> String {
        let memory = self.rng.choice(MEMORIES).unwrap();
        format!("{memory}[{}] : {MEMORY}", self.low_bits(values, 5))
    }

    fn combine(&mut self, a: &str, values: &[String]) -> String {
        let operator = self.rng.choice(["addi", "addi", "subi", "xori", "muli"]).unwrap();
        let b = &values[self.rng.usize(..values.len())];
        let (mixed, shift) = (self.define(format!("arith.{operator} {a}, {b} : i32")), "%three");
        let high = self.define(format!("arith.shrui {mixed}, {shift} : i32"));
        self.define(format!("arith.addi {high}, {a} : i32"))
    }

    /// A comparison, or two that the second of is made only if it matters.
    fn test(&mut self, values: &[String]) -> String {
        let (value, bits) = (self.pick(values), self.rng.u8(1..3));
        let low = self.define(format!("arith.trunci {value} : i32 to i{bits}"));
        let zero = self.define(format!("arith.constant 0 : i{bits}"));
        let relation = self.rng.choice(["eq", "ne"]).unwrap();
        let first = self.define(format!("arith.cmpi {relation}, {low}, {zero} : i{bits}"));
        if self.rng.u8(..4) > 0 {
            return first;
        }
        let (both, is_and) = (self.define(format!("scf.if {first} -> i1 {{")), self.rng.bool());
        for is_taken in [true, false] {
            let mut outcome = first.clone();
            if is_taken == is_and {
                let place = self.place(values);
                let loaded = self.define(format!("memref.load {place}"));
                outcome = self.define(format!("arith.trunci {loaded} : i32 to i1"));
            }
            self.line(format!(
                "scf.yield {outcome} : i1\n}}{}",
                if is_taken { " else {" } else { "" }
            ));
        }
        both
    }

    /// Returns a value that depends on most of them.
    fn statements(&mut self, mut values: Vec<String>, depth: u32) -> String {
        for _ in 0..self.rng.u8(1..6) {
            self.fuel = self.fuel.saturating_sub(1);
            let kinds = if depth < 4 && self.fuel > 0 { 13 } else { 5 };
            let value = match self.rng.u8(..kinds) {
                0 => self.pick(&values),
                1..=3 => {
                    let place = self.place(&values);
                    self.define(format!("memref.load {place}"))
                }
                4 => {
                    let (value, place) = (self.pick(&values), self.place(&values));
                    self.line(format!("memref.store {value}, {place}"));
                    continue;
                }
                5..=7 => self.branch(&values, depth),
                8 if depth < 3 => self.counted_loop(&values, depth),
                9 if depth < 3 => self.searching_loop(&values, depth),
                _ if self.functions > 0 => self.call(&values),
                _ => self.branch(&values, depth),
            };
            let sum = self.combine(&value, &values);
            let last = values.last().unwrap();
            values.push(self.define(format!("arith.xori {sum}, {last} : i32")));
        }
        values.pop().unwrap()
    }

    fn branch(&mut self, values: &[String], depth: u32) -> String {
        let test = self.test(values);
        let result = self.define(format!("scf.if {test} -> i32 {{"));
        for ending in ["} else {", "}"] {
            let value = match self.rng.u8(..3) {
                0 => self.pick(values),
                _ => self.statements(values.to_vec(), depth + 1),
            };
            self.line(format!("scf.yield {value} : i32\n{ending}"));
        }
        result
    }

    fn counted_loop(&mut self, values: &[String], depth: u32) -> String {
        let trips = match self.rng.bool() {
            true => self.low_bits(values, 2),
            false => self.define(format!("arith.constant {} : index", 2 + self.names % 4)),
        };
        let (first, counter, sum) = (self.pick(values), self.name(), self.name());
        let result = self.define(format!(
            "scf.for {counter} = %zero to {trips} step %one iter_args({sum} = {first}) -> i32 {{"
        ));
        let count = self.define(format!("arith.index_cast {counter} : index to i32"));
        let next = self.statements([values, &[count, sum]].concat(), depth + 1);
        self.line(format!("scf.yield {next} : i32\n}}"));
        result
    }

    /// It ends on a test of its data, or after three trips.
    fn searching_loop(&mut self, values: &[String], depth: u32) -> String {
        let first = self.pick(values);
        let [result, counter, sum] = [(); 3].map(|()| self.name());
        self.line(format!(
            "{result}:2 = scf.while ({counter} = %zero, {sum} = {first}) : (index, i32) -> (index, i32) {{"
        ));
        let inner = [values, std::slice::from_ref(&sum)].concat();
        let passes = self.test(&inner);
        let more = self.define(format!("arith.cmpi ule, {counter}, %two : index"));
        let goes_on = self.define(format!("arith.andi {passes}, {more} : i1"));
        self.line(format!("scf.condition({goes_on}) {counter}, {sum} : index, i32\n}} do {{"));
        self.line(format!("^body({counter}: index, {sum}: i32):"));
        let next = self.statements(inner, depth + 2);
        let stepped = self.define(format!("arith.addi {counter}, %one : index"));
        self.line(format!("scf.yield {stepped}, {next} : index, i32\n}}"));
        format!("{result}#1")
    }

    fn call(&mut self, values: &[String]) -> String {
        let (callee, x) = (self.rng.usize(..self.functions), self.pick(values));
        let memories = ["%a, %b, %c", "%a, %b, %c", "%a, %b, %b", "%b, %a, %c", "%a, %c, %c"];
        let memories = self.rng.choice(memories).unwrap();
        self.fuel = self.fuel.saturating_sub(2);
        self.define(format!(
            "func.call @f{callee}({memories}, {x}) : ({MEMORY}, {MEMORY}, {MEMORY}, i32) -> i32"
        ))
    }

    fn body(&mut self, fuel: u32) {
        self.line("%zero = arith.constant 0 : index\n%one = arith.constant 1 : index");
        self.line("%two = arith.constant 2 : index\n%three = arith.constant 3 : i32");
        let mut values = vec!["%three".to_owned(), "%x".to_owned()];
        self.fuel = fuel;
        while self.fuel > 0 {
            values.push(self.statements(values.clone(), 0));
        }
        self.line(format!("return {} : i32\n}}", values.pop().unwrap()));
    }
}

fn program(seed: u64) -> String {
    let rng = Rng::with_seed(seed);
    let mut writer = Writer { rng, text: String::new(), names: 0, functions: 0, fuel: 0 };
    let [a, b, c] = MEMORIES.map(|name| format!("{name}: {MEMORY}"));
    for function in 0..seed % 3 {
        let inlining = writer.rng.choice(["", "attributes {no_inline}"]).unwrap();
        writer.line(format!(
            "func.func private @f{function}({a}, {b}, {c}, %x: i32) -> i32 {inlining} {{"
        ));
        writer.body(6);
        writer.functions += 1;
    }
    writer.line(format!("func.func @top({a}, {b}, %x: i32) -> i32 {{"));
    writer.line(format!("%c = memref.alloc() : {MEMORY}"));
    writer.body(20);
    writer.text
}

#[test]
fn programs_match_the_source() {
    for seed in seeds(18) {
        assert_matches_source(seed, &program(seed), None);
    }
}

fn succeeds(command: &[&str], seed: u64, program: &str) {
    let scratch = Scratch::new();
    let run = shakedown(command).args([&scratch.write("program.mlir", program), "--period", "12"]);
    let finished = run.args(memory_flags(seed, program)).args(["--runs", "2"]).finish();
    assert_eq!(finished.status, Some(0), "SHAKEDOWN_SEED={seed}\n{program}\n{finished}");
}

#[test]
fn every_pass_keeps_the_results_of_programs() {
    seeds(5).for_each(|seed| succeeds(&["sim", "--verify-each"], seed, &program(seed)));
}

/// A register that has been jumped over starts with other bits in Verilator than in the model, so
/// this also shows that none decides the timing.
#[test]
fn programs_that_jump_match_verilator() {
    let jumps = |&seed: &u64| {
        let (program, build) = (program(seed), shakedown(["build", "-", "--period", "12"]));
        build
            .args(memory_flags(seed, &program))
            .stdin(program)
            .succeeds()
            .stdout
            .contains(" skip_s")
    };
    let jumping: Vec<u64> = seeds(3).filter(jumps).collect();
    assert!(!jumping.is_empty());
    jumping.into_iter().for_each(|seed| succeeds(&["check"], seed, &program(seed)));
}
