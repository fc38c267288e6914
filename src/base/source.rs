//! The user's files, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::Name;
use super::span::Span;
use super::translation::Translation;

/// Bytes of a line that a message shows on each side of its place.
const CONTEXT: usize = 120;

/// Displays as `12`, or in an included file as `12 of util.h`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Line {
    /// Absent in the input file itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Counted from 1.
    #[serde(rename = "line")]
    pub number: usize,
}

impl Line {
    /// The same line, with a file's name that leaves out its folders.
    pub fn brief(&self) -> Self {
        let name = |file: &String| file.rsplit('/').next().unwrap_or(file).to_owned();
        Self { file: self.file.as_ref().map(name), ..*self }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.file.iter().try_for_each(|file| write!(f, " of {file}"))
    }
}

/// One input file. For C and C++ it also holds the files that it includes, and their LLVM IR.
#[derive(Clone, Debug)]
pub struct Source {
    /// The input file comes first.
    files: Vec<SourceFile>,
    translation: Option<Arc<Translation>>,
}

impl Source {
    /// `name` stands for the file in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { files: vec![SourceFile::new(name.into(), text.into(), 0)], translation: None }
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.files[0].name
    }

    /// The whole contents.
    pub fn text(&self) -> &str {
        &self.files[0].text
    }

    /// Adds a file that places may lie in. All of them together must stay under 4 GiB.
    pub(crate) fn include(&mut self, name: String, text: String) {
        let last = self.files.last().expect("there is the input file");
        self.files.push(SourceFile::new(name, text, last.offset + last.text.len() + 1));
    }

    pub(crate) fn with_translation(self, translation: Translation) -> Self {
        Self { translation: Some(Arc::new(translation)), ..self }
    }

    /// What clang made of the file, if it is C or C++.
    pub(crate) fn translation(&self) -> Option<&Translation> {
        self.translation.as_deref()
    }

    /// Whether the design is read from LLVM IR: the translation, or else the text itself.
    pub(crate) fn is_llvm(&self) -> bool {
        self.translation.is_some() || self.name().ends_with(".ll")
    }

    /// The word or sign at a place as debug information gives it: a `DIFile`'s `filename`, and a
    /// line and a column in bytes, both from 1. Column 0 stands for the line's first word. There is
    /// none in a system header, or in the C that a `.ll` file was made of.
    pub(crate) fn span_at(&self, file: &str, line: u32, column: u32) -> Option<Span> {
        let name = file.trim_start_matches("./");
        let file = self.files.iter().find(|file| file.name.trim_start_matches("./") == name)?;
        let line = file.line_range(Some(line as usize).filter(|&at| file.has_line(at))?);
        let text = &file.text[line.clone()];
        let at = (column as usize).saturating_sub(1);
        let rest = text.get(at..).filter(|rest| !rest.is_empty()).unwrap_or(text).trim_start();
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let length = word.max(rest.chars().next().map_or(0, char::len_utf8));
        let start = file.offset + line.end - rest.len();
        Some(Span { start: start as u32, end: (start + length) as u32 })
    }

    /// The name and text of each file. The input file comes first.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Name, &str)> {
        self.files.iter().map(|file| (&file.name, &*file.text))
    }

    /// The position among `files` of the one that holds `span`, and the span's line in it.
    pub(crate) fn file_and_line(&self, span: Span) -> (usize, usize) {
        let at = self.files.partition_point(|file| file.offset <= span.start as usize) - 1;
        (at, self.files[at].line(span.start as usize - self.files[at].offset))
    }

    /// The line on which `span` starts.
    pub(crate) fn line(&self, span: Span) -> Line {
        let (at, number) = self.file_and_line(span);
        Line { file: (at > 0).then(|| self.files[at].name.to_string()), number }
    }

    /// The text of that line, without its ending.
    pub(crate) fn line_text(&self, span: Span) -> &str {
        let (file, line, _) = self.locate(span);
        &file.text[file.line_range(line)]
    }

    /// The text that `span` covers.
    pub(crate) fn spelling(&self, span: Span) -> &str {
        let (file, _, range) = self.locate(span);
        file.text.get(range).unwrap_or_default()
    }

    /// `file:line:column`.
    pub(crate) fn place(&self, span: Span) -> String {
        let (file, line, range) = self.locate(span);
        let before = file.text.get(file.line_range(line).start..range.start);
        format!("{}:{line}:{}", file.name, before.unwrap_or_default().chars().count() + 1)
    }

    /// Where the text starts, after any byte-order mark.
    pub(crate) fn start(&self) -> usize {
        self.files[0].start()
    }

    /// The span's line, cut to a readable length, and a second line that marks the span.
    pub(super) fn marked_line(&self, span: Span, mark: &str) -> [String; 2] {
        let (file, line, range) = self.locate(span);
        let (text, line) = (&file.text, file.line_range(line));
        let clamp = |at: usize| {
            let at = at.clamp(line.start, line.end);
            (at..line.end).find(|&at| text.is_char_boundary(at)).unwrap_or(line.end)
        };
        let start = clamp(range.start);
        let end = clamp(range.end.clamp(start, start + CONTEXT));
        let (first, last) = (clamp(start.saturating_sub(CONTEXT)), clamp(end + CONTEXT));
        let shown = |range: Range<usize>| {
            text[range].replace('\t', "    ").replace(char::is_control, "\u{fffd}")
        };
        let dots = |cut: bool| if cut { "..." } else { "" };
        let before = dots(first > line.start).to_owned() + &shown(first..start);
        let (inside, after) = (shown(start..end), shown(end..last) + dots(last < line.end));
        let marks = " ".repeat(before.width()) + &mark.repeat(inside.width().max(1));
        [before + &inside + &after, marks]
    }

    /// A span's file, and its line and bytes in that file.
    fn locate(&self, span: Span) -> (&SourceFile, usize, Range<usize>) {
        let (at, line) = self.file_and_line(span);
        let file = &self.files[at];
        let inside = |at: u32| (at as usize).saturating_sub(file.offset);
        (file, line, inside(span.start)..inside(span.end))
    }
}

#[derive(Clone, Debug)]
struct SourceFile {
    name: Name,
    text: String,
    /// What a `Span` adds to a position in this file.
    offset: usize,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    fn new(name: String, text: String, offset: usize) -> Self {
        Self { name: name.into(), text, offset, line_starts: OnceLock::new() }
    }

    fn start(&self) -> usize {
        if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
    }

    /// Found on first use, so a file that is refused as too large never pays for them.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }

    fn has_line(&self, line: usize) -> bool {
        (1..=self.line_starts().len()).contains(&line)
    }

    fn line(&self, at: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= at)
    }

    fn line_range(&self, line: usize) -> Range<usize> {
        let start = if line == 1 { self.start() } else { self.line_starts()[line - 1] as usize };
        let end = self.line_starts().get(line).map_or(self.text.len(), |&next| next as usize - 1);
        start..end - usize::from(self.text[start..end].ends_with('\r'))
    }
}
