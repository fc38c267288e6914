//! Makes reset restore what a finished design otherwise gets only at power-up.
//!
//! A register takes its first value as its reset value. A RAM that is written gets its contents
//! again after each reset, one word in a cycle, and its node is offered no token until then. A RAM
//! that is never written keeps its contents, which the emitter then prints as logic.
//!
//! ```text
//! %n = shakedown.register(...) {power_up = 7}   =>   %n = shakedown.register(...) {reset = 7}
//! ```

use std::sync::Arc;

use crate::analysis::cost::longest_path;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::types::Type;
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{
    Driver, Pipeline, PipelineOutput, Ram, RamHome, RamPort, RamWrite, SignalId, Start,
};
use crate::graph::{Design, Function, Graph, Memory, NodeId, Op, logic};
use crate::target::Target;

/// `design` is materialized, and stays so.
pub fn run(design: &mut Design, target: &Target) {
    for graph in design.functions.iter_mut().filter_map(Function::graph_mut) {
        for id in graph.node_ids() {
            match graph.op_mut(id) {
                // The RAMs of an arbiter are queues, which reset empties.
                Op::Pipeline(unit) if unit.stands_for.is_none() => {
                    restore_pipeline(Arc::make_mut(unit), target)
                }
                Op::Memory(memory)
                    if memory.ports.loads.min(memory.ports.stores) > 0 && memory.ty.words() > 0 =>
                {
                    let memory = (**memory).clone();
                    restore_memory(graph, id, memory, target);
                }
                _ => {}
            }
        }
    }
}

/// The writes that fill one RAM.
struct Sweep {
    writes: SignalId,
    address: SignalId,
    data: SignalId,
    is_over: SignalId,
}

impl Sweep {
    /// Unless all words of the contents are equal, they come from a ROM, which is added to `tables`.
    /// Those will follow the unit's own RAMs, of which there are `rams`.
    fn new(net: &mut Netlist, ram: &Ram, tables: &mut Vec<Ram>, rams: usize) -> Self {
        let (bits, always) = (bits_to_count(ram.words).max(1), net.flag(true));
        let name = |role: &str| format!("{}_{role}", ram.name);
        let [is_counted, writes, is_over] =
            ["swept", "restoring", "restored"].map(|role| net.flag_register(&name(role)));
        let next_word = net.register(bits, Start::Reset(Bits::zero(bits)));
        net.named(next_word, name("sweep"));
        let (counts, following) = (net.not(is_counted), logic::add(net, next_word, 1));
        let is_last = logic::equals(net, next_word, ram.words as i64 - 1);
        net.drive(next_word, following, counts);
        net.drive(is_counted, is_last, counts);
        net.drive(writes, counts, always);
        net.drive(is_over, is_counted, always);
        let address = logic::held(net, &name("sweep"), next_word, counts);
        let contents =
            if let RamHome::Local { contents } = &ram.home { &contents[..] } else { &[] };
        let data = if contents.iter().all(|word| *word == contents[0]) {
            Driver::Constant(contents.first().cloned().unwrap_or(Bits::zero(ram.width)))
        } else {
            let ports = vec![RamPort { enable: counts, address: next_word, write: None }];
            tables.push(Ram { name: name("first").into(), ports, ..ram.clone() });
            Driver::RamData { ram: rams + tables.len() - 1, port: 0 }
        };
        Self { writes, address, data: net.signal(data, ram.width), is_over }
    }

    /// Takes over a port that writes, which is idle until the sweep is over.
    fn share(&self, net: &mut Netlist, port: &mut RamPort) {
        let Some(RamWrite { enable, data }) = port.write else { return };
        let address = logic::resize(net, port.address, net.width(self.address));
        port.address = net.select(self.writes, self.address, address);
        port.enable = net.any(&[self.writes, port.enable]);
        let (enable, data) =
            (net.any(&[self.writes, enable]), net.select(self.writes, self.data, data));
        port.write = Some(RamWrite { enable, data });
    }
}

