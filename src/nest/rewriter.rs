//! Passes rewrite a nest by copying it, node by node, through a builder.

use std::ops::{Deref, DerefMut};

use super::{Access, Builder, Id, Kind, LoopId, Memory, Nest};

/// Maps the values of an old nest to those of a new one, and derefs to the new one's builder.
pub struct Rewriter<'a> {
    pub old: &'a Nest,
    new: Builder,
    values: Vec<Option<Id>>,
    /// For each old phi, the new phi that waits for its next value.
    phis: Vec<Option<Id>>,
    /// The highest serial of any access, once a pass has asked for a new one.
    serial: Option<u32>,
}

impl Deref for Rewriter<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.new
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.new
    }
}

impl<'a> Rewriter<'a> {
    /// Calls `visit` on each node in order. It copies the node, or sets its value, or neither if
    /// nothing will read it.
    pub fn run(old: &'a Nest, visit: impl FnMut(&mut Self, Id)) -> Nest {
        Self::run_with(old, old.memories.clone(), visit)
    }

    /// `run`, with other memories. An access that is copied keeps its position among them.
    pub fn run_with(
        old: &'a Nest,
        memories: Vec<Memory>,
        mut visit: impl FnMut(&mut Self, Id),
    ) -> Nest {
        let calls = &old[LoopId::CALLS];
        let mut new = Builder::new(memories, old[calls.enter].span);
        old.units.iter().for_each(|unit| _ = new.add_unit(unit.clone()));
        *new.hints_mut(LoopId::CALLS) = calls.hints;
        new.reserve(old.nodes.len());
        let unset = vec![None; old.nodes.len()];
        let mut rewriter = Self { old, new, values: unset.clone(), phis: unset, serial: None };
        for id in old.ids().filter(|&id| id != calls.enter && id != calls.repeat) {
            rewriter.new.span = old[id].span;
            visit(&mut rewriter, id);
        }
        rewriter.close_phis(LoopId::CALLS);
        Nest { history: old.history.clone(), streams: old.streams.clone(), ..rewriter.new.finish() }
    }

    /// `run`, if the pass has found `work` to do.
    pub fn run_if(work: bool, old: &'a Nest, visit: impl FnMut(&mut Self, Id)) -> Option<Nest> {
        work.then(|| Self::run(old, visit))
    }

    /// The new value of an old node.
    pub fn get(&self, old: Id) -> Id {
        self.values[old.index()].expect("operands are rewritten before their users")
    }

    pub fn set(&mut self, old: Id, new: Id) {
        self.values[old.index()] = Some(new);
        self.new.name(new, self.old[old].name.as_ref());
    }

    /// A phi of the low `width` bits of `old`. It gets its next value when its loop closes.
    pub fn copy_phi(&mut self, old: Id, width: u32) -> Id {
        let first = self.old[old].first().map(|first| self.get(first));
        let first = first.map(|first| self.new.resize(first, width, false));
        let phi = self.new.phi(self.new.level(), first, width);
        self.phis[old.index()] = Some(phi);
        phi
    }

    /// Copies a node that has a predicate, under a predicate of the new nest.
    pub fn copy_predicated(&mut self, id: Id, predicate: Id) {
        let node = &self.old[id];
        self.new.span = node.span;
        let value = match node.kind {
            Kind::Await { input, .. } => {
                self.unless_never(id, predicate, Kind::Await { input, predicate })
            }
            Kind::Read { stream, .. } => {
                self.unless_never(id, predicate, Kind::Read { stream, predicate })
            }
            Kind::Write { stream, data, .. } => {
                let kind = Kind::Write { stream, predicate, data: self.get(data) };
                self.unless_never(id, predicate, kind)
            }
            _ => self.access_like(id, predicate, self.get(node.address())),
        };
        self.set(id, value);
    }

    /// Copies a node, and lets it have an effect only where `condition` holds.
    pub fn copy_if(&mut self, id: Id, condition: Id) {
        match self.old[id].kind {
            Kind::Load { predicate, .. }
            | Kind::Store { predicate, .. }
            | Kind::Read { predicate, .. }
            | Kind::Write { predicate, .. }
            | Kind::Await { predicate, .. } => {
                let predicate = self.get(predicate);
                let predicate = self.new.and(condition, predicate);
                self.copy_predicated(id, predicate);
            }
            _ => self.copy(id),
        }
    }

