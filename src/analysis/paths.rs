//! Each op's combinational paths, declared once. Loop detection, buffer placement and the timing
//! estimate all read them from here.

use std::ops::Range;

use super::cost;
use crate::graph::pipeline::{Driver, Pipeline};
use crate::graph::{Buffer, BufferKind, Compute, Graph, MemoryPorts, Node, Op};
use crate::target::{Mapping, Target};
use Pin::{In, Inner, Out, Register};
use Signal::{Data, Ready, Valid};

/// One of a channel's three wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signal {
    Valid,
    Data,
    Ready,
}

impl std::fmt::Display for Signal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["valid", "data", "ready"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pin {
    In(usize, Signal),
    Out(usize, Signal),
    /// A point inside the op where paths meet, which keeps their number linear in its size.
    Inner(usize),
    /// Any of the op's registers.
    Register,
}

/// Never starts at a wire that the op drives, nor ends at one that it reads.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub from: Pin,
    pub to: Pin,
    /// In ns.
    pub delay: f32,
}

/// Appends the paths of `node`. `callees` has those of each function, as an instance sees them.
pub fn declare(
    graph: &Graph,
    node: &Node,
    callees: &[Vec<Path>],
    target: &Target,
    found: &mut Vec<Path>,
) {
    let mut paths = Paths { graph, node, target, found, inner: 0 };
    let (inputs, outputs) = (node.inputs().len(), node.outputs().len());
    match &node.op {
        Op::Input(_) | Op::Output(_) | Op::Source | Op::Never | Op::Sink => {}
        Op::Compute(compute) => paths.compute(compute),
        Op::Fork | Op::Unpack | Op::StructExplode => {
            paths.fork(In(0, Valid), 0..outputs, In(0, Ready));
            paths.copy_data(0..outputs);
        }
        Op::LazyFork => paths.lazy_fork(),
        Op::Sync => {
            paths.sync(0..inputs, 0..outputs);
            (0..outputs).for_each(|i| paths.add(In(i, Data), Out(i, Data), 0.0));
        }
        Op::Merge | Op::ControlMerge => paths.merge(),
        Op::Mux => paths.mux(),
        Op::CondBranch => paths.cond_branch(),
        Op::Branch => paths.wire(0, 0),
        Op::Buffer(buffer) => paths.buffer(buffer),
        Op::Load => {
            let addresses = inputs - 2;
            paths.wire(addresses, 0);
            paths.sync((0..addresses).chain([inputs - 1]), 1..outputs);
            (0..addresses).for_each(|i| paths.add(In(i, Data), Out(i + 1, Data), 0.0));
        }
        Op::Store => {
            paths.sync(0..inputs, 0..outputs);
            (0..outputs).for_each(|i| paths.add(In(i, Data), Out((i + 1) % outputs, Data), 0.0));
        }
        Op::Memory(memory) => paths.memory(memory.ports, &cost::of_memory(memory, target)),
        Op::ExtMemory { ports, .. } => paths.ext_memory(*ports),
        Op::Instance { callee, .. } => paths.found.extend_from_slice(&callees[*callee]),
        Op::Pipeline(pipeline) => paths.pipeline(pipeline),
    }
}

/// The paths of a module whose insides are unknown: all that the protocol allows.
pub fn of_outside_module(inputs: usize, outputs: usize) -> Vec<Path> {
    let path = |from, to| Path { from, to, delay: 0.0 };
    let (forward, backward) = (Inner(0), Inner(1));
    let mut paths = vec![path(forward, backward)];
    for i in 0..inputs {
        paths.extend([Valid, Data].map(|signal| path(In(i, signal), forward)));
        paths.push(path(backward, In(i, Ready)));
    }
    for i in 0..outputs {
        paths.extend([Valid, Data].map(|signal| path(forward, Out(i, signal))));
        paths.push(path(Out(i, Ready), backward));
    }
    paths
}

