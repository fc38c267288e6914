//! Constant folding, and optimistic constant propagation, which sees through loops.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::Fired;
use super::editor::Editor;
use super::inspect::{Inspect, constant_op};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, Node, NodeId, Op};
use crate::passes::worklist::Worklist;

/// `op(constant a, constant b) = constant op(a, b)`
pub fn fold(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let (operator, inputs) = graph.arith(output)?;
    let values = inputs.iter().map(|&input| graph.constant(input));
    let value =
        operator.eval(&values.collect::<Option<SmallVec<[_; 3]>>>()?, graph[output].ty.width());
    editor.make_constant(node, value);
    Some("fold-constant")
}

/// A constant that goes into a sync, a branch or a buffer is made again where it comes out.
pub fn pass_through(editor: &mut Editor, node: NodeId) -> Fired {
    let mut fired = None;
    for (position, output) in editor.outputs(node).into_iter().enumerate() {
        let node = &editor.graph[node];
        let input = match &node.op {
            Op::Sync => node.inputs()[position],
            Op::Buffer(buffer) if !buffer.initial.is_empty() => return None,
            _ => *node.inputs().last()?,
        };
        if let Some(value) = editor.graph.constant(input).cloned() {
            fired = pin(editor, output, value).or(fired);
        }
    }
    fired
}

/// Gives the readers of `channel` a constant that it triggers, so that its data is dead.
fn pin(editor: &mut Editor, channel: ChannelId, value: Bits) -> Fired {
    if !editor.graph[channel].ty.is_number() || !editor.graph.is_read(channel) {
        return None;
    }
    let constant = editor.graph.add_channel(editor.ty(channel), None);
    editor.forward(channel, constant);
    let trigger = editor.value(Op::Compute(Compute::Join), &[channel], Type::None);
    editor.define(constant_op(value), &[trigger], &[constant]);
    Some("constant-channel")
}

/// What the tokens seen so far on a channel have in common.
#[derive(Clone, PartialEq)]
enum Tokens {
    NoneYet,
    All(Bits),
    Various,
}

impl Tokens {
    fn and(self, other: &Self) -> Self {
        match (self, other) {
            (Self::NoneYet, other) => other.clone(),
            (own, Self::NoneYet) => own,
            (own, other) if own == *other => own,
            _ => Self::Various,
        }
    }
}

struct Facts(SecondaryMap<ChannelId, Tokens>);

impl Facts {
    fn of(&self, channel: ChannelId) -> &Tokens {
        self.0.get(channel).unwrap_or(&Tokens::NoneYet)
    }

    fn any_of(&self, channels: &[ChannelId]) -> Tokens {
        channels.iter().fold(Tokens::NoneYet, |all, &channel| all.and(self.of(channel)))
    }

    fn result(&self, graph: &Graph, node: &Node, position: usize) -> Tokens {
        let inputs = node.inputs();
        match &node.op {
            Op::Compute(Compute::Constant(value)) => Tokens::All(value.clone()),
            Op::Compute(Compute::Arith(Operator::Select)) | Op::Mux => self.any_of(&inputs[1..]),
            Op::Compute(Compute::Arith(operator)) => {
                self.apply(*operator, inputs, graph[node.outputs()[0]].ty.width())
            }
            Op::Merge | Op::ControlMerge if position == 0 => self.any_of(inputs),
            Op::CondBranch if inputs[0] == inputs[1] => Tokens::All(Bits::from_bool(position == 0)),
            Op::CondBranch => self.of(inputs[1]).clone(),
            Op::Sync => self.of(inputs[position]).clone(),
            Op::Buffer(buffer) => (buffer.initial.iter())
                .fold(self.any_of(inputs), |all, first| all.and(&Tokens::All(first.clone()))),
            _ => Tokens::Various,
        }
    }

    fn apply(&self, operator: Operator, inputs: &[ChannelId], width: u32) -> Tokens {
        let mut values = SmallVec::<[&Bits; 2]>::new();
        for &input in inputs {
            match self.of(input) {
                Tokens::All(value) => values.push(value),
                Tokens::NoneYet => return Tokens::NoneYet,
                Tokens::Various => {}
            }
        }
        if values.len() < inputs.len() {
            return Tokens::Various;
        }
        Tokens::All(operator.eval(&values, width))
    }
}

/// Assumes that a channel has one value until a token shows otherwise. A ring that no token
/// enters is left as written, so that a deadlock report can name it.
pub fn propagate(editor: &mut Editor, order: &[NodeId]) {
    let graph = &*editor.graph;
    let mut facts = Facts(SecondaryMap::with_capacity(graph.channels().len()));
    let mut worklist = Worklist::default();
    worklist.extend(order.iter().copied());
    while let Some(node) = worklist.pop() {
        for (position, &output) in graph[node].outputs().iter().enumerate() {
            let tokens = facts.result(graph, &graph[node], position);
            if tokens != *facts.of(output) {
                facts.0.insert(output, tokens);
                worklist.extend(graph[output].uses().iter().map(|port| port.node));
            }
        }
    }
    for (channel, tokens) in facts.0 {
        let Tokens::All(value) = tokens else { continue };
        editor.span = editor.graph.span_of(channel);
        if editor.graph.constant(channel).is_none()
            && let Some(rule) = pin(editor, channel, value)
        {
            editor.record(rule);
        }
    }
}
