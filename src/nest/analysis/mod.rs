//! What can be known about a nest without running it.

pub mod address;
pub mod dependence;
pub mod induction;
pub mod interval;
pub mod operand;
pub mod ranges;
pub mod recurrences;
pub mod taint;
