//! A circuit with its source and its vectors, ready to be run.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use super::diagnosis::tolerance::{self, LargeStructs, Tolerance};
use super::failure::Failure;
use super::native::{self, Judge};
use super::options::{Conditions, FULL_ROUND, RunOptions};
use super::running::device::Device;
use super::running::run::{Plan, Trace};
use super::stimulus::case::Case;
use super::stimulus::limits::Limits;
use super::stimulus::random::{self, Findings, OUTPUT_TOKENS};
use super::stimulus::vectors::{self, Vectors};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Error;
use crate::base::limits::SIMULATED_WORDS;
use crate::base::memory::MemoryKind;
use crate::compile::Circuit;
use crate::frontend::Program;
use crate::graph::{Body, Function};
use crate::interface::Interface;
use crate::model::{Model, Pin};
use crate::reference::{Reference, Stop};

/// The silent cycles that end the run of a circuit whose state keeps changing, and the same where
/// stores may still follow.
const IDLE_TIMEOUT: u64 = 2048;
const STORE_TIMEOUT: u64 = 200_000;
/// The silence after which a device with no view inside is taken to have stopped: at least so many
/// cycles, and so many for each step that the source takes.
const OUTPUT_TIMEOUT: u64 = 1_000_000;
const OUTPUT_TIMEOUT_PER_STEP: u64 = 16;

pub struct Bench<'c> {
    pub circuit: &'c Circuit,
    pub interface: Interface,
    pub(super) options: RunOptions,
    program: Program,
    /// `program` after `order-calls`, which says what is due where the calls of `program` race.
    with_calls_in_order: Option<Program>,
    /// From a file, or the calls that the native program makes.
    pub(super) vectors: Option<Vectors>,
    pub(super) judge: Option<Judge<'c>>,
    /// Why the native program's calls cannot judge the circuit.
    failure: Option<Failure>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) tolerance: Tolerance,
    pub(super) structs: LargeStructs,
    /// Whether a run may widen `tolerance` by what regrouping a sum does on its inputs.
    pub(super) measures_tolerance: bool,
    /// Found when the first random inputs are drawn.
    limits: OnceCell<Limits>,
}

impl<'c> Bench<'c> {
    /// Fails on wrong options or vectors, or if there would be nothing to compare with.
    pub fn new(circuit: &'c Circuit, options: &RunOptions) -> Result<Self, Error> {
        options.validate()?;
        let function = &circuit.design.functions[circuit.top];
        let interface = circuit.interface();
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
        let mut vectors = options.vectors.as_ref().map(read).transpose()?;
        let program = circuit.as_read();
        let judge = match vectors {
            None => Judge::new(circuit, &interface, &program.kernels.streams, options)?,
            Some(_) => None,
        };
        let is_given = vectors.as_ref().is_some_and(|vectors| vectors.outputs.is_some());
        if !is_given {
            Reference::new(&program, circuit.top).map_err(refuse)?;
        }
        let tolerance = options
            .tolerance
            .map_or_else(|| Tolerance::of(&program, is_given || judge.is_some()), Tolerance);
        let structs = tolerance
            .share()
            .and_then(|_| native::large_structs(circuit, &interface, &program.kernels.streams));
        let (mut failure, mut warnings) = (None, Vec::new());
        if let Some(judge) = judge.as_ref().filter(|judge| judge.has_calls()) {
            let reference = Reference::new(&program, circuit.top).map_err(refuse)?;
            let calls = judge.calls(&reference, tolerance, options.max_cycles)?;
            (vectors, failure, warnings) = (Some(calls.vectors), calls.failure, calls.warnings);
        }
        let measures_tolerance = options.tolerance.is_none() && tolerance::may_regroup(&program);
        let options = RunOptions { vectors: None, ..options.clone() };
        Ok(Self {
            circuit,
            interface,
            options,
            with_calls_in_order: circuit.with_calls_in_order(&program),
            program,
            vectors,
            judge,
            failure,
            warnings,
            tolerance,
            structs: structs.unwrap_or_default(),
            measures_tolerance,
            limits: OnceCell::new(),
        })
    }

