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
