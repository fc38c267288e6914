//! Replaces the `ExtMemory` of each RAM argument with a pipeline that shares the RAM's ports among
//! its loads and stores. `docs/reference/ports.md` has the rules.
//!
//! An access bids for a port only while it has room for the reply, so a stalled reply holds up no
//! other access. No ready of a request depends on the ready of a reply.
//!
//! ```text
//! %x, %y, ... = extmemory[ld = 2, st = 0] (%m) (%i, %j)
//! =>
//! %x, %y, ... = shakedown.pipeline(%i, %j) {extmemory = 0, ld = 2, st = 0} {
//!   shakedown.ram() {name = "m", argument = 0, bank = 0}
//!   shakedown.port(%either_asks, %chosen_address)
//! }
//! ```

mod banks;
mod replies;

use std::sync::Arc;

use super::Context;
use crate::analysis::cost::longest_path;
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::ARBITRATED_ACCESSES;
use crate::base::memory::MemoryInterface;
use crate::base::types::MemoryType;
use crate::base::{Name, bits_to_count};
use crate::graph::logic::{self, Counter};
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{Driver, Pipeline, PipelineOutput, Ram, RamHome, SignalId};
use crate::graph::{Body, ChannelId, Design, Function, Graph, MemoryPorts, Node, Op};
use crate::target::Target;

pub fn run(design: &mut Design, context: &mut Context) -> Result<(), Diagnostic> {
    let has_ram = |function: &Function| function.params.iter().any(|own| own.memory.kind.is_ram());
    for function in design.functions.iter_mut().filter(|function| has_ram(function)) {
        let Body::Graph(graph) = &mut function.body else { continue };
        for id in graph.node_ids() {
            let Op::ExtMemory { param, ports, .. } = graph[id].op else { continue };
            let declared = &function.params[param];
            if let Some(ty) = declared.kind.memory().filter(|_| declared.memory.kind.is_ram()) {
                let (name, interface) = (&declared.name, declared.memory);
                let memory = Memory { graph, node: &graph[id], param, name, ty, interface, ports };
                memory.check_size()?;
                *graph.op_mut(id) = Op::Pipeline(Arc::new(memory.pipeline(&context.target)));
            }
        }
    }
    Ok(())
}

/// The node to replace, and its argument.
struct Memory<'a> {
    graph: &'a Graph,
    node: &'a Node,
    param: usize,
    name: &'a Name,
    ty: &'a MemoryType,
    interface: MemoryInterface,
    ports: MemoryPorts,
}

/// A load or a store.
struct Client {
    /// Its position among the node's loads, or among its stores.
    number: usize,
    /// Only a store has any.
    data: Option<SignalId>,
    bank: SignalId,
    /// In the bank.
    address: SignalId,
    bids: SignalId,
    /// The replies that it has yet to hand on.
    owed: Counter,
    /// For each of a bank's two ports, a signal from each bank that says that the client has it.
    grants: [Vec<SignalId>; 2],
}

