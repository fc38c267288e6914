//! If-conversion: a prepared kernel's blocks become one nest of predicated ops.
//!
//! ```text
//! %r = scf.if %c {            =>  %x = load @a[%i] if %c
//!   yield memref.load %a[%i]      %r = select %c, %x, %d
//! } else { yield %d }
//! ```

use smallvec::SmallVec;

use super::gates::{Branch, Gates, Target};
use super::wishes;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::{LOOP_BLOCKS, LOOP_DEPTH, PREDICATED_OPERATIONS};
use crate::base::stream::{Stream, StreamHome};
use crate::graph::{self, Carries, ParamKind};
use crate::kernel::ir::{
    self, Action, BlockId, Deferred, Edge, Exit, Function, MemoryRef, Module, Piece, Region, Value,
};
use crate::nest::{Access, Builder, Id, Kind, LoopHints, LoopId, Memory, Nest, Storage};

/// `module` is what `prepare` gives, and `signature` names its parameters.
pub fn if_convert(module: &Module, signature: &graph::Function) -> Result<Nest, Diagnostic> {
    let function = &module.functions[0];
    let (memories, owned): (Vec<MemoryRef>, Vec<Memory>) = memories(module, signature).unzip();
    let mut nest = Builder::new(owned, function.span);
    let always = nest.flag(true);
    let params = &function.blocks[0].params;
    let argument = |(i, &param): (usize, &Value)| {
        let width = function.width(param);
        if function.deferred.get(&i) != Some(&Deferred::Late) {
            return nest.input(i, width);
        }
        nest.push(Kind::LateInput(i), 0);
        nest.number(width, 0)
    };
    let arguments = params.iter().enumerate().map(argument).collect();
    nest.input(params.len(), 0);
    let variable = |variable: &ir::Variable| {
        let initial = nest.bits(variable.initial.clone());
        let phi = nest.phi(LoopId::CALLS, Some(initial), variable.initial.width());
        nest.name(phi, variable.name.as_ref());
        phi
    };
    let variables = function.variables.iter().map(variable).collect();
    let values = vec![always; function.values.len()];
    let mut converter =
        Converter { function, memories, nest, values, variables, accesses: 0, loop_blocks: 0 };

    let start = Branch { condition: always, target: Some(BlockId::new(0)), arguments };
    let mut gates = converter.iteration(&Region::whole(function), vec![start], always, 0)?;
    let mut nest = converter.nest;
    nest.span = function.span;
    let results = gates.gate(&[None], &mut nest).arguments;
    for (position, result) in results.into_iter().map(Some).chain([None]).enumerate() {
        nest.output(position, result);
    }
    Ok(Nest { streams: streams(module, signature), ..nest.finish() })
}

/// The module's, then one for each memory parameter that is a stream.
fn streams(module: &Module, signature: &graph::Function) -> Vec<Stream> {
    let inputs = (0..).map(StreamHome::Input).zip(signature.params.iter().map(|p| p.carries));
    let outputs = (0..).map(StreamHome::Output).zip(signature.outputs.iter().map(|o| o.carries));
    let of_memories = inputs.chain(outputs).filter_map(|(home, carries)| {
        let Carries::Elements(position) = carries else { return None };
        let param = &signature.params[position];
        let ty = param.kind.memory()?.element.clone();
        let stream = Stream::new(param.name.clone(), signature.span, ty, home);
        Some(Stream { elements_of: Some(position), ..stream })
    });
    module.streams.iter().cloned().chain(of_memories).collect()
}

/// The memory parameters, then the local memories.
fn memories(
    module: &Module,
    signature: &graph::Function,
) -> impl Iterator<Item = (MemoryRef, Memory)> {
    let function = &module.functions[0];
    let arguments = function.params.iter().enumerate().filter_map(|(position, param)| {
        let ParamKind::Memory(ty) = param else { return None };
        let graph::Param { name, memory: interface, .. } = signature.params[position].clone();
        let (span, storage) = (function.span, Storage::Argument { position, bank: 0 });
        Some((
            MemoryRef::Param(position),
            Memory {
                name,
                span,
                ty: ty.clone(),
                storage,
                interface,
                partitions: Vec::new(),
                may_gain_banks: false,
                is_line_buffer: false,
            },
        ))
    });
    let locals = module.memories.iter().cloned().enumerate().map(|(position, local)| {
        let ir::LocalMemory { name, span, ty, contents } = local;
        (MemoryRef::Local(position), Memory::local(name, span, ty, contents))
    });
    arguments.chain(locals)
}

