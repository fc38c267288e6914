//! Port names and bit layout.
