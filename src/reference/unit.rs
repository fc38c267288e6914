//! Simulates a scheduled pipeline that stands in the input itself, as `opt` prints it. Its netlist
//! is its only definition.

use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::graph::pipeline::{Driver, Pipeline, Signal, SignalId, Start};

pub struct Unit<'p> {
    pipeline: &'p Pipeline,
    values: Vec<Bits>,
}

pub struct Cycle {
    /// The inputs whose tokens moved.
    pub taken: Vec<usize>,
    pub sent: Vec<(usize, Bits)>,
    pub has_changed: bool,
}

impl<'p> Unit<'p> {
    pub fn new(pipeline: &'p Pipeline) -> Self {
        let start = |signal: &Signal| match &signal.driver {
            Driver::Constant(value)
            | Driver::Register { start: Start::Reset(value) | Start::PowerUp(value), .. } => {
                value.clone()
            }
            Driver::OutputReady(_) => Bits::from_bool(true),
            _ => Bits::zero(signal.width),
        };
        Self { pipeline, values: pipeline.signals.iter().map(start).collect() }
    }

    /// `offered` has the token that waits at each input.
    pub fn step(&mut self, offered: &[Option<&Bits>]) -> Cycle {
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
        Cycle { taken: taken.collect(), sent: sent.collect(), has_changed: self.clock() }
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
                Driver::Constant(_)
                | Driver::OutputReady(_)
                | Driver::Register { .. }
                | Driver::RamData { .. } => continue,
            };
        }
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
