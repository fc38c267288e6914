//! The ops of a nest, and their operands.

use smallvec::SmallVec;

use super::memory::Access;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::{Name, handle};

handle! {
    /// A position in `Nest::nodes`, and the value of that node.
    Id
}
handle! {
    /// A position in `Nest::loops`.
    LoopId
}

impl LoopId {
    /// The outermost loop, with one iteration for each call of the kernel.
    pub const CALLS: LoopId = LoopId(0);
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    /// 0 for a node without a value.
    pub width: u32,
    /// The innermost loop around the node; for `Enter` and `Repeat`, their own.
    pub level: LoopId,
    pub name: Option<Name>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(Bits),
    Apply {
        operator: Operator,
        operands: SmallVec<[Id; 3]>,
        /// Only on a division or a root. False when the result is unused, so an iterative divider can skip
        /// the work.
        needed: Option<Id>,
    },
    /// What the shared operator at this position in `Nest::units` makes of the operands.
    Shared {
        unit: usize,
        operands: SmallVec<[Id; 3]>,
    },
    /// The input channel at this position. All are taken together when a call starts.
    Input(usize),
    /// An input channel that the call starts without, and that only `Await` reads. It is taken
    /// once the outputs have left, and the next call waits for that.
    LateInput(usize),
    /// Waits for a late input and gives it: after the earlier stores to memory arguments, and
    /// before the later ones. The value is undefined where the predicate is false.
    Await {
        input: usize,
        predicate: Id,
    },
    /// All outputs are offered when the call's accesses are done. One without bits has no value.
    Output {
        output: usize,
        value: Option<Id>,
    },
    /// `first` in the first iteration of its loop, and then what `next` was in the one before.
    /// Without `first` it starts undefined. In the loop of calls, `first` is set at power-up.
    Phi {
        first: Option<Id>,
        next: Id,
    },
    /// The value is undefined where the predicate is false.
    Load {
        access: Access,
        predicate: Id,
        address: Id,
    },
    Store {
        access: Access,
        predicate: Id,
        address: Id,
        data: Id,
    },
    /// Takes the next token of the stream at this position in `Nest::streams`. The value is
    /// undefined where the predicate is false.
    Read {
        stream: usize,
        predicate: Id,
    },
    Write {
        stream: usize,
        predicate: Id,
        data: Id,
    },
    /// Begins a loop. Where the guard is false, so is the predicate of every store, await, read and
    /// write in the loop and the guard of every inner loop, and the loop must end whatever its
    /// condition says.
    /// It runs at least once, and no result may depend on how often.
    Enter {
        guard: Id,
    },
    /// Ends a loop, which goes on while `condition` holds. Once an iteration has set `stop`,
    /// further ones change nothing, and the loop may end after any of them.
    Repeat {
        condition: Id,
        stop: Option<Id>,
    },
}

/// The end of a stream that is read, or the one that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StreamEnd {
    /// A position in `Nest::streams`.
    pub stream: usize,
    pub is_written: bool,
}

/// What an operand is to the node that reads it. Each is named after its field in `Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A position among an operator's operands.
    Operand(usize),
    Needed,
    Predicate,
    Address,
    Data,
    Value,
    First,
    Next,
    Guard,
    Condition,
    Stop,
}

impl Kind {
    /// The same op with `map` of each operand in its place.
    pub fn map_operands(&self, mut map: impl FnMut(Id) -> Id) -> Self {
        match *self {
            Self::Constant(_) | Self::Input(_) | Self::LateInput(_) => self.clone(),
            Self::Apply { operator, ref operands, needed } => {
                let operands = operands.iter().map(|&operand| map(operand)).collect();
                Self::Apply { operator, operands, needed: needed.map(map) }
            }
            Self::Shared { unit, ref operands } => Self::Shared {
                unit,
                operands: operands.iter().map(|&operand| map(operand)).collect(),
            },
            Self::Await { input, predicate } => Self::Await { input, predicate: map(predicate) },
            Self::Output { output, value } => Self::Output { output, value: value.map(map) },
            Self::Phi { first, next } => Self::Phi { next: map(next), first: first.map(map) },
            Self::Load { access, predicate, address } => {
                Self::Load { access, predicate: map(predicate), address: map(address) }
            }
            Self::Store { access, predicate, address, data } => {
                let [predicate, address, data] = [predicate, address, data].map(map);
                Self::Store { access, predicate, address, data }
            }
            Self::Read { stream, predicate } => Self::Read { stream, predicate: map(predicate) },
            Self::Write { stream, predicate, data } => {
                Self::Write { stream, predicate: map(predicate), data: map(data) }
            }
            Self::Enter { guard } => Self::Enter { guard: map(guard) },
            Self::Repeat { condition, stop } => {
                Self::Repeat { condition: map(condition), stop: stop.map(map) }
            }
        }
    }
}

