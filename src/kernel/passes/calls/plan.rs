//! Chooses the functions that are built once for all their callers.

use std::collections::BTreeMap;

use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::{KERNEL_OPERATIONS, LOOP_BLOCKS};
use crate::kernel::ir::{Action, Flow, Function, Inlining, MemoryRef, Module, Piece, Region};

/// How many light instructions count as one operation. Constants and the reads and writes of
/// variables are light.
const WEIGHT: usize = 4;
/// A function with fewer operators and accesses is hardly larger than the registers and selects
/// that would lead to it and back.
const FEWEST_OPERATIONS: usize = 80;
/// So many accesses to one memory keep a function as busy as a loop does.
const MANY_ACCESSES: usize = 16;

/// A function with the memories that its parameters stand for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub function: usize,
    pub memories: Vec<MemoryRef>,
}

pub struct Plan {
    pub top: Instance,
    pub shared: Vec<Instance>,
}

/// The size and the shape of a function, with all that it calls.
#[derive(Clone, Copy, Default)]
struct Summary {
    operations: usize,
    has_loop: bool,
    /// Whether it takes many cycles even when it is pipelined.
    is_slow: bool,
}

/// The calls of one instance, with a call in a function that is copied counted for each copy.
#[derive(Default)]
struct Demand {
    calls: usize,
    /// Whether one is in an innermost loop, which could not overlap its iterations if it shared.
    is_pipelined: bool,
    /// Whether one is in a function with directives, which are about its loops as they stand.
    is_directed: bool,
}

impl Demand {
    const ONE: Self = Self { calls: 1, is_pipelined: false, is_directed: false };
}

/// One for each of `tops`. Refuses the first with which they are too large, taken together.
pub fn plans(module: &Module, tops: &[usize]) -> Result<Vec<Plan>, Diagnostic> {
    let order = module.callees_first()?;
    let mut ranks = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &function)| ranks[function] = rank);
    let summaries = summaries(module, &order);
    let mut planner =
        Planner { module, ranks, summaries, room: WEIGHT * KERNEL_OPERATIONS, effort: LOOP_BLOCKS };
    let plan = |&top: &usize| {
        planner.plan(top).ok_or_else(|| {
            let Function { name, span, .. } = &module.functions[top];
            let message = format!(
                "with its calls inlined, `@{}` takes the kernels past {KERNEL_OPERATIONS} operations",
                excerpt(name)
            );
            Diagnostic::error(*span, message)
        })
    };
    tops.iter().map(plan).collect()
}

fn summaries(module: &Module, callees_first: &[usize]) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); module.functions.len()];
    for &index in callees_first {
        let function = &module.functions[index];
        let mut own = Summary { has_loop: Flow::of(function).has_loop(), ..Summary::default() };
        let mut accesses = BTreeMap::<MemoryRef, usize>::new();
        for instruction in function.instructions() {
            let added = match &instruction.action {
                &Action::Call { callee, .. } => {
                    own.has_loop |= summaries[callee].has_loop;
                    own.is_slow |= summaries[callee].is_slow;
                    summaries[callee].operations
                }
                Action::Load { access, .. } | Action::Store { access, .. } => {
                    *accesses.entry(access.memory).or_default() += 1;
                    1
                }
                Action::Apply { operator, .. } => usize::from(!operator.is_wiring()),
                _ => 0,
            };
            own.operations = own.operations.saturating_add(added);
        }
        own.is_slow |= own.has_loop || accesses.values().any(|&count| count >= MANY_ACCESSES);
        summaries[index] = own;
    }
    summaries
}

struct Planner<'a> {
    module: &'a Module,
    /// By function. A caller's is above its callee's.
    ranks: Vec<usize>,
    summaries: Vec<Summary>,
    /// The light instructions that the kernels may still have.
    room: usize,
    /// The blocks that the search for innermost loops may still visit.
    effort: usize,
}

