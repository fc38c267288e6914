//! A kernel without branches: predicated ops in nested loops, in one list.
//!
//! Every loop runs its body, then repeats while its condition holds. A value that is read after
//! its loop is the value of the last iteration. The outermost loop is the stream of calls.

pub mod analysis;
mod builder;
mod layout;
mod logic;
pub mod passes;
mod rewriter;
mod simplify;

use std::ops::Index;

use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::types::Part;
use crate::base::{Name, bits_to_count, handle};

pub use builder::Builder;
pub use rewriter::{Rewriter, tidy};

handle! {
    /// A position in `Nest::nodes`, and the value of that node.
    Id
}
handle! {
    /// A position in `Nest::loops`.
    LoopId
}

impl LoopId {
    pub const CALLS: LoopId = LoopId(0);
}

/// Operands come before their users, but for a phi's next value. In a finished nest each pure node
/// stands as early as it can, so a value is invariant in a loop exactly when it comes before it.
#[derive(Clone, Debug, Default)]
pub struct Nest {
    pub nodes: Vec<Node>,
    /// Outer before inner, and otherwise in program order.
    pub loops: Vec<Loop>,
    pub memories: Vec<Memory>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: SmallVec<[Id; 3]>,
    pub width: u32,
    /// The innermost loop around the node; for `Enter` and `Repeat`, their own.
    pub level: LoopId,
    pub name: Option<Name>,
    pub span: Span,
}

/// Each variant lists its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(Bits),
    /// The operator's own. A division may have a third: where that is clear, nobody reads it.
    Apply(Operator),
    /// None. All inputs are taken together when a call starts.
    Input(usize),
    /// None. An input that the call starts without. It is taken once the outputs have left, and
    /// the next call waits for that.
    LateInput(usize),
    /// Predicate. Waits for a late input, after the stores to outside memories that come before
    /// it and ahead of those that follow. Gives anything where the predicate is clear.
    Await(usize),
    /// The value, if it has bits. All outputs are offered when the call's accesses are done.
    Output(usize),
    /// The next value, then the first value unless that does not matter. In the stream of calls
    /// the first value is a constant, and is set at power-up.
    Phi,
    /// Predicate, address. Gives anything where the predicate is clear.
    Load(Site),
    /// Predicate, address, data.
    Store(Site),
    /// The guard. Where it is clear the body runs once, to no effect, and nobody reads its values.
    Enter,
    /// The condition, and perhaps a stop flag. Once an iteration has set that, further ones change
    /// nothing, and the loop ends as soon as its head hears of it.
    Repeat,
}

/// Which access of the source a load or a store stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    /// A position in `Nest::memories`.
    pub memory: usize,
    /// Accesses with the same number share a port.
    pub number: u32,
    /// Differs for every access, and stays with it through all passes.
    pub serial: u32,
    /// The address lies in here whenever the predicate is set.
    pub part: Option<Part>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// Absent for the stream of calls.
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    pub enter: Id,
    pub repeat: Id,
    pub phis: Vec<Id>,
    pub hints: LoopHints,
}

/// What guides choices of speed and area. No result depends on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopHints {
    pub trips: Option<u64>,
    /// Whether iterations of the loop around it may skip it.
    pub conditional: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub size: u64,
    /// Inside the design, where its data comes late in the cycle.
    pub internal: bool,
}

impl Memory {
    /// At least 1, so that an address is always a value.
    pub fn address_width(&self) -> u32 {
        bits_to_count(self.size).max(1)
    }
}

impl Node {
    pub fn site(&self) -> Option<Site> {
        match self.kind {
            Kind::Load(site) | Kind::Store(site) => Some(site),
            _ => None,
        }
    }

    pub fn is_store(&self) -> bool {
        matches!(self.kind, Kind::Store(_))
    }

    pub fn is_await(&self) -> bool {
        matches!(self.kind, Kind::Await(_))
    }

    pub fn is_pure(&self) -> bool {
        matches!(self.kind, Kind::Constant(_) | Kind::Apply(_))
    }

    /// Of an access or an await.
    pub fn predicate(&self) -> Id {
        self.operands[0]
    }

