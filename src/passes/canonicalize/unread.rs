//! Takes the values and fields that nobody reads out of buffers, muxes, merges and branches.
//! Only the data shrinks: every token takes the same way as before.

use std::collections::BTreeMap;

use slotmap::SecondaryMap;

use super::aggregates::{explode, pack_op};
use super::editor::{Channels, Editor};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, Node, NodeId, Op};
use crate::passes::worklist::Worklist;

/// What is read of a value.
#[derive(Clone, PartialEq)]
enum Demand {
    Whole,
    /// By position; empty for a value that is not read at all.
    Fields(BTreeMap<usize, Demand>),
}

static NOTHING: Demand = Demand::Fields(BTreeMap::new());

impl Demand {
    fn field(&self, position: usize) -> &Self {
        match self {
            Self::Whole => self,
            Self::Fields(fields) => fields.get(&position).unwrap_or(&NOTHING),
        }
    }

    /// Says whether the demand grew.
    fn add(&mut self, other: &Self) -> bool {
        match (&mut *self, other) {
            (Self::Whole, _) => false,
            (_, Self::Whole) => {
                *self = Self::Whole;
                true
            }
            (Self::Fields(own), Self::Fields(other)) => {
                other.iter().fold(false, |grew, (&at, more)| {
                    own.entry(at).or_insert_with(|| NOTHING.clone()).add(more) | grew
                })
            }
        }
    }

    fn of_fields<'a>(fields: impl IntoIterator<Item = (usize, &'a Self)>) -> Self {
        let read = fields.into_iter().filter(|(_, demand)| **demand != NOTHING);
        Self::Fields(read.map(|(position, demand)| (position, demand.clone())).collect())
    }

    /// The type and the lowest bit of each largest part that is read whole.
    fn parts(&self, ty: &Type, low: u32, parts: &mut Vec<(Type, u32)>) {
        match self {
            Self::Whole => parts.push((ty.clone(), low)),
            Self::Fields(fields) => fields.iter().for_each(|(&position, demand)| {
                let field = &ty.fields()[position];
                demand.parts(&field.ty, low + field.low, parts);
            }),
        }
    }
}

/// The inputs that an op passes on unchanged, and the results on which it does.
fn carried(node: &Node) -> Option<(&[ChannelId], &[ChannelId])> {
    let (inputs, outputs) = (node.inputs(), node.outputs());
    match node.op {
        Op::Buffer(_) | Op::Merge | Op::ControlMerge => Some((inputs, &outputs[..1])),
        Op::Mux | Op::CondBranch | Op::Compute(Compute::Arith(Operator::Select)) => {
            Some((&inputs[1..], outputs))
        }
        _ => None,
    }
}

struct Demands {
    demands: SecondaryMap<ChannelId, Demand>,
    worklist: Worklist,
}

impl Demands {
    fn of(&self, channel: ChannelId) -> &Demand {
        self.demands.get(channel).unwrap_or(&NOTHING)
    }

    fn of_any(&self, channels: &[ChannelId]) -> Demand {
        let mut any = NOTHING.clone();
        channels.iter().for_each(|&channel| _ = any.add(self.of(channel)));
        any
    }

    fn read(&mut self, graph: &Graph, channels: &[ChannelId], demand: &Demand) {
        for &channel in channels.iter().filter(|&&channel| graph[channel].ty.width() > 0) {
            let entry = self.demands.entry(channel).expect("the channel is in the graph");
            if entry.or_insert_with(|| NOTHING.clone()).add(demand) {
                self.worklist.push(graph.producer(channel).node);
            }
        }
    }

    fn pass_back(&mut self, graph: &Graph, node: &Node) {
        let (inputs, outputs) = (node.inputs(), node.outputs());
        if let Some((values, results)) = carried(node) {
            self.read(graph, &inputs[..inputs.len() - values.len()], &Demand::Whole);
            return self.read(graph, values, &self.of_any(results));
        }
        match &node.op {
            Op::Sync => (inputs.iter().zip(outputs))
                .for_each(|(&input, &output)| self.read(graph, &[input], &self.of(output).clone())),
            Op::Unpack | Op::StructExplode => {
                let fields = Demand::of_fields(outputs.iter().map(|&o| self.of(o)).enumerate());
                self.read(graph, inputs, &fields);
            }
            Op::Compute(compute) => {
                self.pass_back_result(graph, compute, inputs, self.of(outputs[0]).clone());
            }
            _ => self.read(graph, inputs, &Demand::Whole),
        }
    }

    fn pass_back_result(
        &mut self,
        graph: &Graph,
        op: &Compute,
        inputs: &[ChannelId],
        result: Demand,
    ) {
        match op {
            Compute::Constant(_) | Compute::Join => {}
            Compute::Arith(_) => self.read(graph, inputs, &result),
            Compute::Pack | Compute::StructCreate => (inputs.iter().enumerate())
                .for_each(|(position, &input)| self.read(graph, &[input], result.field(position))),
            Compute::StructExtract(position) => {
                self.read(graph, inputs, &Demand::of_fields([(*position, &result)]));
            }
            Compute::StructInject(position) => {
                self.read(graph, &inputs[..1], &result);
                self.read(graph, &inputs[1..], result.field(*position));
            }
        }
    }
}

