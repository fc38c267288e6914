//! SPIR-V binaries, as glslangValidator and glslc write them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use shakedown::{Options, Source};

use crate::support::{Scratch, files_in, read, repository, seeds, shakedown, tool};

const QUICK_CASES: u64 = 1500;

/// `command` is a compiler with its flags.
fn compile(command: &str, shader: &Path) -> Vec<u8> {
    let (scratch, (program, flags)) = (Scratch::new(), command.split_once(' ').unwrap());
    let binary = scratch.path("shader.spv");
    tool(program, flags.split(' ')).args(["-o", &binary]).arg(shader).succeeds();
    std::fs::read(binary).unwrap()
}

fn shaders() -> Vec<PathBuf> {
    [files_in("tests/data/spv", "comp"), files_in("tests/data/glsl", "comp")].concat()
}

/// The name of each buffer, and the one that it has once all names are stripped.
fn buffer_names(binary: &[u8]) -> Vec<(String, String)> {
    let source = Source::from_spirv("shader.spv", binary).unwrap();
    let names = source.text().lines().filter_map(|line| {
        let (name, rest) = line.trim().strip_prefix("spirv.GlobalVariable @")?.split_once(' ')?;
        let binding = rest.strip_prefix("bind(").and_then(|rest| rest.split_once(')'));
        let stripped = match binding.and_then(|(numbers, _)| numbers.split_once(", ")) {
            Some(("0", binding)) => format!("binding{binding}"),
            Some((set, binding)) => format!("set{set}_binding{binding}"),
            None => "push_constants".into(),
        };
        Some((name.into(), stripped))
    });
    names.collect()
}

