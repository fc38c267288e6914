//! The passes that fit accesses to the ports of RAMs. First a loop makes fewer accesses, and then
//! a local memory gets more ports. None touches a memory behind channels.

mod accesses;
pub mod bank;
pub mod bypass;
mod copies;
mod cost;
mod either;
pub mod exclusive;
mod forms;
pub mod overwrite;
pub mod partition;
pub mod promote;
pub mod registers;
pub mod replicate;
pub mod split;
pub mod tables;
pub mod window;

pub use cost::luts_of;