pub fn narrow_carriers(editor: &mut Editor, order: &[NodeId]) {
    let demands = SecondaryMap::with_capacity(editor.graph.channels().len());
    let mut demands = Demands { demands, worklist: Worklist::default() };
    demands.worklist.extend(order.iter().rev().copied());
    while let Some(node) = demands.worklist.pop() {
        demands.pass_back(editor.graph, &editor.graph[node]);
    }
    for &node in order {
        let Some((_, results)) = carried(&editor.graph[node]) else { continue };
        let (demand, ty) = (demands.of_any(results), editor.ty(results[0]));
        if demand == Demand::Whole {
            continue;
        }
        let mut parts = Vec::new();
        demand.parts(&ty, 0, &mut parts);
        if parts.iter().map(|(part, _)| part.width()).sum::<u32>() < ty.width() {
            editor.span = editor.graph[node].span;
            Narrowing::new(demand, ty, parts).apply(editor, node);
            editor.record("unread-data");
        }
    }
}

/// How a value of one type travels with only the parts that are read.
struct Narrowing {
    demand: Demand,
    wide: Type,
    parts: Vec<(Type, u32)>,
    narrow: Type,
}

impl Narrowing {
    fn new(demand: Demand, wide: Type, parts: Vec<(Type, u32)>) -> Self {
        let tuple = Type::tuple(parts.iter().map(|(part, _)| part.clone()));
        let narrow = match (&parts[..], &wide) {
            ([], _) => Type::None,
            ([(only, _)], _) => only.clone(),
            (_, Type::Tuple(_)) => tuple,
            _ => Type::structure(tuple.fields().iter().map(|f| (f.name.clone(), f.ty.clone()))),
        };
        Self { demand, wide, parts, narrow }
    }

    /// Puts a narrow copy of the node between ops that drop and restore the unread parts.
    /// Other rules then cancel those against their neighbours.
    fn apply(&self, editor: &mut Editor, node: NodeId) {
        let (values, results) = carried(&editor.graph[node]).expect("the node is a carrier");
        let (values, results) = (values.len(), results.len());
        let (mut inputs, outputs) = (editor.inputs(node), editor.outputs(node));
        for input in inputs.iter_mut().rev().take(values) {
            *input = self.shrink(editor, *input);
        }
        let mut op = editor.graph[node].op.clone();
        if let Op::Buffer(buffer) = &mut op {
            buffer.initial.iter_mut().for_each(|token| *token = self.shrink_bits(token));
        }
        let mut types: Vec<Type> = outputs.iter().map(|&output| editor.ty(output)).collect();
        types[..results].fill(self.narrow.clone());
        let mut copies = editor.node(op, &inputs, types);
        for (copy, &output) in copies.iter_mut().zip(&outputs).take(results) {
            editor.graph.set_name(*copy, editor.graph[output].name.clone());
            let parts = match self.parts.len() {
                0 | 1 => Channels::from_slice(&[*copy]),
                _ => explode(editor, *copy),
            };
            *copy = restore(editor, &self.demand, &self.wide, &mut parts.into_iter(), *copy);
        }
        editor.forward_all(&outputs, &copies);
    }

    fn shrink(&self, editor: &mut Editor, value: ChannelId) -> ChannelId {
        let mut parts = Vec::new();
        take_parts(editor, &self.demand, value, &mut parts);
        match parts[..] {
            [] => editor.join(&[value]),
            [only] => only,
            _ => editor.value(pack_op(&self.narrow), &parts, self.narrow.clone()),
        }
    }

    fn shrink_bits(&self, token: &Bits) -> Bits {
        let parts = self.parts.iter().map(|(part, low)| token.extract(*low, part.width()));
        parts.fold(Bits::NONE, |high, low| high.concat(&low))
    }
}

fn take_parts(editor: &mut Editor, demand: &Demand, value: ChannelId, parts: &mut Vec<ChannelId>) {
    match demand {
        Demand::Whole => parts.push(value),
        Demand::Fields(read) if read.is_empty() => {}
        Demand::Fields(read) => {
            let fields = explode(editor, value);
            read.iter().for_each(|(&at, demand)| take_parts(editor, demand, fields[at], parts));
        }
    }
}

/// A value of type `ty` from its parts, with zeros that `token` triggers for the rest.
fn restore(
    editor: &mut Editor,
    demand: &Demand,
    ty: &Type,
    parts: &mut impl Iterator<Item = ChannelId>,
    token: ChannelId,
) -> ChannelId {
    match ty {
        _ if *demand == Demand::Whole => parts.next().expect("each whole demand has its part"),
        Type::None => editor.join(&[token]),
        Type::Int(_) | Type::Index | Type::Float(_) => {
            editor.constant(Bits::zero(ty.width()), ty.clone(), &[token])
        }
        Type::Tuple(_) | Type::Struct(_) => {
            let fields = ty.fields().iter().enumerate();
            let fields: Channels = fields
                .map(|(at, field)| restore(editor, demand.field(at), &field.ty, parts, token))
                .collect();
            editor.value(pack_op(ty), &fields, ty.clone())
        }
    }
}
