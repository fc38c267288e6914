//! Says why a run has stopped: who waits for whom, what is left over, and what would help.

use serde::Serialize;

use super::inside::Inside;
use super::stopped::StoppedRun;
use super::waits::{Cause, Wait};
use super::{depths, repair};
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Source};
use crate::compile::{self, Circuit, Options};
use crate::cosim::failure::{Failure, Kind};
use crate::cosim::running::run::{Ending, Plan, Trace};
use crate::graph::flat::FlatNode;
use crate::graph::{ChannelId, Compute, Op, Purpose};
use crate::interface::{Interface, Role};
use crate::model::Model;
use crate::passes::BufferStrategy;

/// The lines of one list, and the places marked in the source.
const MOST_LINES: usize = 24;
const MOST_LABELS: usize = 6;

#[derive(Debug, Default, Serialize)]
pub struct Explanation {
    pub waits: Vec<String>,
    pub left_over: Vec<String>,
    pub moving: Vec<String>,
    /// The waits in the circuit that ran, where `waits` may be those of the graph as written.
    #[serde(skip)]
    pub waits_in_circuit: Vec<ChannelWait>,
}

/// A function's position and its channel, and the wait on that in words.
pub type ChannelWait = ((usize, ChannelId), String);

/// Completes a failure that has a stopped output. `model` is where the run left it.
pub fn explain(
    circuit: &Circuit,
    plan: &Plan,
    trace: &Trace,
    model: Option<&Model>,
    failure: &mut Failure,
) -> Explanation {
    let (Some(output), Some(model)) = (failure.stopped_output, model) else {
        if failure.stopped_output.is_some() {
            headline(failure, trace);
        }
        return Explanation::default();
    };
    let stopped = StoppedRun { circuit, plan, trace, model };
    let explanation = find_cause(&stopped, output, failure);
    let is_running = matches!(failure.kind, Kind::CycleLimit | Kind::Livelock);
    // Tokens are counted in the run that the headline, the waves and the report's page show.
    Explanation {
        left_over: shortened(stopped.left_over()),
        waits_in_circuit: if is_running { Vec::new() } else { stopped.channel_waits(output) },
        ..explanation
    }
}

fn find_cause(stopped: &StoppedRun, output: usize, failure: &mut Failure) -> Explanation {
    let StoppedRun { circuit, plan, trace, .. } = *stopped;
    if !matches!(trace.ending, Ending::Limit { .. })
        && let Some(diagnostic) = depths::explain(stopped, &failure.diagnostic)
    {
        (failure.kind, failure.diagnostic) = (Kind::Deadlock, diagnostic);
        headline(failure, trace);
        return Explanation::default();
    }
    // A report on the graph as written has the user's own ops in it, and its repair fits the source.
    if !matches!(trace.ending, Ending::Limit { .. })
        && let Some(plain) = as_written(circuit, plan.interface)
        && let Ok(mut plain_model) = Model::new(&plain.design, plain.top, plan.interface)
    {
        let plain_trace = plan.run(&mut plain_model);
        let tokens = |trace: &Trace| trace.record.arrivals[output].len();
        if matches!(plain_trace.ending, Ending::Repeats(_) | Ending::Silent)
            && tokens(&plain_trace) <= tokens(trace)
        {
            return StoppedRun { circuit: &plain, plan, trace: &plain_trace, model: &plain_model }
                .explain(output, trace, failure);
        }
    }
    stopped.explain(output, trace, failure)
}

/// The same source with no optimization, if that gives the same ports.
fn as_written(circuit: &Circuit, interface: &Interface) -> Option<Circuit> {
    let buffers = match circuit.options.buffers {
        BufferStrategy::Auto => BufferStrategy::Minimal,
        chosen => chosen,
    };
    let options =
        Options { buffers, passes: Some(vec!["lower-kernels".into()]), ..circuit.options.clone() };
    let plain = compile::compile(circuit.source.clone(), &options).ok()?;
    let ports = plain.interface().channels;
    ports
        .iter()
        .map(|port| port.role)
        .eq(interface.channels.iter().map(|port| port.role))
        .then_some(plain)
}

