//! The natively compiled source as the judge of a circuit that was made of C or C++.

mod agreement;
mod ports;
mod replay;

use super::diagnosis::tolerance::{LargeStructs, Tolerance};
use super::failure::{Failure, Kind};
use super::options::RunOptions;
use super::stimulus::random::Ruling;
use super::stimulus::vectors::Vectors;
use crate::base::bits::Bits;
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Severity, Source, Span, excerpt};
use crate::base::error::Error;
use crate::base::stream::Stream;
use crate::base::types::Type;
use crate::clang::native::{Call, Ending, Native, Run, Undefined};
use crate::compile::Circuit;
use crate::frontend;
use crate::graph::Carries;
use crate::interface::Interface;
use crate::reference::{Budget, Reference, Stop, Tokens};
use ports::{Port, Ports, StreamPort};

/// What the source may spend on a bench's calls, for each cycle that a run may take.
const STEPS_PER_CYCLE: u64 = 30;

pub struct Judge<'c> {
    source: &'c Source,
    top: Span,
    interface: Interface,
    ports: Ports,
    native: Native,
    is_main: bool,
    seconds: u32,
}

/// The calls that the source itself makes, with what is due on them.
pub struct Calls {
    pub vectors: Vectors,
    /// Why they cannot judge a circuit. The vectors then hold no call.
    pub failure: Option<Failure>,
    pub warnings: Vec<Diagnostic>,
}

impl<'c> Judge<'c> {
    /// Nothing unless the circuit was made of C or C++, with ports that calls can be given to.
    pub fn new(
        circuit: &'c Circuit,
        interface: &Interface,
        streams: &[Stream],
        options: &RunOptions,
    ) -> Result<Option<Self>, Error> {
        let source = &circuit.source;
        let Some(translation) = source.translation() else { return Ok(None) };
        let ports = frontend::signature(source).and_then(|own| Ports::of(&own, interface, streams));
        let Some(ports) = ports else { return Ok(None) };
        let is_main = translation.top == "main";
        let bench = (!options.random && !is_main).then_some(&options.bench[..]);
        let native = Native::build(translation, &ports.slots(), bench, options.native_seconds)?;
        let (top, interface) = (circuit.design.functions[circuit.top].span, interface.clone());
        Ok(Some(Self {
            source,
            top,
            interface,
            ports,
            native,
            is_main,
            seconds: options.native_seconds,
        }))
    }

    /// Whether the source makes calls of its own, as a bench or as the whole program.
    pub fn has_calls(&self) -> bool {
        self.is_main || self.native.has_bench
    }

