//! The errors for code that no circuit can be built of.

use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::INTEGER_WIDTH;
use crate::frontend::llvm::Result;
use crate::syntax::llvm::{Kind, Type};

pub fn unsupported(opcode: &str, span: Span) -> Diagnostic {
    let (message, help) = match opcode {
        "asm" | "callbr" => ("inline assembly is not supported", "write it in C"),
        "indirectbr" => ("a computed `goto` is not supported", "write a `switch`"),
        "atomicrmw" | "cmpxchg" | "fence" => {
            ("atomic operations are not supported", "a circuit has one thread: use plain variables")
        }
        _ => {
            let message = format!("the LLVM instruction `{}` is not supported", excerpt(opcode));
            return Diagnostic::error(span, message);
        }
    };
    Diagnostic::error(span, message).with_help(help)
}

pub fn without_body(symbol: &str, name: &str, span: Span) -> Diagnostic {
    if symbol.starts_with("llvm.") {
        let message = format!("the intrinsic `{}` is not supported", excerpt(symbol));
        return Diagnostic::error(span, message).with_help("write it out with C's operators");
    }
    Diagnostic::error(span, format!("`{}` is called, but has no body", excerpt(name)))
        .with_help("define it in this file, or `#include` the file that does")
}

/// Refuses a type that no value in a circuit can have.
pub fn check_type(ty: &Type, span: Span) -> Result<()> {
    let (message, help) = match ty.lanes().0.kind {
        Kind::Other("x86_fp80" | "fp128" | "ppc_fp128") => (
            "`long double` and `__float128` are not supported".into(),
            "use `_Float16`, `__bf16`, `float` or `double`",
        ),
        Kind::Other(_) | Kind::Void => {
            ("this has no value that a circuit can hold".into(), "use an integer or a float")
        }
        _ if (1..=INTEGER_WIDTH.into()).contains(&ty.width()) => return Ok(()),
        _ => (format!("a value must have 1 to {INTEGER_WIDTH} bits"), "keep it in an array"),
    };
    Err(Diagnostic::error(span, message).with_help(help))
}
