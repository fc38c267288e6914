//! Reads the preprocessor's output.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

/// The files that were included.
#[derive(Default)]
pub struct Headers {
    /// In order, and each once.
    pub own: Vec<PathBuf>,
    pub system: FxHashSet<PathBuf>,
}

pub fn headers(text: &str) -> Headers {
    let (mut headers, mut seen) = (Headers::default(), FxHashSet::default());
    let markers = text.lines().filter_map(line_marker);
    for (_, name, flags) in markers.filter(|(_, name, _)| !name.starts_with('<')) {
        // Flag 1 enters a file, and flag 3 says that it is a system header.
        match flags {
            " 1" if seen.insert(name) => headers.own.push(unescaped(name)),
            " 3" | " 1 3" | " 1 3 4" => drop(headers.system.insert(unescaped(name))),
            _ => {}
        }
    }
    // A header may say so of itself, once it has been entered.
    headers.own.retain(|path| !headers.system.contains(path));
    headers
}

/// The number of the next line, its file as it is spelled, and the flags.
pub fn line_marker(line: &str) -> Option<(u32, &str, &str)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    let (name, flags) = rest.rsplit_once('"')?;
    Some((number.parse().ok()?, name, flags))
}

/// A line marker spells its file as a C string.
pub fn unescaped(mut rest: &str) -> PathBuf {
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let octal = escaped.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let byte = octal.or(escaped.bytes().next().map(|byte| match byte {
            b'n' => b'\n',
            b't' => b'\t',
            _ => byte,
        }));
        bytes.extend(plain.bytes().chain(byte));
        rest = escaped.get(if octal.is_some() { 3 } else { 1 }..).unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    OsString::from_vec(bytes).into()
}