    /// Of an access.
    pub fn address(&self) -> Id {
        self.operands[1]
    }

    /// Of a store.
    pub fn data(&self) -> Id {
        self.operands[2]
    }

    /// Of a phi.
    pub fn next(&self) -> Id {
        self.operands[0]
    }

    /// Of a phi.
    pub fn first(&self) -> Option<Id> {
        self.operands.get(1).copied()
    }
}

impl Index<Id> for Nest {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Index<LoopId> for Nest {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}

impl Nest {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.nodes.len()).map(Id::new)
    }

    pub fn loop_ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.loops.len()).map(LoopId::new)
    }

    /// The nodes between a loop's `Enter` and its `Repeat`.
    pub fn body(&self, level: LoopId) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (self[level].enter.index() + 1..self[level].repeat.index()).map(Id::new)
    }

    pub fn contains(&self, level: LoopId, id: Id) -> bool {
        (self[level].enter..=self[level].repeat).contains(&id)
    }

    /// Whether a value that `level` reads is the same in all its iterations.
    pub fn is_invariant(&self, id: Id, level: LoopId) -> bool {
        id < self[level].enter || self.constant(id).is_some()
    }

    /// `level` and the loops around it, from the inside out.
    pub fn ancestors(&self, level: LoopId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(Some(level), |&inner| self[inner].parent)
    }

    pub fn guard(&self, level: LoopId) -> Id {
        self[self[level].enter].operands[0]
    }

    pub fn condition(&self, level: LoopId) -> Id {
        self[self[level].repeat].operands[0]
    }

    pub fn stop(&self, level: LoopId) -> Option<Id> {
        self[self[level].repeat].operands.get(1).copied()
    }

    pub fn constant(&self, id: Id) -> Option<&Bits> {
        match &self[id].kind {
            Kind::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_zero(&self, id: Id) -> bool {
        self.constant(id).is_some_and(Bits::is_zero)
    }

    pub fn is_ones(&self, id: Id) -> bool {
        self.constant(id).is_some_and(Bits::is_ones)
    }

    pub fn applied(&self, id: Id) -> Option<(Operator, &[Id])> {
        match self[id].kind {
            Kind::Apply(operator) => Some((operator, &self[id].operands)),
            _ => None,
        }
    }

    /// The operands of `id`, if it applies `operator` to two.
    pub fn pair(&self, id: Id, operator: Operator) -> Option<(Id, Id)> {
        match self.applied(id)? {
            (found, &[a, b]) if found == operator => Some((a, b)),
            _ => None,
        }
    }

    pub fn site(&self, access: Id) -> Site {
        self[access].site().expect("only accesses are asked for their site")
    }

    pub fn memory(&self, access: Id) -> Memory {
        self.memories[self.site(access).memory]
    }

    /// The number of inputs, late or not.
    pub fn inputs(&self) -> usize {
        let is_input = |node: &&Node| matches!(node.kind, Kind::Input(_) | Kind::LateInput(_));
        self.nodes.iter().filter(is_input).count()
    }

    pub fn use_counts(&self) -> Vec<u32> {
        let mut uses = vec![0; self.nodes.len()];
        for operand in self.nodes.iter().flat_map(|node| &node.operands) {
            uses[operand.index()] += 1;
        }
        uses
    }

    /// Where each value is last read. A phi reads its next value at the end of its loop.
    pub fn last_uses(&self) -> Vec<Id> {
        let mut last: Vec<Id> = self.ids().collect();
        for id in self.ids() {
            for (position, operand) in self[id].operands.iter().enumerate() {
                let is_next = self[id].kind == Kind::Phi && position == 0;
                let user = if is_next { self[self[id].level].repeat } else { id };
                last[operand.index()] = last[operand.index()].max(user);
            }
        }
        last
    }

    /// The loads and stores of each memory, in program order.
    pub fn accesses(&self) -> Vec<Vec<Id>> {
        let mut accesses = vec![Vec::new(); self.memories.len()];
        for id in self.ids() {
            if let Some(site) = self[id].site() {
                accesses[site.memory].push(id);
            }
        }
        accesses
    }
}
