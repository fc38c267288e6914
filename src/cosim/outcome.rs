//! The result of all runs, as text and as JSON.
//! `docs/reference/vectors.md` lists the JSON's fields.

use std::fmt::{self, Write};

use serde::Serialize;

use super::diagnosis::coverage::Gap;
use super::diagnosis::explanation::{Explanation, shortened};
use super::failure::{Failure, Kind};
use super::notation::{Listing, Values, token};
use super::options::Conditions;
use super::problem::{Account, Problem};
use super::running::run::Trace;
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Source};
use crate::compile::Circuit;

pub const JSON_VERSION: u32 = 1;
/// The tokens of one output, or elements of one memory, that the text shows.
const MOST_SHOWN: usize = 10_000;
const MOST_RACES: usize = 3;

/// What came of running a circuit. It displays as the summary that the command line prints.
#[derive(Debug)]
pub struct Outcome {
    file: String,
    top: String,
    is_random: bool,
    /// Absent where bits were compared.
    tolerance: Option<f64>,
    /// Whether a vector file or the native program said what was due, and not the reference.
    pub(super) is_given: bool,
    /// Whether that was the native program.
    pub(super) is_native: bool,
    /// Whether the top is a kernel, so that each token of its first output ends a call.
    pub(super) has_calls: bool,
    pub(super) runs: Vec<RunSummary>,
    /// The random inputs on which the source did not finish, went out of range or failed an assertion.
    pub(super) set_aside: usize,
    /// Of the run that failed, or else of the first.
    pub(super) outputs: Listing,
    pub(super) memories: Listing,
    pub(super) endless: Vec<String>,
    pub(super) problem: Option<Problem>,
    pub(super) warnings: Vec<String>,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    file: &'a str,
    top: &'a str,
    passed: bool,
    cycles: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<usize>,
    compared: usize,
    judge: &'static str,
    set_aside: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    tolerance: Option<f64>,
    runs: &'a [RunSummary],
    outputs: &'a Listing,
    memories: &'a Listing,
    unexercised: &'a [Gap],
    warnings: &'a [String],
    failure: Option<&'a Problem>,
}

#[derive(Debug, Serialize)]
pub struct RunSummary {
    #[serde(flatten)]
    pub conditions: Conditions,
    pub status: Status,
    pub cycles: u64,
    pub compared: usize,
    #[serde(skip)]
    pub last_cycle: u64,
    /// The last cycle in which anything happens at the ports.
    #[serde(skip)]
    pub last_traffic: u64,
    /// The tokens of the first output.
    #[serde(skip)]
    pub results: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    SetAside,
}

impl RunSummary {
    pub fn of(conditions: Conditions, status: Status, trace: &Trace, compared: usize) -> Self {
        let (cycles, results) = (trace.cycles(), trace.record.arrivals.first().map_or(0, Vec::len));
        let (last_cycle, last_traffic) = (trace.last_cycle, trace.last_traffic);
        Self { conditions, status, cycles, compared, last_cycle, last_traffic, results }
    }

    /// A run that never started, since the source finished on none of the inputs drawn for it.
    pub fn without_inputs(conditions: Conditions) -> Self {
        let status = Status::SetAside;
        Self {
            conditions,
            status,
            cycles: 0,
            compared: 0,
            last_cycle: 0,
            last_traffic: 0,
            results: 0,
        }
    }
}

impl Outcome {
    /// Whether every run agreed with what was due, and something was compared.
    pub fn passed(&self) -> bool {
        self.problem.is_none()
    }

    /// The cycle in which the last token of the first run came out.
    pub fn cycles(&self) -> u64 {
        self.first_judged_run().map_or(0, |run| run.cycles)
    }

    /// How many calls those cycles cover, if the top is a kernel.
    pub(crate) fn calls(&self) -> Option<usize> {
        self.first_judged_run().filter(|_| self.has_calls).map(|run| run.results)
    }

    pub(super) fn first_judged_run(&self) -> Option<&RunSummary> {
        self.runs.iter().find(|run| run.status != Status::SetAside)
    }

    pub(super) fn failure_kind(&self) -> Option<Kind> {
        self.problem.as_ref().map(|problem| problem.kind)
    }

    pub(crate) fn account(&self) -> Option<Account> {
        self.problem.as_ref().map(Problem::account)
    }

    /// The warnings, and then the failure if there is one, each as the command line prints it.
    pub fn messages(&self) -> Vec<String> {
        self.warnings
            .iter()
            .chain(self.problem.iter().map(|problem| &problem.as_error))
            .cloned()
            .collect()
    }

