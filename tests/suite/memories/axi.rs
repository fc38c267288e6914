//! Memories on AXI, and calls through control registers, in `sim` and `check`.

use serde_json::json;
use shakedown::MemoryKind;

use super::{Accesses, cycles, options};
use crate::support::{Scratch, read, seeds, shakedown};

const SUM: &str = "func.func @top(%a: memref<4096xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 4096 iter_args(%so_far = %zero) -> i32 {
    %word = affine.load %a[%i] : memref<4096xi32>
    %more = arith.addi %so_far, %word : i32
    affine.yield %more : i32
  }
  return %sum : i32
}";

fn copy(size: usize, element: &str) -> String {
    let memory = format!("memref<{size}x{element}>");
    format!(
        "func.func @top(%from: {memory}, %to: {memory}) {{
           affine.for %i = 0 to {size} {{
             %word = affine.load %from[%i] : {memory}
             affine.store %word, %to[%i] : {memory}
           }}
           return
         }}"
    )
}

#[test]
fn loads_and_stores_keep_a_word_a_cycle_at_a_long_latency() {
    let (words, options) = (Vec::from_iter(0..4096), options(MemoryKind::Axi, 30, 1));
    let vectors = json!({"inputs": {"in1": 1}, "memories": {"in0": {"init": words}}});
    assert!(cycles(SUM, &options, &vectors) <= 4160);
    let vectors = json!({"inputs": {"in2": 1}, "memories": {"in0": {"init": words}}});
    assert!(cycles(&copy(4096, "i32"), &options, &vectors) <= 4230);
}

#[test]
fn a_run_of_addresses_goes_in_whole_bursts() {
    let scratch = Scratch::new();
    let (design, waves) = (scratch.write("copy.mlir", copy(64, "i32")), scratch.path("copy.vcd"));
    shakedown(["sim", &design, "--memory=axi", "--runs=1", "--vcd", &waves]).succeeds();
    let waves = read(waves);
    for signal in ["m_axi_in0_ar.len", "m_axi_in1_aw.len"] {
        let code = waves.lines().find(|line| line.contains(signal)).unwrap().split(' ').nth(3);
        let changes = waves.lines().filter_map(|line| line.strip_prefix('b')?.split_once(' '));
        let lengths = changes.filter(|&(bits, own)| Some(own) == code && bits != "x");
        let lengths = Vec::from_iter(lengths.map(|(bits, _)| u8::from_str_radix(bits, 2).unwrap()));
        assert!(lengths.len() >= 4 && lengths.iter().all(|&length| length == 15), "{lengths:?}");
    }
}

#[test]
fn bursts_are_as_long_as_the_flag_the_addresses_and_a_page_allow() {
    let longest = |design: &str, flags: &[&str]| -> Vec<u64> {
        let build = shakedown(["build", design, "--memory=axi", "-o", "/dev/null", "--manifest=-"]);
        let manifest = build.args(flags).succeeds().json();
        let memories = manifest["memories"].as_array().unwrap().iter();
        memories.map(|memory| memory["axi"]["longest_burst"].as_u64().unwrap()).collect()
    };
    assert_eq!(longest("examples/kernels/histogram.mlir", &[]), [16, 16, 2]);
    assert_eq!(longest("examples/kernels/histogram.mlir", &["--burst=4"]), [4, 4, 4]);
    let scratch = Scratch::new();
    let pragma = "#pragma HLS interface m_axi port=a latency=30 max_read_burst_length=64";
    let text = format!("void top(int a[99]) {{\n{pragma}\nfor (int i = 0; i < 99; i++) a[i]++; }}");
    assert_eq!(longest(&scratch.write("pragma.c", text), &[]), [64]);
    let wide = scratch.write("wide.mlir", copy(300, "i512"));
    assert_eq!(longest(&wide, &["--burst=in1=256"]), [16, 64]);
    shakedown(["sim", &wide, "--memory=axi", "--burst=256"]).succeeds();
}

