//! The table of loops: how often each can start an iteration, what limits that, and what a run saw.

use serde::Serialize;

use super::names::Names;
use super::paths::{Paths, SourceOp};
use crate::analysis::estimate::LoopEstimate;
use crate::base::source::Line;
use crate::graph::pipeline::Bottleneck;

/// An inner loop is named as the limit of its outer loop if an outer iteration takes at most this many
/// times as long as the inner loop's whole run.
const NEARLY: f64 = 1.1;

#[derive(Serialize)]
pub struct Loop {
    pub function: usize,
    /// Absent for a function's stream of inputs.
    pub parent: Option<usize>,
    #[serde(flatten)]
    pub line: Line,
    /// The function of the source that it stands in, which may have been inlined.
    pub source_function: Option<String>,
    pub trips: Option<u64>,
    /// The fewest cycles from one iteration to the next.
    pub interval: f64,
    /// The most, unless that depends on the trips of an inner loop.
    pub longest_interval: Option<f64>,
    pub lacks_room: bool,
    pub recurrence: Vec<SourceOp>,
    /// What sets `interval`; absent if that is 1.
    pub limit: Option<Limit>,
    /// The memory in which an iteration waits for an earlier one with the same address.
    pub waits_for: Option<String>,
    /// `limit` and `waits_for` in words.
    pub cause: Option<String>,
    #[serde(flatten)]
    pub measured: Measured,
    /// A position among the source's definitions.
    #[serde(skip)]
    pub definition: Option<usize>,
}

/// Absent without a run.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Measured {
    pub iterations: Option<u64>,
    /// Those in which the loop was at work, and did not only wait for what follows it.
    pub cycles: Option<u64>,
    /// The most frequent distance from one iteration to the next.
    pub measured_interval: Option<u64>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Limit {
    Ports {
        memory: String,
    },
    Operator {
        operator: String,
    },
    Recurrence,
    Room,
    InnerLoops,
    /// An iteration starts when the one before has ended.
    Stages,
}

/// Adds the loops of one function, which is at `position` in the design and at `function` in the report.
pub fn add(
    loops: &mut Vec<Loop>,
    (position, function): (usize, usize),
    estimates: &[LoopEstimate],
    paths: &Paths,
    names: &Names,
) {
    let first = loops.len();
    let describe = |found: &LoopEstimate| {
        let (own, definition) = (f64::from(found.interval), names.function_at(found.span));
        let scheduled = found.intervals.as_ref();
        // `own` knows what slows a pipeline down from outside, but counts the stages that are jumped over.
        let jumps = scheduled.is_some_and(|all| all.jumps);
        let least = if jumps { 1.0 } else { own };
        Loop {
            function,
            parent: found.parent.map(|parent| first + parent),
            line: paths.circuit.source.line(found.span),
            source_function: names.function_name(definition),
            trips: found.trips,
            interval: scheduled.map_or(own, |all| all.shortest.max(least)),
            longest_interval: scheduled.map_or(Some(own), |all| all.longest),
            lacks_room: found.lacks_room,
            recurrence: if jumps { Vec::new() } else { paths.steps(position, &found.recurrence) },
            limit: if jumps { Some(Limit::Stages) } else { own_limit(found) },
            waits_for: scheduled.and_then(|all| all.compared.as_deref().map(String::from)),
            cause: None,
            measured: Measured::default(),
            definition,
        }
    };
    loops.extend(estimates.iter().map(describe));
    let loops = &mut loops[first..];

    // For each loop, the inner one with the longest run: its cycles and its line.
    let mut slowest: Vec<Option<(f64, Line)>> = vec![None; loops.len()];
    for (at, estimate) in estimates.iter().enumerate().rev() {
        let found = &mut loops[at];
        found.settle(estimate, slowest[at].take(), names);
        // A ring in a graph is no inner loop of anything: it runs beside the function's other ops.
        let Some(parent) = estimate.parent.filter(|_| !estimate.is_ring) else { continue };
        let is_certain = estimate.intervals.as_ref().is_some_and(|all| !all.is_conditional);
        let trips = found.trips.filter(|_| is_certain).unwrap_or(1);
        // A loop that may be jumped over adds nothing for certain.
        let may_vanish = estimates[parent].intervals.as_ref().is_some_and(|all| all.jumps);
        let run = if may_vanish && !is_certain { 0.0 } else { trips as f64 * found.interval };
        if slowest[parent].as_ref().is_none_or(|(known, _)| *known <= run) {
            slowest[parent] = Some((run, found.line.clone()));
        }
        let longest = found.longest_interval.zip(found.trips).map(|(each, n)| each * n as f64);
        let outer = &mut loops[parent].longest_interval;
        *outer = outer.zip(longest).map(|(own, inner)| own.max(inner));
    }
}

