//! Gives the nodes their order and their slots, and packs the gates into blocks.

use std::ops::Range;

use super::instruction::{Code, Instruction, Latch};
use super::logic::{Gate, Logic, MOST_GATES, MOST_INPUTS, RESULT_WORDS};
use super::lower::{Flag, Layout, Lowered, lower};
use super::machine::{LaneWrite, Machine, Program, Start};
use super::native::{Known, Native};
use super::netlist::{Net, Netlist};
use super::nodes::{Node, Nodes};
use super::order;
use super::words::{Field, Slot, Store, Words};
use crate::base::bits::word_mask;

/// Besides the state, the machine works out only the nets in `watched`, until it is asked to show
/// all. `None` if the gates form a loop.
pub fn assemble(netlist: &Netlist, watched: &[Net]) -> Option<(Machine, Layout)> {
    let Lowered { mut nodes, mut layout, flags, latches, lanes, writes, .. } =
        lower(netlist, watched)?;
    let always = nodes.constant(1);
    let watched = watched.iter().flat_map(|&net| layout.of(net)).map(|field| field.slot);
    let latched = latches.iter().flat_map(|(latch, _)| [latch.enable.slot, latch.next]);
    let written = writes.iter().flat_map(|write| [write.enable.slot, write.address, write.data]);
    let observed = Vec::from_iter(watched.chain(written));
    let is_needed = needed(&nodes, observed.iter().copied().chain(latched));
    let order = evaluation_order(&nodes)?;
    let blocks = blocks(&nodes, &order);
    let mut allocation = Allocation::of_words(&nodes);
    let first_results = allocation.add_gates(&order, &blocks, &flags);
    let flag_latches = allocation.add_flags(&flags, allocation.field(always));

    let mut program = Program::default();
    let (count, mut blocks) = (blocks.len(), blocks.into_iter().zip(first_results).peekable());
    for (position, &node) in order.iter().enumerate() {
        if let Some((block, first)) = blocks.next_if(|(block, _)| block.start == position) {
            let gates = order[block].iter().filter_map(|&node| allocation.gate(&nodes, node));
            let instruction = Instruction::call(Code::Logic, program.blocks.len());
            program.blocks.push(Logic::new(first, &Vec::from_iter(gates), count));
            program.instructions.push(instruction);
            program.for_all_nets.push(instruction);
        }
        let instruction = allocation.instruction(&nodes, node);
        program.instructions.extend(instruction.filter(|_| is_needed[node as usize]));
        program.for_all_nets.extend(instruction);
    }
    // A flag is read by no flag's latch, but may enable any other.
    let latches = latches.into_iter().map(|(latch, start)| (allocation.latch(latch), start));
    (program.latches, program.starts) = latches.chain(flag_latches).unzip();
    program.writes = writes.into_iter().map(|write| allocation.write(write)).collect();
    let known = allocation.known(&nodes, observed, &is_needed);
    if let Some((native, settle)) = Native::compile(&program.instructions, &program.latches, &known)
    {
        (program.native, program.instructions) = (Some(native), settle);
    }
    (program.lanes, program.general) = (lanes, nodes.general);
    for general in &mut program.general {
        general.operands.iter_mut().for_each(|(fields, _)| allocation.rewrite(fields));
        general.result.0 = allocation.slot(general.result.0);
    }
    allocation.rewrite(&mut layout.fields);

    let mut machine = Machine { words: Words::zeros(Native::words_for(allocation.slots)), program };
    for (&(node, _), &(slot, _)) in nodes.list.iter().zip(&allocation.nodes) {
        if let Node::Constant(word) = node {
            machine.words.set(slot, word);
        }
    }
    machine.power_up(0);
    Some((machine, layout))
}

/// All gates are kept, even dead ones: inside a block they cost next to nothing.
fn needed(nodes: &Nodes, roots: impl Iterator<Item = Slot>) -> Vec<bool> {
    let gates = nodes.list.iter().map(|(node, _)| matches!(node, Node::Gate { .. }));
    let mut is_needed: Vec<bool> = gates.collect();
    roots.for_each(|root| is_needed[root as usize] = true);
    // A node's operands were made before it.
    for node in (0..is_needed.len()).rev() {
        if is_needed[node] {
            nodes.operands(node).for_each(|operand| is_needed[operand] = true);
        }
    }
    is_needed
}

/// RAM reads, general operators and gates come late, since each ends a routine of native code.
fn evaluation_order(nodes: &Nodes) -> Option<Vec<u32>> {
    let logic = 1 + Code::Logic as usize;
    let kind = |node: usize| match nodes.list[node].0 {
        Node::Constant(_) | Node::Word | Node::Flag | Node::Upper(_) => 0,
        Node::Operation { code, .. } => 1 + code as usize,
        Node::Gate { .. } => logic,
    };
    order::in_runs(
        nodes.list.len(),
        |node| nodes.operands(node),
        kind,
        1 + Code::Read as usize..=logic,
    )
}

/// Cuts the runs of gates in `order` into pieces that fit a block.
fn blocks(nodes: &Nodes, order: &[u32]) -> Vec<Range<usize>> {
    let (mut blocks, mut inputs): (Vec<Range<usize>>, Vec<Field>) = Default::default();
    // Where each gate's block starts.
    let mut homes = vec![usize::MAX; nodes.list.len()];
    for (position, &node) in order.iter().enumerate() {
        let Node::Gate { operands, .. } = nodes.list[node as usize].0 else { continue };
        let mut block = blocks.pop_if(|block| {
            block.end == position && block.len() < MOST_GATES && inputs.len() + 3 <= MOST_INPUTS
        });
        let block = block.get_or_insert_with(|| {
            inputs.clear();
            position..position
        });
        for bit in operands.into_iter().flatten() {
            if homes[bit.slot as usize] != block.start && !inputs.contains(&bit) {
                inputs.push(bit);
            }
        }
        homes[node as usize] = block.start;
        blocks.push(block.start..position + 1);
    }
    blocks
}

