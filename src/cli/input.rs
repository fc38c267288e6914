//! Reads input files, or standard input for `-`.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::Source;
use crate::base::error::Error;
use crate::clang;
use crate::compile::Options;
use crate::frontend::is_spirv_binary;
use crate::workspace::{into_text, read_all, read_bytes};

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The name and the bytes of a file, or of standard input for `-`.
fn read_file(path: &Path) -> Result<(String, Vec<u8>), Error> {
    if !is_standard_input(path) {
        return Ok((path.display().to_string(), read_bytes(path)?));
    }
    let (name, bytes) = ("<stdin>", read_all(io::stdin().lock()));
    Ok((name.into(), bytes.map_err(|cause| Error::file("read", name.as_ref(), cause))?))
}

/// Reads a text file, or standard input for `-`.
pub fn read_source(path: &Path) -> Result<Source, Error> {
    read_file(path).map(|(name, bytes)| Source::new(name, into_text(bytes)))
}

/// Reads a design, by way of clang if it is C or C++.
pub fn read_design(path: &Path, options: &Options) -> Result<Source, Error> {
    if clang::takes(path) {
        return clang::translate(path, options);
    }
    let (name, bytes) = read_file(path)?;
    match is_spirv_binary(&bytes) || name.ends_with(".spv") {
        true => Source::from_spirv(name, &bytes),
        false => Ok(Source::new(name, into_text(bytes))),
    }
}

/// The file of a design, and the headers that it includes.
pub fn paths_of(source: &Source) -> impl Iterator<Item = PathBuf> {
    source.files().map(|(name, _)| PathBuf::from(&**name))
}
