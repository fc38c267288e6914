//! The cycle behaviour of each op, as gates. `docs/reference/ops.md` is the specification.

use rustc_hash::FxHashMap;

use super::netlist::{Gate, Net, Netlist};
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::operator::Predicate;
use crate::base::types::Type;
use crate::graph::flat::{End, Flat, FlatNode};
use crate::graph::pipeline::{Driver, Pipeline, SignalId};
use crate::graph::{Compute, Op};
use crate::interface::{Interface, Role};

/// How many ports' handshakes share a word on the way in. Each has two bits, `valid` below `ready`,
/// and the last port has the lowest.
pub const PER_WORD: usize = 32;

/// A channel. Its producer connects `valid` and `data`, and its consumer `ready`.
#[derive(Clone, Copy)]
pub struct Wires {
    pub valid: Net,
    pub ready: Net,
    pub data: Net,
}

/// One RAM port of the top.
#[derive(Clone, Copy)]
pub struct RamWires {
    pub enable: Net,
    pub address: Net,
    pub writes: Net,
    pub written: Net,
    pub read: Net,
}

/// A select or an address that must stay below `bound`.
pub struct RangeCheck {
    pub fails: Net,
    pub value: Net,
    pub bound: u64,
    pub at: End,
}

#[derive(Default)]
pub struct Cells {
    pub net: Netlist,
    pub channels: Vec<Wires>,
    pub ports: Vec<Wires>,
    /// In the order of the interface.
    pub rams: Vec<RamWires>,
    /// The outside's side of the ports' handshakes, packed as `PER_WORD` says.
    pub driven: Vec<Net>,
    pub checks: Vec<RangeCheck>,
    pub fill: Vec<(usize, Vec<Net>)>,
    pub pipelines: FxHashMap<usize, Net>,
}

impl Cells {
    pub fn build(flat: &Flat, interface: &Interface) -> Result<Self, Diagnostic> {
        let mut cells = Self::default();
        cells.channels =
            flat.channels.iter().map(|channel| cells.wires(channel.ty.width())).collect();
        cells.ports = interface.channels.iter().map(|port| cells.wires(port.ty.width())).collect();
        cells.drive_ports(interface);
        cells.rams = interface.rams.iter().map(|pins| cells.idle_ram_port(pins)).collect();
        let first_output = interface.channels.len() - interface.all_outputs().count();
        let mut param_ports = vec![0; flat.design.functions[flat.scopes[0].function].params.len()];
        for (position, port) in interface.channels.iter().enumerate() {
            if let Role::Input(param) = port.role {
                param_ports[param] = position;
            }
        }
        for (position, node) in flat.nodes.iter().enumerate() {
            let wires = |links: &[usize]| links.iter().map(|&link| cells.channels[link]).collect();
            let (mut ins, mut outs): (Vec<_>, Vec<_>) = (wires(&node.inputs), wires(&node.outputs));
            match *node.op {
                Op::Input(param) => ins.push(cells.ports[param_ports[param]]),
                Op::Output(output) => outs.push(cells.ports[first_output + output]),
                _ => {}
            }
            cells.node(flat, interface, position, &ins, &outs)?;
        }
        Ok(cells)
    }

    fn drive_ports(&mut self, interface: &Interface) {
        for (wires, ports) in self.ports.chunks(PER_WORD).zip(interface.channels.chunks(PER_WORD)) {
            let word = self.net.add(Gate::Open, 2 * ports.len() as u32);
            for (position, (wires, port)) in (0..).zip(wires.iter().zip(ports).rev()) {
                let bit = self.net.extract(word, 2 * position + u32::from(!port.is_input()), 1);
                self.net.connect(if port.is_input() { wires.valid } else { wires.ready }, bit);
            }
            self.driven.push(word);
        }
    }

