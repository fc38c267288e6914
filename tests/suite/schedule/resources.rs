//! What RAM ports, shared operators and slow memories cost, and what the report says of it.

use serde_json::{Value, json};

use crate::support::{Scratch, shakedown};

/// The report's figures, and the cycles of one call without stalls.
fn measure(kernel: &str, vectors: Value, flags: &[&str]) -> (Value, u64) {
    let scratch = Scratch::new();
    let path = scratch.write("kernel.mlir", kernel);
    scratch.write("kernel.json", vectors.to_string());
    let report = shakedown(["report", &path, "--json"]).args(flags).succeeds().json();
    let run = shakedown(["sim", &path, "--stall", "0", "--json"]).args(flags).succeeds().json();
    (report, run["cycles"].as_u64().unwrap())
}

/// One call of a kernel whose arguments are `memories` memories of `size` words.
fn one_call(memories: usize, size: u64) -> Value {
    let words: Vec<u64> = (0..size).map(|index| index * 37 % size).collect();
    let contents =
        (0..memories).map(|position| (format!("in{position}"), json!({ "init": words })));
    json!({ "inputs": { format!("in{memories}"): 1 }, "memories": Value::Object(contents.collect()) })
}

fn innermost(report: &Value) -> &Value {
    report["loops"].as_array().unwrap().last().unwrap()
}

/// Each iteration loads three words that lie far apart, and multiplies twice.
const THREE_LOADS: &str = "func.func @top(%a: memref<600xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 200 iter_args(%sum = %zero) -> i32 {
    %x = affine.load %a[%i] : memref<600xi32>
    %y = affine.load %a[%i + 200] : memref<600xi32>
    %z = affine.load %a[599 - %i] : memref<600xi32>
    %xy = arith.muli %x, %y : i32
    %xyz = arith.muli %xy, %z : i32
    %next = arith.addi %sum, %xyz : i32
    affine.yield %next : i32
  }
  return %total : i32
}";

#[test]
fn the_interval_follows_the_ports_and_its_multipliers_follow_the_interval() {
    for (kind, interval, dsps) in
        [("channels", 1u32, 6), ("dual", 2, 3), ("single", 3, 3), ("simple-dual", 3, 3)]
    {
        let (report, cycles) = measure(THREE_LOADS, one_call(1, 600), &["--memory", kind]);
        let limit = (interval > 1).then(|| json!({ "kind": "ports", "memory": "in0" }));
        assert_eq!(innermost(&report)["interval"], f64::from(interval), "{kind}");
        assert_eq!(innermost(&report)["limit"], json!(limit), "{kind}");
        assert_eq!(report["area"]["dsps"], dsps, "{kind}");
        assert_eq!(cycles / 200, u64::from(interval), "{kind}: {cycles}");
    }
}

#[test]
fn stores_to_a_local_array_take_the_cycles_that_the_report_gives() {
    for (stores, kind) in (1..=4).flat_map(|stores| [(stores, "channels"), (stores, "dual")]) {
        let store = |k| {
            format!(
                "%k{k} = affine.load %keys[%i + {k} * 11] : memref<256xindex>\nmemref.store %i, %local[%k{k}] : memref<256xindex>\n"
            )
        };
        let kernel = format!(
            "func.func @top(%keys: memref<256xindex>) -> index {{
               %local = memref.alloc() : memref<256xindex>
               affine.for %i = 0 to 200 {{ {} }}
               %last = affine.load %keys[0] : memref<256xindex>
               %found = memref.load %local[%last] : memref<256xindex>
               return %found : index
             }}",
            (0..stores).map(store).collect::<String>()
        );
        let (report, cycles) = measure(&kernel, one_call(1, 256), &["--memory", kind]);
        assert_eq!(
            innermost(&report)["interval"],
            (cycles / 200) as f64,
            "{stores} stores: {cycles}"
        );
    }
}

#[test]
fn loops_that_never_run_together_share_a_multiplier_and_a_divider() {
    let sweep = |from: &str, to: &str| {
        format!(
            "affine.for %i = 0 to 64 {{
               %x = affine.load {from}[63 - %i] : memref<64xi32>
               %y = affine.load {to}[%i] : memref<64xi32>
               %product = arith.muli %x, %y : i32
               %quotient = arith.divui %product, %x : i32
               affine.store %quotient, {to}[%i] : memref<64xi32>
             }}\n"
        )
    };
    let area = |sweeps: usize, flags: &[&str]| {
        let body: String =
            (0..sweeps).map(|k| [sweep("%a", "%b"), sweep("%b", "%a")][k % 2].clone()).collect();
        let kernel =
            format!("func.func @top(%a: memref<64xi32>, %b: memref<64xi32>) {{ {body} return }}");
        let area = &measure(&kernel, one_call(2, 64), flags).0["area"];
        (area["dsps"].as_u64().unwrap(), area["luts"].as_u64().unwrap())
    };
    for flags in [["--memory", "dual"], ["--period", "10"]] {
        let (one, four) = (area(1, &flags), area(4, &flags));
        assert_eq!((one.0, four.0), (3, 3), "{flags:?}");
        assert!(four.1 < one.1 * 2, "{flags:?}: {one:?} and {four:?}");
    }
    // Behind channels, one divider would slow the fastest clock. The products share all the same.
    assert_eq!(area(4, &[]).0, 3);
}

#[test]
fn a_slow_memory_keeps_the_full_rate() {
    let kernel = "func.func @top(%a: memref<256xi32>, %b: memref<256xi32>) -> i32 {
      %zero = arith.constant 0 : i32
      %total = affine.for %i = 0 to 256 iter_args(%sum = %zero) -> i32 {
        %x = affine.load %a[%i] : memref<256xi32>
        %next = arith.addi %sum, %x : i32
        affine.store %next, %b[%i] : memref<256xi32>
        affine.yield %next : i32
      }
      return %total : i32
    }";
    for (kind, latency) in
        ["channels", "single"].into_iter().flat_map(|kind| [1, 2, 30].map(|n| (kind, n)))
    {
        let flags = ["--memory", kind, "--latency", &latency.to_string()];
        let cycles = measure(kernel, one_call(2, 256), &flags).1;
        assert!(cycles <= 256 + 2 * latency + 6, "{kind} at {latency}: {cycles}");
    }
}

#[test]
fn a_value_outside_the_hot_loops_has_one_register() {
    let flip_flops = |loops: usize| {
        let sweep = "affine.for %i = 0 to 200 {
            %old = affine.load %a[199 - %i] : memref<200xi1>
            affine.store %old, %a[%i] : memref<200xi1>
          }\n";
        let kernel = format!(
            "func.func @top(%a: memref<200xi1>, %x: i1000) -> i1000 {{ {} return %x : i1000 }}",
            sweep.repeat(loops)
        );
        let report = shakedown(["report", "-", "--json", "--memory", "dual"])
            .stdin(kernel)
            .succeeds()
            .json();
        report["area"]["flip_flops"].as_u64().unwrap()
    };
    for loops in [1, 3] {
        assert_eq!(flip_flops(loops) / 1000, 1, "{loops} loops");
    }
}
