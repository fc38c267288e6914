//! An operator that several ops of a nest take turns on.

use super::Nest;

#[derive(Clone, Debug)]
pub struct Unit {
    /// For reports, such as `multiplier`.
    pub name: &'static str,
    /// What it computes: inputs, operators and one output, without loops or memories.
    pub body: Nest,
    /// How many of it there are.
    pub copies: u32,
}
