//! Settles what each directive is about while its function is still whole, since inlining may put
//! it into a caller's loop.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Action, Function};
use crate::base::directive::Directive;

impl Function {
    /// Outside all loops, `pipeline` is about the calls, and other directives for loops are unmet.
    pub(super) fn place_directives(&mut self) {
        if !self.instructions().any(|i| matches!(i.action, Action::Directive { .. })) {
            return;
        }
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = self.blocks.iter().map(|_| graph.add_node(())).collect();
        for (&from, block) in nodes.iter().zip(&self.blocks) {
            block
                .exit
                .edges()
                .for_each(|to| _ = graph.add_edge(from, nodes[to.target.index()], ()));
        }
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let straight =
            components.filter(|all| all.len() == 1 && !graph.contains_edge(all[0], all[0]));
        for block in straight {
            for instruction in &mut self.blocks[block[0].index()].instructions {
                if let Action::Directive { directive, .. } = &mut instruction.action {
                    *directive = outside_loops(directive);
                }
            }
        }
    }
}

fn outside_loops(directive: &Directive) -> Directive {
    match *directive {
        Directive::Pipeline { interval } => Directive::PipelineCalls { interval },
        Directive::Unroll { .. }
        | Directive::Jam { .. }
        | Directive::Interchange
        | Directive::Tripcount { .. } => Directive::Settled {
            text: directive.to_string().into(),
            failure: Some("it stands in no loop that can repeat".into()),
        },
        Directive::PipelineCalls { .. }
        | Directive::Partition(_)
        | Directive::Allocation { .. }
        | Directive::Dataflow
        | Directive::Fifo
        | Directive::Settled { .. } => directive.clone(),
    }
}