    fn node(
        &mut self,
        flat: &Flat,
        interface: &Interface,
        position: usize,
        ins: &[Wires],
        outs: &[Wires],
    ) -> Result<(), Diagnostic> {
        let node = &flat.nodes[position];
        let input_type = || flat.channels[node.inputs[0]].ty;
        match node.op {
            Op::Input(_) | Op::Output(_) | Op::Branch => self.wire(ins[0], outs[0]),
            Op::Compute(compute) => {
                let value = self.value(compute, flat, node, ins);
                let valid = self.join(ins, outs[0].ready);
                self.drive(outs[0], valid, value);
            }
            Op::Fork => self.sync(ins, outs, &vec![ins[0].data; outs.len()]),
            Op::LazyFork => self.lazy_fork(ins[0], outs),
            Op::Unpack | Op::StructExplode => {
                let field = |index| self.field(ins[0].data, input_type(), index);
                let fields: Vec<Net> = (0..outs.len()).map(field).collect();
                self.sync(ins, outs, &fields);
            }
            Op::Sync => self.sync(ins, outs, &data(ins)),
            Op::Merge | Op::ControlMerge => self.merge(ins, outs),
            Op::Mux => self.mux(position, ins[0], &ins[1..], outs[0]),
            Op::CondBranch => self.cond_branch(ins, outs),
            Op::Buffer(buffer) => self.buffer(position, buffer, ins[0], outs[0]),
            Op::Source | Op::Never => {
                let valid = self.net.bit(matches!(node.op, Op::Source));
                let zero = self.net.constant(Bits::zero(self.net.width(outs[0].data)));
                self.drive(outs[0], valid, zero);
            }
            Op::Sink => self.sync(ins, &[], &[]),
            Op::Load => {
                let (addresses, [reply, control]) =
                    ins.split_last_chunk().expect("a load's inputs");
                self.wire(*reply, outs[0]);
                self.sync(&[addresses, &[*control]].concat(), &outs[1..], &data(addresses));
            }
            Op::Store => {
                let (addresses, [value, _]) = ins.split_last_chunk().expect("a store's inputs");
                self.sync(ins, outs, &data(&[&[*value], addresses].concat()));
            }
            Op::Memory(memory) => self.memory(position, memory, ins, outs),
            Op::ExtMemory { param, ports, .. } => {
                let memory = interface.memory_of(*param);
                self.outside_memory(flat, position, memory, *ports, ins, outs);
            }
            Op::Instance { callee, .. } => return Err(no_body(flat, node, *callee)),
            Op::Pipeline(pipeline) => self.pipeline(position, pipeline, interface, ins, outs),
        }
        Ok(())
    }

    pub fn wires(&mut self, width: u32) -> Wires {
        let [valid, ready, data] = [1, 1, width].map(|width| self.net.add(Gate::Open, width));
        Wires { valid, ready, data }
    }

    pub fn drive(&mut self, out: Wires, valid: Net, data: Net) {
        self.net.connect(out.valid, valid);
        self.net.connect(out.data, data);
    }

    pub fn wire(&mut self, from: Wires, to: Wires) {
        self.drive(to, from.valid, from.data);
        self.net.connect(from.ready, to.ready);
    }

    /// Connects the inputs' readies, and returns whether all are valid.
    pub fn join(&mut self, ins: &[Wires], ready: Net) -> Net {
        let valid = self.net.all(ins.iter().map(|input| input.valid));
        let taken = if ins.len() == 1 { ready } else { self.net.and(valid, ready) };
        ins.iter().for_each(|input| self.net.connect(input.ready, taken));
        valid
    }

    /// Offers each value until it has left, and returns whether the last leaves in this cycle.
    pub fn eager_fork(&mut self, valid: Net, outs: &[Wires], values: &[Net]) -> Net {
        if let [out] = outs {
            self.drive(*out, valid, values[0]);
            return out.ready;
        }
        let left: Vec<Net> = outs.iter().map(|_| self.net.flag()).collect();
        let settled: Vec<Net> =
            outs.iter().zip(&left).map(|(out, &left)| self.net.or(left, out.ready)).collect();
        let ready = self.net.all(settled.iter().copied());
        for (index, &out) in outs.iter().enumerate() {
            let offered = self.net.unless(valid, left[index]);
            self.drive(out, offered, values[index]);
            let stays_left = self.net.unless(settled[index], ready);
            self.net.update_if(valid, left[index], stays_left);
        }
        ready
    }

    pub fn sync(&mut self, ins: &[Wires], outs: &[Wires], values: &[Net]) {
        let ready = self.net.add(Gate::Open, 1);
        let valid = self.join(ins, ready);
        let all_leave = self.eager_fork(valid, outs, values);
        self.net.connect(ready, all_leave);
    }

    fn lazy_fork(&mut self, input: Wires, outs: &[Wires]) {
        let mut ready_from = vec![self.net.bit(true); outs.len() + 1];
        for (index, out) in outs.iter().enumerate().rev() {
            ready_from[index] = self.net.and(out.ready, ready_from[index + 1]);
        }
        self.net.connect(input.ready, ready_from[0]);
        let mut valid_and_ready_before = input.valid;
        for (index, &out) in outs.iter().enumerate() {
            let valid = self.net.and(valid_and_ready_before, ready_from[index + 1]);
            self.drive(out, valid, input.data);
            valid_and_ready_before = self.net.and(valid_and_ready_before, out.ready);
        }
    }

    /// With a second output, a control merge.
    fn merge(&mut self, ins: &[Wires], outs: &[Wires]) {
        let index_width = outs.get(1).map_or(0, |index| self.net.width(index.data));
        let mut index = self.net.constant(Bits::zero(index_width));
        let mut value = ins[0].data;
        if ins.len() == 1 {
            return self.sync(ins, outs, &[value, index]);
        }
        let held: Vec<Net> = ins.iter().map(|_| self.net.flag()).collect();
        let mut taken = self.net.any(held.iter().copied());
        let mut chosen = Vec::new();
        for (position, (input, &held)) in (0..).zip(ins.iter().zip(&held)) {
            let first = self.net.unless(input.valid, taken);
            taken = self.net.or(taken, input.valid);
            let wins = self.net.or(held, first);
            let number = self.net.constant(Bits::new(index_width, position));
            value = self.net.select(wins, input.data, value);
            index = self.net.select(wins, number, index);
            chosen.push(self.net.and(wins, input.valid));
        }
        let valid = self.net.any(chosen.iter().copied());
        let leaves = self.eager_fork(valid, outs, &[value, index]);
        for ((input, held), chosen) in ins.iter().zip(held).zip(chosen) {
            let (ready, stays) = (self.net.and(chosen, leaves), self.net.unless(chosen, leaves));
            self.net.connect(input.ready, ready);
            self.net.update(held, stays);
        }
    }

