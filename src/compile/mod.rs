//! The order in which a source becomes a circuit.
