//! Locates Verilator, and builds, caches and loads its models.

mod bench;
mod build;
mod cache;
mod given;
mod readmem;
mod simulator;
mod tools;

pub use bench::{Bench, Slot};
pub use build::{Built, Sources, Verilator};
pub use cache::Cache;
pub use simulator::{Library, Simulator};

#[cfg(test)]
pub mod tests;
