//! RAMs in a pipeline: ports on the top module, and local storage.

use serde_json::{Value, json};

use super::{Built, vectors_beside};
use crate::memories::Accesses;
use crate::support::{Scratch, shakedown};

#[test]
fn ram_ports_have_the_right_values_in_icarus() {
    for (source, flags) in [
        ("external", "--memory single"),
        ("external", "--memory simple-dual --latency 2 --banks m=4 --assertions"),
        ("external", "--memory m=dual --latency m=9 --banks m=3"),
        ("kernel", "--memory dual"),
    ] {
        let source = format!("tests/data/rtl/{source}.mlir");
        Built::of(&source, &Vec::from_iter(flags.split(' ')))
            .is_accepted_and_gives(&vectors_beside(&source));
    }
}

#[test]
fn the_stream_wrapper_passes_ram_ports_through() {
    let built = Built::of("tests/data/rtl/external.mlir", &["--memory", "dual", "--axi-stream"]);
    built.is_accepted_by_every_tool();
    assert!(
        built
            .text()
            .split("module top__wrapper")
            .nth(1)
            .unwrap()
            .contains("output logic m_ram1_we")
    );
}

#[test]
fn any_element_and_size_can_be_a_ram() {
    for (element, size) in [("tuple<i3, none, tuple<i70, i1>>", 5), ("i1", 1), ("index", 2)] {
        let text = Accesses { element, ..Accesses::new(size, 2, 1) }.text();
        for kind in ["single", "dual"] {
            Built::from_text(&text, &["--memory", kind]).is_accepted_by_every_tool();
            shakedown(["sim", "-", "--memory", kind, "--latency", "2"]).stdin(&text).succeeds();
        }
    }
}

#[test]
fn names_that_clash_with_ram_ports_are_changed_and_idle_ports_stay() {
    let text = r#"handshake.func @top(%m_ram0_en: i1, %m: memref<4xi8>, %n: memref<4xi8>, %n_bank0: memref<2xi8>, %a: index)
        -> (i1, i8) attributes {resNames = ["n_bank1_ram1_addr", "m_0_ram0"]} {
      %m_0_ram0_rdata, %m_0_ram1 = extmemory[ld = 1, st = 0] (%m : memref<4xi8>) (%a) {id = 0 : i32} : (index) -> (i8, none)
      return %m_ram0_en, %m_0_ram0_rdata : i1, i8
    }"#;
    let built = Built::from_text(text, &["--memory", "dual", "--banks", "n=2"]);
    built.is_accepted_by_every_tool();
    let renamed = built.manifest["renamed"].as_array().unwrap().iter();
    let renamed = Vec::from_iter(renamed.map(|rename| rename["to"].as_str().unwrap()));
    assert_eq!(renamed, ["m_0", "n_bank0_0", "n_bank1_ram1_addr_0"]);
    assert!(built.text().contains("assign n_bank1_ram1_en = 1'b0;"));
}

/// What a port of a local RAM may do.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Reads,
    Writes,
    Both,
}

