//! What a finished design is expected to reach: its clock, its area and its loops' rates.

use slotmap::SecondaryMap;

use super::contention::{self, Site};
use super::flow::Unit;
use super::throughput::{Passage, Rate, Throughput};
use super::timing::{CriticalPath, step};
use super::{area, cost, timing};
use crate::base::diagnostic::Span;
use crate::graph::pipeline::{Bottleneck, Figures, Intervals, PathOp};
use crate::graph::{Carries, ChannelId, Compute, Design, Function, Graph, Hierarchy, NodeId, Op};
use crate::target::{Area, Target};

pub struct Estimate {
    /// The path that sets the clock period.
    pub critical: CriticalPath,
    /// Of the top function and all that it instantiates, without the words of memory arguments.
    pub area: Area,
    /// By position in the design; `None` where there is no graph.
    pub functions: Vec<Option<FunctionEstimate>>,
}

pub struct FunctionEstimate {
    /// Of one instance.
    pub area: Area,
    /// Cycles from inputs to outputs, when every loop runs once and nothing stalls.
    pub latency: u32,
    /// The stream of inputs first, then the loops, outer before inner.
    pub loops: Vec<LoopEstimate>,
    /// For each node, the position in `loops` of the loop at whose rate it fires.
    pub loop_of: SecondaryMap<NodeId, usize>,
}

pub struct LoopEstimate {
    pub span: Span,
    /// A position in `FunctionEstimate::loops`; absent for the stream of inputs.
    pub parent: Option<usize>,
    pub trips: Option<u64>,
    /// Cycles from one iteration to the next, on the slower side of every branch, when each inner
    /// loop runs once and nothing outside stalls.
    pub interval: f32,
    /// The ops on the cycle that sets `interval`, in order; empty when that is 1.
    pub recurrence: Vec<(NodeId, PathOp)>,
    /// Whether that cycle waits for a free slot rather than for a value, so that more would help.
    pub lacks_room: bool,
    /// What sets `interval`, where a scheduler has said so.
    pub bottleneck: Option<Bottleneck>,
    /// Where a scheduler has said so.
    pub intervals: Option<Intervals>,
    /// Of a loop among the graph's own nodes, the channel that carries a token for each iteration.
    pub head: Option<ChannelId>,
    /// Whether it is a cycle through initial tokens, which nothing enters or leaves.
    pub is_ring: bool,
}

impl Estimate {
    /// `design` is as `insert-buffers` leaves it.
    pub fn of(design: &Design, top: usize, target: &Target) -> Self {
        let hierarchy = Hierarchy::of(design);
        let count = design.functions.len();
        let (mut areas, mut passages) =
            (vec![Area::default(); count], vec![Passage::default(); count]);
        let mut functions: Vec<_> = (0..count).map(|_| None).collect();
        for &position in &hierarchy.callees_first {
            let function = &design.functions[position];
            let Some(graph) = function.graph() else { continue };
            let mut area = Area::default();
            graph.nodes().for_each(|(_, node)| area += area::of_node(graph, node, &areas, target));
            let throughput = Throughput::of(graph, &passages);
            if hierarchy.is_called[position] {
                passages[position] = throughput.passage(graph);
            }
            areas[position] = area;
            functions[position] =
                Some(FunctionEstimate::of(function, graph, &throughput, area, target));
        }
        Self { critical: timing::critical_path(design, target), area: areas[top], functions }
    }
}

