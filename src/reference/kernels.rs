//! Kernels as the reference runs them: one call after another.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Answer, CoverPoint, Exercise, Stop, Tokens};
use crate::base::bits::Bits;
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::float::Noise;
use crate::base::operator::Operator;
use crate::base::stream::{Queue, StreamHome};
use crate::frontend::Program;
use crate::graph::flat::address_fault;
use crate::graph::{Body, Carries, Function};
use crate::kernel::interpret::{self as blocks, Fault};
use crate::kernel::ir::Action;
use crate::nest::{self, Nest};

/// A kernel in a form that can be run.
pub enum Code<'p> {
    Blocks(Box<blocks::Code<'p>>),
    /// Only where the program is run after some passes, to find a wrong one.
    Nest(&'p Nest),
}

/// One instance of a kernel, with its state.
pub enum Kernel<'c> {
    Blocks(blocks::Interpreter<'c>),
    Nest(nest::interpret::Interpreter<'c>),
}

/// The kernel behind a position in `Design::functions`.
fn find(program: &Program, function: usize) -> usize {
    let name = &program.design.functions[function].name;
    let position = program.kernels.functions.iter().position(|kernel| kernel.name == *name);
    position.expect("a kernel's signature has the kernel's name")
}

/// Refuses a function that is an outside module, or a kernel that calls one.
pub fn check_is_known(program: &Program, function: usize, span: Span) -> Result<(), Diagnostic> {
    let (signature, kernels) = (&program.design.functions[function], &program.kernels);
    let unknown = match signature.body {
        Body::Kernel if kernels.streams.iter().all(|stream| stream.module().is_none()) => None,
        Body::Kernel => kernels.outside_call(find(program, function)),
        Body::Graph(_) | Body::Outside => Some((&signature.name, span)),
    };
    let Some((name, span)) = unknown else { return Ok(()) };
    let message =
        format!("@{} is an outside module, so what the source gives is not known", excerpt(name));
    let help = "`shakedown check --with FILE.sv` runs it, given a vector file with outputs";
    Err(Diagnostic::error(span, message).with_help(help))
}

pub fn translate(program: &Program, function: usize) -> Code<'_> {
    match program.nests.get(&function) {
        Some(nest) => Code::Nest(nest),
        None => Code::Blocks(Box::new(blocks::Code::of(&program.kernels, find(program, function)))),
    }
}

impl<'c> Kernel<'c> {
    pub fn new(code: &'c Code) -> Self {
        match code {
            Code::Blocks(code) => Self::Blocks(blocks::Interpreter::new(code)),
            Code::Nest(nest) => Self::Nest(nest::interpret::Interpreter::new(nest)),
        }
    }

    /// Only the source as written is run with noise, and a nest is never that.
    pub fn with_noise(mut self, noise: Option<Noise>) -> Self {
        if let Self::Blocks(interpreter) = &mut self {
            interpreter.noise = noise;
        }
        self
    }

    /// Takes and gives a token for every channel, with those that start and finish the call.
    pub fn call<'t>(
        &mut self,
        tokens: impl Iterator<Item = &'t Bits>,
        memories: &mut [Vec<Bits>],
        steps: &mut u64,
    ) -> Result<impl Iterator<Item = Bits>, Stop> {
        let results = match self {
            Self::Blocks(interpreter) => interpreter
                .call(tokens, memories, steps)
                .map(|results| results.chain([Bits::NONE]).collect()),
            Self::Nest(interpreter) => {
                interpreter.call(&Vec::from_iter(tokens), memories, steps).map(SmallVec::from_vec)
            }
        };
        results.map(SmallVec::<[Bits; 4]>::into_iter).map_err(|fault| match fault {
            Fault::Unfinished { span } => Stop::Unfinished(span),
            Fault::Assertion { span, message } => {
                let message = message.replace(char::is_control, " ");
                Stop::Assertion(Diagnostic::error(span, format!("assertion failed: {message}")))
            }
            Fault::Empty { span, stream, is_inside, taken } => {
                Stop::Starved(starved(span, &stream, is_inside, taken))
            }
            Fault::OutOfRange { span, address, size } => {
                Stop::OutOfRange(address_fault(span, &address, size))
            }
        })
    }

    fn queues(&mut self) -> &mut [Queue] {
        match self {
            Self::Blocks(interpreter) => &mut interpreter.queues,
            Self::Nest(interpreter) => &mut interpreter.queues,
        }
    }

    pub fn coverage(&self) -> impl Iterator<Item = (CoverPoint, bool)> {
        let branches = if let Self::Blocks(blocks) = self { Some(blocks.branches()) } else { None };
        branches.into_iter().flatten().flat_map(|(span, [taken, otherwise])| {
            let side = |side| CoverPoint { span, what: Exercise::Side(side) };
            [(side(true), taken), (side(false), otherwise)]
        })
    }
}

