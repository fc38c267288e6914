//! When each value matters: literals that hold whenever a result depends on it.
//!
//! ```text
//! %x = muli %a, %b           if %p and %q
//! %y = select %q, %x, %a     if %p
//! store %y, @m[%i] if %p
//! ```
//!
//! The analysis runs backward, and rests on nothing but the selects, gates and predicates that it
//! finds. So no pass has to keep track of the branches that the source had.

use super::literals::{Literals, Predicates};
use crate::base::operator::Operator::{And, Or, Select};
use crate::nest::{Id, Kind, LoopId, Nest, Role};

pub struct Relevance<'a> {
    nest: &'a Nest,
    pub predicates: Predicates<'a>,
    /// By node. Nothing until a reader has been seen.
    matters: Vec<Option<Literals>>,
    /// By loop, what holds whenever it runs at all.
    running: Vec<Literals>,
    /// By loop, whether nothing depends on it where its guard is false. It must then be jumped
    /// over, since what it reads may have been.
    is_optional: Vec<bool>,
}

impl<'a> Relevance<'a> {
    /// `may_jump` says of each loop whether its iterations can jump over anything.
    pub fn of(nest: &'a Nest, may_jump: &[bool]) -> Self {
        let mut relevance = Self {
            nest,
            predicates: Predicates::new(nest, nest.ids().filter_map(|id| predicate(nest, id))),
            matters: vec![None; nest.nodes.len()],
            running: vec![Literals::default(); nest.loops.len()],
            is_optional: vec![false; nest.loops.len()],
        };
        for id in nest.ids().rev() {
            if nest[id].is_repeat() {
                relevance.begin_loop(nest[id].level, may_jump);
            }
            relevance.visit(id);
        }
        relevance
    }

    pub fn running(&self, level: LoopId) -> &Literals {
        &self.running[level.index()]
    }

    pub fn is_optional(&self, level: LoopId) -> bool {
        self.is_optional[level.index()]
    }

    /// Where one of these is false, the value need not be computed.
    pub fn needed_if(&self, id: Id) -> Literals {
        let running = self.running(self.nest[id].level);
        let known = self.matters[id.index()].as_ref().map_or(running.clone(), |m| m.and(running));
        self.predicates.resting(id).map_or(known.clone(), |(_, own)| known.and(&own))
    }

    /// So far, only the readers behind the loop have been seen.
    fn begin_loop(&mut self, level: LoopId, may_jump: &[bool]) {
        let nest = self.nest;
        if let Some(parent) = nest[level].parent {
            let (outer, guard) = (self.running(parent), nest.guard(level));
            let guarded = outer.and(&self.predicates.when(guard, true));
            let is_spared = |id: Id| {
                self.matters[id.index()].is_none()
                    || self.needed_if(id).and(outer).implies(&guarded)
            };
            let is_optional =
                may_jump[parent.index()] && guarded != *outer && nest.body(level).all(is_spared);
            self.running[level.index()] = if is_optional { guarded } else { outer.clone() };
            self.is_optional[level.index()] = is_optional;
        }
        let running = self.running(level).clone();
        nest[level].phis.iter().for_each(|&phi| self.read(level, nest[phi].next(), &running));
    }

    fn visit(&mut self, id: Id) {
        let (nest, node) = (self.nest, &self.nest[id]);
        let level = nest[node.level].parent.filter(|_| node.is_enter()).unwrap_or(node.level);
        let mut known = self.running(level).clone();
        if matches!(node.kind, Kind::Apply { .. } | Kind::Shared { .. }) {
            known = self.matters[id.index()].as_ref().map_or(known.clone(), |own| own.and(&known));
        }
        for (role, operand) in node.operands().filter(|&(role, _)| role != Role::Next) {
            match self.mask(id, role) {
                Some((mask, holds)) => {
                    self.read(level, operand, &self.predicates.assuming(&known, mask, holds))
                }
                None => self.read(level, operand, &known),
            }
        }
    }

    /// A value, and the truth that it must have for the operand in `role` to have any effect.
    fn mask(&self, id: Id, role: Role) -> Option<(Id, bool)> {
        let node = &self.nest[id];
        match (self.nest.applied(id), role) {
            (None, Role::Address | Role::Data) => Some((node.predicate(), true)),
            (Some((Select, operands)), Role::Operand(arm @ 1..)) => Some((operands[0], arm == 1)),
            // Only one half may mask the other, or both could be jumped over.
            (Some((operator @ (And | Or), &[a, b])), Role::Operand(own)) if node.width == 1 => {
                let holds = operator == And;
                let [first, second] = [a, b].map(|half| self.predicates.when(half, holds));
                let order = |half: &Literals| (half.earliest(), std::cmp::Reverse(half.len()));
                let masking = usize::from(order(&second) < order(&first));
                (own != masking).then_some(([a, b][masking], holds))
            }
            _ => None,
        }
    }

    /// A node of `level` reads `value`, to some effect only where `known` holds.
    fn read(&mut self, level: LoopId, value: Id, known: &Literals) {
        // What one iteration tests says nothing of a value that all iterations read.
        let entered = self.nest.ancestors(level).map(|outer| self.nest[outer].enter);
        let outermost = entered.take_while(|&enter| value < enter).last();
        let known = outermost.map_or(known.clone(), |enter| known.before(enter));
        match &mut self.matters[value.index()] {
            Some(matters) => matters.or(&known),
            unread => *unread = Some(known),
        }
    }
}

/// The predicate of an access or an await, or the guard of a loop, unless it always holds. Such a
/// value is always defined, so it may decide the timing.
pub fn predicate(nest: &Nest, id: Id) -> Option<Id> {
    let node = &nest[id];
    let found = (node.access().is_some() || node.is_await()).then(|| node.predicate());
    found.or(node.is_enter().then(|| nest.guard(node.level))).filter(|&value| !nest.is_ones(value))
}
