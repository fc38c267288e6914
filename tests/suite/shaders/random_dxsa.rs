//! Random nested dxsa programs against the interpreter of the flat instructions.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::flat::interpreter::{self, Buffers, Lanes};
use super::flat::{self, BUFFERS, Instruction, generator};
use crate::support::{Scratch, seeds, shakedown};

const CALLS: usize = 8;

fn vectors(program: &[Instruction], rng: &mut Rng) -> Value {
    let initial: Buffers = BUFFERS
        .iter()
        .map(|&(name, size)| (name.to_owned(), (0..size).map(|_| generator::word(rng)).collect()))
        .collect();
    let mut lanes = |_| -> Lanes { std::array::from_fn(|_| generator::word(rng)) };
    let [first, second]: [Vec<Lanes>; 2] = [(); 2].map(|()| (0..CALLS).map(&mut lanes).collect());
    let mut buffers = initial.clone();
    let calls = first.iter().zip(&second);
    let outputs: Vec<Lanes> =
        calls.map(|(&a, &b)| interpreter::run(program, [a, b], &mut buffers)).collect();
    let memories: Map<String, Value> = initial
        .iter()
        .map(|(name, words)| (name.clone(), json!({"init": words, "final": buffers[name]})))
        .collect();
    json!({
        "inputs": {"in0": first, "in1": second, "in2": CALLS},
        "outputs": {"out0": outputs, "out1": CALLS},
        "memories": memories,
    })
}

fn run(command: &str, quick: u64) {
    let scratch = Scratch::new();
    let fails = |seed: u64| {
        let mut rng = Rng::with_seed(seed);
        let program = generator::program(&mut rng);
        let (text, vectors) = (flat::text(&program), vectors(&program, &mut rng).to_string());
        scratch.write("random.json", &vectors);
        let path = scratch.write("random.mlir", &text);
        let finished = shakedown([command, &path, "--runs", "2"]).finish();
        (finished.status != Some(0)).then(|| format!("seed {seed}\n{text}{vectors}\n{finished}"))
    };
    let failures: Vec<String> = seeds(quick).filter_map(fails).take(3).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn the_model_agrees_with_the_flat_interpreter() {
    run("sim", 60);
}

#[test]
fn the_rtl_agrees_with_the_flat_interpreter() {
    run("check", 1);
}
