//! Appends nodes to a nest. Equal pure nodes become one, and each is simplified as it is made.

use std::hash::BuildHasher;
use std::ops::Deref;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Id, Kind, Loop, LoopHints, LoopId, Memory, Nest, Node, Unit, layout, logic};
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::{Operator, Predicate};

/// How many nodes the proofs of one builder may visit, in all and for each proof so far.
const PROOF_EFFORT: u32 = 50_000;
const EFFORT_PER_PROOF: u32 = 3;

pub struct Builder {
    nest: Nest,
    /// Value numbering: the pure nodes by their hashes, with linear probing on a collision.
    known: FxHashMap<u32, Id>,
    level: LoopId,
    /// The nodes that proofs about predicates may still visit.
    effort: u32,
    /// The source location of new nodes.
    pub span: Span,
}

impl Deref for Builder {
    type Target = Nest;

    fn deref(&self) -> &Nest {
        &self.nest
    }
}

impl Builder {
    /// Starts inside the loop of calls.
    pub fn new(memories: Vec<Memory>, span: Span) -> Self {
        let nest = Nest { memories, ..Nest::default() };
        let mut builder = Self {
            nest,
            known: FxHashMap::default(),
            level: LoopId::CALLS,
            effort: PROOF_EFFORT,
            span,
        };
        let always = builder.flag(true);
        builder.enter(always, LoopHints::default());
        builder
    }

    pub fn finish(mut self) -> Nest {
        let always = self.flag(true);
        self.repeat(always, None);
        layout::lay_out(self.nest)
    }

    pub(super) fn reserve(&mut self, nodes: usize) {
        self.nest.nodes.reserve(nodes);
        self.known.reserve(nodes);
    }

    /// Returns its position in `Nest::units`.
    pub fn add_unit(&mut self, unit: Unit) -> usize {
        self.nest.units.push(unit);
        self.nest.units.len() - 1
    }

    pub fn hints_mut(&mut self, level: LoopId) -> &mut LoopHints {
        &mut self.nest.loops[level.index()].hints
    }

    pub fn memory_mut(&mut self, position: usize) -> &mut Memory {
        &mut self.nest.memories[position]
    }

    pub fn level(&self) -> LoopId {
        self.level
    }

    /// Appends a node as it is.
    pub fn push(&mut self, kind: Kind, width: u32) -> Id {
        let (level, span) = (self.level, self.span);
        let node = Node { kind, width, level, name: None, span };
        self.nest.nodes.push(node);
        Id::new(self.nest.nodes.len() - 1)
    }

    pub(super) fn intern(&mut self, kind: Kind, width: u32) -> Id {
        let mut key = FxBuildHasher.hash_one((&kind, width)) as u32;
        while let Some(&id) = self.known.get(&key) {
            let node = &self[id];
            if node.width == width && node.kind == kind {
                return id;
            }
            key = key.wrapping_add(1);
        }
        let id = self.push(kind, width);
        self.known.insert(key, id);
        id
    }

    /// Whether `premise` proves that `conclusion` has this `value`. All proofs share one budget
    /// of visits, since with deeply nested predicates each would use up all of its own fuel.
    pub(super) fn shows(&mut self, premise: Id, conclusion: Id, value: bool) -> bool {
        let given = logic::FUEL.min(self.effort);
        let (mut fuel, (atom, holds)) = (given, self.literal(conclusion));
        let answer = self.entails(self.literal(premise), (atom, holds == value), &mut fuel);
        self.effort = (self.effort - (given - fuel)).saturating_add(EFFORT_PER_PROOF);
        answer
    }

    /// Names a value that has no name yet. An extension passes the name on to its operand.
    pub fn name(&mut self, id: Id, name: Option<&Name>) {
        let mut id = id;
        while self[id].name.is_none() && name.is_some() && self.constant(id).is_none() {
            self.nest.nodes[id.index()].name = name.cloned();
            match self.applied(id) {
                Some((Operator::ZeroExtend | Operator::SignExtend, &[inner])) => id = inner,
                _ => break,
            }
        }
    }

    pub fn input(&mut self, index: usize, width: u32) -> Id {
        self.push(Kind::Input(index), width)
    }

    pub fn output(&mut self, output: usize, value: Option<Id>) {
        self.push(Kind::Output { output, value }, 0);
    }

