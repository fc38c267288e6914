//! What a finished run shows: whether it was right, why it stopped, and what it left untested.

pub mod coverage;
mod depths;
pub mod drain;
pub mod explanation;
mod inside;
mod repair;
mod stopped;
pub mod tolerance;
pub mod verdict;
mod waits;
pub mod wrong_pass;
