//! Directives: what a source's pragmas and attributes ask of its circuit. They change no result.
//! `docs/guides/tuning.md` has the rules.

use std::fmt::{self, Display, Formatter};

use super::Name;
use super::span::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Directive {
    /// Of a loop. Without a factor, no loop is left; a factor of 1 keeps the loop as it is.
    Unroll { factor: Option<u32> },
    /// Of a loop around others: unroll it, and merge the copies of each inner loop.
    Jam { factor: u32 },
    /// Of a loop around one other: swap them.
    Interchange,
    /// Of a loop: unroll the loops inside it, and start an iteration every `interval` cycles.
    Pipeline { interval: u32 },
    /// `Pipeline` outside all loops of its function, where it is about the calls.
    PipelineCalls { interval: u32 },
    /// Of a loop whose trip count is no constant: the one to expect.
    Tripcount { trips: u64 },
    /// Of a memory.
    Partition(Partition),
    /// Of a loop, or outside any, of the kernel: the most operators of one kind that it may have.
    Allocation { operator: Limited, limit: u32 },
    /// Of a loop, or outside any, of the kernel: the loops right inside it run at once.
    Dataflow,
    /// Of a local memory: its elements pass from one loop to another as they are made.
    Fifo,
    /// One that the front end has dealt with, and that only the report needs.
    Settled { text: Name, failure: Option<Name> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Partition {
    pub scheme: Scheme,
    /// A position in the memory's shape, from 1 for the outermost. 0 stands for all.
    pub dimension: u32,
}

/// How the indices of one dimension are dealt to banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scheme {
    /// To this many in turn.
    Cyclic(u32),
    /// To this many, in runs.
    Block(u32),
    /// One to each.
    Complete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limited {
    Multipliers,
    Dividers,
}

/// A setting, with the place of the directive that asks for it, or none if the compiler chose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stated<T> {
    pub value: T,
    pub span: Option<Span>,
}

/// What became of a directive.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub span: Span,
    pub text: String,
    /// Why it was not met.
    pub failure: Option<String>,
}

impl Display for Directive {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unroll { factor: None } => write!(f, "unroll"),
            Self::Unroll { factor: Some(factor) } => write!(f, "unroll factor={factor}"),
            Self::Jam { factor } => write!(f, "unroll_and_jam factor={factor}"),
            Self::Interchange => write!(f, "interchange"),
            Self::Pipeline { interval } | Self::PipelineCalls { interval } => {
                write!(f, "pipeline II={interval}")
            }
            Self::Tripcount { trips } => write!(f, "loop_tripcount {trips}"),
            Self::Partition(Partition { scheme, dimension }) => match scheme {
                Scheme::Cyclic(n) => write!(f, "array_partition cyclic factor={n} dim={dimension}"),
                Scheme::Block(n) => write!(f, "array_partition block factor={n} dim={dimension}"),
                Scheme::Complete => write!(f, "array_partition complete dim={dimension}"),
            },
            Self::Allocation { operator, limit } => {
                let name = match operator {
                    Limited::Multipliers => "mul",
                    Limited::Dividers => "div",
                };
                write!(f, "allocation {name} limit={limit}")
            }
            Self::Dataflow => write!(f, "dataflow"),
            Self::Fifo => write!(f, "stream"),
            Self::Settled { text, .. } => write!(f, "{text}"),
        }
    }
}
