//! Routes a call whose first loop runs zero times around the kernel, so that it need not wait for
//! inputs that only the loop reads.
//!
//! When a loop runs zero times, the graph gives each output as soon as that output's own inputs
//! are there. A kernel cannot, since it gives all its outputs together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inputs;
use super::record::Cause;
use super::terms::{Formula, TermId, Terms};
use super::trace::Trace;
use super::waits::START;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{Buffer, ChannelId, Compute, Graph, Op, Port};
use crate::kernel::ir::{Action, Exit, Value};

/// A way from the entry to the return without a loop or an access, which one condition decides.
pub struct Bypass {
    terms: Terms,
    condition: TermId,
    /// The side of the branch on the condition that leads into the kernel.
    pub inside: usize,
    /// The value of each output but the last.
    results: Vec<TermId>,
    /// What each output waits for.
    awaited: Vec<Inputs>,
}

impl Bypass {
    pub fn find(trace: &Trace) -> Option<Self> {
        (0..2).find_map(|side| Self::along(trace, side))
    }

    /// Follows the blocks, and takes `side` at each branch on the first condition that is not known.
    fn along(Trace { function, record, .. }: &Trace, side: usize) -> Option<Self> {
        let (mut terms, mut values) = (Terms::default(), FxHashMap::<Value, TermId>::default());
        let params = &function.blocks[0].params;
        for (position, &param) in params.iter().enumerate() {
            let input = Formula::Input(position);
            values.insert(param, terms.add(input, function.width(param), None, function.span));
        }
        let mut tokens: Vec<Inputs> = (0..=params.len()).map(|input| 1 << input).collect();
        let (mut id, mut decided) = (START.block, None);
        let mut seen = FxHashSet::default();
        while seen.insert(id) {
            let (block, record) = (&function.blocks[id.index()], &record.blocks[id.index()]);
            for instruction in &block.instructions {
                let (&result, formula) = match &instruction.action {
                    Action::Constant { result, value } => {
                        (result, Formula::Constant(value.clone()))
                    }
                    Action::Apply { result, operator, operands } => (
                        result,
                        Formula::Apply(*operator, operands.iter().map(|o| values[o]).collect()),
                    ),
                    _ => return None,
                };
                let info = &function.values[result.index()];
                values.insert(
                    result,
                    terms.add(formula, info.width, info.name.clone(), instruction.span),
                );
            }
            let events = awaited(&record.steps, &tokens);
            let taken = match &block.exit {
                Exit::Jump(_) => 0,
                Exit::Branch { condition, .. } => match terms.constant(values[condition]) {
                    Some(known) => known.is_zero().into(),
                    None => (*decided.get_or_insert(values[condition]) == values[condition])
                        .then_some(side)?,
                },
                Exit::Return(results) => {
                    let (condition, inside) = (decided?, 1 - side);
                    let results = results.iter().map(|result| values[result]).collect();
                    let awaited: Vec<_> =
                        record.shown.iter().map(|(_, e)| events[e.index()]).collect();
                    let is_decided_first =
                        awaited.iter().all(|of| terms[condition].inputs & !of == 0);
                    return is_decided_first.then_some(Self {
                        terms,
                        condition,
                        inside,
                        results,
                        awaited,
                    });
                }
            };
            let edge = block.exit.edges().nth(taken)?;
            let arguments: Vec<TermId> = edge.arguments.iter().map(|value| values[value]).collect();
            values
                .extend(function.blocks[edge.target.index()].params.iter().copied().zip(arguments));
            tokens = record.leaving[taken].iter().map(|token| events[token.index()]).collect();
            id = edge.target;
        }
        None
    }

