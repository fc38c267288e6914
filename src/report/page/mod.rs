//! The self-contained page: the report as JSON, and the scripts that draw it.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use serde::Serialize;

use super::Report;
use super::outline::Outline;
use super::run::Trace;

/// Of a longer file, the page keeps only so many lines on each side of those that the report names.
const MOST_LINES_KEPT_WHOLE: usize = 10_000;
const CONTEXT_LINES: usize = 3;
const LONGEST_LINE: usize = 400;

/// Each runs after those before it, and may call into any.
const SCRIPTS: &[&str] = &[
    include_str!("common.js"),
    include_str!("wording.js"),
    include_str!("groups.js"),
    include_str!("layout.js"),
    include_str!("drawing.js"),
    include_str!("viewport.js"),
    include_str!("timeline.js"),
    include_str!("tokens.js"),
    include_str!("table.js"),
    include_str!("source.js"),
    include_str!("details.js"),
    include_str!("selection.js"),
    include_str!("search.js"),
    include_str!("panel.js"),
    include_str!("start.js"),
];

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    top: &'a str,
    file: &'a str,
    data: String,
    style: &'static str,
    scripts: &'static [&'static str],
}

#[derive(Serialize)]
struct Data<'a> {
    report: &'a Report<'a>,
    trace: Option<&'a Trace>,
    outline: &'a Outline,
    /// By file and number. The input file has the empty name.
    lines: BTreeMap<&'a str, BTreeMap<usize, String>>,
}

pub fn render(report: &Report) -> String {
    let trace = report.run.as_ref().map(|run| &run.trace);
    let data = Data { report, trace, outline: &report.outline, lines: source_lines(report) };
    let data = serde_json::to_string(&data).expect("every key is a string or a number");
    let page = Page {
        top: report.figures.top,
        file: report.figures.file,
        // Only a `<` can end a script element, or change how it is read.
        data: data.replace('<', r"\u003c"),
        style: include_str!("page.css"),
        scripts: SCRIPTS,
    };
    page.render().expect("writing to a string cannot fail")
}

fn source_lines<'a>(report: &'a Report) -> BTreeMap<&'a str, BTreeMap<usize, String>> {
    let Report { figures, diagram, source, .. } = report;
    let recurrences = figures.loops.iter().flat_map(|found| &found.recurrence);
    let named: BTreeSet<(&str, usize)> = (diagram.nodes.iter())
        .flat_map(|node| node.ops.iter().map(|op| &op.line).chain([&node.line]))
        .chain(figures.loops.iter().map(|found| &found.line))
        .chain(figures.directives.iter().map(|directive| &directive.line))
        .chain(recurrences.chain(&figures.critical_path).map(|step| &step.line))
        .map(|line| (line.file.as_deref().unwrap_or_default(), line.number))
        .collect();
    let near_named = |file: &str, text: &str| {
        let is_near = |line: usize| {
            let around = (file, line.saturating_sub(CONTEXT_LINES))..=(file, line + CONTEXT_LINES);
            named.range(around).next().is_some()
        };
        // A header that the circuit has nothing of is left out.
        let is_named = named.range((file, 0)..=(file, usize::MAX)).next().is_some();
        let is_whole = is_named && text.lines().nth(MOST_LINES_KEPT_WHOLE).is_none();
        let kept = (1..).zip(text.lines()).filter(|&(line, _)| is_whole || is_near(line));
        kept.map(|(line, text)| (line, text.chars().take(LONGEST_LINE).collect())).collect()
    };
    let files = source.files().enumerate();
    let files = files.map(|(at, (name, text))| (if at == 0 { "" } else { &**name }, text));
    files.map(|(file, text)| (file, near_named(file, text))).collect()
}