    pub fn enter(&mut self, guard: Id, hints: LoopHints) {
        let parent = (!self.loops.is_empty()).then_some(self.level);
        self.level = LoopId::new(self.loops.len());
        let enter = self.push(Kind::Enter { guard }, 0);
        let (children, phis) = (Vec::new(), Vec::new());
        self.nest.loops.push(Loop { parent, children, enter, repeat: enter, phis, hints });
    }

    pub fn repeat(&mut self, condition: Id, stop: Option<Id>) {
        let repeat = self.push(Kind::Repeat { condition, stop }, 0);
        let closed = &mut self.nest.loops[self.level.index()];
        closed.repeat = repeat;
        self.level = closed.parent.unwrap_or(LoopId::CALLS);
    }

    /// A phi of `level`, which is still open. It keeps its value until `set_next`.
    pub fn phi(&mut self, level: LoopId, first: Option<Id>, width: u32) -> Id {
        let id = Id::new(self.nodes.len());
        self.push(Kind::Phi { first, next: id }, width);
        self.nest.nodes[id.index()].level = level;
        id
    }

    /// A phi of the innermost open loop.
    pub fn phi_from(&mut self, first: Id) -> Id {
        self.phi(self.level, Some(first), self[first].width)
    }

    pub fn set_next(&mut self, phi: Id, next: Id) {
        debug_assert_eq!(self[phi].width, self[next].width);
        self.nest.nodes[phi.index()].kind = Kind::Phi { first: self[phi].first(), next };
    }

    pub fn bits(&mut self, value: Bits) -> Id {
        let width = value.width();
        self.intern(Kind::Constant(value), width)
    }

    pub fn number(&mut self, width: u32, value: i128) -> Id {
        self.bits(Bits::from_signed(width, &value.into()))
    }

    pub fn flag(&mut self, value: bool) -> Id {
        self.bits(Bits::from_bool(value))
    }

    pub fn binary(&mut self, operator: Operator, a: Id, b: Id) -> Id {
        self.apply(operator, &[a, b], self[a].width)
    }

    pub fn add(&mut self, a: Id, b: Id) -> Id {
        self.binary(Operator::Add, a, b)
    }

    pub fn sub(&mut self, a: Id, b: Id) -> Id {
        self.binary(Operator::Sub, a, b)
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.binary(Operator::And, a, b)
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.binary(Operator::Or, a, b)
    }

    pub fn xor(&mut self, a: Id, b: Id) -> Id {
        self.binary(Operator::Xor, a, b)
    }

    pub fn not(&mut self, value: Id) -> Id {
        let ones = self.bits(Bits::ones(self[value].width));
        self.xor(value, ones)
    }

    pub fn offset(&mut self, value: Id, by: i128) -> Id {
        let by = self.number(self[value].width, by);
        self.add(value, by)
    }

    pub fn compare(&mut self, predicate: Predicate, a: Id, b: Id) -> Id {
        self.apply(Operator::Compare(predicate), &[a, b], 1)
    }

    pub fn select(&mut self, condition: Id, set: Id, clear: Id) -> Id {
        self.apply(Operator::Select, &[condition, set, clear], self[set].width)
    }

    pub fn extract(&mut self, value: Id, low: u32, width: u32) -> Id {
        self.apply(Operator::Extract { low }, &[value], width)
    }

    pub fn top_bit(&mut self, value: Id) -> Id {
        self.extract(value, self[value].width - 1, 1)
    }

    pub fn concat(&mut self, parts: &[Id]) -> Id {
        let width = parts.iter().map(|&part| self[part].width).sum();
        self.apply(Operator::Concat, parts, width)
    }

    /// Truncates or extends.
    pub fn resize(&mut self, value: Id, width: u32, signed: bool) -> Id {
        let operator = match signed {
            _ if width <= self[value].width => Operator::Extract { low: 0 },
            true => Operator::SignExtend,
            false => Operator::ZeroExtend,
        };
        self.apply(operator, &[value], width)
    }

    /// `value` zero-extended or truncated, and shifted left, within `width` bits.
    pub fn shifted(&mut self, value: Id, by: u32, width: u32) -> Id {
        if by >= width {
            return self.number(width, 0);
        }
        let kept = self.resize(value, width - by, false);
        if by == 0 {
            return kept;
        }
        let zeros = self.number(by, 0);
        self.concat(&[kept, zeros])
    }
}
