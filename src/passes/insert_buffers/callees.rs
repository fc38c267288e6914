//! Visits a design's functions from the innermost out, with what instances need to know of them.

use crate::analysis::holds_kernel;
use crate::analysis::paths::Path;
use crate::analysis::throughput::{Passage, Throughput};
use crate::analysis::timing::{Timing, unknown_boundary};
use crate::analysis::wires::Wires;
use crate::graph::{Design, Graph, Hierarchy};
use crate::target::Target;

/// What is known of the functions that have been visited.
pub struct Callees {
    boundaries: Vec<Vec<Path>>,
    pub passages: Vec<Passage>,
    target: Target,
}

impl Callees {
    pub fn timing(&self, graph: &Graph) -> Timing {
        let timing = Timing::of(Wires::of(graph, &self.boundaries, &self.target)).ok();
        timing.expect("combinational loops are broken first, and buffers make none")
    }

    pub fn throughput(&self, graph: &Graph) -> Throughput {
        Throughput::of(graph, &self.passages)
    }
}

/// Visits each graph but those of kernels, with its position, after those that it instantiates.
pub fn bottom_up(
    design: &mut Design,
    target: &Target,
    mut visit: impl FnMut(usize, &mut Graph, &Callees),
) {
    let hierarchy = Hierarchy::of(design);
    let mut callees = Callees {
        boundaries: design.functions.iter().map(unknown_boundary).collect(),
        passages: vec![Passage::default(); design.functions.len()],
        target: *target,
    };
    for &position in &hierarchy.callees_first {
        let Some(graph) = design.functions[position].graph_mut() else { continue };
        if !holds_kernel(graph) {
            visit(position, graph, &callees);
        }
        if hierarchy.is_called[position] {
            callees.boundaries[position] = callees.timing(graph).boundary(graph);
            callees.passages[position] = callees.throughput(graph).passage(graph);
        }
    }
}
