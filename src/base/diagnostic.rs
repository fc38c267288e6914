//! Places in the user's source, and messages that point at them.

use std::ops::Range;
use std::sync::OnceLock;

use unicode_width::UnicodeWidthStr;

use super::limits::FILE_BYTES;

/// Bytes of a line that a message shows on each side of its place.
const CONTEXT: usize = 120;
/// Other places that one message shows.
const LABELS_SHOWN: usize = 40;

/// A byte range of the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// One input file.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// `name` stands for the file in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), line_starts: OnceLock::new() }
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole contents.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Refuses UTF-16, whose byte-order mark arrives here as U+FFFD, and a file past the limit.
    pub(crate) fn check_readable(&self, subject: &str) -> Result<(), Diagnostic> {
        let start: Vec<bool> = self.text.chars().take(4).map(|c| c == '\0').collect();
        let every_other_zero =
            start == [false, true, false, true] || start == [true, false, true, false];
        if every_other_zero || self.text.starts_with("\u{fffd}\u{fffd}") && start.contains(&true) {
            let message = format!("{subject} is UTF-16 text, and only UTF-8 can be read");
            let help = "save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`";
            return Err(Diagnostic::error(None, message).with_help(help));
        }
        if self.text.len() > FILE_BYTES {
            let message = format!("{subject} is larger than {} MiB", FILE_BYTES >> 20);
            return Err(Diagnostic::error(None, message));
        }
        Ok(())
    }

    /// The line on which `span` starts, counted from 1.
    pub(crate) fn line(&self, span: Span) -> usize {
        self.line_starts().partition_point(|&start| start <= span.start)
    }

    /// The text of that line, without its ending.
    pub(crate) fn line_text(&self, span: Span) -> &str {
        &self.text[self.line_range(span)]
    }

    /// `file:line:column`.
    pub(crate) fn place(&self, span: Span) -> String {
        format!("{}:{}:{}", self.name, self.line(span), self.column(span))
    }

    /// Where the text starts, after any byte-order mark.
    pub(crate) fn start(&self) -> usize {
        if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
    }

    /// Found on first use, which a file that is too large never comes to.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }

    fn line_range(&self, span: Span) -> Range<usize> {
        let line = self.line(span);
        let start = if line == 1 { self.start() } else { self.line_starts()[line - 1] as usize };
        let end = self.line_starts().get(line).map_or(self.text.len(), |&next| next as usize - 1);
        start..end - usize::from(self.text[start..end].ends_with('\r'))
    }

    fn column(&self, span: Span) -> usize {
        let before = self.text.get(self.line_range(span).start..span.start as usize);
        before.unwrap_or_default().chars().count() + 1
    }

    /// The span's line, cut to a readable length, and a second line that marks the span.
    fn marked_line(&self, span: Span, mark: &str) -> [String; 2] {
        let line = self.line_range(span);
        let clamp = |at: usize| {
            let at = at.clamp(line.start, line.end);
            (at..line.end).find(|&at| self.text.is_char_boundary(at)).unwrap_or(line.end)
        };
        let start = clamp(span.start as usize);
        let end = clamp((span.end as usize).clamp(start, start + CONTEXT));
        let (first, last) = (clamp(start.saturating_sub(CONTEXT)), clamp(end + CONTEXT));
        let shown = |range: Range<usize>| {
            self.text[range].replace('\t', "    ").replace(char::is_control, "\u{fffd}")
        };
        let dots = |cut: bool| if cut { "..." } else { "" };
        let before = dots(first > line.start).to_owned() + &shown(first..start);
        let (inside, after) = (shown(start..end), shown(end..last) + dots(last < line.end));
        let marks = " ".repeat(before.width()) + &mark.repeat(inside.width().max(1));
        [before + &inside + &after, marks]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// Other places that take part, each with what it has to do with the message.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let (span, message) = (span.into(), message.into());
        Self { severity: Severity::Error, message, span, labels: Vec::new(), help: None }
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn with_label(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn render(&self, source: &Source) -> String {
        let level = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let primary = self.span.iter().map(|&span| (span, "-->", "^", ""));
        let labels = self.labels.iter().map(|(span, label)| (*span, ":::", "-", label.as_str()));
        let places: Vec<_> = primary.chain(labels.take(LABELS_SHOWN)).collect();
        let last_line = places.iter().map(|place| source.line(place.0)).max().unwrap_or(0);
        let digits = last_line.to_string().len();
        let margin = " ".repeat(digits);

        let mut lines = vec![format!("{level}: {}", self.message)];
        for (span, arrow, mark, label) in places {
            let [text, marks] = source.marked_line(span, mark);
            lines.push(format!("{margin}{arrow} {}", source.place(span)));
            lines.push(format!("{:digits$} | {text}", source.line(span)));
            lines.push(format!("{margin} | {marks} {label}").trim_end().into());
        }
        if let hidden @ 1.. = self.labels.len().saturating_sub(LABELS_SHOWN) {
            lines.push(format!("{margin} = note: and {hidden} more places"));
        }
        lines.extend(self.help.iter().map(|help| format!("{margin} = help: {help}")));
        lines.join("\n")
    }
}

/// The user's text as a message may quote it: short, and free of control characters.
pub fn excerpt(text: impl std::fmt::Display) -> String {
    struct Bounded(String);

    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            for character in text.chars() {
                if self.0.len() >= 100 {
                    return Err(std::fmt::Error);
                }
                match character.is_control() {
                    true => self.0.extend(character.escape_default()),
                    false => self.0.push(character),
                }
            }
            Ok(())
        }
    }

    let mut bounded = Bounded(String::new());
    match std::fmt::write(&mut bounded, format_args!("{text}")) {
        Ok(()) => bounded.0,
        Err(_) => bounded.0 + "...",
    }
}
