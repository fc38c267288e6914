//! The pointer analysis: which objects each pointer may point to, and at which offsets.
//!
//! It is inclusion-based, as Andersen's is, and does not tell one call of a function from another.
//! Offsets are congruences, which keep the members of a struct apart, also in an array of them. It
//! starts from the top and reads a function when it finds a call of it, so it also says what the
//! top reaches.

mod congruence;
mod contents;
mod displacement;
mod objects;
mod targets;
mod transfer;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::congruence::Congruence;
use self::contents::Extent;
pub use self::displacement::Displacement;
pub use self::objects::{Object, Origin};
pub use self::targets::{ObjectId, Targets};
use super::Result;
use super::routine::{Preparer, Routine};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::MEMORY_CHOICES;
use crate::syntax::llvm::{LocalId, Operand, Symbol, Value};

/// An instruction, or the exit of its block if `position` is past the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub routine: usize,
    pub block: usize,
    pub position: usize,
}

/// A routine, and what is known of its values.
pub struct Facts {
    pub routine: Rc<Routine>,
    pub locals: Vec<Targets>,
    pub result: Targets,
    /// By local: where it is an operand.
    pub users: Vec<Vec<Site>>,
    callers: BTreeSet<Site>,
}

pub struct Analysis<'a> {
    preparer: &'a Preparer<'a>,
    pub routines: Vec<Facts>,
    pub objects: Vec<Object>,
    pub symbols: FxHashMap<Symbol, ObjectId>,
    /// The routines that each call may run. Where it goes through a pointer, each has its object.
    pub callees: FxHashMap<Site, Vec<(Option<ObjectId>, usize)>>,
    /// The routine of each function that has one.
    functions: FxHashMap<usize, usize>,
    /// The routine by which each call through a pointer reaches each function of the C library.
    thunks: FxHashMap<(Site, usize), usize>,
    /// By object: the loads and copies that read it.
    readers: Vec<BTreeSet<Site>>,
    /// The globals whose initial values are not yet in their contents.
    uninitialized: Vec<ObjectId>,
    /// The worklist, whose sites `queued` has as a set.
    pending: VecDeque<Site>,
    queued: FxHashSet<Site>,
}

impl<'a> Analysis<'a> {
    pub fn new(preparer: &'a Preparer<'a>) -> Self {
        let (routines, objects, symbols, callees, functions) = Default::default();
        let (thunks, readers, uninitialized, pending, queued) = Default::default();
        Self {
            preparer,
            routines,
            objects,
            symbols,
            callees,
            functions,
            thunks,
            readers,
            uninitialized,
            pending,
            queued,
        }
    }

    /// The routine of the function at this position, which is read if it has not been.
    pub fn reach(&mut self, function: usize, call: Span) -> Result<usize> {
        if let Some(&known) = self.functions.get(&function) {
            return Ok(known);
        }
        let routine = self.add_routine(self.preparer.function(function, call)?);
        self.functions.insert(function, routine);
        Ok(routine)
    }

    fn add_routine(&mut self, routine: Routine) -> usize {
        let (number, mut users) = (self.routines.len(), vec![Vec::new(); routine.locals.len()]);
        for &at in &routine.order {
            let block = &routine.blocks[at];
            let operands =
                block.instructions.iter().map(|instruction| instruction.action.operands());
            let of_exit = Vec::from_iter(block.exit.operand());
            for (position, operands) in operands.chain([of_exit]).enumerate() {
                let site = Site { routine: number, block: at, position };
                let locals = operands.into_iter().filter_map(Operand::local);
                locals.for_each(|local| users[local.index()].push(site));
                self.enqueue([site]);
            }
        }
        let locals = vec![Targets::default(); routine.locals.len()];
        let (result, callers) = Default::default();
        self.routines.push(Facts { routine: Rc::new(routine), locals, result, users, callers });
        number
    }

    /// Goes on until nothing changes.
    pub fn solve(&mut self) -> Result<()> {
        loop {
            if let Some(object) = self.uninitialized.pop() {
                self.initialize(object)?;
            } else if let Some(site) = self.pending.pop_front() {
                self.queued.remove(&site);
                self.visit(site)?;
            } else {
                return Ok(());
            }
        }
    }

    fn enqueue(&mut self, sites: impl IntoIterator<Item = Site>) {
        self.pending.extend(sites.into_iter().filter(|&site| self.queued.insert(site)));
    }

    /// Lets a local also be `value`.
    pub fn assign(&mut self, routine: usize, local: LocalId, value: &Targets) {
        let facts = &mut self.routines[routine];
        if facts.locals[local.index()].include(value) {
            let users = facts.users[local.index()].clone();
            self.enqueue(users);
        }
    }

    fn write(&mut self, object: ObjectId, extent: Extent, value: &Targets) {
        if self.objects[object.index()].contents.write(extent, value) {
            self.enqueue(self.readers[object.index()].clone());
        }
    }

    /// What an operand of a routine may be. Every symbol in it must have its object.
    pub fn targets(&self, routine: usize, operand: &Operand) -> Targets {
        self.evaluate(Some(&self.routines[routine]), operand)
    }

    fn constant(&mut self, operand: &Operand, span: Span) -> Result<Targets> {
        self.add_symbols(operand, span)?;
        Ok(self.evaluate(None, operand))
    }

    fn add_symbols(&mut self, operand: &Operand, span: Span) -> Result<()> {
        symbols_in(operand)
            .into_iter()
            .try_for_each(|symbol| self.object_of(symbol, span).map(drop))
    }
}

/// Refuses an access or a call that would choose among too many objects.
pub fn check_choices(objects: usize, span: Span) -> Result<()> {
    if objects > MEMORY_CHOICES {
        let message = format!("this pointer may point to more than {MEMORY_CHOICES} things");
        return Err(
            Diagnostic::error(span, message).with_help("keep them as the rows of one array")
        );
    }
    Ok(())
}

pub fn symbols_in(operand: &Operand) -> Vec<Symbol> {
    match &operand.value {
        Value::Symbol(symbol) => vec![*symbol],
        Value::Aggregate(parts) => parts.iter().flat_map(symbols_in).collect(),
        Value::Splat(lane) => symbols_in(lane),
        Value::Expression(op) => op.operands().into_iter().flat_map(symbols_in).collect(),
        Value::Local(_) | Value::Number(_) | Value::Zero | Value::Bytes(_) => Vec::new(),
    }
}
