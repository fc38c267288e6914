//! What each process does with its tokens.

use smallvec::SmallVec;

use super::Stop;
use super::causes::Causes;
use super::execution::{Execution, Token};
use super::kernels::Kernel;
use super::network::{Action, Process};
use super::unit::{Arguments, Unit};
use crate::base::bits::Bits;
use crate::base::float::Noise;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::Compute;
use crate::graph::pipeline::Pipeline;

type Values = SmallVec<[Bits; 4]>;

impl<'p> Execution<'_, 'p> {
    /// Fires the process once, if it has the right tokens. It has as many as `Process::needs` says.
    pub fn fire(&mut self, id: usize) -> Result<bool, Stop> {
        let process = &self.network.processes[id];
        match process.action {
            Action::Merge => return Ok(self.merge(id, process)),
            Action::Mux => return self.mux(id, process),
            Action::Unit(pipeline) => return self.step_unit(id, process, pipeline),
            Action::Never => return Ok(false),
            Action::Input(input) if self.firings(id) == self.stimulus.channels[input].len() => {
                return Ok(false);
            }
            Action::Output(_) if self.firings(id) == self.budget.tokens => return Ok(false),
            _ => {}
        }
        // Nearly every op has one or two inputs, and then needs no list.
        let first = process.inputs.start;
        let result = match process.inputs.len() {
            1 => {
                let token = self.take(first);
                self.apply(id, process, &[token.value], &token.causes)
            }
            2 => {
                let (a, b) = (self.take(first), self.take(first + 1));
                self.apply(id, process, &[a.value, b.value], &a.causes.union(&b.causes))
            }
            _ => {
                let (mut values, mut causes) = (Values::new(), Causes::default());
                for link in process.inputs.clone() {
                    let token = self.take(link);
                    values.push(token.value);
                    causes = causes.union(&token.causes);
                }
                self.apply(id, process, &values, &causes)
            }
        };
        result.map(|()| true)
    }

    fn firings(&self, id: usize) -> usize {
        self.states[id].firings as usize
    }

    /// For the processes that take a token from every input.
    fn apply(
        &mut self,
        id: usize,
        process: &Process,
        values: &[Bits],
        causes: &Causes,
    ) -> Result<(), Stop> {
        let (network, outputs) = (self.network, &process.outputs);
        let first_type = || match process.inputs.is_empty() {
            true => &Type::None,
            false => network.ty(network.links[process.inputs.start].channel),
        };
        match process.action {
            Action::Input(input) => {
                self.send(outputs[0], &self.stimulus.channels[input][self.firings(id)], causes);
            }
            Action::Output(output) => self.outputs[output].extend_from_slice(values),
            Action::Compute(compute) => {
                let mut value = compute.eval(values, first_type(), network.ty(outputs[0]));
                if let (Some(noise), Compute::Arith(Operator::Float(operator))) =
                    (&mut self.noise, compute)
                {
                    value = noise.disturb(*operator, values, value);
                }
                self.send(outputs[0], &value, causes);
            }
            Action::Route(ref sources) => {
                for (&output, &source) in outputs.iter().zip(sources) {
                    self.send(output, &values[source], causes);
                }
            }
            Action::Unpack => {
                for (&output, field) in outputs.iter().zip(first_type().fields()) {
                    self.send(output, &values[0].extract(field.low, field.ty.width()), causes);
                }
            }
            Action::CondBranch => {
                self.send(outputs[usize::from(values[0].is_zero())], &values[1], causes);
            }
            Action::Buffer(_) => self.send(outputs[0], &values[0], causes),
            Action::Load(memory) | Action::Store(memory) => {
                self.access(id, memory, values, causes.clone())?
            }
            Action::Kernel(function, ref memories) => {
                let (results, causes) = self.call(id, (function, memories), values, causes)?;
                outputs
                    .iter()
                    .zip(results)
                    .for_each(|(&output, value)| self.send(output, &value, &causes));
            }
            Action::Sink => {}
            Action::Merge | Action::Mux | Action::Unit(_) | Action::Never => {
                unreachable!("these do not join their inputs")
            }
        }
        Ok(())
    }

    /// Gives the results and their causes. A call counts as one access to the whole of each memory.
    fn call(
        &mut self,
        id: usize,
        (function, memories): (usize, &[usize]),
        values: &[Bits],
        causes: &Causes,
    ) -> Result<(Values, Causes), Stop> {
        let (network, event) = (self.network, self.states[id].firings + 1);
        let kernel = self.kernels.entry(id).or_insert_with(|| {
            Kernel::new(&network.kernels[&function])
                .with_noise(self.noise.as_mut().map(Noise::fork))
        });
        let contents = |&memory: &usize| {
            self.memories[memory].whole.as_ref().unwrap_or(&self.stimulus.memories[memory]).clone()
        };
        let mut after = Vec::from_iter(memories.iter().map(contents));
        let results = kernel.call(values.iter(), &mut after, &mut self.budget.steps)?.collect();
        for (&memory, after) in memories.iter().zip(after) {
            let storage = &mut self.memories[memory];
            let changes =
                *storage.whole.as_ref().unwrap_or(&self.stimulus.memories[memory]) != after;
            (storage.whole, storage.stores) = (Some(after), storage.stores + 1);
            self.order_call(id, memory, changes, causes);
        }
        let site = network.processes[id].site;
        Ok((results, site.map_or_else(|| causes.clone(), |site| causes.with_event(site, event))))
    }

    fn merge(&mut self, id: usize, process: &Process) -> bool {
        let Some(link) = process.inputs.clone().find(|&link| !self.queues[link].is_empty()) else {
            return false;
        };
        self.check_rival(id, link);
        let Token { value, mut causes } = self.take(link);
        let state = &mut self.states[id];
        if let Some(site) = process.site {
            causes = causes.union(&state.causes).with_event(site, state.firings + 1);
            (state.causes, state.last_choice) = (causes.clone(), link);
        }
        self.send(process.outputs[0], &value, &causes);
        if let Some(&index) = process.outputs.get(1) {
            let number =
                Bits::new(self.network.ty(index).width(), (link - process.inputs.start) as u64);
            self.send(index, &number, &causes);
        }
        true
    }

    fn mux(&mut self, id: usize, process: &Process) -> Result<bool, Stop> {
        let first = process.inputs.start;
        let Some(select) = self.queues[first].front() else { return Ok(false) };
        let link = first
            + 1
            + self.in_range(first, &select.value, process.inputs.len() as u64 - 1)? as usize;
        if self.queues[link].is_empty() {
            return Ok(false);
        }
        let (select, token) = (self.take(first), self.take(link));
        let causes = token.causes.union(&select.causes).union(&self.states[id].causes);
        self.send(process.outputs[0], &token.value, &causes);
        self.states[id].causes = causes;
        Ok(true)
    }

    fn in_range(&self, link: usize, value: &Bits, bound: u64) -> Result<u64, Stop> {
        let fault = || self.network.flat.out_of_range(self.network.links[link].end, value, bound);
        value.to_u64().filter(|&number| number < bound).ok_or_else(|| Stop::OutOfRange(fault()))
    }

    fn access(
        &mut self,
        id: usize,
        memory: usize,
        values: &[Bits],
        mut causes: Causes,
    ) -> Result<(), Stop> {
        let (process, definition) = (&self.network.processes[id], &self.network.memories[memory]);
        let (address, stored) = values.split_last().expect("an access ends in its address");
        let address = self.in_range(process.inputs.end - 1, address, definition.ty.size())?;
        if let Some(site) = process.site {
            causes = self.order_access(id, site, memory, address, &causes);
        }
        let storage = &mut self.memories[memory];
        if let [value] = stored {
            storage.written.insert(address, value.clone());
            storage.stores += 1;
        } else {
            let initial =
                self.stimulus.memories.get(memory).map_or(definition.contents, Vec::as_slice);
            let value = storage.written.get(&address).or(initial.get(address as usize)).cloned();
            let zero = || Bits::zero(definition.ty.element.width());
            self.send(process.outputs[0], &value.unwrap_or_else(zero), &causes);
        }
        self.send(process.outputs[process.outputs.len() - 1], &Bits::NONE, &causes);
        Ok(())
    }

    /// One clock cycle, with every output ready. Says whether anything happened.
    fn step_unit(
        &mut self,
        id: usize,
        process: &Process,
        pipeline: &'p Pipeline,
    ) -> Result<bool, Stop> {
        let offered: Vec<Option<&Bits>> =
            process.inputs.clone().map(|link| Some(&self.queues[link].front()?.value)).collect();
        let top = &self.network.program.design.functions[self.network.flat.scopes[0].function];
        let unit = self.units.entry(id).or_insert_with(|| Unit::new(pipeline, &top.params));
        let mut arguments =
            Arguments { initial: &self.stimulus.memories, storage: &mut self.memories };
        let cycle = unit.step(&offered, &mut arguments).map_err(Stop::OutOfRange)?;
        for &input in &cycle.taken {
            let token = self.take(process.inputs.start + input);
            self.states[id].causes = self.states[id].causes.union(&token.causes);
        }
        let causes = self.states[id].causes.clone();
        cycle
            .sent
            .iter()
            .for_each(|(output, value)| self.send(process.outputs[*output], value, &causes));
        Ok(cycle.has_changed || !cycle.taken.is_empty() || !cycle.sent.is_empty())
    }
}
