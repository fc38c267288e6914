//! Predicates as sets of literals, so that "this holds only if that does" is a test of subsets.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::base::operator::Operator::{And, Or, Select};
use crate::nest::{Id, Nest};

/// A larger set is not built. Leaving a literal out only loses a jump.
const MOST_LITERALS: usize = 32;
/// The ways to a disjunction that are looked for, and the disjunctions that one literal leads to.
const MOST_WAYS: usize = 16;

/// A one-bit value that is no negation, and the truth that it has.
pub type Literal = (Id, bool);

/// A conjunction, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Literals(SmallVec<[Literal; 4]>);

impl Literals {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn contains(&self, literal: &Literal) -> bool {
        self.0.binary_search(literal).is_ok()
    }

    pub fn implies(&self, other: &Self) -> bool {
        other.0.iter().all(|literal| self.contains(literal))
    }

    pub fn and(&self, other: &Self) -> Self {
        let mut both = self.0.clone();
        both.extend(other.0.iter().copied().filter(|literal| !self.contains(literal)));
        both.sort_unstable();
        Self(both)
    }

    /// Keeps what holds whichever of the two does.
    pub fn or(&mut self, other: &Self) {
        self.0.retain(|literal| other.contains(literal));
    }

    /// The literals whose values come before `id` in the nest.
    pub fn before(&self, id: Id) -> Self {
        Self(self.0.iter().copied().take_while(|&(atom, _)| atom < id).collect())
    }

    /// The value that comes first in the nest, which is usually the outermost test.
    pub fn earliest(&self) -> Option<Id> {
        self.0.first().map(|&(atom, _)| atom)
    }
}

pub struct Predicates<'a> {
    nest: &'a Nest,
    /// For a gate with a truth, literals that all hold exactly when it has that truth.
    gates: FxHashMap<Literal, Literals>,
    /// For a literal, conjunctions that have it, each with a disjunction that follows from it.
    ways: FxHashMap<Literal, Vec<(Literals, Literal)>>,
}

impl<'a> Predicates<'a> {
    /// `tested` are the predicates that jumps may test.
    pub fn new(nest: &'a Nest, tested: impl Iterator<Item = Id>) -> Self {
        let mut all = Self { nest, gates: FxHashMap::default(), ways: FxHashMap::default() };
        for literal in nest.ids().flat_map(|id| [(id, true), (id, false)]) {
            let Some((is_conjunction, [a, b])) = all.halves(literal) else { continue };
            let (mut a, b, own) = (all.expand(a), all.expand(b), Literals(smallvec![literal]));
            let literals = if is_conjunction {
                a.and(&b)
            } else {
                a.or(&b);
                a.and(&own)
            };
            all.gates.insert(literal, if literals.len() <= MOST_LITERALS { literals } else { own });
        }
        let mut seen = FxHashSet::default();
        for predicate in tested {
            let literals = all.when(predicate, true).0.into_iter();
            literals.filter(|&literal| seen.insert(literal)).for_each(|goal| all.find_ways(goal));
        }
        all
    }

    /// Whether a gate with this truth is a conjunction or a disjunction, and of what.
    fn halves(&self, (atom, holds): Literal) -> Option<(bool, [Literal; 2])> {
        match self.nest.applied(atom).filter(|_| self.nest[atom].width == 1)? {
            (operator @ (And | Or), &[a, b]) => {
                Some(((operator == And) == holds, [a, b].map(|half| self.literal(half, holds))))
            }
            _ => None,
        }
    }

    fn literal(&self, value: Id, holds: bool) -> Literal {
        let (atom, is_plain) = self.nest.literal(value);
        (atom, is_plain == holds)
    }

    fn expand(&self, literal: Literal) -> Literals {
        self.gates.get(&literal).cloned().unwrap_or_else(|| Literals(smallvec![literal]))
    }

    /// Literals that all hold exactly when `value` has this truth.
    pub fn when(&self, value: Id, holds: bool) -> Literals {
        match self.nest.constant(value) {
            Some(bit) if bit.is_one() == holds => Literals::default(),
            _ => self.expand(self.literal(value, holds)),
        }
    }

    /// `if (a || b)` guards its block by `a | b`, while the selects behind it test `a` and `b`.
    fn find_ways(&mut self, goal: Literal) {
        let (mut pending, mut fuel) = (vec![(Literals::default(), goal)], MOST_WAYS);
        while let Some((given, literal)) = pending.pop().filter(|_| fuel > 0) {
            fuel -= 1;
            if literal != goal {
                let way = given.and(&self.expand(literal));
                for member in &way.0 {
                    let ways = self.ways.entry(*member).or_default();
                    ways.extend((ways.len() < MOST_WAYS).then(|| (way.clone(), goal)));
                }
            }
            match (self.halves(literal), self.nest.applied(literal.0)) {
                (Some((false, halves)), _) => pending.extend(halves.map(|h| (given.clone(), h))),
                (Some((true, mut halves)), _) => {
                    halves.sort_unstable();
                    pending.push((given.and(&self.expand(halves[0])), halves[1]));
                }
                (None, Some((Select, &[condition, set, clear]))) => {
                    pending.extend([(true, set), (false, clear)].map(|(holds, arm)| {
                        (given.and(&self.when(condition, holds)), self.literal(arm, literal.1))
                    }));
                }
                (None, _) => {}
            }
        }
    }

    /// What holds where `known` does and `value` has this truth.
    pub fn assuming(&self, known: &Literals, value: Id, holds: bool) -> Literals {
        let added = self.when(value, holds);
        let mut all = known.and(&added);
        for (way, goal) in added.0.iter().filter_map(|literal| self.ways.get(literal)).flatten() {
            if all.implies(way) {
                all = all.and(&self.expand(*goal));
            }
        }
        if all.len() <= 2 * MOST_LITERALS { all } else { known.clone() }
    }

    /// The value of a gate in a region that is jumped over, and the literals of which one is false
    /// if it is to have that value. `p & x` is false wherever `p` is, whatever `x` would be.
    pub fn resting(&self, id: Id) -> Option<(bool, Literals)> {
        self.halves((self.nest.literal(id).0, true))?;
        let [set, clear] = [true, false].map(|holds| self.when(id, holds));
        Some(if set.len() >= clear.len() { (false, set) } else { (true, clear) })
    }
}
