//! Instances that hand memrefs to kernels.

use crate::support::{Scratch, shakedown};

const KERNELS: &str = "
func.func @add(%k: i32, %from: memref<32xi32>, %to: memref<32xi32>) {
  affine.for %i = 0 to 32 {
    %x = affine.load %from[%i] : memref<32xi32>
    %y = arith.addi %x, %k : i32
    affine.store %y, %to[31 - %i] : memref<32xi32>
  }
  return
}";

/// Each of `calls` names the two memories and the start of one instance, whose finish is `%doneN`.
fn top(calls: &[&str], finish: &str) -> String {
    let memory = "memref<32xi32>";
    let instance = |(at, operands): (usize, &&str)| {
        format!(
            "%done{at} = instance @add(%k, {operands}) : (i32, {memory}, {memory}, none) -> none\n"
        )
    };
    format!(
        "{KERNELS}
        handshake.func @top(%a: {memory}, %k: i32, %b: {memory}, %c: {memory}, %start: none) -> none {{
          {} %finish = join {finish}
          return %finish : none
        }}",
        String::from_iter(calls.iter().enumerate().map(instance))
    )
}

#[test]
fn a_kernel_drives_the_memories_that_it_is_handed() {
    let scratch = Scratch::new();
    let path = scratch.write("top.mlir", top(&["%c, %a, %start"], "%done0 : none"));
    for memory in ["channels", "single", "axi"] {
        shakedown(["sim", "--runs", "2", "--memory", memory, &path]).succeeds();
    }
    shakedown(["check", "--runs", "2", "--memory", "dual", "--banks", "a=2", &path]).succeeds();
    for passes in ["prepare-kernels", "lower-kernels"] {
        let printed = shakedown(["opt", "--passes", passes, &path]).succeeds();
        shakedown(["sim", "--runs", "1", &scratch.write("printed.mlir", &printed.stdout)])
            .succeeds();
    }
}

#[test]
fn kernels_share_a_memory_in_the_order_of_their_tokens() {
    let scratch = Scratch::new();
    let chain = top(&["%a, %b, %start", "%b, %c, %done0", "%c, %a, %done1"], "%done2 : none");
    let path = scratch.write("chain.mlir", &chain);
    for memory in ["channels", "dual"] {
        let run = shakedown(["sim", "--runs", "2", "--memory", memory, &path]).succeeds();
        assert!(!run.stderr.contains("warning"), "{run}");
    }
    let race = top(&["%a, %b, %start", "%b, %c, %start"], "%done0, %done1 : none, none");
    let run = shakedown(["sim", &scratch.write("race.mlir", &race)]).finish();
    assert!(run.stderr.contains("nothing orders the calls of two kernels"), "{run}");
    let twice = scratch.write("twice.mlir", top(&["%a, %a, %start"], "%done0 : none"));
    shakedown(["build", &twice]).exits_with(1).reports("only one in each");
}
