//! LLVM IR of any size, which shows the C front end without clang.

use crate::Shape;
use crate::text::{lines, list};

pub const SHAPES: &[Shape] = &[
    ("LLVM IR: instructions in a chain", 10_000, |n| {
        row(n, |i| format!("%v{} = {} i32 %v{i}, %b", i + 1, ["add", "xor"][i % 2]))
    }),
    ("LLVM IR: functions, each called once", 1_000, |n| {
        let function = |i| {
            format!(
                "define i32 @f{i}(i32 %v, i32 %b) {{
                %sum = add i32 %v, %b
                %x = xor i32 %sum, {i}
                ret i32 %x
                }}"
            )
        };
        lines(n, function) + &row(n, |i| format!("%v{} = call i32 @f{i}(i32 %v{i}, i32 %b)", i + 1))
    }),
    ("LLVM IR: loops in a row, each with a pointer that walks", 200, |n| {
        let sum = |i| {
            format!(
                "br label %before{i}
                before{i}:
                br label %loop{i}
                loop{i}:
                %p{i} = phi ptr [ @m, %before{i} ], [ %q{i}, %loop{i} ]
                %s{i} = phi i32 [ %v{i}, %before{i} ], [ %v{next}, %loop{i} ]
                %l{i} = load i32, ptr %p{i}, align 4
                %v{next} = add i32 %s{i}, %l{i}
                store i32 %v{next}, ptr %p{i}, align 4
                %q{i} = getelementptr inbounds i32, ptr %p{i}, i64 1
                %c{i} = icmp eq i32 %l{i}, %b
                br i1 %c{i}, label %after{i}, label %loop{i}
                after{i}:",
                next = i + 1
            )
        };
        array("m") + &row(n, sum)
    }),
    ("LLVM IR: cases of a switch", 1_000, |n| {
        let labels = lines(n, |i| format!("i32 {i}, label %c{i}"));
        let case = |i| format!("c{i}:\n%x{i} = xor i32 %b, {}\nbr label %end", 7 * i);
        let body = format!(
            "switch i32 %v0, label %end [\n{labels}]
            {}end:
            %x = phi i32 [ %b, %entry ], {}",
            lines(n, case),
            list(n, "[ %x?, %c? ]")
        );
        top(&body, "%x")
    }),
    ("LLVM IR: globals, each behind a pointer chosen at run time", 200, |n| {
        let swap = |i| {
            format!(
                "%c{i} = icmp ult i32 %v{i}, %b
                %p{i} = select i1 %c{i}, ptr @g{i}, ptr @g{next}
                %q{i} = getelementptr inbounds i32, ptr %p{i}, i32 %b
                %v{next} = load i32, ptr %q{i}, align 4
                store i32 %v{i}, ptr %q{i}, align 4",
                next = i + 1
            )
        };
        lines(n + 1, |i| array(&format!("g{i}"))) + &row(n, swap)
    }),
    ("LLVM IR: pointers kept in memory", 500, |n| {
        let step = |i| {
            format!(
                "%slot{i} = alloca ptr, align 8
                store ptr %p{i}, ptr %slot{i}, align 8
                %q{i} = load ptr, ptr %slot{i}, align 8
                %p{} = getelementptr inbounds i32, ptr %q{i}, i32 %b",
                i + 1
            )
        };
        let body = format!(
            "%p0 = getelementptr inbounds i32, ptr @m, i32 %v0
            {}%x = load i32, ptr %p{n}, align 4
            store i32 %b, ptr %p{n}, align 4",
            lines(n, step)
        );
        array("m") + &top(&body, "%x")
    }),
];

fn array(name: &str) -> String {
    format!("@{name} = global [64 x i32] zeroinitializer, align 4\n")
}

/// A function that returns the `i32` named `result`.
fn top(body: &str, result: &str) -> String {
    format!("define i32 @top(i32 %v0, i32 %b) {{\nentry:\n{body}\nret i32 {result}\n}}\n")
}

/// `step` makes each of `%v1` to `%v{count}`.
fn row(count: usize, step: impl Fn(usize) -> String) -> String {
    top(&lines(count, step), &format!("%v{count}"))
}
