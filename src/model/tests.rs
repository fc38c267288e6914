//! Holds the machine's instructions against the operators' definitions.

use super::assemble::assemble;
use super::lower::Layout;
use super::machine::Machine;
use super::netlist::{Gate, Net, Netlist, Ram, Write};
use super::words::{Store, Words};
use crate::base::bits::Bits;
use crate::base::operator::{BINARY_OPERATORS, Operator, Predicate};
use crate::base::operator_cases::{for_each_operator, operand};

const WIDTHS: [u32; 10] = [1, 2, 7, 32, 63, 64, 65, 127, 128, 200];

fn assemble_all(netlist: &Netlist) -> Option<(Machine, Layout)> {
    assemble(netlist, &Vec::from_iter((0..netlist.gates.len()).map(Net::new)))
}

/// A net that holds `value`: a constant, a register, or a field that has other bits around it.
fn holder(random: &mut fastrand::Rng, netlist: &mut Netlist, value: &Bits) -> Net {
    let (below, above) = (random.u32(..3) * 13, random.u32(..3) * 9);
    let (below, above) = (operand(random, below), operand(random, above));
    let short = value.resize(value.significant_bits());
    let (held, width) = match random.u8(..5) {
        0 => return netlist.constant(value.clone()),
        1 => (value.clone(), None),
        2 => (above.concat(&short).concat(&below), Some(short.width())),
        _ => (above.concat(value).concat(&below), Some(value.width())),
    };
    let register = netlist.register(held);
    netlist.update(register, register);
    let field = width.map_or(register, |width| netlist.extract(register, below.width(), width));
    netlist.resize(field, value.width())
}

fn check(random: &mut fastrand::Rng, operator: Operator, widths: &[u32], width: u32) {
    let mut netlist = Netlist::default();
    let cases = [(); 32].map(|()| {
        let values: Vec<Bits> = widths.iter().map(|&width| operand(random, width)).collect();
        let operands =
            Vec::from_iter(values.iter().map(|value| holder(random, &mut netlist, value)));
        let result = netlist.apply(operator, &operands, width);
        // Bits that are left above the result would show in this.
        (netlist.resize(result, width + 64), values)
    });
    let (mut machine, layout) = assemble_all(&netlist).unwrap();
    assert_eq!(machine.program.native.is_some(), cfg!(all(target_arch = "x86_64", unix)));
    for runner in ["native code", "the interpreter"] {
        machine.program.settle(&mut machine.words);
        for (result, values) in &cases {
            let got = machine.words.read(layout.of(*result), width + 64);
            let right = operator.eval(values, width).resize(width + 64);
            assert_eq!(got, right, "{operator:?} of {values:?} in {runner}");
        }
        machine.show_all_nets();
    }
}

#[test]
fn instructions_agree_with_the_operators_definitions() {
    for_each_operator(&WIDTHS, 0, check);
}

#[test]
fn remembered_logic_agrees_with_its_gates() {
    let random = &mut fastrand::Rng::with_seed(2);
    for inputs in [3, 12, 200] {
        let mut netlist = Netlist::default();
        let mut nets: Vec<Net> = (0..inputs).map(|_| netlist.add(Gate::Open, 1)).collect();
        for _ in 0..600 {
            let operands = [(); 3].map(|()| nets[random.usize(..nets.len())]);
            nets.push(
                match random.choice([Operator::And, Operator::Xor, Operator::Add, Operator::Select])
                {
                    Some(Operator::Select) | None => netlist.apply(Operator::Select, &operands, 1),
                    Some(operator) => netlist.apply(operator, &operands[..2], 1),
                },
            );
        }
        let (mut machine, layout) = assemble_all(&netlist).unwrap();
        for _ in 0..200 {
            machine.words.set(layout.of(nets[random.usize(..inputs)])[0].slot, random.u64(..2));
            machine.program.settle(&mut machine.words);
            let value = |net: &Net| machine.words.read(layout.of(*net), 1);
            for (net, (gate, _)) in nets.iter().zip(&netlist.gates) {
                if let Gate::Apply(operator, operands) = gate {
                    assert_eq!(
                        value(net),
                        operator.eval(&Vec::from_iter(operands.iter().map(value)), 1)
                    );
                }
            }
        }
    }
}

