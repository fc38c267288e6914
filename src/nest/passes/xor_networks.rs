//! Flattens deep networks of exclusive-ors, such as the unrolled steps of a CRC.
//!
//! ```text
//! %half = shrui %x, 1             =>  %a = andi (extsi %x0), 94
//! %mixed = xori %half, 140            %b = andi (extsi %x1), 188
//! %y = select %x0, %mixed, %half      ... one for each bit of %x
//! ... seven more steps                %y = xori %a, %b, ...  // as a tree
//! ```
//!
//! Each bit of such a network is the parity of some bits that go into it. Written as that, the
//! whole takes a few levels of logic, however many steps the source had.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::pass::Pass;
use super::reassociate::combine;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::Operator::*;
use crate::base::operator::Predicate;
use crate::base::operator::{division, extremum, shift};
use crate::nest::{Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "flatten-xors",
    help: "Flatten a deep network of exclusive-ors, such as an unrolled CRC",
    rewrite: |nest, _| flatten(nest),
};

const WIDEST: u32 = 128;
/// The bits that one bit may be the parity of, and the words that one value may be made of.
const MOST_TERMS: usize = 96;
/// A larger nest is left as it is.
const MOST_NODES: usize = 5_000;
/// The levels of two-input gates that flattening must save.
const LEAST_GAIN: u32 = 4;

/// One bit of a value that goes into the network.
type Atom = (Id, u32);

/// The exclusive-or of some atoms and a constant.
#[derive(Clone, Default, PartialEq)]
struct Parity {
    atoms: BTreeSet<Atom>,
    is_inverted: bool,
}

/// A value whose bits are all parities.
#[derive(Clone)]
struct Linear {
    /// From the lowest up.
    bits: Rc<[Parity]>,
    /// The gates on the longest way to it, as written.
    depth: u32,
}

fn flatten(nest: &Nest) -> Option<Nest> {
    let xors = nest.ids().filter(|&id| nest.pair(id, Xor).is_some()).count();
    if xors < LEAST_GAIN as usize || nest.nodes.len() > MOST_NODES {
        return None;
    }
    let mut forms: Vec<Option<Linear>> = Vec::with_capacity(nest.nodes.len());
    for id in nest.ids() {
        forms.push(linear(nest, id, &forms));
    }
    let leaving =
        nest.ids().filter(|id| forms[id.index()].is_none()).flat_map(|id| nest[id].reads());
    let flat: BTreeMap<Id, Words> = BTreeSet::from_iter(leaving)
        .into_iter()
        .filter_map(|id| Some((id, Words::if_shallower(forms[id.index()].as_ref()?)?)))
        .collect();
    Rewriter::run_if(!flat.is_empty(), nest, |new, id| match flat.get(&id) {
        Some(words) => {
            let value = words.build(new, nest[id].width);
            new.set(id, value);
        }
        None => new.copy(id),
    })
}

impl Parity {
    fn constant(is_inverted: bool) -> Self {
        Self { atoms: BTreeSet::new(), is_inverted }
    }

    fn known(&self) -> Option<bool> {
        self.atoms.is_empty().then_some(self.is_inverted)
    }

    fn xor(&self, other: &Self) -> Self {
        Self {
            atoms: &self.atoms ^ &other.atoms,
            is_inverted: self.is_inverted != other.is_inverted,
        }
    }

    fn not(&self) -> Self {
        self.xor(&Self::constant(true))
    }

    fn and(&self, other: &Self) -> Option<Self> {
        let (known, other) =
            self.known().map(|known| (known, other)).or(other.known().zip(Some(self)))?;
        Some(if known { other.clone() } else { Self::constant(false) })
    }
}

