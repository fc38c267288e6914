//! Facts about graphs that passes, simulation and reports read.
