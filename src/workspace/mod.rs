//! Input files, and a temporary folder with the programs that run in it.

mod folder;
mod input;

pub use folder::Workspace;
pub use input::{into_text, read_all, read_bytes, read_text};
