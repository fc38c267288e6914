//! How each signal of a pipeline is spelled: as a wire, a port, a literal, or in place.

use std::collections::BTreeMap;
use std::ops::Range;

use super::names;
use super::ram_ports::{PortNames, is_built};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::emit::expression::{Form, Value, form, negates, zeros};
use crate::emit::module::Module;
use crate::graph::pipeline::{Driver, Pipeline, Signal, SignalId};

/// A longer expression gets a wire of its own.
const LONGEST_IN_PLACE: usize = 60;

pub struct Port {
    pub name: String,
    pub width: u32,
    /// Unless its channel is tied off.
    pub is_built: bool,
}

enum Spelling {
    Constant(Bits),
    Port(String),
    Declared(String),
    /// The expression on its own, and as an operand.
    InPlace(String, String),
}

pub struct Netlist<'a> {
    pub pipeline: &'a Pipeline,
    spellings: Vec<Spelling>,
    reads: Vec<Vec<Read>>,
}

#[derive(Clone)]
struct Read {
    bits: Range<u32>,
    /// Rather than by a register or a port, which take any expression.
    by_operator: bool,
}

impl<'a> Netlist<'a> {
    pub fn declare(
        module: &mut Module,
        pipeline: &'a Pipeline,
        inputs: &[Port],
        outputs: &[Port],
        rams: &[Vec<PortNames>],
    ) -> Self {
        let mut netlist = Self { pipeline, spellings: Vec::new(), reads: reads(pipeline, rams) };
        let channels =
            [inputs, outputs].map(|all| Vec::from_iter(all.iter().map(|port| &*port.name)));
        let names = names::of(pipeline, &channels[0], &channels[1]);
        for (position, signal) in pipeline.signals.iter().enumerate() {
            let name = names[position].as_deref().unwrap_or("unread");
            let mut wire = |hint: &str| Spelling::Declared(module.plain_wire(hint, signal.width));
            let spelling = match signal.driver {
                Driver::Constant(ref bits) => Spelling::Constant(bits.clone()),
                Driver::InputValid(at) => Spelling::Port(format!("{}_valid", inputs[at].name)),
                Driver::InputData(at) => Spelling::Port(inputs[at].name.clone()),
                Driver::OutputReady(at) => Spelling::Port(format!("{}_ready", outputs[at].name)),
                Driver::RamData { ram, port } => Spelling::Port(
                    rams[ram][port].data.clone().expect("data with a signal has a name"),
                ),
                Driver::Register { .. } => wire(&format!("{name}_s{}_q", signal.stage)),
                Driver::Apply(..) => (netlist.in_place(signal, &netlist.reads[position]))
                    .unwrap_or_else(|| match name {
                        // Every stage has its own `fire`, `accept` and so on.
                        name if signal.width == 1 => wire(&format!("{name}_s{}", signal.stage)),
                        name => wire(name),
                    }),
            };
            netlist.spellings.push(spelling);
        }
        netlist
    }

    /// Short nameless logic reads best where it is used. A single bit is safe in any expression,
    /// since it is never sliced and its operators have no width or sign to inherit.
    fn in_place(&self, signal: &Signal, reads: &[Read]) -> Option<Spelling> {
        use Operator::*;
        let (Driver::Apply(operator, operands), None) = (&signal.driver, &signal.name) else {
            return None;
        };
        let is_bit = signal.width == 1 && matches!(operator, And | Or | Xor | Select | Compare(_));
        let operands = self.operands(*operator, operands);
        let Form::Expression(text) = form(*operator, &operands, signal.width) else { return None };
        let is_negation = matches!(&operands[..], [a, b] if *operator == Xor && negates(a, b));
        let fits = match reads {
            [] => false,
            [only] if !is_bit => !only.by_operator && (*operator == Select || operator.is_wiring()),
            [_] => true,
            _ => is_bit && is_negation && !text.contains(' '),
        };
        let enclosed = if is_negation { text.clone() } else { format!("({text})") };
        (fits && text.len() <= LONGEST_IN_PLACE).then_some(Spelling::InPlace(text, enclosed))
    }

    pub fn is_declared(&self, id: SignalId) -> bool {
        matches!(self.spellings[id.index()], Spelling::Declared(_))
    }

    /// The signal on its own, as a whole right-hand side.
    pub fn text(&self, id: SignalId) -> String {
        self.value(id, false).to_string()
    }

