//! What no circuit can be built of is refused at its line, with what to write instead.

use fastrand::Rng;
use shakedown::{Options, Source, compile};

use super::{CLANGS, Design};
use crate::support::{seeds, tool};

/// The fault is in the second line.
const IN_C: &[(&str, &str, &str)] = &[
    (
        "int top(int n) {\n return n < 2 ? n : top(n - 1) ^ 3 * top(n - 2); }",
        "recursion",
        "write a loop",
    ),
    (
        "void *malloc(unsigned long); int *kept; void top(int n) {\n kept = malloc(n); *kept = kept[n]; while (kept[n]); }",
        "allocated at run time",
        "declare an array",
    ),
    ("int other(int); int top(int a) {\n return other(a); }", "`other` is called", "define it"),
    (
        "int top(int a) {\n __asm__ volatile(\"nop\"); return a; }",
        "inline assembly",
        "write it in C",
    ),
    (
        "float maximum(float, float); float top(float a) {\n return maximum(a, 1); }",
        "`maximum` is called",
        "define it",
    ),
    ("extern int far; int top(void) {\n return far; }", "`far` is used", "define it here"),
    (
        "int top(int n, int k) {\n int a[n]; a[k] = 1; return a[n / 2]; }",
        "only known at run time",
        "largest size",
    ),
    ("int top(int *a, int k) {\n return a[k]; }", "`a` has no size", "--size a=N"),
    ("int top(long at) {\n return *(int *)at; }", "made of a number", "pass each array"),
    ("double top(double a) {\n return a / 3.1L; }", "`long double`", "`double`"),
];
const IN_CPP: &[(&str, &str, &str)] = &[
    (
        "struct A { virtual void f() {} }; struct B : A {}; A a; B b; bool top(int k) {\n return dynamic_cast<B *>(k ? &a : &b); }",
        "`dynamic_cast` is not",
        "virtual function",
    ),
    ("int top(int a) {\n if (a) throw a; return 1; }", "exceptions", "error code"),
    (
        "int top(int a) {\n int *p = new int[a](); p[a / 2] = 1; return p[a / 3]; }",
        "allocated",
        "declare an array",
    ),
];

#[test]
fn each_refusal_has_its_line_and_its_help() {
    let in_c = IN_C.iter().map(|case| (Design::c(case.0), case));
    let all = in_c.chain(IN_CPP.iter().map(|case| (Design::cpp(case.0), case)));
    for ((design, (_, message, help)), clang) in all.zip(CLANGS.iter().cycle()) {
        let run = design.run("build --top top -o top.sv").env("CLANG", clang).exits_with(1);
        run.reports(":2:").reports(message).reports(help);
        assert!(!design.folder.root().join("top.sv").exists());
    }
}

#[test]
fn recursion_that_clang_removes_is_no_obstacle() {
    Design::c("unsigned top(unsigned a, unsigned b) { return b ? top(b, a % b) : a; }")
        .run("sim")
        .succeeds();
}

#[test]
fn a_size_for_no_memory_is_refused() {
    let design = Design::c("int top(int *data, int k) { return data[k & 3]; }");
    design.run("sim --size data=4").succeeds();
    design.run("sim --size data=4 --size date=4").exits_with(1).reports("`date`");
}

#[test]
fn a_walk_over_too_many_objects_is_refused() {
    let links = (0..3000).map(|at| format!("@g{at} = global ptr @g{}\n", (at + 1) % 3000));
    let walk = "@here = global ptr @g0
        define void @top() {
          %at = load ptr, ptr @here
          %next = load ptr, ptr %at
          store ptr %next, ptr @here
          ret void
        }";
    let design = Design::new("design.ll", &(String::from_iter(links) + walk));
    design.run("build").exits_with(1).reports("more than 256 things");
}

#[test]
fn a_name_is_not_taken_for_the_symbol_that_it_is_computed_from() {
    let refused = |name: &str, instruction: &str, message: &str| {
        let text = format!(
            "@pair = constant [2 x i32] [i32 11, i32 22]
             @name = {name}
             declare i32 @resolver()
             define i32 @top() {{
               %value = {instruction}
               ret i32 %value
             }}"
        );
        Design::new("design.ll", &text).run("build").exits_with(1).reports(":5:").reports(message);
    };
    let second = "alias i32, getelementptr (i8, ptr @pair, i64 4)";
    refused(second, "load i32, ptr @name", "an alias of a computed address");
    refused("alias i32, ptr @name", "load i32, ptr @name", "`@name` is not declared");
    refused("ifunc i32 (), ptr @resolver", "call i32 @name()", "no known target");
}

/// Each is read once, and then only named by the next.
#[test]
fn named_types_count_towards_the_limit_on_nesting() {
    let types = (1..300).map(|n| format!("%t{n} = type {{ %t{} }}\n", n - 1));
    let uses = (0..300).map(|n| format!("%p{n} = alloca %t{n}\n"));
    let (types, uses) = (String::from_iter(types), String::from_iter(uses));
    let text = format!("%t0 = type {{ i32 }}\n{types}define void @top() {{\n{uses}ret void\n}}");
    Design::new("design.ll", &text).run("build").exits_with(1).reports("more than 256 deep");
}

/// Lines and words of real IR are dropped, repeated and swapped.
#[test]
fn broken_ir_never_makes_the_reader_panic() {
    let flags = ["-S", "-emit-llvm", "-O1", "-g", "-o", "-"];
    let ir =
        |name| tool(CLANGS[1], flags).arg(format!("tests/data/c/programs/{name}.c")).succeeds();
    let originals = ["aggregates", "pointers", "intrinsics"].map(|name| ir(name).stdout);
    let mut options = Options::default();
    (options.top, options.passes) = (Some("top".into()), Some(Vec::new()));
    let mut refused = 0;
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let (code, rest) = originals[rng.usize(..3)].split_once("\nattributes #0").unwrap();
        let mut parts = Vec::from_iter(code.split_inclusive(if rng.bool() { ' ' } else { '\n' }));
        let (a, b) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
        match rng.u8(..3) {
            0 => parts[a] = "",
            1 => parts[a] = parts[b],
            _ => parts.swap(a, b),
        }
        let text = format!("{}\nattributes #0{rest}", parts.concat());
        refused += u32::from(compile(Source::new("broken.ll", text), &options).is_err());
    }
    assert!(refused > 0);
}
