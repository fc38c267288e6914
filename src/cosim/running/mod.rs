//! One run: a `device` is stepped against the `environment` that drives its ports.

mod buses;
pub mod device;
mod elements;
pub mod environment;
mod pauses;
mod rams;
pub mod record;
pub mod run;
pub mod toggles;
