//! The syntax tree to graphs and kernels.
