//! Random streams of records, in which many results and branches move in step and some do not.

use shakedown::{BufferStrategy, Options, RunOptions, Source, optimize, simulate};

use super::build;
use crate::support::seeds;

const RECORD: &str = "tuple<i16, i16, i16>";

struct Writer {
    random: fastrand::Rng,
    lines: Vec<String>,
    results: Vec<String>,
}

impl Writer {
    /// Adds ops on `values`, which all have one rate, and returns some of what they compute.
    fn block(&mut self, mut values: Vec<String>, depth: usize) -> Vec<String> {
        for _ in 0..self.random.usize(1..7) {
            let [x, y, z] = [(); 3].map(|()| values[self.random.usize(..values.len())].clone());
            let v = format!("%v{}", self.lines.len());
            match self.random.u8(..10) {
                0 => self.lines.push(format!("{v} = buffer [1] seq {x} : i16")),
                1 => {
                    self.lines.push(format!("{v}p = pack {x}, {y}, {z} : {RECORD}"));
                    self.lines.push(format!("{v}b = buffer [1] fifo {v}p : {RECORD}"));
                    self.lines.push(format!("{v}, {v}y, {v}z = unpack {v}b : {RECORD}"));
                    values = vec![format!("{v}y"), format!("{v}z")];
                }
                2 | 3 if depth > 0 => self.branch(&v, [&x, &y, &z], depth - 1),
                _ => {
                    let op =
                        ["addi", "subi", "xori", "muli", "minui", "divui"][self.random.usize(..6)];
                    self.lines.push(format!("{v} = arith.{op} {x}, {y} : i16"));
                }
            }
            values.push(v);
        }
        values.split_off(values.len().saturating_sub(3))
    }

    /// Defines `v` where the two sides meet again. Some values leave from one side instead.
    fn branch(&mut self, v: &str, values: [&str; 3], depth: usize) {
        self.lines.push(format!("{v}c = arith.cmpi ult, {}, {} : i16", values[0], values[1]));
        for (i, value) in values.iter().enumerate() {
            self.lines.push(format!("{v}t{i}, {v}f{i} = cond_br {v}c, {value} : i16"));
        }
        let [when_true, when_false] = ["t", "f"].map(|side| {
            let mut arm = self.block((0..3).map(|i| format!("{v}{side}{i}")).collect(), depth);
            let last = arm.pop().expect("a block defines a value");
            self.results.extend(arm.pop().filter(|_| self.random.bool()));
            last
        });
        self.lines.push(format!("{v} = mux {v}c [{when_false}, {when_true}] : i1, i16"));
    }
}

fn stream(seed: u64) -> String {
    let random = fastrand::Rng::with_seed(seed);
    let lines = vec![format!("%a, %b, %c = unpack %record : {RECORD}")];
    let mut writer = Writer { random, lines, results: Vec::new() };
    let last = writer.block(["%a", "%b", "%c", "%other"].map(String::from).into(), 2);
    let (lines, results) = (writer.lines.join("\n"), [writer.results, last].concat());
    let types = vec!["i16"; results.len()].join(", ");
    format!(
        "handshake.func @top(%record: {RECORD}, %other: i16, ...) -> ({types}) {{
         {lines}\nreturn {} : {types}\n}}",
        results.join(", ")
    )
}

#[test]
fn shared_handshakes_keep_the_tokens() {
    let (mut bundled, mut grouped) = (0, 0);
    for seed in seeds(100) {
        let text = stream(seed);
        let passes: &[&str] =
            [&["fuse"][..], &["canonicalize", "narrow", "fuse"]][seed as usize % 2];
        let buffers = [BufferStrategy::Auto, BufferStrategy::Minimal][seed as usize / 2 % 2];
        let circuit =
            build(&text, passes, buffers, [None, Some(5.0), Some(40.0)][seed as usize % 3]);
        let mut runs = RunOptions::default();
        (runs.seed, runs.runs, runs.stall) = (4 * seed, Some(2), Some(40));
        let outcome = simulate(&circuit, &runs).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert!(outcome.passed(), "seed {seed}\n{}\n{text}", outcome.messages().join("\n"));

        let mut options = Options::default();
        options.passes = Some(vec!["fuse".into()]);
        let fused = optimize(&Source::new("test.mlir", &text), &options).unwrap();
        let sends = |pipeline: &str| pipeline.matches("shakedown.send").count();
        bundled += usize::from(fused.matches("cond_br").count() < text.matches("cond_br").count());
        grouped += usize::from(fused.split("shakedown.pipeline").any(|part| sends(part) > 1));
    }
    let enough = seeds(100).count() / 10;
    assert!(bundled >= enough && grouped >= enough, "{bundled} bundled, {grouped} grouped");
}
