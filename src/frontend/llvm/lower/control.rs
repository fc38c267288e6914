//! Blocks, branches and calls.

use rustc_hash::FxHashMap;

use super::pointers::Pointer;
use super::{Held, Lowering, widths};
use crate::base::operator::Predicate;
use crate::frontend::bit_ops::test;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::{ObjectId, Site, Targets, check_choices};
use crate::frontend::llvm::routine::{Action, Callee, are_alike};
use crate::frontend::llvm::storage::addresses;
use crate::kernel::ir::{BlockId, Edge, Value};
use crate::syntax::llvm::{Exit, LocalId, Op, Operand, Type};

/// Where the routine's blocks went, and what their edges carry.
struct Blocks<'a> {
    /// By the routine's block.
    entries: Vec<BlockId>,
    /// By the routine's block: its phis.
    phis: Vec<Vec<LocalId>>,
    /// By phi and predecessor.
    incoming: FxHashMap<(LocalId, usize), &'a Operand>,
    /// Takes the result.
    last: BlockId,
}

impl<'a> Lowering<'a> {
    /// Takes the parameters as defined. Leaves the builder behind the body, and gives the values
    /// that carry the result.
    pub(super) fn body(&mut self) -> Result<Vec<Value>> {
        let (routine, blocks) = (self.routine, self.add_blocks());
        self.builder.jump(blocks.entries[0], &[]);
        for &at in &routine.order {
            let block = &routine.blocks[at];
            self.builder.switch_to(blocks.entries[at]);
            let mut params = self.builder.block_params(blocks.entries[at]).into_iter();
            blocks.phis[at].iter().for_each(|&phi| self.receive_local(phi, &mut params));
            for (position, instruction) in block.instructions.iter().enumerate() {
                self.instruction(Site { routine: self.number, block: at, position }, instruction)?;
            }
            self.builder.span = block.span;
            self.exit(at, &blocks)?;
        }
        self.builder.switch_to(blocks.last);
        Ok(self.builder.block_params(blocks.last))
    }

