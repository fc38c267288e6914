//! Finds out which directives of a scheduled kernel are met, and why the others are not.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Span, excerpt};
use crate::base::directive::{Directive, Limited, Stated, Verdict};
use crate::graph::pipeline::{Bottleneck, LoopFigures};
use crate::kernel::ir::{Action, Function, Instruction, MemoryRef, Piece, Region};
use crate::nest::{LoopId, Nest, passes};
use crate::schedule::Scheduled;
use crate::target::Target;

/// The cause of each directive that is not met, by its place.
type Failures = FxHashMap<(Span, Directive), String>;

/// The unmet `dataflow` and `stream` directives. The tasks are not optimized yet, so their memories
/// are still where if-conversion has put them.
pub fn overlap_failures(function: &Function, tasks: &[Nest], target: &Target) -> Failures {
    let regions = tasks.iter().flat_map(|task| passes::unmet_dataflow(task, target));
    let regions = regions.map(|(span, cause)| ((span, Directive::Dataflow), cause));
    let arrays = function.instructions().filter_map(|instruction| {
        let Action::Directive { directive: Directive::Fifo, memory: Some(MemoryRef::Local(local)) } =
            instruction.action
        else {
            return None;
        };
        let memory = local + function.params.iter().filter_map(|param| param.memory()).count();
        let is_left = |task: &Nest| !task.accesses()[memory].is_empty();
        let cause = "it is not written once and then read in the same order, by loops that gain \
                     from running at once";
        tasks.iter().any(is_left).then(|| ((instruction.span, Directive::Fifo), cause.into()))
    });
    regions.chain(arrays).collect()
}

/// A directive with its place.
type Placed<'a> = (Span, &'a Directive);

fn placed(instruction: &Instruction) -> Option<Placed<'_>> {
    let Action::Directive { directive, .. } = &instruction.action else { return None };
    Some((instruction.span, directive))
}

/// For each directive of a prepared kernel, once its tasks are scheduled.
pub fn verdicts(function: &Function, tasks: &[Scheduled], known: Failures) -> Vec<Verdict> {
    let failures = tasks.iter().flat_map(|task| failures(&task.nest, &task.pipeline.figures.loops));
    let failures = Failures::from_iter(failures.chain(known));
    let failure_of = |(span, directive): Placed| match *directive {
        Directive::Settled { ref failure, .. } => failure.as_deref().map(String::from),
        Directive::PipelineCalls { interval } => {
            let mut own =
                tasks.iter().filter_map(|task| task.nest[LoopId::CALLS].hints.wishes.interval);
            let is_inlined = !own.any(|wish| wish.span == Some(span));
            let cause = "its function is inlined into a loop; pipeline that loop instead";
            let missed = failures.get(&(span, Directive::Pipeline { interval })).cloned();
            missed.or(is_inlined.then(|| cause.into()))
        }
        _ => failures.get(&(span, directive.clone())).cloned(),
    };
    let (overridden, mut seen) = (overridden(function), FxHashSet::default());
    let verdict = |own: Placed| {
        let text = own.1.to_string();
        let winner = overridden.get(&own).copied().unwrap_or(own);
        let failure = match winner.1.to_string() {
            same if same == text => failure_of(winner),
            other => Some(format!("`{other}` overrides it; keep only one of them")),
        };
        Verdict { span: own.0, text, failure }
    };
    let directives = function.instructions().filter_map(placed).filter(|&own| seen.insert(own));
    let mut verdicts = Vec::from_iter(directives.map(verdict));
    verdicts.sort_by_key(|verdict| verdict.span);
    verdicts
}

/// A loop has one wish of each kind, from the last such directive that if-conversion meets in it.
/// Gives that one for each of the others.
fn overridden(function: &Function) -> FxHashMap<Placed<'_>, Placed<'_>> {
    let (mut winners, mut pending) = (FxHashMap::default(), Vec::new());
    if function.instructions().filter_map(placed).count() > 1 {
        pending.push((Region::whole(function), false));
    }
    while let Some((region, is_loop)) = pending.pop() {
        let mut directives = Vec::new();
        for part in region.parts(function) {
            match part {
                Piece::Block(block) => {
                    let instructions = &function.blocks[block.index()].instructions;
                    directives.extend(instructions.iter().filter_map(placed));
                }
                Piece::Loop(inner) => pending.push((inner, true)),
            }
        }
        let mut last = FxHashMap::default();
        for own in directives.into_iter().rev() {
            let winner = kind(own.1, is_loop).map_or(own, |kind| *last.entry(kind).or_insert(own));
            winners.extend((winner != own).then_some((own, winner)));
        }
    }
    winners
}