/// Where each value lies in the memory of the machine.
struct Allocation {
    /// Each node's slot, and its lowest bit there.
    nodes: Vec<(Slot, u8)>,
    slots: Slot,
}

impl Allocation {
    fn of_words(nodes: &Nodes) -> Self {
        let mut allocation = Self { nodes: vec![(0, 0); nodes.list.len()], slots: 0 };
        for (index, (node, _)) in nodes.list.iter().enumerate() {
            if !matches!(node, Node::Flag | Node::Gate { .. }) {
                allocation.nodes[index].0 = allocation.add_slots(1);
            }
        }
        allocation
    }

    fn add_slots(&mut self, count: usize) -> Slot {
        self.slots += count as Slot;
        self.slots - count as Slot
    }

    /// Gives each block's first slot. The gates that flags load come first, so that they share words.
    fn add_gates(&mut self, order: &[u32], blocks: &[Range<usize>], flags: &[Flag]) -> Vec<Slot> {
        let mut is_loaded = vec![false; self.nodes.len()];
        flags.iter().for_each(|flag| is_loaded[flag.next as usize] = true);
        let place = |block: &Range<usize>| {
            let (first, mut gates) = (self.add_slots(RESULT_WORDS), order[block.clone()].to_vec());
            gates.sort_by_key(|&gate| !is_loaded[gate as usize]);
            for (bit, gate) in (0..).zip(gates) {
                self.nodes[gate as usize] = (first + bit / 64, (bit % 64) as u8);
            }
            first
        };
        blocks.iter().map(place).collect()
    }

    /// A flag has the bit position of the gate that it loads, so one latch loads a word of them.
    fn add_flags(&mut self, flags: &[Flag], enable: Field) -> Vec<(Latch, Start)> {
        let mut flags: Vec<_> =
            flags.iter().map(|flag| (self.nodes[flag.next as usize], flag)).collect();
        flags.sort_unstable_by_key(|(next, _)| *next);
        let latch = |word: &[((Slot, u8), &Flag)]| {
            let mut latch = Latch { held: self.add_slots(1), enable, next: word[0].0.0, mask: 0 };
            let mut start = Start::default();
            for &((_, bit), flag) in word {
                self.nodes[flag.held as usize] = (latch.held, bit);
                latch.mask |= 1 << bit;
                start.set |= flag.start.set << bit;
                start.unknown |= flag.start.unknown << bit;
            }
            (latch, start)
        };
        flags.chunk_by(|a, b| a.0.0 == b.0.0).map(latch).collect()
    }

    /// What is known of each slot. `observed` are the nodes that ports and the RAMs' writes read.
    fn known(&self, nodes: &Nodes, mut observed: Vec<Slot>, is_needed: &[bool]) -> Vec<Known> {
        let unknown = Known { ones: u64::MAX, is_constant: false, is_observed: false };
        let mut known = vec![unknown; self.slots as usize];
        for (index, &(node, bits)) in nodes.list.iter().enumerate() {
            let slot = &mut known[self.nodes[index].0 as usize];
            match node {
                Node::Constant(word) => (slot.ones, slot.is_constant) = (word, true),
                Node::Word | Node::Operation { .. } | Node::Upper(_) => {
                    slot.ones = word_mask(bits.into());
                }
                Node::Flag | Node::Gate { .. } => {}
            }
            let is_arithmetic =
                matches!(node, Node::Operation { code, .. } if code.is_arithmetic());
            if is_needed[index] && !is_arithmetic {
                observed.extend(nodes.operands(index).map(|operand| operand as Slot));
            }
        }
        observed.into_iter().for_each(|node| known[self.slot(node) as usize].is_observed = true);
        known
    }

    fn slot(&self, node: Slot) -> Slot {
        self.nodes[node as usize].0
    }

    fn field(&self, field: Field) -> Field {
        let (slot, low) = self.nodes[field.slot as usize];
        Field { slot, low: low + field.low, ..field }
    }

    fn rewrite(&self, fields: &mut [Field]) {
        fields.iter_mut().for_each(|field| *field = self.field(*field));
    }

    fn gate(&self, nodes: &Nodes, node: Slot) -> Option<Gate> {
        let Node::Gate { truth, operands } = nodes.list[node as usize].0 else { return None };
        let operands = operands.map(|operand| operand.map(|bit| self.field(bit)));
        Some(Gate { truth, operands, result: self.field(nodes.whole(node)) })
    }

    fn instruction(&self, nodes: &Nodes, node: Slot) -> Option<Instruction> {
        let Node::Operation { code, rotation, a, b, c } = nodes.list[node as usize].0 else {
            return None;
        };
        let (a, low) = self.nodes[a as usize];
        let c = if code.reads_c() { self.slot(c as Slot).into() } else { c };
        let (rotation, result) = ((rotation + low) % 64, self.slot(node));
        Some(Instruction { code, rotation, result, a, b: self.slot(b), c })
    }

    fn latch(&self, Latch { held, enable, next, mask }: Latch) -> Latch {
        Latch { held: self.slot(held), enable: self.field(enable), next: self.slot(next), mask }
    }

    fn write(&self, LaneWrite { lane, enable, address, data }: LaneWrite) -> LaneWrite {
        let (address, data) = (self.slot(address), self.slot(data));
        LaneWrite { lane, enable: self.field(enable), address, data }
    }
}
