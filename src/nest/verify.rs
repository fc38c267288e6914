//! What holds of every nest between passes:
//!
//! 1. **Loops nest.** Each runs from its `Enter` to its `Repeat`, and a node's `level` is the
//!    innermost loop around it. The loop of calls holds all but the constants, which come
//!    first. It always runs and never ends.
//! 2. **Operands come before their users.** The exception is a phi's next value, which comes before
//!    the end of the phi's loop. Its first value comes before the loop, or is a constant.
//! 3. **Invariants are hoisted.** An operator in a loop reads something that the loop makes, so a
//!    value is invariant exactly when it comes before the loop.
//! 4. **Widths agree.** An operator has the widths that it asks for, a phi those of its operands,
//!    an access those of its memory's elements, a read or a write those of its stream's tokens,
//!    and a shared op those of its unit. Predicates, guards and conditions have one bit.
//! 5. **Accesses are distinct.** Each names a memory of the nest, and has a serial of its own.
//! 6. **Channels are complete.** Inputs and outputs stand in the loop of calls, each once, numbered
//!    from 0. An await names a late input. No output stream is read, and no input written.
//!
//! What depends on values is left to the interpreter: that addresses are in range, and that no
//! result depends on an undefined value, or on how often a loop runs once it may end.

use rustc_hash::FxHashSet;

use super::{Id, Kind, LoopId, Nest, Node, Role};
use crate::base::operator::Operator;
use crate::base::stream::StreamHome;
use crate::base::types::Type;

type Verdict = Result<(), String>;

fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The first broken invariant.
pub fn verify(nest: &Nest) -> Verdict {
    loops(nest)?;
    let mut serials = FxHashSet::default();
    for id in nest.ids() {
        let is_distinct = nest[id].access().is_none_or(|access| serials.insert(access.serial));
        order(nest, id)
            .and_then(|()| widths(nest, id))
            .and_then(|()| require(is_distinct, "another access has its serial"))
            .map_err(|why| format!("node {}, {:?}: {why}", id.index(), nest[id].kind))?;
    }
    channels(nest)
}

fn loops(nest: &Nest) -> Verdict {
    let (mut open, mut entered) = (Vec::new(), 0);
    let mut members = vec![(Vec::new(), Vec::new()); nest.loops.len()];
    for id in nest.ids().skip_while(|&id| nest.constant(id).is_some()) {
        let (node, level) = (&nest[id], nest[id].level);
        require(nest.constant(id).is_none(), "a constant stands in a loop")?;
        require(level.index() < nest.loops.len(), "a node names no loop")?;
        if node.is_enter() {
            require(level.index() == entered, "the loops are not in program order")?;
            require(open.is_empty() == (entered == 0), "a loop is outside the loop of calls")?;
            let is_listed = nest[level].enter == id && nest[level].parent == open.last().copied();
            require(is_listed, "a loop is listed with another beginning or parent")?;
            open.last().inspect(|parent| members[parent.index()].0.push(level));
            open.push(level);
            entered += 1;
        }
        require(open.last() == Some(&level), "a node's level is not the loop around it")?;
        if node.is_phi() {
            members[level.index()].1.push(id);
        } else if node.is_repeat() {
            require(nest[level].repeat == id, "a loop is listed with another end")?;
            open.pop();
        }
    }
    require(open.is_empty() && entered == nest.loops.len().max(1), "a loop has no end")?;
    let mut listed = nest.loops.iter().zip(&members);
    let are_listed = listed.all(|(own, found)| (&own.children, &own.phis) == (&found.0, &found.1));
    require(are_listed, "a loop is listed with other inner loops or phis")?;
    let calls = LoopId::CALLS;
    let is_endless = nest.is_ones(nest.guard(calls)) && nest.is_ones(nest.condition(calls));
    require(is_endless && nest.stop(calls).is_none(), "the loop of calls may end")
}