impl FunctionEstimate {
    fn of(
        function: &Function,
        graph: &Graph,
        throughput: &Throughput,
        area: Area,
        target: &Target,
    ) -> Self {
        let Throughput { flow, loops, regions, .. } = throughput;
        let describe = |span, parent, rate: &Rate| {
            let nodes = rate.cycle.iter().map(|&unit| flow.units[unit]);
            let recurrence = nodes.flat_map(|node| steps_on_cycle(graph, node, target)).collect();
            let Rate { interval, lacks_room, .. } = *rate;
            LoopEstimate {
                span,
                parent,
                trips: None,
                interval,
                recurrence,
                lacks_room,
                bottleneck: None,
                intervals: None,
                head: None,
                is_ring: false,
            }
        };
        let rates = throughput.rates();
        let mut region_loop = vec![0; rates.len()];
        let mut found = Vec::new();
        // The position in the result of each loop, or of the nearest one around it that is shown.
        let mut shown_as: Vec<usize> = Vec::new();
        for (own, rate) in loops.all.iter().zip(throughput.loop_rates(&rates)) {
            let parent = own.parent.map_or(0, |parent| shown_as[parent]);
            let is_shown = own.back.iter().any(|link| regions.is_single_rate[link.index()])
                && (own.is_regular || rate.interval > 1.0);
            shown_as.push(if is_shown { found.len() + 1 } else { parent });
            if is_shown {
                let node = &graph[own.head];
                let (head, is_ring) =
                    (node.outputs().first().copied(), matches!(node.op, Op::Buffer(_)));
                found.push(LoopEstimate {
                    head,
                    is_ring,
                    ..describe(node.span, Some(parent), &rate)
                });
                if !is_ring {
                    region_loop[regions.of_unit(flow.unit(own.head))] = found.len();
                }
            }
        }
        let outermost =
            rates.iter().zip(&region_loop).filter(|(_, id)| **id == 0).map(|(rate, _)| rate);
        let idle = Rate { interval: 1.0, cycle: Vec::new(), lacks_room: false };
        let slowest = outermost.max_by(|a, b| a.interval.total_cmp(&b.interval)).unwrap_or(&idle);
        let head = calls(function, graph);
        found.insert(0, LoopEstimate { head, ..describe(function.span, None, slowest) });
        let position = |unit: Unit| {
            let on_cycle = loops.innermost[unit.index()].map_or(0, |id| shown_as[id as usize]);
            on_cycle.max(region_loop[regions.of_unit(unit)])
        };
        let loop_of = graph.nodes().map(|(id, _)| (id, position(flow.unit(id)))).collect();
        let (mut latency, mut kernel_offsets) = (throughput.latency(), SecondaryMap::new());
        for (id, node) in graph.nodes() {
            if let Op::Pipeline(pipeline) = &node.op
                && super::is_kernel(&node.op)
            {
                kernel_offsets.insert(id, found.len() - 1);
                add_kernel_loops(&mut found, id, &pipeline.figures);
                latency = latency.max(pipeline.figures.latency as f32);
            }
        }
        let number = |site| match site {
            Site::Unit(unit) => position(unit),
            Site::Kernel(_, 0) => 0,
            Site::Kernel(id, own) => kernel_offsets[id] + own,
        };
        for (level, memory, cycles) in contention::cycles(function, graph, flow, number) {
            if cycles > found[level].interval {
                let own = &mut found[level];
                (own.interval, own.recurrence, own.lacks_room) = (cycles, Vec::new(), false);
                own.bottleneck = Some(Bottleneck::Ports(memory.clone()));
            }
        }
        Self { area, latency: latency.round() as u32, loops: found, loop_of }
    }
}

/// A channel with one token in each call: an argument, from its port or from the control registers.
fn calls(function: &Function, graph: &Graph) -> Option<ChannelId> {
    let stays_inside =
        |id: &ChannelId| !matches!(graph[graph.consumer(*id).node].op, Op::Output(_));
    graph.nodes().find_map(|(_, node)| match &node.op {
        Op::Input(at) if function.params[*at].carries == Carries::Calls => Some(node.outputs()[0]),
        Op::Pipeline(unit) if unit.faces_bus && unit.stands_for.is_none() => {
            node.outputs().iter().copied().find(stays_inside)
        }
        _ => None,
    })
}