    pub fn model(&self) -> Result<Model<'c>, Error> {
        let Circuit { design, top, source, .. } = self.circuit;
        Model::new(design, *top, &self.interface).map_err(|error| Error::refused(source, &[error]))
    }

    /// The runs to do on the model alone when the options name no number.
    pub fn runs_for_model(&self) -> RangeInclusive<u32> {
        if self.vectors.is_some() { 1..=1 } else { FULL_ROUND..=FULL_ROUND }
    }

    /// Repeats one run, and shows each settled cycle to `observer`.
    pub fn replay(
        &self,
        conditions: Conditions,
        device: &mut dyn Device,
        observer: impl FnMut(u64, &dyn Device, &[Pin]),
    ) -> Trace {
        let (case, _) = self.case(self.reference().as_ref(), conditions);
        self.plan(&case, conditions).observe(device, observer)
    }

    /// Absent if the design has an outside module; then the vector file lists the outputs.
    pub(super) fn reference(&self) -> Option<Reference<'_>> {
        let reference = Reference::new(&self.program, self.circuit.top).ok()?;
        Some(reference.settling_races_by(self.with_calls_in_order.as_ref()))
    }

    /// The inputs of a run, and what it took to draw them.
    pub(super) fn case(
        &self,
        reference: Option<&Reference>,
        conditions: Conditions,
    ) -> (Case<'_>, Findings) {
        let Some(vectors) = &self.vectors else {
            let reference = reference.expect("`new` refuses a run with nothing to compare");
            let (interface, max_cycles) = (&self.interface, self.options.max_cycles);
            let limits = self.limits.get_or_init(|| {
                Limits::find(reference, interface, random::budget(reference), max_cycles)
            });
            let rule = self.judge.as_ref().map(|judge| {
                move |stimulus: &_, source: &_| judge.rule(stimulus, source, self.tolerance)
            });
            let rule = rule.as_ref().map(|rule| rule as random::Rule);
            let (draw, findings) =
                random::search(reference, interface, limits, conditions.seed, max_cycles, rule);
            // A kernel's outputs end, however long its streams are.
            let lengths = draw.answer.tokens.channels.iter().map(|tokens| tokens.len() + 1);
            let most = lengths.filter(|_| self.is_kernel()).fold(OUTPUT_TOKENS, usize::max);
            return (Case::drawn(draw, most), findings);
        };
        let mut case = Case::of_vectors(vectors, reference, 0);
        case.failure.clone_from(&self.failure);
        (case, Findings::default())
    }

    pub(super) fn plan<'a>(&'a self, case: &'a Case, conditions: Conditions) -> Plan<'a> {
        let (wanted, room) = case.wanted_and_room();
        let stores_may_follow = !self.is_kernel()
            && self.interface.memories.iter().any(|memory| {
                !memory.stores.is_empty()
                    || !memory.rams.is_empty()
                    || memory.interface.kind == MemoryKind::Axi
            });
        let is_unfinished = matches!(case.due().stop, Some(Stop::Unfinished(_)));
        let idle_timeout = if is_unfinished { OUTPUT_TIMEOUT } else { IDLE_TIMEOUT };
        // Waiting for a surplus store is slow, so only the runs without stalls do.
        let stores = case.most_stores().filter(|_| conditions.stall > 0 || conditions.pauses);
        let max_cycles = self.options.max_cycles;
        Plan {
            interface: &self.interface,
            stimulus: &case.stimulus,
            conditions,
            max_cycles,
            wanted,
            room,
            idle_timeout,
            store_timeout: if stores_may_follow { STORE_TIMEOUT } else { 0 },
            stores,
            output_timeout: OUTPUT_TIMEOUT.max(case.steps.saturating_mul(OUTPUT_TIMEOUT_PER_STEP)),
        }
    }

    /// The top function as written.
    pub(super) fn function(&self) -> &Function {
        &self.program.design.functions[self.circuit.top]
    }

    pub(super) fn is_kernel(&self) -> bool {
        matches!(self.function().body, Body::Kernel)
    }
}
