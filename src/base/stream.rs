//! Streams: channels that a kernel reads or writes any number of times in a call.
//! `docs/guides/streams.md` has the rules.

use std::collections::VecDeque;

use super::Name;
use super::bits::Bits;
use super::diagnostic::Span;
use super::types::Type;

#[derive(Clone, Debug)]
pub struct Stream {
    pub name: Name,
    pub span: Span,
    /// Has at least one bit.
    pub ty: Type,
    pub home: StreamHome,
    /// Of a stream inside: the tokens that it must hold. Absent if the compiler may choose.
    pub depth: Option<u32>,
    /// The tokens that it holds after reset, the first to leave first.
    pub initial: Vec<Bits>,
    /// The position of the memory parameter whose elements it carries, each once in every call.
    pub elements_of: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamHome {
    /// Between the tasks of one kernel. It keeps its tokens from call to call.
    Inside,
    /// A port whose direction is still open. It follows from whether the top reads or writes it.
    Port,
    /// The top's parameter at this position.
    Input(usize),
    /// The top's output at this position.
    Output(usize),
    /// To or from a module that the user supplies, which the stream is named after. Each token is
    /// a tuple of one call's arguments or results, and then a bit that stands for start or done.
    Module(ModuleEnd),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModuleEnd {
    /// A position in `Design::functions`.
    pub function: usize,
    /// The stream of results comes right behind that of the arguments.
    pub has_results: bool,
    /// The cycles from arguments to results up to which the kernel keeps its rate.
    pub latency: u32,
    /// The width of `index` on the module's ports.
    pub index_width: u32,
}

impl Stream {
    pub fn new(name: Name, span: Span, ty: Type, home: StreamHome) -> Self {
        Self { name, span, ty, home, depth: None, initial: Vec::new(), elements_of: None }
    }

    /// Whether its tokens are credits, which say which buffers of a multi-buffered array are free.
    /// No other stream has tokens after reset.
    pub fn hands_out_turns(&self) -> bool {
        !self.initial.is_empty()
    }

    pub fn is_port(&self) -> bool {
        matches!(self.home, StreamHome::Port | StreamHome::Input(_) | StreamHome::Output(_))
    }

    pub fn module(&self) -> Option<ModuleEnd> {
        if let StreamHome::Module(end) = self.home { Some(end) } else { None }
    }

    pub fn is_inside(&self) -> bool {
        self.home == StreamHome::Inside
    }
}

/// A stream as an interpreter runs it: an unbounded FIFO.
#[derive(Clone, Default)]
pub struct Queue {
    pub tokens: VecDeque<Bits>,
    /// Whether each token that is read joins the end again, so that the queue never runs out.
    pub is_endless: bool,
    /// How many tokens have been read.
    pub taken: usize,
}

impl Queue {
    pub fn after_reset(stream: &Stream) -> Self {
        Self { tokens: stream.initial.iter().cloned().collect(), ..Self::default() }
    }

    pub fn read(&mut self) -> Option<Bits> {
        let token = self.tokens.pop_front()?;
        self.taken += 1;
        self.tokens.extend(self.is_endless.then(|| token.clone()));
        Some(token)
    }
}
