//! Runs flat dxsa instructions with a program counter, as the bytecode's specification does.

use std::collections::BTreeMap;

use super::{INDEXABLE_ROWS, Instruction, Operand, Register, STRIDE, TEMPS};

pub type Lanes = [u32; 4];
pub type Buffers = BTreeMap<String, Vec<u32>>;

struct Machine<'a> {
    inputs: [Lanes; 2],
    output: Lanes,
    temps: [Lanes; TEMPS as usize],
    indexable: [Lanes; INDEXABLE_ROWS as usize],
    buffers: &'a mut Buffers,
}

/// One call. Returns `o<0>`.
pub fn run(program: &[Instruction], inputs: [Lanes; 2], buffers: &mut Buffers) -> Lanes {
    let (output, temps, indexable) = Default::default();
    let mut machine = Machine { inputs, output, temps, indexable, buffers };
    let mut at = 0;
    while at < program.len() {
        at = machine.step(program, at) + 1;
    }
    machine.output
}

/// The first of `wanted` along `path` that is not inside a construct which the path enters.
fn seek(
    program: &[Instruction],
    mut path: impl Iterator<Item = usize>,
    (enter, leave): (&[&str], &[&str]),
    wanted: impl Fn(&Instruction) -> bool,
) -> Option<usize> {
    let mut depth = 0;
    path.find(|&at| {
        let found = depth == 0 && wanted(&program[at]);
        depth += i32::from(enter.contains(&program[at].name));
        depth -= i32::from(leave.contains(&program[at].name));
        found
    })
}

impl Machine<'_> {
    /// Returns the position after which execution goes on.
    fn step(&mut self, program: &[Instruction], at: usize) -> usize {
        let Instruction { name, operands } = &program[at];
        let ahead = |nesting, wanted: &[&str]| {
            seek(program, at + 1..program.len(), nesting, |other| wanted.contains(&other.name))
        };
        let ifs: (&[&str], &[&str]) = (&["if_z", "if_nz"], &["endif"]);
        let (action, holds) = match name.rsplit_once('_') {
            Some((action, "z")) => (action, self.read(&operands[0])[0] == 0),
            Some((action, "nz")) => (action, self.read(&operands[0])[0] != 0),
            _ => (*name, true),
        };
        match action {
            "if" if !holds => ahead(ifs, &["else", "endif"]).unwrap(),
            "else" => ahead(ifs, &["endif"]).unwrap(),
            "break" | "breakc" if holds => {
                let ends = ["endloop", "endswitch"];
                ahead((&["loop", "switch"], &ends), &ends).unwrap()
            }
            "endloop" | "continue" | "continuec" if holds => {
                let nesting: (&[&str], &[&str]) = (&["endloop"], &["loop"]);
                seek(program, (0..at).rev(), nesting, |other| other.name == "loop").unwrap()
            }
            "ret" | "retc" if holds => program.len(),
            "switch" => {
                let nesting: (&[&str], &[&str]) = (&["switch"], &["endswitch"]);
                let end = ahead(nesting, &["endswitch"]).unwrap();
                let value = self.read(&operands[0])[0];
                let case = seek(program, at + 1..end, nesting, |other| {
                    other.name == "case" && self.read(&other.operands[0])[0] == value
                });
                case.unwrap_or_else(|| ahead(nesting, &["default", "endswitch"]).unwrap())
            }
            "if" | "endif" | "loop" | "breakc" | "continuec" | "retc" | "case" | "default"
            | "endswitch" => at,
            _ => {
                self.execute(name, operands);
                at
            }
        }
    }

    fn execute(&mut self, name: &str, operands: &[Operand]) {
        let first = |at: usize| u64::from(self.read(&operands[at])[0]);
        let element = || first(1) * u64::from(STRIDE) + first(2);
        match name {
            "ld_raw" => self.load(&operands[0], first(1), &operands[2]),
            "ld_structured" => self.load(&operands[0], element(), &operands[3]),
            "store_raw" => self.store(&operands[0], first(1), &operands[2]),
            "store_structured" => self.store(&operands[0], element(), &operands[3]),
            _ => {
                let (targets, sources) = operands.split_at(destinations(name));
                let sources: Vec<Lanes> = sources.iter().map(|source| self.read(source)).collect();
                let results = [0, 1, 2, 3].map(|lane| {
                    compute(name, [0, 1, 2, 3].map(|i| sources.get(i).map_or(0, |s| s[lane])))
                });
                let rows: Vec<usize> = targets.iter().map(|target| self.row(target)).collect();
                for (i, target) in targets.iter().enumerate() {
                    self.write(target, rows[i], results.map(|pair| pair[i]));
                }
            }
        }
    }

    fn load(&mut self, target: &Operand, byte: u64, buffer: &Operand) {
        let Operand::Register(register) = buffer else { unreachable!() };
        let window = self.window(register, byte as usize / 4);
        self.write(target, self.row(target), swizzled(window, &register.lanes));
    }

    fn store(&mut self, buffer: &Operand, byte: u64, source: &Operand) {
        let Operand::Register(register) = buffer else { unreachable!() };
        let value = self.read(source);
        let words = self.buffers.get_mut(&format!("u{}", register.number)).unwrap();
        for &lane in &register.lanes {
            if let Some(word) = words.get_mut(byte as usize / 4 + lane) {
                *word = value[lane];
            }
        }
    }

    fn window(&self, buffer: &Register, first: usize) -> Lanes {
        let words = &self.buffers[&format!("{}{}", buffer.kind, buffer.number)];
        [0, 1, 2, 3].map(|lane| words.get(first + lane).copied().unwrap_or(0))
    }

    fn row(&self, operand: &Operand) -> usize {
        let Operand::Register(Register { row: Some((row, relative)), .. }) = operand else {
            return 0;
        };
        let added = relative.map_or(0, |(temp, lane)| self.temps[temp as usize][lane]);
        row.wrapping_add(added) as usize
    }

    fn read(&self, operand: &Operand) -> Lanes {
        let register = match operand {
            Operand::Immediate(words) => return [0, 1, 2, 3].map(|i| words[i % words.len()]),
            Operand::Register(register) => register,
            Operand::Null => unreachable!(),
        };
        let lanes = match register.kind {
            "v" => self.inputs[register.number as usize],
            "r" => self.temps[register.number as usize],
            "x" => self.indexable.get(self.row(operand)).copied().unwrap_or_default(),
            _ => self.window(register, 4 * self.row(operand)),
        };
        let sign = |word: u32| if register.negated { word.wrapping_neg() } else { word };
        swizzled(lanes, &register.lanes).map(sign)
    }

    fn write(&mut self, operand: &Operand, row: usize, value: Lanes) {
        let Operand::Register(register) = operand else { return };
        let target = match register.kind {
            "o" => Some(&mut self.output),
            "r" => self.temps.get_mut(register.number as usize),
            _ => self.indexable.get_mut(row),
        };
        if let Some(target) = target {
            register.lanes.iter().for_each(|&lane| target[lane] = value[lane]);
        }
    }
}

