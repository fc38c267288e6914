//! Refuses a file that is plainly past the limits, without the seconds that parsing it would take.

use super::{Result, too_many};
use crate::base::diagnostic::Span;
use crate::base::limits::{FILE_LIST_ENTRIES, FILE_OPERATIONS};

pub const OPERATIONS: &str = "operations and blocks";
pub const LIST_ENTRIES: &str = "entries in its lists";
/// The parser itself gets through this much in a moment.
const SMALL_BYTES: usize = 8 << 20;

/// Counts the lines that look like an op or a block, and the commas.
pub fn check_by_lines(text: &str) -> Result<()> {
    if text.len() <= SMALL_BYTES {
        return Ok(());
    }
    let (mut operations, mut entries, mut start) = (0, 0, 0);
    for line in text.split_inclusive('\n') {
        let code = line.trim_ascii();
        operations += usize::from(starts_operation(code));
        let commas = |text: &str| text.bytes().filter(|&byte| byte == b',').count();
        entries += commas(if code.contains('/') { before_comment(code) } else { code });
        let span = Span { start, end: start };
        if operations > FILE_OPERATIONS {
            return Err(too_many(FILE_OPERATIONS, OPERATIONS, span));
        }
        if entries > FILE_LIST_ENTRIES {
            return Err(too_many(FILE_LIST_ENTRIES, LIST_ENTRIES, span));
        }
        start += line.len() as u32;
    }
    Ok(())
}

fn before_comment(line: &str) -> &str {
    line.split_once("//").map_or(line, |(code, _)| code)
}

/// A line that ends in a comma or a bracket may be part of a list that spans several.
fn starts_operation(code: &str) -> bool {
    match code.as_bytes() {
        [b'^', .., b':'] => true,
        [.., b',' | b'(' | b'['] => false,
        [b'%', ..] => code.contains('='),
        [first, ..] => first.is_ascii_lowercase() && code.contains(['%', '^']),
        [] => false,
    }
}
