//! Keeps emitted lines to a readable length.

use super::text::put;

pub const COLUMNS: usize = 100;

/// Looks back from each hundredth column, and so at only a few of the bytes.
pub fn has_long_line(mut lines: &[u8]) -> bool {
    while lines.len() > COLUMNS {
        match lines[..=COLUMNS].iter().rposition(|&byte| byte == b'\n') {
            Some(end) => lines = &lines[end + 1..],
            None => return true,
        }
    }
    false
}

/// Breaks a line at spaces.
pub fn fold(line: &str, text: &mut String) {
    if line.len() <= COLUMNS {
        return put!(text, line, "\n");
    }
    let code = line.trim_start();
    let indent = &line[..line.len() - code.len()];
    let mut line_start = text.len();
    text.push_str(indent);
    for (position, word) in code.split(' ').enumerate() {
        if position > 0 && text.len() - line_start + 1 + word.len() > COLUMNS {
            line_start = text.len() + 1;
            text.extend(["\n    ", indent]);
        } else if position > 0 {
            text.push(' ');
        }
        text.push_str(word);
    }
    text.push('\n');
}
