//! A circuit's figures and picture.

mod summary;

pub use summary::summary;
