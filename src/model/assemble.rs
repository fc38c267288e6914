//! Turns a netlist's gates into instructions on words.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::logic::Logic;
use super::machine::{
    Batch, Code, General, Instruction, Lane, LaneWrite, Latch, Machine, Slot, Slots,
};
use super::netlist::{Gate, Net, Netlist};
use super::order::{self, Kind};
use crate::base::bits::word_mask;
use crate::base::operator::{Operator, Predicate};

/// Where each net's words are. Wires, constants and fields share the slots that they rename.
pub struct Layout {
    /// Each net's first position in `slots`, and its width.
    nets: Vec<(u32, u32)>,
    slots: Vec<Slot>,
}

impl Layout {
    pub fn width(&self, net: Net) -> u32 {
        self.nets[net.index()].1
    }

    pub fn slots(&self, net: Net) -> &[Slot] {
        let (first, width) = self.nets[net.index()];
        &self.slots[first as usize..][..word_count(width)]
    }

    fn place(&mut self, net: Net, slots: &[Slot]) {
        self.nets[net.index()].0 = self.slots.len() as u32;
        self.slots.extend_from_slice(slots);
    }
}

pub fn word_count(width: u32) -> usize {
    width.div_ceil(64) as usize
}

/// `None` if the gates form a loop.
pub fn assemble(netlist: &Netlist) -> Option<(Machine, Layout)> {
    let nets = netlist.gates.iter().map(|&(_, width)| (0, width)).collect();
    let mut assembler = Assembler {
        machine: Machine::default(),
        layout: Layout { nets, slots: Vec::new() },
        constants: FxHashMap::default(),
        is_constant: Vec::new(),
        first_lanes: Vec::new(),
        is_logic: false,
    };
    assembler.place_state(netlist);
    for net in order::evaluation_order(netlist)? {
        assembler.is_logic = order::kind(netlist, net) == Kind::Logic;
        let (gate, width) = &netlist.gates[net.index()];
        let slots = assembler.gate(net, gate, *width);
        assembler.layout.place(net, &slots);
    }
    assembler.connect_state(netlist);
    assembler.make_caches();
    assembler.machine.power_up(0);
    Some((assembler.machine, assembler.layout))
}

struct Assembler {
    machine: Machine,
    layout: Layout,
    constants: FxHashMap<u64, Slot>,
    /// One for each slot.
    is_constant: Vec<bool>,
    /// One for each RAM.
    first_lanes: Vec<usize>,
    /// Whether the gate at hand makes a bit from bits.
    is_logic: bool,
}

impl Assembler {
    fn place_state(&mut self, netlist: &Netlist) {
        for (index, (gate, width)) in netlist.gates.iter().enumerate() {
            let Gate::Register(start) = gate else { continue };
            let slots = self.fresh(*width);
            self.layout.place(Net::new(index), &slots);
            for (word, slot) in slots.into_iter().enumerate() {
                let (start, unknown) = match start {
                    Some(value) => (value.word(word), 0),
                    None => (0, word_mask(width - 64 * word as u32)),
                };
                self.machine.latches.push(Latch { enable: slot, next: slot, start, unknown });
            }
        }
        for ram in &netlist.rams {
            self.first_lanes.push(self.machine.lanes.len());
            for word in 0..word_count(ram.width) {
                let start = ram.contents.iter().map(|element| element.word(word)).collect();
                self.machine.lanes.push(Lane { size: ram.size, start, words: Vec::new() });
            }
        }
    }

    fn connect_state(&mut self, netlist: &Netlist) {
        for update in &netlist.updates {
            let enable = self.low_word(update.enable);
            let (held, next) = (self.layout.slots(update.register), self.layout.slots(update.next));
            for (&held, &next) in held.iter().zip(next) {
                let latch = &mut self.machine.latches[held as usize];
                (latch.enable, latch.next) = (enable, next);
            }
        }
        for write in &netlist.writes {
            let (enable, address) = (self.low_word(write.enable), self.low_word(write.address));
            for (lane, &data) in (self.first_lanes[write.ram]..).zip(self.layout.slots(write.data))
            {
                self.machine.writes.push(LaneWrite { lane, enable, address, data });
            }
        }
    }

    fn make_caches(&mut self) {
        let blocks = self.machine.batches.iter_mut().filter_map(|batch| match batch {
            Batch::Logic(logic) => Some(logic),
            Batch::Words(..) => None,
        });
        let blocks: Vec<_> = blocks.collect();
        let gates = blocks.iter().map(|logic| logic.gates()).sum();
        blocks.into_iter().for_each(|logic| logic.make_cache(gates));
    }

