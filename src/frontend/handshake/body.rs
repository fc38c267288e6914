//! A function's values to channels, and the walk over its ops.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Result;
use super::globals::{self, Globals};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::frontend::Errors;
use crate::frontend::types::TypeCache;
use crate::graph::{ChannelId, Function, Graph, Op, ParamKind};
use crate::syntax::{Attribute, Block, Operand, Operation, Tree, ValueId};

pub type Channels = SmallVec<[ChannelId; 4]>;

#[derive(Clone, Copy)]
pub enum Binding {
    Channel(ChannelId),
    /// The function's parameter at this position.
    Memory(usize),
    /// What a `memref.get_global` gives, which nothing reads.
    Global,
}

pub struct Reader<'t> {
    pub tree: &'t Tree,
    pub callees: FxHashMap<Name, usize>,
    /// The graph of the function being read.
    pub graph: Graph,
    /// The initial value of each of its `memory` ops that is a global, by the op's place.
    pub contents: FxHashMap<Span, &'t Attribute>,
    /// The nodes of arithmetic in all functions so far.
    pub steps: usize,
    types: TypeCache,
    globals: Globals<'t>,
    bindings: Vec<Option<Binding>>,
}

impl<'t> Reader<'t> {
    pub fn new(
        tree: &'t Tree,
        types: TypeCache,
        callees: FxHashMap<Name, usize>,
        globals: Globals<'t>,
    ) -> Self {
        let bindings = vec![None; tree.values.len()];
        Self {
            tree,
            types,
            callees,
            graph: Graph::default(),
            contents: FxHashMap::default(),
            steps: 0,
            globals,
            bindings,
        }
    }

    /// An op that is refused leaves a `never` for each result, so that the rest can be verified.
    pub fn read(
        &mut self,
        block: &'t Block,
        function: &Function,
        errors: &mut Errors,
    ) -> Option<Graph> {
        self.graph = Graph::default();
        self.add_inputs(block, function);
        let errors_before = errors.len();
        errors.extend(block.operations.iter().filter_map(|op| self.add_channels(op).err()));
        let ending =
            block.operations.split_last().filter(|(op, _)| &*op.name == "handshake.return");
        if ending.is_none() {
            errors.push(missing_return(block, function));
        }
        let (last, operations) = ending.filter(|_| errors.len() == errors_before)?;
        let contents = globals::contents(self.tree, block, &self.globals);
        self.contents = contents.map_err(|error| errors.push(error)).ok()?.into_iter().collect();

        for op in operations.iter().filter(|op| &*op.name != "memref.get_global") {
            if let Err(error) = self.add_operation(op, function) {
                errors.push(error);
                for output in self.outputs(op) {
                    self.graph.add_node(Op::Never, &[], &[output], op.span);
                }
            }
        }
        self.add_outputs(last, function).map_err(|error| errors.push(error)).ok()?;
        Some(std::mem::take(&mut self.graph))
    }

    fn add_inputs(&mut self, block: &Block, function: &Function) {
        for (position, (&value, param)) in block.arguments.iter().zip(&function.params).enumerate()
        {
            let argument = &self.tree[value];
            self.bindings[value.index()] = Some(match &param.kind {
                ParamKind::Memory(_) => Binding::Memory(position),
                ParamKind::Channel(ty) => {
                    let channel = self.graph.add_channel(ty.clone(), argument.name.clone());
                    self.graph.add_node(Op::Input(position), &[], &[channel], argument.span);
                    Binding::Channel(channel)
                }
            });
        }
    }

    fn add_channels(&mut self, op: &Operation) -> Result<()> {
        for &value in &op.results {
            if &*op.name == "memref.get_global" {
                self.bindings[value.index()] = Some(Binding::Global);
                continue;
            }
            if op.dialect() == "memref" {
                return Err(outside_kernel(op));
            }
            let result = &self.tree[value];
            let ty = self.types.token(&result.ty, op.span)?;
            let channel = self.graph.add_channel(ty, result.name.clone());
            self.bindings[value.index()] = Some(Binding::Channel(channel));
        }
        Ok(())
    }

    fn add_outputs(&mut self, op: &Operation, function: &Function) -> Result<()> {
        op.expect_counts(function.outputs.len(), 0)?;
        for (position, input) in self.inputs(&op.operands)?.into_iter().enumerate() {
            self.graph.add_node(Op::Output(position), &[input], &[], op.span);
        }
        Ok(())
    }

    pub fn binding(&self, value: ValueId) -> Option<Binding> {
        self.bindings[value.index()]
    }

    pub fn inputs(&self, operands: &[Operand]) -> Result<Channels> {
        let channel = |operand: &Operand| match self.binding(operand.value) {
            Some(Binding::Channel(channel)) => Ok(channel),
            Some(Binding::Memory(_) | Binding::Global) => Err(Diagnostic::error(
                operand.span,
                "a memref can only be the memory of an `extmemory`, or go to an `instance` of a kernel",
            )),
            None => Err(out_of_scope(operand.span)),
        };
        operands.iter().map(channel).collect()
    }

    pub fn outputs(&self, op: &Operation) -> Channels {
        let channel = |&value| match self.binding(value) {
            Some(Binding::Channel(channel)) => channel,
            _ => unreachable!("every result was given a channel"),
        };
        op.results.iter().map(channel).collect()
    }
}

pub fn outside_kernel(op: &Operation) -> Diagnostic {
    op.error("cannot be used in a Handshake function")
        .with_help("put it in a `func.func`, and use that by `instance`")
}

pub fn out_of_scope(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this value is defined in another region")
}

fn missing_return(block: &Block, function: &Function) -> Diagnostic {
    match block.operations.iter().find(|op| op.mnemonic() == "return" || op.mnemonic() == "end") {
        Some(op) if &*op.name == "handshake.return" => op.error("must be the function's last op"),
        Some(op) => op.unsupported(),
        None => {
            let message = format!("`@{}` does not end in `return`", excerpt(&function.name));
            Diagnostic::error(function.span, message)
        }
    }
}