    /// Steers the inputs of a lowered kernel into it or round it, and picks its outputs to match.
    pub fn wrap(&self, graph: &mut Graph) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (id, node) in graph.nodes() {
            match node.op {
                Op::Input(_) => inputs.push(node.outputs()[0]),
                Op::Output(_) => outputs.push(Port { node: id, index: 0 }),
                _ => {}
            }
        }
        let readers: Vec<Vec<Port>> = inputs.iter().map(|&at| graph[at].uses().into()).collect();
        let condition = self.compute(graph, &[self.condition], &inputs)[0];
        let (span, inside) = (self.terms[self.condition].span, self.inside);
        let read = inputs.iter().zip(&readers).filter(|(_, readers)| !readers.is_empty());
        let condition =
            after_the_call_before(graph, condition, &Vec::from_iter(read.map(|(at, _)| *at)));
        // An input without readers is ignored, and so is not steered either.
        for (input, readers) in inputs.iter_mut().zip(readers).filter(|(_, r)| !r.is_empty()) {
            let (ty, name) = (graph[*input].ty.clone(), graph[*input].name.clone());
            let sides = [(); 2].map(|()| graph.add_channel(ty.clone(), name.clone()));
            graph.add_node(Op::CondBranch, &[condition, *input], &sides, span);
            readers.into_iter().for_each(|port| graph.set_input(port, sides[inside]));
            *input = sides[1 - inside];
        }
        let values = self.compute(graph, &self.results, &inputs);
        for (position, (port, awaited)) in outputs.into_iter().zip(&self.awaited).enumerate() {
            let own = graph[port.node].inputs()[0];
            let ty = graph[own].ty.clone();
            let waits = (0..inputs.len()).filter(|input| awaited >> input & 1 == 1);
            let waits: Vec<ChannelId> = waits.map(|input| inputs[input]).collect();
            let mut round = graph.add_value(Op::Compute(Compute::Join), &waits, Type::None, span);
            if let Some(&value) = values.get(position) {
                let value = cast(graph, value, ty.clone());
                round = held_for(graph, value, round);
            }
            let choices =
                if inside == 0 { [condition, round, own] } else { [condition, own, round] };
            let chosen = graph.add_value(Op::Mux, &choices, ty, span);
            graph.set_input(port, chosen);
        }
    }

    /// Adds the ops that make these terms of these inputs.
    fn compute(&self, graph: &mut Graph, roots: &[TermId], inputs: &[ChannelId]) -> Vec<ChannelId> {
        let mut channels = FxHashMap::<TermId, ChannelId>::default();
        for id in self.terms.needed_for(roots.iter().copied()) {
            let (term, ty) = (&self.terms[id], Type::Int(self.terms[id].width));
            let (compute, operands) = match &term.formula {
                Formula::Input(input) => {
                    channels.insert(id, cast(graph, inputs[*input], ty));
                    continue;
                }
                Formula::Constant(value) => (Compute::Constant(value.clone()), Vec::new()),
                Formula::Apply(operator, operands) => {
                    (Compute::Arith(*operator), operands.iter().map(|o| channels[o]).collect())
                }
            };
            let channel = graph.add_channel(ty, term.name.clone());
            graph.add_node(Op::Compute(compute), &operands, &[channel], term.span);
            channels.insert(id, channel);
        }
        roots.iter().map(|root| channels[root]).collect()
    }
}

/// Delays a call's condition until the call before has received all these inputs, because in the
/// graph a wait for them may carry over from one call to the next.
fn after_the_call_before(
    graph: &mut Graph,
    condition: ChannelId,
    inputs: &[ChannelId],
) -> ChannelId {
    let span = graph.span_of(condition);
    let complete = graph.add_value(Op::Compute(Compute::Join), inputs, Type::None, span);
    let turn = graph.add_value(Op::Buffer(Buffer::with_one_token()), &[complete], Type::None, span);
    held_for(graph, condition, turn)
}

/// `value`, once `token` has come too.
fn held_for(graph: &mut Graph, value: ChannelId, token: ChannelId) -> ChannelId {
    let synced = [value, token].map(|input| graph.add_channel(graph[input].ty.clone(), None));
    graph.add_node(Op::Sync, &[value, token], &synced, graph.span_of(token));
    synced[0]
}

/// Between `index` and the integer of its width.
fn cast(graph: &mut Graph, channel: ChannelId, ty: Type) -> ChannelId {
    if graph[channel].ty == ty {
        return channel;
    }
    let op = Op::Compute(Compute::Arith(Operator::ZeroExtend));
    graph.add_value(op, &[channel], ty, graph.span_of(channel))
}

/// The inputs that each event of a block needs, given those that its tokens need.
fn awaited(steps: &[Cause], tokens: &[Inputs]) -> Vec<Inputs> {
    let mut events = [&[0], tokens].concat();
    for step in &steps[events.len()..] {
        let causes = if let Cause::After(causes) = step { &causes[..] } else { &[] };
        events.push(causes.iter().fold(0, |inputs, cause| inputs | events[cause.index()]));
    }
    events
}
