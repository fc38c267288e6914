//! How a run may fail. `docs/reference/vectors.md` describes each kind.

use crate::base::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    WrongToken,
    SurplusToken,
    MissingToken,
    WrongMemory,
    Deadlock,
    Livelock,
    CycleLimit,
    OutOfRange,
    Assertion,
    RtlMismatch,
    NothingCompared,
    WrongPass,
    NativeCrash,
    NativeTimeout,
    Undefined,
    Unreplayable,
}

#[derive(Clone)]
pub struct Failure {
    pub kind: Kind,
    pub diagnostic: Diagnostic,
    /// Whether the source as written may do the same on these inputs.
    pub is_excusable: bool,
    /// The output that has stopped, for a failure that the waits explain.
    pub stopped_output: Option<usize>,
}

impl Failure {
    pub fn new(kind: Kind, diagnostic: Diagnostic) -> Self {
        Self { kind, diagnostic, is_excusable: false, stopped_output: None }
    }
}
