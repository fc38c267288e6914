//! What holds of the integer operators in every IR: their identities, and the bits they demand.

pub mod demand;
pub mod identities;
mod term;

pub use term::{Expression, Term, View};
