//! The tree that the page folds: functions, loops, and the stretches of stages that inlined calls became.

use std::collections::BTreeMap;

use serde::Serialize;

use super::diagram::{Diagram, Node};
use super::loops::Loop;
use super::names::Names;
use crate::base::diagnostic::{Source, excerpt};
use crate::base::source::Line;

/// A call without loops and with fewer stages is not worth a frame.
const FEWEST_STAGES: usize = 3;

#[derive(Serialize)]
pub struct Outline {
    /// The report's loops in their order, and then the calls.
    pub groups: Vec<Group>,
    /// For each node of the diagram, the position of its innermost group.
    pub group_of: Vec<usize>,
    definitions: Vec<Definition>,
    is_c: bool,
}

#[derive(Serialize)]
pub struct Group {
    pub parent: Option<usize>,
    /// The function of the source that it comes from.
    function: Option<String>,
    /// Those of a run in which it was at work.
    pub cycles: Option<u64>,
    /// Where it begins among the nodes.
    first_node: usize,
}

#[derive(Serialize)]
struct Definition {
    name: String,
    #[serde(flatten)]
    line: Line,
}

/// What a loop holds: a node of the diagram, or another loop.
#[derive(Clone, Copy)]
enum Member {
    Stage(usize),
    Loop(usize),
}

impl Outline {
    pub fn of(diagram: &Diagram, loops: &[Loop], names: &Names, source: &Source) -> Self {
        let of_loop = |found: &Loop| Group {
            parent: found.parent,
            function: found.source_function.clone(),
            cycles: None,
            first_node: usize::MAX,
        };
        let definitions = names.definitions.iter();
        let mut outline = Self {
            groups: loops.iter().map(of_loop).collect(),
            group_of: diagram.nodes.iter().map(|node| node.level).collect(),
            definitions: definitions
                .map(|own| Definition { name: excerpt(&own.name), line: source.line(own.span) })
                .collect(),
            is_c: source.translation().is_some(),
        };
        // Each loop's members in the order of their stages, with the functions that they come from.
        let mut members = vec![Vec::new(); loops.len()];
        for (at, node) in diagram.nodes.iter().enumerate().filter(|(_, node)| node.stage.is_some())
        {
            // A head is at work for its whole loop, whatever ops it has.
            let function =
                main_function(node, names).filter(|_| !diagram.first_stages.contains_key(&at));
            members[node.level].push((Member::Stage(at), function));
            let mut level = node.level;
            while outline.groups[level].first_node > at {
                outline.groups[level].first_node = at;
                let Some(parent) = loops[level].parent else { break };
                members[parent].push((Member::Loop(level), loops[level].definition));
                level = parent;
            }
        }
        for (level, members) in members.iter().enumerate() {
            outline.add_calls(level, loops[level].definition, members, names);
        }
        outline
    }

    /// A call is a run of members from one function other than the loop's `own`.
    fn add_calls(
        &mut self,
        level: usize,
        own: Option<usize>,
        members: &[(Member, Option<usize>)],
        names: &Names,
    ) {
        // A stage without ops belongs to what came before it.
        let continued = |last: &mut Option<usize>,
                         &(member, function): &(Member, Option<usize>)| {
            *last = function.or(*last);
            Some((member, *last))
        };
        let members: Vec<_> = members.iter().scan(own, continued).collect();
        for run in members.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1 != own) {
            let has_loop = run.iter().any(|(member, _)| matches!(member, Member::Loop(_)));
            if !has_loop && run.len() < FEWEST_STAGES {
                continue;
            }
            let (call, function) = (self.groups.len(), names.function_name(run[0].1));
            let first_node = match run[0].0 {
                Member::Stage(node) => node,
                Member::Loop(inner) => self.groups[inner].first_node,
            };
            self.groups.push(Group { parent: Some(level), function, cycles: None, first_node });
            for &(member, _) in run {
                match member {
                    Member::Stage(node) => self.group_of[node] = call,
                    Member::Loop(inner) => self.groups[inner].parent = Some(call),
                }
            }
        }
    }
}

/// The function that most of a stage's ops come from.
fn main_function(node: &Node, names: &Names) -> Option<usize> {
    let mut counts = BTreeMap::<usize, usize>::new();
    let ops = node.stage.iter().flat_map(|stage| &stage.signals.ops);
    ops.filter_map(|op| names.function_at(op.span))
        .for_each(|at| *counts.entry(at).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, ops)| ops).map(|(function, _)| function)
}
