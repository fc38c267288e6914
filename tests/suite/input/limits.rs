//! Input at and past the limits.

use super::reprint;
use crate::support::shakedown;

#[track_caller]
fn is_refused(text: &str, reason: &str) {
    let finished = shakedown(["opt", "-"]).stdin(text).exits_with(1).reports(reason);
    assert!(finished.stderr.len() < 1000, "the message has {} bytes", finished.stderr.len());
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// Aliases `sigil`a0 to `sigil`a40, each twice the one before.
fn doubling(sigil: char, first: &str, open: &str, close: &str) -> String {
    let next = |i| format!("{sigil}a{} = {open}{sigil}a{i}, {sigil}a{i}{close}\n", i + 1);
    format!("{sigil}a0 = {first}\n{}", (0..40).map(next).collect::<String>())
}

#[test]
fn nesting_is_bounded() {
    let shapes = |depth| {
        let attribute = |value| format!("handshake.func @f() attributes {{x = {value}}}");
        let aliases: String = (0..depth).map(|i| format!("!t{} = tuple<!t{i}>\n", i + 1)).collect();
        [
            format!("handshake.func @f({})", nest("tuple<", "i1", ">", depth)),
            format!("!t0 = i1\n{aliases}handshake.func @f(!t{depth})"),
            attribute(nest("[", "1", "]", depth)),
            attribute(nest("{x = ", "1", "}", depth)),
            attribute(format!("dense<{}> : tensor<i1>", nest("[", "1", "]", depth))),
            attribute(format!("loc{}", nest("(", "unknown", ")", depth))),
            nest("module {", "handshake.func @f()", "}", depth),
        ]
    };
    for text in shapes(250) {
        shakedown(["opt", "-"]).stdin(text).succeeds();
    }
    shapes(100_000).iter().for_each(|text| is_refused(text, "nested more than 256 levels"));
}

#[test]
fn aliases_cannot_expand_without_bound() {
    is_refused(&doubling('!', "none", "tuple<", ">"), "this type has more than");
    is_refused(&doubling('#', "1", "[", "]"), "this alias expands to more than");
    let long_name = format!("!hw.struct<{}: i1>", "x".repeat(1 << 20));
    let twice = format!("!a = {long_name}\n!b = tuple<!a, !a, !a>");
    is_refused(&twice, "this type has more than");
}

#[test]
fn sizes_are_bounded() {
    let body = |line: &str| format!("handshake.func @f(%a: i65536) {{\n{line}\nreturn\n}}");
    is_refused(&body("fork [4000000000] %a : i65536"), "has more than 1048576 results");
    is_refused(&body(&"fork [1000000] %a : i65536\n".repeat(100)), "more than 4194304 values");
    is_refused(&body("buffer [4294967297] seq %a : i65536"), "needs from 1 to 1048576 slots");
    is_refused(&body("buffer [1000000] fifo %a : i65536"), "holds more than");
    is_refused(&body(&format!("never : tuple<{}i1>", "i65536, ".repeat(16))), "1048576 bits");
    is_refused(&body(&format!("arith.constant {} : i8", "9".repeat(1 << 20))), "65536 bits");
    is_refused("handshake.func @f(memref<4294967296x4294967296xi1>)", "elements");
}

#[test]
fn initial_values_are_bounded_in_all() {
    let global = |i, value| format!("memref.global @g{i} : memref<9000000xi8> = dense<{value}>\n");
    let memory = "memory[ld = 0, st = 0] () {shakedown.contents = dense<1> : tensor<9000000xi8>} \
                  : memref<9000000xi8>, () -> ()";
    let uses = "%g = memref.get_global @g0 : memref<9000000xi8>";
    let both = format!("{}handshake.func @f() {{ {uses}\n{memory}\nreturn }}", global(0, 7));
    for text in [global(0, 7) + &global(1, 7), both] {
        is_refused(&text, "initial values of memories past 16777216");
    }
    assert!(reprint(&(global(0, 0) + &global(1, 0))).is_ok());
}

/// The first line is not MLIR, so only a count that is made before parsing can give the message.
#[test]
fn a_file_with_too_much_in_it_is_refused_before_it_is_parsed() {
    let refuses =
        |item: &str, count, reason| is_refused(&format!("?\n{}", item.repeat(count)), reason);
    refuses("%a = b ", 1_200_001, "1200000 operations");
    refuses("sink %a\n", 1_200_001, "1200000 operations");
    refuses("^b: ", 600_001, "1200000 operations");
    refuses("!a = i1 #b = 1 ", 524_289, "1048576 aliases");
    refuses("%a ", 4_194_305, "4194304 mentions of values");
    refuses("%a:1000000 ", 5, "4194304 mentions of values");
    refuses(",", 9_000_000, "8388608 entries");
    refuses("%a = b(%c = %d)\n", 1_000_000, "expected an operation");
}

#[test]
fn comments_and_strings_do_not_count() {
    let many = "%a:9000000 = ,".repeat(2);
    let text = format!("// {many}\nhandshake.func @f() attributes {{x = \"\\\"{many}\"}}");
    shakedown(["opt", "-"]).stdin(text).succeeds();
}

#[test]
fn dictionaries_and_affine_expressions_are_bounded() {
    let entries: Vec<String> = (0..=65_536).map(|i| format!("a{i}")).collect();
    let text = format!("handshake.func @f() attributes {{{}}}", entries.join(","));
    is_refused(&text, "this dictionary has more than 65536 entries");
    let sum = format!("#a = affine_map<(d0) -> ({}1)>", "d0 + ".repeat(33_000));
    is_refused(&sum, "this affine expression has more than 65536 terms");
}

/// The type never ends, so only a count that is made on the way can give the message.
#[test]
fn a_long_type_is_refused_before_its_end() {
    is_refused(&format!("!a = memref<{}", "1x".repeat(70_000)), "more than 65536 parts");
    is_refused(&format!("!a = tuple<{}", "i1, ".repeat(70_000)), "more than 65536 parts");
}

#[test]
fn the_area_of_a_doubling_tree_of_instances_does_not_wrap() {
    let function = |level: usize, body: &str| {
        format!("handshake.func @f{level}(%a: i32) -> i32 {{ {body}\nreturn %x : i32 }}\n")
    };
    let twice = |inner: usize| {
        let instance = |input: &str| format!("instance @f{inner}({input}) : (i32) -> i32");
        function(inner + 1, &format!("%b = {}\n%x = {}", instance("%a"), instance("%b")))
    };
    let text =
        function(0, "%x = arith.muli %a, %a : i32") + &String::from_iter((0..130).map(twice));
    let report = shakedown(["report", "-", "--json"]).stdin(text).succeeds().json();
    assert_eq!(report["area"]["dsps"], 1u64 << 52);
}

#[test]
fn the_widest_constant_is_read() {
    let ones = format!("0x{}", "f".repeat(65536 / 4));
    let text = format!("handshake.func @f() {{ %k = arith.constant {ones} : i65536 return }}");
    assert!(reprint(&text).unwrap().contains("arith.constant -1 : i65536"));
}

#[test]
fn messages_stay_short() {
    let (space, word) = (" ".repeat(1 << 20), "x".repeat(1 << 20));
    is_refused(&format!("{space}{word}{space}"), "<stdin>:1:1048577");
    is_refused(&format!("handshake.func @f() {{ sink %{word} : i1 return }}"), "is not defined");
    is_refused(&format!("func.func @{word}() {{ call @{word}() : () -> () return }}"), "recursion");
    let errors =
        format!("handshake.func @f() {{\n{}return }}", "arith.constant 9 : i1\n".repeat(9999));
    let messages = reprint(&errors).unwrap_err();
    assert_eq!(messages.matches("does not fit").count(), 50);
    assert!(messages.ends_with("there are more errors, which are not shown"));
}
