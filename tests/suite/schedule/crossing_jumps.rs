//! Kernels large enough for the forms that keep lowering and control linear.

use super::assert_matches_source;
use crate::support::{seeds, shakedown};

/// Blocks that jump across each other, mostly ahead. With `loops` some jump back, while fuel
/// lasts. A switch enters at every `stride`th block.
fn tangle(blocks: usize, stride: usize, loops: bool, rng: &mut fastrand::Rng) -> String {
    let block = |i: usize| {
        let ahead = [rng.usize(1..4), rng.usize(1..12)].map(|by| blocks.min(i + by));
        let goes_back = loops && rng.u8(..4) == 0;
        let (test, far) = if goes_back { ("again", rng.usize(..=i)) } else { ("low", ahead[1]) };
        let store = format!("memref.store %w{i}, %m[] : memref<i8>");
        format!(
            "^b{i}(%v{i}: i8, %f{i}: i8):
             %k{i} = arith.constant {} : i8
             %x{i} = arith.xori %v{i}, %k{i} : i8
             %w{i} = arith.addi %x{i}, %a : i8
             %g{i} = arith.addi %f{i}, %one : i8
             %h{i} = arith.minui %g{i}, %fuel : i8
             %low{i} = arith.cmpi ult, %w{i}, %k{i} : i8
             %left{i} = arith.cmpi ult, %h{i}, %fuel : i8
             %again{i} = arith.andi %low{i}, %left{i} : i1
             {}
             cf.cond_br %{test}{i}, ^b{far}(%w{i}, %h{i} : i8, i8), ^b{}(%x{i}, %h{i} : i8, i8)\n",
            rng.u8(..),
            if rng.u8(..16) == 0 { &store } else { "" },
            ahead[0]
        )
    };
    let body: String = (0..blocks).map(block).collect();
    let cases = (0..blocks).step_by(stride).map(|i| format!("{i}: ^b{i}(%a, %one : i8, i8)"));
    format!(
        "func.func @top(%a: i8, %start: i16, %m: memref<i8>) -> i8 {{
         %one = arith.constant 1 : i8
         %fuel = arith.constant 12 : i8
         cf.switch %start : i16, [default: ^b0(%one, %one : i8, i8), {}]
         {body}^b{blocks}(%result: i8, %used: i8):
         return %result : i8 }}",
        cases.collect::<Vec<_>>().join(", ")
    )
}

#[test]
fn crossing_and_irreducible_flow_matches_the_source() {
    for seed in seeds(4) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (blocks, stride) = (rng.usize(80..120), [1, 5, 1000][seed as usize % 3]);
        let kernel = tangle(blocks, stride, seed % 2 == 0, &mut rng);
        let [a, start] = [256, blocks].map(|end| Vec::from_iter((0..12).map(|_| rng.usize(..end))));
        let inputs = serde_json::json!({"inputs": {"in0": a, "in1": start, "in3": 12}});
        assert_matches_source(seed, &kernel, Some(inputs));
    }
}

#[test]
fn the_logic_grows_in_step_with_the_blocks() {
    let [small, large] = [150, 600].map(|blocks| {
        let kernel = tangle(blocks, 1, false, &mut fastrand::Rng::with_seed(0));
        shakedown(["build", "-", "--period", "1000"]).stdin(kernel).succeeds().stdout.len()
    });
    assert!(large < 6 * small, "{small} bytes grow to {large}");
}

/// Each call reads variables that the call before writes up to a hundred stages further on.
#[test]
fn a_wait_across_many_stages_keeps_the_order() {
    let each = |line: &dyn Fn(usize) -> String| (0..60).map(line).collect::<String>();
    let reads = each(&|i| {
        format!(
            "%m{i} = memref.alloca() : memref<i16>
             %l{i} = memref.load %m{i}[] : memref<i16>
             %s{i} = arith.addi %l{i}, %v{i} : i16
             %v{} = arith.muli %s{i}, %v0 : i16\n",
            i + 1
        )
    });
    let writes = each(&|i| format!("memref.store %v60, %m{i}[] : memref<i16>\n"));
    let kernel = format!("func.func @top(%v0: i16) -> i16 {{\n{reads}{writes}return %v60 : i16 }}");
    let inputs = serde_json::json!({"inputs": {"in0": [3, 5, 35, 7, 9, 3], "in1": 6}});
    assert_matches_source(2, &kernel, Some(inputs));
}
