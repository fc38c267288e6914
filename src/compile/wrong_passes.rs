//! Passes that swap additions and subtractions, for the tests of how a wrong pass is found.

use crate::base::operator::Operator;
use crate::graph::{Compute, Function, Op};
use crate::nest::{self, Kind, Nest};
use crate::passes;

fn swapped(operator: Operator) -> Option<Operator> {
    let pairs = [(Operator::Add, Operator::Sub), (Operator::Sub, Operator::Add)];
    pairs.into_iter().find_map(|(from, to)| (from == operator).then_some(to))
}

pub const ON_NESTS: nest::passes::Pass = nest::passes::Pass {
    name: "swap-in-nests",
    help: "",
    rewrite: |nest, _| {
        let mut nest: Nest = nest.clone();
        for node in &mut nest.nodes {
            if let Kind::Apply { operator, .. } = &mut node.kind {
                *operator = swapped(*operator).unwrap_or(*operator);
            }
        }
        Some(nest)
    },
};

pub const ON_GRAPHS: passes::Pass = passes::Pass {
    name: "swap-in-graphs",
    help: "",
    run: |design, _| {
        for graph in design.functions.iter_mut().filter_map(Function::graph_mut) {
            for id in graph.node_ids() {
                if let Op::Compute(Compute::Arith(operator)) = graph.op_mut(id) {
                    *operator = swapped(*operator).unwrap_or(*operator);
                }
            }
        }
        Ok(())
    },
};
