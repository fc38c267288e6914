//! A circuit's figures and picture.
