//! Drives the reference, the model and Verilator, and compares them.
