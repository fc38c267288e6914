//! The runs of one circuit on one device, from their inputs to the outcome.

use std::ops::RangeInclusive;

use super::bench::Bench;
use super::diagnosis::coverage::Coverage;
use super::diagnosis::drain::drains;
use super::diagnosis::explanation::{self, Explanation};
use super::diagnosis::verdict::Comparison;
use super::diagnosis::wrong_pass::{self, Finding};
use super::failure::{Failure, Kind};
use super::notation;
use super::options::Conditions;
use super::outcome::{Outcome, RunSummary, Status};
use super::problem::Problem;
use super::running::device::Device;
use super::running::run::{Ending, Trace};
use super::stimulus::case::Case;
use super::stimulus::random;
use crate::base::diagnostic::{Diagnostic, Source};
use crate::model::Model;
use crate::reference::{Reference, Stop};

/// A search for inputs on which the source finishes is slow when it fails. If the first runs all
/// fail so, the others are left out.
const MOST_FAILED_SEARCHES: usize = 2;
/// Optional runs go on up to so many runs and cycles in any case, since some faults show only under
/// rare stalls or values.
const CHEAP_RUNS: u32 = 64;
const CHEAP_CYCLES: u64 = 150_000;
/// After that they go on up to so many cycles, while one of the last few has reached something new.
const MOST_CYCLES: u64 = 1_000_000;
const RUNS_WITHOUT_COVERAGE: u32 = 12;
/// Given RTL that is over this many times slower than a fresh build gets fewer runs.
const SLOWEST_RTL: u64 = 128;
/// So many steps of the source take as long as a cycle in Verilator.
const STEPS_PER_CYCLE: u64 = 128;

const UNSTABLE: &str =
    "on these inputs the order of a sum that may be regrouped decides more than the last digits";
const LATE_READY: &str = "in this run each ready rose only after its valid, as a receiver may have it; \
                          the RTL breaks the protocol if a valid waits for ready";

impl Bench<'_> {
    /// Runs until one fails. `default_runs` counts when the options name no number.
    pub fn run(&self, device: &mut dyn Device, default_runs: RangeInclusive<u32>) -> Outcome {
        Series::new(self, device).run(self.options.runs.map_or(default_runs, |runs| runs..=runs))
    }
}

struct Series<'a> {
    bench: &'a Bench<'a>,
    source: &'a Source,
    reference: Option<Reference<'a>>,
    device: &'a mut dyn Device,
    outcome: Outcome,
    coverage: Coverage,
    /// The first run that was set aside, to report if no run passes.
    excused: Option<Problem>,
    failed_searches: usize,
    /// Why `--verify-each` left passes out, in the first run where it did.
    unverified: Option<&'static str>,
    /// The time that the runs have taken, in cycles of an ordinary circuit.
    cost: u64,
    /// Where given RTL runs alone, the model of a fresh build. Its cycles count as the cost, so the
    /// RTL gets as many runs as a fresh build, however slow it is and whatever silence ends its runs.
    fresh_build: Option<Model<'a>>,
}

impl<'a> Series<'a> {
    fn new(bench: &'a Bench<'a>, device: &'a mut dyn Device) -> Self {
        let (source, reference) = (&bench.circuit.source, bench.reference());
        let mut outcome =
            Outcome::new(bench.circuit, bench.vectors.is_none(), bench.tolerance.share());
        outcome.is_native = bench.judge.is_some();
        outcome.has_calls = bench.is_kernel() || bench.circuit.is_raised;
        outcome.warnings.extend(bench.warnings.iter().map(|warning| warning.render(source)));
        Self {
            fresh_build: device.model().is_none().then(|| bench.model().ok()).flatten(),
            bench,
            source,
            reference,
            device,
            outcome,
            coverage: Coverage::default(),
            excused: None,
            failed_searches: 0,
            unverified: None,
            cost: 0,
        }
    }

    /// Stops at the first run that fails, and goes past the least number only while runs are cheap
    /// or reach something new.
    fn run(mut self, runs: RangeInclusive<u32>) -> Outcome {
        let (mut given, mut last_coverage) = (None, 0);
        for run in 0..*runs.end() {
            let is_cheap = run < CHEAP_RUNS && self.cost < CHEAP_CYCLES;
            let gains_coverage =
                run - last_coverage <= RUNS_WITHOUT_COVERAGE && self.cost < MOST_CYCLES;
            // A vector file gives every run the same values.
            if run >= *runs.start() && !is_cheap && !(gains_coverage && given.is_none()) {
                break;
            }
            let discoveries = self.coverage.discoveries;
            let conditions = self.bench.options.conditions(run);
            match self.bench.vectors {
                Some(_) => given = Some(self.run_vectors(given, conditions)),
                None => self.run_random(conditions),
            }
            if self.coverage.discoveries > discoveries {
                last_coverage = run;
            }
            if !self.outcome.passed()
                || self.failed_searches == MOST_FAILED_SEARCHES
                    && self.outcome.runs.len() == self.failed_searches
            {
                break;
            }
        }
        let gaps =
            self.coverage.gaps(self.source, &self.bench.interface, self.bench.function().span);
        self.outcome.conclude(self.excused, gaps);
        self.outcome.warnings.extend(self.unverified.map(|why| {
            let message = format!("--verify-each did not verify every pass: {why}");
            Diagnostic::warning(None, message).render(self.source)
        }));
        self.outcome
    }

