//! Kernels: their front end, their passes, and random ones from text to circuit.

mod generator;
mod random;
mod software;
