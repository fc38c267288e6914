//! What clang made of a C or C++ file, as plain data.

/// The LLVM IR of one top function, and what the IR does not say about it.
#[derive(Clone, Debug, Default)]
pub struct Translation {
    /// As text, with debug information.
    pub ir: String,
    /// The top function's symbol in the IR, without the `@`.
    pub top: String,
    /// One for each parameter of the top, as the source declares them.
    pub params: Vec<ParamFacts>,
}

#[derive(Clone, Debug, Default)]
pub struct ParamFacts {
    /// The first dimension of an array, which C drops from the parameter's type.
    pub length: Option<u64>,
}