#[test]
fn a_struct_lies_in_memory_as_c_has_it() {
    let scratch = Scratch::new();
    let text =
        "struct P { char tag; int value; }; void top(struct P p[4]) { p[1].tag = p[0].value; }";
    let design = scratch.write("padded.c", text);
    shakedown(["sim", &design, "--memory=axi", "--vcd", &scratch.path("padded.vcd"), "--vectors"])
        .arg(scratch.write("padded.json", r#"{"inputs": {"start": 1}, "memories": {"p": {"init": [[1, 2], [3, 4], [5, 6], [7, 8]]}}}"#))
        .succeeds();
    let stored = format!("b{:064b} ", 4u64 << 32 | 2);
    assert!(read(scratch.path("padded.vcd")).contains(&stored));
}

#[test]
fn a_budget_covers_the_buses() {
    let build =
        || shakedown(["build", "-", "--budget=luts=1000,rams=0", "--latency=30"]).stdin(SUM);
    build().arg("--memory=single").succeeds();
    build().arg("--memory=axi").exits_with(1).reports("does not fit");
}

#[test]
fn elements_of_any_width_find_their_lanes() {
    for (size, element) in
        [(1, "i32"), (3, "i1"), (70, "i8"), (40, "i12"), (33, "i64"), (40, "i1000")]
    {
        let flags = ["sim", "-", "--memory=axi", "--axi-address-width=40", "--runs=6"];
        shakedown(flags).stdin(copy(size, element)).succeeds();
    }
}

#[test]
fn accesses_that_share_a_bus_keep_every_reply() {
    for seed in seeds(12) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (loads, stores) = (rng.usize(1..5), rng.usize(..4));
        let accesses =
            Accesses { shows_load_dones: rng.bool(), ..Accesses::new(200, loads, stores) };
        let mut row = |_| {
            let mut address = 0;
            let next = |_| {
                address = if rng.u8(..8) == 0 { rng.usize(..200) } else { (address + 1) % 200 };
                address
            };
            Vec::from_iter((0..150).map(next))
        };
        let vectors = accesses.vectors(&Vec::from_iter((0..loads + stores).map(&mut row)));
        let mut options = options(MemoryKind::Axi, rng.u32(1..40), 1);
        options.memory.burst = Some(1 << rng.u32(1..=8));
        cycles(&accesses.text(), &options, &vectors);
    }
}

#[test]
fn a_load_sees_the_store_before_it_and_the_host_its_results() {
    for design in
        ["examples/kernels/histogram.mlir", "examples/kernels/bicg.mlir", "examples/c/bounds.cpp"]
    {
        shakedown(["sim", design, "--memory=axi", "--axi-lite", "--latency=3", "--runs=6"])
            .succeeds();
    }
    shakedown(["sim", "examples/gcd.mlir", "--axi-lite", "--runs=6"]).succeeds();
}

#[test]
fn verilator_agrees_on_every_bus() {
    let flags =
        ["--memory=samples=axi", "--memory=mixed=stream", "--axi-sidebands", "--reset-state"];
    let check = shakedown(["check", "tests/data/buses/frames.c", "--axi-lite", "--runs=6"]);
    check.args(flags).succeeds();
}

#[test]
fn check_finds_a_manager_that_hides_an_error_or_misplaces_wlast() {
    let (scratch, design) = (Scratch::new(), "examples/soc/amplify.c");
    let text = shakedown(["build", design, "--memory=axi"]).succeeds().stdout;
    let start = text.find("assign m_axi_scaled_wlast = ").unwrap();
    let line = text[start..].lines().next().unwrap();
    let (before, after) = text.rsplit_once("m_axi_samples_rresp").unwrap();
    // The first fault shows in every run, and the second only in those with error responses.
    for (faulty, message) in [
        (text.replace(line, "assign m_axi_scaled_wlast = 1'b1;"), "WLAST"),
        (format!("{before}2'b00{after}"), "is low after an error response"),
    ] {
        let rtl = scratch.write("faulty.sv", faulty);
        shakedown(["check", design, "--memory=axi", "--rtl", &rtl]).exits_with(1).reports(message);
    }
}

#[test]
fn the_report_counts_the_area_of_the_buses() {
    let report = |flags: &[&str]| {
        shakedown(["report", "examples/kernels/blur.mlir", "--json"]).args(flags).succeeds().json()
    };
    let luts = |flags| report(flags)["area"]["luts"].as_u64().unwrap();
    let all = [luts(&[]), luts(&["--memory=axi"]), luts(&["--memory=axi", "--axi-lite"])];
    assert!(all.is_sorted_by(|less, more| less < more), "{all:?}");
}

#[test]
fn what_a_bus_cannot_carry_is_refused() {
    let scratch = Scratch::new();
    let triples = "struct P { int x, y, z; }; int top(struct P p[4], int i) { return p[i & 3].y; }";
    let marks = "handshake.func @top(%a: !hw.struct<data: i16, keep: i1>) -> () { return }";
    let refusals: [(String, &[&str], &str); 6] = [
        (scratch.write("wide.mlir", copy(4, "i1025")), &["--memory=axi"], "AXI carries 1 to 1024"),
        (scratch.write("sum.mlir", SUM), &["--memory=axi", "--axi-address-width=12"], "width 14"),
        (scratch.path("sum.mlir"), &["--memory=axi", "--banks=in0=2"], "only a RAM has banks"),
        (scratch.write("triples.c", triples), &["--memory=axi"], "12 bytes in C"),
        (scratch.write("marks.mlir", marks), &["--axi-sidebands"], "one for each byte of TDATA"),
        (scratch.path("marks.mlir"), &["--axi-lite"], "no result"),
    ];
    for (design, flags, message) in refusals {
        shakedown(["build", &design]).args(flags).exits_with(1).reports(message);
    }
    shakedown(["build", "examples/gcd.mlir", "--header=-"]).exits_with(2).reports("add --axi-lite");
}

#[test]
fn a_struct_that_is_filled_member_by_member_is_only_written() {
    let program = "struct Beat { unsigned data; unsigned char user; _Bool last; };
        void top(const struct Beat in[6], struct Beat out[6], struct Beat kept[6]) {
          for (int i = 0; i < 6; i++) {
            out[i].data = in[i].data + 1;
            out[i].user = in[i].user ^ out[i].data;
            out[i].last = i % 3 == 2;
            kept[i].data = i;
            kept[5 - i].user += kept[i].data;
            kept[5 - i].data ^= kept[in[i].user % 6].user;
            kept[5 - i].user ^= 9;
          }
        }";
    let scratch = Scratch::new();
    let file = scratch.write("beats.c", program);
    let streamed = [&file, "--memory", "in=stream", "--memory", "out=stream", "--axi-sidebands"];
    shakedown(["sim", "--random"]).args(streamed).succeeds();
    shakedown(["build", "-o", "-"]).args(streamed).succeeds().prints("[7:0] m_axis_out_tuser");
    let report =
        shakedown(["report", "--json", "--random", &file, "--memory", "axi"]).succeeds().json();
    assert_eq!([1, 2].map(|at| report["memories"][at]["ports"].as_u64()), [Some(1), Some(2)]);
}