/// A token `{we, address, data}` on each port gives what the two read, or 0 where one wrote.
/// The RAM has 16-bit words, and `contents` for attributes.
fn local_ram(words: usize, uses: [Use; 2], contents: &str) -> String {
    let mut lines = vec![
        "%va = shakedown.valid() {port = 0} : i1
         %vb = shakedown.valid() {port = 1} : i1
         %ready = shakedown.ready() {port = 0} : i1
         %one = shakedown.constant() {value = 1} : i1
         %zero = shakedown.constant() {value = 0} : i16
         %full = shakedown.register(%both, %free) {reset = 0} : i1
         %empty = shakedown.xori(%full, %one) : i1
         %free = shakedown.ori(%empty, %ready) : i1
         %both = shakedown.andi(%va, %vb) : i1
         %fire = shakedown.andi(%both, %free) : i1"
            .to_owned(),
        format!(r#"shakedown.ram() {{name = "table", words = {words}, width = 16{contents}}}"#),
    ];
    for (k, used) in uses.into_iter().enumerate() {
        let (enable, write) = match used {
            Use::Reads => ("%fire".into(), String::new()),
            Use::Writes => (format!("%we{k}"), format!(", %we{k}, %data{k}")),
            Use::Both => ("%fire".into(), format!(", %we{k}, %data{k}")),
        };
        let read = match used {
            Use::Writes => "constant() {value = 0}".into(),
            _ => format!("read() {{ram = 0, port = {k}}}"),
        };
        lines.push(format!(
            "%in{k} = shakedown.data() {{port = {k}}} : i32
             %data{k} = shakedown.trunci(%in{k}) : i16
             %address{k} = shakedown.extract(%in{k}) {{low = 16}} : i15
             %wants{k} = shakedown.extract(%in{k}) {{low = 31}} : i1
             %we{k} = shakedown.andi(%fire, %wants{k}) : i1
             %wrote{k} = shakedown.register(%wants{k}, %fire) : i1
             %read{k} = shakedown.{read} : i16
             %word{k} = shakedown.select(%wrote{k}, %zero, %read{k}) : i16
             shakedown.port({enable}, %address{k}{write})
             shakedown.accept(%fire)"
        ));
    }
    format!(
        "handshake.func @top(%a: i32, %b: i32) -> i32 {{
           %x = shakedown.pipeline(%a, %b) {{latency = 1, period = 5.0}} : (i32, i32) -> i32 {{
             {}
             %words = shakedown.concat(%word0, %word1) : i32
             shakedown.send(%full, %words)
           }}
           return %x : i32
         }}",
        lines.join("\n")
    )
}

/// The two ports never meet on a word that one writes.
fn local_vectors(mut words: Vec<u32>, uses: [Use; 2]) -> Value {
    let (mut random, mut inputs, mut outputs) =
        (fastrand::Rng::with_seed(1), [vec![], vec![]], vec![]);
    for _ in 0..60 {
        let (first, mut both) = (random.usize(..words.len().min(4)), 0);
        for (k, used) in uses.into_iter().enumerate() {
            let (address, data) = ((first + k) % words.len(), random.u32(..1 << 16));
            let writes = used == Use::Writes || used == Use::Both && random.bool();
            inputs[k].push(u32::from(writes) << 31 | (address as u32) << 16 | data);
            both = both << 16 | if writes { 0 } else { words[address] };
            if writes {
                words[address] = data;
            }
        }
        outputs.push(both);
    }
    json!({"inputs": {"a": inputs[0], "b": inputs[1]}, "outputs": {"out0": outputs}})
}

const USES: [[Use; 2]; 3] =
    [[Use::Writes, Use::Reads], [Use::Both, Use::Reads], [Use::Both, Use::Both]];

#[test]
fn a_local_ram_has_the_right_values_everywhere() {
    let cases = USES.map(|uses| (vec![5, 0, 9], uses));
    for (words, uses) in
        cases.into_iter().chain([(vec![3], [Use::Reads; 2]), (vec![0; 600], USES[2])])
    {
        let contents =
            if words[0] == 0 { String::new() } else { format!(", contents = {words:?}") };
        let (text, vectors) = (local_ram(words.len(), uses, &contents), local_vectors(words, uses));
        Built::from_text(&text, &[]).is_accepted_and_gives(&vectors);
        let scratch = Scratch::new();
        scratch.write("top.json", vectors.to_string());
        let printed = shakedown(["opt", "-"]).stdin(&text).succeeds().stdout;
        let design = scratch.write("top.mlir", printed);
        shakedown(["sim", &design, "--runs", "4"]).succeeds();
        // Without outputs, the model is held against the reference.
        scratch.write("top.json", json!({"inputs": vectors["inputs"]}).to_string());
        shakedown(["sim", &design]).succeeds().prints("60 values");
    }
}

#[test]
fn a_local_ram_is_one_block_ram_with_nothing_around_it() {
    for uses in USES {
        let built = Built::from_text(&local_ram(1024, uses, ""), &[]);
        let count = |cell| built.count_cells("", "synth_ecp5 -top top", cell);
        // The flip-flops are the design's own three flags.
        assert!(count("DP16KD") + count("PDPW16KD") == 1 && count("TRELLIS_FF") <= 3);
    }
    let small = Built::from_text(&local_ram(16, USES[0], ""), &[]);
    assert_eq!(small.count_cells("", "synth_ecp5 -top top", "TRELLIS_DPR16X4"), 4);
}
