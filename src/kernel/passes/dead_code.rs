//! Dead code elimination: removes what no result, branch, stream or outside memory depends on.
//!
//! ```text
//! %x = muli %a, %a
//! store %x, @unread[%i]      =>    return %a
//! return %a
//! ```

use super::phis::{incoming_values, retain_params};
use crate::kernel::ir::{Action, Function, LocalMemory, MemoryRef, Value, VariableId};

/// Takes a function without calls. A variable or a local memory that nobody reads loses its
/// writes, and the variable goes. So do assertions, which no circuit heeds.
pub fn remove_dead_code(function: &mut Function, memories: usize) {
    for block in &mut function.blocks {
        block.instructions.retain(|i| !matches!(i.action, Action::Assert { .. }));
    }
    let nodes = Nodes::new(function, memories);
    let live = find_live(function, &nodes);
    retain_params(function, |param| live[param.index()]);
    for block in &mut function.blocks {
        block.instructions.retain(|instruction| live[nodes.written_by(&instruction.action)]);
    }
    let moved = compact(&mut function.variables, &live[nodes.variables..]);
    for instruction in function.instructions_mut() {
        if let Action::Get { variable, .. } | Action::Set { variable, .. } = &mut instruction.action
        {
            *variable = VariableId::new(moved[variable.index()]);
        }
    }
}

/// The memories that the function accesses, which it then names by their place among these.
pub fn used_memories(function: &mut Function, memories: &[LocalMemory]) -> Vec<LocalMemory> {
    let accesses = function.instructions_mut().filter_map(|i| i.action.access_mut());
    let locals: Vec<&mut usize> = accesses
        .filter_map(|access| match &mut access.memory {
            MemoryRef::Local(local) => Some(local),
            MemoryRef::Param(_) => None,
        })
        .collect();
    let mut used: Vec<usize> = locals.iter().map(|local| **local).collect();
    used.sort_unstable();
    used.dedup();
    locals.into_iter().for_each(|local| *local = used.partition_point(|other| other < local));
    for instruction in function.instructions_mut() {
        if let Action::Directive { memory, .. } = &mut instruction.action
            && let Some(MemoryRef::Local(local)) = *memory
        {
            *memory = used.binary_search(&local).ok().map(MemoryRef::Local);
        }
    }
    used.into_iter().map(|local| memories[local].clone()).collect()
}

/// Keeps the marked items, and gives the new position of each.
fn compact<T>(items: &mut Vec<T>, keep: &[bool]) -> Vec<usize> {
    let (mut moved, mut count) = (Vec::new(), 0);
    items.retain(|_| {
        let kept = keep[moved.len()];
        moved.push(count);
        count += usize::from(kept);
        kept
    });
    moved
}

/// Numbers the nodes of the dependence graph: values, variables, local memories, and one node for
/// the streams and all memories outside.
struct Nodes {
    variables: usize,
    memories: usize,
    outside: usize,
}

impl Nodes {
    fn new(function: &Function, memory_count: usize) -> Self {
        let variables = function.values.len();
        let memories = variables + function.variables.len();
        Self { variables, memories, outside: memories + memory_count }
    }

    fn memory(&self, memory: MemoryRef) -> usize {
        match memory {
            MemoryRef::Local(local) => self.memories + local,
            MemoryRef::Param(_) => self.outside,
        }
    }

    fn written_by(&self, action: &Action) -> usize {
        match action {
            Action::Set { variable, .. } => self.variables + variable.index(),
            Action::Store { access, .. } => self.memory(access.memory),
            Action::Write { .. } | Action::Directive { .. } => self.outside,
            Action::Constant { result, .. }
            | Action::Apply { result, .. }
            | Action::Await { result, .. }
            | Action::Get { result, .. }
            | Action::Load { result, .. }
            | Action::Read { result, .. } => result.index(),
            Action::Call { .. } | Action::Assert { .. } => {
                unreachable!("calls and assertions are gone")
            }
        }
    }

    fn state_read_by(&self, action: &Action) -> Option<usize> {
        match action {
            Action::Get { variable, .. } => Some(self.variables + variable.index()),
            Action::Load { access, .. } => Some(self.memory(access.memory)),
            _ => None,
        }
    }
}

fn find_live(function: &Function, nodes: &Nodes) -> Vec<bool> {
    let indices = |values: Vec<_>| values.into_iter().map(Value::index).collect();
    let mut needs: Vec<Vec<usize>> = incoming_values(function).into_iter().map(indices).collect();
    needs.resize(nodes.outside + 1, Vec::new());
    for action in function.instructions().map(|instruction| &instruction.action) {
        let operands = action.operands().into_iter().map(|operand| operand.index());
        needs[nodes.written_by(action)].extend(operands.chain(nodes.state_read_by(action)));
    }
    let exits = function.blocks.iter().flat_map(|block| block.exit.operands());
    let mut pending: Vec<usize> = exits.map(|value| value.index()).collect();
    pending.push(nodes.outside);
    pending.extend(function.instructions().filter_map(|instruction| match instruction.action {
        Action::Await { result, .. } | Action::Read { result, .. } => Some(result.index()),
        _ => None,
    }));
    let mut live = vec![false; needs.len()];
    while let Some(node) = pending.pop() {
        live[node] = true;
        pending.append(&mut needs[node]);
    }
    live
}
