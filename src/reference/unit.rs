//! Simulates a scheduled pipeline that stands in the input itself, as `opt` prints it. Its netlist
//! is its only definition.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::storage::Storage;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::diagnostic::Diagnostic;
use crate::base::memory::MemoryInterface;
use crate::graph::Param;
use crate::graph::flat::address_fault;
use crate::graph::pipeline::{Driver, Pipeline, RamHome, Signal, SignalId, Start};

pub struct Unit<'p> {
    pipeline: &'p Pipeline,
    values: Vec<Bits>,
    rams: Vec<RamState>,
    cycle: u64,
}

struct RamState {
    /// Of an argument, its position among the memory arguments.
    memory: usize,
    interface: MemoryInterface,
    /// The words of a local RAM that have been written.
    written: FxHashMap<u64, Bits>,
    /// For each port, its data and then the other words on their way, each with its cycle.
    read: Vec<VecDeque<(u64, Bits)>>,
}

/// The memory arguments: how they started, and what has been written since.
pub struct Arguments<'a> {
    pub initial: &'a [Vec<Bits>],
    pub storage: &'a mut [Storage],
}

pub struct Cycle {
    /// The inputs whose tokens moved.
    pub taken: Vec<usize>,
    pub sent: Vec<(usize, Bits)>,
    pub has_changed: bool,
}

impl<'p> Unit<'p> {
    /// `params` are the top's.
    pub fn new(pipeline: &'p Pipeline, params: &[Param]) -> Self {
        let start = |signal: &Signal| match &signal.driver {
            Driver::Constant(value)
            | Driver::Register { start: Start::Reset(value) | Start::PowerUp(value), .. } => {
                value.clone()
            }
            Driver::OutputReady(_) => Bits::from_bool(true),
            _ => Bits::zero(signal.width),
        };
        let rams = pipeline.rams.iter().map(|ram| {
            let (memory, interface) = match ram.home {
                RamHome::Local { .. } => Default::default(),
                RamHome::Argument { param, .. } => (
                    params[..param].iter().filter_map(|p| p.kind.memory()).count(),
                    params[param].memory,
                ),
            };
            let read = vec![[(0, Bits::zero(ram.width))].into(); ram.ports.len()];
            RamState { memory, interface, written: FxHashMap::default(), read }
        });
        let values = pipeline.signals.iter().map(start).collect();
        Self { pipeline, values, rams: rams.collect(), cycle: 0 }
    }

    /// `offered` has the token that waits at each input. Fails on an address out of range.
    pub fn step(
        &mut self,
        offered: &[Option<&Bits>],
        arguments: &mut Arguments,
    ) -> Result<Cycle, Diagnostic> {
        self.settle(offered);
        let taken = (0..offered.len())
            .filter(|&i| offered[i].is_some() && self.is_set(self.pipeline.ready[i]));
        let valid = self
            .pipeline
            .outputs
            .iter()
            .enumerate()
            .filter(|(_, output)| self.is_set(output.valid));
        let sent = valid
            .map(|(i, output)| (i, output.data.map_or(Bits::NONE, |data| self.get(data).clone())));
        let (taken, sent, mut has_changed) = (taken.collect(), sent.collect(), false);
        self.cycle += 1;
        for ram in 0..self.rams.len() {
            has_changed |= self.clock_ram(ram, arguments)?;
        }
        Ok(Cycle { taken, sent, has_changed: self.clock() || has_changed })
    }

    fn settle(&mut self, offered: &[Option<&Bits>]) {
        for (position, signal) in self.pipeline.signals.iter().enumerate() {
            self.values[position] = match &signal.driver {
                Driver::InputValid(input) => Bits::from_bool(offered[*input].is_some()),
                Driver::InputData(input) => {
                    offered[*input].unwrap_or(&self.values[position]).clone()
                }
                Driver::Apply(operator, operands) => {
                    let operands: SmallVec<[&Bits; 3]> =
                        operands.iter().map(|&id| self.get(id)).collect();
                    operator.eval(&operands, signal.width)
                }
                Driver::RamData { ram, port } => self.rams[*ram].read[*port][0].1.clone(),
                Driver::Constant(_) | Driver::OutputReady(_) | Driver::Register { .. } => continue,
            };
        }
    }

    /// Says whether a word changed, or a port's data has yet to.
    fn clock_ram(
        &mut self,
        position: usize,
        arguments: &mut Arguments,
    ) -> Result<bool, Diagnostic> {
        let (ram, state) = (&self.pipeline.rams[position], &mut self.rams[position]);
        let value = |signal: SignalId| &self.values[signal.index()];
        let (initial, written, first, mut stores) = match &ram.home {
            RamHome::Local { contents } => (&contents[..], &mut state.written, 0, None),
            RamHome::Argument { bank, .. } => {
                let Storage { written, stores, .. } = &mut arguments.storage[state.memory];
                (&arguments.initial[state.memory][..], written, u64::from(*bank), Some(stores))
            }
        };
        let (mut writes, mut has_changed) = (SmallVec::<[_; 2]>::new(), false);
        for (port, read) in ram.ports.iter().zip(&mut state.read) {
            if value(port.enable).is_one() {
                let address = value(port.address).resize(bits_to_count(ram.words)).resize(64);
                if address.low_word() >= ram.words {
                    return Err(address_fault(ram.span, &address, ram.words));
                }
                let element = address.low_word() * u64::from(state.interface.banks) + first;
                let word = written.get(&element).or(initial.get(element as usize));
                let word = word.cloned().unwrap_or_else(|| Bits::zero(ram.width));
                if let Some(write) = port.write.filter(|write| value(write.enable).is_one()) {
                    has_changed |= word != *value(write.data);
                    writes.push((element, value(write.data).clone()));
                } else if word != read[read.len() - 1].1 {
                    read.push_back((self.cycle + u64::from(state.interface.latency) - 1, word));
                }
            }
            has_changed |= read.len() > 1;
            if read.get(1).is_some_and(|(due, _)| *due == self.cycle) {
                read.pop_front();
            }
        }
        stores.iter_mut().for_each(|stores| **stores += writes.len() as u64);
        written.extend(writes);
        Ok(has_changed)
    }

    /// Says whether a register changed.
    fn clock(&mut self) -> bool {
        let change = |(position, signal): (usize, &Signal)| match signal.driver {
            Driver::Register { next, enable, .. }
                if self.is_set(enable) && *self.get(next) != self.values[position] =>
            {
                Some((position, self.get(next).clone()))
            }
            _ => None,
        };
        let changes: Vec<_> = self.pipeline.signals.iter().enumerate().filter_map(change).collect();
        let has_changed = !changes.is_empty();
        changes.into_iter().for_each(|(position, value)| self.values[position] = value);
        has_changed
    }

    fn get(&self, signal: SignalId) -> &Bits {
        &self.values[signal.index()]
    }

    fn is_set(&self, signal: SignalId) -> bool {
        self.get(signal).is_one()
    }
}
