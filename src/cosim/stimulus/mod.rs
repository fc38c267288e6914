//! The inputs of a run and the results expected on them, from a vector file or drawn at random.

pub mod case;
pub mod fields;
mod floats;
pub mod limits;
mod number;
pub mod random;
mod values;
pub mod vectors;