/// Runs every call of a top that is a kernel.
/// Also gives the position of each input that is a stream, and how many of its tokens were read.
/// With `are_endless`, such an input repeats its tokens.
pub fn run(
    code: &Code,
    top: &Function,
    stimulus: &Tokens,
    mut steps: u64,
    are_endless: bool,
    noise: Option<Noise>,
) -> (Answer, Vec<(usize, usize)>) {
    let (kernel, streams) = match code {
        Code::Blocks(code) => (Kernel::Blocks(blocks::Interpreter::spacious(code)), code.streams),
        Code::Nest(nest) => (Kernel::new(code), &nest.streams[..]),
    };
    let mut kernel = kernel.with_noise(noise);
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    let memories = top.params.iter().filter(|param| param.kind.memory().is_some()).count();
    for (position, stream) in streams.iter().enumerate().filter(|s| s.1.elements_of.is_none()) {
        match stream.home {
            StreamHome::Input(param) => inputs.push((position, param - memories)),
            StreamHome::Output(output) => outputs.push((position, output)),
            StreamHome::Inside | StreamHome::Port | StreamHome::Module(_) => {}
        }
    }
    for &(stream, input) in &inputs {
        let queue = &mut kernel.queues()[stream];
        (queue.tokens, queue.is_endless) = (stimulus.channels[input].clone().into(), are_endless);
    }

    let listed = top.outputs.iter().filter(|own| !matches!(own.carries, Carries::Elements(_)));
    let channels = vec![Vec::new(); listed.count()];
    let mut tokens = Tokens { channels, memories: stimulus.memories.clone(), ..Tokens::default() };
    let arguments = &stimulus.channels[..stimulus.channels.len() - inputs.len()];
    let outcome = (0..stimulus.calls(top)).try_for_each(|call| {
        stimulus.refill(call).inspect(|contents| tokens.exchange(call, contents));
        let arguments = arguments.iter().map(|input| &input[call]);
        let results = kernel.call(arguments, &mut tokens.memories, &mut steps)?;
        tokens.channels.iter_mut().zip(results).for_each(|(output, result)| output.push(result));
        Ok(())
    });
    for (stream, output) in outputs {
        tokens.channels[output] = std::mem::take(&mut kernel.queues()[stream].tokens).into();
    }
    let answer = Answer {
        stop: outcome.err(),
        steps_left: steps,
        coverage: kernel.coverage().collect(),
        ..Answer::exactly(tokens)
    };
    let taken = inputs.into_iter().map(|(stream, input)| (input, kernel.queues()[stream].taken));
    (answer, taken.collect())
}

fn starved(span: Span, stream: &str, is_inside: bool, taken: usize) -> Diagnostic {
    let (name, tokens) = (excerpt(stream), count(taken, "token"));
    let message = format!("deadlock: this read waits for `{name}`, which has only {tokens}");
    Diagnostic::error(span, message).with_help(match is_inside {
        true => {
            "no depth cures that: each token must be written earlier in the source than it is read"
        }
        false => "give that input more tokens, or start fewer calls",
    })
}

/// An argument that is an address, as it is or after casts, is bounded by the memory's size.
pub fn input_bounds(program: &Program, top: usize) -> Vec<Option<u64>> {
    let function = &program.kernels.functions[find(program, top)];
    let arguments = &function.blocks[0].params;
    let mut origins: FxHashMap<_, usize> = arguments.iter().copied().zip(0..).collect();
    let params = program.design.functions[top].params.iter();
    let mut bounds = vec![None; params.filter(|param| param.kind.channel().is_some()).count()];
    for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
        match &instruction.action {
            Action::Apply {
                result,
                operator: Operator::ZeroExtend | Operator::SignExtend,
                operands,
            } => {
                origins.extend(origins.get(&operands[0]).map(|&origin| (*result, origin)));
            }
            Action::Load { access, .. } | Action::Store { access, .. } => {
                let size = program.kernels.memory_type(function, access.memory).map(|ty| ty.size());
                if let Some(&origin) = origins.get(&access.address) {
                    bounds[origin] = size.into_iter().chain(bounds[origin]).min();
                }
            }
            _ => {}
        }
    }
    bounds
}