impl Planner<'_> {
    /// Nothing once the room is used up.
    fn plan(&mut self, top: usize) -> Option<Plan> {
        let params = self.module.functions[top].params.iter().enumerate();
        let memories =
            params.filter_map(|(at, param)| param.memory().and(Some(MemoryRef::Param(at))));
        let top = Instance { function: top, memories: memories.collect() };
        let first = (self.ranks[top.function], top.function, top.memories.clone());
        let mut demands = BTreeMap::from([(first, Demand { is_pipelined: true, ..Demand::ONE })]);
        let mut shared = Vec::new();
        while let Some(((_, index, memories), mut demand)) = demands.pop_last() {
            let function = &self.module.functions[index];
            let bound = function.bind(memories.iter().copied());
            if self.is_shared(index, &demand) {
                shared.push(Instance { function: index, memories });
                demand = Demand::ONE;
            }
            self.room = self.room.checked_sub(demand.calls.checked_mul(size(function))?)?;
            let pipelined = self.pipelined_blocks(index, demand.is_pipelined);
            demand.is_directed |=
                function.instructions().any(|i| matches!(i.action, Action::Directive { .. }));
            for (block, is_pipelined) in function.blocks.iter().zip(pipelined) {
                for instruction in &block.instructions {
                    let Action::Call { callee, memories, .. } = &instruction.action else {
                        continue;
                    };
                    let memories = memories.iter().map(|&memory| resolve(memory, &bound)).collect();
                    let onward =
                        demands.entry((self.ranks[*callee], *callee, memories)).or_default();
                    onward.calls += demand.calls;
                    onward.is_pipelined |= is_pipelined;
                    onward.is_directed |= demand.is_directed;
                }
            }
        }
        Some(Plan { top, shared })
    }

    fn is_shared(&self, function: usize, demand: &Demand) -> bool {
        let Summary { operations, is_slow, .. } = self.summaries[function];
        let is_wanted = match self.module.functions[function].inlining {
            Inlining::Always => false,
            Inlining::Never => true,
            Inlining::Open if demand.is_directed => false,
            Inlining::Open => operations >= FEWEST_OPERATIONS && (is_slow || !demand.is_pipelined),
        };
        // The loop that joins the calls would put the two ends of a stream into one task.
        is_wanted && demand.calls > 1 && self.module.streams.is_empty()
    }

    /// For each block, whether it ends up in an innermost loop, or in a kernel without loops.
    fn pipelined_blocks(&mut self, index: usize, is_pipelined: bool) -> Vec<bool> {
        let (function, summaries) = (&self.module.functions[index], &self.summaries);
        let mut pipelined = vec![is_pipelined && !summaries[index].has_loop; function.blocks.len()];
        let may_matter =
            |(callee, _): (usize, _)| summaries[callee].operations >= FEWEST_OPERATIONS;
        if !summaries[index].has_loop || !function.calls().any(may_matter) {
            return pipelined;
        }
        let calls_loop = |action: &Action| matches!(*action, Action::Call { callee, .. } if summaries[callee].has_loop);
        let mut pending = vec![Region::whole(function)];
        while let Some(region) = pending.pop().filter(|_| self.effort > 0) {
            self.effort = self.effort.saturating_sub(region.blocks.len());
            let mut is_innermost = true;
            for part in region.parts(function) {
                match part {
                    Piece::Block(block) => {
                        let instructions = &function.blocks[block.index()].instructions;
                        is_innermost &= !instructions.iter().any(|i| calls_loop(&i.action));
                    }
                    Piece::Loop(inner) => {
                        is_innermost = false;
                        pending.push(inner);
                    }
                }
            }
            region.blocks.iter().for_each(|block| pipelined[block.index()] = is_innermost);
        }
        pipelined
    }
}

/// The memory that a function names, where its parameters are `bound` to these.
pub fn resolve(memory: MemoryRef, bound: &[Option<MemoryRef>]) -> MemoryRef {
    match memory {
        MemoryRef::Param(param) => bound[param].expect("the parameter is a memory"),
        MemoryRef::Local(_) => memory,
    }
}

/// In light instructions, of which folding and promotion leave next to nothing.
fn size(function: &Function) -> usize {
    let is_light = |action: &Action| {
        matches!(action, Action::Constant { .. } | Action::Get { .. } | Action::Set { .. })
    };
    let all = function.values.len().max(function.instructions().count());
    let light = function.instructions().filter(|i| is_light(&i.action)).count();
    WEIGHT * (all - light + function.blocks.len()) + light + function.variables.len()
}
