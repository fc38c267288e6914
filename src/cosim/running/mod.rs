//! One run: a `device` is stepped against the `environment` that drives its ports.

pub mod device;
pub mod environment;
pub mod run;
