//! Turns a netlist into nodes, and into what happens to them at the clock's edge.

use smallvec::{SmallVec, smallvec};

use super::control::control_bits;
use super::instruction::{Code, Latch};
use super::machine::{Lane, LaneWrite, Start};
use super::netlist::{Gate, Net, Netlist};
use super::nodes::{Node, Nodes};
use super::operators::{Operand, word_widths};
use super::order;
use super::words::{Field, Fields, Slot, word_count};
use crate::base::bits::{Bits, word_mask};

/// Where each net's words are.
pub struct Layout {
    /// Each net's first position in `fields`, and its width.
    nets: Vec<(u32, u32)>,
    pub fields: Vec<Field>,
}

impl Layout {
    pub fn width(&self, net: Net) -> u32 {
        self.nets[net.index()].1
    }

    pub fn of(&self, net: Net) -> &[Field] {
        let (first, width) = self.nets[net.index()];
        &self.fields[first as usize..][..word_count(width)]
    }
}

/// A register of one control bit. `next` is a gate of its own, which gives its value after the edge.
pub struct Flag {
    pub held: Slot,
    pub next: Slot,
    pub start: Start,
}

/// Every slot in it is a position among the nodes.
pub struct Lowered {
    pub nodes: Nodes,
    pub layout: Layout,
    pub flags: Vec<Flag>,
    pub latches: Vec<(Latch, Start)>,
    pub lanes: Vec<Lane>,
    pub writes: Vec<LaneWrite>,
    /// The position in `lanes` of each RAM's lowest word.
    first_lanes: Vec<usize>,
}

/// `None` if the gates form a loop.
pub fn lower(netlist: &Netlist, watched: &[Net]) -> Option<Lowered> {
    let is_control = control_bits(netlist, watched);
    let nets = netlist.gates.iter().map(|&(_, width)| (0, width)).collect();
    let layout = Layout { nets, fields: Vec::new() };
    let (nodes, flags, latches, lanes, writes, first_lanes) = Default::default();
    let mut lowered = Lowered { nodes, layout, flags, latches, lanes, writes, first_lanes };
    lowered.add_lanes(netlist);
    let operands = |net: usize| netlist.gates[net].0.operands().iter().map(|net| net.index());
    for net in order::in_runs(netlist.gates.len(), operands, |_| 0, 1..=1)? {
        let (gate, width) = &netlist.gates[net as usize];
        lowered.layout.nets[net as usize].0 = match gate {
            Gate::Wire(driver) => lowered.layout.nets[driver.index()].0,
            _ => {
                let fields = lowered.gate(gate, *width, is_control[net as usize]);
                lowered.layout.fields.extend_from_slice(&fields);
                (lowered.layout.fields.len() - fields.len()) as u32
            }
        };
    }
    lowered.add_writes(netlist);
    lowered.add_registers(netlist, &is_control);
    Some(lowered)
}

impl Lowered {
    fn gate(&mut self, gate: &Gate, width: u32, is_control: bool) -> Fields {
        let (nodes, words) = (&mut self.nodes, word_widths(width));
        match gate {
            _ if width == 0 => Fields::new(),
            Gate::Register(_) if is_control => words.map(|_| nodes.add(Node::Flag, 1)).collect(),
            Gate::Open | Gate::Register(_) => {
                words.map(|bits| nodes.add(Node::Word, bits)).collect()
            }
            Gate::Wire(_) => unreachable!("a wire shares its driver's fields"),
            Gate::Constant(value) => {
                (0..word_count(width)).map(|word| nodes.constant(value.word(word))).collect()
            }
            Gate::Apply(operator, operands) => {
                let operands: SmallVec<[Operand; 3]> = operands
                    .iter()
                    .map(|&net| (self.layout.of(net), self.layout.width(net)))
                    .collect();
                // More gates on the bits of a block cost it nothing, and add nothing to its key.
                let is_free = |&bit: &Field| nodes.is_packed(bit) || nodes.known(bit).is_some();
                let is_gate = is_control || operands.iter().flat_map(|o| o.0).all(is_free);
                match is_gate.then(|| nodes.on_bits(*operator, &operands)).flatten() {
                    Some(bit) => smallvec![bit],
                    None => nodes.apply(*operator, &operands, width),
                }
            }
            Gate::Read { ram, address } => {
                let address = nodes.first_word(self.layout.of(*address));
                let (address, lanes) = (nodes.alone(address), self.first_lanes[*ram] as u64..);
                let read =
                    |(bits, lane)| nodes.operation(Code::Read, (address, 0), address, lane, bits);
                words.zip(lanes).map(read).collect()
            }
        }
    }

    fn add_lanes(&mut self, netlist: &Netlist) {
        for ram in &netlist.rams {
            self.first_lanes.push(self.lanes.len());
            for word in 0..word_count(ram.width) {
                let start = ram.contents.iter().map(|element| element.word(word)).collect();
                self.lanes.push(Lane { size: ram.size, start, words: Vec::new() });
            }
        }
    }

    fn add_writes(&mut self, netlist: &Netlist) {
        for write in &netlist.writes {
            let [enable, address] =
                [write.enable, write.address].map(|net| self.nodes.first_word(self.layout.of(net)));
            let address = self.nodes.alone(address);
            for (lane, &data) in (self.first_lanes[write.ram]..).zip(self.layout.of(write.data)) {
                self.writes.push(LaneWrite { lane, enable, address, data: self.nodes.alone(data) });
            }
        }
    }

    /// Latches load one after another, the last stage of a pipeline first. One that reads a latch
    /// which has loaded already reads a copy.
    fn add_registers(&mut self, netlist: &Netlist, is_control: &[bool]) {
        let mut has_loaded = vec![false; self.nodes.list.len()];
        for update in netlist.updates.iter().rev() {
            let (Gate::Register(value), _) = &netlist.gates[update.register.index()] else {
                unreachable!("only registers are updated")
            };
            let enable = self.layout.of(update.enable)[0];
            let words = self.layout.of(update.register).iter().zip(self.layout.of(update.next));
            for (word, (&held, &next)) in words.enumerate() {
                let (nodes, start) = (&mut self.nodes, start(value.as_ref(), word, held));
                if is_control[update.register.index()] {
                    let (truth, operands) =
                        nodes.truth([enable, next, held], |a, b, c| a & b | !a & c);
                    let next = nodes.add(Node::Gate { truth, operands }, 1).slot;
                    self.flags.push(Flag { held: held.slot, next, start });
                    continue;
                }
                let [enable, next] =
                    [enable, next].map(|field| match has_loaded[field.slot as usize] {
                        true => nodes.copy(field),
                        false => field,
                    });
                let (next, mask) =
                    (nodes.lowest(next, held.bits.into()), word_mask(held.bits.into()));
                self.latches.push((Latch { held: held.slot, enable, next, mask }, start));
                has_loaded[held.slot as usize] = true;
            }
        }
    }
}

fn start(value: Option<&Bits>, word: usize, held: Field) -> Start {
    match value {
        Some(value) => Start { set: value.word(word), unknown: 0 },
        None => Start { set: 0, unknown: word_mask(held.bits.into()) },
    }
}