    fn mux(&mut self, node: usize, select: Wires, ins: &[Wires], out: Wires) {
        self.check_range(End { node, index: 0 }, select, ins.len() as u64);
        let named: Vec<Net> =
            (0..ins.len() as u64).map(|i| self.net.equals(select.data, i)).collect();
        let (mut present, mut value) = (ins[0].valid, ins[0].data);
        for (input, &named) in ins.iter().zip(&named).skip(1) {
            present = self.net.select(named, input.valid, present);
            value = self.net.select(named, input.data, value);
        }
        let valid = self.net.and(select.valid, present);
        self.drive(out, valid, value);
        let moves = self.net.and(valid, out.ready);
        self.net.connect(select.ready, moves);
        for (input, named) in ins.iter().zip(named) {
            let ready = self.net.and(moves, named);
            self.net.connect(input.ready, ready);
        }
    }

    fn cond_branch(&mut self, ins: &[Wires], outs: &[Wires]) {
        let condition = ins[0].data;
        let ready = self.net.select(condition, outs[0].ready, outs[1].ready);
        let valid = self.join(ins, ready);
        let sides = [self.net.and(valid, condition), self.net.unless(valid, condition)];
        outs.iter().zip(sides).for_each(|(&out, valid)| self.drive(out, valid, ins[1].data));
    }

    fn value(&mut self, compute: &Compute, flat: &Flat, node: &FlatNode, ins: &[Wires]) -> Net {
        let result = flat.channels[node.outputs[0]].ty;
        match *compute {
            Compute::Arith(operator) => self.net.apply(operator, &data(ins), result.width()),
            Compute::Constant(ref value) => self.net.constant(value.clone()),
            Compute::Join => self.net.constant(Bits::NONE),
            Compute::Pack | Compute::StructCreate => self.net.concat(&data(ins)),
            Compute::StructExtract(field) => {
                self.field(ins[0].data, flat.channels[node.inputs[0]].ty, field)
            }
            Compute::StructInject(field) => {
                let (whole, value, low) = (ins[0].data, ins[1].data, result.fields()[field].low);
                let high = low + self.net.width(value);
                let above = self.net.extract(whole, high, result.width() - high);
                let below = self.net.extract(whole, 0, low);
                self.net.concat(&[above, value, below])
            }
        }
    }

    fn field(&mut self, whole: Net, ty: &Type, index: usize) -> Net {
        let field = &ty.fields()[index];
        self.net.extract(whole, field.low, field.ty.width())
    }

    fn pipeline(
        &mut self,
        node: usize,
        pipeline: &Pipeline,
        interface: &Interface,
        ins: &[Wires],
        outs: &[Wires],
    ) {
        let net = self.net.embed(pipeline, |driver| match *driver {
            Driver::InputValid(input) => ins[input].valid,
            Driver::InputData(input) => ins[input].data,
            Driver::OutputReady(output) => outs[output].ready,
            _ => unreachable!("no other driver reads a channel"),
        });
        if let Some((param, ports)) = pipeline.stands_for {
            self.check_addresses(node, ports, ins, interface.memory_of(param).ty.size());
        }
        self.pipeline_rams(pipeline, interface, &net);
        self.pipelines.insert(node, net(SignalId::new(0)));
        for (input, &ready) in ins.iter().zip(&pipeline.ready) {
            self.net.connect(input.ready, net(ready));
        }
        for (&out, output) in outs.iter().zip(&pipeline.outputs) {
            let data = output.data.map_or_else(|| self.net.constant(Bits::NONE), &net);
            self.drive(out, net(output.valid), data);
        }
    }

    pub fn check_range(&mut self, at: End, input: Wires, bound: u64) {
        let too_large = self.net.compare(Predicate::Uge, input.data, bound);
        let fails = self.net.and(input.valid, too_large);
        self.checks.push(RangeCheck { fails, value: input.data, bound, at });
    }
}

fn data(wires: &[Wires]) -> Vec<Net> {
    wires.iter().map(|wires| wires.data).collect()
}

fn no_body(flat: &Flat, node: &FlatNode, callee: usize) -> Diagnostic {
    let name = excerpt(&flat.design.functions[callee].name);
    Diagnostic::error(
        node.span,
        format!("@{name} is an outside module, so the model cannot run it"),
    )
    .with_help("supply its SystemVerilog with `shakedown check --with FILE.sv`")
}
