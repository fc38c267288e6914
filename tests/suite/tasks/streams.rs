//! Random tasks that streams join: rates that depend on data, several transfers in an iteration,
//! loops around the tasks, and values and memories that they share.

use std::fmt::Write;

use fastrand::Rng;

use super::body::Body;

const TABLE: &str = "memref<8xi32>";

struct Generator {
    rng: Rng,
    declarations: String,
    body: Body,
    streams: usize,
    /// The values in scope.
    known: Vec<String>,
    /// Whether the task being written may use the memory `%m`.
    has_memory: bool,
}

/// Each task takes `TOKENS` tokens from each of its inputs and gives as many to each of its outputs,
/// and every stream inside is that deep, so no run deadlocks. `are_shallow` leaves the depths open.
pub fn kernel(seed: u64, are_shallow: bool) -> String {
    let (rng, known) = (Rng::with_seed(seed), vec!["%k".into(), "%one".into()]);
    let (declarations, body) = Default::default();
    let mut generator = Generator { rng, declarations, body, streams: 0, known, has_memory: false };
    generator.function(are_shallow);
    generator.declarations + &generator.body.text
}

const TOKENS: usize = 12;

impl Generator {
    fn stream(&mut self, visibility: &str, attributes: &str) -> String {
        self.streams += 1;
        let name = format!("@s{}", self.streams);
        let _ =
            writeln!(self.declarations, "shakedown.stream {visibility}{name} : i32{attributes}");
        name
    }

    fn function(&mut self, are_shallow: bool) {
        self.body.text = format!("func.func @top(%m: {TABLE}, %k: i32) -> i32 {{\n");
        self.body.line("%one = arith.constant 1 : i32");
        let is_repeated = self.rng.u8(..3) == 0;
        let outside = self.known.len();
        if is_repeated {
            self.body.line("%three = arith.constant 3 : i32");
            self.body.line("%low = arith.andi %k, %three : i32");
            self.body.line("%frames = arith.index_cast %low : i32 to index");
            self.body
                .line("%all = affine.for %frame = 0 to %frames iter_args(%last = %k) -> i32 {");
            self.known.push("%last".into());
        }
        let (tasks, mut open) = (self.rng.usize(1..=4), Vec::new());
        let depth = if are_shallow { String::new() } else { format!(" {{depth = {TOKENS}}}") };
        for task in 1..=tasks {
            let kept = if task == tasks { 0 } else { self.rng.usize(..=open.len() / 2) };
            let inputs = open.split_off(kept);
            let count = if task == tasks { 0 } else { self.rng.usize(1..=2) };
            let outputs = Vec::from_iter((0..count).map(|_| self.stream("private ", &depth)));
            self.has_memory = self.rng.u8(..4) == 0;
            let sum = self.task(&inputs, &outputs);
            self.known.extend((task == tasks || self.rng.u8(..4) == 0).then_some(sum));
            open.extend(outputs);
        }
        let mut result = self.known[self.known.len() - 1].clone();
        if is_repeated {
            self.body.line(format!("affine.yield {result} : i32\n  }}"));
            self.known.truncate(outside);
            result = "%all".into();
        }
        self.body.line(format!("return {result} : i32\n}}"));
    }

    /// Returns what it has summed up.
    fn task(&mut self, inputs: &[String], outputs: &[String]) -> String {
        let ports = [self.stream("", ""), self.stream("", "")];
        let together = [1, 1, 1, 2, 3][self.rng.usize(..5)];
        let trips = match self.rng.u8(..3) {
            0 => vec![2, TOKENS / together / 2],
            _ => vec![TOKENS / together],
        };
        let outside = self.known.len();
        let (mut results, mut sum) = (Vec::new(), "%k".to_owned());
        for trips in trips {
            self.noise(&ports, 1);
            let (result, counter, carried) = (self.body.name(), self.body.name(), self.body.name());
            self.body.line(format!(
                "{result} = affine.for {counter} = 0 to {trips} iter_args({carried} = {sum}) -> i32 {{"
            ));
            self.known.push(carried.clone());
            results.push(result);
            sum = carried;
        }
        for _ in 0..together {
            for input in inputs {
                let token = self.body.value(format!("shakedown.read {input} : i32"));
                sum = self.body.value(format!("arith.addi {sum}, {token} : i32"));
                self.known.push(token);
            }
            self.noise(&ports, 0);
            outputs.iter().for_each(|output| self.write_once(output));
        }
        let last = self.operand();
        let mut total = self.body.value(format!("arith.xori {sum}, {last} : i32"));
        for result in results.into_iter().rev() {
            self.body.line(format!("affine.yield {total} : i32\n  }}"));
            total = result;
        }
        self.known.truncate(outside);
        total
    }

