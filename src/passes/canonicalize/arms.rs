//! Diamonds: the two sides of a branch that meet again, with only pure ops on the way.
//!
//! Such arms hold no token, so the condition stays on offer until the result has left, and
//! says which arm delivers it.

use rustc_hash::FxHashMap;

use super::Fired;
use super::editor::{Channels, Editor};
use super::inspect::{Inspect, is_pure};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, NodeId, Op};

const MOST_OPS_IN_AN_ARM: usize = 32;
const MOST_OPS_IN_A_CHEAP_ARM: usize = 12;
/// How many channels are looked at to see what is on offer together.
const MOST_CHANNELS: usize = 128;

/// The pure ops between one side of some branches on one condition and a result.
struct Arm {
    /// Each after those that feed it.
    ops: Vec<NodeId>,
    /// The branch results that the ops start from.
    starts: Channels,
}

impl Arm {
    fn behind(graph: &Graph, result: ChannelId) -> Option<Self> {
        let mut arm = Self { ops: Vec::new(), starts: Channels::new() };
        arm.visit(graph, result, 0).map(|()| arm)
    }

    fn visit(&mut self, graph: &Graph, channel: ChannelId, depth: usize) -> Option<()> {
        let id = graph.producer(channel).node;
        let node = &graph[id];
        if node.is_steady() || self.ops.contains(&id) || self.starts.contains(&channel) {
            return Some(());
        }
        if matches!(node.op, Op::CondBranch) {
            self.starts.push(channel);
            return (self.starts.len() <= MOST_OPS_IN_AN_ARM).then_some(());
        }
        let is_paced = node.inputs().iter().any(|&input| !graph.is_steady(input));
        if !is_pure(&node.op) || !is_paced || depth + self.ops.len() >= MOST_OPS_IN_AN_ARM {
            return None;
        }
        node.inputs().iter().try_for_each(|&input| self.visit(graph, input, depth + 1))?;
        self.ops.push(id);
        Some(())
    }

    fn is_side(&self, graph: &Graph, condition: ChannelId, value: bool) -> bool {
        self.starts.iter().all(|&start| {
            let own = graph.before_syncs(graph.definition(start).inputs()[0]);
            (graph.producer(start).index == 0) == value && own == graph.before_syncs(condition)
        })
    }

    /// What the arm's branches wait for.
    fn waits(&self, graph: &Graph) -> Channels {
        self.starts.iter().flat_map(|&start| graph.definition(start).inputs()).copied().collect()
    }

    /// Whether running the arm for every token costs little time.
    fn is_cheap(&self, graph: &Graph) -> bool {
        let is_slow = |&op: &NodeId| match graph[op].op {
            Op::Compute(Compute::Arith(operator)) => {
                operator == Operator::Mul || operator.is_division() || operator.is_float()
            }
            _ => false,
        };
        self.ops.len() <= MOST_OPS_IN_A_CHEAP_ARM && !self.ops.iter().any(is_slow)
    }

    /// Moves the ops in front of the branches, and returns what `result` is there.
    fn hoist(&self, editor: &mut Editor, condition: ChannelId, result: ChannelId) -> Hoisted {
        let mut before: FxHashMap<ChannelId, ChannelId> = FxHashMap::default();
        for &start in &self.starts {
            let inputs = Channels::from(editor.graph.definition(start).inputs());
            let waits = if inputs[0] == condition { &[] } else { &inputs[..1] };
            before.insert(start, editor.gate(inputs[1], waits));
        }
        let (mut moved, span) = (Vec::new(), editor.span);
        for &op in &self.ops {
            let mut inputs = editor.inputs(op);
            inputs.iter_mut().for_each(|input| *input = *before.get(input).unwrap_or(input));
            let outputs = editor.outputs(op);
            let types: Vec<Type> = outputs.iter().map(|&output| editor.ty(output)).collect();
            editor.span = editor.graph[op].span;
            let copies = editor.node(editor.graph[op].op.clone(), &inputs, types);
            for (output, copy) in outputs.into_iter().zip(copies) {
                editor.graph.set_name(copy, editor.graph[output].name.clone());
                before.insert(output, copy);
                moved.push((output, copy));
            }
        }
        editor.span = span;
        Hoisted { result: *before.get(&result).unwrap_or(&result), moved }
    }
}

struct Hoisted {
    result: ChannelId,
    /// Each value of the arm, and its copy in front of the branches.
    moved: Vec<(ChannelId, ChannelId)>,
}

