//! MLIR text to a generic tree. An op reads the same whether it was written in its custom form
//! or in the generic one; what it means is left to the front ends.

mod affine;
mod attribute;
pub mod dxsa;
mod forms;
mod parser;
mod print;
pub mod spirv;
mod tree;
mod types;
mod unsupported;

pub use affine::{AffineMap, AffineOperator, AffineTerm};
pub use attribute::{Attribute, Attributes, Dense};
pub use parser::parse;
pub use print::print;
pub use tree::{Block, Operand, Operation, Region, Tree, Value, ValueId};
pub use types::{FunctionType, Shaped, Signedness, Type};
