//! What whole programs do that kernels do not.

use super::Design;

#[test]
fn a_copy_past_the_end_of_a_table_warns_and_goes_on() {
    let design = Design::c(
        "const int table[4] = {3, 1, 4, 1};
         int top(unsigned char n) {
             int copy[64];
             for (int i = 0; i < 64; i++) copy[i] = table[i];
             copy[n & 3] += n;
             return copy[0] + copy[n >> 6];
         }",
    );
    let run = design.run("sim").succeeds();
    run.reports("copies 240 bytes out of bounds, past the end of `table`").reports("design.c:4:");
}

fn cycles(design: &Design) -> u64 {
    let run = design.run("sim --top top --period 15 --stall 0 --runs 1 --json");
    run.succeeds().json()["cycles"].as_u64().unwrap()
}

#[test]
fn an_interpreter_takes_a_few_cycles_for_any_of_its_cases() {
    let case = |code: u32| {
        let operator = ["+", "-", "^", "|", "&"][code as usize % 5];
        format!("case {code}: r[d] = (r[a] >> {}) {operator} (r[b] + {code}); break;\n", code % 7)
    };
    let design = Design::c(&format!(
        "unsigned top(unsigned r[64]) {{
             unsigned word = 1;
             for (int i = 0; i < 100; i++) {{
                 word = word * 69069 + 1;
                 unsigned a = word >> 8 & 63, b = word >> 14 & 63, d = word >> 20 & 63;
                 switch (word >> 27) {{ {} }}
             }}
             return r[0];
         }}",
        String::from_iter((0..24).map(case))
    ));
    let cycles = cycles(&design);
    assert!(cycles < 800, "{cycles}");
}

/// Its callers are in a row, in a loop, under a condition and in another function.
#[test]
fn a_large_function_is_built_once() {
    let round =
        |i: u32| format!("x = (x << {} | x >> 3) + (a[i] ^ {i}); x ^= x >> 7;\n", i % 9 + 1);
    let program = |calls: &str| {
        Design::c(&format!(
            "static unsigned mix(unsigned *a, unsigned x, int n) {{
                 for (int i = 0; i < n; i++) {{ {} a[i] = x; }}
                 return x;
             }}
             static unsigned twice(unsigned *a, unsigned x) {{ return mix(a, mix(a, x, 3), 2) + x; }}
             unsigned top(unsigned a[8], unsigned b[8], unsigned x) {{
                 unsigned first = mix(a, x, x & 7);
                 {calls}
                 return first + x;
             }}",
            String::from_iter((0..20).map(round))
        ))
    };
    let many = program(
        "for (int i = 0; i < 3; i++) x += mix(b, x + i, 8);
         if (x & 1) x ^= twice(a + 1, first);
         x = mix(b, x, 4) - twice(b, x);",
    );
    many.run("sim --top top --runs 4").succeeds();
    let [one, many] = [program(""), many].map(|design| {
        let report = design.run("report --top top --period 15 --json").succeeds().json();
        report["area"]["luts"].as_u64().unwrap()
    });
    assert!(2 * many < 5 * one, "{many} LUTs for seven calls, and {one} for one");
}
