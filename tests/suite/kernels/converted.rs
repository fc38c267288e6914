//! Random control flow in the dataflow form that CIRCT gives it, on calls that lack inputs.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::mlir::listed;
use crate::support::{Finished, Scratch, seeds, shakedown};

const MEMORIES: usize = 2;

/// The tokens that go from block to block.
#[derive(Clone)]
struct Live {
    control: String,
    /// All of type `i8`.
    values: Vec<String>,
    /// The completions of the block's accesses to each memory.
    accesses: [Vec<String>; MEMORIES],
}

#[derive(Default)]
struct Memory {
    stores: Vec<String>,
    loads: Vec<String>,
}

struct Writer {
    rng: Rng,
    body: String,
    names: usize,
    memories: [Memory; MEMORIES],
    /// How likely a statement is to be an access, in tenths.
    accesses: u32,
}

impl Live {
    fn tokens(&self) -> Vec<(String, &'static str)> {
        let values = self.values.iter().map(|value| (value.clone(), "i8"));
        std::iter::once((self.control.clone(), "none")).chain(values).collect()
    }

    fn of(mut tokens: Vec<String>) -> Self {
        Self { control: tokens.remove(0), values: tokens, accesses: Default::default() }
    }
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, names: &str, op: String) {
        writeln!(self.body, "  {names} = {op}").unwrap();
    }

    fn op(&mut self, op: String) -> String {
        let name = self.name();
        self.define(&name, op);
        name
    }

    fn pair(&mut self, op: String) -> [String; 2] {
        let names = [self.name(), self.name()];
        self.define(&names.join(", "), op);
        names
    }

    fn constant(&mut self, live: &Live, value: u8) -> String {
        self.op(format!("constant {} {{value = {value} : i8}} : i8", live.control))
    }

    fn pick(&mut self, live: &Live) -> String {
        match self.rng.usize(..=live.values.len()) {
            0 => {
                let value = self.rng.u8(..5);
                self.constant(live, value)
            }
            position => live.values[position - 1].clone(),
        }
    }

    fn below_four(&mut self, live: &Live) -> String {
        let (value, mask) = (self.pick(live), self.constant(live, 3));
        self.op(format!("arith.andi {value}, {mask} : i8"))
    }

    fn join(&mut self, control: &str, others: &[String]) -> String {
        let types = listed(vec!["none"; others.len() + 1]);
        let operands = listed([control].into_iter().chain(others.iter().map(String::as_str)));
        self.op(format!("join {operands} : {types}"))
    }

    /// Waits for the block's accesses, and lets a value die.
    fn end_block(&mut self, live: &mut Live, kept: usize) {
        live.control = self.join(&live.control, &std::mem::take(&mut live.accesses).concat());
        if live.values.len() > kept && self.rng.bool() {
            live.values.remove(self.rng.usize(kept..live.values.len()));
        }
    }

    fn assign(&mut self, live: &mut Live, value: String, fixed: usize) {
        match self.rng.usize(fixed..=live.values.len()) {
            position if position < live.values.len() => live.values[position] = value,
            _ => live.values.push(value),
        }
    }

    fn access(&mut self, live: &mut Live, fixed: usize) {
        let (memory, address) = (self.rng.usize(..MEMORIES), self.below_four(live));
        let address = self.op(format!("arith.index_castui {address} : i8 to index"));
        let (control, done) = (self.join(&live.control, &live.accesses[memory]), self.name());
        if self.rng.u32(..3) > 0 {
            let value = self.pick(live);
            let request = self.pair(format!("store [{address}] {value}, {control} : index, i8"));
            self.memories[memory].stores.push(format!("{};{done}", request.join(", ")));
        } else {
            let reply = self.name();
            let [value, request] =
                self.pair(format!("load [{address}] {reply}, {control} : index, i8"));
            self.memories[memory].loads.push(format!("{request};{reply};{done}"));
            self.assign(live, value, fixed);
        }
        live.accesses[memory].push(done);
    }

    fn split(&mut self, live: &Live, condition: &str) -> [Live; 2] {
        let sides = live
            .tokens()
            .into_iter()
            .map(|(token, ty)| self.pair(format!("cond_br {condition}, {token} : {ty}")).into());
        let (taken, otherwise): (Vec<_>, Vec<_>) = sides.unzip();
        [taken, otherwise].map(Live::of)
    }

    /// The first `fixed` values stay as they are.
    fn block(&mut self, live: &mut Live, fixed: usize, depth: u32) {
        for _ in 0..self.rng.u32(1..4) {
            match self.rng.u32(..10) {
                roll if roll < self.accesses => self.access(live, fixed),
                6 if depth < 2 => self.selection(live, fixed, depth + 1),
                7.. if depth < 2 => self.repetition(live, fixed, depth + 1),
                _ => {
                    let (a, b) = (self.pick(live), self.pick(live));
                    let operator = ["addi", "xori", "muli"][self.rng.usize(..3)];
                    let value = self.op(format!("arith.{operator} {a}, {b} : i8"));
                    self.assign(live, value, fixed);
                }
            }
        }
    }

    /// A block that hands on as many values as it got.
    fn inner_block(&mut self, mut live: Live, fixed: usize, depth: u32) -> Live {
        let count = live.values.len();
        self.block(&mut live, fixed, depth);
        live.control = self.join(&live.control, &std::mem::take(&mut live.accesses).concat());
        while live.values.len() < count {
            let value = self.pick(&live);
            live.values.push(value);
        }
        live.values.truncate(count);
        live
    }

    fn selection(&mut self, live: &mut Live, fixed: usize, depth: u32) {
        let (a, b) = (self.pick(live), self.pick(live));
        let condition = self.op(format!("arith.cmpi ult, {a}, {b} : i8"));
        self.end_block(live, fixed);
        let [taken, otherwise] = self.split(live, &condition);
        let taken = self.inner_block(taken, fixed, depth);
        let select = self.op(format!("buffer [2] fifo {condition} : i1"));
        let arms = otherwise.tokens().into_iter().zip(taken.tokens());
        let muxes =
            arms.map(|((a, ty), (b, _))| self.op(format!("mux {select} [{a}, {b}] : i1, {ty}")));
        *live = Live::of(muxes.collect());
    }

    fn repetition(&mut self, live: &mut Live, fixed: usize, depth: u32) {
        let trips = self.rng.u8(1..4);
        let bound =
            if self.rng.bool() { self.below_four(live) } else { self.constant(live, trips) };
        let first = self.constant(live, 0);
        self.end_block(live, fixed);
        live.values.splice(0..0, [first, bound]);
        let back: Vec<String> = live.tokens().iter().map(|_| self.name()).collect();
        let condition = self.name();
        let mut header = self.header(live, &back, &condition);
        self.define(&condition, format!("arith.cmpi ult, {} : i8", header.values[..2].join(", ")));
        let body;
        [body, header] = self.split(&header, &condition);
        let mut body = self.inner_block(body, fixed + 2, depth);
        let one = self.constant(&body, 1);
        body.values[0] = self.op(format!("arith.addi {}, {one} : i8", body.values[0]));
        for (name, (token, ty)) in back.iter().zip(body.tokens()) {
            self.define(name, format!("br {token} : {ty}"));
        }
        header.values.drain(..2);
        *live = header;
    }

    /// Its muxes follow either the loop's condition or a `control_merge`.
    fn header(&mut self, live: &Live, back: &[String], condition: &str) -> Live {
        let values = live.values.iter().zip(&back[1..]);
        if self.rng.u32(..4) == 0 {
            let merge = format!("control_merge {}, {} : none, index", live.control, back[0]);
            let [control, index] = self.pair(merge);
            let muxes = values.map(|(a, b)| self.op(format!("mux {index} [{a}, {b}] : index, i8")));
            return Live::of(std::iter::once(control).chain(muxes).collect());
        }
        let [control, index] = self.pair(format!("control_merge {} : none, index", live.control));
        let again = self.op(format!("buffer [1] seq {condition} {{initValues = [0]}} : i1"));
        let control = self.op(format!("mux {again} [{control}, {}] : i1, none", back[0]));
        let muxes = values.map(|(first, later)| {
            let first = self.op(format!("mux {index} [{first}] : index, i8"));
            self.op(format!("mux {again} [{first}, {later}] : i1, i8"))
        });
        Live::of(std::iter::once(control).chain(muxes).collect())
    }

    fn memory(&mut self, number: usize) {
        let Memory { stores, loads } = std::mem::take(&mut self.memories[number]);
        let field = |ports: &[String], position: usize| -> Vec<String> {
            ports.iter().map(|port| port.split(';').nth(position).unwrap().into()).collect()
        };
        let (st, ld) = (stores.len(), loads.len());
        if st + ld == 0 {
            return;
        }
        let requests = listed([field(&stores, 0), field(&loads, 0)].concat());
        let replies = listed([field(&loads, 1), field(&stores, 1), field(&loads, 2)].concat());
        let takes = listed([vec!["i8, index"; st], vec!["index"; ld]].concat());
        let gives = listed([vec!["i8"; ld], vec!["none"; st + ld]].concat());
        let op = format!(
            "extmemory [ld = {ld}, st = {st}] (%m{number} : memref<4xi8>) ({requests}) \
             {{id = {number} : i32}} : ({takes}) -> ({gives})"
        );
        self.define(&replies, op);
    }
}

