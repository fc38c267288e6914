//! LLVM IR to a kernel.

pub mod signature;
