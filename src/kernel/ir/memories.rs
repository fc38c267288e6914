//! The memories of a module: their types, their contents, and their numbers when modules are joined.

use super::{Function, LocalMemory, MemoryRef, Module};
use crate::base::bits::Bits;
use crate::base::types::MemoryType;
use crate::graph::ParamKind;

impl Module {
    /// Adds the functions of a module without calls, and their memories. Modules that have
    /// streams must have the same.
    pub fn append(&mut self, mut other: Module) {
        let instructions = other.functions.iter_mut().flat_map(Function::instructions_mut);
        for memory in instructions.filter_map(|instruction| instruction.action.memory_mut()) {
            if let MemoryRef::Local(memory) = memory {
                *memory += self.memories.len();
            }
        }
        self.functions.extend(other.functions);
        self.memories.extend(other.memories);
        if self.streams.is_empty() {
            self.streams = other.streams;
        }
    }

    /// The type of a memory as `function` names it, if there is such a memory.
    pub fn memory_type<'a>(
        &'a self,
        function: &'a Function,
        memory: MemoryRef,
    ) -> Option<&'a MemoryType> {
        match memory {
            MemoryRef::Local(local) => self.memories.get(local).map(|memory| &memory.ty),
            MemoryRef::Param(param) => match function.params.get(param)? {
                ParamKind::Memory(ty) => Some(ty),
                ParamKind::Channel(_) => None,
            },
        }
    }
}

impl LocalMemory {
    /// The element at an address in range, at power-up.
    pub fn initial(&self, address: u64) -> Bits {
        let given = self.contents.get(address as usize).cloned();
        given.unwrap_or_else(|| Bits::zero(self.ty.element.width()))
    }
}
