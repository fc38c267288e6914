//! Writes a function, one instruction after another.

use rustc_hash::FxHashMap;

use super::{
    Access, Action, Block, BlockId, Edge, Exit, Function, Instruction, MemoryRef, Value, Variable,
    VariableId,
};
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::directive::Directive;
use crate::base::operator::{Operator, Predicate};
use crate::graph::ParamKind;

/// Starts in the entry block. Whatever is written after an exit, before the next `switch_to`, goes
/// to a block that cannot be reached, and `finish` drops it.
#[derive(Clone)]
pub struct Builder {
    function: Function,
    current: Option<BlockId>,
    sites: u32,
    /// By value: the block and the position of the instruction that this builder defined it with.
    definitions: Vec<Option<(BlockId, u32)>>,
    /// The blocks that hold nothing but `unreachable`, with its message and place.
    dead_ends: FxHashMap<BlockId, (Name, Span)>,
    /// The place of everything written from now on.
    pub span: Span,
}

impl Builder {
    pub fn new(name: Name, span: Span, params: Vec<ParamKind>, results: Vec<u32>) -> Self {
        let widths: Vec<u32> = params.iter().filter_map(super::channel_width).collect();
        let mut builder = Self::resume(Function {
            name,
            span,
            params,
            results,
            values: Vec::new(),
            variables: Vec::new(),
            blocks: Vec::new(),
            fixed_ports: Vec::new(),
            deferred: Default::default(),
            inlining: Default::default(),
        });
        builder.current = Some(builder.add_block(&widths));
        builder
    }

    /// Goes on writing to a function. Sites handed out from here on are new.
    pub fn resume(function: Function) -> Self {
        let (span, sites) = (function.span, function.site_count());
        Self {
            span,
            sites,
            current: None,
            definitions: Vec::new(),
            dead_ends: FxHashMap::default(),
            function,
        }
    }

    /// Puts the blocks in reverse postorder, so their numbers change.
    pub fn finish(mut self) -> Function {
        self.bypass_dead_ends();
        self.function.sort_blocks();
        self.function.place_directives();
        self.function
    }

    /// Turns a branch to `unreachable` into an assertion, which costs a circuit nothing.
    fn bypass_dead_ends(&mut self) {
        for id in (0..self.function.blocks.len()).map(BlockId::new) {
            let Block { exit: Exit::Branch { condition, taken, otherwise }, span, .. } =
                &self.function.blocks[id.index()]
            else {
                continue;
            };
            let ends = [taken, otherwise].map(|edge| self.dead_ends.get(&edge.target).cloned());
            let (condition, branch) = (*condition, *span);
            let (holds, onward, (message, place)) = match ends {
                [Some(end), None] => (false, otherwise.clone(), end),
                [None, Some(end)] => (true, taken.clone(), end),
                _ => continue,
            };
            self.switch_to(id);
            self.span = place;
            let wanted = self.integer(1, holds.into());
            let holds = self.compare(Predicate::Eq, condition, wanted);
            self.assert(holds, message);
            self.span = branch;
            self.exit(Exit::Jump(onward));
        }
    }

    /// Leaves the blocks as they were added.
    pub fn into_unsorted(self) -> Function {
        self.function
    }

    /// A value that the caller defines later.
    pub fn undefined(&mut self, width: u32) -> Value {
        self.function.add_value(width, None)
    }

    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The channel parameters, in order.
    pub fn arguments(&self) -> Vec<Value> {
        self.block_params(BlockId::new(0))
    }

    pub fn width(&self, value: Value) -> u32 {
        self.function.width(value)
    }

    /// Names a value, unless it has a name already.
    pub fn name(&mut self, value: Value, name: Name) {
        self.function.values[value.index()].name.get_or_insert(name);
    }

