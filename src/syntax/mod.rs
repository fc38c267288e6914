//! MLIR text to a generic tree.