struct Converter<'a> {
    function: &'a Function,
    /// What each memory of the nest is in the kernel. Sorted.
    memories: Vec<MemoryRef>,
    nest: Builder,
    values: Vec<Id>,
    /// The phi of each variable that lasts from call to call.
    variables: Vec<Id>,
    accesses: u32,
    /// The sizes of the loops so far, added up.
    loop_blocks: usize,
}

impl Converter<'_> {
    /// Converts one iteration of a region that runs under `guard`.
    fn iteration(
        &mut self,
        region: &Region,
        start: Vec<Branch>,
        guard: Id,
        depth: usize,
    ) -> Result<Gates, Diagnostic> {
        let mut gates = Gates::new(start, &mut self.nest);
        for part in region.parts(self.function) {
            match part {
                Piece::Block(block) => {
                    self.nest.span = self.function.blocks[block.index()].span;
                    let branch = gates.gate(&[Some(block)], &mut self.nest);
                    let predicate = self.nest.and(guard, branch.condition);
                    let branches = self.block(block, &branch.arguments, predicate);
                    gates.add(&[block], branch.condition, branches);
                }
                Piece::Loop(inner) => {
                    let targets: Vec<Target> = inner.headers.iter().copied().map(Some).collect();
                    let entries = targets
                        .iter()
                        .map(|&header| gates.gate(&[header], &mut self.nest))
                        .collect();
                    let reached = gates.gate(&targets, &mut self.nest).condition;
                    let inner_guard = self.nest.and(guard, reached);
                    let branches = self.repeated(&inner, entries, inner_guard, depth + 1)?;
                    gates.add(&inner.headers, reached, branches);
                }
            }
            if self.nest.nodes.len() > PREDICATED_OPERATIONS {
                let message = format!(
                    "the kernel grows past {PREDICATED_OPERATIONS} operations here, with its \
                     branches turned into selects"
                );
                return Err(Diagnostic::error(self.nest.span, message));
            }
        }
        Ok(gates)
    }

    /// Converts a loop, and returns its branches out.
    fn repeated(
        &mut self,
        region: &Region,
        entries: Vec<Branch>,
        guard: Id,
        depth: usize,
    ) -> Result<Vec<Branch>, Diagnostic> {
        let span = region.span(self.function);
        if depth > LOOP_DEPTH {
            return Err(Diagnostic::error(
                span,
                format!("loops are nested more than {LOOP_DEPTH} deep"),
            ));
        }
        self.loop_blocks += region.blocks.len();
        if self.loop_blocks > LOOP_BLOCKS {
            let message = format!(
                "loops are nested too deep for their size: counted once for every loop around \
                 them, the kernel has more than {LOOP_BLOCKS} blocks"
            );
            return Err(Diagnostic::error(span, message));
        }
        self.nest.span = span;
        self.nest.enter(guard, LoopHints::default());
        let carried = |entry: Branch| Branch {
            condition: self.nest.phi_from(entry.condition),
            target: entry.target,
            arguments: entry.arguments.iter().map(|&first| self.nest.phi_from(first)).collect(),
        };
        let start: Vec<Branch> = entries.into_iter().map(carried).collect();
        let mut gates = self.iteration(region, start.clone(), guard, depth)?;

        self.nest.span = span;
        for header in &start {
            let back = gates.gate(&[header.target], &mut self.nest);
            self.nest.set_next(header.condition, back.condition);
            header
                .arguments
                .iter()
                .zip(back.arguments)
                .for_each(|(&phi, next)| self.nest.set_next(phi, next));
        }
        let (headers, exits): (Vec<Target>, Vec<Target>) = gates
            .open_targets()
            .into_iter()
            .partition(|target| target.is_some_and(|b| region.is_header(b)));
        let again = gates.gate(&headers, &mut self.nest).condition;
        self.nest.repeat(again, None);
        Ok(exits.into_iter().map(|exit| gates.gate(&[exit], &mut self.nest)).collect())
    }

    fn define(&mut self, value: Value, id: Id) {
        self.values[value.index()] = id;
        self.nest.name(id, self.function.values[value.index()].name.as_ref());
    }

    fn get(&self, value: Value) -> Id {
        self.values[value.index()]
    }

    fn access(&mut self, access: &ir::Access) -> Access {
        self.accesses += 1;
        Access {
            memory: self.memories.partition_point(|&other| other < access.memory),
            port: access.site,
            serial: self.accesses,
            part: access.part,
        }
    }

    /// Converts a block that runs under `predicate`, and returns its branches out.
    fn block(&mut self, block: BlockId, arguments: &[Id], predicate: Id) -> Vec<Branch> {
        let block = &self.function.blocks[block.index()];
        block
            .params
            .iter()
            .zip(arguments)
            .for_each(|(&param, &argument)| self.define(param, argument));
        for instruction in &block.instructions {
            self.nest.span = instruction.span;
            self.action(&instruction.action, predicate);
        }
        let always = self.nest.flag(true);
        let branch = |condition: Id, target: Target, values: &[Value]| Branch {
            condition,
            target,
            arguments: values.iter().map(|&value| self.get(value)).collect(),
        };
        let along =
            |condition: Id, edge: &Edge| branch(condition, Some(edge.target), &edge.arguments);
        match &block.exit {
            Exit::Jump(edge) => vec![along(always, edge)],
            Exit::Branch { condition, taken, otherwise } => {
                vec![along(self.get(*condition), taken), along(always, otherwise)]
            }
            Exit::Return(values) => vec![branch(always, None, values)],
        }
    }

    fn action(&mut self, action: &Action, predicate: Id) {
        let (result, id) = match action {
            Action::Constant { result, value } => (result, self.nest.bits(value.clone())),
            Action::Apply { result, operator, operands } => {
                let needed =
                    (operator.may_iterate() && !self.nest.is_ones(predicate)).then_some(predicate);
                let operands: SmallVec<[Id; 3]> = operands.iter().map(|&v| self.get(v)).collect();
                (
                    result,
                    self.nest.apply_if(needed, *operator, &operands, self.function.width(*result)),
                )
            }
            Action::Await { result, input } => {
                let width = self.function.width(*result);
                (result, self.nest.push(Kind::Await { input: *input, predicate }, width))
            }
            Action::Get { result, variable } => (result, self.variables[variable.index()]),
            Action::Set { variable, value } => {
                return self
                    .nest
                    .set_next(self.variables[variable.index()], self.values[value.index()]);
            }
            Action::Load { result, access } => {
                let address = self.get(access.address);
                let kind = Kind::Load { access: self.access(access), predicate, address };
                (result, self.nest.push(kind, self.function.width(*result)))
            }
            Action::Store { access, value } => {
                let (address, data) = (self.get(access.address), self.get(*value));
                let kind = Kind::Store { access: self.access(access), predicate, address, data };
                self.nest.push(kind, 0);
                return;
            }
            Action::Read { result, stream } => {
                let width = self.function.width(*result);
                (result, self.nest.push(Kind::Read { stream: *stream, predicate }, width))
            }
            Action::Write { stream, value } => {
                let data = self.get(*value);
                self.nest.push(Kind::Write { stream: *stream, predicate, data }, 0);
                return;
            }
            Action::Assert { .. } => return,
            Action::Directive { directive, memory } => {
                let memory = memory.map(|own| self.memories.partition_point(|&other| other < own));
                return wishes::state(&mut self.nest, directive, memory);
            }
            Action::Call { .. } => unreachable!("a prepared kernel makes no calls"),
        };
        self.define(*result, id);
    }
}
