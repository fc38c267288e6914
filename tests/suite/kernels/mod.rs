//! Kernels: their front end, their passes, and random ones from text to circuit.

mod converted;
mod front_end;
mod generator;
mod limits;
mod memories;
mod other_tools;
mod pipelines;
mod raise;
mod random;
mod software;
mod supplied;