    /// `copy_if` for a node that is copied several times. Each access gets an identity of its own.
    pub fn duplicate_if(&mut self, id: Id, condition: Id) {
        let node = &self.old[id];
        let Some(access) = node.access() else { return self.copy_if(id, condition) };
        self.new.span = node.span;
        let (access, predicate) = (self.new_access(access), self.get(node.predicate()));
        let predicate = self.new.and(condition, predicate);
        let value = self.load_or_store(id, access, predicate, self.get(node.address()));
        self.set(id, value);
    }

    /// The load or store `id`, with a predicate and an address of the new nest.
    pub fn access_like(&mut self, id: Id, predicate: Id, address: Id) -> Id {
        self.load_or_store(id, self.old.access(id), predicate, address)
    }

    /// The load or store `id` under another identity, with an address of the new nest.
    pub fn access_as(&mut self, id: Id, access: Access, address: Id) -> Id {
        self.load_or_store(id, access, self.get(self.old[id].predicate()), address)
    }

    /// An identity that no access has yet, and is otherwise `like` the given one.
    pub fn new_access(&mut self, like: Access) -> Access {
        let serials = self.old.nodes.iter().filter_map(|node| Some(node.access()?.serial));
        let serial = self.serial.or_else(|| serials.max()).unwrap_or(0) + 1;
        self.serial = Some(serial);
        Access { serial, ..like }
    }

    fn load_or_store(&mut self, id: Id, access: Access, predicate: Id, address: Id) -> Id {
        let kind = match self.old[id].kind {
            Kind::Store { data, .. } => {
                Kind::Store { access, predicate, address, data: self.get(data) }
            }
            _ => Kind::Load { access, predicate, address },
        };
        self.unless_never(id, predicate, kind)
    }

    /// A node of `kind` in place of `id`, or zero if its predicate never holds.
    fn unless_never(&mut self, id: Id, predicate: Id, kind: Kind) -> Id {
        let width = self.old[id].width;
        match self.new.is_zero(predicate) {
            true => self.new.number(width.max(1), 0),
            false => self.new.push(kind, width),
        }
    }

    pub fn close_phis(&mut self, level: LoopId) {
        for &old in &self.old[level].phis {
            if let Some(phi) = self.phis[old.index()].take() {
                let (next, width) = (self.get(self.old[old].next()), self.new[phi].width);
                let next = self.new.resize(next, width, false);
                self.new.set_next(phi, next);
            }
        }
    }

    /// Ends the copy of `level` with a condition of the new nest.
    pub fn close(&mut self, level: LoopId, condition: Id) {
        self.close_phis(level);
        let stop = self.old.stop(level).map(|stop| self.get(stop));
        self.new.repeat(condition, stop);
    }

    /// The first value of an old phi, where any value will do if it has none.
    pub fn first_of(&mut self, phi: Id) -> Id {
        match self.old[phi].first() {
            Some(first) => self.get(first),
            None => self.new.number(self.old[phi].width, 0),
        }
    }

    pub fn copy(&mut self, id: Id) {
        let node = &self.old[id];
        self.new.span = node.span;
        if node.is_phi() {
            let phi = self.copy_phi(id, node.width);
            return self.set(id, phi);
        }
        let value = match node.kind.map_operands(|operand| self.get(operand)) {
            Kind::Constant(value) => self.new.bits(value),
            Kind::Apply { operator, operands, needed } => {
                self.new.apply_if(needed, operator, &operands, node.width)
            }
            Kind::Enter { guard } => return self.new.enter(guard, self.old[node.level].hints),
            Kind::Repeat { condition, .. } => return self.close(node.level, condition),
            Kind::Load { predicate, .. }
            | Kind::Store { predicate, .. }
            | Kind::Read { predicate, .. }
            | Kind::Write { predicate, .. }
            | Kind::Await { predicate, .. } => {
                return self.copy_predicated(id, predicate);
            }
            kind => self.new.push(kind, node.width),
        };
        self.set(id, value);
    }
}
