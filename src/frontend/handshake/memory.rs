//! `memory` and `extmemory`, with their addresses made flat.

use std::collections::BTreeMap;

use super::Result;
use super::body::{Binding, Channels, Reader};
use crate::base::axi::BURSTS;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::limits::{MEMORY_BANKS, MEMORY_LATENCY};
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::base::operator::Operator;
use crate::base::types::{INDEX_WIDTH, MemoryType, Type};
use crate::frontend::types::{contents, local_memory_type};
use crate::graph::{
    Carries, ChannelId, Compute, Function, Memory, MemoryPorts, Op, Output, Param, ParamKind,
};
use crate::syntax::{Attribute, Operand, Operation};

/// Gives the memories among a function's parameters the interfaces that printed IR lists.
pub fn read_interfaces(function: &Operation, params: &mut [Param]) -> Result<()> {
    let entry = |entry: &Attribute| {
        let Attribute::Dictionary(entry) = entry else { return None };
        let up_to = |most: u32, name| {
            u32::try_from(entry.get(name)?.as_usize()?).ok().filter(|n| (1..=most).contains(n))
        };
        let (position, kind) =
            (entry.get("argument")?.as_usize()?, MemoryKind::named(entry.get("kind")?.as_str()?)?);
        let size = params.get(position)?.kind.memory()?.size();
        let most_banks = if kind.is_ram() { size.clamp(1, MEMORY_BANKS.into()) as u32 } else { 1 };
        let (latency, banks) = (up_to(MEMORY_LATENCY, "latency")?, up_to(most_banks, "banks")?);
        let burst = up_to(u32::MAX, "burst").filter(|beats| BURSTS.contains(beats));
        Some((position, MemoryInterface { kind, latency, banks, burst }))
    };
    let entries = |list: &Attribute| list.as_array()?.iter().map(entry).collect::<Option<Vec<_>>>();
    for (position, interface) in
        function.optional("shakedown.memories", entries)?.unwrap_or_default()
    {
        params[position].memory = interface;
    }
    Ok(())
}

/// Marks the channels that carry memories of the kind `stream`. Printed IR lists them as the last
/// inputs and outputs, each with the name and the element type of its memory.
pub fn find_streams(params: &mut [Param], outputs: &mut [Output]) {
    let streams =
        params.iter().enumerate().filter(|(_, own)| own.memory.kind == MemoryKind::Stream);
    let streams = streams.filter_map(|(position, own)| {
        Some((own.name.clone(), (own.kind.memory()?.element.clone(), position)))
    });
    let mut streams: BTreeMap<_, _> = streams.collect();
    let inputs = params
        .iter_mut()
        .rev()
        .map_while(|Param { name, kind, carries, .. }| Some((&*name, kind.channel()?, carries)));
    let outputs = outputs.iter_mut().rev().map(|own| (&own.name, &own.ty, &mut own.carries));
    for channels in [Vec::from_iter(inputs), Vec::from_iter(outputs)] {
        for (name, ty, carries) in channels {
            let Some((_, memory)) = streams.remove(name).filter(|own| own.0 == *ty) else { break };
            *carries = Carries::Elements(memory);
        }
    }
}

impl Reader<'_> {
    pub(super) fn add_memory(&mut self, op: &Operation) -> Result<()> {
        let ty = local_memory_type(op.required("memRefType", Attribute::as_type)?, op.span)?;
        let given =
            op.attributes.get("shakedown.contents").or(self.contents.get(&op.span).copied());
        let contents = given.map(|given| contents(given, &ty, op.span)).transpose()?;
        let (ports, inputs) = self.memory_inputs(op, &op.operands, &ty)?;
        let memory = Memory { ty, ports, contents: contents.unwrap_or_default() };
        self.graph.add_node(Op::Memory(Box::new(memory)), &inputs, &self.outputs(op), op.span);
        Ok(())
    }

    pub(super) fn add_external_memory(
        &mut self,
        op: &Operation,
        function: &Function,
    ) -> Result<()> {
        let first = op.operands.first().and_then(|operand| self.binding(operand.value));
        let Some(Binding::Memory(param)) = first else {
            return Err(op.error("needs a memref argument of the function as its first operand"));
        };
        let ParamKind::Memory(ty) = &function.params[param].kind else {
            unreachable!("only memory parameters are bound as memories")
        };
        let (ports, inputs) = self.memory_inputs(op, &op.operands[1..], ty)?;
        let latency = function.params[param].memory.round_trip(ty, true);
        self.graph.add_node(
            Op::ExtMemory { param, ports, latency },
            &inputs,
            &self.outputs(op),
            op.span,
        );
        Ok(())
    }

    /// A port has one flat address, or one for each dimension.
    fn memory_inputs(
        &mut self,
        op: &Operation,
        operands: &[Operand],
        ty: &MemoryType,
    ) -> Result<(MemoryPorts, Channels)> {
        let count = |name| op.required(name, |n| Some(u32::try_from(n.as_usize()?).ok()? as usize));
        let ports = MemoryPorts { loads: count("ldCount")?, stores: count("stCount")? };
        let inputs = self.inputs(operands)?;
        let rank = ty.shape.len();
        let stores_end = ports.stores * (1 + rank);
        if rank < 2 || inputs.len() != stores_end + ports.loads * rank {
            return Ok((ports, inputs));
        }
        let (stores, loads) = inputs.split_at(stores_end);
        let indices = stores.chunks(1 + rank).flat_map(|store| &store[1..]).chain(loads);
        if indices.into_iter().any(|&index| self.graph[index].ty != Type::Index) {
            return Err(op.error("needs an `index` for each dimension"));
        }
        let mut flat = Channels::new();
        for store in stores.chunks(1 + rank) {
            flat.extend([store[0], self.flat_address(&store[1..], ty, op.span)]);
        }
        flat.extend(loads.chunks(rank).map(|indices| self.flat_address(indices, ty, op.span)));
        Ok((ports, flat))
    }

    fn flat_address(&mut self, indices: &[ChannelId], ty: &MemoryType, span: Span) -> ChannelId {
        let mut add = |compute, inputs: &[ChannelId]| {
            self.graph.add_value(Op::Compute(compute), inputs, Type::Index, span)
        };
        indices.iter().zip(&ty.shape).skip(1).fold(indices[0], |row, (&index, &extent)| {
            let extent = add(Compute::Constant(Bits::new(INDEX_WIDTH, extent)), &[]);
            let start = add(Compute::Arith(Operator::Mul), &[row, extent]);
            add(Compute::Arith(Operator::Add), &[start, index])
        })
    }
}