impl Memory<'_> {
    fn check_size(&self) -> Result<(), Diagnostic> {
        let accesses = (self.ports.loads + self.ports.stores) as u64;
        let MemoryInterface { banks, latency, .. } = self.interface;
        if accesses * u64::from(banks + latency) <= ARBITRATED_ACCESSES {
            return Ok(());
        }
        let message = format!("`{}` has too many loads and stores for its RAM", excerpt(self.name));
        Err(Diagnostic::error(self.node.span, message).with_help(format!(
            "their number, {accesses}, times the sum of --banks and --latency may be {ARBITRATED_ACCESSES} at most"
        )))
    }

    fn width(&self) -> u32 {
        self.ty.element.width()
    }

    fn pipeline(&self, target: &Target) -> Pipeline {
        let mut net = Netlist::default();
        net.span = self.node.span;
        let mut unit = self.idle(&mut net);
        let stores = (0..self.ports.stores).map(|number| (true, number));
        let accesses = stores.chain((0..self.ports.loads).map(|number| (false, number)));
        let mut clients =
            Vec::from_iter(accesses.filter_map(|access| self.client(&mut net, access)));
        for bank in 0..self.interface.banks {
            unit.rams.push(Ram {
                name: self.name.clone(),
                span: self.node.span,
                words: self.interface.bank_words(self.ty.size(), bank),
                width: self.width(),
                home: RamHome::Argument { param: self.param, bank },
                ports: banks::arbitrate(&mut net, self.interface, bank, &mut clients),
            });
        }
        for client in &clients {
            let granted = net.any(&client.grants.concat());
            match client.data {
                Some(_) => self.finish_store(&mut net, &mut unit, client, granted),
                None => self.finish_load(&mut net, &mut unit, client, granted),
            }
        }
        let mut unit = net.finish(unit);
        unit.figures.latency = replies::latency(self.interface.latency);
        unit.figures.period = longest_path(&mut unit, target);
        unit
    }

    /// A unit that takes nothing and sends nothing.
    fn idle(&self, net: &mut Netlist) -> Pipeline {
        let never = net.flag(false);
        let output = |&channel: &ChannelId| {
            let width = self.graph[channel].ty.width();
            PipelineOutput { valid: never, data: (width > 0).then(|| logic::number(net, width, 0)) }
        };
        Pipeline {
            ready: vec![never; self.node.inputs().len()],
            outputs: self.node.outputs().iter().map(output).collect(),
            stands_for: Some((self.param, self.ports)),
            ..Pipeline::default()
        }
    }

    /// `None` for an access that never gets an address.
    fn client(&self, net: &mut Netlist, (is_store, number): (bool, usize)) -> Option<Client> {
        let (address, data) = match is_store {
            true => (self.ports.store_address(number), Some(self.ports.store_data(number))),
            false => (self.ports.load_address(number), None),
        };
        if let Op::Never = self.graph.definition(self.node.inputs()[address]).op {
            return None;
        }
        let latency = if is_store { 1 } else { replies::latency(self.interface.latency) };
        let owed = Counter::new(net, "owed", latency + 1);
        let mut needs = vec![owed.has_room(net)];
        needs.extend(
            data.into_iter().chain([address]).map(|at| net.signal(Driver::InputValid(at), 1)),
        );
        let element = self.payload(net, address, self.ty.address_width().max(1));
        let width = self.interface.address_width(self.ty.size());
        let (address, bank) = logic::divide(net, element, self.interface.banks);
        let (address, bids) = (logic::resize(net, address, width), net.all(&needs));
        let data = data.map(|input| self.payload(net, input, self.width()));
        let bids = net.named(bids, "bids");
        Some(Client { number, data, bank, address, bids, owed, grants: Default::default() })
    }

    /// An input's bits, cut or extended.
    fn payload(&self, net: &mut Netlist, input: usize, width: u32) -> SignalId {
        let given = match self.graph[self.node.inputs()[input]].ty.width() {
            0 => net.signal(Driver::Constant(Bits::zero(width)), width),
            own => net.signal(Driver::InputData(input), own),
        };
        logic::resize(net, given, width)
    }

    fn finish_store(
        &self,
        net: &mut Netlist,
        unit: &mut Pipeline,
        store: &Client,
        granted: SignalId,
    ) {
        let (ports, done) = (self.ports, self.ports.store_done(store.number));
        unit.ready[ports.store_data(store.number)] = granted;
        unit.ready[ports.store_address(store.number)] = granted;
        let (valid, ready) =
            (store.owed.is_positive(net), net.signal(Driver::OutputReady(done), 1));
        unit.outputs[done].valid = valid;
        let taken = net.all(&[valid, ready]);
        store.owed.drive(net, granted, taken);
    }

    fn finish_load(
        &self,
        net: &mut Netlist,
        unit: &mut Pipeline,
        load: &Client,
        granted: SignalId,
    ) {
        let (data, done) = (self.ports.load_data(load.number), self.ports.load_done(load.number));
        unit.ready[self.ports.load_address(load.number)] = granted;
        let uses = self.graph[self.node.outputs()[done]].uses();
        let is_done_read = uses.iter().any(|port| !matches!(self.graph[port.node].op, Op::Sink));
        let outputs = &[data, done][..1 + usize::from(is_done_read)];

        let latency = self.interface.latency;
        let (arrives, word) = (logic::delay_flag(net, granted, latency), self.read_data(net, load));
        let fork = logic::Fork::new(net, outputs);
        let (valid, word) = replies::buffer(net, unit, latency, (arrives, word), fork.ready);
        fork.drive(net, unit, valid);
        unit.outputs[data].data.iter_mut().for_each(|data| *data = word);
        let taken = net.all(&[valid, fork.ready]);
        load.owed.drive(net, granted, taken);
    }

    /// What the port gives that the load had a latency ago.
    fn read_data(&self, net: &mut Netlist, load: &Client) -> SignalId {
        let MemoryInterface { banks, latency, .. } = self.interface;
        let ports = Vec::from_iter((0..2).filter(|&port| !load.grants[port].is_empty()));
        let on_second = net.any(&load.grants[1]);
        let [on_second, bank] = [on_second, load.bank].map(|id| logic::delay(net, id, latency));
        let mut of_bank = |ram| {
            let data = |&port| net.signal(Driver::RamData { ram, port }, self.width());
            let data = Vec::from_iter(ports.iter().map(data));
            net.select(on_second, data[data.len() - 1], data[0])
        };
        let mut words = Vec::from_iter((0..banks as usize).map(&mut of_bank));
        for low in 0..bits_to_count(banks.into()) {
            let is_odd = logic::extract(net, bank, low, 1);
            words =
                words.chunks(2).map(|two| net.select(is_odd, two[two.len() - 1], two[0])).collect();
        }
        words[0]
    }
}
