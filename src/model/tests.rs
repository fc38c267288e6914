//! Holds the machine's instructions against the operators' definitions.

use super::assemble::{assemble, word_count};
use super::netlist::{Gate, Net, Netlist};
use crate::base::bits::Bits;
use crate::base::operator::{BINARY_OPERATORS, Operator, Predicate};

const WIDTHS: [u32; 10] = [1, 2, 7, 32, 63, 64, 65, 127, 128, 200];

fn operand(random: &mut fastrand::Rng, width: u32) -> Bits {
    match random.u8(..8) {
        0 => Bits::ones(width),
        1 => Bits::signed_min(width),
        2 => Bits::new(width, random.u64(..2)),
        3 => Bits::new(width, random.u64(..u64::from(width) + 2)),
        _ => Bits::from_words(width, (0..4).map(|_| random.u64(..))),
    }
}

/// Some operands are constants, so that folding is tested too.
fn check(random: &mut fastrand::Rng, operator: Operator, widths: &[u32], width: u32) {
    for _ in 0..24 {
        let values: Vec<Bits> = widths.iter().map(|&width| operand(random, width)).collect();
        let mut netlist = Netlist::default();
        let gate = |value: &Bits| match random.u8(..4) {
            0 => netlist.constant(value.clone()),
            _ => netlist.register(value.clone()),
        };
        let operands: Vec<Net> = values.iter().map(gate).collect();
        let result = netlist.apply(operator, &operands, width);
        let (mut machine, layout) = assemble(&netlist).unwrap();
        machine.settle();
        let words: Vec<u64> = layout.slots(result).iter().map(|&slot| machine[slot]).collect();
        let due = operator.eval(&values, width);
        let due: Vec<u64> = (0..word_count(width)).map(|word| due.word(word)).collect();
        assert_eq!(words, due, "{operator:?} of {values:?}");
    }
}

#[test]
fn instructions_agree_with_the_operators_definitions() {
    let random = &mut fastrand::Rng::with_seed(1);
    for width in WIDTHS {
        for (_, operator) in BINARY_OPERATORS {
            check(random, operator, &[width; 2], width);
        }
        for predicate in Predicate::ALL {
            check(random, Operator::Compare(predicate), &[width; 2], 1);
        }
        check(random, Operator::Select, &[1, width, width], width);
        for wider in WIDTHS.into_iter().filter(|&wider| wider >= width) {
            check(random, Operator::ZeroExtend, &[width], wider);
            check(random, Operator::SignExtend, &[width], wider);
            for low in [0, random.u32(..=wider - width), wider - width] {
                check(random, Operator::Extract { low }, &[wider], width);
            }
            check(random, Operator::Concat, &[width, 0, wider, width], 2 * width + wider);
        }
    }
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
        let (mut machine, layout) = assemble(&netlist).unwrap();
        for _ in 0..200 {
            machine[layout.slots(nets[random.usize(..inputs)])[0]] = random.u64(..2);
            machine.settle();
            let value = |net: &Net| machine.read(layout.slots(*net), 1);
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

#[test]
fn a_combinational_loop_is_refused() {
    let mut netlist = Netlist::default();
    let open = netlist.add(Gate::Open, 1);
    let inverted = netlist.not(open);
    netlist.connect(open, inverted);
    assert!(assemble(&netlist).is_none());
}
