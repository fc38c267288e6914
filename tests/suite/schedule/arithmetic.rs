//! Multipliers, dividers and comparisons in each form that the scheduler gives them.

use fastrand::Rng;

use super::assert_matches_source;
use crate::support::seeds;

const OPERATORS: [&str; 16] = [
    "muli",
    "muli",
    "muli",
    "divui",
    "divsi",
    "remui",
    "remsi",
    "floordivsi",
    "ceildivsi",
    "ceildivui",
    "minsi",
    "maxui",
    "shli",
    "shrsi",
    "shrui",
    "subi",
];

/// The argument, an extension of some of its bits, or a constant.
fn operand(rng: &mut Rng, name: &str, argument: &str, width: u32) -> String {
    let (bits, power) = (rng.u32(1..width), rng.u32(..width.min(63) - 1));
    let constants =
        [1 << power, (1 << power) - 1, -(1 << power), rng.i64(-(1 << power)..1 << power)];
    match rng.u32(..5) {
        0 => format!("{name} = arith.bitcast {argument} : i{width} to i{width}\n"),
        1 | 2 => format!(
            "{name}n = arith.trunci {argument} : i{width} to i{bits}\n\
             {name} = arith.{} {name}n : i{bits} to i{width}\n",
            ["extui", "extsi"][rng.usize(..2)]
        ),
        _ => format!("{name} = arith.constant {} : i{width}\n", constants[rng.usize(..4)]),
    }
}

/// On a recurrence, a division becomes a loop of its own.
fn kernel(rng: &mut Rng) -> String {
    let width = [3, 8, 17, 18, 19, 32, 36, 64, 70][rng.usize(..9)];
    let (ty, operator) = (format!("i{width}"), OPERATORS[rng.usize(..OPERATORS.len())]);
    let step = operand(rng, "%x", "%s", width)
        + &operand(rng, "%y", "%b", width)
        + &format!("%r = arith.{operator} %x, %y : {ty}\n");
    if rng.bool() {
        return format!(
            "func.func @top(%s: {ty}, %b: {ty}) -> {ty} {{\n{step}return %r : {ty}\n}}\n"
        );
    }
    format!(
        "func.func @top(%a: {ty}, %b: {ty}, %trips: i2) -> {ty} {{
           %n = arith.index_castui %trips : i2 to index
           %last = affine.for %i = 0 to %n iter_args(%s = %a) -> {ty} {{
             {step}%next = arith.xori %r, %a : {ty}
             affine.yield %next : {ty}
           }}
           return %last : {ty}
         }}"
    )
}

#[test]
fn operators_match_their_definitions() {
    for seed in seeds(600) {
        assert_matches_source(seed, &kernel(&mut Rng::with_seed(seed)), None);
    }
}
