//! The figures in a few lines, for a terminal.

use std::fmt::{self, Display, Formatter};

use super::figures::{Area, Figures, Remark};
use super::loops::{Limit, Loop};
use super::paths::SourceOp;
use super::table::LoopTable;
use crate::base::count;
use crate::base::diagnostic::{Source, excerpt};

const MOST_LOOPS: usize = 6;
const MOST_CHOICES: usize = 12;
const MOST_RESOURCES: usize = 12;
const MOST_STEPS: usize = 4;

pub struct Summary<'a>(pub &'a Figures<'a>, pub &'a Source);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Figures { top, period_ns, area, latency, critical_path, loops, .. } = self.0;
        let Area { luts, flip_flops, dsps, block_rams } = *area;
        let rams = match block_rams {
            0 => String::new(),
            some => format!(" {},", count(some as usize, "block RAM")),
        };
        writeln!(
            f,
            "@{}: about {period_ns:.1} ns ({:.0} MHz), {}, {}, {},{rams} latency {latency}",
            excerpt(top),
            1000.0 / period_ns.max(1.0),
            count(luts as usize, "LUT"),
            count(flip_flops as usize, "flip-flop"),
            count(dsps as usize, "DSP"),
        )?;
        path(f, "  the clock is limited by", critical_path)?;
        self.slowest_line(f, "    ", critical_path)?;
        write!(f, "{}", LoopTable(self.0))?;
        let mut slow: Vec<&Loop> = loops.iter().filter(|found| self.needs_words(found)).collect();
        slow.sort_by(|a, b| {
            (b.measured.cycles.cmp(&a.measured.cycles)).then(b.interval.total_cmp(&a.interval))
        });
        slow.iter().take(MOST_LOOPS).try_for_each(|found| self.rate(f, found))?;
        self.resources(f)?;
        self.choices(f)?;
        self.directives(f)
    }
}

impl Summary<'_> {
    /// The table has no room for a recurrence, and no row for a function without loops.
    fn needs_words(&self, found: &Loop) -> bool {
        let loops = &self.0.loops;
        let after = loops.partition_point(|other| other.function <= found.function);
        match found.parent {
            Some(_) => !found.recurrence.is_empty(),
            None => loops[after - 1].parent.is_none(),
        }
    }

    fn choices(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let words = |Remark { line, text }: &Remark| match line {
            Some(line) => format!("loop at line {line}: {text}"),
            None => text.to_string(),
        };
        let Figures { choices, stopped_by, .. } = self.0;
        if !choices.is_empty() {
            writeln!(f, "  chosen:")?;
        }
        choices
            .iter()
            .take(MOST_CHOICES)
            .try_for_each(|made| writeln!(f, "    {}", words(made)))?;
        if let rest @ 1.. = choices.len().saturating_sub(MOST_CHOICES) {
            writeln!(f, "    and {rest} more")?;
        }
        stopped_by.iter().try_for_each(|limit| writeln!(f, "  what stops it: {}", words(limit)))
    }

    fn directives(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let all = &self.0.directives;
        if !all.is_empty() {
            let met = all.iter().filter(|directive| directive.met).count();
            writeln!(f, "  {met} of {} met", count(all.len(), "directive"))?;
        }
        all.iter().filter(|directive| !directive.met).take(MOST_LOOPS).try_for_each(|unmet| {
            writeln!(f, "    not `{}` at line {}", excerpt(unmet.text), unmet.line)
        })
    }

    fn rate(&self, f: &mut Formatter<'_>, found: &Loop) -> fmt::Result {
        writeln!(f, "  {}: {}", self.0.title(found), found.rate())?;
        match &found.limit {
            Some(Limit::Room) => {
                path(f, "    limited by too few buffer slots around", &found.recurrence)
            }
            Some(Limit::Recurrence) => {
                path(f, "    limited by the recurrence", &found.recurrence)?;
                self.slowest_line(f, "      ", &found.recurrence)
            }
            _ => found.cause.iter().try_for_each(|cause| writeln!(f, "    limited by {cause}")),
        }
    }

    fn resources(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Figures { memories, units, .. } = self.0;
        for memory in memories.iter().take(MOST_RESOURCES) {
            let name = match &memory.source_name {
                Some(argument) => format!("`{argument}` ({})", memory.name),
                None => format!("`{}`", memory.name),
            };
            writeln!(f, "  memory {name}: {}", memory.description)?;
        }
        for unit in units.iter().take(MOST_RESOURCES) {
            writeln!(f, "  shared {}: {}", unit.operator, unit.description)?;
        }
        match [memories.len(), units.len()].map(|all| all.saturating_sub(MOST_RESOURCES)) {
            [0, 0] => Ok(()),
            [memories, units] => {
                writeln!(f, "  and {} more; --json lists them all", memories + units)
            }
        }
    }

    fn slowest_line(&self, f: &mut Formatter<'_>, indent: &str, steps: &[SourceOp]) -> fmt::Result {
        let slowest = steps.iter().max_by(|a, b| a.delay_ns.total_cmp(&b.delay_ns));
        let Some(step) = slowest.filter(|step| step.delay_ns > 0.0) else { return Ok(()) };
        let text = excerpt(self.1.line_text(step.span).trim());
        writeln!(f, "{indent}{:.1} ns in line {}: {text}", step.delay_ns, step.line)
    }
}

/// The slowest ops, in their order on the path.
fn path(f: &mut Formatter<'_>, lead: &str, steps: &[SourceOp]) -> fmt::Result {
    let mut kept: Vec<usize> = (0..steps.len()).collect();
    kept.sort_by(|&a, &b| steps[b].delay_ns.total_cmp(&steps[a].delay_ns));
    kept.truncate(MOST_STEPS);
    kept.sort_unstable();
    let word = |&kept: &usize| format!("{} (line {})", steps[kept].op, steps[kept].line.brief());
    let ops = kept.iter().map(word).collect::<Vec<_>>().join(" -> ");
    match steps.len() {
        0 => Ok(()),
        1..=MOST_STEPS => writeln!(f, "{lead} {ops}"),
        all => writeln!(f, "{lead} {ops} and {}", count(all - MOST_STEPS, "more op")),
    }
}
