//! What to say about input of a kind that cannot be built: its cause, and what to do.

use super::Operation;
use crate::base::diagnostic::{Diagnostic, Span};

/// Dynamatic's ops that CIRCT's dialect of the same name lacks.
const DYNAMATIC_OPERATIONS: &str = "end d_return mem_controller lsq mc_load mc_store lsq_load \
    lsq_store d_load d_store oehb tehb bundle unbundle addi subi muli divsi divui cmpi andi ori \
    xori shli shrsi shrui extsi extui trunci select addf subf mulf divf cmpf";

const TOSA_PASSES: &str = "func.func(tosa-to-linalg-named,tosa-to-linalg,\
    tosa-to-arith{include-apply-rescale},tosa-to-tensor,tosa-to-scf),canonicalize,\
    convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries},\
    convert-linalg-to-loops";

/// What to do about `linalg` and tensors.
pub fn bufferize_help() -> &'static str {
    "lower it to loops on memrefs with `mlir-opt --convert-elementwise-to-linalg \
     --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops`"
}

impl Operation {
    /// The error for an op inside this one that is of a machine-learning dialect, such as `tosa`.
    /// Its help is more exact than that of the error for a tensor in the signature.
    pub fn model_refusal(&self) -> Option<Diagnostic> {
        let is_high =
            |op: &&Operation| matches!(op.dialect(), "tosa" | "torch" | "stablehlo" | "onnx");
        self.descendants()
            .into_iter()
            .filter(is_high)
            .min_by_key(|op| op.span)
            .map(Self::unsupported)
    }

    /// The error for an op that is supported on memrefs alone.
    pub fn tensor_refusal(&self) -> Diagnostic {
        self.error("works on tensors").with_help(bufferize_help())
    }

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
            "math" => error.with_help(match name {
                "fpowi" | "clampf" => "expand it with `mlir-opt --math-expand-ops`",
                "sincos" => "write `math.sin` and `math.cos`",
                _ => "functions such as `math.erf` and `math.atan` need a kernel: \
                      put it in a `func.func`, and make a `handshake.instance` of that",
            }),
            "linalg" | "tensor" | "bufferization" => error.with_help(bufferize_help()),
            "tosa" => error.with_help(format!(
                "lower it to loops on memrefs with `mlir-opt --pass-pipeline='builtin.module({TOSA_PASSES})'`"
            )),
            "torch" | "stablehlo" | "onnx" => error.with_help(format!(
                "have the tool that wrote it give `linalg` on tensors, and then {}",
                bufferize_help()
            )),
            "allo" | "hcl" | "polygeist" | "gpu" | "omp" | "quant" | "sparse_tensor" => error.with_help(
                "have the tool that wrote it lower this dialect to `func`, `scf`, `affine`, `memref` and `arith`",
            ),
            "llvm" => error.with_help(
                "write LLVM IR to a file whose name ends in .ll with \
                 `mlir-opt --convert-scf-to-cf --convert-to-llvm | mlir-translate --mlir-to-llvmir`",
            ),
            "memref" if name == "realloc" => {
                error.with_help("expand it with `mlir-opt --expand-realloc`")
            }
            "memref" | "affine" if name.starts_with("dma_") => error.with_help(
                "copy with loops, as `--affine-data-copy-generate=generate-dma=false` does",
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
            "this is a SPIR-V binary, which has been given as text",
            "give its bytes to `Source::from_spirv`",
        );
    }
    Ok(())
}
