//! Visits what instructions and exits read and define, and keeps block numbers dense.

use smallvec::{SmallVec, smallvec};

use super::{
    Access, Action, BlockId, Edge, Exit, Flow, Function, Instruction, MemoryRef, Value, ValueInfo,
    channel_width,
};
use crate::base::Name;

impl Action {
    pub fn results(&self) -> &[Value] {
        match self {
            Self::Constant { result, .. }
            | Self::Apply { result, .. }
            | Self::Await { result, .. }
            | Self::Get { result, .. }
            | Self::Read { result, .. }
            | Self::Load { result, .. } => std::slice::from_ref(result),
            Self::Set { .. }
            | Self::Store { .. }
            | Self::Write { .. }
            | Self::Assert { .. }
            | Self::Directive { .. } => &[],
            Self::Call { results, .. } => results,
        }
    }

    pub fn results_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Constant { result, .. }
            | Self::Apply { result, .. }
            | Self::Await { result, .. }
            | Self::Get { result, .. }
            | Self::Read { result, .. }
            | Self::Load { result, .. } => std::slice::from_mut(result),
            Self::Set { .. }
            | Self::Store { .. }
            | Self::Write { .. }
            | Self::Assert { .. }
            | Self::Directive { .. } => &mut [],
            Self::Call { results, .. } => results,
        }
    }

    pub fn operands(&self) -> SmallVec<[Value; 3]> {
        match self {
            Self::Constant { .. }
            | Self::Await { .. }
            | Self::Get { .. }
            | Self::Read { .. }
            | Self::Directive { .. } => SmallVec::new(),
            Self::Apply { operands, .. } => operands.clone(),
            Self::Set { value, .. }
            | Self::Write { value, .. }
            | Self::Assert { condition: value, .. } => smallvec![*value],
            Self::Load { access, .. } => smallvec![access.address],
            Self::Store { access, value } => smallvec![access.address, *value],
            Self::Call { values, .. } => values.as_slice().into(),
        }
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut update = |value: &mut Value| *value = map(*value);
        match self {
            Self::Constant { .. }
            | Self::Await { .. }
            | Self::Get { .. }
            | Self::Read { .. }
            | Self::Directive { .. } => {}
            Self::Apply { operands, .. } => operands.iter_mut().for_each(update),
            Self::Set { value, .. }
            | Self::Write { value, .. }
            | Self::Assert { condition: value, .. } => update(value),
            Self::Load { access, .. } => update(&mut access.address),
            Self::Store { access, value } => {
                [&mut access.address, value].into_iter().for_each(update)
            }
            Self::Call { values, .. } => values.iter_mut().for_each(update),
        }
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load { access, .. } | Self::Store { access, .. } => Some(access),
            _ => None,
        }
    }

    /// The memory that an access reaches, or that a directive is about.
    pub fn memory_mut(&mut self) -> Option<&mut MemoryRef> {
        match self {
            Self::Directive { memory, .. } => memory.as_mut(),
            _ => Some(&mut self.access_mut()?.memory),
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Self::Load { access, .. } | Self::Store { access, .. } => Some(access),
            _ => None,
        }
    }
}

impl Exit {
    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let edges = match self {
            Self::Jump(edge) => [Some(edge), None],
            Self::Branch { taken, otherwise, .. } => [Some(taken), Some(otherwise)],
            Self::Return(_) => [None, None],
        };
        edges.into_iter().flatten()
    }

    /// What the exit reads besides its edges' arguments.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Jump(_) => &[],
            Self::Branch { condition, .. } => std::slice::from_ref(condition),
            Self::Return(values) => values,
        }
    }

    /// Maps the edges' arguments too.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut update = |value: &mut Value| *value = map(*value);
        match self {
            Self::Jump(_) => {}
            Self::Branch { condition, .. } => update(condition),
            Self::Return(values) => values.iter_mut().for_each(&mut update),
        }
        self.edges_mut().flat_map(|edge| &mut edge.arguments).for_each(update);
    }
}

impl Function {
    pub fn add_value(&mut self, width: u32, name: Option<Name>) -> Value {
        self.values.push(ValueInfo { width, name });
        Value::new(self.values.len() - 1)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instructions)
    }

    /// One more than the highest site.
    pub fn site_count(&self) -> u32 {
        self.instructions().filter_map(|i| Some(i.action.access()?.site + 1)).max().unwrap_or(0)
    }

    /// What each parameter stands for in a call that passes these memories; none for a channel.
    pub fn bind<T>(&self, memories: impl IntoIterator<Item = T>) -> Vec<Option<T>> {
        let mut memories = memories.into_iter();
        let bound = |param| channel_width(param).map_or_else(|| memories.next(), |_| None);
        self.params.iter().map(bound).collect()
    }

    /// Rewrites every use of a value.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for block in &mut self.blocks {
            block.instructions.iter_mut().for_each(|i| i.action.map_operands(&mut map));
            block.exit.map_operands(&mut map);
        }
    }

    /// Drops the blocks that cannot be reached and puts the others in reverse postorder, where
    /// every definition comes before its uses.
    pub fn sort_blocks(&mut self) {
        let flow = Flow::of(self);
        let mut blocks: Vec<_> = std::mem::take(&mut self.blocks).into_iter().map(Some).collect();
        self.blocks = flow.order.iter().filter_map(|block| blocks[block.index()].take()).collect();
        for edge in self.blocks.iter_mut().flat_map(|block| block.exit.edges_mut()) {
            edge.target = BlockId::new(flow.position(edge.target));
        }
    }
}