fn headline(failure: &mut Failure, trace: &Trace) {
    let cycle = trace.last_traffic;
    let opening = match (failure.kind, &trace.ending) {
        (Kind::CycleLimit, Ending::Limit { ports_were_busy: true }) => {
            format!("still running at the limit of {} cycles", trace.last_cycle)
        }
        (Kind::CycleLimit, _) => {
            format!(
                "livelock or a very long loop, with silent ports from cycle {cycle} to the limit of {} cycles",
                trace.last_cycle
            )
        }
        (Kind::Livelock, Ending::Repeats(1)) => {
            format!("livelock after cycle {cycle}, in a state that never changes")
        }
        (Kind::Livelock, Ending::Repeats(period)) => {
            format!(
                "livelock after cycle {cycle}, in a state that repeats every {}",
                count(*period as usize, "cycle")
            )
        }
        (Kind::Livelock, _) => format!("livelock after cycle {cycle}"),
        (Kind::Deadlock, _) => format!("deadlock after cycle {cycle}"),
        _ => format!("finished after cycle {cycle}"),
    };
    failure.diagnostic.message = format!("{opening}: {}", failure.diagnostic.message);
    if failure.kind == Kind::CycleLimit {
        failure.diagnostic.help = Some("if the design needs more time, raise --max-cycles".into());
    }
}

