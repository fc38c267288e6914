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
mod record;
mod terms;
mod trace;
mod waits;
mod wires;

use self::bypass::Bypass;
use self::invariants::Invariants;
use self::network::Network;
use self::trace::Trace;
use self::waits::{START, Starved};
use super::ir::{self, Builder, Flow, Module, channel_width};
use super::lower::lower;
use super::passes::prepare;
use crate::base::types::Type;
use crate::graph::{Function, Graph, ParamKind};

/// A set of the function's inputs, one bit for each.
type Inputs = u128;

pub enum Raised {
    /// Prepared.
    Kernel(Module),
    /// A kernel that does not take all its inputs together has no printed form, so it is lowered.
    Lowered(Graph),
}

/// The kernel with the function's behaviour, if there is one to be found. Straight-line arithmetic
/// is left alone: it gains nothing from being a kernel.
pub fn raise(function: &Function, period: Option<f32>) -> Option<Raised> {
    let builder = builder(function)?;
    let network = Network::new(function.graph()?)?;
    let trace = trace::trace(&network, builder.clone(), &Invariants::default(), 0)?;
    let candidate = Candidate { network: &network, builder, trace };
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

/// An empty kernel with the function's ports, if a kernel can have them.
fn builder(function: &Function) -> Option<Builder> {
    let (start, params) = function.params.split_last()?;
    let (finish, outputs) = function.outputs.split_last()?;
    let params: Vec<ParamKind> = params.iter().map(|param| param.kind.clone()).collect();
    let results: Vec<u32> = outputs.iter().map(|output| output.ty.width()).collect();
    let widths = params.iter().filter_map(channel_width);
    let fits = start.kind == ParamKind::Channel(Type::None)
        && finish.ty == Type::None
        && widths.clone().count() < Inputs::BITS as usize
        && widths.chain(results.iter().copied()).all(|width| width > 0);
    fits.then(|| Builder::new(function.name.clone(), function.span, params, results))
}

/// A network that runs as a kernel does when its calls have all their inputs.
struct Candidate<'n> {
    network: &'n Network<'n>,
    builder: Builder,
    trace: Trace,
}

impl Candidate<'_> {
    fn starved(&self, side: Option<usize>) -> impl Iterator<Item = Starved<'_>> {
        let Trace { function, record, .. } = &self.trace;
        (0..self.network.inputs.len()).map(move |input| Starved { function, record, input, side })
    }

    /// The kernel for all calls, or for those that take one side of their first branch.
    fn kernel(&self, side: Option<usize>) -> Option<ir::Function> {
        let unawaited = self.starved(side).filter(|call| !call.shows_nothing_from(START));
        match unawaited.map(|call| 1 << call.input).sum::<Inputs>() {
            0 => Some(self.trace.function.clone()),
            // Nothing happens in a kernel before its start.
            deferred if deferred >> (self.network.inputs.len() - 1) == 1 => None,
            deferred => deferral::defer(self.network, self.builder.clone(), deferred, side),
        }
    }

    fn bypass(&self, function: &Function) -> Option<Bypass> {
        let inputs = function.params.iter().filter_map(|param| match &param.kind {
            ParamKind::Channel(ty) => Some(ty),
            ParamKind::Memory(_) => None,
        });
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
