//! Products, divisions and floating-point ops that take turns on shared operators.

use fastrand::Rng;

use super::assert_matches_source;
use crate::support::{Scratch, seeds, shakedown};

const MEMORY: &str = "memref<40xi32>";
const OPERATORS: [&str; 7] = ["muli", "muli", "muli", "muli", "divui", "remui", "divsi"];

struct Writer {
    rng: Rng,
    text: String,
    values: usize,
    has_floats: bool,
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

    /// An op on the low halves of `a` and `b` as floats, or a choice between two.
    fn float_op(&mut self, a: &str, b: &str) -> String {
        let [x, y] = [a, b].map(|value| {
            let half = self.define(format!("arith.trunci {value} : i32 to i16"));
            self.define(format!("arith.bitcast {half} : i16 to f16"))
        });
        let op = |writer: &mut Self, x: &str, y: &str| {
            let op = match writer.rng.u8(..12) {
                0..3 => format!("arith.addf {x}, {y} : f16"),
                3..6 => format!("arith.subf {x}, {y} : f16"),
                6 | 7 => format!("arith.mulf {x}, {y} : f16"),
                8 => format!("arith.divf {x}, {y} : f16"),
                9 => format!("math.fma {x}, {y}, {x} : f16"),
                10 => format!("arith.sitofp {a} : i32 to f16"),
                _ => format!("math.{} {x} : f16", writer.rng.choice(["sqrt", "exp2"]).unwrap()),
            };
            writer.define(op)
        };
        let mut result = op(self, &x, &y);
        if self.rng.u8(..3) == 0 {
            let other = op(self, &y, &x);
            let less = self.define(format!("arith.cmpf olt, {x}, {y} : f16"));
            result = self.define(format!("arith.select {less}, {result}, {other} : f16"));
        }
        let bits = self.define(format!("arith.bitcast {result} : f16 to i16"));
        self.define(format!("arith.extui {bits} : i16 to i32"))
    }

    /// A few costly ops on `values`, and on `sum` too now and then. Returns the new sum.
    fn arithmetic(&mut self, mut values: Vec<String>, mut sum: String) -> String {
        values.extend((self.rng.u8(..5) == 0).then(|| sum.clone()));
        for _ in 0..self.rng.u8(1..4) {
            let (a, b) = (self.operand(&values), self.operand(&values));
            let operator = self.rng.choice(OPERATORS).unwrap();
            let result = match self.has_floats && self.rng.u8(..6) > 0 {
                true => self.float_op(&a, &b),
                false => self.define(format!("arith.{operator} {a}, {b} : i32")),
            };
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

fn kernel(seed: u64, has_floats: bool) -> String {
    let text =
        format!("func.func @top(%a: {MEMORY}, %b: {MEMORY}, %c: {MEMORY}, %x: i32) -> i32 {{\n");
    let mut writer = Writer { rng: Rng::with_seed(seed), text, values: 0, has_floats };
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
        assert_matches_source(seed, &kernel(seed, false), None);
    }
}

#[test]
fn shared_float_units_keep_the_results() {
    for seed in seeds(15) {
        assert_matches_source(seed, &kernel(seed, true), None);
    }
}

/// It also shows that these kernels do share operators.
#[test]
fn shared_operators_match_verilator() {
    let shares = |kernel: &String| {
        let report = shakedown(["report", "-", "--json", "--memory", "single"]).stdin(kernel);
        !report.succeeds().json()["units"].as_array().unwrap().is_empty()
    };
    let sharing = [false, true].map(|has_floats| {
        let quick = if has_floats { 2 } else { 3 };
        Vec::from_iter(seeds(quick).map(|seed| kernel(seed, has_floats)).filter(shares))
    });
    assert!(sharing.iter().all(|kernels| !kernels.is_empty()));
    for kernel in sharing.concat() {
        let scratch = Scratch::new();
        let path = scratch.write("kernel.mlir", kernel);
        shakedown(["check", &path, "--memory", "single", "--runs", "2"]).succeeds();
    }
}
