//! The cycle behaviour of a pipeline's RAMs, local and at the top's ports.

use super::cells::{Cells, RamWires};
use super::netlist::{Gate, Net, Write};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};
use crate::graph::pipeline::{Driver, Pipeline, Ram, RamHome, RamPort, SignalId};
use crate::interface::{Interface, RamPins};

impl Cells {
    pub fn idle_ram_port(&mut self, pins: &RamPins) -> RamWires {
        let [enable, address, writes, written] = [1, pins.address_width, 1, pins.width]
            .map(|width| self.net.constant(Bits::zero(width)));
        RamWires { enable, address, writes, written, read: self.net.add(Gate::Open, pins.width) }
    }

    pub fn pipeline_rams(
        &mut self,
        pipeline: &Pipeline,
        interface: &Interface,
        net: &impl Fn(SignalId) -> Net,
    ) {
        let read_data = |ram: &Ram| match &ram.home {
            RamHome::Local { contents } => self.local_ram(ram, contents, net),
            &RamHome::Argument { param, bank } => {
                self.outside_ram(ram, interface.first_port(param, bank), net)
            }
        };
        let data: Vec<Vec<Net>> = pipeline.rams.iter().map(read_data).collect();
        for (position, signal) in pipeline.signals.iter().enumerate() {
            if let Driver::RamData { ram, port } = signal.driver {
                self.net.connect(net(SignalId::new(position)), data[ram][port]);
            }
        }
    }

    fn outside_ram(&mut self, ram: &Ram, first: usize, net: &impl Fn(SignalId) -> Net) -> Vec<Net> {
        let connect = |(wires, port): (&mut RamWires, &RamPort)| {
            wires.enable = net(port.enable);
            wires.address = self.net.resize(net(port.address), self.net.width(wires.address));
            if let Some(write) = port.write {
                (wires.writes, wires.written) = (net(write.enable), net(write.data));
            }
            wires.read
        };
        self.rams[first..].iter_mut().zip(&ram.ports).map(connect).collect()
    }

    /// A read that meets a write of its word gives the word inverted. Simulators give it as it
    /// was, and would hide that a block RAM gives anything.
    fn local_ram(
        &mut self,
        ram: &Ram,
        contents: &[Bits],
        net: &impl Fn(SignalId) -> Net,
    ) -> Vec<Net> {
        let storage = self.net.ram(ram.width, ram.words as usize, contents);
        let ports = ram.ports.iter();
        let address = |id| self.net.resize(net(id), bits_to_count(ram.words));
        let addresses: Vec<Net> = ports.clone().map(|port| port.address).map(address).collect();
        let first_write = self.net.writes.len();
        for (port, &address) in ports.clone().zip(&addresses) {
            if let Some(write) = port.write {
                let enable = self.net.and(net(port.enable), net(write.enable));
                self.net.writes.push(Write {
                    ram: storage,
                    enable,
                    address,
                    data: net(write.data),
                });
            }
        }
        let writes = self.net.writes.len() - first_write;
        let ones = self.net.constant(Bits::ones(ram.width));
        let read = |(enable, address): (Net, Net)| {
            let meets = |at: usize| {
                let Write { enable, address: written, .. } = self.net.writes[at];
                if written == address || ram.words <= 1 {
                    return enable;
                }
                let same = self.net.apply(Operator::Compare(Predicate::Eq), &[address, written], 1);
                self.net.and(enable, same)
            };
            let meetings: Vec<Net> = (first_write..first_write + writes).map(meets).collect();
            let (is_spoiled, word) = (self.net.any(meetings), self.net.read(storage, address));
            let inverted = self.net.apply(Operator::Xor, &[word, ones], ram.width);
            let next = self.net.select(is_spoiled, inverted, word);
            let data = self.net.add(Gate::Register(None), ram.width);
            self.net.update_if(enable, data, next);
            data
        };
        ports.map(|port| net(port.enable)).zip(addresses).map(read).collect()
    }
}