/// Whether tokens on offer on all of `given` mean tokens on offer on all of `others`, in the same
/// cycle. An op that takes `given` can then take `others` as well, and nothing waits longer.
pub fn offered_together(graph: &Graph, given: &[ChannelId], others: &[ChannelId]) -> bool {
    let pure_inputs = |channel: ChannelId| {
        let node = graph.definition(channel);
        (is_pure(&node.op) || node.is_steady()).then(|| node.inputs())
    };
    if others.iter().all(|other| given.contains(other)) {
        return true;
    }
    let (mut offered, mut next) = (given.to_vec(), 0);
    while next < offered.len() && offered.len() < MOST_CHANNELS {
        for input in pure_inputs(offered[next]).unwrap_or_default().iter().take(MOST_CHANNELS) {
            if !offered.contains(input) {
                offered.push(*input);
            }
        }
        next += 1;
    }
    let mut pending = others.to_vec();
    for _ in 0..MOST_CHANNELS {
        let Some(channel) = pending.pop() else { return true };
        if !offered.contains(&channel) {
            let Some(inputs) = pure_inputs(channel) else { return false };
            pending.extend(inputs);
        }
    }
    false
}

/// Whether these are the two sides of `condition`, and wait for the same tokens.
fn is_diamond(graph: &Graph, condition: ChannelId, when_true: &Arm, when_false: &Arm) -> bool {
    let [mut first, mut second] = [when_true.waits(graph), when_false.waits(graph)];
    first.push(condition);
    second.push(condition);
    when_true.is_side(graph, condition, true)
        && when_false.is_side(graph, condition, false)
        && offered_together(graph, &first, &second)
        && offered_together(graph, &second, &first)
}

/// `mux c [g(false side of x), f(true side of x)] = select c, f(x), g(x)`
pub fn mux_to_select(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let &[condition, when_false, when_true] = graph[node].inputs() else { return None };
    let arms = [Arm::behind(graph, when_true)?, Arm::behind(graph, when_false)?];
    let applies = graph[condition].ty == Type::BOOL
        && arms.iter().all(|arm| arm.is_cheap(graph))
        && is_diamond(graph, condition, &arms[0], &arms[1]);
    if !applies {
        return None;
    }
    let root = graph.before_syncs(condition);
    let hoisted = [arms[0].hoist(editor, root, when_true), arms[1].hoist(editor, root, when_false)];
    let operands = [condition, hoisted[0].result, hoisted[1].result];
    let selected = editor.arith(Operator::Select, &operands, editor.ty(output));
    editor.forward(output, selected);
    // Other users of an arm's values get them through a branch, so that no op is there twice.
    for (side, (arm, hoisted)) in arms.iter().zip(hoisted).enumerate() {
        for (value, copy) in hoisted.moved {
            let mut users = editor.graph[value].uses().iter().map(|port| port.node);
            if users.any(|user| user != node && !arm.ops.contains(&user)) {
                let sides = editor.branch(root, copy);
                editor.forward(value, sides[side]);
            }
        }
    }
    Some("branch-to-select")
}

/// `merge f(true side of x), g(false side of x) = mux c [g(false side of x), f(true side of x)]`
pub fn merge_to_mux(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, outputs) = (&*editor.graph, editor.outputs(node));
    let &[first, second] = graph[node].inputs() else { return None };
    let (first_arm, second_arm) = (Arm::behind(graph, first)?, Arm::behind(graph, second)?);
    let (start, _) = (*first_arm.starts.first()?, second_arm.starts.first()?);
    let condition = graph.before_syncs(graph.definition(start).inputs()[0]);
    let true_is_first = graph.producer(start).index == 0;
    let (arms, [when_true, when_false]) = match true_is_first {
        true => ([first_arm, second_arm], [first, second]),
        false => ([second_arm, first_arm], [second, first]),
    };
    if !is_diamond(graph, condition, &arms[0], &arms[1]) {
        return None;
    }
    let merged = editor.value(Op::Mux, &[condition, when_false, when_true], editor.ty(first));
    if let Some(&index) = outputs.get(1) {
        let flag = editor.gate(condition, &[merged]);
        let flip = editor.constant(Bits::from_bool(true_is_first), Type::BOOL, &[]);
        let position = editor.arith(Operator::Xor, &[flag, flip], Type::BOOL);
        let widened = editor.arith(Operator::ZeroExtend, &[position], editor.ty(index));
        editor.forward(index, widened);
    }
    editor.forward(outputs[0], merged);
    Some("merge-to-mux")
}
