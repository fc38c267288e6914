//! A design as processes that talk through queues.

use std::collections::BTreeMap;
use std::ops::Range;

use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use super::causes::Site;
use super::kernels::{self, Code};
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::base::operator::Operator;
use crate::base::types::{MemoryType, Type};
use crate::frontend::Program;
use crate::graph::flat::{End, Flat, FlatNode, Part};
use crate::graph::pipeline::Pipeline;
use crate::graph::{Buffer, Compute, Op, ParamKind};

pub struct Network<'p> {
    pub program: &'p Program,
    pub flat: Flat<'p>,
    pub processes: Vec<Process<'p>>,
    /// One for each use of a channel. A process's stand together.
    pub links: Vec<Link>,
    /// The links of each channel.
    pub readers: Vec<Vec<usize>>,
    /// The process behind each channel.
    pub writers: Vec<usize>,
    /// The top's memory parameters, then the memories inside.
    pub memories: Vec<Memory<'p>>,
    /// The kernels that have instances, by their positions in `Design::functions`.
    pub kernels: BTreeMap<usize, Code<'p>>,
    /// The processes that are connected to a port. The others cannot matter, and may never stop.
    pub connected: Vec<usize>,
    /// Whether each process is sure to stop once the inputs have.
    pub is_finite: Vec<bool>,
}

pub struct Process<'p> {
    pub action: Action<'p>,
    pub node: usize,
    /// Positions in `Network::links`.
    pub inputs: Range<usize>,
    /// Channels.
    pub outputs: SmallVec<[usize; 2]>,
    /// The links of those channels.
    pub feeds: Vec<usize>,
    /// It cannot fire unless so many of its inputs have a token.
    pub needs: usize,
    /// Present where the order of arrival matters.
    pub site: Option<Site>,
}

pub struct Link {
    pub channel: usize,
    pub writer: usize,
    pub reader: usize,
    pub end: End,
}