    pub fn calls(
        &self,
        reference: &Reference,
        tolerance: Tolerance,
        max_cycles: u64,
    ) -> Result<Calls, Error> {
        let bench = (!self.is_main).then(|| self.native.run_bench()).transpose()?;
        let stimulus =
            bench.as_ref().map_or_else(|| self.idle(1), |run| self.ports.stimulus(&run.calls));
        let finals = vec![None; self.interface.memories.len()];
        let vectors = |stimulus| Vectors {
            stimulus,
            outputs: None,
            finals: finals.clone(),
            interludes: Vec::new(),
        };
        let failed = |failure| {
            Ok(Calls {
                vectors: vectors(self.idle(0)),
                failure: Some(failure),
                warnings: Vec::new(),
            })
        };
        if let Some(run) = bench.as_ref().filter(|run| run.calls.is_empty()) {
            return failed(self.ending_failure(run).unwrap_or_else(|| self.no_calls(run)));
        }
        let steps = max_cycles.saturating_mul(STEPS_PER_CYCLE);
        let answer = reference.run(&stimulus, Budget { steps, tokens: usize::MAX });
        // clang may drop an endless loop that has no effect, and mark the way to it as undefined.
        if let Some(Stop::Assertion(_)) = answer.stop
            && let run @ Run { ending: Ending::TimeOut, .. } =
                self.native.follow(self.ports.script(&stimulus))?
            && let Some(failure) = self.ending_failure(&run)
        {
            return failed(failure);
        }
        // The source's own fault has a line, and explains whatever the native program did.
        if answer.stop.as_ref().is_some_and(|stop| !matches!(stop, Stop::Unfinished(_))) {
            return Ok(Calls { vectors: vectors(stimulus), failure: None, warnings: Vec::new() });
        }
        if let Some(failure) = bench.as_ref().and_then(|run| self.ending_failure(run)) {
            return failed(failure);
        }
        let alone = self.native.follow(self.ports.script(&stimulus))?;
        if let Some(Run { calls, .. }) = &bench
            && let Some(call) = replay::first_difference(&self.ports, calls, &alone.calls)
        {
            let diagnostic = replay::explain(&self.ports, &calls[..=call], self.top);
            return failed(Failure::new(Kind::Unreplayable, diagnostic));
        }
        if let Some(failure) = self.ending_failure(&alone) {
            return failed(failure);
        }
        let mut due = self.ports.results(&stimulus, &alone.calls);
        if answer.stop.is_none()
            && !agreement::reconcile(
                &mut due,
                &answer.tokens,
                (&self.interface, &self.ports),
                tolerance,
            )
            && let Some((_, undefined)) = self.first_undefined(&alone.calls)
        {
            let help = "the circuit and the native program differ, as they then may";
            return failed(Failure::new(Kind::Undefined, undefined.with_help(help)));
        }
        let Tokens { channels, memories, interludes } = due;
        let finals = memories.into_iter().map(Some).collect();
        let vectors = Vectors { stimulus, outputs: Some(channels), finals, interludes };
        let mut warnings = bench.map(|run| warnings(&run)).unwrap_or_default();
        // An index may leave its array and stay in its struct, where no memory notices it.
        let undefined = self.first_undefined(&alone.calls);
        warnings
            .extend(undefined.map(|(_, own)| Diagnostic { severity: Severity::Warning, ..own }));
        Ok(Calls { vectors, failure: None, warnings })
    }

    /// Runs the native program on random inputs, on which the reference gives `source`. Only undefined
    /// behaviour or a NaN excuses a difference between the two.
    pub fn rule(&self, stimulus: &Tokens, source: &Tokens, tolerance: Tolerance) -> Ruling {
        let run = match self.native.follow(self.ports.script(stimulus)) {
            Ok(run) => run,
            Err(error) => {
                let message = error.to_string().replacen("error: ", "", 1);
                return Ruling::Failed(Failure::new(
                    Kind::NativeCrash,
                    Diagnostic::error(None, message),
                ));
            }
        };
        let ruling = match self.ending_failure(&run) {
            Some(failure) => Ruling::Failed(failure),
            None => {
                let mut due = self.ports.results(stimulus, &run.calls);
                if agreement::reconcile(&mut due, source, (&self.interface, &self.ports), tolerance)
                {
                    return Ruling::Due(due);
                }
                Ruling::Due(due)
            }
        };
        let open =
            self.first_undefined(&run.calls).or_else(|| self.first_nan(stimulus, &run.calls));
        open.map_or(ruling, |(call, why)| Ruling::Open { call, why })
    }

    /// So many calls with zero for every argument and element.
    fn idle(&self, calls: usize) -> Tokens {
        let (inputs, memories) = (self.interface.inputs(), self.interface.memories.iter());
        let zeros = |ty: &Type, count: usize| vec![Bits::zero(ty.width()); count];
        Tokens {
            channels: inputs.map(|port| zeros(&port.ty, calls)).collect(),
            memories: memories.map(|own| zeros(&own.ty.element, own.ty.size() as usize)).collect(),
            ..Tokens::default()
        }
    }

    fn first_undefined(&self, calls: &[Call]) -> Option<(usize, Diagnostic)> {
        let mut all = calls.iter().enumerate();
        let (call, Undefined { what, file, line, column }) =
            all.find_map(|(number, call)| Some((number, call.undefined.as_ref()?)))?;
        let span = self.source.span_at(file, *line, *column).unwrap_or(self.top);
        let message = format!("in call {call} {what}, which the language leaves undefined");
        Some((call, Diagnostic::error(span, message)))
    }

