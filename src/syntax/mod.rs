//! MLIR text to a generic tree. An op reads the same whether it was written in its custom form
//! or in the generic one; what it means is left to the front ends. `llvm` reads LLVM IR to a tree
//! of its own.

mod affine;
pub mod dxsa;
mod forms;
mod line;
pub mod llvm;
mod parser;
mod print;
pub mod spirv;
mod tree;
mod types;
mod unsupported;

use crate::base::diagnostic::{Diagnostic, Source};
pub use affine::{AffineMap, AffineOperator, AffineTerm};
pub use forms::{ATOMIC_KINDS, DYNAMIC, is_float_operation};
pub use print::print;
pub use tree::{Block, Operand, Operation, Region, Tree, Value, ValueId};
pub use types::{Attribute, Attributes, Dense, FunctionType, Shaped, Signedness, Strided, Type};
pub use unsupported::bufferize_help;

/// Reading goes on after an error in a value's name or type, and stops at any other, unless
/// that lies in a definition which can be skipped: see `Tree::unread`.
pub fn parse(source: &Source) -> Result<Tree, Vec<Diagnostic>> {
    parser::parse(source, forms::DIALECTS)
}
