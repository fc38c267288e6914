//! Memory arguments with RAM ports, latencies and banks.

mod axi;
mod bench;
mod flags;
mod sharing;

use serde_json::{Value, json};
use shakedown::{MemoryKind, Options, RunOptions, Source};

pub const KINDS: [MemoryKind; 3] = [MemoryKind::Single, MemoryKind::SimpleDual, MemoryKind::Dual];

/// A memory `m` whose accesses are fed from ports, with nothing to order them: load `k` has `ak`
/// and `xk`, and store `k` has `tok`, `vk` and `donek`.
pub struct Accesses {
    pub size: usize,
    pub element: &'static str,
    pub loads: usize,
    pub stores: usize,
    /// Whether a load's done leaves as `readk`.
    pub shows_load_dones: bool,
}

impl Accesses {
    pub fn new(size: usize, loads: usize, stores: usize) -> Self {
        Self { size, element: "i16", loads, stores, shows_load_dones: false }
    }

    pub fn text(&self) -> String {
        let Self { size, element, loads, stores, .. } = *self;
        let named =
            |stem: &'static str, count, ty| (0..count).map(move |k| (format!("{stem}{k}"), ty));
        let written = named("v", stores, element).zip(named("to", stores, "index"));
        let inputs =
            Vec::from_iter(written.flat_map(<[_; 2]>::from).chain(named("a", loads, "index")));
        let dones = named("done", stores, "none").chain(named("read", loads, "none"));
        let results = Vec::from_iter(named("x", loads, element).chain(dones));
        let returned = &results[..results.len() - if self.shows_load_dones { 0 } else { loads }];
        let list = |items: &[(String, &str)], word: fn(&str, &str) -> String| {
            Vec::from_iter(items.iter().map(|(name, ty)| word(name, ty))).join(", ")
        };
        let values = |items| list(items, |name, _| format!("%{name}"));
        let types = |items| list(items, |_, ty| ty.into());
        let memory = format!("memref<{size}x{element}>");
        format!(
            "handshake.func @top(%m: {memory}, {}) -> ({}) attributes {{resNames = [{}]}} {{
               {} = extmemory[ld = {loads}, st = {stores}] (%m : {memory}) ({}) {{id = 0 : i32}} : ({}) -> ({})
               return {} : {}
             }}",
            list(&inputs, |name, ty| format!("%{name}: {ty}")),
            types(returned),
            list(returned, |name, _| format!("{name:?}")),
            values(&results),
            values(&inputs),
            types(&inputs),
            types(&results),
            values(returned),
            types(returned),
        )
    }

    /// Each access takes its row of `addresses`, the loads first. Every store writes what the word
    /// holds already, unless no other access has that word, so that the results are certain.
    pub fn vectors(&self, addresses: &[Vec<usize>]) -> Value {
        let initial = Vec::from_iter((0..self.size).map(|address| 7 * address + 1));
        let (mut last, mut inputs, mut outputs) = (initial.clone(), json!({}), json!({}));
        for (k, row) in addresses[..self.loads].iter().enumerate() {
            inputs[format!("a{k}")] = json!(row);
            outputs[format!("x{k}")] = row.iter().map(|&address| initial[address]).collect();
            if self.shows_load_dones {
                outputs[format!("read{k}")] = row.len().into();
            }
        }
        for (k, row) in addresses[self.loads..].iter().enumerate() {
            let write = |(turn, &address): (usize, &usize)| {
                if addresses.iter().filter(|row| row.contains(&address)).count() == 1 {
                    last[address] = 1000 + turn;
                }
                last[address]
            };
            inputs[format!("v{k}")] = row.iter().enumerate().map(write).collect();
            inputs[format!("to{k}")] = json!(row);
            outputs[format!("done{k}")] = row.len().into();
        }
        json!({"inputs": inputs, "outputs": outputs, "memories": {"m": {"init": initial, "final": last}}})
    }
}

pub fn options(kind: MemoryKind, latency: u32, banks: u32) -> Options {
    let mut options = Options::default();
    options.memory.kind = Some(kind);
    options.memory.latency = Some(latency);
    options.memory.banks = Some(banks);
    options
}

fn runs(vectors: &Value, count: u32) -> RunOptions {
    let mut runs = RunOptions::default();
    (runs.vectors, runs.runs) = (Some(Source::new("top.json", vectors.to_string())), Some(count));
    runs
}

/// The cycles of a run without stalls. It and three more must pass.
#[track_caller]
fn cycles(text: &str, options: &Options, vectors: &Value) -> u64 {
    let circuit = shakedown::compile(Source::new("top.mlir", text), options).unwrap();
    let outcome = shakedown::simulate(&circuit, &runs(vectors, 4)).unwrap();
    let json: Value = serde_json::from_str(&outcome.to_json()).unwrap();
    let all_pass = json["runs"].as_array().unwrap().iter().all(|run| run["status"] == "passed");
    assert!(all_pass, "{options:?}\n{text}\n{vectors}\n{}", outcome.messages().join("\n"));
    json["runs"][0]["cycles"].as_u64().unwrap()
}