fn swizzled(lanes: Lanes, swizzle: &[usize]) -> Lanes {
    [0, 1, 2, 3].map(|lane| lanes[swizzle[lane % swizzle.len()]])
}

pub fn destinations(name: &str) -> usize {
    1 + usize::from(matches!(name, "imul" | "umul" | "udiv" | "uaddc" | "usubb" | "swapc"))
}

/// One lane of each destination.
fn compute(name: &str, [a, b, c, d]: Lanes) -> [u32; 2] {
    let halves = |product: u64| [(product >> 32) as u32, product as u32];
    match name {
        "imul" => halves((i64::from(a as i32) * i64::from(b as i32)) as u64),
        "umul" => halves(u64::from(a) * u64::from(b)),
        "udiv" => [a.checked_div(b), a.checked_rem(b)].map(|part| part.unwrap_or(u32::MAX)),
        "uaddc" => [a.wrapping_add(b), a.checked_add(b).is_none().into()],
        "usubb" => [a.wrapping_sub(b), (a < b).into()],
        "swapc" if a != 0 => [c, b],
        "swapc" => [b, c],
        _ => [compute_one(name, [a, b, c, d]), 0],
    }
}

fn compute_one(name: &str, [a, b, c, d]: Lanes) -> u32 {
    let all = |holds: bool| if holds { u32::MAX } else { 0 };
    let found = |position: u32| if position == 32 { u32::MAX } else { position };
    let (signed_a, signed_b) = (a as i32, b as i32);
    let (width, offset) = (a & 31, b & 31);
    match name {
        "mov" => a,
        "movc" if a != 0 => b,
        "movc" => c,
        "iadd" => a.wrapping_add(b),
        "ineg" => a.wrapping_neg(),
        "imad" | "umad" => a.wrapping_mul(b).wrapping_add(c),
        "imin" => signed_a.min(signed_b) as u32,
        "imax" => signed_a.max(signed_b) as u32,
        "umin" => a.min(b),
        "umax" => a.max(b),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "not" => !a,
        "ishl" => a.wrapping_shl(b),
        "ishr" => signed_a.wrapping_shr(b) as u32,
        "ushr" => a.wrapping_shr(b),
        "ieq" => all(a == b),
        "ine" => all(a != b),
        "ilt" => all(signed_a < signed_b),
        "ige" => all(signed_a >= signed_b),
        "ult" => all(a < b),
        "uge" => all(a >= b),
        "ubfe" | "ibfe" if width == 0 => 0,
        "ubfe" if width + offset < 32 => c << (32 - width - offset) >> (32 - width),
        "ibfe" if width + offset < 32 => {
            ((c as i32) << (32 - width - offset) >> (32 - width)) as u32
        }
        "ubfe" => c >> offset,
        "ibfe" => (c as i32 >> offset) as u32,
        "bfi" => {
            let mask = ((1u32 << width) - 1) << offset;
            c << offset & mask | d & !mask
        }
        "countbits" => a.count_ones(),
        "bfrev" => a.reverse_bits(),
        "firstbit_lo" => found(a.trailing_zeros()),
        "firstbit_hi" => found(a.leading_zeros()),
        "firstbit_shi" if signed_a < 0 => found(a.leading_ones()),
        "firstbit_shi" => found(a.leading_zeros()),
        _ => panic!("no instruction {name}"),
    }
}
