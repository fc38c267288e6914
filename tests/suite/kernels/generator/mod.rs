//! Random kernels as MLIR text. Every one ends, and stays within its memories.
//!
//! A kernel is first a plan: a tree of statements that each hold a seed. A statement picks its
//! operands only when it is written, so any part of the plan can be cut to shrink a failure.

mod control;
mod corners;
mod memory;
mod values;
mod writer;

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub use self::memory::Memory;
pub use self::values::Type;
use self::writer::Writer;

/// What a kernel may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subset {
    Everything,
    /// Nothing that MLIR leaves undefined, and no integer above 64 bits.
    Defined,
    /// What CIRCT converts to Handshake: no calls, globals, switches or free control flow.
    Structured,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Compute,
    Load,
    Store,
    Update,
    Call,
    Copy,
    ChooseMemory,
    Return,
    If,
    Switch,
    For,
    While,
    /// A loop behind a test, without which it might not end.
    Guarded,
    Parallel,
    /// Blocks that branch to each other at random.
    Tangle,
}

#[derive(Clone)]
struct Statement {
    kind: Kind,
    seed: u64,
    bodies: Vec<Vec<Statement>>,
}

#[derive(Clone)]
pub struct Kernel {
    pub seed: u64,
    subset: Subset,
    /// Each may call those before it. The last is the top.
    functions: Vec<Vec<Statement>>,
    calls: usize,
}

pub enum Argument {
    /// One value for each call.
    Values(Type, Vec<u128>),
    Memory(Memory, Vec<u128>),
}

pub struct Written {
    pub text: String,
    pub arguments: Vec<Argument>,
    pub results: Vec<Type>,
    pub calls: usize,
}

impl Kernel {
    pub fn new(seed: u64, subset: Subset) -> Self {
        let mut rng = Rng::with_seed(seed);
        let helpers =
            if subset == Subset::Structured { 0 } else { rng.usize(..6).saturating_sub(3) };
        let mut functions: Vec<_> = (0..helpers).map(|_| plan(&mut rng, subset, 1)).collect();
        let depth = [0, 1, 1, 2, 2, 2, 3, 3][rng.usize(..8)];
        functions.push(plan(&mut rng, subset, depth));
        Self { seed, subset, functions, calls: rng.usize(2..6) }
    }

    /// The top function is `@top`.
    pub fn write(&self) -> Written {
        Writer::new(self).module(&self.functions, self.calls)
    }

    /// A kernel that still `fails`, and from which no single statement can be cut.
    pub fn shrink(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        let mut position = 0;
        let mut shrunk = false;
        loop {
            match self.simpler().into_iter().nth(position) {
                Some(candidate) if fails(&candidate) => (self, shrunk) = (candidate, true),
                Some(_) => position += 1,
                None if shrunk => (position, shrunk) = (0, false),
                None => return self,
            }
        }
    }

    fn simpler(&self) -> Vec<Self> {
        let mut found = Vec::new();
        for (index, body) in self.functions.iter().enumerate().rev() {
            for smaller in simpler_bodies(body) {
                found.push(self.clone());
                found.last_mut().unwrap().functions[index] = smaller;
            }
        }
        found.extend((1..self.calls).map(|calls| Self { calls, ..self.clone() }));
        found
    }
}

fn simpler_bodies(body: &[Statement]) -> Vec<Vec<Statement>> {
    let mut found = Vec::new();
    for (position, statement) in body.iter().enumerate().rev() {
        let with =
            |middle: &[Statement]| [&body[..position], middle, &body[position + 1..]].concat();
        found.push(with(&[]));
        found.extend(
            statement.bodies.iter().filter(|inner| !inner.is_empty()).map(|inner| with(inner)),
        );
        for (index, inner) in statement.bodies.iter().enumerate() {
            for smaller in simpler_bodies(inner) {
                let mut statement = statement.clone();
                statement.bodies[index] = smaller;
                found.push(with(&[statement]));
            }
        }
    }
    found
}

/// `depth` levels of control flow at most.
fn plan(rng: &mut Rng, subset: Subset, depth: u32) -> Vec<Statement> {
    use Kind::*;
    let plain = [Compute, Compute, Compute, Load, Load, Store, Store, Update];
    let mut body: Vec<Statement> = Vec::new();
    let length = rng.usize(1..6);
    let nested = rng.usize(..length);
    for position in 0..length {
        let kinds = match (depth > 0 && (position == nested || rng.u8(..8) == 0), subset) {
            (true, Subset::Structured) => &[If, If, For, For, While, Guarded][..],
            (true, _) => &[
                If, If, If, Switch, For, For, For, For, For, While, While, Guarded, Guarded,
                Guarded, Parallel, Tangle, Tangle,
            ],
            (false, Subset::Structured) => &plain,
            (false, _) if rng.u8(..6) == 0 => {
                &[Call, Call, Call, Copy, ChooseMemory, Return, Return]
            }
            (false, _) => &plain,
        };
        let kind = kinds[rng.usize(..kinds.len())];
        let count = match kind {
            For | Parallel => 1,
            If | While | Guarded => 2,
            Switch | Tangle => rng.usize(2..5),
            _ => 0,
        };
        let inner = |index| {
            let depth = if index == 0 && count < 3 { depth - 1 } else { rng.u32(..depth) };
            if index > 0 && rng.u8(..3) == 0 { Vec::new() } else { plan(rng, subset, depth) }
        };
        let bodies = (0..count).map(inner).collect();
        body.push(Statement { kind, seed: rng.u64(..), bodies });
    }
    body
}

impl Written {
    /// A vector file without outputs.
    pub fn vectors(&self) -> Value {
        let number =
            |&value: &u128| u32::try_from(value).map_or(json!(format!("{value:#x}")), Value::from);
        let (mut inputs, mut memories) = (Map::new(), Map::new());
        for (position, argument) in self.arguments.iter().enumerate() {
            let name = format!("in{position}");
            match argument {
                Argument::Values(_, values) => {
                    inputs.insert(name, values.iter().map(number).collect())
                }
                Argument::Memory(_, words) => memories
                    .insert(name, json!({"init": words.iter().map(number).collect::<Value>()})),
            };
        }
        inputs.insert(format!("in{}", self.arguments.len()), self.calls.into());
        json!({"inputs": inputs, "memories": memories})
    }
}