    /// Mostly a recent value.
    fn operand(&mut self) -> String {
        let recent = if self.rng.u8(..4) == 0 { 0 } else { self.known.len().saturating_sub(3) };
        self.known[self.rng.usize(recent..self.known.len())].clone()
    }

    fn condition(&mut self) -> String {
        let value = self.operand();
        self.body.value(format!("arith.trunci {value} : i32 to i1"))
    }

    fn write_once(&mut self, stream: &str) {
        let [one, other] =
            [(); 2].map(|()| format!("shakedown.write {}, {stream} : i32", self.operand()));
        if self.rng.u8(..4) > 0 {
            return self.body.line(one);
        }
        let condition = self.condition();
        self.body.line(format!("scf.if {condition} {{ {one} }} else {{ {other} }}"));
    }

    /// A few ops, among them any number of transfers at the task's own ports.
    fn noise(&mut self, ports: &[String; 2], depth: u32) {
        for _ in 0..self.rng.u32(..4 - depth.min(2)) {
            let (a, b) = (self.operand(), self.operand());
            let operation = match self.rng.u8(..11) {
                0..=2 => format!("shakedown.read {} : i32", ports[0]),
                3 | 4 => {
                    self.body.line(format!("shakedown.write {a}, {} : i32", ports[1]));
                    continue;
                }
                5 | 6 if depth < 2 => {
                    let value = self.region(ports, depth + 1);
                    self.known.push(value);
                    continue;
                }
                7 | 8 if self.has_memory => {
                    let low = self.body.value(format!("arith.trunci {a} : i32 to i3"));
                    let address =
                        self.body.value(format!("arith.index_castui {low} : i3 to index"));
                    if self.rng.bool() {
                        self.body.line(format!("memref.store {b}, %m[{address}] : {TABLE}"));
                        continue;
                    }
                    format!("memref.load %m[{address}] : {TABLE}")
                }
                _ => format!(
                    "arith.{} {a}, {b} : i32",
                    ["addi", "xori", "muli"][self.rng.usize(..3)]
                ),
            };
            let value = self.body.value(operation);
            self.known.push(value);
        }
    }

    /// A branch, a short loop, or one that reads until it meets an even token.
    fn region(&mut self, ports: &[String; 2], depth: u32) -> String {
        let (result, inner, first, outside) =
            (self.body.name(), self.body.name(), self.operand(), self.known.len());
        let body = |generator: &mut Self, end: &str| {
            generator.noise(ports, depth);
            let value = generator.operand();
            generator.body.line(format!("{end} {value} : i32 }}"));
            generator.known.truncate(outside);
        };
        match self.rng.u8(..4) {
            0 => {
                let low = self.body.value(format!("arith.trunci {first} : i32 to i2"));
                let (trips, counter) = (
                    self.body.value(format!("arith.index_castui {low} : i2 to index")),
                    self.body.name(),
                );
                let [zero, one] =
                    [0, 1].map(|it| self.body.value(format!("arith.constant {it} : index")));
                self.body.line(format!(
                    "{result} = scf.for {counter} = {zero} to {trips} step {one} \
                     iter_args({inner} = {first}) -> i32 {{"
                ));
                self.known.push(inner);
                body(self, "scf.yield");
            }
            1 => {
                self.body
                    .line(format!("{result} = scf.while ({inner} = {first}) : (i32) -> i32 {{"));
                let token = self.body.value(format!("shakedown.read {} : i32", ports[0]));
                let is_odd = self.body.value(format!("arith.trunci {token} : i32 to i1"));
                let (sum, passed) = (
                    self.body.value(format!("arith.addi {inner}, {token} : i32")),
                    self.body.name(),
                );
                self.body.line(format!(
                    "scf.condition({is_odd}) {sum} : i32 }} do {{ ^body({passed}: i32):"
                ));
                self.known.push(passed);
                body(self, "scf.yield");
            }
            _ => {
                let condition = self.condition();
                self.body.line(format!("{result} = scf.if {condition} -> i32 {{"));
                body(self, "scf.yield");
                self.body.line("else {");
                body(self, "scf.yield");
            }
        }
        result
    }
}