    /// A block with parameters of these widths.
    pub fn add_block(&mut self, widths: &[u32]) -> BlockId {
        let params = widths.iter().map(|&width| self.function.add_value(width, None)).collect();
        let exit = Exit::Return(Vec::new());
        self.function.blocks.push(Block { params, instructions: vec![], exit, span: self.span });
        BlockId::new(self.function.blocks.len() - 1)
    }

    pub fn block_params(&self, block: BlockId) -> Vec<Value> {
        self.function.blocks[block.index()].params.clone()
    }

    /// Goes on at the end of a block.
    pub fn switch_to(&mut self, block: BlockId) {
        self.current = Some(block);
    }

    /// Takes a block's instructions out, and goes on at its start.
    pub fn rewrite(&mut self, block: BlockId) -> Vec<Instruction> {
        self.switch_to(block);
        std::mem::take(&mut self.function.blocks[block.index()].instructions)
    }

    /// The block being written.
    pub fn current(&mut self) -> BlockId {
        let block = self.current.unwrap_or_else(|| self.add_block(&[]));
        *self.current.insert(block)
    }

    pub fn push(&mut self, action: Action) {
        let (block, span) = (self.current(), self.span);
        self.function.blocks[block.index()].instructions.push(Instruction { action, span });
    }

    fn define(&mut self, width: u32, action: impl FnOnce(Value) -> Action) -> Value {
        let result = self.function.add_value(width, None);
        self.definitions.resize(result.index(), None);
        let (block, position) = self.position();
        self.definitions.push(Some((block, position as u32)));
        self.push(action(result));
        result
    }

    /// The block being written, and the number of instructions that it has so far.
    pub fn position(&mut self) -> (BlockId, usize) {
        let block = self.current();
        (block, self.function.blocks[block.index()].instructions.len())
    }

    /// The constant, operation or read that this builder wrote for `value`, if it is still in place.
    pub fn definition(&self, value: Value) -> Option<&Action> {
        let (block, position) = (*self.definitions.get(value.index())?)?;
        let instruction =
            self.function.blocks[block.index()].instructions.get(position as usize)?;
        Some(&instruction.action).filter(|action| action.results() == [value])
    }

    pub fn constant(&mut self, value: Bits) -> Value {
        self.define(value.width(), |result| Action::Constant { result, value })
    }

    pub fn integer(&mut self, width: u32, value: i64) -> Value {
        self.constant(Bits::from_i64(width, value))
    }

    /// A cast that changes nothing gives its operand back.
    pub fn apply(&mut self, operator: Operator, operands: &[Value], width: u32) -> Value {
        match operands {
            &[only] if operator.is_wiring() && self.width(only) == width => only,
            _ => self.define(width, |result| Action::Apply {
                result,
                operator,
                operands: operands.into(),
            }),
        }
    }

