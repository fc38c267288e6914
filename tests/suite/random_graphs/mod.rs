//! Random Handshake graphs: the reference against the model, and the model against Verilator.

mod choices;
mod control;
mod generator;
mod types;
mod values;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use choices::Choices;
use generator::Style;
use shakedown::{BufferStrategy, CheckOptions, Circuit, Options, Outcome, RunOptions, Source};

use crate::memories::KINDS;
use crate::support::{repository, seeds, shakedown};

type Verdict = Result<(), String>;

fn style(seed: u64) -> Style {
    Style { is_buffered: seed % 4 == 3, is_balanced: seed % 4 != 1 && seed % 8 != 3 }
}

/// Panics with a shrunk form of the first few designs that `judge` finds fault with.
fn for_random_designs(quick: u64, graphs: usize, judge: impl Fn(u64, &str) -> Verdict) {
    let failure = |seed| {
        let write = |choices: &mut Choices| generator::design(choices, graphs, style(seed));
        let judge = |text: &str| {
            let verdict = catch_unwind(AssertUnwindSafe(|| judge(seed, text)));
            verdict.unwrap_or_else(|_| Err("the compiler panicked".into()))
        };
        let mut choices = Choices::new(seed);
        let mut text = write(&mut choices);
        let complaint = judge(&text).err()?;
        eprintln!("seed {seed} fails:\n{complaint}");
        // Each try of a whole batch would take a run of Verilator.
        if graphs == 1 {
            text = choices.shrink(write, |text| judge(text).is_err());
        }
        Some(format!("SHAKEDOWN_SEED={seed}\n{text}{}", judge(&text).unwrap_err()))
    };
    let failures: Vec<String> = seeds(quick).filter_map(failure).take(3).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn options(passes: &[&str]) -> Options {
    let mut options = Options::default();
    options.passes = Some(passes.iter().map(|pass| pass.to_string()).collect());
    options
}

fn optimize(text: &str, passes: &[&str]) -> Result<String, String> {
    shakedown::optimize(&Source::new("graph.mlir", text), &options(passes))
        .map_err(|error| format!("{passes:?}: {error}"))
}

fn compile(text: &str, options: &Options) -> Result<Circuit, String> {
    shakedown::compile(Source::new("graph.mlir", text), options)
        .map_err(|error| format!("{options:?}: {error}"))
}

/// The first run has 16 tokens on every input, and the second has inputs of unequal length.
fn two_runs(seed: u64) -> RunOptions {
    let mut runs = RunOptions::default();
    (runs.seed, runs.runs, runs.stall) = (4 * seed, Some(2), Some([0, 20, 60][seed as usize % 3]));
    runs.max_cycles = 100_000;
    runs
}

/// The number of values that were compared. A graph may leave none, by a race or by blocking.
/// A balanced one must not block: the reference cannot say so where the source has no buffers.
fn compared(outcome: Result<Outcome, shakedown::Error>, style: Style) -> Result<u64, String> {
    let outcome = outcome.map_err(|error| error.to_string())?;
    let json: serde_json::Value = serde_json::from_str(&outcome.to_json()).unwrap();
    let mut runs = json["runs"].as_array().unwrap().iter();
    let mut counts = json["outputs"].as_object().unwrap().values().map(|tokens| {
        tokens.as_array().map_or_else(|| tokens.as_u64().unwrap(), |tokens| tokens.len() as u64)
    });
    let is_right = match style.is_balanced {
        true => {
            outcome.passed() && json["runs"][0]["status"] == "passed" && counts.all(|n| n >= 16)
        }
        false => {
            let may_block = outcome.messages().concat().contains("this ring has no buffer");
            may_block || runs.all(|run| run["status"] != "failed")
        }
    };
    let complaint = || format!("{}\n{outcome}\n{}", outcome.messages().join("\n"), json["outputs"]);
    is_right.then(|| json["compared"].as_u64().unwrap()).ok_or_else(complaint)
}

/// Builds each graph with the options for its seed, and holds the model against the reference.
fn against_the_reference(quick: u64, options_for: impl Fn(u64) -> Options) {
    let (values, barren) = (Cell::new(0), Cell::new(0));
    for_random_designs(quick, 1, |seed, text| {
        let (options, runs) = (options_for(seed), two_runs(seed));
        let count = compared(shakedown::simulate(&compile(text, &options)?, &runs), style(seed))
            .map_err(|why| format!("{options:?}\n{runs:?}\n{why}"))?;
        values.set(values.get() + count);
        barren.set(barren.get() + u64::from(count == 0));
        Ok(())
    });
    let (graphs, values, barren) = (seeds(quick).count() as u64, values.get(), barren.get());
    println!(
        "{graphs} graphs, {values} values compared; {barren} unbalanced graphs were set aside"
    );
}

#[test]
fn each_pass_alone_keeps_the_tokens() {
    let listing = shakedown(["opt", "--list-passes"]).succeeds().stdout;
    let passes: Vec<&str> = listing.lines().filter_map(|l| l.split_whitespace().next()).collect();
    assert!(passes.contains(&"canonicalize"), "{listing}");
    against_the_reference(600, |seed| {
        let mut options = options(&[passes[seed as usize / 8 % passes.len()]]);
        options.buffers = BufferStrategy::Minimal;
        options
    });
}

#[test]
fn canonicalize_keeps_the_tokens_before_and_after_lowering_tuples() {
    against_the_reference(1200, |seed| {
        let mut options = options(&["lower-tuples", "canonicalize"][seed as usize / 8 % 2..]);
        options.buffers =
            if style(seed).is_buffered { BufferStrategy::None } else { BufferStrategy::Minimal };
        options
    });
}

/// The default passes, with each strategy in turn and with some periods.
fn whole_compiler(seed: u64) -> Options {
    use BufferStrategy::{All, Auto, Minimal};
    let mut options = Options::default();
    options.buffers = match (seed + seed / 8) % 4 {
        0 if style(seed).is_buffered => BufferStrategy::None,
        turn => [Auto, Minimal, Auto, All][turn as usize],
    };
    options.period = [None, None, Some(3.0), Some(6.0), Some(40.0)][seed as usize % 5];
    options
}

#[test]
fn each_buffer_strategy_keeps_the_tokens() {
    against_the_reference(1000, whole_compiler);
}

/// Gives each memory argument of a design its own kind, latency and banks.
fn with_memories(seed: u64, text: &str) -> Options {
    let (mut options, mut random) = (whole_compiler(seed), fastrand::Rng::with_seed(seed));
    for (before, after) in
        text.lines().filter_map(|line| line.split_once("extmemory")?.1.split_once(" : memref<"))
    {
        let (name, size) = (before.rsplit('%').next().unwrap(), after.split('x').next().unwrap());
        let memory = options.memories.entry(name.into()).or_default();
        memory.kind = KINDS.get(random.usize(..=KINDS.len())).copied();
        memory.latency = random.choice([1, 2, 3, 11]);
        memory.banks = memory.kind.map(|_| random.u32(1..=size.parse().unwrap()));
    }
    options
}

#[test]
fn every_kind_of_memory_keeps_the_tokens() {
    let with_rams = Cell::new(0);
    for_random_designs(600, 1, |seed, text| {
        if !text.contains("extmemory") {
            return Ok(());
        }
        with_rams.set(with_rams.get() + 1);
        let options = with_memories(seed, text);
        let outcome = shakedown::simulate(&compile(text, &options)?, &two_runs(seed));
        compared(outcome, style(seed)).map(drop).map_err(|why| format!("{options:?}\n{why}"))
    });
    println!("{} graphs had memory arguments", with_rams.get());
    assert!(with_rams.get() >= seeds(600).count() / 10);
}

/// Designs this large are tuned once, for one period. They are given fewer than 16 tokens.
#[test]
fn a_large_design_keeps_the_tokens() {
    for_random_designs(4, 50, |seed, text| {
        let outcome = shakedown::simulate(&compile(text, &Options::default())?, &two_runs(seed));
        let has_passed = outcome.as_ref().is_ok_and(Outcome::passed);
        let values = compared(outcome, Style { is_balanced: false, ..style(seed) })?;
        let is_right = !style(seed).is_balanced || (has_passed && values > 0);
        is_right.then_some(()).ok_or("a balanced design did not pass".into())
    });
}

/// Verilator takes about as long for a few graphs as for one. A batch that blocks is still compared
/// in every cycle.
#[test]
fn the_model_matches_verilator() {
    for_random_designs(2, 10, |seed, text| {
        let options = if seed % 2 == 0 { whole_compiler(seed) } else { with_memories(seed, text) };
        let circuit = compile(text, &options)?;
        let outcome = shakedown::check(&circuit, &two_runs(seed), &CheckOptions::default());
        compared(outcome, style(seed)).map(drop)
    });
}

/// The ops' names, sorted.
fn ops(printed: &str) -> Vec<&str> {
    let defined = printed.lines().filter_map(|line| line.split_once(" = "));
    let mut names: Vec<&str> = defined.filter_map(|(_, op)| op.split([' ', '[']).next()).collect();
    names.sort_unstable();
    names
}

#[test]
fn canonicalize_is_idempotent() {
    for_random_designs(600, 1, |_, text| {
        let once = optimize(text, &["canonicalize"])?;
        let twice = optimize(text, &["canonicalize", "canonicalize"])?;
        let read_back = optimize(&once, &["materialize", "canonicalize"])?;
        let is_settled = once == twice && ops(&once) == ops(&read_back);
        is_settled
            .then_some(())
            .ok_or(format!("once:\n{once}twice:\n{twice}read back:\n{read_back}"))
    });
}

/// Writes the graphs to `build/graphs/`, to look at or to feed to other tools.
#[test]
#[ignore = "only writes files"]
fn write_graphs() {
    let folder = repository("build/graphs");
    std::fs::create_dir_all(&folder).unwrap();
    for seed in seeds(100) {
        let text = generator::design(&mut Choices::new(seed), 1, style(seed));
        std::fs::write(folder.join(format!("{seed}.mlir")), text).unwrap();
    }
}