fn any_width(random: &mut fastrand::Rng) -> u32 {
    let widths = [1, 1, 1, 1, 2, 5, 7, 8, 31, 32, 33, 63, 64, 70, 129];
    random.choice(widths).unwrap()
}

/// Some bits of one of `nets`, often of a recent one, or one of them extended.
fn pick(random: &mut fastrand::Rng, netlist: &mut Netlist, nets: &[Net], width: u32) -> Net {
    let first = random.choice([0, nets.len().saturating_sub(4)]).unwrap();
    let net = nets[random.usize(first..nets.len())];
    match netlist.width(net).checked_sub(width) {
        Some(spare) => netlist.extract(net, random.u32(..=spare) * random.u32(..2), width),
        None if random.bool() => netlist.resize(net, width),
        None => netlist.apply(Operator::SignExtend, &[net], width),
    }
}

fn random_gate(random: &mut fastrand::Rng, netlist: &mut Netlist, nets: &[Net]) -> Net {
    let width = any_width(random);
    let [c, a, mut b] = [1, width, width].map(|width| pick(random, netlist, nets, width));
    match random.u8(..8) {
        0 => b = a,
        1 => b = netlist.constant(Bits::zero(width)),
        2 => b = netlist.constant(operand(random, width)),
        _ => {}
    }
    let (a, b) = if random.bool() { (a, b) } else { (b, a) };
    match random.u8(..12) {
        0 => netlist.select(c, a, b),
        1 => {
            let operators = [Operator::Add, Operator::Sub, Operator::Or, Operator::Xor];
            let changed = netlist.apply(random.choice(operators).unwrap(), &[a, b], width);
            let wider = width + 3 * random.u32(..2);
            let kept = if random.bool() { a } else { b };
            let [changed, kept] = [changed, kept].map(|net| netlist.resize(net, wider));
            netlist.select(c, changed, kept)
        }
        2 => netlist.concat(&[a, c, b]),
        3..6 => {
            let test = Operator::Compare(random.choice(Predicate::ALL).unwrap());
            let (holds, inverts) = (netlist.apply(test, &[a, b], 1), netlist.bit(random.bool()));
            netlist.apply(Operator::Xor, &[holds, inverts], 1)
        }
        6 => netlist.add(Gate::Open, width),
        7 => {
            let address_width = random.u32(..4);
            let address = pick(random, netlist, nets, address_width);
            netlist.read(random.usize(..netlist.rams.len()), address)
        }
        _ => netlist.apply(random.choice(BINARY_OPERATORS).unwrap().1, &[a, b], width),
    }
}

/// Inputs, registers, RAMs and operators of mixed widths, wired at random.
fn random_netlist(random: &mut fastrand::Rng, registers: usize) -> Netlist {
    let mut netlist = Netlist::default();
    for _ in 0..2 {
        let width = any_width(random);
        netlist.ram(width, 6, &[(); 4].map(|()| operand(random, width)));
    }
    let mut width = any_width(random);
    let register = |_| {
        width = if random.bool() { width } else { any_width(random) };
        netlist.register(operand(random, width))
    };
    let held: Vec<Net> = (0..registers).map(register).collect();
    let mut nets = held.clone();
    for _ in 0..4 * registers {
        nets.push(random_gate(random, &mut netlist, &nets));
    }
    let mut enable = netlist.bit(true);
    for (index, &register) in held.iter().enumerate() {
        let previous = [held[index.saturating_sub(1)]];
        let sources = [&[register][..], &previous, &previous, &held, &nets, &nets];
        let [condition, next] = [1, netlist.width(register)].map(|width| {
            let sources = random.choice(sources).unwrap();
            pick(random, &mut netlist, sources, width)
        });
        enable = random.choice([enable, condition]).unwrap();
        netlist.update_if(enable, register, next);
    }
    for ram in [0, 1, 0] {
        let [enable, address, data] =
            [1, 3, netlist.rams[ram].width].map(|width| pick(random, &mut netlist, &nets, width));
        netlist.writes.push(Write { ram, enable, address, data });
    }
    netlist
}

/// A netlist's state by the definitions alone. Its gates come after their operands.
struct Expected<'a> {
    netlist: &'a Netlist,
    values: Vec<Bits>,
    rams: Vec<Vec<Bits>>,
}

