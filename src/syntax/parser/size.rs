//! Refuses a file that is plainly past the limits, without the seconds that parsing it would take.

use super::{LIST_ENTRIES, OPERATIONS, Result, too_many};
use crate::base::diagnostic::Span;
use crate::base::limits::{FILE_ALIASES, FILE_LIST_ENTRIES, FILE_MENTIONS, FILE_OPERATIONS};

/// The bytes that count, or that decide whether others do.
const MARKS: [bool; 256] = {
    let (mut marks, mut rest) = ([false; 256], b"\n\"/,%^=()".as_slice());
    while let [mark, others @ ..] = rest {
        (marks[*mark as usize], rest) = (true, others);
    }
    marks
};

#[derive(Default)]
struct Counts {
    /// Those that stand on a line of their own, or that name a result or a block.
    operations: usize,
    aliases: usize,
    mentions: usize,
    commas: usize,
    open_parentheses: usize,
    /// Where the line starts, and the count of operations there.
    line: (usize, usize),
}

/// Counts by punctuation alone, outside of strings and comments.
pub fn check(text: &str) -> Result<()> {
    let (bytes, mut counts, mut at) = (text.as_bytes(), Counts::default(), 0);
    while let Some(skipped) = bytes[at..].iter().position(|&byte| MARKS[usize::from(byte)]) {
        let mark = at + skipped;
        at = mark + 1 + counts.count(bytes, mark);
        if let Some((limit, things)) = counts.excess() {
            let place = if bytes[mark] == b'\n' { mark.saturating_sub(1) } else { mark };
            let start = (0..=place).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0) as u32;
            return Err(too_many(limit, things, Span { start, end: start }));
        }
    }
    Ok(())
}

impl Counts {
    /// Counts the mark at `at`, and says how many bytes after it mean nothing.
    fn count(&mut self, text: &[u8], at: usize) -> usize {
        let (before, after) = (&text[..at], &text[at + 1..]);
        match (text[at], after) {
            (b'"', _) => return string_length(after),
            (b'/', [b'/', ..]) => return run(after, |byte| !matches!(byte, b'\n' | b'\r')),
            (b',', _) => self.commas += 1,
            (b'(', _) => self.open_parentheses += 1,
            (b')', _) => self.open_parentheses = self.open_parentheses.saturating_sub(1),
            (b'%', _) => self.mentions = self.mentions.saturating_add(group_size(after)),
            // A block has its label and the op that ends it.
            (b'^', _) if after.get(run(after, continues_name)) == Some(&b':') => {
                self.operations += 2;
            }
            (b'=', _) if self.open_parentheses == 0 => match sigil_before(before) {
                Some(b'%') => self.operations += 1,
                Some(b'#' | b'!') => self.aliases += 1,
                _ => {}
            },
            (b'\n', _) => {
                let (start, operations) = self.line;
                if self.operations == operations && is_operation(before[start..].trim_ascii()) {
                    self.operations += 1;
                }
                self.line = (at + 1, self.operations);
            }
            _ => {}
        }
        0
    }

    /// The first limit that is passed, and what it counts.
    fn excess(&self) -> Option<(usize, &'static str)> {
        match () {
            () if self.operations > FILE_OPERATIONS => Some((FILE_OPERATIONS, OPERATIONS)),
            () if self.aliases > FILE_ALIASES => Some((FILE_ALIASES, "aliases")),
            () if self.mentions > FILE_MENTIONS => Some((FILE_MENTIONS, "mentions of values")),
            () if self.commas > FILE_LIST_ENTRIES => Some((FILE_LIST_ENTRIES, LIST_ENTRIES)),
            () => None,
        }
    }
}

fn continues_name(byte: u8) -> bool {
    super::cursor::continues_word(byte) || byte == b'-'
}

fn run(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !test(byte)).unwrap_or(text.len())
}

/// With the closing quote. A string that is never closed ends with its line.
fn string_length(text: &[u8]) -> usize {
    let mut escaped = false;
    let end = text.iter().position(|&byte| {
        let ends = byte == b'\n' || byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    });
    end.map_or(text.len(), |end| end + usize::from(text[end] == b'"'))
}

/// How many values the name at the start of `text` stands for: 3 in `x:3`.
fn group_size(text: &[u8]) -> usize {
    let [b':', size @ ..] = &text[run(text, continues_name)..] else { return 1 };
    let digits = size.iter().take_while(|byte| byte.is_ascii_digit());
    digits
        .fold(0usize, |n, digit| n.saturating_mul(10).saturating_add((digit - b'0').into()))
        .max(1)
}

/// The byte before the name that `text` ends in.
fn sigil_before(text: &[u8]) -> Option<u8> {
    text.trim_ascii_end().iter().copied().rfind(|&byte| !continues_name(byte) && byte != b':')
}

/// An op without results. Neither a branch, which counts with a label, nor a part of a list.
fn is_operation(line: &[u8]) -> bool {
    match line {
        [.., b',' | b'(' | b'['] | [] => false,
        [first, ..] => first.is_ascii_lowercase() && line.contains(&b'%') && !line.contains(&b'^'),
    }
}