/// A function of `scalars` inputs, two memories and `%go`.
fn function(seed: u64, scalars: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let accesses = [0, 3, 5][rng.usize(..3)];
    let mut writer =
        Writer { rng, body: String::new(), names: 0, memories: Default::default(), accesses };
    let arguments: Vec<String> = (0..scalars).map(|input| format!("%in{input}")).collect();
    let mut live = Live::of([vec!["%go".into()], arguments.clone()].concat());
    if writer.rng.u32(..4) == 0 {
        writer.block(&mut live, 0, 1);
    }
    writer.repetition(&mut live, 0, 1);
    if writer.rng.bool() {
        writer.block(&mut live, 0, 0);
    }
    let results: Vec<String> = (0..writer.rng.usize(..3)).map(|_| writer.pick(&live)).collect();
    writer.end_block(&mut live, 0);
    (0..MEMORIES).for_each(|number| writer.memory(number));
    let scalars = listed(arguments.iter().map(|argument| format!("{argument}: i8")));
    let types = listed(results.iter().map(|_| "i8").chain(["none"]));
    let returned = listed(results.iter().chain([&live.control]));
    let body = format!("{{\n{}  return {returned} : {types}\n}}\n", writer.body);
    if accesses > 0 {
        let memories = "%m0: memref<4xi8>, %m1: memref<4xi8>";
        let names = listed((0..arguments.len() + 3).map(|position| format!("\"in{position}\"")));
        return format!(
            "handshake.func @top({scalars}, {memories}, %go: none) -> ({types}) \
             attributes {{argNames = [{names}]}} {body}"
        );
    }
    // The same behind an instance, with its control first and its results in a tuple.
    let go = format!("%in{}", arguments.len() + 2);
    let operands = listed(arguments.iter().map(String::as_str).chain([go.as_str()]));
    let takes = listed(arguments.iter().map(|_| "i8").chain(["none"]));
    let (count, tuple) =
        (results.len(), format!("tuple<{}>", listed(vec!["i8"; results.len() + 1])));
    let fields = listed((0..count).map(|result| format!("%r#{result}")).chain(["%kept".into()]));
    format!(
        "handshake.func @inner({scalars}, %go: none) -> ({types}) {body}\
         handshake.func @top({go}: none, {scalars}) -> (none, {tuple}) {{\n  \
         %r:{} = instance @inner({operands}) : ({takes}) -> ({types})\n  \
         %control, %kept = sync %r#{count}, %in0 : none, i8\n  \
         %all = pack {fields} : {tuple}\n  \
         return %control, %all : none, {tuple}\n}}\n",
        count + 1,
    )
}