    fn gate(&mut self, net: Net, gate: &Gate, width: u32) -> Slots {
        let words = 0..word_count(width);
        match gate {
            _ if width == 0 => Slots::new(),
            Gate::Open => self.fresh(width),
            Gate::Wire(driver) => self.layout.slots(*driver).into(),
            Gate::Register(_) => self.layout.slots(net).into(),
            Gate::Constant(value) => words.map(|word| self.constant(value.word(word))).collect(),
            Gate::Apply(operator, operands) => self.apply(*operator, operands, width),
            Gate::Read { ram, address } => {
                let (address, first) = (self.low_word(*address), self.first_lanes[*ram]);
                let read = |word| {
                    let lane = self.constant((first + word) as u64);
                    self.emit(Code::Read, address, lane, lane)
                };
                words.map(read).collect()
            }
        }
    }

    fn apply(&mut self, operator: Operator, operands: &[Net], width: u32) -> Slots {
        let whole = |net: &Net| (*net, 0, self.layout.width(*net));
        match operator {
            Operator::And => self.word_by_word(Code::And, operands),
            Operator::Or => self.word_by_word(Code::Or, operands),
            Operator::Xor => self.word_by_word(Code::Xor, operands),
            Operator::Select => {
                let condition = self.low_word(operands[0]);
                let pairs = self.pairs(&operands[1..]);
                pairs.into_iter().map(|(a, b)| self.emit(Code::Select, condition, a, b)).collect()
            }
            Operator::Extract { low } => self.gather(&[(operands[0], low, width)], width),
            Operator::ZeroExtend | Operator::Concat => {
                let pieces: Vec<_> = operands.iter().rev().map(whole).collect();
                self.gather(&pieces, width)
            }
            _ => match self.narrow(operator, operands, width) {
                Some(slot) => smallvec![slot],
                None => self.general(operator, operands, width),
            },
        }
    }

    fn pairs(&self, nets: &[Net]) -> Vec<(Slot, Slot)> {
        let words = |net| self.layout.slots(net).iter().copied();
        words(nets[0]).zip(words(nets[1])).collect()
    }

    fn word_by_word(&mut self, code: Code, operands: &[Net]) -> Slots {
        let pairs = self.pairs(operands);
        pairs.into_iter().map(|(a, b)| self.emit(code, a, b, b)).collect()
    }

    /// Lines up pieces (net, lowest bit, width), the least significant first, and pads with zeros.
    fn gather(&mut self, pieces: &[(Net, u32, u32)], width: u32) -> Slots {
        let mut slots: Slots = smallvec![self.constant(0); word_count(width)];
        let mut to = 0;
        for &(net, mut from, length) in pieces {
            let end = from + length;
            while from < end {
                let run = (end - from).min(64 - from % 64).min(64 - to % 64);
                let mut field = self.layout.slots(net)[from as usize / 64];
                let is_whole_word =
                    from % 64 == 0 && (run == 64 || from + run == self.layout.width(net));
                if !is_whole_word {
                    let (shift, mask) = (self.constant((from % 64).into()), self.mask(run));
                    field = self.emit(Code::ShiftRight, field, shift, mask);
                }
                let (word, shift) = (to as usize / 64, self.constant((to % 64).into()));
                slots[word] = match to % 64 {
                    0 => field,
                    _ => self.emit(Code::Deposit, field, shift, slots[word]),
                };
                (from, to) = (from + run, to + run);
            }
        }
        slots
    }

    /// An operator on single words, if instructions can do it.
    fn narrow(&mut self, operator: Operator, operands: &[Net], width: u32) -> Option<Slot> {
        let operand_width = self.layout.width(operands[0]);
        if width.max(operand_width) > 64 {
            return None;
        }
        let (a, b) = (self.low_word(operands[0]), self.low_word(*operands.last()?));
        let (mask, sign) = (self.mask(width), self.constant(1 << operand_width.saturating_sub(1)));
        let mut pick = |predicate| {
            let first = self.compare(predicate, a, b, sign);
            Some(self.emit(Code::Select, first, a, b))
        };
        let code = match operator {
            Operator::Add => Code::Add,
            Operator::Sub => Code::Sub,
            Operator::Mul => Code::Mul,
            Operator::Shl => Code::ShiftLeft,
            Operator::ShrU => Code::ShiftRight,
            Operator::ShrS => {
                let all = self.mask(64);
                let extended = self.emit(Code::SignExtend, a, sign, all);
                return Some(self.emit(Code::ShiftSigned, extended, b, mask));
            }
            Operator::MinU => return pick(Predicate::Ult),
            Operator::MinS => return pick(Predicate::Slt),
            Operator::MaxU => return pick(Predicate::Ugt),
            Operator::MaxS => return pick(Predicate::Sgt),
            Operator::Compare(predicate) => return Some(self.compare(predicate, a, b, sign)),
            Operator::SignExtend => return Some(self.emit(Code::SignExtend, a, sign, mask)),
            _ => return None,
        };
        Some(self.emit(code, a, b, mask))
    }

