//! Compares what came out of a run with what was due.

use rustc_hash::FxHashMap;

use super::inside::Inside;
use super::tolerance::{LargeStructs, Tolerance};
use super::waits::Cause;
use crate::base::bits::Bits;
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::cosim::failure::{Failure, Kind};
use crate::cosim::notation::spelled_words;
use crate::cosim::running::device::Fault;
use crate::cosim::running::run::{Ending, Plan, Trace};
use crate::graph::{Function, Op};
use crate::interface::ChannelPort;
use crate::model::Model;
use crate::reference::{Answer, Certainty, Stop};

/// One finished run, and what it is held against.
pub struct Comparison<'a> {
    pub function: &'a Function,
    pub plan: &'a Plan<'a>,
    pub trace: &'a Trace,
    pub due: &'a Answer,
    /// Whether `due` comes from a vector file or the native program, and not from the reference.
    pub is_given: bool,
    /// Whether that is the native program.
    pub is_native: bool,
    pub is_kernel: bool,
    pub is_raised: bool,
    /// Whether given RTL owes all of `due`, because a fresh build [drains](super::drain::drains)
    /// on the same inputs.
    pub fresh_build_drains: bool,
    pub tolerance: Tolerance,
    pub structs: &'a LargeStructs,
}

impl Comparison<'_> {
    /// The number of tokens and changed memory elements that were compared. `source` is what the
    /// source does, even where a vector file says what is due.
    pub fn judge_case(
        &self,
        source: Option<&Answer>,
        model: Option<&Model>,
    ) -> Result<usize, Failure> {
        // A circuit may have narrowed the address that the source shows to be out of range.
        if let Some(Answer { stop: Some(Stop::OutOfRange(fault)), races, .. }) = source
            && races.is_empty()
        {
            return Err(Failure::new(Kind::OutOfRange, fault.clone()));
        }
        if let Some(Answer { stop: Some(Stop::Assertion(fault)), races, .. }) = source
            && races.is_empty()
        {
            return Err(Failure::new(Kind::Assertion, fault.clone()));
        }
        let judged = self.judge(model);
        // A vector file may leave the last call waiting for its input.
        if let Some(Answer { stop: Some(Stop::Starved(fault)), .. }) = source
            && (!self.is_given || judged.as_ref().is_err_and(|own| own.stopped_output.is_some()))
        {
            return Err(Failure::new(Kind::Deadlock, fault.clone()));
        }
        let compared = judged.map_err(|failure| self.with_blame(failure, source))?;
        if let Some(Stop::Unfinished(span)) = self.due.stop {
            let (kind, message) = match self.trace.ending {
                Ending::Limit { .. } => (Kind::CycleLimit, "the source, too, was given up here"),
                _ if self.trace.output_tokens() > self.plan.wanted.iter().sum() => (
                    Kind::NothingCompared,
                    "the source does not finish, so what is due is not known",
                ),
                _ => (Kind::Livelock, "the source does not finish either"),
            };
            return Err(self.unfinished(kind, span, message));
        }
        if !self.is_given && compared == 0 && self.trace.output_tokens() == 0 {
            let message = "no token came out, so none was compared";
            let failure = self.unfinished(Kind::NothingCompared, self.function.span, message);
            return Err(Failure { is_excusable: true, ..failure });
        }
        Ok(compared)
    }

    /// Adds what the source's own run says about a failure.
    fn with_blame(&self, mut failure: Failure, source: Option<&Answer>) -> Failure {
        // A loop inside a pipeline moves no token, and need not even change the state.
        if let Some(Answer { stop: Some(Stop::Unfinished(span)), .. }) = source
            && matches!(failure.kind, Kind::MissingToken | Kind::Livelock)
        {
            let diagnostic =
                failure.diagnostic.with_label(*span, "the source is still running here");
            return Failure { kind: Kind::Livelock, diagnostic, ..failure };
        }
        let Some(source) = source.filter(|source| source.stop.is_none() && source.is_certain())
        else {
            return failure;
        };
        if matches!(failure.kind, Kind::WrongToken | Kind::SurplusToken | Kind::WrongMemory) {
            let got = &self.trace.record.tokens;
            let agrees = got
                .channels
                .iter()
                .zip(&source.tokens.channels)
                .all(|(got, due)| due.starts_with(got));
            let help = match agrees
                && (failure.kind != Kind::WrongMemory || got.memories == source.tokens.memories)
            {
                true if self.is_native => {
                    "clang's IR gives the same as the circuit: look for undefined behaviour, or a \
                     library function whose last digits matter"
                }
                true => "the source as written gives the same as the circuit",
                false => "the circuit differs from the source as written",
            };
            failure.diagnostic.help = self.is_given.then(|| help.into());
        }
        failure
    }

    /// A failure of the whole run, which the waits of its emptiest output explain.
    fn unfinished(&self, kind: Kind, span: Span, message: &str) -> Failure {
        let arrivals = &self.trace.record.arrivals;
        let stopped_output = (0..arrivals.len()).min_by_key(|&output| arrivals[output].len());
        Failure { stopped_output, ..Failure::new(kind, Diagnostic::error(span, message)) }
    }

    fn judge(&self, model: Option<&Model>) -> Result<usize, Failure> {
        if let Ending::Fault(fault) = &self.trace.ending {
            return Err(self.fault(fault));
        }
        let ports = || self.plan.interface.outputs().enumerate();
        let tokens: usize = ports()
            .map(|(output, port)| self.compare_tokens(output, port))
            .sum::<Result<_, _>>()?;
        let inside = model.map(|model| Inside::of(model, self.trace));
        let stops = ports().filter_map(|(output, port)| self.stop(output, port, inside.as_ref()));
        if let Some(failure) =
            stops.min_by_key(|failure| (failure.is_excusable, failure.kind != Kind::Deadlock))
        {
            return Err(failure);
        }
        let between = self.compare_interludes()?;
        let memories = 0..self.plan.interface.memories.len();
        let elements: usize = memories
            .map(|memory| self.compare_memory(memory, inside.as_ref()))
            .sum::<Result<_, _>>()?;
        match self.trace.record.last_store {
            Some(cycle)
                if self.is_kernel && cycle >= self.trace.cycles() && self.due.stop.is_none() =>
            {
                let message =
                    format!("a store was done in cycle {cycle}, after the last call had finished");
                Err(Failure::new(Kind::WrongMemory, Diagnostic::error(self.function.span, message)))
            }
            _ => Ok(tokens + between + elements),
        }
    }

    fn fault(&self, fault: &Fault) -> Failure {
        let (kind, diagnostic) = match fault {
            Fault::Range(diagnostic) => (Kind::OutOfRange, diagnostic),
            Fault::Rtl(diagnostic) => (Kind::RtlMismatch, diagnostic),
        };
        let message = format!("cycle {}: {}", self.trace.last_cycle, diagnostic.message);
        let is_excusable = kind == Kind::OutOfRange && !self.due.races.is_empty();
        Failure { is_excusable, ..Failure::new(kind, Diagnostic { message, ..diagnostic.clone() }) }
    }

    fn authority(&self) -> &'static str {
        match (self.is_given, self.is_native) {
            (true, true) => "the native program gives",
            (true, false) => "the vector file expects",
            (false, _) => "the source gives",
        }
    }

    /// The op that returns the output.
    fn place(&self, output: usize) -> Span {
        let mut nodes = self.function.graph().into_iter().flat_map(|graph| graph.nodes());
        nodes
            .find(|(_, node)| matches!(node.op, Op::Output(i) if i == output))
            .map_or(self.function.span, |(_, node)| node.span)
    }

    fn compare_tokens(&self, output: usize, port: &ChannelPort) -> Result<usize, Failure> {
        let (got, due) =
            (&self.trace.record.tokens.channels[output], &self.due.tokens.channels[output]);
        let is_whole = self.due.stop.is_none();
        let fail = |kind, index: usize, what: String| {
            let cycle = self.trace.record.arrivals[output][index];
            let value = if port.ty.width() == 0 {
                "one too many".into()
            } else {
                spelled_words(&got[index], &port.ty, port.float_words)
            };
            let message = format!(
                "cycle {cycle}: token {index} of `{}` is {value}, but {} {what}",
                port.name,
                self.authority()
            );
            Err(Failure::new(kind, Diagnostic::error(self.place(output), message)))
        };
        let differs =
            |(got, due)| !self.tolerance.accepts_words(got, due, &port.ty, port.float_words);
        match self.due.outputs[output].certainty {
            Certainty::Exact => match got.iter().zip(due).position(differs) {
                Some(index) => {
                    let due = spelled_words(&due[index], &port.ty, port.float_words);
                    return fail(Kind::WrongToken, index, due);
                }
                None if !is_whole => return Ok(got.len().min(due.len())),
                None => {}
            },
            Certainty::Unknown => return Ok(0),
            _ if !is_whole => return Ok(0),
            Certainty::Shuffled => {
                if let Some(index) = first_unmatched(got, due).filter(|&index| index < due.len()) {
                    return fail(
                        Kind::WrongToken,
                        index,
                        "no such token, or fewer, in any order".into(),
                    );
                }
            }
            Certainty::Counted => {}
        }
        match got.len() > due.len() {
            true => {
                fail(Kind::SurplusToken, due.len(), format!("only {}", count(due.len(), "token")))
            }
            false => Ok(got.len()),
        }
    }

    /// Whether a channel is free of back-pressure, so that larger buffers would not bring it
    /// another token. That is not known for a raised graph whose inputs differ in length: with room
    /// its ops would go on without the missing input, while its kernel shows no refused token.
    fn has_room(&self, inside: &Inside, channel: usize) -> bool {
        !inside.waits.is_held_back(channel) && !self.raised_lacks_an_input()
    }

    /// `has_room` for every channel of a device with no view inside.
    fn has_room_everywhere(&self) -> bool {
        self.fresh_build_drains && !self.raised_lacks_an_input()
    }

    fn raised_lacks_an_input(&self) -> bool {
        let inputs = &self.plan.stimulus.channels;
        self.is_raised && inputs.iter().any(|tokens| tokens.len() != inputs[0].len())
    }

    /// The failure, if the output has stopped before its time.
    fn stop(&self, output: usize, port: &ChannelPort, inside: Option<&Inside>) -> Option<Failure> {
        let (got, facts) = (self.trace.record.arrivals[output].len(), self.due.outputs[output]);
        let (due, is_short) = (self.plan.wanted[output], got < self.plan.wanted[output]);
        let cause = inside.map(|inside| inside.waits.cause(inside.outputs[output]));
        let has_room = inside.is_some_and(|inside| self.has_room(inside, inside.outputs[output]))
            || self.has_room_everywhere();
        let mut inputs = self.trace.record.taken.iter().zip(&self.plan.stimulus.channels);
        // No count is known to be due, but a deadlock that leaves the output empty or inputs unread matters.
        let is_suspect = !self.is_given
            && (got == 0
                || facts.certainty == Certainty::Unknown
                    && inputs.any(|(&taken, tokens)| taken < tokens.len()));
        // The missing tokens would come out of any right circuit, whatever its buffers.
        let is_owed =
            got < facts.at_least || is_short && has_room && cause != Some(Cause::Livelock);
        let kind = match (cause, &self.trace.ending) {
            (Some(Cause::Deadlock), _) if is_short || is_suspect => Kind::Deadlock,
            _ if !is_short => return None,
            (_, Ending::Limit { .. }) => Kind::CycleLimit,
            (Some(Cause::Livelock), _) if is_owed || has_room => Kind::Livelock,
            _ if is_owed => Kind::MissingToken,
            _ => return None,
        };
        let name = &port.name;
        let message = match is_short {
            true => format!(
                "`{name}` has given {got} of the {} that {}",
                count(due, "token"),
                self.authority()
            ),
            false => {
                format!("`{name}` has given {}, and can never give another", count(got, "token"))
            }
        };
        let mut diagnostic = Diagnostic::error(self.place(output), message);
        let mut is_excusable = !is_owed && (kind == Kind::Deadlock || !self.due.races.is_empty());
        if let Some(ring) = self.due.unbuffered_ring
            && is_excusable
            && is_short
            && self.due.races.is_empty()
        {
            let label =
                "this ring has no buffer in the source, so its room is the compiler's choice";
            (diagnostic, is_excusable) = (diagnostic.with_label(ring, label), false);
        }
        Some(Failure { kind, diagnostic, is_excusable, stopped_output: Some(output) })
    }

    /// Where the size of buffers decides how many stores happen, only their number is checked.
    fn count_stores(&self, memory: usize) -> Result<usize, Failure> {
        let is_over = !matches!(self.trace.ending, Ending::Limit { .. });
        let Some((least, most)) = self.due.memories[memory].stores.filter(|_| is_over) else {
            return Ok(0);
        };
        let (done, name) =
            (self.trace.record.stores[memory], &self.plan.interface.memories[memory].name);
        if (least..=most).contains(&done) {
            return Ok(done as usize);
        }
        let message = format!(
            "memory `{name}` got {}, but the source gives it {least} to {most}",
            count(done as usize, "store")
        );
        Err(Failure::new(Kind::WrongMemory, Diagnostic::error(self.function.span, message)))
    }

    fn compare_memory(&self, memory: usize, inside: Option<&Inside>) -> Result<usize, Failure> {
        let (port, facts) = (&self.plan.interface.memories[memory], self.due.memories[memory]);
        let has_room = |inside: &Inside| {
            inside
                .stores
                .get(&port.param)
                .into_iter()
                .flatten()
                .all(|&store| self.has_room(inside, store))
        };
        if !facts.certain || self.due.stop.is_some() {
            return Ok(0);
        }
        if !(facts.complete || inside.is_some_and(has_room) || self.has_room_everywhere()) {
            return self.count_stores(memory);
        }
        let (got, due) =
            (&self.trace.record.tokens.memories[memory], &self.due.tokens.memories[memory]);
        let refills = &self.plan.stimulus.interludes;
        let before = refills.last().map_or(&self.plan.stimulus.memories, |last| &last.memories);
        let (kind, when) = match self.trace.ending {
            Ending::Limit { .. } => (Kind::CycleLimit, "at the cycle limit"),
            _ => (Kind::WrongMemory, "in the end"),
        };
        self.compare_contents(memory, [&before[memory], got, due]).map_err(|message| {
            Failure::new(kind, Diagnostic::error(self.function.span, format!("{when}, {message}")))
        })
    }

    /// Compares what the outside took out of the memories between calls.
    fn compare_interludes(&self) -> Result<usize, Failure> {
        let Plan { stimulus, interface, .. } = self.plan;
        let refills = stimulus.interludes.iter().map(|refill| &refill.memories);
        let taken = self.trace.record.tokens.interludes.iter().zip(&self.due.tokens.interludes);
        let mut compared = 0;
        for (before, (got, due)) in [&stimulus.memories].into_iter().chain(refills).zip(taken) {
            for memory in 0..interface.memories.len() {
                let contents = [before, &got.memories, &due.memories].map(|all| &all[memory][..]);
                compared += self.compare_contents(memory, contents).map_err(|message| {
                    let message = format!("after call {}, {message}", got.call - 1);
                    Failure::new(Kind::WrongMemory, Diagnostic::error(self.function.span, message))
                })?;
            }
        }
        Ok(compared)
    }

    /// The number of elements that have changed, or a message on the first that is wrong.
    fn compare_contents(
        &self,
        memory: usize,
        [before, got, due]: [&[Bits]; 3],
    ) -> Result<usize, String> {
        let port = &self.plan.interface.memories[memory];
        let (ty, float_words) = (&port.ty.element, port.float_words);
        let are_near = self.structs.are_near(memory, [got, due], self.tolerance);
        let is_right =
            |index: usize| self.tolerance.accepts_words(&got[index], &due[index], ty, float_words);
        let mut wrong = (0..got.len()).filter(|&index| !are_near && !is_right(index));
        let Some(index) = wrong.next() else {
            return Ok(got.iter().zip(before).filter(|(after, before)| after != before).count());
        };
        let [got, due] =
            [got, due].map(|contents| spelled_words(&contents[index], ty, float_words));
        let others = Some(wrong.count()).filter(|&others| others > 0);
        let others = others.map_or(String::new(), |others| format!(" (and {others} more differ)"));
        let (name, authority) = (&port.name, self.authority());
        Err(format!("element {index} of memory `{name}` is {got}, but {authority} {due}{others}"))
    }
}

/// The first token of `got` for which `due` has no equal left.
fn first_unmatched(got: &[Bits], due: &[Bits]) -> Option<usize> {
    let mut stock: FxHashMap<&Bits, isize> = FxHashMap::default();
    due.iter().for_each(|token| *stock.entry(token).or_default() += 1);
    got.iter().position(|token| {
        let left = stock.entry(token).or_default();
        *left -= 1;
        *left < 0
    })
}