/// The directive without its number, so that those which set the same wish are equal. Nothing if it
/// sets none of a loop's.
fn kind(directive: &Directive, is_in_loop: bool) -> Option<Directive> {
    Some(match *directive {
        Directive::Unroll { .. } => Directive::Unroll { factor: None },
        Directive::Jam { .. } => Directive::Jam { factor: 0 },
        Directive::PipelineCalls { .. } if is_in_loop => return None,
        Directive::Pipeline { .. } | Directive::PipelineCalls { .. } => {
            Directive::Pipeline { interval: 0 }
        }
        Directive::Tripcount { .. } => Directive::Tripcount { trips: 0 },
        Directive::Allocation { operator, .. } => Directive::Allocation { operator, limit: 0 },
        Directive::Interchange | Directive::Dataflow => directive.clone(),
        Directive::Partition(_) | Directive::Fifo | Directive::Settled { .. } => return None,
    })
}

/// The cause of each wish that is left in the nest, or that its schedule misses.
fn failures(nest: &Nest, loops: &[LoopFigures]) -> Failures {
    let mut found = FxHashMap::default();
    let mut fail = |span: Option<Span>, directive: Directive, cause: String| {
        found.extend(span.map(|span| ((span, directive), cause)));
    };
    for (level, figures) in nest.loop_ids().zip(loops) {
        let wishes = nest[level].hints.wishes;
        if let Some(Stated { value: factor, span }) = wishes.unroll.filter(|u| u.value != Some(1)) {
            let cause = match factor.is_none() && figures.trips.is_none() {
                true => "the loop's trip count has no small bound; give a factor",
                false => "the unrolled loop would be too large",
            };
            fail(span, Directive::Unroll { factor }, cause.into());
        }
        if let Some(Stated { value: factor, span }) = wishes.jam {
            let cause = "it needs a counted loop, inner loops that run alike, and iterations \
                         that do not depend on each other";
            fail(span, Directive::Jam { factor }, cause.into());
        }
        if let Some(Stated { span, .. }) = wishes.interchange {
            let cause = "it needs two counted loops, one right inside the other, whose iterations \
                         do not depend on their order";
            fail(span, Directive::Interchange, cause.into());
        }
        if let Some(Stated { value: interval, span }) = wishes.interval {
            let is_flat = nest[level].children.is_empty();
            if let Some(cause) = missed_interval(figures, interval, is_flat) {
                fail(span, Directive::Pipeline { interval }, cause);
            }
        }
        for operator in [Limited::Multipliers, Limited::Dividers] {
            if let Some(Stated { value: limit, span }) = wishes.limit(operator) {
                let cause = "an operator is too wide to be shared";
                fail(span, Directive::Allocation { operator, limit }, cause.into());
            }
        }
    }
    for memory in &nest.memories {
        for partition in &memory.partitions {
            let cause = passes::why_not_partitioned(memory, partition.value);
            fail(partition.span, Directive::Partition(partition.value), cause);
        }
    }
    found
}

fn missed_interval(figures: &LoopFigures, wanted: u32, is_flat: bool) -> Option<String> {
    if !is_flat {
        return Some("a loop inside it cannot be unrolled".into());
    }
    let cause = match figures.bottleneck.as_ref().filter(|_| figures.interval > wanted)? {
        Bottleneck::Ports(memory) => format!("the ports of `{}`", excerpt(memory)),
        Bottleneck::Operator(name) => format!("a shared {name}"),
        Bottleneck::Recurrence => "a value that each iteration needs from the last".into(),
    };
    Some(format!("an iteration takes {} cycles, limited by {cause}", figures.interval))
}
