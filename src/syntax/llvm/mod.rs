//! LLVM IR text, as clang 16 and later print it, to a tree.
//!
//! `parse` reads only the outline of a module. A body, an initializer or a metadata node is read
//! when it is asked for, so code that the top does not reach may hold anything.

mod body;
mod lexer;
mod metadata;
mod module;
mod operands;
mod tree;
mod types;
mod variables;

pub use self::metadata::{Metadata, Node};
pub use self::module::{Module, parse};
pub use self::tree::{
    Argument, Block, Body, Cast, Exit, Function, Global, Instruction, Local, LocalId, NodeId, Op,
    Operand, Place, Symbol, Value,
};
pub use self::types::{Kind, Type};
use crate::base::diagnostic::Diagnostic;

/// The spans of these errors lie in the IR's text.
type Result<T> = std::result::Result<T, Diagnostic>;