    fn compare(&mut self, predicate: Predicate, a: Slot, b: Slot, sign: Slot) -> Slot {
        use Predicate::*;
        let flip = if predicate.is_signed() { sign } else { self.constant(0) };
        match predicate {
            Eq => self.emit(Code::Equal, a, b, flip),
            Ne => self.emit(Code::Unequal, a, b, flip),
            Ult | Slt => self.emit(Code::Less, a, b, flip),
            Ule | Sle => self.emit(Code::AtMost, a, b, flip),
            Ugt | Sgt => self.emit(Code::Less, b, a, flip),
            Uge | Sge => self.emit(Code::AtMost, b, a, flip),
        }
    }

    fn general(&mut self, operator: Operator, operands: &[Net], width: u32) -> Slots {
        let value = |&net: &Net| (self.layout.slots(net).into(), self.layout.width(net));
        let operands = operands.iter().map(value).collect();
        let (slots, index) = (self.fresh(width), self.constant(self.machine.general.len() as u64));
        self.machine.general.push(General { operator, operands, result: (slots.clone(), width) });
        self.append(Code::General, Instruction { result: slots[0], operands: [index; 3] });
        slots
    }

    fn emit(&mut self, code: Code, a: Slot, b: Slot, c: Slot) -> Slot {
        self.fold(code, a, b, c).unwrap_or_else(|| {
            let result = self.fresh(1)[0];
            self.append(code, Instruction { result, operands: [a, b, c] });
            result
        })
    }

    fn append(&mut self, code: Code, instruction: Instruction) {
        match self.machine.batches.last_mut() {
            Some(Batch::Logic(logic)) if self.is_logic && logic.can_take(instruction.result) => {
                logic.push(code, instruction.operands, &self.is_constant);
            }
            _ if self.is_logic => {
                let mut logic = Logic::new(instruction.result);
                logic.push(code, instruction.operands, &self.is_constant);
                self.machine.batches.push(Batch::Logic(Box::new(logic)));
            }
            Some(Batch::Words(last, instructions)) if *last == code => {
                instructions.push(instruction)
            }
            _ => self.machine.batches.push(Batch::Words(code, vec![instruction])),
        }
    }

    /// A slot that already holds the result.
    fn fold(&mut self, code: Code, a: Slot, b: Slot, c: Slot) -> Option<Slot> {
        let known = |slot: Slot| self.is_constant[slot as usize].then(|| self.machine[slot]);
        match (code, known(a), known(b), known(c)) {
            (_, Some(a), Some(b), Some(c)) => code.eval(a, b, c).map(|word| self.constant(word)),
            (Code::And, Some(0), _, _) | (Code::Or | Code::Xor, _, Some(0), _) => Some(a),
            (Code::And, _, Some(0), _) | (Code::Or | Code::Xor, Some(0), _, _) => Some(b),
            (Code::Select, Some(0), _, _) | (Code::Deposit, Some(0), _, _) => Some(c),
            (Code::Select, Some(_), _, _) => Some(b),
            (Code::Select, _, _, _) if b == c => Some(b),
            _ => None,
        }
    }

    fn low_word(&mut self, net: Net) -> Slot {
        self.layout.slots(net).first().copied().unwrap_or_else(|| self.constant(0))
    }

    fn fresh(&mut self, width: u32) -> Slots {
        let (first, end) = (self.is_constant.len(), self.is_constant.len() + word_count(width));
        self.machine.words.resize(end, 0);
        self.is_constant.resize(end, false);
        (first as Slot..end as Slot).collect()
    }

    fn constant(&mut self, word: u64) -> Slot {
        *self.constants.entry(word).or_insert_with(|| {
            self.machine.words.push(word);
            self.is_constant.push(true);
            self.is_constant.len() as Slot - 1
        })
    }

    fn mask(&mut self, width: u32) -> Slot {
        self.constant(word_mask(width))
    }
}