    /// A NaN's sign and payload are the host's own, and can reach other values through its bits.
    fn first_nan(&self, stimulus: &Tokens, calls: &[Call]) -> Option<(usize, Diagnostic)> {
        let mut memories = self.interface.memories.iter().zip(&stimulus.memories);
        let is_stored = memories.any(|(port, words)| {
            words.iter().any(|word| agreement::has_nan(word, &port.ty.element))
        });
        let is_passed = |call: usize| {
            let mut inputs = self.interface.inputs().zip(&stimulus.channels);
            let mut of_streams = self.ports.passed(&calls[call]).filter_map(|(port, tokens)| {
                let StreamPort::Input(input) = port else { return None };
                Some((self.interface.inputs().nth(input)?, tokens))
            });
            inputs.any(|(port, tokens)| {
                port.carries == Carries::Calls && agreement::has_nan(&tokens[call], &port.ty)
            }) || of_streams
                .any(|(port, all)| all.iter().any(|token| agreement::has_nan(token, &port.ty)))
        };
        let call = (0..calls.len()).find(|&at| is_stored || calls[at].made_nan || is_passed(at))?;
        Some((call, Diagnostic::error(self.top, "the results may depend on the bits of a NaN")))
    }

    fn ending_failure(&self, run: &Run) -> Option<Failure> {
        let is_inside = run.calls.last().is_some_and(|call| call.after.is_none());
        let (kind, what, help) = match &run.ending {
            Ending::Crash(cause) => (Kind::NativeCrash, format!("crashed with {cause}"), None),
            Ending::Exit(status) if is_inside => {
                (Kind::NativeCrash, format!("exited with status {status}"), None)
            }
            Ending::Exit(_) | Ending::Full => return None,
            Ending::TimeOut => {
                let what = format!("timed out after {}", count(self.seconds as usize, "second"));
                (Kind::NativeTimeout, what, Some("--native-seconds gives it longer".into()))
            }
        };
        let when = match is_inside {
            true => format!("in call {} of the top", run.calls.len() - 1),
            false => format!("outside the top, after {}", count(run.calls.len(), "call")),
        };
        let message = format!("the native program {what}, {when}");
        let mut diagnostic = Diagnostic::error(is_inside.then_some(self.top), message);
        let undefined = run.calls.last().and_then(|call| call.undefined.as_ref());
        if let Some(Undefined { what, file, line, column }) = undefined.filter(|_| is_inside) {
            let span = self.source.span_at(file, *line, *column);
            diagnostic.labels.extend(span.map(|span| (span, format!("here {what}"))));
        }
        Some(Failure::new(kind, Diagnostic { help: help.or(last_words(run)), ..diagnostic }))
    }

    fn no_calls(&self, run: &Run) -> Failure {
        let status = if let Ending::Exit(status) = run.ending { status } else { 0 };
        let message = format!("`main` ended with status {status}, and never called the top");
        let help = last_words(run).unwrap_or("--random draws inputs in its place".into());
        Failure::new(Kind::NothingCompared, Diagnostic::error(self.top, message).with_help(help))
    }
}

/// Nothing unless the circuit was made of C or C++.
pub fn large_structs(
    circuit: &Circuit,
    interface: &Interface,
    streams: &[Stream],
) -> Option<LargeStructs> {
    circuit.source.translation()?;
    let ports = Ports::of(&frontend::signature(&circuit.source)?, interface, streams)?;
    let memories = ports.params.into_iter().filter_map(|param| {
        let Port::Memory { position, .. } = param.port else { return None };
        param.layout.is_of_large_struct().then_some((position, param.layout))
    });
    Some(LargeStructs(memories.collect()))
}

fn last_words(run: &Run) -> Option<String> {
    let printable = |line: &String| format!("\n    {:.300}", line.replace(char::is_control, " "));
    let lines = String::from_iter(run.log.iter().map(printable));
    (!lines.is_empty()).then(|| format!("its last words were:{lines}"))
}

fn warnings(bench: &Run) -> Vec<Diagnostic> {
    let ending = match bench.ending {
        Ending::Exit(0) | Ending::Crash(_) | Ending::TimeOut => None,
        Ending::Exit(status) => Some(format!("natively, `main` ends with status {status}")),
        Ending::Full => {
            Some(format!("the bench was stopped after {}", count(bench.calls.len(), "call")))
        }
    };
    let global = bench.calls.iter().find_map(|call| call.changed_global.as_ref()).map(|name| {
        format!("the bench changes the global `{}`, but the circuit has its own", excerpt(name))
    });
    ending.into_iter().chain(global).map(|message| Diagnostic::warning(None, message)).collect()
}
