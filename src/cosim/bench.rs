//! All the runs of one circuit.

use super::case::{Case, FIRST_STEPS};
use super::coverage::Coverage;
use super::device::Device;
use super::explanation::{self, Explanation};
use super::notation;
use super::options::{Conditions, FULL_ROUND, RunOptions};
use super::outcome::{Outcome, Problem, RunSummary, Status};
use super::run::{Ending, Plan, Trace};
use super::stimulus::{OUTPUT_TOKENS, Search};
use super::vectors::{self, Vectors};
use super::verdict::{Comparison, Failure, Kind};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Error;
use crate::base::limits::SIMULATED_WORDS;
use crate::compile::Circuit;
use crate::frontend::Program;
use crate::graph::Body;
use crate::interface::Interface;
use crate::model::{Model, Pin};
use crate::reference::{Reference, Stop};

/// The silence that ends a restless circuit's run, and the same where stores may still follow.
const PATIENCE: u64 = 2048;
const PATIENCE_FOR_STORES: u64 = 200_000;

pub struct Bench<'c> {
    pub circuit: &'c Circuit,
    pub interface: Interface,
    options: RunOptions,
    program: Program,
    vectors: Option<Vectors>,
}

/// What the runs have come to so far.
struct Tally {
    outcome: Outcome,
    coverage: Coverage,
    /// The first run that was set aside, to report if no run passes.
    excused: Option<Problem>,
}

impl<'c> Bench<'c> {
    /// Fails on wrong options or vectors, or if there would be nothing to compare with.
    pub fn new(circuit: &'c Circuit, options: &RunOptions) -> Result<Self, Error> {
        options.validate()?;
        let function = &circuit.design.functions[circuit.top];
        let interface = Interface::of(function);
        let refuse = |error| Error::refused(&circuit.source, &[error]);
        if interface.memories.iter().map(|memory| memory.ty.words()).fold(0, u64::saturating_add)
            > SIMULATED_WORDS
        {
            let message = format!(
                "the memref arguments are too large to simulate: the limit is {SIMULATED_WORDS} words of 64 bits in all"
            );
            return Err(refuse(Diagnostic::error(function.span, message)));
        }
        let read = |source| {
            vectors::read(source, &interface).map_err(|error| Error::refused(source, &[error]))
        };
        let vectors = options.vectors.as_ref().map(read).transpose()?;
        let program = circuit.as_read();
        if vectors.as_ref().is_none_or(|vectors| vectors.outputs.is_none()) {
            Reference::new(&program, circuit.top).map_err(refuse)?;
        }
        let options = RunOptions { vectors: None, ..options.clone() };
        Ok(Self { circuit, interface, options, program, vectors })
    }