impl<'a> Expected<'a> {
    fn new(netlist: &'a Netlist) -> Self {
        let start = |(gate, _): &(Gate, u32)| match gate {
            Gate::Constant(value) | Gate::Register(Some(value)) => value.clone(),
            _ => Bits::NONE,
        };
        let contents = |ram: &Ram| {
            let zeros = std::iter::repeat(Bits::zero(ram.width));
            ram.contents.iter().cloned().chain(zeros).take(ram.size).collect()
        };
        let values = netlist.gates.iter().map(start).collect();
        Self { netlist, values, rams: netlist.rams.iter().map(contents).collect() }
    }

    fn settle(&mut self, mut input: impl FnMut(Net, u32) -> Bits) {
        for (net, (gate, width)) in self.netlist.gates.iter().enumerate() {
            let operands = Vec::from_iter(gate.operands().iter().map(|n| &self.values[n.index()]));
            self.values[net] = match gate {
                Gate::Constant(_) | Gate::Register(_) => continue,
                Gate::Open => input(Net::new(net), *width),
                Gate::Wire(_) => operands[0].clone(),
                Gate::Apply(operator, _) => operator.eval(&operands, *width),
                Gate::Read { ram, .. } => {
                    let word = self.rams[*ram].get(operands[0].low_word() as usize);
                    word.cloned().unwrap_or(Bits::zero(*width))
                }
            };
        }
    }

    fn clock(&mut self) {
        let before = self.values.clone();
        let value = |net: Net| &before[net.index()];
        for update in self.netlist.updates.iter().filter(|update| value(update.enable).is_one()) {
            self.values[update.register.index()] = value(update.next).clone();
        }
        for write in self.netlist.writes.iter().filter(|write| value(write.enable).is_one()) {
            if let Some(word) =
                self.rams[write.ram].get_mut(value(write.address).low_word() as usize)
            {
                *word = value(write.data).clone();
            }
        }
    }
}

/// Native code runs first, and only the state and the watched nets are right. Before the last two
/// cycles, on either side of the edge, the machine is asked to show all nets.
fn run_against_definitions(seed: u64, registers: usize, cycles: u32) -> Machine {
    let random = &mut fastrand::Rng::with_seed(seed);
    let netlist = random_netlist(random, registers);
    let (nets, one_in) = ((0..netlist.gates.len()).map(Net::new), 4 << random.u32(..7));
    let watched = Vec::from_iter(nets.clone().filter(|_| random.u32(..one_in) == 0));
    let (mut machine, layout) = assemble(&netlist, &watched).unwrap();
    let mut expected = Expected::new(&netlist);
    for left in (0..cycles).rev() {
        expected.settle(|net, width| {
            let value = operand(random, width);
            machine.words.write(layout.of(net)[0].slot, &value);
            value
        });
        machine.program.settle(&mut machine.words);
        for (net, (gate, width)) in nets.clone().zip(&netlist.gates) {
            let is_watched = watched.binary_search(&net).is_ok();
            if left < 2 || is_watched || matches!(gate, Gate::Register(_)) {
                let got = machine.words.read(layout.of(net), *width);
                assert_eq!(got, expected.values[net.index()], "seed {seed}, {left} cycles to go");
            }
        }
        if left == 2 && random.bool() {
            machine.show_all_nets();
        }
        machine.clock();
        expected.clock();
        if left == 2 {
            machine.show_all_nets();
        }
    }
    machine
}

#[test]
fn the_machine_agrees_with_its_netlist_cycle_by_cycle() {
    for (seed, registers) in (0..200).zip([1, 2, 5, 20, 100].into_iter().cycle()) {
        assert!(matches!(run_against_definitions(seed, registers, 9).words, Words::Few(_)));
    }
}

#[test]
fn a_machine_of_many_words_agrees_with_its_netlist() {
    assert!(matches!(run_against_definitions(0, 5000, 4).words, Words::Many(_)));
}

#[test]
fn a_combinational_loop_is_refused() {
    let mut netlist = Netlist::default();
    let open = netlist.add(Gate::Open, 1);
    let inverted = netlist.not(open);
    netlist.connect(open, inverted);
    assert!(assemble_all(&netlist).is_none());
}
