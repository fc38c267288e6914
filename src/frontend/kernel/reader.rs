//! One function's body: its values, their scopes, and the way to each op's reader.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::ranges::Ranges;
use super::tag_tables::{Locals, TAG_WIDTH, Tags};
use super::{Result, Signature, Symbols, value_kind};
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::KERNEL_OPERATIONS;
use crate::base::types::Type as TokenType;
use crate::frontend::arith;
use crate::kernel::ir::{Builder, Function, MemoryRef, Value, channel_width};
use crate::syntax::{Attribute, FunctionType, Operand, Operation, Region, Tree, Type, ValueId};

/// What a value of the source stands for.
#[derive(Clone, Copy)]
pub enum Bound {
    /// An integer, or the tag of a memref that is chosen at run time.
    Value(Value),
    Memory(MemoryRef),
}

pub struct Reader<'a, 'm, 't> {
    pub tree: &'t Tree,
    pub symbols: &'a Symbols<'t>,
    pub locals: &'a mut Locals<'m>,
    pub tags: &'a mut Tags,
    pub builder: Builder,
    pub ranges: Ranges,
    /// By the place of an op, and whether it stores.
    pub sites: FxHashMap<(Span, bool), u32>,
    /// The functions being read in place of their calls, outermost first.
    pub inlining: Vec<usize>,
    /// All that have been.
    pub inlined: &'a mut BTreeSet<usize>,
    /// How many ops with regions, and calls that are read in place, lie around the present op.
    pub depth: usize,
    /// The values that the functions before this one have left to be made.
    room: usize,
    bound: FxHashMap<ValueId, Bound>,
    /// The keys of `bound`, oldest first.
    scope: Vec<ValueId>,
}

