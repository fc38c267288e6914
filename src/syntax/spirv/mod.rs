//! The SPIR-V dialect as written: its types, its ops and their custom forms. The spellings of
//! 2019, LLVM 19 and LLVM 22 all leave the same tree, which prints as LLVM 22's.

mod access_chain;
mod floats;
mod operands;
mod ops;
mod parse;
mod parse_declarations;
mod parse_enums;
mod parse_types;
mod print;

pub use super::types::spirv::{Member, Shape, SpirvType};
pub use access_chain::{ChainIndex, chain_result};
pub use floats::is_matrix_op;
pub use operands::{branch_arguments, indexed_part, switch_literals};
pub use ops::{Form, Lanewise, enum_case, refusal};
pub(super) use parse::{finish, operation};
pub(super) use parse_types::parse_type;
pub(super) use print::print;