    /// The object that `--json` prints.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.json()).expect("every key is a string")
    }

    pub(crate) fn json(&self) -> impl Serialize {
        Json {
            version: JSON_VERSION,
            file: &self.file,
            top: &self.top,
            passed: self.passed(),
            cycles: self.cycles(),
            calls: self.calls(),
            compared: self.compared(),
            judge: self.judge(),
            set_aside: self.set_aside,
            tolerance: self.tolerance,
            runs: &self.runs,
            outputs: &self.outputs,
            memories: &self.memories,
            unexercised: &self.gaps,
            warnings: &self.warnings,
            failure: self.problem.as_ref(),
        }
    }

    /// The seed and stalls of the run that failed.
    pub(crate) fn failed_run(&self) -> Option<Conditions> {
        self.problem.as_ref().map(|problem| problem.conditions)
    }

    /// The run to look at more closely: the one that failed, or else the first that was compared.
    pub(super) fn shown_run(&self) -> &RunSummary {
        let failed = self.failed_run().map(|conditions| conditions.seed);
        let is_shown = |run: &&RunSummary| {
            failed.map_or(run.status == Status::Passed, |seed| seed == run.conditions.seed)
        };
        self.runs.iter().find(is_shown).unwrap_or(&self.runs[0])
    }

    /// The outcome states the widest tolerance of its runs.
    pub(super) fn note_tolerance(&mut self, share: f64) {
        self.tolerance = Some(self.tolerance.unwrap_or(0.0).max(share));
    }

    pub(super) fn new(circuit: &Circuit, is_random: bool, tolerance: Option<f64>) -> Self {
        let (file, top) =
            (circuit.source.name().into(), circuit.design.functions[circuit.top].name.to_string());
        let (runs, outputs, memories, endless, warnings, gaps) = Default::default();
        Self {
            file,
            top,
            is_random,
            tolerance,
            is_given: false,
            is_native: false,
            has_calls: false,
            runs,
            set_aside: 0,
            outputs,
            memories,
            endless,
            problem: None,
            warnings,
            gaps,
        }
    }

    /// Only the first run with races speaks of them.
    pub(super) fn warn_of_races(&mut self, source: &Source, races: &[Diagnostic], is_given: bool) {
        let help = match is_given {
            true => "the expected outputs may hold for one timing only",
            false => {
                "tokens that depend on it are compared as a set, by their number, or not at all"
            }
        };
        if self.warnings.is_empty() {
            self.warnings.extend(
                races
                    .iter()
                    .take(MOST_RACES)
                    .map(|race| race.clone().with_help(help).render(source)),
            );
        }
    }

    /// Fails runs that have passed without comparing anything. `excused` is the first run that was
    /// set aside: it becomes that failure, or else a warning.
    pub(super) fn conclude(&mut self, excused: Option<Problem>, gaps: Vec<Gap>) {
        self.gaps = gaps;
        if !self.passed() {
            return;
        }
        if self.is_given || self.compared() > 0 {
            let stuck = excused.filter(|problem| problem.kind != Kind::NothingCompared);
            return self.warnings.extend(stuck.map(|problem| problem.as_warning));
        }
        self.problem = excused.or_else(|| {
            let message = "no token was compared: all of them depend on a race";
            let diagnostic = Diagnostic::error(None, message)
                .with_help("list the expected outputs in a vector file");
            let failure = Failure::new(Kind::NothingCompared, diagnostic);
            Some(Problem::new(
                &Source::new("", ""),
                failure,
                Explanation::default(),
                self.runs[0].conditions,
            ))
        });
    }

    /// What said what was due.
    fn judge(&self) -> &'static str {
        match (self.is_native, self.is_given) {
            (true, _) => "native program",
            (false, true) => "vector file",
            (false, false) => "source",
        }
    }

    fn compared(&self) -> usize {
        self.runs.iter().map(|run| run.compared).sum()
    }

    /// What came out, where no vector file says what should.
    pub(crate) fn results(&self) -> String {
        let mut text = String::new();
        let is_shown = !self.is_random && (self.is_native || !self.is_given);
        let memories = self.memories.0.iter().filter(|_| !self.is_native);
        for (name, value) in self.outputs.0.iter().chain(memories).filter(|_| is_shown) {
            let shown = match value {
                Values::List(ty, tokens) => {
                    let shown: Vec<String> = tokens
                        .iter()
                        .take(MOST_SHOWN)
                        .map(|value| token(value, ty).to_string())
                        .collect();
                    let rest = tokens.len() - shown.len();
                    format!(
                        "[{}{}]",
                        shown.join(", "),
                        if rest > 0 { format!(", ... {rest} more") } else { String::new() }
                    )
                }
                Values::Count(tokens) => count(*tokens, "token"),
            };
            let _ = writeln!(text, "{name}: {shown}");
        }
        text
    }

    /// The channels and branch sides that no run exercised, if there are any.
    pub(crate) fn unexercised(&self) -> Option<String> {
        let lines = shortened(
            self.gaps.iter().map(|gap| format!("line {}: {}", gap.line, gap.what)).collect(),
        );
        (self.passed() && !lines.is_empty())
            .then(|| format!("no run exercised:\n  {}", lines.join("\n  ")))
    }
}

/// One line.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.problem {
            Some(problem) => write!(f, "{}: failed: {}", self.file, problem.message)?,
            None => write!(
                f,
                "{}: passed in {}{}; {} compared with the {} in {}{}",
                self.file,
                count(self.cycles() as usize, "cycle"),
                self.calls()
                    .map_or(String::new(), |calls| format!(" for {}", count(calls, "call"))),
                count(self.compared(), "value"),
                self.judge(),
                count(self.runs.len(), "run"),
                if self.is_random { " on random inputs" } else { "" },
            )?,
        }
        if let Some(tolerance) = self.tolerance {
            write!(f, "; the tolerance for floats was {tolerance:.1e}")?;
        }
        if self.set_aside > 0 {
            write!(f, "; {} set aside", count(self.set_aside, "input"))?;
        }
        self.endless
            .iter()
            .try_for_each(|name| write!(f, "; `{name}` seems endless, and was cut off"))
    }
}