/// Takes the values that it makes from `room`, even if it fails.
pub fn read<'t>(
    (tree, symbols): (&'t Tree, &Symbols<'t>),
    signature: &Signature<'t>,
    locals: &mut Locals<'_>,
    inlined: &mut BTreeSet<usize>,
    room: &mut usize,
) -> Result<Function> {
    let Signature { op, name, params, results, .. } = signature;
    let mut tags = Tags::default();
    loop {
        let results = results.iter().map(TokenType::width).collect();
        let mut reader = Reader {
            tree,
            symbols,
            locals: &mut *locals,
            tags: &mut tags,
            builder: Builder::new(name.clone(), op.span, params.clone(), results),
            ranges: Ranges::default(),
            sites: FxHashMap::default(),
            inlining: Vec::new(),
            inlined: &mut *inlined,
            depth: 0,
            room: *room,
            bound: FxHashMap::default(),
            scope: Vec::new(),
        };
        let is_settled = reader.function(signature).and_then(|()| reader.settle_tags(op));
        if !matches!(is_settled, Ok(false)) {
            *room = room.saturating_sub(reader.builder.function().values.len());
            is_settled?;
            let mut function = reader.builder.finish();
            number_sites_in_source_order(&mut function);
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
        let mut values = self.builder.arguments().into_iter();
        let arguments = signature.params.iter().enumerate().map(|(position, param)| {
            let value = channel_width(param).and_then(|_| values.next());
            value.map_or(Bound::Memory(MemoryRef::Param(position)), Bound::Value)
        });
        self.function_body((op, ty), arguments.collect(), &|builder, results| builder.ret(results))
    }

    /// Reads a function's blocks, with no other value in scope. `leave` ends each that returns.
    pub fn function_body(
        &mut self,
        (op, ty): (&'t Operation, &FunctionType),
        arguments: Vec<Bound>,
        leave: &dyn Fn(&mut Builder, &[Value]),
    ) -> Result<()> {
        let [region] = regions(op)?;
        let outer = (std::mem::take(&mut self.bound), std::mem::take(&mut self.scope));
        let parameters = &region.blocks[0].arguments;
        self.check_arguments(op, parameters, &ty.inputs)?;
        parameters.iter().zip(arguments).for_each(|(&id, bound)| self.bind(id, bound));
        self.blocks(op, region, "func.return", &|reader, end| {
            let values = reader.pass(end, &end.operands, &ty.results)?;
            leave(&mut reader.builder, &values);
            Ok(())
        })?;
        (self.bound, self.scope) = outer;
        Ok(())
    }

    pub fn operation(&mut self, op: &'t Operation) -> Result<()> {
        self.builder.span = op.span;
        self.check_growth(op)?;
        if !op.successors.is_empty() {
            return Err(op.error("branches, so it must be the last op of its block"));
        }
        self.depth += 1;
        let outcome = self.dispatch(op);
        self.depth -= 1;
        outcome
    }

    fn dispatch(&mut self, op: &'t Operation) -> Result<()> {
        match &*op.name {
            "func.call" => self.call(op),
            "scf.for" => self.scf_for(op),
            "scf.while" => self.scf_while(op),
            "scf.parallel" => self.scf_parallel(op),
            "scf.if" => self.scf_if(op),
            "scf.index_switch" => self.index_switch(op),
            "scf.execute_region" => self.execute_region(op),
            "affine.for" => self.affine_for(op),
            "affine.if" => self.affine_if(op),
            "affine.apply" | "affine.min" | "affine.max" => self.affine_value(op),
            "memref.load" | "memref.store" | "affine.load" | "affine.store" => self.access(op),
            "memref.alloc" | "memref.alloca" => self.allocate(op),
            "memref.get_global" => self.get_global(op),
            "memref.dealloc" => self.deallocate(op),
            "memref.copy" => self.copy(op),
            "memref.dim" => self.dimension(op),
            "memref.cast" | "memref.collapse_shape" | "memref.expand_shape" => self.reshape(op),
            "arith.select" if self.gives_memref(op) => self.select_memory(op),
            "shakedown.read" | "shakedown.write" => self.transfer(op),
            "cf.assert" => self.assertion(op),
            "ub.poison" => self.poison(op),
            "func.return" | "scf.yield" | "scf.condition" | "scf.reduce" | "scf.reduce.return"
            | "affine.yield" => Err(op.error("must be the last op of its block")),
            _ if arith::claims(op) => self.arith(op),
            _ if op.dialect() == "handshake" => Err(op.error("cannot stand inside a kernel")),
            _ => Err(op.unsupported()),
        }
    }

    /// One op can make many: by a long affine map, or by choosing among memories.
    pub fn check_growth(&self, op: &Operation) -> Result<()> {
        match self.builder.function().values.len() > self.room {
            true => Err(op.error(format!("takes the kernels past {KERNEL_OPERATIONS} operations"))),
            false => Ok(()),
        }
    }

    fn gives_memref(&self, op: &Operation) -> bool {
        op.results.iter().any(|&result| matches!(self.tree[result].ty, Type::MemRef(_)))
    }

    fn arith(&mut self, op: &Operation) -> Result<()> {
        let steps = arith::read(self.tree, op)?;
        let mut values = self.values(&op.operands)?;
        for step in steps {
            values.push(match step.action {
                arith::Action::Constant(value) => self.builder.constant(value),
                arith::Action::Apply(operator, positions) => {
                    let operands: Vec<Value> = positions.iter().map(|&at| values[at]).collect();
                    self.builder.apply(operator, &operands, step.ty.width())
                }
            });
        }
        self.define(&op.results, &values[values.len() - op.results.len()..]);
        Ok(())
    }

    fn assertion(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 0)?;
        let condition = self.pass(op, &op.operands, &[Type::BOOL])?[0];
        self.builder.assert(condition, op.required("msg", Attribute::as_str)?.clone());
        Ok(())
    }

    /// Any value will do, so it is zero.
    fn poison(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(0, 1)?;
        let zero = self.builder.integer(self.widths(&op.results)?[0], 0);
        self.define(&op.results, &[zero]);
        Ok(())
    }

    /// Reads a region of one block that takes `arguments` of these `types`, and hands the op that
    /// ends it, which must be a `terminator`, to `finish`.
    pub fn inline_block<T>(
        &mut self,
        (op, region): (&Operation, &'t Region),
        (arguments, types): (&[Value], &[Type]),
        terminator: &str,
        finish: impl FnOnce(&mut Self, &'t Operation) -> Result<T>,
    ) -> Result<T> {
        let [block] = &region.blocks[..] else {
            return Err(op.error("needs exactly one block in each region"));
        };
        let mark = self.mark();
        self.check_arguments(op, &block.arguments, types)?;
        self.define(&block.arguments, arguments);
        let Some((end, body)) =
            block.operations.split_last().filter(|(end, _)| &*end.name == terminator)
        else {
            block.operations.iter().try_for_each(|op| self.operation(op))?;
            return Err(op.error(format!("needs `{terminator}` at the end of its region")));
        };
        body.iter().try_for_each(|op| self.operation(op))?;
        self.builder.span = op.span;
        let finished = finish(self, end)?;
        self.forget_since(mark);
        Ok(finished)
    }

    /// `inline_block` for a region that yields the op's results.
    pub fn yielded(
        &mut self,
        op: &Operation,
        region: &'t Region,
        arguments: (&[Value], &[Type]),
    ) -> Result<Vec<Value>> {
        let terminator = format!("{}.yield", op.dialect());
        self.inline_block((op, region), arguments, &terminator, |reader, end| {
            reader.pass(end, &end.operands, &reader.types(&op.results))
        })
    }

    pub fn check_arguments(&self, op: &Operation, found: &[ValueId], types: &[Type]) -> Result<()> {
        if self.types(found) == types {
            return Ok(());
        }
        let types: Vec<String> = types.iter().map(Type::to_string).collect();
        Err(op.error(format!("needs a region that takes ({})", excerpt(types.join(", ")))))
    }

    pub fn mark(&self) -> usize {
        self.scope.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for id in self.scope.drain(mark..) {
            self.bound.remove(&id);
        }
    }

    pub fn bind(&mut self, id: ValueId, bound: Bound) {
        if let (Bound::Value(value), Some(name)) = (bound, &self.tree[id].name) {
            self.builder.name(value, name.clone());
        }
        self.bound.insert(id, bound);
        self.scope.push(id);
    }

    pub fn define(&mut self, ids: &[ValueId], values: &[Value]) {
        ids.iter().zip(values).for_each(|(&id, &value)| self.bind(id, Bound::Value(value)));
    }

    pub fn lookup(&self, operand: Operand) -> Result<Bound> {
        self.bound.get(&operand.value).copied().ok_or_else(|| {
            Diagnostic::error(operand.span, "this value is not defined on every path to this use")
                .with_label(self.tree[operand.value].span, "defined here")
        })
    }

    /// A memref gives its tag.
    pub fn values(&mut self, operands: &[Operand]) -> Result<Vec<Value>> {
        let value = |&operand: &Operand| match self.lookup(operand)? {
            Bound::Value(value) => Ok(value),
            Bound::Memory(memory) => Ok(self.tag(memory)),
        };
        operands.iter().map(value).collect()
    }

    /// `values`, for operands of `op` that must have these types.
    pub fn pass(
        &mut self,
        op: &Operation,
        operands: &[Operand],
        types: &[Type],
    ) -> Result<Vec<Value>> {
        self.check_types(op, operands, types)?;
        self.values(operands)
    }

    pub fn indices(&mut self, op: &Operation, operands: &[Operand]) -> Result<Vec<Value>> {
        self.pass(op, operands, &vec![Type::Index; operands.len()])
    }

    pub fn check_types(&self, op: &Operation, operands: &[Operand], types: &[Type]) -> Result<()> {
        if operands.len() != types.len() {
            let (wanted, found) = (count(types.len(), "value"), operands.len());
            return Err(op.error(format!("must pass {wanted}, but passes {found}")));
        }
        operands
            .iter()
            .zip(types)
            .try_for_each(|(operand, ty)| self.check_type(operand.value, ty, operand.span))
    }

    pub fn check_type(&self, value: ValueId, wanted: &Type, span: Span) -> Result<()> {
        let found = &self.tree[value].ty;
        if found == wanted {
            return Ok(());
        }
        let (wanted, found) = (excerpt(wanted), excerpt(found));
        Err(Diagnostic::error(
            span,
            format!("expected a value of type `{wanted}`, found `{found}`"),
        ))
    }

    pub fn types(&self, ids: &[ValueId]) -> Vec<Type> {
        ids.iter().map(|&id| self.tree[id].ty.clone()).collect()
    }

    pub fn widths(&self, ids: &[ValueId]) -> Result<Vec<u32>> {
        let kinds = ids.iter().map(|&id| value_kind(&self.tree[id].ty, self.tree[id].span));
        kinds.map(|kind| Ok(channel_width(&kind?).unwrap_or(TAG_WIDTH))).collect()
    }
}

pub fn regions<const N: usize>(op: &Operation) -> Result<&[Region; N]> {
    op.regions[..].try_into().map_err(|_| op.error(format!("needs {}", count(N, "region"))))
}

/// Cuts the op's operands into groups of these sizes, and the rest.
pub fn split_operands<const N: usize>(
    op: &Operation,
    sizes: [usize; N],
) -> Result<([&[Operand]; N], &[Operand])> {
    let needed: usize = sizes.iter().sum();
    let mut rest = &op.operands[..];
    if rest.len() < needed {
        return Err(op.error(format!("needs at least {}", count(needed, "operand"))));
    }
    Ok((sizes.map(|size| rest.split_off(..size).unwrap_or_default()), rest))
}
