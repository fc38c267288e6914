//! Simplifies each graph, without its forks, until no rule applies.
//!
//! A rule must keep three things. *Values*: every remaining channel carries the same stream.
//! *Waits*: an operand is dropped only if `analysis::rates` proves that the others cover it, and
//! otherwise stays as an operand of a `sync` or a `join`. *Room*: no rule removes a slot, or makes
//! an op wait for a token that did not hold it up before.
//!
//! ```text
//! %p = pack %a, %b         =>   %s = arith.addi %a, %b
//! %x, %y = unpack %p
//! %s = arith.addi %x, %y
//! ```
//!
//! In the equations beside the rules, `x after w` is the result for `x` of `sync x, w`. A *steady*
//! channel is always valid with one value, and a *trigger* is the operand of a constant.

mod aggregates;
mod algebra;
mod arms;
mod constants;
mod duplicates;
mod editor;
mod homomorphism;
mod inspect;
mod invariants;
mod liveness;
mod order;
mod routing;
mod unread;
mod waits;

use editor::Editor;

use super::Context;
use super::dematerialize::dematerialize;
use crate::base::diagnostic::Diagnostic;
use crate::graph::{Compute, Design, Function, Graph, NodeId, Op};

/// Real graphs settle in a few rounds, and with a few visits to a node in each. These bounds are
/// for rings that hold no token, around which the rules might never end.
const MOST_ROUNDS: usize = 32;
const MOST_VISITS_TO_A_NODE: usize = 64;

/// The rules that look at one node, then those that need the whole graph to see through loops.
/// Each takes the live nodes, producers first.
const PHASES: [fn(&mut Editor, &[NodeId]); 3] =
    [visit_all, constants::propagate, unread::narrow_carriers];

/// The name of the rule that changed the graph, if one did.
type Fired = Option<&'static str>;
type Rule = fn(&mut Editor, NodeId) -> Fired;

pub fn run(design: &mut Design, context: &mut Context) -> Result<(), Diagnostic> {
    for graph in design.functions.iter_mut().filter_map(Function::graph_mut) {
        dematerialize(graph);
        canonicalize(graph, context);
    }
    Ok(())
}

fn canonicalize(graph: &mut Graph, context: &mut Context) {
    let mut editor = Editor::new(graph, &mut context.rule_counts);
    let mut order = liveness::sweep(&mut editor);
    let (mut quiet_phases, mut has_changed) = (0, false);
    for phase in PHASES.iter().cycle().take(MOST_ROUNDS * PHASES.len()) {
        phase(&mut editor, &order);
        settle(&mut editor);
        quiet_phases += 1;
        if editor.has_changed() {
            order = liveness::sweep(&mut editor);
            (quiet_phases, has_changed) = (0, true);
        } else if quiet_phases == PHASES.len() {
            break;
        }
    }
    if has_changed {
        *graph = order::in_source_order(graph, order);
    }
}

/// An edit can help a rule far away to its proof, so every node is visited again in each round.
fn visit_all(editor: &mut Editor, order: &[NodeId]) {
    editor.rates = Default::default();
    order.iter().for_each(|&node| editor.revisit(node));
}

/// Applies rules to the nodes that wait for a visit.
fn settle(editor: &mut Editor) {
    let mut duplicates = duplicates::Seen::default();
    let visits = MOST_VISITS_TO_A_NODE * editor.graph.nodes().len();
    for _ in 0..visits {
        let Some(node) = editor.next_node() else { break };
        let fired = rules_for(&editor.graph[node].op)
            .iter()
            .find_map(|rule| rule(editor, node))
            .or_else(|| duplicates.merge(editor, node));
        if let Some(rule) = fired {
            editor.record(rule);
            editor.revisit(node);
        }
    }
}

/// The first rule that applies is taken.
fn rules_for(op: &Op) -> &'static [Rule] {
    use waits::{drop_triggers, never_fires, only_awaited};
    match op {
        Op::Compute(Compute::Arith(_)) => &[
            never_fires,
            only_awaited,
            constants::fold,
            algebra::simplify,
            drop_triggers,
            waits::skip_sync,
            homomorphism::simplify,
            invariants::hoist,
        ],
        Op::Compute(Compute::Constant(_)) => &[never_fires, waits::simplify_trigger],
        Op::Compute(Compute::Join) => &[never_fires, waits::simplify_join],
        Op::Compute(Compute::Pack | Compute::StructCreate) => {
            &[never_fires, only_awaited, aggregates::pack, drop_triggers, waits::skip_sync]
        }
        Op::Compute(Compute::StructExtract(_)) => &[never_fires, only_awaited, aggregates::extract],
        Op::Compute(Compute::StructInject(_)) => &[never_fires, only_awaited, aggregates::inject],
        Op::Unpack | Op::StructExplode => &[never_fires, aggregates::unpack],
        Op::Sync => &[never_fires, constants::pass_through, waits::simplify_sync],
        Op::Branch | Op::LazyFork => &[routing::wire],
        Op::Merge | Op::ControlMerge => {
            &[routing::merge, arms::merge_to_mux, homomorphism::simplify]
        }
        Op::Mux => &[routing::mux, arms::mux_to_select, homomorphism::simplify, invariants::bypass],
        Op::CondBranch => &[never_fires, routing::branch, constants::pass_through, drop_triggers],
        Op::Buffer(_) => &[routing::buffer, constants::pass_through],
        Op::Load | Op::Store => &[drop_triggers],
        Op::Input(_)
        | Op::Output(_)
        | Op::Fork
        | Op::Source
        | Op::Never
        | Op::Sink
        | Op::Memory(_)
        | Op::ExtMemory { .. }
        | Op::Instance { .. }
        | Op::Pipeline(_) => &[],
    }
}
