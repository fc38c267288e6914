//! Products and divisions that take turns on shared operators.

use fastrand::Rng;

use super::assert_matches_source;
use crate::support::{Scratch, seeds, shakedown};

const MEMORY: &str = "memref<40xi32>";
const OPERATORS: [&str; 7] = ["muli", "muli", "muli", "muli", "divui", "remui", "divsi"];

struct Writer {
    rng: Rng,
    text: String,
    values: usize,
}

impl Writer {
    fn define(&mut self, op: String) -> String {
        self.values += 1;
        self.text += &format!("%v{} = {op}\n", self.values);
        format!("%v{}", self.values)
    }

    /// One of `values`, whole or cut to fewer bits with or without a sign.
    fn operand(&mut self, values: &[String]) -> String {
        let value = values[self.rng.usize(..values.len())].clone();
        let Some(bits) = self.rng.choice([None, None, Some(12), Some(16), Some(27)]).flatten()
        else {
            return value;
        };
        let cut = self.define(format!("arith.trunci {value} : i32 to i{bits}"));
        let extension = if self.rng.bool() { "extsi" } else { "extui" };
        self.define(format!("arith.{extension} {cut} : i{bits} to i32"))
    }

    /// A few costly ops on `values`, and on `sum` too now and then. Returns the new sum.
    fn arithmetic(&mut self, mut values: Vec<String>, mut sum: String) -> String {
        values.extend((self.rng.u8(..5) == 0).then(|| sum.clone()));
        for _ in 0..self.rng.u8(1..4) {
            let (a, b) = (self.operand(&values), self.operand(&values));
            let operator = self.rng.choice(OPERATORS).unwrap();
            let result = self.define(format!("arith.{operator} {a}, {b} : i32"));
            sum = self.define(format!("arith.xori {sum}, {result} : i32"));
            values.push(result);
        }
        sum
    }

    fn any_loop(&mut self, first: &str, depth: u32) -> String {
        let (trips, result) =
            (self.rng.choice([2, 5, 17, 32]).unwrap() / (depth + 1), self.values + 1);
        self.define(format!(
            "affine.for %i{result} = 0 to {trips} iter_args(%s{result} = {first}) -> i32 {{"
        ));
        let mut values = vec!["%x".to_owned()];
        for _ in 0..self.rng.u8(1..6) {
            let (memory, offset) = (self.rng.choice(["%a", "%a", "%b"]).unwrap(), self.rng.u8(..8));
            let factor = self.rng.choice(["", "", " floordiv 2"]).unwrap();
            values.push(
                self.define(format!(
                    "affine.load {memory}[%i{result}{factor} + {offset}] : {MEMORY}"
                )),
            );
        }
        let mut sum = self.arithmetic(values, format!("%s{result}"));
        for _ in 0..if depth == 0 { self.rng.choice([0, 0, 1, 2]).unwrap() } else { 0 } {
            sum = self.any_loop(&sum, depth + 1);
        }
        if let Some(memory) = self.rng.choice([None, Some("%b"), Some("%c")]).flatten() {
            self.text += &format!("affine.store {sum}, {memory}[%i{result}] : {MEMORY}\n");
        }
        self.text += &format!("affine.yield {sum} : i32\n}}\n");
        format!("%v{result}")
    }
}

fn kernel(seed: u64) -> String {
    let text =
        format!("func.func @top(%a: {MEMORY}, %b: {MEMORY}, %c: {MEMORY}, %x: i32) -> i32 {{\n");
    let mut writer = Writer { rng: Rng::with_seed(seed), text, values: 0 };
    let mut sum = "%x".to_owned();
    for _ in 0..writer.rng.u8(1..4) {
        sum = writer.any_loop(&sum, 0);
        if writer.rng.u8(..3) == 0 {
            sum = writer.arithmetic(vec!["%x".into(), sum.clone()], sum);
        }
    }
    format!("{}return {sum} : i32\n}}\n", writer.text)
}

#[test]
fn shared_operators_keep_the_results() {
    for seed in seeds(60) {
        assert_matches_source(seed, &kernel(seed), None);
    }
}

/// It also shows that these kernels do share operators.
#[test]
fn shared_operators_match_verilator() {
    let shares = |kernel: &String| {
        let rtl = shakedown(["build", "-", "--memory", "single"]).stdin(kernel).succeeds().stdout;
        rtl.contains(" operand_s")
    };
    let sharing: Vec<String> = seeds(3).map(kernel).filter(shares).collect();
    assert!(!sharing.is_empty());
    for kernel in sharing {
        let scratch = Scratch::new();
        let path = scratch.write("kernel.mlir", kernel);
        shakedown(["check", &path, "--memory", "single", "--runs", "2"]).succeeds();
    }
}
