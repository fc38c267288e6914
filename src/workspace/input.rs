//! Reads input files, up to the limit on their size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::base::error::Error;
use crate::base::limits::FILE_BYTES;

pub fn read_text(path: &Path) -> Result<String, Error> {
    read_bytes(path).map(into_text)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    File::open(path).and_then(read_all).map_err(|cause| Error::file("read", path, cause))
}

/// Stops one byte past the limit, which is enough to refuse the file, even an endless one.
pub fn read_all(from: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Bytes that are not UTF-8 become U+FFFD.
pub fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into())
}
