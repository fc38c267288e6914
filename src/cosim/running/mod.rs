//! One run: a `device` is stepped against the `environment` that drives its ports.

mod buses;
mod channel_memory;
pub mod device;
mod elements;
mod environment;
mod pauses;
mod rams;
pub mod record;
pub mod run;
mod sender;
pub mod toggles;
