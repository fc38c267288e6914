//! What to say about input of a kind that cannot be built: its cause, and what to do.

use super::Operation;
use crate::base::diagnostic::{Diagnostic, Span};

/// Dynamatic's ops that CIRCT's dialect of the same name lacks.
const DYNAMATIC_OPERATIONS: &str = "end d_return mem_controller lsq mc_load mc_store lsq_load \
    lsq_store d_load d_store oehb tehb bundle unbundle addi subi muli divsi divui cmpi andi ori \
    xori shli shrsi shrui extsi extui trunci select addf subf mulf divf cmpf";

impl Operation {
    /// The error for an op that no form or front end knows.
    pub fn unsupported(&self) -> Diagnostic {
        let name = self.mnemonic();
        if self.dialect() == "handshake" && DYNAMATIC_OPERATIONS.split(' ').any(|op| op == name) {
            return dynamatic(self.span, &self.name);
        }
        let error = self.error("is not a supported operation");
        match self.dialect() {
            "func" if name == "nest" => error.with_help(
                "a printed loop nest cannot be read back; end `--passes` with `lower-kernels`, or give the source",
            ),
            "complex" => error.with_help("compute on the real and the imaginary part"),
            "math" if !matches!(name, "absi" | "ctlz" | "cttz" | "ctpop" | "ipowi") => error.with_help(
                "the elementary functions are `exp`, `exp2`, `log`, `log2`, `sin`, `cos`, `tanh` and `powf`",
            ),
            _ => error,
        }
    }
}

pub(super) fn dynamatic(span: Span, name: &str) -> Diagnostic {
    let message =
        format!("`{name}` belongs to Dynamatic's Handshake dialect, which is not CIRCT's");
    Diagnostic::error(span, message).with_help(
        "give the kernel as `func`, `cf`, `scf` or `affine` code, from before Dynamatic lowers it; \
         in CIRCT's dialect, arithmetic is written `arith.addi` and so on",
    )
}

/// Bytes that are not UTF-8 arrive here as U+FFFD.
pub(super) fn check_is_mlir_text(text: &str) -> Result<(), Diagnostic> {
    let refuse = |message: &str, help: &str| Err(Diagnostic::error(None, message).with_help(help));
    if text.starts_with("ML\u{fffd}R") {
        return refuse(
            "the file is MLIR bytecode, and only text can be read",
            "print it as text with `mlir-opt` or `circt-opt`",
        );
    }
    if text.starts_with("\x03\x02\x23\x07") {
        return refuse(
            "the file is a SPIR-V binary, and only MLIR text can be read",
            "convert it with `mlir-translate --deserialize-spirv`",
        );
    }
    Ok(())
}
