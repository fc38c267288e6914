//! What can be known about a nest without running it.

pub mod address;
pub mod aliasing;
pub mod dependence;
pub mod frequency;
pub mod gather;
pub mod induction;
pub mod interval;
pub mod operand;
pub mod pressure;
pub mod ranges;
pub mod recurrences;
pub mod scatter;
pub mod stream_order;
pub mod tabulate;
pub mod taint;
pub mod turns;