    /// Adds a run to the cost and the coverage.
    fn account_for(&mut self, case: &Case, conditions: Conditions, trace: &Trace) {
        let pacing_model = self.fresh_build.as_mut().filter(|_| self.bench.options.runs.is_none());
        let (cycles, weight) = match pacing_model {
            Some(model) => {
                let paced = self.bench.plan(case, conditions).run(model).last_cycle;
                (paced.max(trace.last_traffic / SLOWEST_RTL), model.weight())
            }
            None => (trace.last_cycle, self.device.model().map_or(1, Model::weight)),
        };
        self.cost = self.cost.saturating_add(cycles.saturating_mul(weight));
        self.coverage.add_ports(&trace.record);
    }

    /// All runs share one case, which the first makes. The source starts with few steps. If it needs
    /// more, the circuit's cycles say how many, and the case is made again.
    fn run_vectors(&mut self, earlier: Option<Case<'a>>, conditions: Conditions) -> Case<'a> {
        let is_first = earlier.is_none();
        let mut case =
            earlier.unwrap_or_else(|| self.bench.case(self.reference.as_ref(), conditions).0);
        let mut trace = self.bench.plan(&case, conditions).run(self.device);
        let is_silent = matches!(trace.ending, Ending::Silent);
        let is_met = self.bench.plan(&case, conditions).is_met_by(&trace.record.arrivals);
        let is_livelock = case.is_given() && !is_met && trace.moving.contains(&true);
        if is_first
            && !is_livelock
            && case.source_is_unfinished()
            && let Some(vectors) = &self.bench.vectors
        {
            // A run that was given up says nothing of how long the source needs.
            let cycles =
                if matches!(trace.ending, Ending::Limit { .. }) { 1 } else { trace.last_cycle };
            case = Case::of_vectors(vectors, self.reference.as_ref(), cycles);
            let plan = self.bench.plan(&case, conditions);
            if is_silent && !case.is_given() && !plan.is_met_by(&trace.record.arrivals) {
                trace = plan.run(self.device);
            }
        }
        if let Some(answer) = case.answer.as_ref().filter(|_| is_first) {
            self.coverage.add_source(answer);
            if !answer.is_certain() {
                self.outcome.warn_of_races(self.source, &answer.races, case.is_given());
            }
        }
        self.account_for(&case, conditions, &trace);
        let result = self.judge(&case, conditions, &trace);
        self.record(&case, conditions, &trace, result);
        case
    }

    fn run_random(&mut self, conditions: Conditions) {
        let (case, findings) = self.bench.case(self.reference.as_ref(), conditions);
        self.outcome.set_aside += findings.set_aside;
        self.cost = self.cost.saturating_add(findings.effort / STEPS_PER_CYCLE);
        self.outcome.warn_of_races(self.source, &findings.races, false);
        if let Some(stop) = &case.due().stop {
            let problem = Problem::new(
                self.source,
                no_usable_input(stop),
                Explanation::default(),
                conditions,
            );
            self.excused.get_or_insert(problem);
            self.failed_searches += usize::from(matches!(stop, Stop::Unfinished(_)));
            return self.outcome.runs.push(RunSummary::without_inputs(conditions));
        }
        self.coverage.add_source(case.due());
        let trace = self.bench.plan(&case, conditions).run(self.device);
        self.account_for(&case, conditions, &trace);
        match self.judge(&case, conditions, &trace) {
            Err(failure) if self.is_excused(&failure, &case) => {
                self.outcome.set_aside += 1;
                self.outcome.runs.push(RunSummary::of(conditions, Status::SetAside, &trace, 0));
                if self.excused.is_none() {
                    self.excused = Some(self.explain(failure, &case, conditions, &trace));
                }
            }
            result => self.record(&case, conditions, &trace, result),
        }
    }

    /// Whether the source as written may fail in the same way, so that the inputs are set aside.
    fn is_excused(&self, failure: &Failure, case: &Case) -> bool {
        let is_out_of_range = |reference: &Reference| {
            reference.strays_out_of_range(&case.stimulus, random::budget(reference))
        };
        failure.is_excusable
            || failure.kind == Kind::OutOfRange
                && self.reference.as_ref().is_some_and(is_out_of_range)
    }

    fn judge(
        &mut self,
        case: &Case,
        conditions: Conditions,
        trace: &Trace,
    ) -> Result<usize, Failure> {
        case.failure.clone().map_or(Ok(()), Err)?;
        let (bench, plan) = (self.bench, self.bench.plan(case, conditions));
        let fresh_build_drains = case.has_no_lower_bound()
            && self.fresh_build.as_mut().is_some_and(|model| drains(&plan, model));
        let judge = |tolerance| {
            let comparison = Comparison {
                function: bench.function(),
                plan: &plan,
                trace,
                due: case.due(),
                is_given: case.is_given(),
                is_native: bench.judge.is_some(),
                is_kernel: bench.is_kernel(),
                is_raised: bench.circuit.is_raised,
                fresh_build_drains,
                tolerance,
                structs: &bench.structs,
            };
            comparison.judge_case(case.answer.as_ref(), self.device.model())
        };
        let mut result = judge(bench.tolerance);
        let source = self.reference.as_ref().filter(|_| bench.measures_tolerance);
        let mut wider = source.into_iter().flat_map(|source| {
            bench.tolerance.widenings(
                source,
                (&bench.interface, &bench.structs),
                &case.stimulus,
                case.most_tokens,
            )
        });
        while let Err(failure) = &mut result
            && matches!(failure.kind, Kind::WrongToken | Kind::WrongMemory)
            && let Some(tolerance) = wider.next()
        {
            let Some(tolerance) = tolerance else {
                failure.is_excusable = true;
                failure.diagnostic.help = Some(UNSTABLE.into());
                break;
            };
            self.outcome.note_tolerance(tolerance.0);
            result = judge(tolerance);
        }
        if let Err(failure) = &mut result
            && failure.kind == Kind::MissingToken
            && plan.waits_for_valid(self.device)
        {
            failure.diagnostic.help = Some(LATE_READY.into());
        }
        result
    }

    fn explain(
        &self,
        mut failure: Failure,
        case: &Case,
        conditions: Conditions,
        trace: &Trace,
    ) -> Problem {
        let (plan, model) = (self.bench.plan(case, conditions), self.device.model());
        let explanation =
            explanation::explain(self.bench.circuit, &plan, trace, model, &mut failure);
        Problem::new(self.source, failure, explanation, conditions)
    }

    fn record(
        &mut self,
        case: &Case,
        conditions: Conditions,
        trace: &Trace,
        result: Result<usize, Failure>,
    ) {
        let result = self.with_wrong_pass(result, case);
        if result.is_err() || self.outcome.first_judged_run().is_none() {
            self.show(case, trace);
        }
        let summary = match result {
            Ok(compared) => RunSummary::of(conditions, Status::Passed, trace, compared),
            Err(failure) => {
                self.outcome.problem = Some(self.explain(failure, case, conditions, trace));
                RunSummary::of(conditions, Status::Failed, trace, 0)
            }
        };
        self.outcome.runs.push(summary);
    }

    /// Looks for a pass that changed the result, if the model failed or the options ask for it.
    fn with_wrong_pass(
        &mut self,
        result: Result<usize, Failure>,
        case: &Case,
    ) -> Result<usize, Failure> {
        let looks = match &result {
            Ok(_) => self.bench.options.verify_each,
            Err(failure) => failure.kind != Kind::RtlMismatch && self.device.model().is_some(),
        };
        if !looks || case.failure.is_some() {
            return result;
        }
        let finding = match &self.reference {
            Some(source) => wrong_pass::find(
                self.bench.circuit,
                &self.bench.structs,
                source,
                &case.stimulus,
                case.most_tokens,
            ),
            None => Finding::Unknown("only Verilator can run an outside module"),
        };
        match finding {
            Finding::Right => result,
            Finding::Wrong(pass) => {
                Err(wrong_pass::blame(pass, result.err(), self.bench.function().span))
            }
            Finding::Unknown(why) => {
                self.unverified = self.unverified.or(result.is_ok().then_some(why));
                result
            }
        }
    }

    /// Makes this run's results those of the outcome.
    fn show(&mut self, case: &Case, trace: &Trace) {
        let (interface, tokens) = (&self.bench.interface, &trace.record.tokens);
        self.outcome.outputs = notation::channels(interface.outputs(), &tokens.channels);
        self.outcome.memories = notation::changed_memories(interface, &case.stimulus, tokens);
        self.outcome.is_given = case.is_given();
        let outputs = interface.outputs().zip(&tokens.channels);
        let cut_off =
            outputs.filter(|(_, tokens)| !case.is_given() && tokens.len() == case.most_tokens);
        self.outcome.endless = cut_off.map(|(port, _)| port.name.clone()).collect();
    }
}

fn no_usable_input(stop: &Stop) -> Failure {
    let (span, why) = match stop {
        Stop::OutOfRange(fault) | Stop::Assertion(fault) | Stop::Starved(fault) => {
            (fault.span, fault.message.as_str())
        }
        Stop::Unfinished(span) => (Some(*span), "it was still running here"),
    };
    let message = format!(
        "no token was compared: the source finished on none of the random inputs; on the last, {why}"
    );
    let help = "give inputs of your own with --vectors";
    Failure::new(Kind::NothingCompared, Diagnostic::error(span, message).with_help(help))
}
