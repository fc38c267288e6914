//! The cycle-accurate model of the final graph.
