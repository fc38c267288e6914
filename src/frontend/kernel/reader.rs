//! The state of reading one function: what its values stand for, their scopes, and their types.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Binding, Bound, View, scalar_widths};
use super::layout::{Layout, is_memref};
use super::ranges::Ranges;
use super::tag_tables::{AllocationKey, Locals, Tags};
use super::{Result, Symbols};
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::KERNEL_OPERATIONS;
use crate::kernel::ir::{Builder, MemoryRef, Value};
use crate::syntax::{FunctionType, Operand, Operation, Region, Tree, Type, ValueId};

/// The memrefs that the kernel returns, each of which is a memory parameter.
#[derive(Default)]
pub struct Outputs {
    /// The allocations that are that memory from the start.
    pub in_place: FxHashMap<ValueId, MemoryRef>,
    /// For each one of dynamic shape: its parameter, where it is returned, and its sizes.
    pub sizes: Vec<(usize, Operand, Vec<Value>)>,
}

pub struct Reader<'a, 'm, 't> {
    pub tree: &'t Tree,
    pub symbols: &'a Symbols<'t>,
    pub locals: &'a mut Locals<'m>,
    pub tags: &'a mut Tags,
    pub builder: Builder,
    pub ranges: Ranges,
    /// The site of each access, by the place of its op and whether it stores.
    pub sites: FxHashMap<(Span, bool), u32>,
    /// The places of the functions being read in place of their calls, outermost first.
    pub inlining: Vec<Span>,
    /// The names of all functions that have been inlined.
    pub inlined: &'a mut BTreeSet<&'t str>,
    /// The calls around the present op, as a number from `Locals::call_paths`.
    pub call_path: usize,
    /// The innermost of `inlining` that returns no memref, at which `call_path` starts.
    pub owner: Option<Span>,
    /// The allocations of dynamic shape, with their sizes.
    pub dynamic_allocations: Vec<(&'t Operation, AllocationKey, Vec<Value>)>,
    /// The allocations of bytes whose memories hold the elements of their views instead.
    pub retyped: FxHashSet<ValueId>,
    pub outputs: Outputs,
    /// How many ops with regions, and calls that are read in place, lie around the present op.
    pub depth: usize,
    /// The greatest `size` that the functions before this one have left for it.
    room: usize,
    operations_read: usize,
    bound: FxHashMap<ValueId, Binding>,
    /// The keys of `bound`, oldest first.
    scope: Vec<ValueId>,
}

