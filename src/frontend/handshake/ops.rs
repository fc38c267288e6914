//! Each op of a Handshake function to its nodes.

use std::sync::Arc;

use super::body::{Binding, Channels, Reader, outside_kernel};
use super::{Result, buffer, pipeline};
use crate::base::diagnostic::excerpt;
use crate::base::limits::FILE_VALUES;
use crate::base::types::Type;
use crate::frontend::arith::{self, Action};
use crate::graph::{ChannelId, Compute, Function, Op};
use crate::syntax::{Attribute, Operation};

impl Reader<'_> {
    /// Adds nothing if it fails.
    pub(super) fn add_operation(&mut self, op: &Operation, function: &Function) -> Result<()> {
        let takes_region = &*op.name == "shakedown.pipeline";
        if !op.successors.is_empty() || op.regions.len() != usize::from(takes_region) {
            let rule =
                if takes_region { "needs one region" } else { "cannot branch or hold a region" };
            return Err(op.error(format!("{rule} in a Handshake function")));
        }
        match &*op.name {
            "handshake.memory" => self.add_memory(op),
            "handshake.extmemory" => self.add_external_memory(op, function),
            "handshake.instance" => self.add_instance(op),
            "handshake.sink" if self.sinks_memory(op) => Ok(()),
            _ if arith::claims(op) => self.add_arithmetic(op),
            _ => {
                let (inputs, outputs) = (self.inputs(&op.operands)?, self.outputs(op));
                let node = self.plain_op(op, &inputs, &outputs)?;
                self.graph.add_node(node, &inputs, &outputs, op.span);
                Ok(())
            }
        }
    }

    fn sinks_memory(&self, op: &Operation) -> bool {
        let is_memory =
            |value| matches!(self.binding(value), Some(Binding::Memory(_) | Binding::Global));
        op.results.is_empty() && matches!(op.operands[..], [only] if is_memory(only.value))
    }

    fn plain_op(&self, op: &Operation, inputs: &[ChannelId], outputs: &[ChannelId]) -> Result<Op> {
        let result_type = || op.expect_counts(1, 1).map(|()| &self.graph[outputs[0]].ty);
        let whole_type = inputs.first().map(|&input| &self.graph[input].ty);
        let no_fields = outputs.is_empty() && whole_type.is_some_and(|ty| ty.fields().is_empty());
        Ok(match &*op.name {
            "handshake.fork" => Op::Fork,
            "handshake.lazy_fork" => Op::LazyFork,
            "handshake.sync" => Op::Sync,
            "handshake.merge" => Op::Merge,
            "handshake.control_merge" => Op::ControlMerge,
            "handshake.mux" => Op::Mux,
            "handshake.cond_br" => Op::CondBranch,
            "handshake.br" => Op::Branch,
            "handshake.source" => Op::Source,
            "handshake.never" => Op::Never,
            "handshake.sink" => Op::Sink,
            "handshake.load" => Op::Load,
            "handshake.store" => Op::Store,
            "handshake.unpack" | "hw.struct_explode" if no_fields => Op::Sink,
            "handshake.unpack" => Op::Unpack,
            "hw.struct_explode" => Op::StructExplode,
            "handshake.join" if inputs.is_empty() => return Err(op.error("needs an operand")),
            "handshake.join" => Op::Compute(Compute::Join),
            "handshake.pack" => Op::Compute(Compute::Pack),
            "hw.struct_create" => Op::Compute(Compute::StructCreate),
            "hw.struct_extract" => Op::Compute(Compute::StructExtract(field(op, whole_type)?)),
            "hw.struct_inject" => Op::Compute(Compute::StructInject(field(op, whole_type)?)),
            "handshake.constant" => {
                Op::Compute(Compute::Constant(arith::constant_value(op, result_type()?)?))
            }
            "handshake.buffer" => Op::Buffer(buffer::read(op, result_type()?)?),
            "handshake.return" => return Err(op.error("must be the function's last op")),
            "shakedown.pipeline" => Op::Pipeline(Arc::new(pipeline::read(self.tree, op)?)),
            _ if matches!(op.dialect(), "func" | "cf" | "scf" | "affine" | "memref") => {
                return Err(outside_kernel(op));
            }
            _ => return Err(op.unsupported()),
        })
    }

    fn add_instance(&mut self, op: &Operation) -> Result<()> {
        let (mut inputs, mut memories) = (Channels::new(), Vec::new());
        for operand in &op.operands {
            match self.binding(operand.value) {
                Some(Binding::Memory(param)) => memories.push(param),
                _ => inputs.extend(self.inputs(std::slice::from_ref(operand))?),
            }
        }
        let instance = Op::Instance { callee: self.callee(op)?, memories: memories.into() };
        self.graph.add_node(instance, &inputs, &self.outputs(op), op.span);
        Ok(())
    }

    fn callee(&self, op: &Operation) -> Result<usize> {
        let name = op.required("module", Attribute::as_symbol)?;
        let unknown = || op.error(format!("names `@{}`, which is not defined", excerpt(name)));
        self.callees.get(name).copied().ok_or_else(unknown)
    }

    fn add_arithmetic(&mut self, op: &Operation) -> Result<()> {
        let (mut values, outputs) = (self.inputs(&op.operands)?, self.outputs(op));
        let types =
            |channels: &Channels| channels.iter().map(|&c| self.graph[c].ty.clone()).collect();
        let typed = arith::Typed { op, operands: types(&values), results: types(&outputs) };
        // One op can make many, as a wide `comb.parity` does.
        if self.steps > FILE_VALUES {
            return Err(op.error(format!("takes the file past {FILE_VALUES} values")));
        }
        let steps = typed.steps()?;
        self.steps += steps.len();
        let first_result = steps.len() - outputs.len();
        for (position, step) in steps.into_iter().enumerate() {
            let output = match position.checked_sub(first_result) {
                Some(result) => outputs[result],
                None => self.graph.add_channel(step.ty, None),
            };
            let (compute, inputs) = match step.action {
                Action::Constant(value) => (Compute::Constant(value), Channels::new()),
                Action::Apply(operator, operands) => {
                    (Compute::Arith(operator), operands.iter().map(|&i| values[i]).collect())
                }
            };
            self.graph.add_node(Op::Compute(compute), &inputs, &[output], op.span);
            values.push(output);
        }
        Ok(())
    }
}

/// Older versions of CIRCT name the field in `field`.
fn field(op: &Operation, whole: Option<&Type>) -> Result<usize> {
    let named =
        |name: &Attribute| whole?.fields().iter().position(|f| Some(&f.name) == name.as_str());
    match op.optional("field", named)? {
        Some(position) => Ok(position),
        None => op.required("fieldIndex", Attribute::as_usize),
    }
}
