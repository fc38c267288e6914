//! Long runs of early exits.

use super::assert_matches_source;
use crate::support::shakedown;

/// `exits` blocks that each may return, on either side of their branch.
fn early_exits(exits: usize, rng: &mut fastrand::Rng) -> String {
    let block = |i: usize| {
        let (leave, stay) = (format!("^b{exits}(%v{i} : i8)"), format!("^b{}(%w{i} : i8)", i + 1));
        let branch = match rng.u8(..3) {
            0 => format!("%low{i}, {leave}, {stay}"),
            1 => format!("%high{i}, {stay}, {leave}"),
            _ => format!("%same{i}, {leave}, {stay}"),
        };
        format!(
            "^b{i}(%v{i}: i8):
             %k{i} = arith.constant {} : i8
             %x{i} = arith.xori %v{i}, %k{i} : i8
             %w{i} = arith.addi %x{i}, %a : i8
             %low{i} = arith.cmpi ult, %w{i}, %few : i8
             %high{i} = arith.cmpi ugt, %w{i}, %few : i8
             %same{i} = arith.cmpi eq, %w{i}, %a : i8
             cf.cond_br {branch}\n",
            rng.u8(..)
        )
    };
    let blocks: String = (0..exits).map(block).collect();
    format!(
        "func.func @top(%a: i8) -> i8 {{
         %few = arith.constant 9 : i8
         cf.br ^b0(%a : i8)
         {blocks}^b{exits}(%result: i8):
         return %result : i8 }}"
    )
}

#[test]
fn the_first_exit_that_is_taken_gives_the_result() {
    for (seed, exits) in (0..).zip([15, 16, 17, 18, 33, 70]) {
        let kernel = early_exits(exits, &mut fastrand::Rng::with_seed(seed));
        let inputs = serde_json::json!({"inputs": {"in0": Vec::from_iter(0..256), "in1": 256}});
        assert_matches_source(seed, &kernel, Some(inputs));
    }
}

#[test]
fn the_circuit_grows_in_step_with_a_chain_of_else_ifs() {
    let [small, large] = [200, 800].map(|count| {
        let test = |i| {
            format!(
                "%k{i} = arith.constant {i} : i16
                 %c{i} = arith.cmpi eq, %a, %k{i} : i16
                 cf.cond_br %c{i}, ^join{i}(%k{i} : i16), ^else{i}
                 ^else{i}:\n"
            )
        };
        let join = |i| format!("cf.br ^join{i}(%x{} : i16)\n^join{i}(%x{i}: i16):\n", i + 1);
        let body: String = (0..count).map(test).chain((0..count).rev().map(join)).collect();
        let kernel =
            format!("func.func @top(%a: i16, %x{count}: i16) -> i16 {{ {body} return %x0 : i16 }}");
        shakedown(["build", "-", "--period", "4"]).stdin(kernel).succeeds().stdout.len()
    });
    assert!(large < 6 * small, "{small} bytes grow to {large}");
}

#[test]
fn the_circuit_grows_in_step_with_the_exits() {
    let [small, large] = [100, 400].map(|exits| {
        let kernel = early_exits(exits, &mut fastrand::Rng::with_seed(0));
        shakedown(["build", "-", "--period", "4"]).stdin(kernel).succeeds().stdout.len()
    });
    assert!(large < 6 * small, "{small} bytes grow to {large}");
}
