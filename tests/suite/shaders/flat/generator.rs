//! Random, well nested dxsa programs that always end.

use fastrand::Rng;

use super::interpreter::destinations;
use super::{Instruction, Operand, Register};

/// Random instructions use the temps below this. The next holds addresses; the rest count trips.
const DATA_TEMPS: u32 = 3;
const DEEPEST: u32 = 5;

/// By their number of sources.
const ARITHMETIC: [(usize, &[&str]); 4] = [
    (
        1,
        &["mov", "ineg", "not", "countbits", "bfrev", "firstbit_lo", "firstbit_hi", "firstbit_shi"],
    ),
    (
        2,
        &[
            "iadd", "iadd", "imul", "umul", "udiv", "uaddc", "usubb", "imin", "imax", "umin",
            "umax", "and", "or", "xor", "ishl", "ishr", "ushr", "ieq", "ine", "ilt", "ige", "ult",
            "uge",
        ],
    ),
    (3, &["imad", "umad", "movc", "swapc", "ubfe", "ibfe"]),
    (4, &["bfi"]),
];

#[derive(Clone, Copy, Default)]
struct Nest {
    depth: u32,
    in_loop: bool,
    breakable: bool,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    program: Vec<Instruction>,
}

pub fn program(rng: &mut Rng) -> Vec<Instruction> {
    let mut generator = Generator { rng, program: Vec::new() };
    for number in 0..2 {
        generator.push("mov", [whole("r", number), whole("v", number)]);
    }
    let length = generator.rng.usize(10..60);
    while generator.program.len() < length {
        generator.statement(Nest::default());
    }
    // Every temp reaches the output, so that a wrong lane anywhere is seen.
    generator.push("iadd", [whole("r", 0), whole("r", 0), whole("r", 1)]);
    generator.push("xor", [whole("o", 0), whole("r", 0), whole("r", 2)]);
    if generator.rng.bool() {
        generator.push("ret", []);
    }
    generator.program
}

/// Small numbers and edge cases, which steer branches and indices, as often as any other word.
pub fn word(rng: &mut Rng) -> u32 {
    match rng.u32(..8) {
        0..4 => rng.u32(..5),
        4 => rng.choice([u32::MAX, 1 << 31, 31, 32, 33]).unwrap(),
        _ => rng.u32(..),
    }
}

fn register(kind: &'static str, number: u32, lanes: Vec<usize>) -> Register {
    Register { kind, number, row: None, lanes, negated: false }
}

fn whole(kind: &'static str, number: u32) -> Operand {
    Operand::Register(register(kind, number, vec![0, 1, 2, 3]))
}

fn scalar(temp: u32) -> Operand {
    Operand::Register(register("r", temp, vec![0]))
}

fn immediate(word: u32) -> Operand {
    Operand::Immediate(vec![word])
}