    /// The signal as an operand of any operator.
    pub fn enclosed(&self, id: SignalId) -> String {
        self.value(id, true).to_string()
    }

    /// The signal's low bits, or a zero for none.
    pub fn resized(&self, id: SignalId, width: u32) -> String {
        if width == 0 { zeros(1) } else { self.value(id, true).resized(width) }
    }

    pub fn operands(&self, operator: Operator, operands: &[SignalId]) -> Vec<Value<'_>> {
        let is_associative = matches!(operator, Operator::And | Operator::Or);
        let operand = |&id: &SignalId| {
            let continues =
                matches!(self.pipeline[id].driver, Driver::Apply(own, _) if own == operator);
            self.value(id, !(continues && is_associative))
        };
        operands.iter().map(operand).collect()
    }

    fn value(&self, id: SignalId, is_operand: bool) -> Value<'_> {
        let name = match &self.spellings[id.index()] {
            Spelling::Constant(bits) => return Value::Constant(bits.clone()),
            Spelling::InPlace(_, enclosed) if is_operand => enclosed,
            Spelling::InPlace(name, _) | Spelling::Port(name) | Spelling::Declared(name) => name,
        };
        Value::Wire { name, width: self.pipeline[id].width }
    }

    pub fn list_unread(
        &self,
        module: &mut Module,
        inputs: &[Port],
        outputs: &[Port],
        rams: &[Vec<PortNames>],
    ) {
        // By name, since a port may have several signals, or none.
        let mut wires: BTreeMap<String, (u32, Vec<Range<u32>>)> = BTreeMap::new();
        for Port { name, width, .. } in inputs {
            wires
                .extend([(name.clone(), (*width, vec![])), (format!("{name}_valid"), (1, vec![]))]);
        }
        let built = outputs.iter().filter(|port| port.is_built);
        wires.extend(built.map(|port| (format!("{}_ready", port.name), (1, vec![]))));
        for (ram, ports) in self.pipeline.rams.iter().zip(rams) {
            let data = ports.iter().filter_map(|port| port.data.clone());
            wires.extend(data.map(|name| (name, (ram.width, vec![]))));
        }
        for ((spelling, signal), reads) in
            self.spellings.iter().zip(&self.pipeline.signals).zip(&self.reads)
        {
            if let Spelling::Port(name) | Spelling::Declared(name) = spelling {
                let (_, read) = wires.entry(name.clone()).or_insert((signal.width, vec![]));
                read.extend(reads.iter().map(|each| each.bits.clone()));
            }
        }
        for (name, (width, read)) in &mut wires {
            module.read_only_ranges(&Value::Wire { name, width: *width }, read);
        }
    }
}

/// By signal.
fn reads(pipeline: &Pipeline, rams: &[Vec<PortNames>]) -> Vec<Vec<Read>> {
    let mut reads = vec![Vec::new(); pipeline.signals.len()];
    let mut note = |id: SignalId, bits: Option<Range<u32>>, by_operator| {
        reads[id.index()].push(Read { bits: bits.unwrap_or(0..pipeline[id].width), by_operator });
    };
    let sent = pipeline.outputs.iter().flat_map(|out| out.data.iter().chain([&out.valid]));
    pipeline.ready.iter().chain(sent).for_each(|&id| note(id, None, false));
    for (ram, names) in pipeline.rams.iter().zip(rams).filter(|(_, names)| is_built(names)) {
        for (port, names) in ram.ports.iter().zip(names) {
            note(port.enable, None, false);
            port.write
                .iter()
                .flat_map(|write| [write.enable, write.data])
                .for_each(|id| note(id, None, false));
            let bits = names.address_width.min(pipeline[port.address].width);
            if bits > 0 && (port.write.is_some() || names.data.is_some()) {
                note(port.address, Some(0..bits), true);
            }
        }
    }
    for signal in &pipeline.signals {
        match signal.driver {
            Driver::Apply(Operator::Extract { low }, ref operands) => {
                note(operands[0], Some(low..low + signal.width), true);
            }
            Driver::Apply(_, ref operands) => operands.iter().for_each(|&id| note(id, None, true)),
            Driver::Register { next, enable, .. } => {
                [next, enable].into_iter().for_each(|id| note(id, None, false));
            }
            Driver::Constant(_)
            | Driver::InputValid(_)
            | Driver::InputData(_)
            | Driver::OutputReady(_)
            | Driver::RamData { .. } => {}
        }
    }
    reads
}
