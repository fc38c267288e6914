//! One run of a network: which process fires when.
//!
//! The run has two phases. First each channel has only the room that the source gives it: an op
//! keeps its operands until its results have been taken. Every circuit must give the tokens that
//! come out then. When nothing can move, the queues become unbounded. A circuit may give the tokens
//! that come out after that.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::causes::Causes;
use super::kernels::Kernel;
use super::network::{Action, Link, Network};
use super::storage::Storage;
use super::unit::Unit;
use super::{Budget, Stop, Tokens};
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::base::float::Noise;

#[derive(Clone)]
pub struct Token {
    pub value: Bits,
    pub causes: Causes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    AsWritten,
    /// As much as the outputs and stores turn out to need; see `demand`.
    OnDemand,
    Unlimited,
}

#[derive(Clone, Default)]
pub struct State {
    pub firings: u64,
    /// For a process that chooses among inputs: the causes of all that it has taken.
    pub causes: Causes,
    pub last_choice: usize,
    /// The copies of its results that their readers have not released.
    pub offered: usize,
    /// The links whose tokens it has read and not yet released.
    pub held: SmallVec<[usize; 2]>,
    /// For a buffer: the tokens that it has accepted from its writer, the one on offer included.
    stored: u32,
    /// Under `Room::OnDemand`, how many of its results may wait in a link beyond the first.
    pub lead: usize,
    /// How many of its inputs have a token.
    filled: usize,
    pub is_busy: bool,
    is_awake: bool,
}

pub struct Execution<'n, 'p> {
    pub network: &'n Network<'p>,
    pub stimulus: &'n Tokens,
    pub budget: Budget,
    pub noise: Option<Noise>,
    pub room: Room,
    /// One for each link.
    pub queues: Vec<VecDeque<Token>>,
    pub states: Vec<State>,
    pub outputs: Vec<Vec<Bits>>,
    pub memories: Vec<Storage>,
    /// By process, as are the next two.
    pub kernels: BTreeMap<usize, Kernel<'n>>,
    pub units: FxHashMap<usize, Unit<'p>>,
    pub races: BTreeMap<usize, Diagnostic>,
    /// Whether each channel has carried a token.
    pub carried: Vec<bool>,
    awake: VecDeque<usize>,
}

impl<'n, 'p> Execution<'n, 'p> {
    pub fn new(network: &'n Network<'p>, stimulus: &'n Tokens, budget: Budget) -> Self {
        let top = &network.program.design.functions[network.flat.scopes[0].function];
        let mut execution = Self {
            network,
            stimulus,
            budget,
            noise: None,
            room: Room::AsWritten,
            queues: vec![VecDeque::new(); network.links.len()],
            states: vec![State::default(); network.processes.len()],
            outputs: vec![Vec::new(); top.outputs.len()],
            memories: network.memories.iter().map(|_| Storage::default()).collect(),
            kernels: BTreeMap::new(),
            units: FxHashMap::default(),
            races: BTreeMap::new(),
            carried: vec![false; network.writers.len()],
            awake: VecDeque::new(),
        };
        for (process, state) in network.processes.iter().zip(&mut execution.states) {
            if let Action::Buffer(buffer) = process.action {
                let token =
                    |value: &Bits| Token { value: value.clone(), causes: Causes::default() };
                execution.queues[process.inputs.start].extend(buffer.initial.iter().map(token));
                state.filled = buffer.initial.len().min(1);
                state.stored = buffer.initial.len() as u32;
            }
        }
        execution
    }

    pub fn meet_demand(&mut self) -> Result<(), Stop> {
        self.settle_all(Room::OnDemand)?;
        loop {
            let held_back = self.held_back();
            if held_back.is_empty() {
                return Ok(());
            }
            for process in held_back {
                self.states[process].lead = 2 * self.longest_queue(process);
                self.wake(process);
            }
            self.settle()?;
        }
    }

