//! Resizes the values that cross a kernel's ports.

use rustc_hash::FxHashMap;

use super::{PortTypes, resizing};
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{Function, ParamKind};
use crate::kernel::ir::{self, Action, Exit, Instruction, MemoryRef, Value, ValueInfo};

impl PortTypes {
    /// A kernel's ports hold `index` only as a whole value or a whole element.
    pub(super) fn adapt_kernel(self, kernel: &mut ir::Function, signature: &Function) {
        let is_index = |kind: &ParamKind| match kind {
            ParamKind::Channel(ty) => *ty == Type::Index,
            ParamKind::Memory(memory) => memory.element == Type::Index,
        };
        let on_port =
            |memory| matches!(memory, MemoryRef::Param(i) if is_index(&signature.params[i].kind));
        let mut adapter = KernelAdapter {
            values: &mut kernel.values,
            width: self.width,
            instructions: Vec::new(),
            as_address: Default::default(),
        };
        let channels = signature.params.iter().filter(|p| matches!(p.kind, ParamKind::Channel(_)));
        for (value, param) in kernel.blocks[0].params.iter_mut().zip(channels) {
            if is_index(&param.kind) {
                *value = adapter.enter(*value, kernel.span);
            }
        }
        for block in &mut kernel.blocks {
            for instruction in std::mem::take(&mut block.instructions) {
                adapter.copy(instruction, on_port);
            }
            if let Exit::Return(results) = &mut block.exit {
                for (value, output) in results.iter_mut().zip(&signature.outputs) {
                    if output.ty == Type::Index {
                        *value = adapter.leave(*value, block.span);
                    }
                }
            }
            block.instructions = std::mem::take(&mut adapter.instructions);
        }
        let as_address = adapter.as_address;
        for instruction in kernel.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            if let Action::Load { access, .. } | Action::Store { access, .. } =
                &mut instruction.action
            {
                access.address = *as_address.get(&access.address).unwrap_or(&access.address);
            }
        }
        for (kind, param) in kernel.params.iter_mut().zip(&signature.params) {
            if is_index(&param.kind) {
                *kind = param.kind.clone();
                self.adapt_param(kind);
            }
        }
        for (width, output) in kernel.results.iter_mut().zip(&signature.outputs) {
            *width = self.of(&output.ty).width();
        }
    }
}

/// Copies a kernel's instructions, and resizes the values that cross its ports.
struct KernelAdapter<'a> {
    values: &'a mut Vec<ValueInfo>,
    width: u32,
    instructions: Vec<Instruction>,
    /// For each value that entered, its form on the port. An address may have any width.
    as_address: FxHashMap<Value, Value>,
}

impl KernelAdapter<'_> {
    fn copy(&mut self, mut instruction: Instruction, on_port: impl Fn(MemoryRef) -> bool) {
        let (position, span) = (self.instructions.len(), instruction.span);
        match &mut instruction.action {
            Action::Load { result, access } if on_port(access.memory) => {
                *result = self.enter(*result, span);
                return self.instructions.insert(position, instruction);
            }
            Action::Store { access, value } if on_port(access.memory) => {
                *value = self.leave(*value, span);
            }
            _ => {}
        }
        self.instructions.push(instruction);
    }

    /// Defines `inner` from a new value of the port's width, and returns that.
    fn enter(&mut self, inner: Value, span: Span) -> Value {
        let outer = self.port_value(inner);
        self.as_address.insert(inner, outer);
        self.resize(outer, inner, span);
        outer
    }

    fn leave(&mut self, inner: Value, span: Span) -> Value {
        let outer = self.port_value(inner);
        self.resize(inner, outer, span);
        outer
    }

    fn port_value(&mut self, inner: Value) -> Value {
        let name = self.values[inner.index()].name.clone();
        self.values.push(ValueInfo { width: self.width, name });
        Value::new(self.values.len() - 1)
    }

    fn resize(&mut self, from: Value, result: Value, span: Span) {
        let width = |value: Value| self.values[value.index()].width;
        let operator = resizing(width(from), width(result), Operator::SignExtend);
        let action = Action::Apply { result, operator, operands: [from][..].into() };
        self.instructions.push(Instruction { action, span });
    }
}
