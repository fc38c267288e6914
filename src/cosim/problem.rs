//! A run's failure with its explanation, as text and as JSON.

use serde::Serialize;

use super::diagnosis::explanation::{ChannelWait, Explanation};
use super::failure::{Failure, Kind};
use super::options::Conditions;
use crate::base::diagnostic::{Diagnostic, Severity, Source};

#[derive(Debug, Serialize)]
pub struct Problem {
    pub kind: Kind,
    pub message: String,
    line: Option<usize>,
    /// The header that holds the line, if it is not in the design's own file.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(flatten)]
    pub conditions: Conditions,
    #[serde(flatten)]
    explanation: Explanation,
    help: Option<String>,
    #[serde(skip)]
    pub as_error: String,
    /// For a run that is set aside.
    #[serde(skip)]
    pub as_warning: String,
}

/// A failure as the report shows it. Its waits are those of the circuit that ran, never of the source.
#[derive(Serialize)]
pub struct Account {
    kind: Kind,
    message: String,
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    help: Option<String>,
    left_over: Vec<String>,
    moving: Vec<String>,
    #[serde(skip)]
    pub waits: Vec<ChannelWait>,
}

impl Problem {
    pub fn new(
        source: &Source,
        failure: Failure,
        explanation: Explanation,
        conditions: Conditions,
    ) -> Self {
        let Failure { kind, mut diagnostic, .. } = failure;
        let help = diagnostic.help.take();
        let mut details = String::new();
        list(&mut details, "who waits for whom", &explanation.waits);
        list(&mut details, "still moving", &explanation.moving);
        list(&mut details, "tokens left over", &explanation.left_over);
        details.extend(help.iter().map(|help| format!("\nhelp: {help}")));
        let excused =
            format!("the inputs of seed {} are set aside: {}", conditions.seed, diagnostic.message);
        let warning =
            Diagnostic { severity: Severity::Warning, message: excused, ..diagnostic.clone() };
        let [as_error, as_warning] =
            [&diagnostic, &warning].map(|diagnostic| diagnostic.render(source) + &details);
        let line = diagnostic.span.map(|span| source.line(span));
        let (line, file) = line.map_or((None, None), |line| (Some(line.number), line.file));
        Self {
            kind,
            message: diagnostic.message,
            line,
            file,
            conditions,
            explanation,
            help,
            as_error,
            as_warning,
        }
    }

    pub fn account(&self) -> Account {
        Account {
            kind: self.kind,
            message: self.message.clone(),
            line: self.line,
            file: self.file.clone(),
            help: self.help.clone(),
            left_over: self.explanation.left_over.clone(),
            moving: self.explanation.moving.clone(),
            waits: self.explanation.waits_in_circuit.clone(),
        }
    }
}

fn list(text: &mut String, title: &str, lines: &[String]) {
    if !lines.is_empty() {
        text.push_str(&format!("\n{title}:\n  {}", lines.join("\n  ")));
    }
}