    pub fn settle_all(&mut self, room: Room) -> Result<(), Stop> {
        self.room = room;
        self.network.connected.iter().for_each(|&process| self.wake(process));
        self.settle()
    }

    fn settle(&mut self) -> Result<(), Stop> {
        let room = self.room;
        while let Some(process) = self.awake.pop_front() {
            self.states[process].is_awake = false;
            let may_fire = match room {
                Room::AsWritten => self.let_go(process) && self.has_enough(process),
                Room::OnDemand => self.has_enough(process) && self.has_room(process),
                Room::Unlimited => self.has_enough(process),
            };
            if may_fire && self.fire(process)? {
                let state = &mut self.states[process];
                (state.firings, state.is_busy) = (state.firings + 1, true);
                if room != Room::AsWritten || state.offered == 0 {
                    self.wake(process);
                }
                let unfinished = || {
                    Stop::Unfinished(
                        self.network.flat.nodes[self.network.processes[process].node].span,
                    )
                };
                self.budget.steps = self.budget.steps.checked_sub(1).ok_or_else(unfinished)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn has_enough(&self, process: usize) -> bool {
        self.states[process].filled >= self.network.processes[process].needs
    }

    #[inline(always)]
    fn wake(&mut self, process: usize) {
        if !std::mem::replace(&mut self.states[process].is_awake, true) {
            self.awake.push_back(process);
        }
    }

    /// Frees the writers of the tokens that the process is done with, and says whether it may fire.
    fn let_go(&mut self, process: usize) -> bool {
        let definition = &self.network.processes[process];
        let state = &mut self.states[process];
        let has_finished = state.is_busy && state.offered == 0;
        state.is_busy &= !has_finished;
        if let Action::Buffer(buffer) = definition.action {
            state.stored -= u32::from(has_finished);
            let link = definition.inputs.start;
            let present = self.queues[link].len() + usize::from(state.is_busy);
            if present > state.stored as usize && state.stored < buffer.capacity() {
                state.stored += 1;
                self.free_writer(link);
            }
        } else if has_finished {
            while let Some(link) = self.states[process].held.pop() {
                self.free_writer(link);
            }
        }
        !self.states[process].is_busy
    }

    fn free_writer(&mut self, link: usize) {
        let writer = self.network.links[link].writer;
        self.states[writer].offered -= 1;
        if self.states[writer].offered == 0 {
            self.wake(writer);
        }
    }

    /// Takes the first token of a link, which must have one.
    #[inline(always)]
    pub fn take(&mut self, link: usize) -> Token {
        let (queue, &Link { writer, reader, .. }) =
            (&mut self.queues[link], &self.network.links[link]);
        let token = queue.pop_front().expect("the process has looked");
        self.states[reader].filled -= usize::from(queue.is_empty());
        if self.room == Room::AsWritten {
            self.hold(reader, link);
        } else if !self.network.is_finite[writer] {
            self.wake(writer);
        }
        token
    }

    fn hold(&mut self, reader: usize, link: usize) {
        match self.network.processes[reader].action {
            Action::Buffer(_) => {}
            Action::Load(_) | Action::Store(_) | Action::Unit(_) => self.free_writer(link),
            _ => self.states[reader].held.push(link),
        }
    }

    #[inline]
    pub fn send(&mut self, channel: usize, value: &Bits, causes: &Causes) {
        self.carried[channel] = true;
        for &link in &self.network.readers[channel] {
            let (queue, &Link { writer, reader, .. }) =
                (&mut self.queues[link], &self.network.links[link]);
            self.states[writer].offered += 1;
            self.states[reader].filled += usize::from(queue.is_empty());
            // Filled in afterwards, since copying a value that was just built defeats store forwarding.
            queue.push_back(Token { value: Bits::NONE, causes: causes.clone() });
            queue.back_mut().into_iter().for_each(|token| token.value.assign(value));
            self.wake(reader);
        }
    }
}