/// The form of a node, given those of the nodes before it. Any other node stands for itself.
fn linear(nest: &Nest, id: Id, forms: &[Option<Linear>]) -> Option<Linear> {
    let (operator, operands) = nest.applied(id)?;
    let is_candidate = operator.is_wiring()
        || matches!(operator, Xor | And | Or | Select | Sub | Compare(Predicate::Eq));
    if !is_candidate || operands.iter().chain([&id]).any(|&value| nest[value].width > WIDEST) {
        return None;
    }
    let form = |&operand: &Id| {
        let bit = |at: u32| match nest.constant(operand) {
            Some(value) => Parity::constant(value.bit(at)),
            None => Parity { atoms: [(operand, at)].into(), is_inverted: false },
        };
        let own = || Linear { bits: (0..nest[operand].width).map(bit).collect(), depth: 0 };
        forms[operand.index()].clone().unwrap_or_else(own)
    };
    let forms: Vec<Linear> = operands.iter().map(form).collect();
    let (first, last, width) =
        (&forms[0].bits, &forms[forms.len() - 1].bits, nest[id].width as usize);
    let pairs = || forms[forms.len().saturating_sub(2)].bits.iter().zip(last.iter());
    let extended =
        |top: Parity| first.iter().cloned().chain(std::iter::repeat(top)).take(width).collect();
    let bits: Rc<[Parity]> = match operator {
        // Where data first meets the state, one gate a bit serves the whole network.
        Xor if forms.iter().all(|form| form.depth == 0) && nest.constant(operands[1]).is_none() => {
            return None;
        }
        Xor => pairs().map(|(a, b)| a.xor(b)).collect(),
        And => pairs().map(|(a, b)| a.and(b)).collect::<Option<_>>()?,
        Or => pairs().map(|(a, b)| Some(a.not().and(&b.not())?.not())).collect::<Option<_>>()?,
        Select => {
            pairs().map(|(a, b)| Some(first[0].and(&a.xor(b))?.xor(b))).collect::<Option<_>>()?
        }
        Compare(_) => {
            let is_equal = |all: Parity, (a, b): (&Parity, &Parity)| all.and(&a.xor(b).not());
            [pairs().try_fold(Parity::constant(true), is_equal)?].into()
        }
        // Minus one bit is a mask of it.
        Sub if first.iter().chain(&last[1..]).all(|bit| bit.known() == Some(false)) => {
            vec![last[0].clone(); width].into()
        }
        Extract { low } => first[low as usize..][..width].into(),
        Concat => forms.iter().rev().flat_map(|part| part.bits.iter().cloned()).collect(),
        ZeroExtend => extended(Parity::constant(false)),
        SignExtend => extended(first[first.len() - 1].clone()),
        Add | Sub | Mul | division!() | Float(_) | shift!() | extremum!() => return None,
    };
    let is_free =
        operator.is_wiring() || operator != Select && nest.constant(operands[1]).is_some();
    let depth = forms.iter().map(|form| form.depth).max()? + u32::from(!is_free);
    bits.iter().all(|bit| bit.atoms.len() <= MOST_TERMS).then_some(Linear { bits, depth })
}

/// A linear value as the exclusive-or of a few words.
struct Words {
    constant: u128,
    /// By value and the distance that it moves left: the bits of it that count, where they land.
    shifted: BTreeMap<(Id, i64), u128>,
    /// By constant: the atoms whose parity lets it count.
    gated: BTreeMap<u128, Vec<Atom>>,
}

impl Words {
    fn if_shallower(form: &Linear) -> Option<Self> {
        if form.depth <= LEAST_GAIN {
            return None;
        }
        let mut reach = BTreeMap::<Atom, u128>::new();
        let mut words = Self { constant: 0, shifted: BTreeMap::new(), gated: BTreeMap::new() };
        for (position, bit) in form.bits.iter().enumerate() {
            words.constant |= u128::from(bit.is_inverted) << position;
            bit.atoms.iter().for_each(|&atom| *reach.entry(atom).or_default() |= 1 << position);
        }
        for ((value, at), mask) in reach {
            match mask.is_power_of_two() {
                true => {
                    *words
                        .shifted
                        .entry((value, i64::from(mask.ilog2()) - i64::from(at)))
                        .or_default() |= mask
                }
                false => words.gated.entry(mask).or_default().push((value, at)),
            }
        }
        let count = words.shifted.len() + words.gated.len();
        let widest = words.gated.values().map(Vec::len).max().unwrap_or(1);
        let depth = bits_to_count(count as u64) + bits_to_count(widest as u64);
        (count <= MOST_TERMS && depth + LEAST_GAIN <= form.depth).then_some(words)
    }

    fn build(&self, new: &mut Rewriter, width: u32) -> Id {
        let constant =
            |new: &mut Rewriter, bits: u128| new.bits(Bits::from_unsigned(width, bits.into()));
        let mut words = Vec::new();
        for (&(value, by), &mask) in &self.shifted {
            let (value, low) = (new.get(value), (-by).max(0) as u32);
            let rest = new[value].width - low;
            let upper = new.extract(value, low, rest);
            let (moved, mask) = (new.shifted(upper, by.max(0) as u32, width), constant(new, mask));
            words.push((0, (new.and(moved, mask), false)));
        }
        for (&mask, atoms) in &self.gated {
            let bit = |&(value, at): &Atom| {
                let value = new.get(value);
                (0, (new.extract(value, at, 1), false))
            };
            let bits = atoms.iter().map(bit).collect();
            let (depth, parity) = combine(new, Xor, bits);
            let (all, mask) = (new.resize(parity, width, true), constant(new, mask));
            words.push((depth, (new.and(all, mask), false)));
        }
        words.push((0, (constant(new, self.constant), false)));
        combine(new, Xor, words).1
    }
}
