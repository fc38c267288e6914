//! Holds the machine's instructions against the operators' definitions.

use super::assemble::assemble;
use super::lower::Layout;
use super::machine::Machine;
use super::netlist::{Gate, Net, Netlist};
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
    assert_eq!(machine.program.native.is_some(), cfg!(target_arch = "x86_64"));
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

/// Registers and operators of mixed widths, wired at random.
fn random_netlist(random: &mut fastrand::Rng, registers: usize) -> Netlist {
    let mut netlist = Netlist::default();
    let any_width = |random: &mut fastrand::Rng| [1, 1, 1, 5, 8, 32, 64, 70][random.usize(..8)];
    let register = |_| {
        let width = any_width(random);
        netlist.register(operand(random, width))
    };
    let held: Vec<Net> = (0..registers).map(register).collect();
    let mut nets = held.clone();
    let pick = |random: &mut fastrand::Rng, netlist: &mut Netlist, nets: &[Net], width: u32| {
        let net = nets[random.usize(..nets.len())];
        match netlist.width(net).checked_sub(width) {
            Some(spare) => netlist.extract(net, random.u32(..=spare) * random.u32(..2), width),
            None if random.bool() => netlist.resize(net, width),
            None => netlist.apply(Operator::SignExtend, &[net], width),
        }
    };
    for _ in 0..4 * registers {
        let width = any_width(random);
        let [c, a, b] = [1, width, width].map(|width| pick(random, &mut netlist, &nets, width));
        nets.push(match random.u8(..8) {
            0 => netlist.select(c, a, b),
            4 => {
                let operator = [Operator::Add, Operator::Sub, Operator::Or, Operator::Xor];
                let changed = netlist.apply(operator[random.usize(..4)], &[a, b], width);
                let wider = width + 3 * random.u32(..2);
                let kept = if random.bool() { a } else { b };
                let [changed, kept] = [changed, kept].map(|net| netlist.resize(net, wider));
                netlist.select(c, changed, kept)
            }
            1 => netlist.concat(&[a, c, b]),
            2 => {
                netlist.apply(Operator::Compare(random.choice(Predicate::ALL).unwrap()), &[a, b], 1)
            }
            3 => netlist.constant(operand(random, width)),
            _ => netlist.apply(random.choice(BINARY_OPERATORS).unwrap().1, &[a, b], width),
        });
    }
    for &register in &held {
        let sources = if random.bool() { &held } else { &nets };
        let [enable, next] =
            [1, netlist.width(register)].map(|width| pick(random, &mut netlist, sources, width));
        netlist.update_if(enable, register, next);
    }
    netlist
}

#[test]
fn the_machine_agrees_with_its_netlist_cycle_by_cycle() {
    let random = &mut fastrand::Rng::with_seed(3);
    for registers in [2, 5, 20, 60, 300].repeat(12).into_iter().chain([11_000]) {
        let netlist = random_netlist(random, registers);
        let nets = (0..netlist.gates.len()).map(Net::new);
        let watched = Vec::from_iter(nets.filter(|_| random.u8(..30) == 0));
        let (mut machine, layout) = assemble(&netlist, &watched).unwrap();
        assert_eq!(matches!(machine.words, Words::Many(_)), registers > 300);
        let mut values = vec![Bits::NONE; netlist.gates.len()];
        for cycle in 0..if registers > 300 { 3 } else { 8 } {
            // Until then native code runs, and only the state and the watched nets are right.
            let shows_all = cycle >= if registers > 300 { 2 } else { 5 };
            if shows_all {
                machine.show_all_nets();
            }
            machine.program.settle(&mut machine.words);
            for (net, (gate, width)) in netlist.gates.iter().enumerate() {
                values[net] = match gate {
                    Gate::Register(_) if cycle > 0 => values[net].clone(),
                    Gate::Constant(value) | Gate::Register(Some(value)) => value.clone(),
                    Gate::Apply(operator, operands) => {
                        let operands = operands.iter().map(|operand| &values[operand.index()]);
                        operator.eval(&Vec::from_iter(operands), *width)
                    }
                    _ => unreachable!("no other gate is drawn"),
                };
                let is_watched = watched.binary_search(&Net::new(net)).is_ok();
                if shows_all || is_watched || matches!(gate, Gate::Register(_)) {
                    assert_eq!(machine.words.read(layout.of(Net::new(net)), *width), values[net]);
                }
            }
            machine.clock();
            let before = values.clone();
            for update in netlist.updates.iter().filter(|u| before[u.enable.index()].is_one()) {
                values[update.register.index()] = before[update.next.index()].clone();
            }
        }
    }
}

#[test]
fn a_combinational_loop_is_refused() {
    let mut netlist = Netlist::default();
    let open = netlist.add(Gate::Open, 1);
    let inverted = netlist.not(open);
    netlist.connect(open, inverted);
    assert!(assemble_all(&netlist).is_none());
}
