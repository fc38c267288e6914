//! What the kernel front end accepts and refuses, and how it bears large input.

use super::generator::Subset;
use super::random::{complaint, for_random_kernels};
use crate::support::{Run, read, repository, run_data_tests, shakedown, tool};

#[test]
fn data() {
    run_data_tests("kernels/front_end");
}

/// The reference shares the front end, so these have vectors that were worked out without it.
#[test]
fn right_values() {
    run_data_tests("kernels/right_values");
}

#[test]
fn printed_allocations_stay_each_instances_own() {
    let file = repository("tests/data/kernels/right_values/unshared_globals.mlir");
    for passes in [&[][..], &["--passes", "prepare-kernels"]] {
        let printed = shakedown(["opt"]).arg(&file).args(passes).succeeds().stdout;
        let run = shakedown(["sim", "-", "--top", "top", "--vectors"]);
        run.arg(file.with_extension("json")).stdin(printed).succeeds();
    }
}

#[test]
fn allocations_that_were_printed_without_the_attribute_build_with_a_warning() {
    let file = repository("tests/data/kernels/right_values/unshared_globals.mlir");
    for passes in [&[][..], &["--passes", "prepare-kernels"]] {
        let printed = shakedown(["opt"]).arg(&file).args(passes).succeeds().stdout;
        let printed = printed.replace(" {shakedown.per_instance}", "");
        let run = shakedown(["sim", "-", "--top", "top", "--vectors"]);
        let run = run.arg(file.with_extension("json")).stdin(printed).succeeds();
        assert_eq!(run.stderr.matches("gets its own copy of").count(), 2, "{run}");
    }
}

#[test]
fn a_shared_global_is_still_refused_once_printed() {
    let text = read(repository("tests/data/kernels/front_end/shared_globals.mlir"));
    for (position, case) in text.split("// -----").enumerate() {
        let printed = shakedown(["opt", "-"]).stdin(case).succeeds().stdout;
        // Two functions name the first case's global, so it is no allocation even if private.
        let private = printed.replace("memref.global @", "memref.global \"private\" @");
        for text in [printed].into_iter().chain((position == 0).then_some(private)) {
            let run = shakedown(["build", "-"]).stdin(text).finish();
            assert!(run.stderr.contains("instances cannot share a memory"), "{run}");
        }
    }
}

#[test]
fn only_a_loop_that_may_overflow_counts_with_another_bit() {
    let is_widened = |loops: &str| {
        let text = format!(
            "func.func @top(%m: memref<4xi8>, %x: i8, %a: index, %b: index) {{\n\
             %short = arith.index_cast %x : i8 to index\n\
             {loops} {{ affine.store %x, %m[0] : memref<4xi8> }}{}\nreturn\n}}",
            "}".repeat(loops.matches('{').count())
        );
        prepare(text).succeeds().stdout.contains("i65")
    };
    assert!(is_widened("affine.for %i = %a to %b step 2"));
    assert!(is_widened("affine.for %i = 0 to %b step 4611686018427387904"));
    assert!(!is_widened("affine.for %i = %a to %b"));
    assert!(!is_widened("affine.for %i = 0 to %b step 16"));
    assert!(!is_widened("affine.for %i = %a to %short step 16"));
    assert!(!is_widened("affine.for %i = 0 to %b { scf.for %j = %short to %i step %short"));
}

/// MLIR renames values and reorders nothing, so only the names in the two texts may differ.
#[test]
fn generic_and_custom_forms_read_the_same() {
    for_random_kernels(40, Subset::Everything, |kernel| {
        let [custom, generic] = ["--mlir-print-debuginfo", "--mlir-print-op-generic"].map(|flag| {
            let text = tool("mlir-opt-22", [flag]).stdin(kernel.write().text).succeeds().stdout;
            shakedown(["opt", "-"]).stdin(text).finish()
        });
        let is_name = |word: &&str| word.contains(['%', '@']);
        let [a, b] = [&custom, &generic]
            .map(|read| Vec::from_iter(read.stdout.split_whitespace().filter(|w| !is_name(w))));
        let differs = (a != b).then(|| format!("{custom}\n{generic}"));
        complaint(custom).or(complaint(generic)).or(differs)
    });
}

#[test]
fn mlir_reads_printed_kernels() {
    for_random_kernels(20, Subset::Everything, |kernel| {
        complaint(
            tool("mlir-opt-22", ["-"])
                .stdin(prepare(kernel.write().text).succeeds().stdout)
                .finish(),
        )
    });
}

fn prepare(text: String) -> Run {
    shakedown(["opt", "-", "--passes", "prepare-kernels", "--top", "top"]).stdin(text)
}

/// `@top` calls the first of `depth` functions, each of which calls the next `calls` times.
fn call_tree(depth: usize, calls: usize) -> String {
    let function = |level: usize| {
        let name = if level == 0 { "top".into() } else { format!("f{level}") };
        let calls = if level < depth { calls } else { 0 };
        let call = |i| format!("%x{} = call @f{}(%x{i}) : (i8) -> i8\n", i + 1, level + 1);
        let body: String = (0..calls).map(call).collect();
        let end = format!("%r = arith.muli %x{calls}, %x0 : i8\nreturn %r : i8");
        format!("func.func @{name}(%x0: i8) -> i8 {{\n{body}{end}\n}}\n")
    };
    (0..=depth).map(function).collect()
}

#[test]
fn a_deep_chain_of_calls_is_inlined() {
    let printed = prepare(call_tree(20_000, 1)).succeeds().stdout;
    assert_eq!(printed.matches("arith.muli").count(), 20_001);
}

#[test]
fn growth_by_inlining_is_limited() {
    prepare(call_tree(80, 2)).exits_with(1).reports("takes the kernels past 262144 operations");
}

#[test]
fn many_blocks_with_early_exits_are_read() {
    let block = |i: usize| {
        format!(
            "^b{i}(%x{i}: i32):\n%y{i} = arith.muli %x{i}, %a : i32\n\
             %c{i} = arith.cmpi eq, %y{i}, %a : i32\n\
             cf.cond_br %c{i}, ^b20000(%x{i} : i32), ^b{}(%y{i} : i32)\n",
            i + 1
        )
    };
    let blocks: String = (0..20_000).map(block).collect();
    let start = "func.func @top(%a: i32) -> i32 {\ncf.br ^b0(%a : i32)";
    let text = format!("{start}\n{blocks}^b20000(%r: i32):\nreturn %r : i32\n}}");
    assert_eq!(prepare(text).succeeds().stdout.matches("cf.cond_br").count(), 20_000);
}

#[test]
fn the_deepest_nest_and_a_long_affine_sum_are_read() {
    let loops: String = (0..250).map(|i| format!("affine.for %i{i} = 0 to %n {{\n")).collect();
    let store = format!("affine.store %x, %m[{}0] : memref<8xi8>", "%i249 + ".repeat(30_000));
    let start = "func.func @top(%m: memref<8xi8>, %n: index, %x: i8) {";
    let text = format!("{start}\n{loops}{store}\n{}return\n}}", "}\n".repeat(250));
    assert_eq!(prepare(text).succeeds().stdout.matches("cf.cond_br").count(), 250);
}
