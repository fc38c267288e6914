//! A graph's loads and stores on the ports of a RAM: their values, rates and fairness.

use serde_json::{Value, json};
use shakedown::MemoryKind::{Channels, Dual, SimpleDual, Single};
use shakedown::{CheckOptions, Options, Source};

use super::{Accesses, KINDS, cycles, options, runs};
use crate::support::seeds;

/// Few words, so that accesses often want the same one.
fn random_case(seed: u64) -> (String, Options, Value) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (size, loads) = ([1, 2, 5, 8, 37][random.usize(..5)], random.usize(..5));
    let stores = random.usize(usize::from(loads == 0)..4);
    let accesses =
        Accesses { shows_load_dones: random.bool(), ..Accesses::new(size, loads, stores) };
    let row = |_| (0..random.usize(1..40)).map(|_| random.usize(..size)).collect();
    let vectors = accesses.vectors(&Vec::from_iter((0..loads + stores).map(row)));
    let (latency, banks) =
        ([1, 1, 2, 3, 8, 9, 13][random.usize(..7)], random.usize(1..=size.min(7)));
    (accesses.text(), options(KINDS[seed as usize % 3], latency, banks as u32), vectors)
}

#[test]
fn accesses_that_compete_keep_their_values() {
    for (text, options, vectors) in seeds(300).map(random_case) {
        cycles(&text, &options, &vectors);
    }
}

#[test]
fn accesses_that_compete_match_verilator() {
    for (text, options, vectors) in seeds(3).map(random_case) {
        let circuit = shakedown::compile(Source::new("top.mlir", &text), &options).unwrap();
        let outcome =
            shakedown::check(&circuit, &runs(&vectors, 4), &CheckOptions::default()).unwrap();
        assert!(outcome.passed(), "{options:?}\n{text}\n{}", outcome.messages().join("\n"));
    }
}

#[test]
fn printed_ir_reads_back_with_its_interfaces_and_runs_the_same() {
    for (text, mut options, vectors) in seeds(30).map(random_case) {
        let before = cycles(&text, &options, &vectors);
        options.passes = Some(vec!["arbitrate-rams".into()]);
        let printed = shakedown::optimize(&Source::new("top.mlir", text), &options).unwrap();
        let again = shakedown::optimize(&Source::new("top.mlir", &printed), &Options::default());
        assert_eq!(again.unwrap(), printed);
        assert_eq!(cycles(&printed, &Options::default(), &vectors), before);
    }
}

const TOKENS: usize = 120;

/// Access `k` of `n` takes the words `k`, `k + n`, ...
fn interleaved(accesses: &Accesses) -> Value {
    let all = accesses.loads + accesses.stores;
    accesses.vectors(&Vec::from_iter((0..all).map(|k| (0..TOKENS).map(|i| i * all + k).collect())))
}

#[test]
fn the_ports_are_never_idle_at_any_latency() {
    // With the cycles that a token on every access takes.
    let cases = [
        (Single, 1, (1, 0), 1),
        (Single, 1, (2, 1), 3),
        (Single, 3, (2, 1), 1),
        (SimpleDual, 1, (1, 1), 1),
        (SimpleDual, 1, (2, 0), 2),
        (Dual, 1, (2, 0), 1),
        (Dual, 1, (0, 2), 1),
        (Dual, 1, (4, 0), 2),
        (Dual, 2, (4, 0), 1),
        (Channels, 1, (3, 2), 1),
    ];
    for (kind, banks, (loads, stores), interval) in cases {
        let accesses = Accesses::new(TOKENS * (loads + stores), loads, stores);
        for latency in [1, 2, 8, 30] {
            let taken =
                cycles(&accesses.text(), &options(kind, latency, banks), &interleaved(&accesses));
            let least = (TOKENS * interval) as u64 + if loads > 0 { u64::from(latency) } else { 1 };
            let case = format!(
                "{kind:?}, {banks} banks, {loads} loads, {stores} stores, latency {latency}"
            );
            assert!((least..least + 6).contains(&taken), "{case}: {taken} cycles");
        }
    }
}

#[test]
fn buffers_beside_a_slow_memory_keep_the_rate() {
    let text = "handshake.func @top(%m: memref<256xi64>, %a: index) -> i64 {
      %x, %done = extmemory[ld = 1, st = 0] (%m : memref<256xi64>) (%a) {id = 0 : i32} : (index) -> (i64, none)
      %same = arith.index_cast %a : index to i64
      %sum = arith.addi %x, %same : i64
      return %sum : i64
    }";
    let all = Vec::from_iter(0..256);
    let sums = Vec::from_iter(all.iter().map(|a| 2 * a));
    let vectors =
        json!({"inputs": {"a": all}, "outputs": {"out0": sums}, "memories": {"m": {"init": all}}});
    for kind in [Channels, Single] {
        for latency in [1, 2, 5, 30] {
            let taken = cycles(text, &options(kind, latency, 1), &vectors) - u64::from(latency);
            assert!((256..262).contains(&taken), "{kind:?} at latency {latency}: {taken}");
        }
    }
}

/// The rivals' replies are dropped, so that the run's cycles are those of the one access.
#[test]
fn an_access_is_not_starved_by_others_of_the_same_word() {
    let ports = "%x:6 = extmemory[ld = 2, st = 2] (%m : memref<2xi8>) (%v0, %to0, %v1, %to1, %a0, %a1) {id = 0 : i32}
        : (i8, index, i8, index, index, index) -> (i8, i8, none, none, none, none)";
    for kind in KINDS {
        for (access, done) in [(0, 2), (1, 3), (2, 4), (3, 5)] {
            let text = format!(
                "handshake.func @top(%m: memref<2xi8>, %v0: i8, %to0: index, %v1: i8, %to1: index, %a0: index, %a1: index) -> none {{
                   {ports}
                   return %x#{done} : none
                 }}"
            );
            let row = |own: usize| vec![0; if own == access { 5 } else { 200 }];
            let inputs = json!({"v0": row(0), "to0": row(0), "v1": row(1), "to1": row(1), "a0": row(2), "a1": row(3)});
            let vectors = json!({"inputs": inputs, "outputs": {"out0": 5}, "memories": {"m": {"init": [0, 0]}}});
            let taken = cycles(&text, &options(kind, 1, 1), &vectors);
            assert!(taken < 50, "{kind:?}: access {access} took {taken} cycles");
        }
    }
}

#[test]
fn the_wrapper_is_run_cycle_for_cycle() {
    let accesses = Accesses::new(4 * TOKENS, 3, 1);
    let (text, vectors, mut options) =
        (accesses.text(), interleaved(&accesses), Options::default());
    for (ports, interval) in [(1, 4), (2, 3)] {
        options.ram_ports = Some(ports);
        assert_eq!(cycles(&text, &options, &vectors), (interval * TOKENS) as u64 + 1);
        let circuit = shakedown::compile(Source::new("top.mlir", &text), &options).unwrap();
        assert!(circuit.systemverilog().contains("module top__wrapper"));
        let outcome =
            shakedown::check(&circuit, &runs(&vectors, 4), &CheckOptions::default()).unwrap();
        assert!(outcome.passed(), "{}", outcome.messages().join("\n"));
    }
}
