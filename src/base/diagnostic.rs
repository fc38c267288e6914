//! Messages that point at places in the user's source.

use super::limits::FILE_BYTES;
pub use super::source::Source;
pub use super::span::Span;

/// Other places that one message shows.
const LABELS_SHOWN: usize = 40;

impl Source {
    /// Refuses UTF-16, whose byte-order mark arrives here as U+FFFD, and a file past the limit.
    pub(crate) fn check_readable(&self, subject: &str) -> Result<(), Diagnostic> {
        let text = self.text();
        let start: Vec<bool> = text.chars().take(4).map(|c| c == '\0').collect();
        let every_other_zero =
            start == [false, true, false, true] || start == [true, false, true, false];
        if every_other_zero || text.starts_with("\u{fffd}\u{fffd}") && start.contains(&true) {
            let message = format!("{subject} is UTF-16 text, and only UTF-8 can be read");
            let help = "save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`";
            return Err(Diagnostic::error(None, message).with_help(help));
        }
        if text.len() > FILE_BYTES {
            let message = format!("{subject} is larger than {} MiB", FILE_BYTES >> 20);
            return Err(Diagnostic::error(None, message));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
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
            Severity::Note => "note",
        };
        let primary = self.span.iter().map(|&span| (span, "-->", "^", ""));
        let labels = self.labels.iter().map(|(span, label)| (*span, ":::", "-", label.as_str()));
        let places: Vec<_> = primary.chain(labels.take(LABELS_SHOWN)).collect();
        let last_line = places.iter().map(|place| source.line(place.0).number).max().unwrap_or(0);
        let digits = last_line.to_string().len();
        let margin = " ".repeat(digits);

        let mut lines = vec![format!("{level}: {}", self.message)];
        for (span, arrow, mark, label) in places {
            let [text, marks] = source.marked_line(span, mark);
            lines.push(format!("{margin}{arrow} {}", source.place(span)));
            lines.push(format!("{:digits$} | {text}", source.line(span).number));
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
