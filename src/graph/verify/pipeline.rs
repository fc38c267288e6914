//! The invariants of a pipeline's netlist.

use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::{MEMORY_BITS, MEMORY_ELEMENTS};
use crate::base::types::Type;
use crate::graph::pipeline::{Driver, Pipeline, Ram, RamHome, RamPort, Signal, SignalId, Start};
use crate::graph::{ChannelId, Graph, Node, Param};

struct Netlist<'a> {
    pipeline: &'a Pipeline,
    params: &'a [Param],
    graph: &'a Graph,
    node: &'a Node,
}

pub fn check(pipeline: &Pipeline, params: &[Param], graph: &Graph, node: &Node) -> Vec<Diagnostic> {
    let netlist = Netlist { pipeline, params, graph, node };
    let signals = pipeline.signals.iter().enumerate().filter_map(|(position, signal)| {
        let why = netlist.check_signal(position, signal).err()?;
        Some(Diagnostic::error(signal.span, format!("signal {position} of a pipeline {why}")))
    });
    let mut errors: Vec<_> = signals.collect();
    errors.extend(pipeline.rams.iter().filter_map(|ram| {
        let why = netlist.check_ram(ram).err()?;
        Some(Diagnostic::error(ram.span, format!("the RAM `{}` {why}", excerpt(&ram.name))))
    }));
    if errors.is_empty()
        && let Err(why) = netlist.check_ports().and(netlist.check_loops())
    {
        errors.push(Diagnostic::error(node.span, format!("`pipeline` {why}")));
    }
    errors
}

impl Netlist<'_> {
    fn width(&self, id: SignalId) -> Option<u32> {
        self.pipeline.signals.get(id.index()).map(|signal| signal.width)
    }

    fn channel_width(&self, channels: &[ChannelId], port: usize) -> Option<u32> {
        channels.get(port).map(|&channel| self.graph[channel].ty.width())
    }

    fn check_signal(&self, position: usize, signal: &Signal) -> Result<(), String> {
        let (inputs, outputs) = (self.node.inputs(), self.node.outputs());
        let driven = match &signal.driver {
            Driver::Constant(value) => Some(value.width()),
            Driver::InputValid(port) => self.channel_width(inputs, *port).and(Some(1)),
            Driver::InputData(port) => self.channel_width(inputs, *port),
            Driver::OutputReady(port) => self.channel_width(outputs, *port).and(Some(1)),
            Driver::Apply(operator, operands) => {
                if operands.iter().any(|operand| operand.index() >= position) {
                    return Err("comes before its operand".into());
                }
                let types: Vec<_> =
                    operands.iter().map(|&id| Type::Int(self.pipeline[id].width)).collect();
                let checked = operator.check(&types, &Type::Int(signal.width));
                checked.map_err(|why| format!("is a `{}` that {why}", operator.name()))?;
                Some(signal.width)
            }
            Driver::Register { next, enable, start } => {
                let starts = match start {
                    Start::Unknown => true,
                    Start::Reset(value) | Start::PowerUp(value) => value.width() == signal.width,
                };
                self.width(*next).filter(|_| starts && self.width(*enable) == Some(1))
            }
            Driver::RamData { ram, port } => {
                let ram = self.pipeline.rams.get(*ram).filter(|ram| *port < ram.ports.len());
                ram.map(|ram| ram.width)
            }
        };
        match driven == Some(signal.width) && signal.width > 0 {
            true => Ok(()),
            false => Err("does not fit what drives it".into()),
        }
    }

    fn check_ram(&self, ram: &Ram) -> Result<(), &'static str> {
        let ensure = |holds: bool, why| if holds { Ok(()) } else { Err(why) };
        let fits = |port: &RamPort| {
            let written =
                port.write.map(|write| [write.enable, write.data].map(|id| self.width(id)));
            self.width(port.enable) == Some(1)
                && self.width(port.address).is_some()
                && written.is_none_or(|widths| widths == [Some(1), Some(ram.width)])
        };
        ensure(ram.width > 0 && ram.ports.iter().all(fits), "has signals that do not fit it")?;
        match &ram.home {
            RamHome::Local { contents } => {
                ensure(matches!(ram.ports.len(), 1 | 2), "needs one or two ports")?;
                let bits = ram.words.saturating_mul(ram.width.into());
                ensure(ram.words <= MEMORY_ELEMENTS && bits <= MEMORY_BITS, "is too large")?;
                let is_whole = contents.is_empty() || contents.len() as u64 == ram.words;
                let words_fit = contents.iter().all(|word| word.width() == ram.width);
                ensure(is_whole && words_fit, "has contents that do not fit it")
            }
            &RamHome::Argument { param, bank } => {
                let found = self.params.get(param).filter(|param| param.memory.kind.is_ram());
                let found = found.and_then(|param| Some((param.kind.memory()?, param.memory)));
                let (ty, interface) = found.ok_or("names no argument that is a RAM")?;
                let is_bank = bank < interface.banks
                    && ram.words == interface.bank_words(ty.size(), bank)
                    && ram.width == ty.element.width();
                ensure(is_bank, "is no bank of its argument")?;
                let kind = interface.kind;
                let allowed = |(at, port): (usize, &RamPort)| match port.write {
                    Some(_) => kind.may_store(at),
                    None => at < kind.ports(),
                };
                ensure(ram.ports.iter().enumerate().all(allowed), "has a port that its kind lacks")
            }
        }
    }

    fn check_ports(&self) -> Result<(), String> {
        if let Some(port) = self.pipeline.ready.iter().position(|&id| self.width(id) != Some(1)) {
            return Err(format!("needs one bit as the ready of operand {port}"));
        }
        let waits = self.depends_on_ready();
        for (port, output) in self.pipeline.outputs.iter().enumerate() {
            let data =
                output.data.map_or(Some(0), |data| self.width(data).filter(|&width| width > 0));
            let wanted = self.channel_width(self.node.outputs(), port);
            if self.width(output.valid) != Some(1) || data.is_none() || data != wanted {
                return Err(format!("has signals that do not fit result {port}"));
            }
            if output.data.iter().chain([&output.valid]).any(|id| waits[id.index()]) {
                return Err(format!("has a result {port} that waits for a ready"));
            }
        }
        Ok(())
    }

    fn depends_on_ready(&self) -> Vec<bool> {
        let mut waits: Vec<bool> = Vec::with_capacity(self.pipeline.signals.len());
        for signal in &self.pipeline.signals {
            waits.push(match &signal.driver {
                Driver::Apply(_, operands) => operands.iter().any(|id| waits[id.index()]),
                other => matches!(other, Driver::OutputReady(_)),
            });
        }
        waits
    }

    fn check_loops(&self) -> Result<(), String> {
        let mut loops = self.pipeline.figures.loops.iter().enumerate();
        match loops.find(|(i, figures)| figures.parent.is_some_and(|parent| parent >= *i)) {
            Some((position, _)) => {
                Err(format!("has a loop {position} that comes before its parent"))
            }
            None => Ok(()),
        }
    }
}
