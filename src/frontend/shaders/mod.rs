//! Compute shaders to kernels: the SPIR-V and dxsa front ends, and what they share.

pub mod binary;
pub mod dxsa;
pub mod spirv;
mod storage;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::SHADER_OPERATIONS;

type Result<T> = std::result::Result<T, Diagnostic>;

/// How much code a file has grown to, with calls inlined and vectors split into lanes.
#[derive(Default)]
struct Growth(usize);

impl Growth {
    fn add(&mut self, operations: usize, span: Span) -> Result<()> {
        self.0 += operations;
        if self.0 > SHADER_OPERATIONS {
            let message = format!(
                "the shader grows past {SHADER_OPERATIONS} operations here, with its calls inlined \
                 and its composites taken apart"
            );
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }
}