impl<'a, 'm, 't> Reader<'a, 'm, 't> {
    pub fn new(
        (tree, symbols): (&'t Tree, &'a Symbols<'t>),
        (locals, tags): (&'a mut Locals<'m>, &'a mut Tags),
        builder: Builder,
        inlined: &'a mut BTreeSet<&'t str>,
        room: usize,
    ) -> Self {
        Self {
            tree,
            symbols,
            locals,
            tags,
            builder,
            ranges: Ranges::default(),
            sites: FxHashMap::default(),
            inlining: Vec::new(),
            inlined,
            call_path: 0,
            owner: None,
            dynamic_allocations: Vec::new(),
            retyped: FxHashSet::default(),
            outputs: Outputs::default(),
            depth: 0,
            room,
            operations_read: 0,
            bound: FxHashMap::default(),
            scope: Vec::new(),
        }
    }

    /// Reads a function's blocks, with no other value in scope. `leave` reads each `return`.
    pub fn function_body(
        &mut self,
        (op, ty): (&'t Operation, &FunctionType),
        arguments: Vec<Binding>,
        leave: &dyn Fn(&mut Self, &'t Operation) -> Result<()>,
    ) -> Result<()> {
        let [region] = regions(op)?;
        let outer = (std::mem::take(&mut self.bound), std::mem::take(&mut self.scope));
        let parameters = &region.blocks[0].arguments;
        self.check_arguments(op, parameters, &ty.inputs)?;
        parameters.iter().zip(arguments).for_each(|(&id, binding)| self.bind(id, binding));
        self.blocks(op, region, "func.return", leave)?;
        (self.bound, self.scope) = outer;
        Ok(())
    }

    pub fn operation(&mut self, op: &'t Operation) -> Result<()> {
        self.builder.span = op.span;
        self.operations_read += 1;
        self.check_growth(op)?;
        if !op.successors.is_empty() {
            return Err(op.error("branches, so it must be the last op of its block"));
        }
        self.depth += 1;
        let outcome = self.dispatch(op);
        self.depth -= 1;
        outcome
    }

    /// What counts towards the limit. One op can make many values, as a long affine map does, and
    /// inlining can repeat an op that makes none.
    pub fn size(&self) -> usize {
        self.builder.function().values.len().max(self.operations_read)
    }

    pub fn check_growth(&self, op: &Operation) -> Result<()> {
        match self.size() > self.room {
            true => Err(op.error(format!("takes the kernels past {KERNEL_OPERATIONS} operations"))),
            false => Ok(()),
        }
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
        self.define(&block.arguments, arguments)?;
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

    pub fn bind(&mut self, id: ValueId, binding: Binding) {
        if let (Binding::Plain(Bound::Value(value)), Some(name)) = (&binding, &self.tree[id].name) {
            self.builder.name(*value, name.clone());
        }
        self.bound.insert(id, binding);
        self.scope.push(id);
    }

    /// Gives each of `ids` its share of `values`, which have their `widths`.
    pub fn define(&mut self, ids: &[ValueId], mut values: &[Value]) -> Result<()> {
        for &id in ids {
            let (ty, span) = (&self.tree[id].ty, self.tree[id].span);
            let count = if ty.as_shaped().is_some() { self.widths(&[id])?.len() } else { 1 };
            let own = values.split_off(..count).expect("the values have the ids' widths");
            let binding = match ty {
                Type::Vector(_) => Binding::Lanes(own.into()),
                Type::MemRef(_) if self.symbols.survey.has_views => {
                    let view = View::new(&mut self.builder, &Layout::of(ty, span)?, &own[1..]);
                    Binding::View(Bound::Value(own[0]), view.into())
                }
                _ => Binding::Plain(Bound::Value(own[0])),
            };
            self.bind(id, binding);
        }
        Ok(())
    }

    /// `define`, for results of `op` that must be of type `index`.
    pub fn define_indices(
        &mut self,
        op: &Operation,
        ids: &[ValueId],
        values: &[Value],
    ) -> Result<()> {
        ids.iter().try_for_each(|&id| self.check_type(id, &Type::Index, op.span))?;
        self.define(ids, values)
    }

    pub fn binding(&self, operand: Operand) -> Result<Binding> {
        self.bound.get(&operand.value).cloned().ok_or_else(|| {
            Diagnostic::error(operand.span, "this value is not defined on every path to this use")
                .with_label(self.tree[operand.value].span, "defined here")
        })
    }

    pub fn lookup(&self, operand: Operand) -> Result<Bound> {
        match self.binding(operand)? {
            Binding::Plain(bound) | Binding::View(bound, _) => Ok(bound),
            Binding::Lanes(_) => Err(Diagnostic::error(operand.span, "a vector cannot stand here")),
        }
    }

    /// The integers that carry each operand, one after another.
    pub fn values(&mut self, operands: &[Operand]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for &operand in operands {
            match self.binding(operand)? {
                Binding::Lanes(lanes) => values.extend_from_slice(&lanes),
                Binding::Plain(bound) | Binding::View(bound, _) => values.push(match bound {
                    Bound::Value(value) => value,
                    Bound::Memory(memory) => self.tag(memory),
                }),
            }
            if self.symbols.survey.has_views && is_memref(&self.tree[operand.value].ty) {
                let (layout, view) = self.view(operand)?;
                values.extend(view.open_fields(&layout));
            }
        }
        Ok(values)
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
        let has_views = self.symbols.survey.has_views;
        let widths =
            ids.iter().map(|&id| scalar_widths(&self.tree[id].ty, self.tree[id].span, has_views));
        Ok(widths.collect::<Result<Vec<_>>>()?.concat())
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