/// Runs one shader in `every`.
fn run_shaders(command: &str, strips_names: bool, every: usize) {
    let failure = |shader: &PathBuf| {
        let mut vectors: Value =
            serde_json::from_str(&read(shader.with_extension("json"))).unwrap();
        let memories = vectors["memories"].as_object_mut().unwrap();
        if strips_names {
            for (name, stripped) in buffer_names(&compile("glslangValidator -V", shader)) {
                let memory = memories.remove(&name);
                memories.extend(memory.map(|memory| (stripped, memory)));
            }
        }
        let scratch = Scratch::new();
        let run = shakedown(["sim", "-", "--runs", "2", "--period", "30", "--vectors"]);
        let run = run.arg(scratch.write("shader.json", vectors.to_string()));
        let run = run.stdin(compile(command, shader)).finish();
        (run.status != Some(0)).then(|| format!("{}\n{run}", shader.display()))
    };
    let failures = Vec::from_iter(shaders().iter().step_by(every).filter_map(failure));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn shaders_from_glslang_give_their_vectors() {
    run_shaders("glslangValidator -V", false, 1);
}

#[test]
fn shaders_for_the_newest_vulkan_with_lines_give_their_vectors() {
    run_shaders("glslc -g --target-env=vulkan1.3", false, 3);
}

#[test]
fn optimized_shaders_give_their_vectors() {
    run_shaders("glslc -O", true, 2);
}

fn histogram() -> Vec<u8> {
    compile("glslangValidator -V", &repository("tests/data/spv/histogram.comp"))
}

#[test]
fn a_binary_in_either_byte_order_passes_in_verilator() {
    let (little, vectors) = (histogram(), repository("tests/data/spv/histogram.json"));
    let big = Vec::from_iter(little.chunks(4).flat_map(|word| word.iter().rev().copied()));
    let [as_little, as_big] =
        [&little, &big].map(|bytes| Source::from_spirv("a.spv", bytes).unwrap());
    assert_eq!(as_little.text(), as_big.text());
    let scratch = Scratch::new();
    std::fs::write(scratch.path("histogram.spv"), big).unwrap();
    scratch.write("histogram.json", read(vectors));
    shakedown(["check", "--runs", "2"])
        .arg(scratch.root())
        .succeeds()
        .prints("with the vector file");
}

/// A shader with one buffer, `b`, compiled with its lines.
fn with_body(declarations: &str, body: &str) -> Vec<u8> {
    let buffer = "layout(std430, binding = 0) buffer B { int count; ivec2 at[]; } b;";
    let text = format!("#version 450\n{buffer} {declarations}\nvoid main() {{ {body} }}\n");
    compile("glslc -g", Scratch::new().write("shader.comp", text).as_ref())
}

#[test]
fn the_length_of_a_runtime_array_follows_from_the_size() {
    let (binary, scratch) = (with_body("", "b.count = b.at.length();"), Scratch::new());
    shakedown(["build", "-"]).stdin(&binary).exits_with(1).reports("--size");
    let memory = json!({"init": vec![0; 9], "final": [3, 0, 0, 0, 0, 0, 0, 0, 0]});
    let vectors = json!({"inputs": {"in0": 1}, "outputs": {"out0": 1}, "memories": {"b": memory}});
    let vectors = scratch.write("shader.json", vectors.to_string());
    shakedown(["sim", "-", "--size", "b=9", "--vectors", &vectors]).stdin(binary).succeeds();
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    let image = "layout(binding = 1, r32i) uniform iimage2D image;";
    for (declarations, body, cause) in [
        ("", "barrier();", "is a barrier"),
        (image, "b.count = imageLoad(image, ivec2(0)).x;", "is a texture operation"),
        ("", "b.count = int(ldexp(1.0, int(b.count)));", "is `GL.Ldexp`, which is not supported"),
    ] {
        let run = shakedown(["build", "-"]).stdin(with_body(declarations, body));
        run.exits_with(1).reports("shader.comp:3").reports(cause);
    }
    let scratch = Scratch::new();
    let fragment = scratch.write("shader.frag", "#version 450\nvoid main() {}");
    let run = shakedown(["build", "-"]).stdin(compile("glslangValidator -V", fragment.as_ref()));
    run.exits_with(1).reports("only compute shaders");
    shakedown(["build", "-"]).stdin(&histogram()[..98]).exits_with(1).reports("cut short");
    shakedown(["build", &scratch.write("text.spv", "void main")])
        .exits_with(1)
        .reports("magic number");
}

/// Mostly changes an operand to a small number, which is likely to be an id.
fn mutate(words: &mut Vec<[u8; 4]>, rng: &mut fastrand::Rng) {
    let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
    match rng.u8(..10) {
        0 => drop(words.remove(at)),
        1 => words[at] = rng.choice([0, u32::MAX, 1 << 31, 1 << 16]).unwrap().to_le_bytes(),
        2 | 3 => words[at] = words[other],
        4..7 => words[at][0] = words[at][0].wrapping_add_signed(rng.i8(-3..4)),
        _ => words[at][0] = rng.u8(..100),
    }
}

#[test]
fn damaged_binaries_never_panic() {
    let commands = ["glslangValidator -V", "glslc -O"].into_iter().cycle();
    let originals = files_in("tests/data/spv", "comp").into_iter().zip(commands);
    let originals = Vec::from_iter(originals.map(|(shader, command)| compile(command, &shader)));
    let options = &mut Options::default();
    options.passes = Some(vec!["prepare-kernels".into()]);
    let (mut accepted, mut panics) = (0, Vec::new());
    for seed in seeds(QUICK_CASES) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut words = rng.choice(&originals).unwrap().as_chunks().0.to_vec();
        (0..rng.usize(1..3)).for_each(|_| mutate(&mut words, &mut rng));
        let read =
            || shakedown::optimize(&Source::from_spirv("in.spv", words.as_flattened())?, options);
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)) {
            Ok(outcome) => accepted += usize::from(outcome.is_ok()),
            Err(_) => panics.push(seed),
        }
    }
    assert!(panics.is_empty(), "these seeds panic: {panics:?}");
    let cases = seeds(QUICK_CASES).count();
    assert!((cases / 20..=cases - cases / 4).contains(&accepted), "{accepted} were accepted");
}
