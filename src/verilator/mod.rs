//! Locates Verilator, and builds, caches and loads its models.

mod bench;
mod build;
mod cache;
mod simulator;
mod tools;
mod workspace;

pub use bench::{Bench, Slot};
pub use build::{Sources, Verilator};
pub use cache::Cache;
pub use simulator::{Library, Simulator};

#[cfg(test)]
pub mod tests;
