//! Kernels behind RAMs that are unrolled or banked, with their flags.

use crate::Shape;
use crate::text::{kernel, lines, list};

type Design = (String, String);

const MEMORY: &str = "memref<100000xi32>";
/// With a bound that is known only at run time, 250 banks are past the limit on their dependences.
const WHOLE: &str = "%n = arith.constant 100000 : index\n";

pub const SHAPES: &[Shape<Design>] = &[
    ("Unrolling: trips of a loop, all unrolled", 400, |n| {
        let body = format!(
            "%n = arith.constant {n} : index
            %x = scf.for %i = %zero to %n step %one iter_args(%s = %v0) -> i32 {{
                %k = arith.index_cast %i : index to i32
                %t = arith.addi %s, %b : i32
                %u = arith.xori %t, %k : i32
                scf.yield %u : i32
            }} {{unroll}}"
        );
        behind_rams("%v0: i32, %b: i32", &body, "%x", "")
    }),
    ("Unrolling: copies of a load and a store", 50, |n| {
        behind_rams(&arguments(), &update("%m", n), "%v0", "")
    }),
    ("Unrolling: copies of an outer loop, jammed", 50, |n| {
        let body = format!(
            "affine.for %row = 0 to 1000 {{
                %sum = affine.for %i = 0 to 100 iter_args(%s = %v0) -> i32 {{
                    %l = affine.load %m[%row * 100 + %i] : {MEMORY}
                    %t = arith.addi %s, %l : i32
                    affine.yield %t : i32
                }}
                affine.store %sum, %sums[%row] : {MEMORY}
            }} {{shakedown.jam = {n}}}"
        );
        behind_rams(&format!("{}, %sums: {MEMORY}", arguments()), &body, "%v0", "")
    }),
    ("Unrolling: small nests in a row, with no directive", 20, |n| {
        behind_rams(&arguments(), &lines(n, |_| filter()), "%v0", "")
    }),
    ("Unrolling: small nests in a row, within a budget", 2, |n| {
        let budget = format!("--budget luts={}", 2_000 * n);
        behind_rams(&arguments(), &lines(n, |_| filter()), "%v0", &budget)
    }),
    ("Banks: of an argument, with a copy of the loop for each", 25, |n| {
        let body = format!("{WHOLE}{}", update("%m", n));
        behind_rams(&format!("%v0: i32, %m: {MEMORY}"), &body, "%v0", &format!("--banks in1={n}"))
    }),
    ("Banks: of a local array, with a copy of the loop for each", 25, |n| {
        let body = format!(
            r#"{WHOLE}%local = memref.alloca()
                {{shakedown.partition = {{type = "cyclic", factor = {n}, dim = 1}}}} : {MEMORY}
            {}
            %x = memref.load %local[%at] : {MEMORY}"#,
            update("%local", n)
        );
        behind_rams("%v0: i32, %at: index", &body, "%x", "")
    }),
    ("Banks: loads that may reach any of 8", 100, |n| {
        let chase = |i| {
            format!(
                "%i{i} = arith.index_cast %v{i} : i32 to index
                %v{} = memref.load %m[%i{i}] : {MEMORY}",
                i + 1
            )
        };
        behind_rams(&arguments(), &lines(n, chase), &format!("%v{n}"), "--banks in2=8")
    }),
    ("Banks: memories of 4 each", 50, |n| {
        let arguments = format!("{}, %n: index", list(n, &format!("%m?: {MEMORY}")));
        let banks = lines(n, |i| format!("--banks in{i}=4"));
        let body = lines(n, |i| update(&format!("%m{i}"), 4));
        behind_rams(&format!("{arguments}, %v0: i32"), &body, "%v0", &banks)
    }),
];

fn behind_rams(arguments: &str, body: &str, result: &str, flags: &str) -> Design {
    (kernel(arguments, body, result), format!("--memory dual {flags}"))
}

fn arguments() -> String {
    format!("%v0: i32, %n: index, %m: {MEMORY}")
}

/// Adds `%v0` to the first `%n` words of `memory`, in a loop of `copies` copies.
fn update(memory: &str, copies: usize) -> String {
    format!(
        "scf.for %i = %zero to %n step %one {{
            %l = memref.load {memory}[%i] : {MEMORY}
            %t = arith.addi %l, %v0 : i32
            memref.store %t, {memory}[%i] : {MEMORY}
        }} {{unroll = {copies}}}"
    )
}

/// A filter over `%m`, whose loop over the taps is worth unrolling.
fn filter() -> String {
    format!(
        "affine.for %i = 0 to 1000 {{
            %sum = affine.for %tap = 0 to 4 iter_args(%s = %v0) -> i32 {{
                %l = affine.load %m[%i + %tap] : {MEMORY}
                %t = arith.addi %s, %l : i32
                affine.yield %t : i32
            }}
            affine.store %sum, %m[%i] : {MEMORY}
        }}"
    )
}
