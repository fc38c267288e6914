//! Places in the user's source, and messages that point at them.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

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
    line_starts: Vec<u32>,
}

impl Source {
    /// `name` stands for the file in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text: String = text.into();
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Self { name: name.into(), text, line_starts }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line on which `span` starts, counted from 1.
    pub(crate) fn line(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    /// The text of that line, without its ending.
    pub(crate) fn line_text(&self, span: Span) -> &str {
        let start = self.line_starts[self.line(span) - 1] as usize;
        self.text[start..].lines().next().unwrap_or("")
    }

    /// `file:line:column`.
    pub(crate) fn place(&self, span: Span) -> String {
        let line = self.line(span);
        let before = &self.text[self.line_starts[line - 1] as usize..span.start as usize];
        format!("{}:{line}:{}", self.name, before.chars().count() + 1)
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
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let range = |span: Span| span.start as usize..span.end as usize;
        let primary = self.span.map(|span| AnnotationKind::Primary.span(range(span)));
        let context = self
            .labels
            .iter()
            .map(|(span, text)| AnnotationKind::Context.span(range(*span)).label(text));
        let annotations: Vec<_> = primary.into_iter().chain(context).collect();
        let snippet = (!annotations.is_empty())
            .then(|| Snippet::source(source.text()).path(source.name()).annotations(annotations));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let group = level.primary_title(&self.message).elements(snippet).elements(help);
        Renderer::plain().render(&[group])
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