fn restore_pipeline(unit: &mut Pipeline, target: &Target) {
    for signal in &mut unit.signals {
        if let Driver::Register { start, .. } = &mut signal.driver
            && let Start::PowerUp(value) = start
        {
            *start = Start::Reset(value.clone());
        }
    }
    let is_variable = |&at: &usize| {
        let Ram { home, ports, words, .. } = &unit.rams[at];
        matches!(home, RamHome::Local { .. })
            && *words > 0
            && ports.iter().any(|own| own.write.is_some())
    };
    let variables = Vec::from_iter((0..unit.rams.len()).filter(is_variable));
    if variables.is_empty() {
        return;
    }
    let (before, mut net, mut tables) =
        (longest_path(unit, target), Netlist::default(), Vec::new());
    let sweeps = Vec::from_iter(variables.iter().map(|&at| {
        net.span = unit.rams[at].span;
        Sweep::new(&mut net, &unit.rams[at], &mut tables, unit.rams.len())
    }));
    // A register of its own, so that each valid passes one gate more however many RAMs there are.
    let (all_over, always) =
        (net.all(&Vec::from_iter(sweeps.iter().map(|own| own.is_over))), net.flag(true));
    let is_open = net.flag_register("restored");
    net.drive(is_open, all_over, always);
    net.reopen(unit, |net, id| match net.signals[id.index()].driver {
        Driver::InputValid(_) => net.all(&[id, is_open]),
        _ => id,
    });
    for ready in &mut unit.ready {
        net.stage = net.signals[ready.index()].stage;
        *ready = net.all(&[*ready, is_open]);
    }
    for (at, sweep) in variables.into_iter().zip(sweeps) {
        let ram = &mut unit.rams[at];
        let port = ram.ports.iter_mut().find(|port| port.write.is_some()).expect("it is written");
        (net.span, net.stage) = (ram.span, net.signals[port.enable.index()].stage);
        sweep.share(&mut net, port);
        ram.home = RamHome::Local { contents: [].into() };
    }
    unit.rams.extend(tables);
    *unit = net.finish(std::mem::take(unit));
    unit.figures.period += (longest_path(unit, target) - before).max(0.0);
}

/// Adds a store for the sweep. Each address waits at a one-way `mux` for a token that says that the
/// sweep is over, so the store is taken in every cycle.
fn restore_memory(graph: &mut Graph, id: NodeId, mut memory: Memory, target: &Target) {
    // A channel from the memory straight to itself would go with the node, so a wire holds it.
    for result in graph[id].outputs().to_vec() {
        if graph.consumer(result).node == id {
            graph.insert_after(result, Op::Branch);
        }
    }
    let (node, ports, mut net) = (graph[id].clone(), memory.ports, Netlist::default());
    let (span, mut unit) = (node.span, Pipeline::default());
    let home = RamHome::Local { contents: std::mem::take(&mut memory.contents) };
    let (words, width) = (memory.ty.size(), memory.ty.element.width());
    net.span = span;
    let ram = Ram { name: "memory".into(), span, words, width, home, ports: Vec::new() };
    let sweep = Sweep::new(&mut net, &ram, &mut unit.rams, 0);
    let mut sent = Vec::new();
    let mut send = |graph: &mut Graph, ty: Type, valid, data| {
        unit.outputs.push(PipelineOutput { valid, data: Some(data) });
        sent.push(graph.add_channel(ty, Some("restore".into())));
        sent[sent.len() - 1]
    };

    graph.remove_node(id);
    let (mut inputs, mut outputs) = (node.inputs().to_vec(), node.outputs().to_vec());
    for at in ports.addresses() {
        let gate = send(graph, Type::BOOL, sweep.is_over, net.flag(false));
        inputs[at] =
            graph.add_value(Op::Mux, &[gate, inputs[at]], graph[inputs[at]].ty.clone(), span);
    }
    let data = send(graph, memory.ty.element.clone(), sweep.writes, sweep.data);
    let address = send(graph, Type::Int(net.width(sweep.address)), sweep.writes, sweep.address);
    let (done, at) = (graph.add_channel(Type::None, None), ports.store_data(ports.stores));
    inputs.splice(at..at, [data, address]);
    outputs.insert(ports.store_done(ports.stores), done);
    memory.ports.stores += 1;
    graph.add_node(Op::Memory(Box::new(memory)), &inputs, &outputs, span);
    graph.add_node(Op::Sink, &[done], &[], span);
    let mut unit = net.finish(unit);
    unit.figures.period = longest_path(&mut unit, target);
    graph.add_node(Op::Pipeline(Arc::new(unit)), &[], &sent, span);
}
