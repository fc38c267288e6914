//! Finds out which directives of a scheduled kernel are met, and why the others are not.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Span, excerpt};
use crate::base::directive::{Directive, Limited, Stated, Verdict};
use crate::graph::pipeline::{Bottleneck, LoopFigures};
use crate::kernel::ir::{Action, Function, MemoryRef};
use crate::nest::{LoopId, Nest, passes};
use crate::schedule::Scheduled;
use crate::target::Target;

/// The cause of each directive that is not met, by its place.
type Failures = FxHashMap<(Span, Directive), String>;

/// Of the directives that ask loops to overlap. The tasks are not optimized yet, so their memories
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

/// For each directive of a prepared kernel, once its tasks are scheduled.
pub fn verdicts(function: &Function, tasks: &[Scheduled], known: Failures) -> Vec<Verdict> {
    let failures = tasks.iter().flat_map(|task| failures(&task.nest, &task.pipeline.figures.loops));
    let (failures, mut seen) = (Failures::from_iter(failures.chain(known)), FxHashSet::default());
    let mut verdicts = Vec::new();
    for instruction in function.instructions() {
        let (Action::Directive { directive, .. }, span) = (&instruction.action, instruction.span)
        else {
            continue;
        };
        let failure = match *directive {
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
        if seen.insert((span, directive)) {
            verdicts.push(Verdict { span, text: directive.to_string(), failure });
        }
    }
    verdicts.sort_by_key(|verdict| verdict.span);
    verdicts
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
