//! The sizes past which input is refused. `docs/limits.md` lists them for users.

/// Bits in one integer.
pub const INTEGER_WIDTH: u32 = 65_536;
/// Operations in one kernel after inlining and unrolling.
pub const KERNEL_OPERATIONS: usize = 1_000_000;
