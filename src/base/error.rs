//! Why a whole command or library call failed.

use std::io;
use std::path::Path;

use super::diagnostic::{Diagnostic, Source};

/// A failure, displayed as the text that the command line prints.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct Error {
    kind: ErrorKind,
    text: String,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input was refused.
    Input,
    /// An option is wrong.
    Usage,
    /// A file could not be read or written.
    File,
    /// An outside program is missing or failed.
    Tool,
}

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl std::fmt::Display) -> Self {
        Self { kind, text: format!("error: {message}") }
    }

    /// Another program's message, as it is.
    pub(crate) fn verbatim(kind: ErrorKind, text: &str) -> Self {
        Self { kind, text: text.into() }
    }

    /// `action` completes "cannot ...", as in `read` or `write`.
    pub(crate) fn file(action: &str, path: &Path, cause: io::Error) -> Self {
        Self::new(ErrorKind::File, format!("cannot {action} {}: {cause}", path.display()))
    }

    pub(crate) fn refused(source: &Source, diagnostics: &[Diagnostic]) -> Self {
        let rendered: Vec<String> = diagnostics.iter().map(|each| each.render(source)).collect();
        Self { kind: ErrorKind::Input, text: rendered.join("\n") }
    }
}