    pub fn model(&self) -> Result<Model<'c>, Error> {
        let Circuit { design, top, source, .. } = self.circuit;
        Model::new(design, *top, &self.interface).map_err(|error| Error::refused(source, &[error]))
    }

    /// The runs to do on the model alone when the options name no number.
    pub fn runs_for_model(&self) -> u32 {
        if self.vectors.is_some() { 1 } else { FULL_ROUND }
    }

    /// Runs until one fails. `default_runs` counts when the options name no number.
    pub fn run(&self, device: &mut dyn Device, default_runs: u32) -> Outcome {
        let reference = Reference::new(&self.program, self.circuit.top).ok();
        let outcome = Outcome::new(self.circuit, self.vectors.is_none());
        let mut tally = Tally { outcome, coverage: Coverage::default(), excused: None };
        let mut fixed = self
            .vectors
            .as_ref()
            .map(|vectors| Case::of_vectors(vectors, reference.as_ref(), FIRST_STEPS));
        for run in 0..self.options.runs.unwrap_or(default_runs) {
            let conditions = self.options.conditions(run);
            match (&mut fixed, &reference) {
                (Some(case), reference) => {
                    self.run_vectors(case, reference.as_ref(), conditions, device, &mut tally)
                }
                (None, Some(reference)) => {
                    self.run_random(reference, conditions, device, &mut tally)
                }
                (None, None) => unreachable!("`new` refuses this"),
            }
            if !tally.outcome.passed() {
                break;
            }
        }
        let Tally { mut outcome, coverage, excused } = tally;
        outcome.conclude(excused, coverage.gaps(&self.circuit.source));
        outcome
    }

    /// Repeats one run, and shows each settled cycle to `observer`.
    pub fn replay(
        &self,
        conditions: Conditions,
        device: &mut dyn Device,
        observer: impl FnMut(u64, &dyn Device, &[Pin]),
    ) -> Trace {
        let reference = Reference::new(&self.program, self.circuit.top).ok();
        let case = match (&self.vectors, &reference) {
            (Some(vectors), reference) => {
                Case::of_vectors(vectors, reference.as_ref(), FIRST_STEPS)
            }
            (None, Some(reference)) => {
                let draw = Search::new(reference, &self.interface, conditions.seed).find();
                Case::drawn(draw.stimulus, draw.answer, OUTPUT_TOKENS)
            }
            (None, None) => unreachable!("`new` refuses this"),
        };
        self.plan(&case, conditions).observe(device, observer)
    }

    fn run_vectors(
        &self,
        case: &mut Case,
        reference: Option<&Reference>,
        conditions: Conditions,
        device: &mut dyn Device,
        tally: &mut Tally,
    ) {
        let mut trace = self.plan(case, conditions).run(device);
        let is_unfinished = |case: &Case| matches!(case.due().stop, Some(Stop::Unfinished(_)));
        if let (Some(reference), Some(vectors), Ending::Repeats(1) | Ending::Silent) =
            (reference, &self.vectors, &trace.ending)
            && is_unfinished(case)
        {
            // The circuit has finished, which bounds the work that the source can need.
            let steps =
                reference.size().saturating_mul(4 * trace.last_cycle).saturating_add(FIRST_STEPS);
            *case = Case::of_vectors(vectors, Some(reference), steps);
            trace = self.plan(case, conditions).run(device);
        }
        if let Some(answer) = case.answer.as_ref().filter(|_| tally.outcome.runs.is_empty()) {
            tally.coverage.add(answer);
            if !answer.is_certain() {
                tally.outcome.warn_of_races(&self.circuit.source, &answer.races, case.is_given());
            }
        }
        let result = self.judge(case, conditions, &trace, device);
        self.record(case, conditions, &trace, result.map_err(|(problem, _)| problem), tally);
    }

    fn run_random(
        &self,
        reference: &Reference,
        conditions: Conditions,
        device: &mut dyn Device,
        tally: &mut Tally,
    ) {
        let mut search = Search::new(reference, &self.interface, conditions.seed);
        let draw = search.find();
        tally.outcome.set_aside += search.set_aside;
        tally.outcome.warn_of_races(&self.circuit.source, &search.races, false);
        if let Some(stop) = &draw.answer.stop {
            let failure = Failure::new(Kind::NothingCompared, no_usable_input(stop));
            tally.excused.get_or_insert(Problem::new(
                &self.circuit.source,
                failure,
                Explanation::default(),
                conditions,
            ));
            tally.outcome.runs.push(RunSummary {
                conditions,
                status: Status::SetAside,
                cycles: 0,
                compared: 0,
                last_cycle: 0,
            });
            return;
        }
        tally.coverage.add(&draw.answer);
        let case = Case::drawn(draw.stimulus, draw.answer, OUTPUT_TOKENS);
        let trace = self.plan(&case, conditions).run(device);
        match self.judge(&case, conditions, &trace, device) {
            Err((problem, is_excusable))
                if is_excusable
                    || problem.kind == Kind::OutOfRange
                        && reference.strays_out_of_range(&case.stimulus, search.budget()) =>
            {
                tally.outcome.set_aside += 1;
                tally.outcome.runs.push(RunSummary::of(conditions, Status::SetAside, &trace, 0));
                tally.excused.get_or_insert(problem);
            }
            result => self.record(
                &case,
                conditions,
                &trace,
                result.map_err(|(problem, _)| problem),
                tally,
            ),
        }
    }

    fn plan<'a>(&'a self, case: &'a Case, conditions: Conditions) -> Plan<'a> {
        let (wanted, room) = case.wanted_and_room();
        let stores_may_follow = !self.is_kernel()
            && self.interface.memories.iter().any(|memory| !memory.stores.is_empty());
        let patience = match (stores_may_follow, &case.due().stop) {
            (_, Some(Stop::Unfinished(_))) => u64::MAX,
            (true, _) => PATIENCE_FOR_STORES,
            (false, _) => PATIENCE,
        };
        let max_cycles = self.options.max_cycles;
        Plan {
            interface: &self.interface,
            stimulus: &case.stimulus,
            conditions,
            max_cycles,
            wanted,
            room,
            patience,
        }
    }

    fn is_kernel(&self) -> bool {
        matches!(self.program.design.functions[self.circuit.top].body, Body::Kernel)
    }

    /// How much was compared; or the problem, and whether the source itself may have it.
    fn judge(
        &self,
        case: &Case,
        conditions: Conditions,
        trace: &Trace,
        device: &dyn Device,
    ) -> Result<usize, (Problem, bool)> {
        let plan = self.plan(case, conditions);
        let function = &self.program.design.functions[self.circuit.top];
        let comparison = Comparison {
            function,
            plan: &plan,
            trace,
            due: case.due(),
            is_given: case.is_given(),
            is_kernel: self.is_kernel(),
        };
        let mut failure = match comparison.judge_case(case.answer.as_ref(), device.model()) {
            Ok(compared) => return Ok(compared),
            Err(failure) => failure,
        };
        let explanation =
            explanation::explain(self.circuit, &plan, trace, device.model(), &mut failure);
        let is_excusable = failure.is_excusable;
        Err((Problem::new(&self.circuit.source, failure, explanation, conditions), is_excusable))
    }

    fn record(
        &self,
        case: &Case,
        conditions: Conditions,
        trace: &Trace,
        result: Result<usize, Problem>,
        tally: &mut Tally,
    ) {
        let outcome = &mut tally.outcome;
        if outcome.runs.iter().all(|run| run.status == Status::SetAside) || result.is_err() {
            let tokens = &trace.record.tokens;
            outcome.outputs = notation::channels(self.interface.outputs(), &tokens.channels);
            outcome.memories = notation::changed_memories(&self.interface, &case.stimulus, tokens);
            outcome.is_given = case.is_given();
            outcome.endless = (self.interface.outputs().zip(&tokens.channels))
                .filter(|(_, tokens)| !case.is_given() && tokens.len() == case.most_tokens)
                .map(|(port, _)| port.name.clone())
                .collect();
        }
        let status = if result.is_ok() { Status::Passed } else { Status::Failed };
        outcome.runs.push(RunSummary::of(
            conditions,
            status,
            trace,
            *result.as_ref().unwrap_or(&0),
        ));
        outcome.problem = result.err();
    }
}

fn no_usable_input(stop: &Stop) -> Diagnostic {
    let (span, why) = match stop {
        Stop::OutOfRange(fault) => (fault.span, fault.message.as_str()),
        Stop::Unfinished(span) => (Some(*span), "it was still running here"),
    };
    let message = format!(
        "the source finished on none of the random inputs, so no token was compared; on the last, {why}"
    );
    Diagnostic::error(span, message).with_help("give inputs of your own with --vectors")
}