pub enum Action<'p> {
    /// A position among the channel parameters.
    Input(usize),
    Output(usize),
    Compute(&'p Compute),
    /// Joins the inputs; each output repeats the input at its position here.
    Route(SmallVec<[usize; 2]>),
    Unpack,
    Merge,
    Mux,
    CondBranch,
    Buffer(&'p Buffer),
    Never,
    Sink,
    /// A position in `Network::memories`.
    Load(usize),
    Store(usize),
    /// A position in `Design::functions`, and those of its memories in `Network::memories`.
    Kernel(usize, Vec<usize>),
    Unit(&'p Pipeline),
}

pub struct Memory<'p> {
    pub ty: &'p MemoryType,
    /// Empty for all zeros.
    pub contents: &'p [Bits],
    /// The processes of its loads and stores.
    pub ports: Range<usize>,
}

impl<'p> Network<'p> {
    pub fn of(program: &'p Program, top: usize) -> Result<Self, Diagnostic> {
        let flat = Flat::of(&program.design, top)?;
        let mut network = Self {
            program,
            processes: Vec::new(),
            links: Vec::new(),
            readers: vec![Vec::new(); flat.channels.len()],
            writers: vec![0; flat.channels.len()],
            memories: Vec::new(),
            kernels: BTreeMap::new(),
            connected: Vec::new(),
            is_finite: Vec::new(),
            flat,
        };
        let mut positions = Vec::new();
        for (position, param) in program.design.functions[top].params.iter().enumerate() {
            match &param.kind {
                ParamKind::Channel(_) => positions.push(position - network.memories.len()),
                ParamKind::Memory(ty) => {
                    positions.push(network.memories.len());
                    network.memories.push(Memory { ty, contents: &[], ports: 0..0 });
                }
            }
        }
        (0..network.flat.nodes.len()).try_for_each(|node| network.add(node, &positions))?;
        for (position, link) in network.links.iter_mut().enumerate() {
            link.writer = network.writers[link.channel];
            network.processes[link.writer].feeds.push(position);
        }
        network.place_sites();
        network.find_connected();
        network.is_finite = finite_processes(&network);
        Ok(network)
    }

    /// `positions` has each parameter's position among those of its kind.
    fn add(&mut self, node: usize, positions: &[usize]) -> Result<(), Diagnostic> {
        let parts = self.flat.nodes[node].parts();
        let ports = self.processes.len()..self.processes.len() + parts.len();
        let op = self.flat.nodes[node].op;
        if let Op::Memory(memory) = op {
            self.memories.push(Memory { ty: &memory.ty, contents: &memory.contents, ports });
        } else if let Some((param, _)) = op.ext_memory() {
            self.memories[positions[param]].ports = ports;
        }
        for Part { inputs, outputs } in parts {
            let action =
                self.action(&self.flat.nodes[node], inputs.len(), outputs.len(), positions)?;
            if let Action::Kernel(callee, _) = action {
                self.kernels
                    .entry(callee)
                    .or_insert_with(|| kernels::translate(self.program, callee));
            }
            let (reader, first) = (self.processes.len(), self.links.len());
            for index in inputs {
                let channel = self.flat.nodes[node].inputs[index];
                self.readers[channel].push(self.links.len());
                self.links.push(Link { channel, writer: 0, reader, end: End { node, index } });
            }
            let outputs: SmallVec<_> =
                outputs.iter().map(|&i| self.flat.nodes[node].outputs[i]).collect();
            outputs.iter().for_each(|&channel| self.writers[channel] = reader);
            let inputs = first..self.links.len();
            let needs = match action {
                Action::Merge | Action::Mux => 1,
                Action::Unit(_) => 0,
                _ => inputs.len(),
            };
            let feeds = Vec::new();
            self.processes.push(Process {
                action,
                node,
                inputs,
                outputs,
                feeds,
                needs,
                site: None,
            });
        }
        Ok(())
    }

    /// The action of a part with so many inputs and outputs.
    fn action(
        &self,
        node: &FlatNode<'p>,
        inputs: usize,
        outputs: usize,
        positions: &[usize],
    ) -> Result<Action<'p>, Diagnostic> {
        let port = |memory| if inputs == 1 { Action::Load(memory) } else { Action::Store(memory) };
        Ok(match node.op {
            Op::Input(param) => Action::Input(positions[*param]),
            Op::Output(output) => Action::Output(*output),
            Op::Compute(compute) => Action::Compute(compute),
            Op::Source => Action::Compute(&Compute::Join),
            Op::Fork | Op::LazyFork | Op::Branch => Action::Route(SmallVec::from_elem(0, outputs)),
            Op::Sync | Op::Load => Action::Route((0..outputs).collect()),
            Op::Store => Action::Route([outputs - 1].into_iter().chain(0..outputs - 1).collect()),
            Op::Unpack | Op::StructExplode => Action::Unpack,
            Op::Merge if inputs == 1 => Action::Route(SmallVec::from_elem(0, 1)),
            Op::Merge | Op::ControlMerge => Action::Merge,
            Op::Mux => Action::Mux,
            Op::CondBranch => Action::CondBranch,
            Op::Buffer(buffer) => Action::Buffer(buffer),
            Op::Never => Action::Never,
            Op::Sink => Action::Sink,
            Op::Memory(_) => port(self.memories.len() - 1),
            Op::ExtMemory { param, .. } => port(positions[*param]),
            Op::Pipeline(pipeline) => match pipeline.stands_for {
                Some((param, _)) => port(positions[param]),
                None => Action::Unit(pipeline),
            },
            Op::Instance { callee, memories } => {
                kernels::check_is_known(self.program, *callee, node.span)?;
                Action::Kernel(*callee, memories.iter().map(|&param| positions[param]).collect())
            }
        })
    }

    /// A scheduled unit orders its own accesses, by means that tokens do not show.
    fn place_sites(&mut self) {
        let is = |process: usize, test: fn(&Action) -> bool| test(&self.processes[process].action);
        let merges = (0..self.processes.len()).filter(|&p| {
            is(p, |action| matches!(action, Action::Merge)) && self.processes[p].inputs.len() > 1
        });
        let serves_unit = |port: usize| {
            let address = self.root(self.links[self.processes[port].inputs.end - 1].channel);
            is(self.writers[address], |action| matches!(action, Action::Unit(_)))
        };
        let ports = self.memories.iter().map(|memory| memory.ports.clone()).filter(|ports| {
            ports.len() > 1
                && is(ports.end - 1, |action| matches!(action, Action::Store(_)))
                && !ports.clone().any(serves_unit)
        });
        let kernels = (0..self.processes.len()).filter(|&p| {
            is(p, |action| matches!(action, Action::Kernel(_, own) if !own.is_empty()))
        });
        let sites: Vec<usize> = merges.chain(ports.flatten()).chain(kernels).collect();
        for (index, &process) in sites.iter().enumerate() {
            self.processes[process].site = Some(Site::new(index, sites.len()));
        }
    }

    fn find_connected(&mut self) {
        let outside = self.flat.nodes.len();
        let mut groups = UnionFind::new(outside + 1);
        for link in &self.links {
            groups.union(link.end.node, self.flat.channels[link.channel].producer.node);
        }
        for (position, node) in self.flat.nodes.iter().enumerate() {
            if matches!(node.op, Op::Input(_) | Op::Output(_)) || node.op.reaches_memory_argument()
            {
                groups.union(position, outside);
            }
        }
        let is_connected = |process: &usize| groups.equiv(self.processes[*process].node, outside);
        self.connected = (0..self.processes.len()).filter(is_connected).collect();
    }

    pub fn ty(&self, channel: usize) -> &'p Type {
        self.flat.channels[channel].ty
    }

    /// A channel upstream that carries the same values. It looks back only so far.
    pub fn root(&self, channel: usize) -> usize {
        let copied = |&channel: &usize| {
            let writer = &self.processes[self.writers[channel]];
            let copies = match &writer.action {
                Action::Route(_) => writer.inputs.len() == 1,
                Action::Buffer(buffer) => buffer.initial.is_empty(),
                _ => false,
            };
            copies.then(|| self.links[writer.inputs.start].channel)
        };
        std::iter::successors(Some(channel), copied).take(64).last().unwrap_or(channel)
    }

    /// Passes each select's and address's bound upstream, through ops that keep the value.
    pub fn input_bounds(&self) -> Vec<Option<u64>> {
        let channel =
            |process: &Process, input: usize| self.links[process.inputs.start + input].channel;
        let limit = |process: &Process| match process.action {
            Action::Mux => Some((process.inputs.len() as u64 - 1, channel(process, 0))),
            Action::Load(memory) | Action::Store(memory) => {
                Some((self.memories[memory].ty.size(), channel(process, process.inputs.len() - 1)))
            }
            _ => None,
        };
        // The tightest bound goes first, so that each channel is visited once.
        let mut pending: Vec<(u64, usize)> = self.processes.iter().filter_map(limit).collect();
        pending.sort_unstable_by(|a, b| b.cmp(a));
        let inputs = self.processes.iter().filter(|p| matches!(p.action, Action::Input(_))).count();
        let (mut bounds, mut seen) = (vec![None; inputs], vec![false; self.writers.len()]);
        while let Some((bound, bounded)) = pending.pop() {
            if std::mem::replace(&mut seen[bounded], true) {
                continue;
            }
            let (writer, output) =
                (&self.processes[self.writers[bounded]], self.output_position(bounded));
            let sources = match &writer.action {
                Action::Input(input) => {
                    bounds[*input] = Some(bound);
                    0..0
                }
                Action::Route(sources) => sources[output]..sources[output] + 1,
                Action::Buffer(_)
                | Action::Compute(Compute::Arith(
                    Operator::ZeroExtend | Operator::SignExtend | Operator::Extract { low: 0 },
                )) => 0..1,
                Action::Merge if output == 0 => 0..writer.inputs.len(),
                Action::Mux | Action::CondBranch => 1..writer.inputs.len(),
                _ => 0..0,
            };
            pending.extend(sources.map(|input| (bound, channel(writer, input))));
        }
        bounds
    }

    /// Where a channel stands among the outputs of its process.
    fn output_position(&self, channel: usize) -> usize {
        let first = self.processes[self.writers[channel]].outputs[0];
        self.flat.channels[channel].producer.index - self.flat.channels[first].producer.index
    }
}

/// Inputs stop, and so does whatever needs a token from something that stops.
fn finite_processes(network: &Network) -> Vec<bool> {
    let needs = |process: &Process| match process.action {
        Action::Input(_) | Action::Never => 0,
        Action::Merge => process.inputs.len(),
        Action::Mux => process.inputs.len() - 1,
        Action::Unit(_) => usize::MAX,
        _ => 1,
    };
    let mut needs: Vec<usize> = network.processes.iter().map(needs).collect();
    let mut pending: Vec<usize> = (0..needs.len()).filter(|&process| needs[process] == 0).collect();
    while let Some(finite) = pending.pop() {
        for &link in &network.processes[finite].feeds {
            let reader = network.links[link].reader;
            let process = &network.processes[reader];
            let is_select = matches!(process.action, Action::Mux) && link == process.inputs.start;
            if needs[reader] > 0 {
                needs[reader] = if is_select { 0 } else { needs[reader] - 1 };
                pending.extend((needs[reader] == 0).then_some(reader));
            }
        }
    }
    needs.into_iter().map(|needs| needs == 0).collect()
}
