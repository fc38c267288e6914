//! Runs a unit on many cases at once, by bit slicing: one word holds the same bit of 64 cases.

use std::array;
use std::cell::RefCell;

use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::float::FloatOperator;
use crate::base::float_units::{Body, Circuit, Form, Wire, Word, build};
use crate::base::operator::{Operator, Predicate};

const WORDS: usize = 16;
/// The most cases in a batch.
pub const BATCH: usize = 64 * WORDS;

/// One bit of every case.
type Slice = [u64; WORDS];
/// From the least significant bit up.
type Value = Vec<Slice>;

const CLEAR: Slice = [0; WORDS];
const SET: Slice = [!0; WORDS];

pub struct Batch {
    /// The operands of each.
    pub cases: Vec<SmallVec<[Bits; 3]>>,
    operands: Vec<Value>,
}

impl Batch {
    pub fn new<const N: usize>(cases: impl Iterator<Item = [Bits; N]>) -> Self {
        let cases: Vec<SmallVec<[Bits; 3]>> = cases.map(SmallVec::from_iter).collect();
        let sliced = |position: usize| {
            let mut value = vec![CLEAR; cases[0][position].width() as usize];
            for (number, case) in cases.iter().enumerate() {
                for (bit, slice) in (0..).zip(&mut value) {
                    slice[number / 64] |= u64::from(case[position].bit(bit)) << (number % 64);
                }
            }
            value
        };
        Self { operands: (0..N).map(sliced).collect(), cases }
    }

    /// What the unit gives in each case.
    pub fn run(&self, operator: FloatOperator, width: u32, form: Form) -> Vec<Bits> {
        let circuit = Slices(RefCell::new(self.operands.clone()));
        let word = |wire: Wire| Word::new(&circuit, wire, self.operands[wire].len() as u32);
        let result =
            build(operator, &Vec::from_iter((0..operator.op.arity()).map(word)), width, form);
        let value = &circuit.0.borrow()[result.wire];
        assert_eq!(value.len(), width as usize);
        let word = |slices: &[Slice], number: usize| {
            slices
                .iter()
                .rfold(0, |word, slice| word << 1 | slice[number / 64] >> (number % 64) & 1)
        };
        let case =
            |number| Bits::from_words(width, value.chunks(64).map(|some| word(some, number)));
        (0..self.cases.len()).map(case).collect()
    }
}

struct Slices(RefCell<Vec<Value>>);

fn gate(a: &Slice, b: &Slice, function: impl Fn(u64, u64) -> u64) -> Slice {
    array::from_fn(|word| function(a[word], b[word]))
}

fn bitwise(a: &[Slice], b: &[Slice], function: impl Fn(u64, u64) -> u64) -> Value {
    a.iter().zip(b).map(|(a, b)| gate(a, b, &function)).collect()
}

fn select(condition: &Slice, set: &[Slice], clear: &[Slice]) -> Value {
    let one = |(set, clear): (&Slice, &Slice)| {
        array::from_fn(|word| condition[word] & set[word] | !condition[word] & clear[word])
    };
    set.iter().zip(clear).map(one).collect()
}

/// A ripple-carry adder. Gives the carry out.
fn add_to(sum: &mut [Slice], addend: impl Iterator<Item = Slice>, mut carry: Slice) -> Slice {
    for (sum, addend) in sum.iter_mut().zip(addend) {
        let half = gate(sum, &addend, |a, b| a ^ b);
        let next = array::from_fn(|word| sum[word] & addend[word] | half[word] & carry[word]);
        (*sum, carry) = (gate(&half, &carry, |a, b| a ^ b), next);
    }
    carry
}

fn inverted(slice: &Slice) -> Slice {
    slice.map(|word| !word)
}

fn evaluate(operator: Operator, operands: &[&Value], width: usize) -> Value {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let extended = |fill| a.iter().copied().chain(std::iter::repeat(fill)).take(width).collect();
    let changed = |change: &dyn Fn(&mut Value) -> Slice| {
        let mut value = a.clone();
        let carry = change(&mut value);
        (value, carry)
    };
    let subtracted = || changed(&|value| add_to(value, b.iter().map(inverted), SET));
    match operator {
        Operator::And => bitwise(a, b, |a, b| a & b),
        Operator::Or => bitwise(a, b, |a, b| a | b),
        Operator::Xor => bitwise(a, b, |a, b| a ^ b),
        Operator::Add => changed(&|value| add_to(value, b.iter().copied(), CLEAR)).0,
        Operator::Sub => subtracted().0,
        Operator::Mul => {
            let mut product = vec![CLEAR; width];
            for (row, factor) in b.iter().enumerate().filter(|(_, factor)| **factor != CLEAR) {
                let addend = a.iter().map(|slice| gate(slice, factor, |a, b| a & b));
                add_to(&mut product[row..], addend, CLEAR);
            }
            product
        }
        Operator::Compare(Predicate::Eq) => {
            let same = bitwise(a, b, |a, b| !(a ^ b));
            vec![same.iter().fold(SET, |all, bit| gate(&all, bit, |a, b| a & b))]
        }
        Operator::Compare(Predicate::Ult) => vec![inverted(&subtracted().1)],
        Operator::Compare(Predicate::Slt) => {
            let signs = gate(&a[a.len() - 1], &b[b.len() - 1], |a, b| a ^ b);
            vec![gate(&subtracted().1, &signs, |carry, signs| !carry ^ signs)]
        }
        Operator::Select => select(&a[0], operands[1], b),
        Operator::ZeroExtend => extended(CLEAR),
        Operator::SignExtend => extended(a[a.len() - 1]),
        Operator::Extract { low } => a[low as usize..][..width].to_vec(),
        Operator::Concat => operands.iter().rev().flat_map(|part| part.iter().copied()).collect(),
        other => panic!("no unit has had {other:?} so far"),
    }
}

impl Slices {
    fn push(&self, value: Value) -> Wire {
        let mut values = self.0.borrow_mut();
        values.push(value);
        values.len() - 1
    }
}

impl Circuit for Slices {
    fn constant(&self, value: Bits) -> Wire {
        self.push((0..value.width()).map(|bit| if value.bit(bit) { SET } else { CLEAR }).collect())
    }

    fn apply(&self, operator: Operator, operands: &[Wire], width: u32) -> Wire {
        let values = self.0.borrow();
        let operands = Vec::from_iter(operands.iter().map(|&wire| &values[wire]));
        let result = evaluate(operator, &operands, width as usize);
        drop(values);
        self.push(result)
    }

    fn value(&self, _: Wire) -> Option<Bits> {
        None
    }

    fn name(&self, _: Wire, _: &str) {}

    /// A case whose loop has ended keeps its state while the others go on.
    fn repeat(&self, first: &[Wire], body: Body) -> Vec<Wire> {
        let copy = |&wire: &Wire| {
            let value = self.0.borrow()[wire].clone();
            self.push(value)
        };
        let (state, mut running) = (Vec::from_iter(first.iter().map(copy)), SET);
        let before_body = self.0.borrow().len();
        while running != CLEAR {
            let (next, again) = body(&state);
            let mut values = self.0.borrow_mut();
            let updated =
                |(&old, &new): (&Wire, &Wire)| select(&running, &values[new], &values[old]);
            let updated = Vec::from_iter(state.iter().zip(&next).map(updated));
            running = gate(&running, &values[again][0], |a, b| a & b);
            state.iter().zip(updated).for_each(|(&wire, value)| values[wire] = value);
            values.truncate(before_body);
        }
        state
    }
}