/// Each input but `%go` may lack its last tokens.
fn vectors(scalars: usize, rng: &mut Rng) -> Value {
    let calls = rng.usize(1..4);
    let mut inputs = json!({ format!("in{}", scalars + 2): calls });
    for input in 0..scalars {
        let count = if rng.usize(..=scalars) == 0 { rng.usize(..calls) } else { calls };
        inputs[format!("in{input}")] = (0..count).map(|_| rng.u8(..6)).collect();
    }
    json!({ "inputs": inputs })
}

/// Whether the run had anything to compare. It must not have found a difference.
pub fn has_compared(finished: &Finished, what: impl Fn() -> String) -> bool {
    let is_empty = ["no token came out", "no token was compared"];
    let is_empty = is_empty.iter().any(|text| finished.stderr.contains(text));
    assert!(is_empty || finished.status == Some(0), "{}\n{finished}", what());
    !is_empty
}

#[test]
fn raised_graphs_keep_their_tokens_when_inputs_are_missing() {
    let (scratch, mut kinds, mut runs) = (Scratch::new(), [0; 4], 0);
    for seed in seeds(250) {
        let scalars = 1 + seed as usize % 3;
        let text = function(seed, scalars);
        let file = scratch.write("graph.mlir", &text);
        let raised = shakedown(["opt", &file, "--passes", "raise"]).succeeds().stdout;
        let kind = match [raised.contains("shakedown.pipeline"), raised.contains(" = cond_br ")] {
            _ if raised.contains("func.func") => 1,
            [true, is_bypassed] => 2 + usize::from(is_bypassed),
            [false, _] => 0,
        };
        kinds[kind] += 1;
        let mut rng = Rng::with_seed(!seed);
        for run in (0..kind * 2).filter(|_| kind > 0) {
            let vectors = vectors(scalars, &mut rng);
            scratch.write("graph.json", vectors.to_string());
            let finished = shakedown(["sim", &file, "--stall", ["0", "40"][run % 2]]).finish();
            runs += usize::from(has_compared(&finished, || {
                format!("SHAKEDOWN_SEED={seed}\n{text}{vectors}")
            }));
        }
    }
    println!("left alone, whole, deferred, bypassed: {kinds:?}; {runs} runs compared");
    assert!(seeds(250).count() < 250 || kinds.iter().all(|&count| count > 0) && runs > 100);
}

