//! Float arithmetic of any size. The larger sizes are near the limit on a kernel's arithmetic.

use crate::Shape;
use crate::text::{graph, kernel, lines};

const VALUES: &str = "%v0: f32, %b: f32";

pub const SHAPES: &[Shape] = &[
    ("Floats: sums and products in a chain", 200, |n| kernel(VALUES, &arithmetic(n), "%bits")),
    ("Floats: sums and products in a graph", 200, |n| graph(VALUES, &arithmetic(n), "%bits")),
    ("Floats: divisions in a chain", 100, |n| {
        kernel(VALUES, &row(n, |i| format!("%v{} = arith.divf %v{i}, %b : f32", i + 1)), "%bits")
    }),
    ("Floats: elementary functions in a chain", 30, |n| {
        let apply = |i| format!("%v{} = math.{} %v{i} : f32", i + 1, ["exp", "log", "sin"][i % 3]);
        kernel(VALUES, &row(n, apply), "%bits")
    }),
    ("Floats: loops in a row, each a dot product", 50, |n| {
        let product = |i| {
            format!(
                "%v{} = scf.for %i = %zero to %n step %one iter_args(%s = %v{i}) -> f32 {{
                    %x = memref.load %xs[%i] : memref<4096xf32>
                    %y = memref.load %ys[%i] : memref<4096xf32>
                    %p = arith.mulf %x, %y : f32
                    %t = arith.addf %s, %p : f32
                    scf.yield %t : f32
                }}",
                i + 1
            )
        };
        let arguments = "%v0: f32, %n: index, %xs: memref<4096xf32>, %ys: memref<4096xf32>";
        kernel(arguments, &row(n, product), "%bits")
    }),
];

/// `step` makes each of `%v1` to `%v{count}`, and `%bits` is the last as an `i32`.
fn row(count: usize, step: impl Fn(usize) -> String) -> String {
    lines(count, step) + &format!("%bits = arith.bitcast %v{count} : f32 to i32")
}

fn arithmetic(count: usize) -> String {
    row(count, |i| format!("%v{} = arith.{} %v{i}, %b : f32", i + 1, ["addf", "mulf"][i % 2]))
}