impl Node {
    /// Every operand, with its role.
    pub fn operands(&self) -> impl Iterator<Item = (Role, Id)> {
        use Role::*;
        let (listed, named): (&[Id], &[Role]) = match &self.kind {
            Kind::Constant(_) | Kind::Input(_) | Kind::LateInput(_) => (&[], &[]),
            Kind::Apply { operands, needed: None, .. } | Kind::Shared { operands, .. } => {
                (operands, &[])
            }
            Kind::Apply { operands, needed: Some(_), .. } => (operands, &[Needed]),
            Kind::Await { .. } | Kind::Read { .. } => (&[], &[Predicate]),
            Kind::Write { .. } => (&[], &[Predicate, Data]),
            Kind::Output { .. } => (&[], &[Value]),
            Kind::Phi { .. } => (&[], &[Next, First]),
            Kind::Load { .. } => (&[], &[Predicate, Address]),
            Kind::Store { .. } => (&[], &[Predicate, Address, Data]),
            Kind::Enter { .. } => (&[], &[Guard]),
            Kind::Repeat { .. } => (&[], &[Condition, Stop]),
        };
        let listed = listed.iter().enumerate().map(|(position, &id)| (Operand(position), id));
        listed.chain(named.iter().filter_map(|&role| Some((role, self.try_operand(role)?))))
    }

    /// The operands without their roles.
    pub fn reads(&self) -> impl Iterator<Item = Id> {
        self.operands().map(|(_, operand)| operand)
    }

    #[inline(always)]
    fn try_operand(&self, role: Role) -> Option<Id> {
        use Kind::*;
        match (role, &self.kind) {
            (Role::Operand(position), Apply { operands, .. } | Shared { operands, .. }) => {
                operands.get(position).copied()
            }
            (Role::Needed, &Apply { needed: operand, .. })
            | (Role::Value, &Output { value: operand, .. })
            | (Role::First, &Phi { first: operand, .. })
            | (Role::Stop, &Repeat { stop: operand, .. }) => operand,
            (
                Role::Predicate,
                &(Await { predicate, .. }
                | Load { predicate, .. }
                | Store { predicate, .. }
                | Read { predicate, .. }
                | Write { predicate, .. }),
            ) => Some(predicate),
            (Role::Address, &(Load { address, .. } | Store { address, .. })) => Some(address),
            (Role::Data, &(Store { data: operand, .. } | Write { data: operand, .. }))
            | (Role::Next, &Phi { next: operand, .. })
            | (Role::Guard, &Enter { guard: operand })
            | (Role::Condition, &Repeat { condition: operand, .. }) => Some(operand),
            _ => None,
        }
    }

    /// The operand in a role that the node is known to have.
    #[inline]
    pub fn operand(&self, role: Role) -> Id {
        self.try_operand(role).expect("a node is asked only for the operands that it has")
    }

    /// Of a load, a store, an await, a read or a write.
    pub fn predicate(&self) -> Id {
        self.operand(Role::Predicate)
    }

    /// Of a load or a store.
    pub fn address(&self) -> Id {
        self.operand(Role::Address)
    }

    /// Of a store or a write.
    pub fn data(&self) -> Id {
        self.operand(Role::Data)
    }

    /// Of a phi.
    pub fn next(&self) -> Id {
        self.operand(Role::Next)
    }

    /// Nothing unless the node is a phi with a first value.
    pub fn first(&self) -> Option<Id> {
        self.try_operand(Role::First)
    }

    /// Nothing unless the node is a division or a root that is not always needed.
    pub fn needed(&self) -> Option<Id> {
        self.try_operand(Role::Needed)
    }

    /// Nothing unless the node is a `Repeat` with a stop flag.
    pub fn stop(&self) -> Option<Id> {
        self.try_operand(Role::Stop)
    }

    /// Nothing unless the node is a load or a store.
    pub fn access(&self) -> Option<Access> {
        match self.kind {
            Kind::Load { access, .. } | Kind::Store { access, .. } => Some(access),
            _ => None,
        }
    }

    pub fn is_load(&self) -> bool {
        matches!(self.kind, Kind::Load { .. })
    }

    pub fn is_store(&self) -> bool {
        matches!(self.kind, Kind::Store { .. })
    }

    /// Nothing unless the node reads or writes a stream.
    pub fn stream_end(&self) -> Option<StreamEnd> {
        match self.kind {
            Kind::Read { stream, .. } => Some(StreamEnd { stream, is_written: false }),
            Kind::Write { stream, .. } => Some(StreamEnd { stream, is_written: true }),
            _ => None,
        }
    }

    /// Whether it waits for a channel: a late input or a stream. No pass may repeat, drop or
    /// reorder such a node.
    pub fn is_await(&self) -> bool {
        matches!(self.kind, Kind::Await { .. } | Kind::Read { .. } | Kind::Write { .. })
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.kind, Kind::Phi { .. })
    }

    pub fn is_enter(&self) -> bool {
        matches!(self.kind, Kind::Enter { .. })
    }

    pub fn is_repeat(&self) -> bool {
        matches!(self.kind, Kind::Repeat { .. })
    }

    pub fn is_pure(&self) -> bool {
        matches!(self.kind, Kind::Constant(_) | Kind::Apply { .. })
    }
}
