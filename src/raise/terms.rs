//! Arithmetic on a call's inputs. Equal terms are one, and constants are folded.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Inputs;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::{Name, handle};

handle! {
    /// A position in `Terms`. A term comes after its operands.
    TermId
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Formula {
    Input(usize),
    Constant(Bits),
    Apply(Operator, SmallVec<[TermId; 3]>),
}

pub struct Term {
    pub formula: Formula,
    pub width: u32,
    pub inputs: Inputs,
    pub name: Option<Name>,
    pub span: Span,
}

#[derive(Default)]
pub struct Terms {
    all: Vec<Term>,
    ids: FxHashMap<(Formula, u32), TermId>,
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id.index()]
    }
}

impl Terms {
    pub fn add(&mut self, formula: Formula, width: u32, name: Option<Name>, span: Span) -> TermId {
        let (formula, inputs) = match &formula {
            Formula::Input(position) => (formula.clone(), 1 << position),
            Formula::Constant(_) => (formula, 0),
            Formula::Apply(operator, operands) => {
                let known: Option<Vec<&Bits>> =
                    operands.iter().map(|&o| self.constant(o)).collect();
                let folded = known.map(|known| Formula::Constant(operator.eval(&known, width)));
                let inputs = operands.iter().fold(0, |inputs, &o| inputs | self[o].inputs);
                (folded.unwrap_or(formula), inputs)
            }
        };
        *self.ids.entry((formula.clone(), width)).or_insert_with(|| {
            self.all.push(Term { formula, width, inputs, name, span });
            TermId::new(self.all.len() - 1)
        })
    }

    pub fn constant(&self, id: TermId) -> Option<&Bits> {
        if let Formula::Constant(value) = &self[id].formula { Some(value) } else { None }
    }

    /// These terms and all that they are made of, operands first.
    pub fn needed_for(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut is_needed = vec![false; self.all.len()];
        let mut pending = Vec::from_iter(roots);
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_needed[id.index()], true)
                && let Formula::Apply(_, operands) = &self[id].formula
            {
                pending.extend(operands);
            }
        }
        (0..self.all.len()).filter(|&id| is_needed[id]).map(TermId::new).collect()
    }
}