fn order(nest: &Nest, id: Id) -> Verdict {
    let (node, level) = (&nest[id], nest[id].level);
    for (role, operand) in node.operands() {
        let end = if role == Role::Next { nest[level].repeat } else { id };
        require(operand < end, "an operand comes too late")?;
    }
    let is_invariant = |operand| nest.is_invariant(operand, level);
    require(node.first().is_none_or(is_invariant), "its first value is made in its own loop")?;
    let could_move = nest.applied(id).is_some() && node.reads().all(is_invariant);
    require(level == LoopId::CALLS || !could_move, "it is invariant in its loop")
}

fn widths(nest: &Nest, id: Id) -> Verdict {
    let node = &nest[id];
    let element = || {
        let ty = match node.stream_end() {
            Some(end) => nest.streams.get(end.stream).map(|stream| &stream.ty),
            None => nest.memories.get(nest.access(id).memory).map(|memory| &memory.ty.element),
        };
        ty.map(Type::width).ok_or("its stream or its memory does not exist")
    };
    for (role, operand) in node.operands() {
        let width = nest[operand].width;
        let fits = match role {
            Role::Needed | Role::Predicate | Role::Guard | Role::Condition | Role::Stop => {
                width == 1
            }
            Role::First | Role::Next => width == node.width,
            Role::Data => width == element()?,
            Role::Operand(_) | Role::Address | Role::Value => width > 0,
        };
        if !fits {
            return Err(format!("its operand {role:?} has {width} bits"));
        }
    }
    let width = match &node.kind {
        Kind::Constant(value) => value.width(),
        Kind::Apply { operator, operands, needed } => {
            require(
                needed.is_none() || operator.may_iterate(),
                "only a division or a root has `needed`",
            )?;
            if let Operator::Float(operator) = operator {
                let widths = Vec::from_iter(operands.iter().map(|&id| nest[id].width));
                return require(
                    operator.takes_widths(&widths, node.width),
                    "its widths are not its format's",
                );
            }
            let types = Vec::from_iter(operands.iter().map(|&id| Type::Int(nest[id].width)));
            return operator.check(&types, &Type::Int(node.width));
        }
        Kind::Shared { unit, operands } => {
            let body = &nest.units.get(*unit).ok_or("its unit does not exist")?.body;
            let inputs = body.nodes.iter().filter(|node| matches!(node.kind, Kind::Input(_)));
            let fit = inputs.map(|input| input.width).eq(operands.iter().map(|&id| nest[id].width));
            require(fit, "its operands are not its unit's inputs")?;
            let outputs = body.nodes.iter().filter(|node| matches!(node.kind, Kind::Output { .. }));
            outputs.flat_map(Node::reads).map(|result| body[result].width).sum()
        }
        Kind::Load { .. } | Kind::Read { .. } => element()?,
        Kind::Input(_) | Kind::Await { .. } | Kind::Phi { .. } => node.width,
        Kind::LateInput(_)
        | Kind::Output { .. }
        | Kind::Store { .. }
        | Kind::Write { .. }
        | Kind::Enter { .. }
        | Kind::Repeat { .. } => 0,
    };
    require(node.width == width, "it has the wrong width")
}

fn channels(nest: &Nest) -> Verdict {
    let (mut inputs, mut outputs, mut late) = (Vec::new(), Vec::new(), FxHashSet::default());
    for node in &nest.nodes {
        match node.kind {
            Kind::Input(input) => inputs.push(input),
            Kind::LateInput(input) => {
                inputs.push(input);
                late.insert(input);
            }
            Kind::Output { output, .. } => outputs.push(output),
            Kind::Await { input, .. } => {
                require(late.contains(&input), "an await names no late input")?;
                continue;
            }
            Kind::Read { stream, .. } | Kind::Write { stream, .. } => {
                let home = nest.streams[stream].home;
                let is_wrong = match node.kind {
                    Kind::Read { .. } => matches!(home, StreamHome::Output(_)),
                    _ => matches!(home, StreamHome::Input(_)),
                };
                require(!is_wrong, "an output is read, or an input is written")?;
                continue;
            }
            _ => continue,
        }
        require(node.level == LoopId::CALLS, "an input or an output stands in an inner loop")?;
    }
    [inputs, outputs].into_iter().try_for_each(|mut numbers| {
        numbers.sort_unstable();
        require(numbers.iter().copied().eq(0..numbers.len()), "a channel is missing or repeated")
    })
}
