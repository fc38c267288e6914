//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::error::Error;

pub fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|cause| Error::file("write", Path::new("standard output"), cause))
}

/// One message on standard error. If that is closed, there is nobody left to tell.
pub fn tell(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

pub fn warn(source: &Source, warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| tell(warning.render(source)));
}
