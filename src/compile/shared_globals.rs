//! Refuses a `memref.global` through which two instances of kernels would pass data.
//!
//! Each instance is a module with memories of its own, and nothing orders its accesses against
//! another's. A global needs no sharing if nobody writes it, if one instance uses it, or if it is
//! scratch space to all.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scratch::{self, is_scratch};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::frontend::Program;
use crate::graph::{Body, Design, Hierarchy};
use crate::kernel::ir::{Action, MemoryRef, Module};
use crate::passes::Context;

/// The place of one load and of one store.
#[derive(Clone, Copy, Default)]
struct Effects {
    load: Option<Span>,
    store: Option<Span>,
}

impl Effects {
    fn add(&mut self, other: Self) {
        *self = Self { load: self.load.or(other.load), store: self.store.or(other.store) };
    }
}

pub fn check(program: &Program, context: &mut Context) -> Result<(), Diagnostic> {
    let (Program { design, kernels, .. }, top) = (program, context.top);
    if std::mem::replace(&mut context.has_checked_globals, true) {
        return Ok(());
    }
    if kernels.globals.is_empty() || matches!(design.functions[top].body, Body::Kernel) {
        return Ok(());
    }
    let effects = effects_by_function(kernels)?;
    let positions: FxHashMap<_, _> = kernels.functions.iter().map(|k| &k.name).zip(0..).collect();
    // For each global: how many instances use it, a store, and each kernel with a load.
    let mut users = BTreeMap::<usize, (usize, Option<Span>, Vec<(usize, Span)>)>::new();
    for (function, instances) in design.functions.iter().zip(instance_counts(design, top)) {
        if instances > 0 && matches!(function.body, Body::Kernel) {
            let kernel = positions[&function.name];
            for (global, used) in globals_of(kernels, &effects, kernel) {
                let (count, store, loads) = users.entry(global).or_default();
                *count = count.saturating_add(instances);
                *store = store.or(used.store);
                loads.extend(used.load.map(|load| (kernel, load)));
            }
        }
    }
    let mut steps = scratch::STEPS;
    for (global, users) in users {
        let (2.., Some(store), loads) = users else { continue };
        let is_exposed = |&(kernel, _): &_| !is_scratch(kernels, kernel, global, &mut steps);
        let Some((_, load)) = loads.into_iter().find(is_exposed) else { continue };
        let (name, span) = (excerpt(&kernels.memories[global].name), kernels.memories[global].span);
        if kernels.possible_allocations.contains(&global) {
            let message = format!(
                "each instance gets its own copy of `@{name}`, which looks like an allocation that `opt` printed"
            );
            let help = "if that is right, give the global the attribute `shakedown.per_instance`; \
                        to share it, call the kernels from one `func.func` with `func.call`";
            context.warnings.push(Diagnostic::warning(span, message).with_help(help));
            continue;
        }
        let message = format!(
            "`@{name}` is written, and several instances of kernels use it, but instances cannot share a memory"
        );
        let help = "to share it, call these kernels from one `func.func` with `func.call`, or \
                    pass its values as results and arguments; for a copy in each instance, use \
                    `memref.alloc`, or give the global the attribute `shakedown.per_instance`";
        let error = Diagnostic::error(span, message).with_label(store, "written here");
        return Err(error.with_label(load, "read here").with_help(help));
    }
    Ok(())
}

/// How many copies of each function the circuit of `top` holds.
fn instance_counts(design: &Design, top: usize) -> Vec<usize> {
    let mut counts = vec![0usize; design.functions.len()];
    counts[top] = 1;
    for caller in Hierarchy::below(design, [top]).callees_first.into_iter().rev() {
        for callee in design.functions[caller].callees() {
            counts[callee] = counts[callee].saturating_add(counts[caller]);
        }
    }
    counts
}

/// What each function does to the memories that it names, itself or by passing them to a call.
fn effects_by_function(module: &Module) -> Result<Vec<BTreeMap<MemoryRef, Effects>>, Diagnostic> {
    let mut all = vec![BTreeMap::<MemoryRef, Effects>::new(); module.functions.len()];
    for function in module.callees_first()? {
        let mut own = BTreeMap::<MemoryRef, Effects>::new();
        let mut add = |memory, effects| own.entry(memory).or_default().add(effects);
        for instruction in module.functions[function].instructions() {
            let here = Some(instruction.span);
            match &instruction.action {
                Action::Load { access, .. } => {
                    add(access.memory, Effects { load: here, store: None })
                }
                Action::Store { access, .. } => {
                    add(access.memory, Effects { load: None, store: here })
                }
                Action::Call { callee, memories, .. } => {
                    for (param, memory) in (0..).zip(module.functions[*callee].bind(memories)) {
                        if let Some((memory, effects)) =
                            memory.zip(all[*callee].get(&MemoryRef::Param(param)))
                        {
                            add(*memory, *effects);
                        }
                    }
                }
                _ => {}
            }
        }
        all[function] = own;
    }
    Ok(all)
}

/// What a call of `kernel` does to each global that it reaches.
fn globals_of(
    module: &Module,
    effects: &[BTreeMap<MemoryRef, Effects>],
    kernel: usize,
) -> BTreeMap<usize, Effects> {
    let mut globals = BTreeMap::<usize, Effects>::new();
    let (mut pending, mut seen) = (vec![kernel], FxHashSet::default());
    while let Some(function) = pending.pop() {
        for (memory, effects) in &effects[function] {
            if let MemoryRef::Local(local) = memory
                && module.globals.contains(local)
            {
                globals.entry(*local).or_default().add(*effects);
            }
        }
        let callees = module.functions[function].calls().map(|(callee, _)| callee);
        pending.extend(callees.filter(|&callee| seen.insert(callee)));
    }
    globals
}
