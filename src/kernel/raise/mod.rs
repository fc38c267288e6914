//! Recovers a kernel from a graph that is control flow in dataflow form, such as CIRCT's
//! `lower-cf-to-handshake` leaves.
//!
//! The graph is run on symbolic tokens, one call at a time, and the kernel is the record of that
//! run. So the kernel is one order in which the graph itself may fire, and keeps every order among
//! memory accesses that the graph enforces. It stands for the graph if also:
//!
//! - every path through a call leaves the graph as the call found it, so that no token is lost;
//! - a call that lacks an input shows the same outputs and stores, in the graph as in the kernel.

mod bypass;
mod deferral;
mod invariants;
mod marking;
mod network;
mod normalize;
mod record;
mod terms;
mod trace;
mod waits;

use self::bypass::Bypass;
use self::invariants::Invariants;
use self::network::Network;
use self::normalize::{has_kernel_ports, normalize, restore_ports};
use self::trace::Trace;
use self::waits::{START, Starved};
use super::ir::{self, Builder, Flow, Module};
use super::lower::lower;
use super::passes::prepare;
use crate::base::types::Type;
use crate::graph::{Design, Function, Graph, Node, Op, ParamKind};

/// A set of the function's inputs, one bit for each.
type Inputs = u128;

/// What it took to give a function a kernel's shape.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    AsWritten,
    Inlined,
    /// Its start was added, and is always there.
    Adapted,
}

pub enum Raised {
    /// Prepared.
    Kernel(Module),
    /// A kernel that does not take all its inputs together has no printed form, so it is lowered.
    Lowered(Graph),
}

/// The kernel with the top function's behaviour, if there is one to be found. Without a loop only
/// a function with a kernel's ports and no instances is worth it.
pub fn raise(design: &Design, top: usize, period: Option<f32>) -> Option<Raised> {
    let original = &design.functions[top];
    if has_kernel_ports(original) && original.callees().next().is_none() {
        return raise_function(original, Form::AsWritten, period);
    }
    if !design.functions.iter().filter_map(Function::graph).any(may_hold_a_loop) {
        return None;
    }
    let function = normalize(design, top)?;
    let form = if has_kernel_ports(original) { Form::Inlined } else { Form::Adapted };
    // Tokens that overtake each other in a loop that is written by hand may be meant to.
    if form == Form::Adapted && function.graph()?.nodes().any(|(_, node)| is_merge(node)) {
        return None;
    }
    let mut graph = match raise_function(&function, form, period)? {
        Raised::Kernel(module) => lower(&module, &function, period).ok()?,
        Raised::Lowered(graph) => graph,
    };
    restore_ports(&mut graph, original);
    Some(Raised::Lowered(graph))
}

fn is_merge(node: &Node) -> bool {
    matches!(node.op, Op::Merge | Op::ControlMerge) && node.inputs().len() > 1
}

fn may_hold_a_loop(graph: &Graph) -> bool {
    let holds_a_token = |op: &Op| matches!(op, Op::Buffer(buffer) if !buffer.initial.is_empty());
    graph.nodes().any(|(_, node)| is_merge(node) || holds_a_token(&node.op))
}

fn raise_function(function: &Function, form: Form, period: Option<f32>) -> Option<Raised> {
    let builder = builder(function)?;
    let network = Network::new(function.graph()?)?;
    let trace = trace::trace(&network, builder.clone(), &Invariants::default(), 0)?;
    if form != Form::AsWritten && !Flow::of(&trace.function).has_loop() {
        return None;
    }
    let candidate = Candidate { network: &network, builder, trace, form };
    let (mut kernel, bypass) = match candidate.kernel(None) {
        Some(kernel) => (kernel, None),
        None => {
            let bypass = candidate.bypass(function)?;
            (candidate.kernel(Some(bypass.inside))?, Some(bypass))
        }
    };
    kernel.sort_blocks();
    kernel.fixed_ports = network.fixed_ports;
    let module =
        prepare(&Module { functions: vec![kernel], memories: network.memories }, 0).ok()?;
    if bypass.is_none() && module.functions[0].deferred.is_empty() {
        return Some(Raised::Kernel(module));
    }
    let mut graph = lower(&module, function, period).ok()?;
    bypass.inspect(|bypass| bypass.wrap(&mut graph));
    Some(Raised::Lowered(graph))
}

/// An empty kernel with the ports of a function that has a kernel's.
fn builder(function: &Function) -> Option<Builder> {
    let (params, outputs) = (function.params.split_last()?.1, function.outputs.split_last()?.1);
    let params: Vec<ParamKind> = params.iter().map(|param| param.kind.clone()).collect();
    let results = outputs.iter().map(|output| output.ty.width()).collect();
    (params.iter().filter_map(ParamKind::channel).count() < Inputs::BITS as usize)
        .then(|| Builder::new(function.name.clone(), function.span, params, results))
}

/// A network that runs as a kernel does when its calls have all their inputs.
struct Candidate<'n> {
    network: &'n Network<'n>,
    builder: Builder,
    trace: Trace,
    form: Form,
}

impl Candidate<'_> {
    fn starved(&self, side: Option<usize>) -> impl Iterator<Item = Starved<'_>> {
        let Trace { function, record, .. } = &self.trace;
        (0..self.network.inputs.len()).map(move |input| Starved { function, record, input, side })
    }

    /// The kernel for all calls, or for those that take one side of their first branch.
    fn kernel(&self, side: Option<usize>) -> Option<ir::Function> {
        let start = self.network.inputs.len() - 1;
        let unawaited = self.starved(side).filter(|call| !call.shows_nothing_from(START));
        let unawaited: Inputs = unawaited.map(|call| 1 << call.input).sum();
        match unawaited & !(1 << start) {
            // Nothing happens in a kernel before its start.
            _ if unawaited >> start == 1 && self.form != Form::Adapted => None,
            _ if unawaited.count_ones() as usize > start => None,
            0 => Some(self.trace.function.clone()),
            deferred => deferral::defer(self.network, self.builder.clone(), deferred, side),
        }
    }

    fn bypass(&self, function: &Function) -> Option<Bypass> {
        let inputs = function.params.iter().filter_map(|param| param.kind.channel());
        let mut types = inputs.chain(function.outputs.iter().map(|output| &output.ty));
        let may_pay = types.all(|ty| ty.is_integer() || *ty == Type::None)
            && Flow::of(&self.trace.function).has_loop();
        let bypass = may_pay.then(|| Bypass::find(&self.trace))??;
        // The kernel holds up the next call for each input that it waits for.
        let is_held_up = |call: Starved| {
            !call.shows_nothing_from(START) || call.stops_the_next_call(self.network)
        };
        self.starved(Some(bypass.inside)).all(is_held_up).then_some(bypass)
    }
}