/// A pipeline stands for the ops on its own slowest recurrence, where it has one.
fn steps_on_cycle(graph: &Graph, id: NodeId, target: &Target) -> Vec<(NodeId, PathOp)> {
    let node = &graph[id];
    let (inner, delay) = match &node.op {
        Op::Fork | Op::Branch => return Vec::new(),
        Op::Pipeline(pipeline) => {
            let Figures { loops, critical_path, .. } = &pipeline.figures;
            let calls = loops.first().filter(|calls| !calls.recurrence.is_empty());
            (calls.map_or(&critical_path[..], |calls| &calls.recurrence), 0.0)
        }
        Op::Compute(Compute::Arith(operator)) => {
            (&[][..], target.longest_delay(&cost::of_operator(graph, node, *operator)))
        }
        _ => (&[][..], 0.0),
    };
    match inner {
        [] => vec![(id, step(graph, id, delay))],
        steps => steps.iter().map(|step| (id, step.clone())).collect(),
    }
}

/// The kernel's stream of calls is the function's stream of inputs.
fn add_kernel_loops(loops: &mut Vec<LoopEstimate>, node: NodeId, figures: &Figures) {
    let offset = loops.len() - 1;
    if let Some(calls) =
        figures.loops.first().filter(|calls| calls.interval as f32 >= loops[0].interval)
    {
        loops[0].bottleneck.clone_from(&calls.bottleneck);
    }
    // Of several tasks, the slowest sets the pace.
    let calls = figures.loops.first().and_then(|calls| calls.intervals.clone());
    let both = calls.into_iter().chain(loops[0].intervals.take());
    loops[0].intervals = both.reduce(|own, other| Intervals {
        shortest: own.shortest.max(other.shortest),
        longest: own.longest.zip(other.longest).map(|(a, b)| a.max(b)),
        ..own
    });
    for own in figures.loops.iter().skip(1) {
        loops.push(LoopEstimate {
            span: own.span,
            parent: own.parent.map(|parent| if parent == 0 { 0 } else { parent + offset }),
            trips: own.trips,
            interval: own.interval as f32,
            recurrence: own.recurrence.iter().map(|step| (node, step.clone())).collect(),
            lacks_room: false,
            bottleneck: own.bottleneck.clone(),
            intervals: own.intervals.clone(),
            head: None,
            is_ring: false,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diagnostic::Source;

    /// The interval, the ops that limit it, and whether room is lacking, for each loop.
    fn loops(body: &str) -> Vec<(f32, String, bool)> {
        let text = format!("handshake.func @top(%a: i32, ...) -> (i32) {{ {body} }}");
        let design = crate::frontend::read(&Source::new("test.mlir", text), Default::default())
            .unwrap()
            .0
            .design;
        let function = Estimate::of(&design, 0, &Target::default()).functions.remove(0).unwrap();
        let describe = |found: &LoopEstimate| {
            let mut ops: Vec<_> = found.recurrence.iter().map(|(_, step)| step.op).collect();
            ops.sort_unstable();
            ops.dedup();
            (found.interval, ops.join(" "), found.lacks_room)
        };
        function.loops.iter().map(describe).collect()
    }

    #[test]
    fn names_the_recurrence_that_limits_a_loop() {
        let found = loops(
            "%p = arith.muli %a, %slow : i32
             %f:2 = fork [2] %p : i32
             %last = buffer [1] seq %f#0 {initValues = [1]} : i32
             %slow = buffer [2] seq %last : i32
             return %f#1 : i32",
        );
        assert_eq!(found[1], (3.0, "buffer muli".into(), false));
    }

    #[test]
    fn tells_a_short_fifo_from_a_long_enough_one() {
        let with = |slots: u32| {
            loops(&format!(
                "%f:2 = fork [2] %a : i32
                 %late = buffer [5] seq %f#0 : i32
                 %waiting = buffer [{slots}] fifo %f#1 : i32
                 %s = arith.addi %late, %waiting : i32
                 return %s : i32"
            ))
        };
        assert_eq!(with(6), [(1.0, String::new(), false)]);
        assert_eq!(with(2), [(7.0 / 3.0, "addi buffer".into(), true)]);
    }
}
