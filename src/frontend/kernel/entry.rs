//! Reads a function as a kernel of its own: its arguments from ports, and its results to them.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::bindings::{Binding, Bound};
use super::layout::{Lanes, Layout, is_memref, is_plain};
use super::reader::{Outputs, Reader};
use super::signature::{Signature, returned_memory};
use super::tag_tables::{Locals, Tags};
use super::{Result, Symbols};
use crate::base::types::Type as TokenType;
use crate::frontend::bit_ops::unpack;
use crate::graph::ParamKind;
use crate::kernel::ir::{Builder, Function, Inlining, MemoryRef, Value};
use crate::syntax::{Operation, Tree, Type};

/// Takes the function's size from `room`, even if it fails.
pub fn read<'t>(
    file: (&'t Tree, &Symbols<'t>),
    signature: &Signature<'t>,
    locals: &mut Locals<'_>,
    inlined: &mut BTreeSet<&'t str>,
    room: &mut usize,
) -> Result<Function> {
    let Signature { op, name, params, results, .. } = signature;
    let mut tags = Tags::default();
    loop {
        let results = results.iter().map(TokenType::width).collect();
        let builder = Builder::new(name.clone(), op.span, params.clone(), results);
        let mut reader =
            Reader::new(file, (&mut *locals, &mut tags), builder, &mut *inlined, *room);
        let is_settled = reader.function(signature).and_then(|()| reader.settle_tags(op));
        if !matches!(is_settled, Ok(false)) {
            *room = room.saturating_sub(reader.size());
            is_settled?;
            reader.size_allocations()?;
            let params = reader.sized_params(signature)?;
            let mut function = Function { params, ..reader.builder.finish() };
            number_sites_in_source_order(&mut function);
            if op.attributes.get("no_inline").is_some() {
                function.inlining = Inlining::Never;
            }
            return Ok(function);
        }
    }
}

fn number_sites_in_source_order(function: &mut Function) {
    let accesses =
        function.instructions_mut().filter_map(|i| Some((i.span, i.action.access_mut()?)));
    let mut accesses: Vec<_> = accesses.collect();
    accesses.sort_by_key(|(span, access)| (*span, access.site));
    for (copies, site) in accesses.chunk_by_mut(|(_, a), (_, b)| a.site == b.site).zip(0..) {
        copies.iter_mut().for_each(|(_, access)| access.site = site);
    }
}

impl<'t> Reader<'_, '_, 't> {
    fn function(&mut self, signature: &Signature<'t>) -> Result<()> {
        let Signature { op, ty, .. } = *signature;
        let (mut channels, mut arguments) = (self.builder.arguments().into_iter(), Vec::new());
        for (position, (written, sized)) in ty.inputs.iter().zip(&signature.inputs).enumerate() {
            let channel = if is_memref(written) { None } else { channels.next() };
            arguments.push(match (channel, written) {
                (None, _) => {
                    let layout = Layout::of(sized, op.span)?.filled();
                    self.whole(MemoryRef::Param(position), written, &layout)
                }
                (Some(packed), Type::Vector(_)) => {
                    let lanes = Lanes::of(written, op.span)?;
                    let widths = vec![lanes.ty.width(); lanes.count()];
                    Binding::Lanes(unpack(&mut self.builder, packed, &widths).into())
                }
                (Some(value), _) => Binding::Plain(Bound::Value(value)),
            });
        }
        self.outputs = self.written_in_place(signature);
        self.function_body((op, ty), arguments, &|reader, end| reader.leave(end, signature))
    }

    /// An allocation that is only stored to and returned needs no memory beside the result's.
    fn written_in_place(&self, signature: &Signature) -> Outputs {
        let mut in_place = FxHashMap::default();
        if let [region] = &signature.op.regions[..]
            && let [block] = &region.blocks[..]
            && let Some((end, body)) = block.operations.split_last()
            && signature.params.len() > signature.inputs.len()
        {
            let allocations = body.iter().filter(|op| &*op.name == "memref.alloc");
            let allocated = BTreeSet::from_iter(allocations.flat_map(|op| &op.results));
            let returned = end.operands.iter().map(|operand| operand.value);
            let returned = returned.filter(|&value| is_memref(&self.tree[value].ty));
            for (value, param) in returned.zip(signature.inputs.len()..signature.params.len()) {
                if allocated.contains(&value)
                    && self.symbols.survey.only_stored.contains(&value)
                    && is_plain(&self.tree[value].ty)
                {
                    in_place.insert(value, MemoryRef::Param(param));
                }
            }
        }
        Outputs { in_place, sizes: Vec::new() }
    }

    fn leave(&mut self, end: &Operation, signature: &Signature) -> Result<()> {
        self.check_types(end, &end.operands, &signature.ty.results)?;
        let (mut results, mut param) = (Vec::new(), signature.inputs.len());
        for &operand in &end.operands {
            if !is_memref(&self.tree[operand.value].ty) {
                let lanes = self.values(&[operand])?;
                results.push(self.builder.concat(&lanes));
                continue;
            }
            if !self.outputs.in_place.contains_key(&operand.value) {
                let memref = self.memref(operand)?;
                if memref.layout.sizes.contains(&None) {
                    let sizes = self.extents(&memref);
                    self.outputs.sizes.push((param, operand, sizes));
                }
                self.return_memref(end, memref, MemoryRef::Param(param))?;
            }
            param += 1;
        }
        self.builder.ret(&results);
        Ok(())
    }

    /// The parameters, with the shapes that the returned memrefs have turned out to have.
    fn sized_params(&self, signature: &Signature) -> Result<Vec<ParamKind>> {
        let (mut params, mut shapes) = (signature.params.clone(), FxHashMap::default());
        if self.outputs.sizes.is_empty() {
            return Ok(params);
        }
        let intervals = self.ranges.of_function(self.builder.function());
        for (param, operand, sizes) in &self.outputs.sizes {
            let exact = |size: &Value| {
                intervals[size.index()]
                    .filter(|i| i.low == i.high && i.low > 0)
                    .map(|i| i.low as i64)
            };
            let shape = Vec::from_iter(sizes.iter().map(exact));
            if shape.contains(&None) || *shapes.entry(param).or_insert(shape.clone()) != shape {
                let error =
                    signature.op.error("returns a memref whose shape depends on its inputs");
                return Err(error.with_label(operand.span, "this one").with_help(
                    "pass a memref of the largest shape as an argument, and store into it",
                ));
            }
            let memory = returned_memory(&self.tree[operand.value].ty, &shape, operand.span)?;
            params[*param] = ParamKind::Memory(memory);
        }
        Ok(params)
    }
}