/// What limits a loop when its inner loops run once.
fn own_limit(found: &LoopEstimate) -> Option<Limit> {
    Some(match &found.bottleneck {
        Some(Bottleneck::Ports(memory)) => Limit::Ports { memory: memory.to_string() },
        Some(Bottleneck::Operator(name)) => Limit::Operator { operator: name.to_string() },
        _ if found.interval <= 1.0 => return None,
        _ if found.lacks_room => Limit::Room,
        Some(Bottleneck::Recurrence) | None => Limit::Recurrence,
    })
}

impl Loop {
    /// Takes the slowest inner loop into account, and says what limits this one.
    fn settle(&mut self, estimate: &LoopEstimate, inner: Option<(f64, Line)>, names: &Names) {
        let run = inner.as_ref().map_or(0.0, |(cycles, _)| *cycles);
        let rounded = |cycles: f64| (cycles * 100.0).round() / 100.0;
        self.interval = rounded(self.interval.max(run));
        self.longest_interval = self.longest_interval.map(|own| rounded(own).max(self.interval));
        let is_lengthened = self.interval > rounded(estimate.interval.into());
        if inner.is_some() && (is_lengthened || self.limit.is_none()) {
            (self.limit, self.recurrence) = (Some(Limit::InnerLoops), Vec::new());
        }
        let step = self.recurrence.iter().max_by(|a, b| a.delay_ns.total_cmp(&b.delay_ns));
        let limit = self.limit.as_ref().map(|limit| match (limit, step, &inner) {
            (Limit::Ports { memory }, ..) => format!("the ports of `{}`", names.memory(memory)),
            (Limit::Operator { operator }, ..) => format!("a shared {operator}"),
            (Limit::Stages, ..) => "the stages that it passes in turn".into(),
            (Limit::Room, ..) => "too few buffer slots".into(),
            (Limit::Recurrence, None, _) => "a recurrence".into(),
            (Limit::Recurrence, Some(step), _) => {
                format!("a recurrence through {} (line {})", step.op, step.line.brief())
            }
            (Limit::InnerLoops, _, Some((_, line))) if self.interval <= NEARLY * run => {
                format!("the loop at line {}", line.brief())
            }
            (Limit::InnerLoops, ..) => "its inner loops and its own stages".into(),
        });
        let waits = self.waits_for.iter().map(|memory| names.memory(memory));
        let waits = waits.map(|memory| format!("equal addresses in `{memory}`"));
        let varies = self.longest_interval != Some(self.interval) && self.waits_for.is_none();
        let inner = inner.filter(|_| varies && !matches!(self.limit, Some(Limit::InnerLoops)));
        let others = waits.chain(inner.map(|_| "its inner loops".into()));
        self.cause = limit.into_iter().chain(others).reduce(|a, b| format!("{a}, and {b}"));
    }

    /// Such as `2`, `1-3`, or `5+` where that depends on the trips of inner loops.
    pub fn intervals(&self) -> String {
        match self.longest_interval {
            None => format!("{}+", self.interval),
            Some(longest) if longest > self.interval => format!("{}-{longest}", self.interval),
            Some(_) => self.interval.to_string(),
        }
    }

    /// Such as `3 cycles an iteration`.
    pub fn rate(&self) -> String {
        let cycles = if self.longest_interval == Some(1.0) { "cycle" } else { "cycles" };
        let each = if self.parent.is_some() { "iteration" } else { "input" };
        format!("{} {cycles} an {each}", self.intervals())
    }
}
