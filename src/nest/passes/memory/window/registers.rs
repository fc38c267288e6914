//! The registers of one window, and the accesses that fill and drain them.

use std::collections::BTreeSet;

use super::find::Window;
use crate::base::operator::Predicate;
use crate::nest::passes::queries::is_certain;
use crate::nest::{Access, Id, Kind, LoopId, Rewriter};

/// A window in the new nest. Its lists go by lag.
pub struct Registers<'a> {
    window: &'a Window,
    /// Each element as the iteration has left it so far, and whether the RAM lacks that value.
    pub values: Vec<Id>,
    dirty: Vec<Id>,
    /// The same at the start of an iteration: phis, but for the head and for what is never dirty.
    held: Vec<(Id, Id)>,
    /// Whether the head reads yet, and whether the leading iterations are over.
    filling: Id,
    begun: Id,
}

impl<'a> Registers<'a> {
    /// `firsts` are what the registers from lag 1 on hold when the loop starts, as far as that matters.
    pub fn new(
        new: &mut Rewriter,
        window: &'a Window,
        firsts: &[Id],
        filling: Id,
        begun: Id,
    ) -> Self {
        let memory = new.old.memory(window.head());
        let (width, level, clean) = (memory.ty.element.width(), new.level(), new.flag(false));
        let mut held = vec![(new.number(width, 0), clean)];
        for earlier in 0..window.span {
            let value = new.phi(level, firsts.get(earlier as usize).copied(), width);
            new.name(value, Some(&format!("{}_window", memory.name).into()));
            held.push((
                value,
                if window.deferred.contains(&earlier) { new.phi_from(clean) } else { clean },
            ));
        }
        let (values, dirty) = held.iter().copied().unzip();
        Self { window, values, dirty, held, filling, begun }
    }

    /// `address` is that of the old access `id`, in the new nest.
    pub fn tap(&mut self, new: &mut Rewriter, id: Id, lag: usize, address: Id) {
        let (nest, window) = (new.old, self.window);
        if id == window.head() && !window.is_row {
            self.load_head(new, address);
        }
        if nest[id].is_load() {
            return new.set(id, self.values[lag]);
        }
        let (predicate, data) = (new.get(nest[id].predicate()), new.get(nest[id].data()));
        let predicate = new.and(self.begun, predicate);
        // Where the guard is false, the registers mean nothing.
        let stores = if is_certain(nest, id) { self.begun } else { predicate };
        self.values[lag] = new.select(stores, data, self.values[lag]);
        let Some(writer) = window.writer else {
            new.access_like(id, predicate, address);
            return;
        };
        self.dirty[lag] = new.or(self.dirty[lag], predicate);
        if id == writer {
            let data = self.values[lag];
            let (access, address) = (nest.access(id), moved(new, window, address, 0));
            new.push(Kind::Store { access, predicate: self.dirty[lag], address, data }, 0);
        }
    }

    fn load_head(&mut self, new: &mut Rewriter, address: Id) {
        let mut wanted = self.filling;
        if self.window.is_fed_by_store(new.old) {
            let is_leading = new.not(self.begun);
            wanted = new.and(wanted, is_leading);
        }
        if !new.is_zero(wanted) {
            self.values[0] = load(new, self.window, wanted, address, 0);
        }
    }

    pub fn shift(&self, new: &mut Rewriter) {
        for (earlier, &(value, dirty)) in self.held[1..].iter().enumerate() {
            new.set_next(value, self.values[earlier]);
            if new[dirty].is_phi() {
                new.set_next(dirty, self.dirty[earlier]);
            }
        }
    }

    /// Stores what the last iteration has left for later ones to write.
    pub fn store_behind(&self, new: &mut Rewriter) {
        let (nest, window) = (new.old, self.window);
        let Some(writer) = window.writer else { return };
        let (guard, written) =
            (new.get(nest.guard(nest[writer].level)), new.get(nest[writer].address()));
        new.span = nest[writer].span;
        for lag in window.deferred.clone() {
            let address = moved(new, window, written, (window.deferred.end - lag).into());
            let (predicate, data) =
                (new.and(guard, self.dirty[lag as usize]), self.values[lag as usize]);
            let access = new.new_access(nest.access(writer));
            new.push(Kind::Store { access, predicate, address, data }, 0);
        }
    }
}

/// The elements that are in the window's registers when the loop starts.
pub fn load_ahead(new: &mut Rewriter, window: &Window) -> Vec<Id> {
    let (head, always) = (window.head(), new.flag(true));
    new.span = new.old[head].span;
    let address = in_first_iteration(new, new.old[head].address(), new.old[head].level);
    (1..=window.span).map(|lag| load(new, window, always, address, -i128::from(lag))).collect()
}

/// Where `wanted`, loads what the access with `address` reaches some iterations later, if that exists.
fn load(new: &mut Rewriter, window: &Window, wanted: Id, address: Id, iterations: i128) -> Id {
    let (nest, head) = (new.old, window.head());
    let (guard, address) =
        (new.get(nest.guard(nest[head].level)), moved(new, window, address, iterations));
    let (mut access, mut predicate) = (new.new_access(nest.access(head)), new.and(guard, wanted));
    if !window.is_in_range {
        let width = new[address].width;
        let size = new.number(width, nest.memory(head).size().into());
        let exists = new.compare(Predicate::Ult, address, size);
        (access, predicate) = (Access { part: None, ..access }, new.and(predicate, exists));
    }
    new.push(Kind::Load { access, predicate, address }, nest.memory(head).ty.element.width())
}

/// `address` some iterations later, in the bits in which the taps' distances are known.
fn moved(new: &mut Rewriter, window: &Window, address: Id, iterations: i128) -> Id {
    let width = new.old.memory(window.head()).address_width() + 1;
    let address = new.resize(address, width, false);
    new.offset(address, iterations * window.stride)
}

/// Computes an old value that only counters of `level` change, ahead of that loop.
fn in_first_iteration(new: &mut Rewriter, value: Id, level: LoopId) -> Id {
    let (nest, mut pending, mut needed) = (new.old, vec![value], BTreeSet::new());
    while let Some(id) = pending.pop() {
        if !nest.is_invariant(id, level) && needed.insert(id) && nest[id].is_pure() {
            pending.extend(nest[id].reads());
        }
    }
    for id in needed {
        // What is neither pure nor a counter cancels out, so any value will do.
        let first = match nest[id].kind {
            Kind::Apply { .. } => {
                new.copy(id);
                continue;
            }
            Kind::Phi { .. } => new.first_of(id),
            _ => new.number(nest[id].width, 0),
        };
        new.set(id, first);
    }
    new.get(value)
}