    fn add_blocks(&mut self) -> Blocks<'a> {
        let (routine, facts) = (self.routine, self.facts);
        let (mut phis, mut incoming) =
            (vec![Vec::new(); routine.blocks.len()], FxHashMap::default());
        for (block, _, instruction) in routine.instructions() {
            if let (Some(phi), Action::Plain(Op::Phi(values))) =
                (instruction.result, &instruction.action)
            {
                phis[block].push(phi);
                incoming.extend(values.iter().map(|(value, from)| ((phi, *from), value)));
            }
        }
        let of_phi =
            |phi: &LocalId| widths(&routine.locals[phi.index()].ty, &facts.locals[phi.index()]);
        let entry =
            |phis: &Vec<_>| self.builder.add_block(&Vec::from_iter(phis.iter().flat_map(of_phi)));
        let entries = phis.iter().map(entry).collect();
        let last = self.builder.add_block(&widths(&routine.result, &facts.result));
        Blocks { entries, phis, incoming, last }
    }

    fn edge(&mut self, from: usize, to: usize, blocks: &Blocks<'_>) -> Result<Edge> {
        let mut arguments = Vec::new();
        for &phi in &blocks.phis[to] {
            let missing = || self.error("a phi has no value for this branch");
            let value = blocks.incoming.get(&(phi, from)).ok_or_else(missing)?;
            arguments.extend(self.send(value, &self.facts.locals[phi.index()])?);
        }
        Ok(Edge { target: blocks.entries[to], arguments })
    }

    fn exit(&mut self, at: usize, blocks: &Blocks<'_>) -> Result<()> {
        let block = &self.routine.blocks[at];
        match &block.exit {
            Exit::Unreachable => self.builder.unreachable(block.failure.clone()),
            Exit::Jump(target) => {
                let Edge { target, arguments } = self.edge(at, *target, blocks)?;
                self.builder.jump(target, &arguments);
            }
            Exit::Branch { condition, taken, otherwise } => {
                let condition = self.bits(condition)?;
                let (taken, otherwise) =
                    (self.edge(at, *taken, blocks)?, self.edge(at, *otherwise, blocks)?);
                self.builder.branch(condition, taken, otherwise);
            }
            Exit::Switch { selector, cases, default } => {
                let (selector, mut edges) = (self.bits(selector)?, Vec::new());
                for (value, target) in cases {
                    edges.push((value.clone(), self.edge(at, *target, blocks)?));
                }
                let default = self.edge(at, *default, blocks)?;
                self.builder.switch(selector, edges, default);
            }
            Exit::Return(result) => {
                if !are_alike(result.as_ref().map_or(&Type::VOID, |r| &r.ty), &self.routine.result)
                {
                    return Err(self.malformed());
                }
                let values = result.as_ref().map(|result| self.send(result, &self.facts.result));
                let values = values.transpose()?.unwrap_or_default();
                self.builder.jump(blocks.last, &values);
            }
        }
        Ok(())
    }

    /// Branches on what a pointer points to, and gives the results of `arm`, which have these
    /// `widths`. A run fails where it points to none of `objects`.
    pub(super) fn dispatch(
        &mut self,
        (pointer, objects): (&Pointer, &[ObjectId]),
        widths: &[u32],
        mut arm: impl FnMut(&mut Self, usize) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        const INVALID: &str = "the pointer is null, or points to nothing that is used in this way";
        check_choices(objects.len(), self.builder.span)?;
        if objects.is_empty() {
            let never = self.builder.integer(1, 0);
            self.builder.assert(never, INVALID.into());
            return Ok(widths.iter().map(|&width| self.builder.integer(width, 0)).collect());
        }
        if pointer.targets.only_object().is_some() {
            return arm(self, 0);
        }
        let is_it = |this: &mut Self, at: usize| {
            test(&mut this.builder, pointer.tag, Predicate::Eq, addresses::tag(objects[at]))
        };
        self.first_case((objects.len(), INVALID), widths, is_it, arm)
    }

    /// Runs `arm` for the first of so many cases whose `condition` holds, and gives its results, which
    /// have these `widths`. A run in which none holds fails with `otherwise`.
    pub(super) fn first_case(
        &mut self,
        (cases, otherwise): (usize, &str),
        widths: &[u32],
        condition: impl Fn(&mut Self, usize) -> Value,
        mut arm: impl FnMut(&mut Self, usize) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let join = self.builder.add_block(widths);
        for at in 0..cases {
            let is_it = condition(self, at);
            let others = (at + 1 < cases).then(|| self.builder.add_block(&[]));
            match others {
                Some(others) => {
                    let own = self.builder.add_block(&[]);
                    self.builder.branch(is_it, Edge::new(own, &[]), Edge::new(others, &[]));
                    self.builder.switch_to(own);
                }
                None => self.builder.assert(is_it, otherwise.into()),
            }
            let results = arm(self, at)?;
            self.builder.jump(join, &results);
            self.builder.switch_to(others.unwrap_or(join));
        }
        Ok(self.builder.block_params(join))
    }

    pub(super) fn call(
        &mut self,
        site: Site,
        callee: &Callee,
        arguments: &[Operand],
        (ty, targets): (&Type, &Targets),
    ) -> Result<Option<Held>> {
        let callees = &self.context.analysis.callees[&site];
        let arm = |this: &mut Self, at: usize| {
            let held = this.call_routine(callees[at].1, arguments)?.filter(|_| ty.width() > 0);
            Ok(match held {
                Some(Held::Bits(value)) => vec![value],
                Some(Held::Pointer(pointer)) => this.send_pointer(pointer, targets),
                None => Vec::new(),
            })
        };
        let results = match (callee, &callees[..]) {
            (_, [(None, _)]) => arm(self, 0)?,
            (Callee::Pointer(pointer), [_, ..]) => {
                let pointer = self.pointer(pointer)?;
                let objects = Vec::from_iter(callees.iter().filter_map(|callee| callee.0));
                self.dispatch((&pointer, &objects), &widths(ty, targets), arm)?
            }
            _ => {
                return Err(self
                    .error("this call goes through a pointer with no known target")
                    .with_help("choose the function inside the top, for example by a `switch`"));
            }
        };
        Ok(self.receive((ty, targets), &mut results.into_iter()))
    }

    pub(super) fn call_routine(
        &mut self,
        number: usize,
        arguments: &[Operand],
    ) -> Result<Option<Held>> {
        let (callee, mut values) = (&self.context.analysis.routines[number], Vec::new());
        for (param, given) in callee.routine.params.iter().zip(arguments) {
            values.extend(self.send(given, &callee.locals[param.index()])?);
        }
        let declared = (&callee.routine.result, &callee.result);
        let results = self.builder.call(
            number,
            values,
            self.memories.clone(),
            &widths(declared.0, declared.1),
        );
        Ok(self.receive(declared, &mut results.into_iter()))
    }
}
