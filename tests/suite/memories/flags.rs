//! The flags that choose a memory's ports, in each command.

use serde_json::json;

use super::Accesses;
use crate::support::{Run, Scratch, read, shakedown};

const DESIGN: &str = "tests/data/rtl/external.mlir";

fn run(command: &str, flags: &str) -> Run {
    shakedown([command, DESIGN]).args(flags.split(' '))
}

#[test]
fn wrong_values_and_names_get_the_choices() {
    let cases = [
        ("--memory triple", 2, "the kinds are channels, single, simple-dual, dual"),
        ("--memory m=", 2, "the kinds are"),
        ("--latency 0", 2, "from 1 to 1024"),
        ("--latency m=1025", 2, "from 1 to 1024"),
        ("--banks 2", 2, "name the memory, as in NAME=2"),
        ("--banks m=257", 2, "from 1 to 256"),
        ("--memory i=dual", 1, "its memories are `m`, `one`"),
        ("--size i=4", 1, "its memories are `m`, `one`"),
        ("--banks m=2", 1, "add --memory m=single"),
        ("--memory dual --banks one=2", 1, "`one` has 1 element, too few for 2 banks"),
        ("--memory one=dual --ram-ports 2", 1, "`one` is a dual RAM already"),
        ("--latency 2 --ram-ports 1", 1, "`m` has a latency of 2"),
    ];
    for (flags, status, message) in cases {
        for command in ["build", "opt", "sim", "check", "report"] {
            run(command, flags).exits_with(status).reports(message);
        }
    }
}

#[test]
fn too_many_accesses_for_an_arbiter_are_refused() {
    let build = shakedown(["build", "-", "--memory", "dual", "--latency", "1024"]);
    build.stdin(Accesses::new(8, 64, 0).text()).exits_with(1).reports("may be 65536 at most");
}

#[test]
fn a_design_without_memories_is_unchanged() {
    let build = || shakedown(["build", "examples/gcd.mlir"]);
    let flagged = build().args(["--memory", "dual", "--latency", "3"]).succeeds();
    assert_eq!(flagged.stdout, build().succeeds().stdout);
}

#[test]
fn a_named_choice_wins_and_the_manifest_lists_the_ports() {
    let flags = "--memory m=simple-dual --memory single --latency one=3 --banks m=7 -o /dev/null --manifest -";
    let memories = run("build", flags).succeeds().json()["memories"].take();
    let facts = |at: usize| ["kind", "latency", "banks"].map(|key| memories[at][key].clone());
    assert_eq!(json!([facts(0), facts(1)]), json!([["simple-dual", 1, 7], ["single", 3, 1]]));
    let last = json!({"prefix": "m_bank6_ram1", "bank": 6, "port": 1, "words": 42, "address_width": 6, "loads": true, "stores": false});
    assert_eq!(memories[0]["ram_ports"][13], last);
    assert_eq!(memories[1]["ram_ports"][0]["prefix"], "one_ram0");
}

#[test]
fn a_failure_is_repeated_with_the_flags() {
    let flags = "--memory=dual --latency=m=2 --banks=m=3";
    run("sim", flags).args(["--max-cycles", "3"]).exits_with(1).reports(flags);
    run("sim", "--ram-ports 2 --max-cycles 3").exits_with(1).reports("--ram-ports=2");
}

#[test]
fn printed_ir_that_drives_a_ram_keeps_its_interface() {
    let printed = run("opt", "--memory dual --passes arbitrate-rams").succeeds().stdout;
    let build = |flag| shakedown(["build", "-", flag]).stdin(&printed);
    build("--memory=dual").succeeds();
    build("--latency=2")
        .exits_with(1)
        .reports("drives `m` as a dual RAM with 1 bank and latency 1");
    for (old, new, message) in [
        ("kind = \"dual\"", "kind = \"single\"", "has a port that its kind lacks"),
        ("banks = 1", "banks = 0", "shakedown.memories"),
        ("words = 300", "words = 301", "is no bank of its argument"),
        ("argument = 0, bank", "argument = 2, bank", "names no argument that is a RAM"),
        ("ram = 0", "ram = 1", "does not fit what drives it"),
    ] {
        shakedown(["build", "-"])
            .stdin(printed.replacen(old, new, 1))
            .exits_with(1)
            .reports(message);
    }
}

#[test]
fn waves_and_the_report_show_the_ram() {
    let scratch = Scratch::new();
    let (waves, flags) = (scratch.path("run.vcd"), "--memory dual --latency m=2");
    run("sim", flags).args(["--vcd", &waves]).succeeds();
    for signal in ["m_ram0_en", "m_ram1_addr", "m_ram0_wdata", "one_ram1_rdata"] {
        assert!(read(&waves).contains(&format!(" {signal} ")), "{signal}");
    }
    run("report", flags).args(["--dot", "-"]).succeeds().prints("extmemory dual, latency 2\\nm");
}

#[test]
fn the_report_names_ports_that_limit_the_rate() {
    let limit = |text: &str, flags: &str| {
        let report = shakedown(["report", "-", "--json"]).args(flags.split(' ')).stdin(text);
        let last = report.succeeds().json()["loops"].as_array_mut().unwrap().pop().unwrap();
        json!([last["interval"], last["limit"]["memory"]])
    };
    let graph = Accesses::new(8, 3, 1).text();
    assert_eq!(limit(&graph, "--memory single"), json!([4.0, "m"]));
    assert_eq!(limit(&graph, "--memory dual"), json!([2.0, "m"]));
    assert_eq!(limit(&graph, "--memory dual --banks m=2"), json!([1.0, null]));
    assert_eq!(limit(&graph, "--ram-ports 2"), json!([3.0, "m"]));
    let loads = Accesses::new(8, 3, 0).text();
    assert_eq!(limit(&loads, "--memory dual"), json!([1.5, "m"]));
    assert_eq!(limit(&loads, "--ram-ports 2"), json!([2.0, "m"]));
    let kernel = "func.func @top(%m: memref<256xi8>, %out: memref<128xi8>) {
      affine.for %i = 0 to 128 {
        %a = affine.load %m[%i] : memref<256xi8>
        %b = affine.load %m[255 - %i] : memref<256xi8>
        %sum = arith.addi %a, %b : i8
        affine.store %sum, %out[%i] : memref<128xi8>
      }
      return
    }";
    assert_eq!(limit(kernel, "--ram-ports 1"), json!([2.0, "in0"]));
    assert_eq!(limit(kernel, "--ram-ports 2"), json!([1.0, null]));
}