impl Generator<'_> {
    fn push(&mut self, name: &'static str, operands: impl Into<Vec<Operand>>) {
        self.program.push(Instruction { name, operands: operands.into() });
    }

    fn body(&mut self, nest: Nest) {
        for _ in 0..self.rng.u32(..5) {
            self.statement(nest);
        }
    }

    fn statement(&mut self, nest: Nest) {
        let inner = Nest { depth: nest.depth + 1, ..nest };
        let room = nest.depth < DEEPEST && self.program.len() < 80;
        match self.rng.u32(..20) {
            0..3 if room => self.selection(inner),
            3..5 if room => self.repetition(Nest { in_loop: true, breakable: true, ..inner }),
            5 if room => self.switch(Nest { breakable: true, ..inner }),
            6 if nest.breakable => self.leave(["break", "breakc_z", "breakc_nz"]),
            7 if nest.in_loop => self.leave(["continue", "continuec_z", "continuec_nz"]),
            8 if nest.depth > 0 && self.rng.u32(..3) == 0 => {
                self.leave(["ret", "retc_z", "retc_nz"])
            }
            9..12 => self.access(),
            _ => self.arithmetic(),
        }
    }

    fn leave(&mut self, names: [&'static str; 3]) {
        let form = self.rng.usize(..3);
        let condition = Vec::from_iter((form > 0).then(|| self.condition()));
        self.push(names[form], condition);
    }

    fn condition(&mut self) -> Operand {
        let operands = [scalar(DATA_TEMPS), self.source(1), self.source(1)];
        match self.rng.choice(["", "ult", "ige", "and"]).unwrap() {
            "" => return self.source(1),
            name => self.push(name, operands),
        }
        scalar(DATA_TEMPS)
    }

    fn selection(&mut self, nest: Nest) {
        let (name, condition) = (self.rng.choice(["if_z", "if_nz"]).unwrap(), self.condition());
        self.push(name, [condition]);
        self.body(nest);
        if self.rng.bool() {
            self.push("else", []);
            self.body(nest);
        }
        self.push("endif", []);
    }

    fn repetition(&mut self, nest: Nest) {
        let left = || scalar(DATA_TEMPS + nest.depth);
        let trips = self.masked(3);
        self.push("mov", [left(), trips]);
        self.push("loop", []);
        self.push("breakc_z", [left()]);
        self.push("iadd", [left(), left(), immediate(u32::MAX)]);
        self.body(nest);
        self.push("endloop", []);
    }

    fn switch(&mut self, nest: Nest) {
        let selector = if self.rng.bool() { self.masked(3) } else { self.source(1) };
        self.push("switch", [selector]);
        let mut labels = [None, Some(0), Some(1), Some(2), Some(3), Some(u32::MAX)];
        self.rng.shuffle(&mut labels);
        for &label in &labels[..self.rng.usize(..=labels.len())] {
            let name = if label.is_some() { "case" } else { "default" };
            self.push(name, Vec::from_iter(label.map(immediate)));
            if self.rng.u32(..4) > 0 {
                self.body(nest);
                let continues = nest.in_loop && self.rng.u32(..4) == 0;
                self.push(if continues { "continue" } else { "break" }, []);
            }
        }
        self.push("endswitch", []);
    }

    /// Some value's bits under `mask`, left in the address temp.
    fn masked(&mut self, mask: u32) -> Operand {
        let source = self.source(1);
        self.push("and", [scalar(DATA_TEMPS), source, immediate(mask)]);
        scalar(DATA_TEMPS)
    }

    fn access(&mut self) {
        let structured = self.rng.bool();
        let (unit, mask) = if structured { (1, 7) } else { (4, 60) };
        let mut operands = vec![match self.rng.u32(..4) {
            0 => immediate(unit * self.rng.u32(..6)),
            1 => self.masked(!(unit - 1)),
            _ => self.masked(mask),
        }];
        // A structured access stays inside its element of three words.
        let skipped = self.rng.usize(..3);
        let words = if structured { 3 - skipped } else { 4 };
        operands.extend(structured.then(|| immediate(4 * skipped as u32)));
        if self.rng.bool() {
            let kind = if structured || self.rng.bool() { "u" } else { "t" };
            let swizzle = (0..4).map(|_| self.rng.usize(..words)).collect();
            operands.insert(0, self.destination());
            operands.push(Operand::Register(register(kind, structured.into(), swizzle)));
            self.push(if structured { "ld_structured" } else { "ld_raw" }, operands);
        } else {
            let mask = (0..self.rng.usize(1..=words)).collect();
            operands.insert(0, Operand::Register(register("u", structured.into(), mask)));
            operands.push(self.source(4));
            self.push(if structured { "store_structured" } else { "store_raw" }, operands);
        }
    }

    fn arithmetic(&mut self) {
        let (sources, names) = ARITHMETIC[self.rng.choice([0, 0, 1, 1, 1, 1, 1, 2, 2, 3]).unwrap()];
        let name = *self.rng.choice(names).unwrap();
        let mut operands: Vec<_> = (0..destinations(name)).map(|_| self.destination()).collect();
        if operands.len() == 2 && self.rng.bool() {
            operands[self.rng.usize(..2)] = Operand::Null;
        }
        for _ in 0..sources {
            let lanes = self.rng.choice([1, 4, 4]).unwrap();
            let mut source = self.source(lanes);
            if let Operand::Register(register) = &mut source {
                register.negated =
                    ["iadd", "imad", "imul", "imin", "imax"].contains(&name) && self.rng.bool();
            }
            operands.push(source);
        }
        self.push(name, operands);
    }

    fn row(&mut self, rows: u32) -> Option<(u32, Option<(u32, usize)>)> {
        let relative = (self.rng.u32(..=DATA_TEMPS), self.rng.usize(..4));
        Some((self.rng.u32(..rows), self.rng.bool().then_some(relative)))
    }

    fn destination(&mut self) -> Operand {
        let mask = |bits: u32| (0..4).filter(|lane| bits >> lane & 1 == 1).collect();
        Operand::Register(match self.rng.u32(..8) {
            0 => register("o", 0, mask(self.rng.u32(1..16))),
            1 => Register { row: self.row(5), ..register("x", 0, mask(self.rng.u32(1..4))) },
            _ => register("r", self.rng.u32(..DATA_TEMPS), mask(self.rng.u32(1..16))),
        })
    }

    fn source(&mut self, count: usize) -> Operand {
        let lanes: Vec<usize> = (0..count).map(|_| self.rng.usize(..4)).collect();
        Operand::Register(match self.rng.u32(..10) {
            0..2 => return Operand::Immediate((0..count).map(|_| word(self.rng)).collect()),
            2..4 => register("v", self.rng.u32(..2), lanes),
            4 => Register { row: self.row(3), ..register("cb", 0, lanes) },
            5 => {
                let lanes = lanes.iter().map(|lane| lane % 2).collect();
                Register { row: self.row(5), ..register("x", 0, lanes) }
            }
            _ => register("r", self.rng.u32(..DATA_TEMPS), lanes),
        })
    }
}