/// The delays of valid and of data through an eager fork.
pub fn through_fork(results: usize, target: &Target) -> (f32, f32) {
    let loads = results as u32;
    (target.gate_delay(results.min(2)) + target.fanout_delay(loads / 2), target.fanout_delay(loads))
}

/// The delay from a queue's registers to the data of its result.
pub fn queue_read(slots: u32, target: &Target) -> f32 {
    target.gate_delay(2 * slots as usize - 1).min(2.0 * target.lut)
}

struct Paths<'a> {
    graph: &'a Graph,
    node: &'a Node,
    target: &'a Target,
    found: &'a mut Vec<Path>,
    inner: usize,
}

impl Paths<'_> {
    fn add(&mut self, from: Pin, to: Pin, delay: f32) {
        self.found.push(Path { from, to, delay });
    }

    fn gate(&self, inputs: usize) -> f32 {
        self.target.gate_delay(inputs)
    }

    /// A new inner pin that depends on all of `sources`.
    fn gather(&mut self, sources: impl IntoIterator<Item = Pin>, delay: f32) -> Pin {
        let pin = Inner(self.inner);
        self.inner += 1;
        sources.into_iter().for_each(|source| self.add(source, pin, delay));
        pin
    }

    /// What a signal pays to reach every bit of the first result.
    fn spread(&self) -> f32 {
        self.target.fanout_delay(self.graph[self.node.outputs()[0]].ty.width())
    }

    fn wire(&mut self, input: usize, output: usize) {
        self.add(In(input, Valid), Out(output, Valid), 0.0);
        self.add(In(input, Data), Out(output, Data), 0.0);
        self.add(Out(output, Ready), In(input, Ready), 0.0);
    }

    fn copy_data(&mut self, outputs: Range<usize>) {
        let delay = through_fork(outputs.len(), self.target).1;
        outputs.for_each(|i| self.add(In(0, Data), Out(i, Data), delay));
    }

    /// Joins `inputs`, which go when `taken` is set. Returns the pin that says that all are valid.
    fn join(&mut self, inputs: impl Iterator<Item = usize> + Clone, taken: Pin) -> Pin {
        let count = inputs.clone().count();
        let valid = self.gather(inputs.clone().map(|i| In(i, Valid)), self.gate(count));
        for i in inputs {
            self.add(taken, In(i, Ready), self.gate(count.min(2)));
            if count > 1 {
                self.add(valid, In(i, Ready), self.gate(2));
            }
        }
        valid
    }

    /// An eager fork of `valid` to `outputs`, which sets `ready` when the last has left.
    fn fork(&mut self, valid: Pin, outputs: impl IntoIterator<Item = usize> + Clone, ready: Pin) {
        let count = outputs.clone().into_iter().count();
        let (forward, backward) =
            (through_fork(count, self.target).0, self.gate(2 * count - count.min(1)));
        for i in outputs {
            self.add(valid, Out(i, Valid), forward);
            self.add(Out(i, Ready), ready, backward);
            self.add(Out(i, Ready), Register, backward + self.gate(3));
        }
    }

    fn sync(&mut self, inputs: impl Iterator<Item = usize> + Clone, outputs: Range<usize>) {
        let left = self.gather([], 0.0);
        let valid = self.join(inputs, left);
        self.fork(valid, outputs, left);
    }

    fn compute(&mut self, compute: &Compute) {
        let inputs = 0..self.node.inputs().len();
        let valid = self.join(inputs.clone(), Out(0, Ready));
        self.add(valid, Out(0, Valid), 0.0);
        let operation = match compute {
            Compute::Constant(_) | Compute::Join => return,
            Compute::Arith(operator) => Some(cost::of_operator(self.graph, self.node, *operator)),
            Compute::Pack
            | Compute::StructCreate
            | Compute::StructExtract(_)
            | Compute::StructInject(_) => None,
        };
        for i in inputs {
            let delay = operation.map_or(0.0, |operation| self.target.delay(&operation, i));
            self.add(In(i, Data), Out(0, Data), delay);
        }
    }

    /// Each result's valid waits for the readies before it and for those after it.
    fn lazy_fork(&mut self) {
        let count = self.node.outputs().len();
        self.copy_data(0..count);
        for i in 0..count {
            self.add(In(0, Valid), Out(i, Valid), self.gate(count));
            self.add(Out(i, Ready), In(0, Ready), self.gate(count));
        }
        for reversed in [false, true] {
            let mut others = self.gather([], 0.0);
            for i in (0..count).map(|i| if reversed { count - 1 - i } else { i }) {
                self.add(others, Out(i, Valid), self.gate(count));
                others = self.gather([others, Out(i, Ready)], 0.0);
            }
        }
    }

    /// Passes on the data of one of `inputs`, as `choice` says.
    fn choose_data(&mut self, choice: Pin, inputs: Range<usize>) {
        let delay = self.target.tree_delay(inputs.len() as u32);
        self.add(choice, Out(0, Data), delay + self.spread());
        inputs.for_each(|i| self.add(In(i, Data), Out(0, Data), delay));
    }

    fn merge(&mut self) {
        let (inputs, outputs) = (self.node.inputs().len(), self.node.outputs().len());
        let choice = self.gather((0..inputs).map(|i| In(i, Valid)), self.gate(2 * inputs - 1));
        let left = self.gather([], 0.0);
        self.fork(choice, 0..outputs, left);
        self.choose_data(choice, 0..inputs);
        (1..outputs).for_each(|index| self.add(choice, Out(index, Data), 0.0));
        for i in 0..inputs {
            self.add(choice, In(i, Ready), self.gate(2));
            self.add(left, In(i, Ready), self.gate(2));
        }
    }

    fn mux(&mut self) {
        let inputs = self.node.inputs().len();
        let sources = (0..inputs).map(|i| In(i, Valid)).chain([In(0, Data)]);
        let valid = self.gather(sources, self.gate(inputs + 1));
        self.add(valid, Out(0, Valid), 0.0);
        self.choose_data(In(0, Data), 1..inputs);
        for i in 0..inputs {
            self.add(valid, In(i, Ready), self.gate(2));
            self.add(Out(0, Ready), In(i, Ready), self.gate(3));
        }
    }

    fn cond_branch(&mut self) {
        let valid = self.gather([In(0, Valid), In(0, Data), In(1, Valid)], self.gate(3));
        for side in 0..2 {
            self.add(valid, Out(side, Valid), 0.0);
            self.add(In(1, Data), Out(side, Data), 0.0);
            self.add(valid, In(side, Ready), self.gate(2));
            (0..2).for_each(|i| self.add(Out(side, Ready), In(i, Ready), self.gate(4)));
        }
    }

    fn buffer(&mut self, buffer: &Buffer) {
        let enable = self.gate(2) + self.spread();
        let read = queue_read(buffer.slots, self.target);
        self.add(In(0, Valid), Register, self.gate(3));
        match buffer.kind {
            BufferKind::Seq => {
                self.add(In(0, Data), Register, self.gate(3));
                self.add(Out(0, Ready), Register, enable);
            }
            BufferKind::Pipe => {
                let any_room = self.gate(buffer.slots as usize + 1);
                self.add(Out(0, Ready), In(0, Ready), any_room);
                self.add(Out(0, Ready), Register, any_room + self.spread());
            }
            BufferKind::Queue => {
                self.add(Register, Out(0, Data), read);
                self.add(Out(0, Ready), Register, self.gate(4));
            }
            BufferKind::Fifo => {
                self.add(In(0, Valid), Out(0, Valid), self.gate(2));
                self.add(In(0, Data), Out(0, Data), self.target.lut);
                self.add(Register, Out(0, Data), read.max(self.spread()) + self.target.lut);
                self.add(Out(0, Ready), Register, self.gate(4));
            }
        }
    }

    fn load_ready(&mut self, ports: MemoryPorts, load: usize, delay: f32) {
        for reply in [ports.load_data(load), ports.load_done(load)] {
            self.add(Out(reply, Ready), In(ports.load_address(load), Ready), delay);
        }
    }

    /// A store is granted when it wants to write and none before it does.
    fn memory(&mut self, ports: MemoryPorts, mapping: &Mapping) {
        for load in 0..ports.loads {
            self.load_ready(ports, load, self.gate(4));
            self.add(Register, Out(ports.load_data(load), Data), mapping.read_delay);
            self.add(In(ports.load_address(load), Data), Register, mapping.setup);
        }
        let mut wanted = self.gather([], 0.0);
        for store in 0..ports.stores {
            let operands = [ports.store_data(store), ports.store_address(store)];
            let own = operands.map(|i| In(i, Valid));
            let done = Out(ports.store_done(store), Ready);
            wanted = self.gather(own.into_iter().chain([done, wanted]), 0.0);
            operands
                .iter()
                .for_each(|&i| self.add(wanted, In(i, Ready), self.gate(4 * ports.stores)));
        }
        self.add(wanted, Register, self.gate(4 * ports.stores) + self.target.lut);
    }

    /// Outside, a request's ready may depend on any request and on its own reply's ready.
    fn ext_memory(&mut self, ports: MemoryPorts) {
        let inputs = 0..self.node.inputs().len();
        let requested = self.gather(inputs.clone().map(|i| In(i, Valid)), 0.0);
        inputs.for_each(|i| self.add(requested, In(i, Ready), self.gate(2)));
        (0..ports.loads).for_each(|load| self.load_ready(ports, load, self.gate(4)));
        for store in 0..ports.stores {
            for i in [ports.store_data(store), ports.store_address(store)] {
                self.add(Out(ports.store_done(store), Ready), In(i, Ready), self.gate(2));
            }
        }
    }

    /// Paths between the unit's own registers are left out: its figures account for them.
    fn pipeline(&mut self, pipeline: &Pipeline) {
        let times = cost::signal_times(pipeline, self.target);
        let mut from_port = vec![false; times.len()];
        for (i, signal) in pipeline.signals.iter().enumerate() {
            let before = self.found.len();
            match &signal.driver {
                Driver::InputValid(input) => self.add(In(*input, Valid), Inner(i), 0.0),
                Driver::InputData(input) => self.add(In(*input, Data), Inner(i), 0.0),
                Driver::OutputReady(output) => self.add(Out(*output, Ready), Inner(i), 0.0),
                Driver::Constant(_) | Driver::Register { .. } | Driver::RamData { .. } => {}
                Driver::Apply(_, operands) => {
                    for operand in operands.iter().filter(|id| from_port[id.index()]) {
                        self.add(Inner(operand.index()), Inner(i), times[i].delay);
                    }
                }
            }
            from_port[i] = self.found.len() > before;
        }
        let mut loads = vec![0u32; times.len()];
        for signal in &pipeline.signals {
            if let Driver::Register { next, enable, .. } = signal.driver {
                loads[next.index()] += 1;
                loads[enable.index()] += signal.width;
            }
        }
        let setups = cost::ram_setups(pipeline, self.target);
        for (id, setup) in setups.filter(|(id, _)| from_port[id.index()]) {
            self.add(Inner(id.index()), Register, setup);
        }
        for i in (0..times.len()).filter(|&i| from_port[i] && loads[i] > 0) {
            self.add(Inner(i), Register, self.target.fanout_delay(loads[i]));
        }
        let readies = pipeline.ready.iter().enumerate().map(|(i, &id)| (Some(id), In(i, Ready)));
        let outputs = pipeline.outputs.iter().enumerate();
        let sent =
            outputs.flat_map(|(i, o)| [(Some(o.valid), Out(i, Valid)), (o.data, Out(i, Data))]);
        for (id, pin) in readies.chain(sent) {
            if let Some(id) = id {
                self.add(Inner(id.index()), pin, 0.0);
                self.add(Register, pin, times[id.index()].arrival);
            }
        }
    }
}