impl StoppedRun<'_> {
    /// `failed` is the run to report, which this one may only stand in for.
    fn explain(&self, output: usize, failed: &Trace, failure: &mut Failure) -> Explanation {
        let inside = Inside::of(self.model, self.trace);
        let chain = inside.waits.chain(inside.outputs[output]);
        let cause = inside.waits.cause(inside.outputs[output]);
        let is_clogged = failure.kind == Kind::MissingToken && !self.left_over().is_empty();
        if cause == Cause::Deadlock || is_clogged {
            failure.kind = Kind::Deadlock;
        }
        headline(failure, failed);
        let is_running = matches!(failure.kind, Kind::CycleLimit | Kind::Livelock);
        let chain = if is_running { &[] } else { &chain[..] };
        match cause {
            Cause::Deadlock => {
                failure.diagnostic = self.mark(failure.diagnostic.clone(), chain);
                failure.diagnostic.help = repair::find(self, chain);
            }
            Cause::Starved => {
                failure.diagnostic.help = chain.last().and_then(|wait| self.starvation(wait))
            }
            Cause::Livelock => {}
        }
        let waits = self.waits(chain);
        let moving = if cause == Cause::Livelock { self.moving() } else { Vec::new() };
        Explanation { waits: shortened(waits), moving: shortened(moving), ..Explanation::default() }
    }

    fn channel_waits(&self, output: usize) -> Vec<ChannelWait> {
        let (inside, flat) = (Inside::of(self.model, self.trace), self.flat());
        let chain = inside.waits.chain(inside.outputs[output]);
        let channels = chain.iter().map(|wait| &flat.channels[wait.channel]);
        let channels = channels.map(|own| (flat.scopes[own.scope].function, own.id));
        channels.zip(self.waits(&chain)).collect()
    }

    fn source(&self) -> &Source {
        &self.circuit.source
    }

    /// The node that waits, and the one that it waits for.
    fn ends(&self, wait: &Wait) -> (&FlatNode<'_>, &FlatNode<'_>) {
        let (producer, consumer) =
            (self.flat().producer(wait.channel), self.flat().consumer(wait.channel));
        if wait.is_blocked { (producer, consumer) } else { (consumer, producer) }
    }

    fn mark(&self, mut diagnostic: Diagnostic, cycle: &[Wait]) -> Diagnostic {
        // An op that the compiler added has the place of a written one, and must not speak for it.
        for wait in cycle.iter().filter(|wait| self.is_written(self.ends(wait).0)) {
            let (span, value) = (self.ends(wait).0.span, self.flat().describe(wait.channel));
            if diagnostic.labels.len() < MOST_LABELS
                && diagnostic.labels.iter().all(|label| label.0 != span)
            {
                let label = if wait.is_blocked {
                    format!("cannot get rid of {value}")
                } else {
                    format!("waits for {value}")
                };
                diagnostic.labels.push((span, label));
            }
        }
        Diagnostic {
            span: diagnostic.labels.first().map(|label| label.0).or(diagnostic.span),
            ..diagnostic
        }
    }

    fn waits(&self, chain: &[Wait]) -> Vec<String> {
        let line = |wait: &Wait| {
            let name = |node| self.task(node, wait.channel).unwrap_or_else(|| self.name(node));
            let (waiter, other) = self.ends(wait);
            let (waiter, other, value) =
                (name(waiter), name(other), self.flat().describe(wait.channel));
            match wait.is_blocked {
                true => format!("{waiter} waits for {other} to take {value}"),
                false => format!("{waiter} waits for a token on {value} from {other}"),
            }
        };
        chain.iter().map(line).collect()
    }

    /// All tasks have the place of their kernel, so one goes by the line where it uses the stream.
    fn task(&self, node: &FlatNode, stream: usize) -> Option<String> {
        let Op::Pipeline(task) = node.op else { return None };
        let name = self.flat().channels[stream].name?;
        let mut ops = task.figures.stages.iter().flat_map(|stage| &stage.ops);
        let access = ops.find(|op| op.memory.as_deref() == Some(name))?;
        Some(format!("task (line {})", self.source().line(access.span)))
    }

    fn name(&self, node: &FlatNode) -> String {
        match *node.op {
            Op::Input(param) => format!("input `{}`", self.input(param).1),
            Op::Output(output) => format!(
                "output `{}`",
                self.plan.interface.all_outputs().nth(output).map_or("", |port| &port.name)
            ),
            _ => format!("{} (line {})", self.op_name(node), self.source().line(node.span)),
        }
    }

    /// Tuple ops have been lowered by now, and go by the names that the user wrote.
    fn op_name(&self, node: &FlatNode) -> String {
        match node.op {
            Op::StructExplode if self.spelling(node).contains("unpack") => "unpack".into(),
            Op::Compute(Compute::StructCreate) if self.spelling(node).contains("pack") => {
                "pack".into()
            }
            op if self.is_written(node) => op.name().into(),
            op => format!("added {}", op.name()),
        }
    }

    fn is_written(&self, node: &FlatNode) -> bool {
        match node.op {
            Op::Buffer(buffer) => matches!(buffer.purpose, Purpose::Written | Purpose::Stream),
            Op::Fork => {
                self.spelling(node).trim_matches('"').trim_start_matches("handshake.") == "fork"
            }
            _ => true,
        }
    }

    fn spelling(&self, node: &FlatNode) -> &str {
        self.source().spelling(node.span)
    }

    /// A parameter's position among the inputs, and its port's name.
    fn input(&self, param: usize) -> (usize, &str) {
        let channels = self.plan.interface.channels.iter();
        let mut inputs = channels.filter(|port| matches!(port.role, Role::Input(_))).enumerate();
        let found = inputs.find(|(_, port)| port.role == Role::Input(param));
        found
            .map(|(position, port)| (position, &*port.name))
            .expect("each channel parameter has a port")
    }

    fn starvation(&self, last: &Wait) -> Option<String> {
        let root = self.ends(last).1;
        match *root.op {
            Op::Input(param) => {
                let (position, name) = self.input(param);
                let given = count(self.plan.stimulus.channels.get(position)?.len(), "token");
                Some(format!(
                    "input `{name}` is starved: it ran out after {given}; give it more, or expect fewer"
                ))
            }
            Op::Never => Some(format!("{} sends no token", self.name(root))),
            _ => None,
        }
    }

    fn left_over(&self) -> Vec<String> {
        let inputs = self
            .plan
            .interface
            .inputs()
            .zip(self.plan.stimulus.channels.iter().zip(&self.trace.record.taken));
        let inputs = inputs.filter(|(_, (tokens, taken))| tokens.len() > **taken).map(
            |(port, (tokens, taken))| {
                format!(
                    "input `{}`: {} of {} not taken",
                    port.name,
                    tokens.len() - taken,
                    count(tokens.len(), "token")
                )
            },
        );
        let buffers = self.model.buffered().filter_map(|(node, tokens)| {
            let node = &self.flat().nodes[node];
            let Op::Buffer(buffer) = node.op else { return None };
            (tokens > buffer.initial.len() as u64).then(|| {
                let (value, held) =
                    (self.flat().describe(node.outputs[0]), count(tokens as usize, "token"));
                format!(
                    "{value}: {held} in {}, which has room for {}",
                    self.name(node),
                    buffer.capacity()
                )
            })
        });
        inputs.chain(buffers).collect()
    }

    fn moving(&self) -> Vec<String> {
        let channels = self
            .flat()
            .channels
            .iter()
            .enumerate()
            .filter(|(channel, _)| self.trace.moving[*channel]);
        let mut places: Vec<_> = channels
            .map(|(position, channel)| {
                (self.source().line(channel.span), self.flat().describe(position))
            })
            .collect();
        places.sort();
        places.dedup();
        places.into_iter().map(|(line, value)| format!("{value} (line {line})")).collect()
    }
}

/// Keeps the first lines and the last, which for a chain of waits is its root.
pub fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let cut = MOST_LINES - 2..lines.len() - 1;
        lines.splice(cut.clone(), [format!("... {} more", cut.len())]);
    }
    lines
}
