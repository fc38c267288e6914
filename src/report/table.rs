//! The table of loops, for a terminal.

use std::fmt::{self, Display, Formatter};

use super::figures::Figures;
use super::loops::Loop;

/// Of more loops, the table has those that take the most time.
const MOST_ROWS: usize = 16;
const DEEPEST_INDENT: usize = 6;

pub struct LoopTable<'a>(pub &'a Figures<'a>);

impl LoopTable<'_> {
    /// The positions of the loops to show, in order, and the number of the others.
    fn shown(&self) -> (Vec<usize>, usize) {
        let loops = &self.0.loops;
        // Without a run, by the cycles of all the iterations that are certain.
        let mut iterations = Vec::<f64>::new();
        for found in loops {
            let runs = found.parent.map_or(1.0, |parent| iterations[parent]);
            iterations.push(runs * found.trips.unwrap_or(1) as f64);
        }
        let time = |at: usize| match loops[at].measured.cycles {
            Some(cycles) => cycles as f64,
            None => iterations[at] * loops[at].interval,
        };
        let mut shown = Vec::from_iter((0..loops.len()).filter(|&at| loops[at].parent.is_some()));
        let others = shown.len().saturating_sub(MOST_ROWS);
        shown.sort_by(|&a, &b| time(b).total_cmp(&time(a)));
        shown.truncate(MOST_ROWS);
        shown.sort_unstable();
        (shown, others)
    }

    fn row(&self, found: &Loop) -> [String; 6] {
        let parent = |inner: &&Loop| inner.parent.map(|parent| &self.0.loops[parent]);
        let around = Vec::from_iter(std::iter::successors(parent(&found), parent));
        let indent = "  ".repeat((around.len() - 1).min(DEEPEST_INDENT));
        let is_elsewhere = |name: &&String| *name != self.0.top;
        let function = found.source_function.as_ref().filter(is_elsewhere);
        let function = function.map_or(String::new(), |name| format!(" in {name}"));
        let number = |value: Option<u64>| value.map_or("?".into(), |value| value.to_string());
        [
            format!("{indent}line {}{function}", found.line.brief()),
            number(found.trips),
            found.intervals(),
            number(found.measured.iterations),
            number(found.measured.cycles),
            found.cause.clone().unwrap_or_default(),
        ]
    }
}

impl Display for LoopTable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (loops, (shown, others)) = (&self.0.loops, self.shown());
        if shown.is_empty() {
            return Ok(());
        }
        let titles = ["loop", "trips", "interval", "iterations", "cycles", "limited by"];
        let mut rows = vec![titles.map(String::from)];
        rows.extend(shown.iter().map(|&at| self.row(&loops[at])));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths = [0, 1, 2, 3, 4].map(|column| width(column).unwrap_or(0));
        let has_run = loops.iter().any(|found| found.measured.cycles.is_some());
        for row in &rows {
            let mut text = format!("  {:1$}", row[0], widths[0]);
            for column in 1..if has_run { 5 } else { 3 } {
                text += &format!("  {:>1$}", row[column], widths[column]);
            }
            writeln!(f, "{}", format!("{text}  {}", row[5]).trim_end())?;
        }
        match others {
            0 => Ok(()),
            _ => writeln!(f, "  and {others} more that take less time; --json lists them all"),
        }
    }
}
