//! Turns tuples into structs of the same layout, and `pack` and `unpack` into the struct ops.
//!
//! ```text
//! %p = pack %a, %b     =>   %p = hw.struct_create (%a, %b)
//! %x, %y = unpack %p        %x, %y = hw.struct_explode %p
//! ```

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Context;
use crate::base::diagnostic::Diagnostic;
use crate::base::types::{Fields, Type};
use crate::graph::{Compute, Design, Graph, Op, ParamKind};

pub fn run(design: &mut Design, _: &mut Context) -> Result<(), Diagnostic> {
    let mut types = LoweredTypes::default();
    for function in &mut design.functions {
        for param in &mut function.params {
            let ty = match &mut param.kind {
                ParamKind::Channel(ty) => ty,
                ParamKind::Memory(memory) => &mut memory.element,
            };
            *ty = types.lower(ty);
        }
        for output in &mut function.outputs {
            output.ty = types.lower(&output.ty);
        }
        if let Some(graph) = function.graph_mut() {
            lower_graph(graph, &mut types);
        }
    }
    Ok(())
}

fn lower_graph(graph: &mut Graph, types: &mut LoweredTypes) {
    let aggregates: Vec<_> = graph
        .channels()
        .filter(|(_, channel)| matches!(channel.ty, Type::Tuple(_) | Type::Struct(_)))
        .map(|(id, channel)| (id, types.lower(&channel.ty)))
        .collect();
    for (channel, ty) in aggregates {
        graph.set_type(channel, ty);
    }
    for node in graph.node_ids() {
        match graph.op_mut(node) {
            op @ Op::Unpack => *op = Op::StructExplode,
            Op::Compute(compute @ Compute::Pack) => *compute = Compute::StructCreate,
            Op::Memory(memory) => memory.ty.element = types.lower(&memory.ty.element),
            _ => {}
        }
    }
}

/// Lowers each shared list of fields once. It keeps the list, so that its address is not reused.
#[derive(Default)]
struct LoweredTypes(FxHashMap<*const Fields, (Arc<Fields>, Type)>);

impl LoweredTypes {
    fn lower(&mut self, ty: &Type) -> Type {
        let (Type::Tuple(fields) | Type::Struct(fields)) = ty else { return ty.clone() };
        if let Some((_, lowered)) = self.0.get(&Arc::as_ptr(fields)) {
            return lowered.clone();
        }
        let lowered =
            Type::structure(ty.fields().iter().map(|f| (f.name.clone(), self.lower(&f.ty))));
        self.0.insert(Arc::as_ptr(fields), (fields.clone(), lowered.clone()));
        lowered
    }
}
