//! Joins the stores to the members of one struct in a memory argument into a store of the element.
//!
//! ```text
//! %e = load @m[%i]; store concat(%x, low of %e), @m[%i]
//! %f = load @m[%i]; store concat(high of %f, %y), @m[%i]    =>    store concat(%x, %y), @m[%i]
//! ```
//!
//! A store to a member loads the element first. Once the stores are joined, that load is dead if they
//! cover every member. The memory is then only written, which a stream needs and which halves the
//! traffic on a bus.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::replacements::Replacements;
use crate::base::operator::Operator;
use crate::kernel::ir::{Action, Function, Instruction, MemoryRef, Value};

/// How many operators deep two addresses are compared.
const DEEPEST: u32 = 6;

/// The operator and the operands of each value that has them.
#[derive(Default)]
struct Definitions(FxHashMap<Value, (Operator, SmallVec<[Value; 3]>)>);

/// The last store to a memory, which no load has needed yet.
struct Pending {
    position: usize,
    address: Value,
    value: Value,
}

/// Takes sorted blocks, and leaves dead code.
pub fn join_stores(function: &mut Function) {
    let has_members = |&at: &usize| {
        function.params[at].memory().is_some_and(|ty| !ty.element.fields().is_empty())
            && function.fixed_ports.iter().all(|(fixed, _)| *fixed != at)
    };
    let memories =
        Vec::from_iter((0..function.params.len()).filter(has_members).map(MemoryRef::Param));
    if memories.is_empty() {
        return;
    }
    let (mut definitions, mut loaded) = (Definitions::default(), Replacements::new(function));
    for block in 0..function.blocks.len() {
        let mut instructions = std::mem::take(&mut function.blocks[block].instructions);
        let mut pending = FxHashMap::<MemoryRef, Pending>::default();
        let (mut dropped, mut joined) = (FxHashSet::default(), FxHashSet::default());
        for (position, Instruction { action, .. }) in instructions.iter_mut().enumerate() {
            action.map_operands(|value| loaded.resolve(value));
            let earlier = action.access().and_then(|access| {
                let is_same = |own: &Pending| {
                    definitions.are_equal(function, [own.address, access.address], DEEPEST)
                };
                pending.remove(&access.memory).filter(is_same)
            });
            match (&*action, earlier) {
                (Action::Apply { result, operator, operands }, _) => {
                    definitions.0.insert(*result, (*operator, operands.clone()));
                }
                (Action::Load { result, access }, Some(earlier)) => {
                    loaded.replace(*result, earlier.value);
                    dropped.insert(position);
                    pending.insert(access.memory, earlier);
                }
                (&Action::Store { access, value }, earlier)
                    if memories.contains(&access.memory) =>
                {
                    if let Some(earlier) = earlier {
                        dropped.insert(earlier.position);
                        joined.insert(position);
                    }
                    pending.insert(
                        access.memory,
                        Pending { position, address: access.address, value },
                    );
                }
                // A token may tell another task that a store is done.
                (Action::Read { .. } | Action::Write { .. }, _) => pending.clear(),
                _ => {}
            }
        }
        let kept = instructions.into_iter().enumerate().filter(|(at, _)| !dropped.contains(at));
        for (position, Instruction { mut action, span }) in kept {
            let mut wiring = Vec::new();
            if let Action::Store { value, .. } = &mut action
                && joined.contains(&position)
            {
                *value = definitions.rewired(function, *value, &mut wiring);
            }
            let actions = wiring.into_iter().chain([action]);
            function.blocks[block]
                .instructions
                .extend(actions.map(|action| Instruction { action, span }));
        }
        function.blocks[block].exit.map_operands(|value| loaded.resolve(value));
    }
}

impl Definitions {
    fn are_equal(&self, function: &Function, [a, b]: [Value; 2], depth: u32) -> bool {
        let (Some((ours, xs)), Some((theirs, ys)), true) =
            (self.0.get(&a), self.0.get(&b), a != b && depth > 0)
        else {
            return a == b;
        };
        (ours, xs.len(), function.width(a)) == (theirs, ys.len(), function.width(b))
            && xs.iter().zip(ys).all(|(&x, &y)| self.are_equal(function, [x, y], depth - 1))
    }

    /// Follows up to `width` bits from `low` back through wiring, as far as they stay together. Gives
    /// where they come from, and how many they are.
    fn origin(
        &self,
        function: &Function,
        mut value: Value,
        mut low: u32,
        mut width: u32,
    ) -> (Value, u32, u32) {
        loop {
            width = width.min(function.width(value) - low);
            match self.0.get(&value) {
                Some((Operator::Extract { low: skipped }, of)) => {
                    (value, low) = (of[0], low + skipped)
                }
                Some((Operator::ZeroExtend, of)) if low < function.width(of[0]) => value = of[0],
                Some((Operator::Concat, parts)) => {
                    for &part in parts.iter().rev() {
                        value = part;
                        let Some(above) = low.checked_sub(function.width(part)) else { break };
                        low = above;
                    }
                }
                _ => return (value, low, width),
            }
        }
    }

    /// The same bits, each taken straight from its origin by actions that are added to `wiring`.
    fn rewired(&self, function: &mut Function, value: Value, wiring: &mut Vec<Action>) -> Value {
        let mut wire =
            |function: &mut Function, operator, operands: SmallVec<[Value; 3]>, width| {
                if function.width(operands[0]) == width {
                    return operands[0];
                }
                let result = function.add_value(width, None);
                wiring.push(Action::Apply { result, operator, operands });
                result
            };
        let (all, mut done, mut parts) = (function.width(value), 0, SmallVec::<[Value; 3]>::new());
        while done < all {
            let (origin, low, width) = self.origin(function, value, done, all - done);
            parts.push(wire(function, Operator::Extract { low }, smallvec![origin], width));
            done += width;
        }
        parts.reverse();
        wire(function, Operator::Concat, parts, all)
    }
}
