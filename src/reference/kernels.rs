//! Kernels as the reference runs them: one call after another.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Answer, CoverPoint, Exercise, Stop, Tokens};
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::base::operator::Operator;
use crate::frontend::Program;
use crate::graph::flat::address_fault;
use crate::kernel::interpret::{self as blocks, Fault};
use crate::nest::{self, Nest};

use crate::kernel::ir::Action;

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
            Fault::OutOfRange { span, address, size } => {
                Stop::OutOfRange(address_fault(span, &address, size))
            }
        })
    }

    pub fn coverage(&self) -> impl Iterator<Item = (CoverPoint, bool)> {
        let branches = if let Self::Blocks(blocks) = self { Some(blocks.branches()) } else { None };
        branches.into_iter().flatten().flat_map(|(span, [taken, otherwise])| {
            let side = |side| CoverPoint { span, what: Exercise::Side(side) };
            [(side(true), taken), (side(false), otherwise)]
        })
    }
}

pub fn run(code: &Code, outputs: usize, stimulus: &Tokens, mut steps: u64) -> Answer {
    let mut kernel = match code {
        Code::Blocks(code) => Kernel::Blocks(blocks::Interpreter::spacious(code)),
        Code::Nest(_) => Kernel::new(code),
    };
    let channels = vec![Vec::new(); outputs];
    let mut tokens = Tokens { channels, memories: stimulus.memories.clone() };
    let calls = stimulus.channels.iter().map(Vec::len).min().unwrap_or(0);
    let outcome = (0..calls).try_for_each(|call| {
        let arguments = stimulus.channels.iter().map(|input| &input[call]);
        let results = kernel.call(arguments, &mut tokens.memories, &mut steps)?;
        tokens.channels.iter_mut().zip(results).for_each(|(output, result)| output.push(result));
        Ok(())
    });
    Answer {
        stop: outcome.err(),
        steps_left: steps,
        coverage: kernel.coverage().collect(),
        ..Answer::exactly(tokens)
    }
}

/// An argument that is an address, as it is or after casts, is bounded by the memory's size.
pub fn input_bounds(program: &Program, top: usize) -> Vec<Option<u64>> {
    let function = &program.kernels.functions[find(program, top)];
    let arguments = &function.blocks[0].params;
    let mut origins: FxHashMap<_, usize> = arguments.iter().copied().zip(0..).collect();
    let mut bounds = vec![None; arguments.len() + 1];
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
