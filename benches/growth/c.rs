//! C of any size. Its figures include clang's.

use crate::Shape;
use crate::text::lines;

pub const SHAPES: &[Shape] = &[
    ("C: statements in a row", 1_000, |n| top(&lines(n, |i| format!("v = (v + b) ^ {i};")))),
    ("C: functions, each called once", 200, |n| {
        let function =
            |i| format!("static unsigned f{i}(unsigned v, unsigned b) {{ return (v + b) ^ {i}; }}");
        lines(n, function) + &top(&lines(n, |i| format!("v = f{i}(v, b);")))
    }),
    ("C: loops in a row", 50, |n| loops(n, "4096")),
    ("C: loops in a row, up to one argument", 25, |n| loops(n, "b")),
    ("C: cases of a switch", 200, |n| {
        let case = |i| format!("case {i}: v = (b + {i}) ^ {}; break;", 7 * i);
        top(&format!("switch (v) {{\n{}}}", lines(n, case)))
    }),
    ("C: globals, each behind a pointer chosen at run time", 50, |n| {
        let update = |i| format!("p = v & 1 ? g{i} : g{}; v += p[b % 64]; p[v % 64] = b;", i + 1);
        lines(n + 1, |i| format!("unsigned g{i}[64];"))
            + &top(&format!("unsigned *p;\n{}", lines(n, update)))
    }),
    ("C: members of an array of structs", 50, |n| {
        let members = lines(n, |i| format!("unsigned f{i};"));
        let update = |i| format!("v += s[b % 64].f{i}; s[v % 64].f{i} = b;");
        format!("struct {{\n{members}}} s[64];\n") + &top(&lines(n, update))
    }),
    ("C: entries of a constant table", 10_000, |n| {
        let entries = lines(n, |i| format!("{},", i * i % 65_521));
        format!("static const unsigned table[] = {{\n{entries}}};\n") + &top("v = table[v];")
    }),
];

/// A function that returns `v` after `body`.
fn top(body: &str) -> String {
    format!("unsigned top(unsigned v, unsigned b, unsigned m[4096]) {{\n{body}\nreturn v;\n}}\n")
}

fn loops(count: usize, bound: &str) -> String {
    top(&lines(count, |_| format!("for (unsigned i = 0; i < {bound}; i++) m[i] = v += m[i];")))
}
