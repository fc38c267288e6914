//! What a shader's circuit costs, beside the same work written in another way.

use crate::support::shakedown;

fn cycles(name: &str, memory: &str) -> u64 {
    let words: Vec<u32> = (0..256).collect();
    let vectors = serde_json::json!({
        "inputs": {"in0": [256], if memory == "in1" { "in2" } else { "in1" }: 1},
        "outputs": {"out0": [words.iter().sum::<u32>()], "out1": 1},
        "memories": {memory: {"init": words}},
    });
    let path = format!("tests/data/shader_twins/sum_{name}.mlir");
    let run = shakedown(["sim", &path, "--json", "--vectors", "-"]).stdin(vectors.to_string());
    run.succeeds().json()["cycles"].as_u64().unwrap()
}

#[test]
fn a_counted_loop_runs_at_the_rate_of_scf() {
    let scf = cycles("scf", "in1");
    assert!(scf < 256 + 16, "scf takes {scf} cycles");
    for (name, memory) in [("spirv", "b"), ("dxsa", "t0")] {
        let shader = cycles(name, memory);
        assert!(shader <= scf + 3, "{name} takes {shader} cycles, and scf {scf}");
    }
}

#[test]
fn lanes_that_nobody_reads_cost_nothing() {
    let circuit = |mask: &str| {
        let text = format!(
            "dxsa.dcl_resource_raw <id = 0>
            dxsa.dcl_input v<0, <x>>
            dxsa.dcl_output o<0, <x>>
            dxsa.dcl_temps 2
            dxsa.dcl_indexable_temp x<0>[64], 4
            dxsa.ld_raw r<0, <{mask}>>, v<0, <x>>, t<0, vector>
            dxsa.udiv r<1, <{mask}>>, null, r<0>, v<0, <x>>
            dxsa.mov x<[0, v<0, <x>>], <{mask}>>, r<1>
            dxsa.mov o<0, <x>>, x<[0, r<0, <x>>], <x>>"
        );
        shakedown(["build", "-"]).stdin(text).succeeds().stdout
    };
    assert_eq!(circuit("x, y, z, w"), circuit("x"));
}

#[test]
fn selection_to_select_saves_a_store_port_by_default() {
    let ports = |flags: &[&str]| {
        let text = "spirv.func @top(%c: i1, %a: i32, %b: i32, %p: !spirv.ptr<i32, StorageBuffer>) \"None\" {
              spirv.mlir.selection {
                spirv.BranchConditional %c, ^a, ^b
              ^a:
                spirv.Store \"StorageBuffer\" %p, %a : i32
                spirv.Branch ^end
              ^b:
                spirv.Store \"StorageBuffer\" %p, %b : i32
                spirv.Branch ^end
              ^end:
                spirv.mlir.merge
              }
              spirv.Return
            }";
        shakedown(flags).arg("-").stdin(text).succeeds().stdout
    };
    assert!(ports(&["opt", "--passes", "prepare-kernels"]).matches("memref.store").count() == 2);
    let circuit = ports(&["build"]);
    assert!(circuit.contains("in3_st0_valid") && !circuit.contains("in3_st1_valid"));
}

#[test]
fn a_store_to_an_array_does_not_hold_up_the_count_beside_it() {
    let words = |first: u32| Vec::from_iter([100].into_iter().chain(first..first + 100));
    let vectors = serde_json::json!({
        "inputs": {"in0": 1},
        "outputs": {"out0": 1},
        "memories": {"b": {"init": words(0), "final": words(1)}},
    });
    let path = "tests/data/shader_twins/count_beside_array.mlir";
    let run = shakedown(["sim", path, "--json", "--vectors", "-"]).stdin(vectors.to_string());
    let cycles = run.succeeds().json()["cycles"].as_u64().unwrap();
    assert!(cycles < 100 + 16, "{cycles} cycles");
}
