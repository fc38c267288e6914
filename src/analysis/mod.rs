//! Facts about graphs that passes, simulation and reports read.

pub mod cost;
pub mod flow;
pub mod loops;
pub mod order;
pub mod paths;
pub mod rates;
pub mod timing;
pub mod wires;
