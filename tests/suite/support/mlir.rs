//! Words and punctuation for the tests that write MLIR text.

/// The `arith` ops that take two operands of their result's type.
pub const OPERATORS: &[&str] = &[
    "addi",
    "subi",
    "muli",
    "andi",
    "ori",
    "xori",
    "shli",
    "shrui",
    "shrsi",
    "minui",
    "minsi",
    "maxui",
    "maxsi",
    "divui",
    "divsi",
    "remui",
    "remsi",
    "ceildivui",
    "ceildivsi",
    "floordivsi",
];
/// The operators before the divisions.
pub const CHEAP_OPERATORS: usize = 13;
pub const PREDICATES: &[&str] =
    &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// The items with commas between them.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A loop of `n` trips that no pass can shorten. Each makes `s` into `(s >> 1) ^ i`.
pub const LONG_LOOP: &str = "func.func @top(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = scf.for %i = %zero to %n step %one iter_args(%s = %zero) -> i32 : i32 {
    %half = arith.shrui %s, %one : i32
    %next = arith.xori %half, %i : i32
    scf.yield %next : i32
  }
  return %last : i32
}";