#[test]
fn ordered_calls_keep_their_tokens_when_inputs_are_missing() {
    let (scratch, mut runs) = (Scratch::new(), 0);
    for seed in seeds(150) {
        let (scalars, mut rng) = (1 + seed as usize % 3, Rng::with_seed(!seed));
        let text = function(seed, scalars);
        let file = scratch.write("graph.mlir", &text);
        if !shakedown(["opt", &file, "--passes", "order-calls"]).succeeds().stdout.contains("%turn")
        {
            continue;
        }
        for buffers in ["minimal", "all"] {
            let mut vectors = vectors(scalars, &mut rng);
            // Starts to spare, for the calls behind one that lacks an input.
            vectors["inputs"][format!("in{}", scalars + 2)] = json!(5);
            scratch.write("graph.json", vectors.to_string());
            let finished =
                shakedown(["sim", &file, "--buffers", buffers, "--stall", "20"]).finish();
            runs += usize::from(has_compared(&finished, || {
                format!("SHAKEDOWN_SEED={seed}\n{text}{vectors}")
            }));
        }
    }
    assert!(seeds(150).count() < 150 || runs > 30, "{runs} runs compared");
}

#[test]
fn the_rtl_of_kernels_with_late_inputs_matches_the_model() {
    let scratch = Scratch::new();
    let is_deferred = |text: &String| {
        let raised = shakedown(["opt", "-", "--passes", "raise"]).stdin(text).succeeds();
        raised.stdout.contains("shakedown.pipeline") && text.contains("store")
    };
    for seed in seeds(2) {
        let text = (seed * 1000..).map(|seed| function(seed, 2)).find(is_deferred).unwrap();
        let finished = shakedown(["check", &scratch.write("graph.mlir", &text)]).finish();
        assert!(has_compared(&finished, || format!("SHAKEDOWN_SEED={seed}\n{text}")));
    }
}