    pub fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        self.apply(operator, &[a, b], self.width(a))
    }

    pub fn compare(&mut self, predicate: Predicate, a: Value, b: Value) -> Value {
        self.apply(Operator::Compare(predicate), &[a, b], 1)
    }

    pub fn select(&mut self, condition: Value, if_set: Value, otherwise: Value) -> Value {
        self.apply(Operator::Select, &[condition, if_set, otherwise], self.width(if_set))
    }

    pub fn extract(&mut self, value: Value, low: u32, width: u32) -> Value {
        self.apply(Operator::Extract { low }, &[value], width)
    }

    /// The first part takes the most significant bits.
    pub fn concat(&mut self, parts: &[Value]) -> Value {
        self.apply(Operator::Concat, parts, parts.iter().map(|&part| self.width(part)).sum())
    }

    /// Truncates or zero-extends.
    pub fn resize(&mut self, value: Value, width: u32) -> Value {
        self.cast(Operator::ZeroExtend, value, width)
    }

    /// Truncates or sign-extends.
    pub fn sign_resize(&mut self, value: Value, width: u32) -> Value {
        self.cast(Operator::SignExtend, value, width)
    }

    fn cast(&mut self, extension: Operator, value: Value, width: u32) -> Value {
        let narrows = width < self.width(value);
        self.apply(if narrows { Operator::Extract { low: 0 } } else { extension }, &[value], width)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.function.variables.push(variable);
        VariableId::new(self.function.variables.len() - 1)
    }

    pub fn get(&mut self, variable: VariableId) -> Value {
        let width = self.function.variables[variable.index()].initial.width();
        self.define(width, |result| Action::Get { result, variable })
    }

    pub fn set(&mut self, variable: VariableId, value: Value) {
        self.push(Action::Set { variable, value });
    }

    /// A number for one load or store of the source. Each function counts its own.
    pub fn new_site(&mut self) -> u32 {
        self.sites += 1;
        self.sites - 1
    }

    /// `width` is that of the memory's elements.
    pub fn load(&mut self, access: Access, width: u32) -> Value {
        self.define(width, |result| Action::Load { result, access })
    }

    pub fn store(&mut self, access: Access, value: Value) {
        self.push(Action::Store { access, value });
    }

    /// `width` is that of the stream's tokens.
    pub fn read(&mut self, stream: usize, width: u32) -> Value {
        self.define(width, |result| Action::Read { result, stream })
    }

    pub fn write(&mut self, stream: usize, value: Value) {
        self.push(Action::Write { stream, value });
    }

    /// `widths` are those of the callee's results.
    pub fn call(
        &mut self,
        callee: usize,
        values: Vec<Value>,
        memories: Vec<MemoryRef>,
        widths: &[u32],
    ) -> Vec<Value> {
        let results: Vec<Value> =
            widths.iter().map(|&width| self.function.add_value(width, None)).collect();
        self.push(Action::Call { results: results.clone(), callee, values, memories });
        results
    }

    /// `condition` has one bit. A run in which it is false fails with "assertion failed: `message`".
    pub fn assert(&mut self, condition: Value, message: Name) {
        self.push(Action::Assert { condition, message });
    }

    /// About the loop whose body is being written, or else the function. A partition names `memory`.
    pub fn directive(&mut self, directive: Directive, memory: Option<MemoryRef>) {
        self.push(Action::Directive { directive, memory });
    }

    /// Ends a block that no valid run reaches. One that does fails as an assertion does.
    pub fn unreachable(&mut self, message: Name) {
        if let (block, 0) = self.position() {
            self.dead_ends.insert(block, (message.clone(), self.span));
        }
        let never = self.integer(1, 0);
        self.assert(never, message);
        let widths = self.function.results.clone();
        let results = Vec::from_iter(widths.into_iter().map(|width| self.integer(width, 0)));
        self.ret(&results);
    }

    fn exit(&mut self, exit: Exit) {
        let block = self.current();
        let block = &mut self.function.blocks[block.index()];
        (block.exit, block.span) = (exit, self.span);
        self.current = None;
    }

    pub fn jump(&mut self, target: BlockId, arguments: &[Value]) {
        self.exit(Exit::Jump(Edge::new(target, arguments)));
    }

    pub fn branch(&mut self, condition: Value, taken: Edge, otherwise: Edge) {
        self.exit(Exit::Branch { condition, taken, otherwise });
    }

    /// Follows the first case that equals `selector`, or else `default`.
    pub fn switch(&mut self, selector: Value, mut cases: Vec<(Bits, Edge)>, default: Edge) {
        let Some(last) = cases.pop() else { return self.exit(Exit::Jump(default)) };
        for case in cases {
            let next = self.add_block(&[]);
            self.branch_on_case(selector, case, Edge::new(next, &[]));
            self.switch_to(next);
        }
        self.branch_on_case(selector, last, default);
    }

    fn branch_on_case(&mut self, selector: Value, (value, taken): (Bits, Edge), otherwise: Edge) {
        let value = self.constant(value);
        let matches = self.compare(Predicate::Eq, selector, value);
        self.branch(matches, taken, otherwise);
    }

    pub fn ret(&mut self, values: &[Value]) {
        self.exit(Exit::Return(values.into()));
    }
}
