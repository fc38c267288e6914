//! Traces a function with a kernel's shape, and settles how the kernel takes each input.

use super::bypass::Bypass;
use super::invariants::Invariants;
use super::network::Network;
use super::trace::{Trace, trace};
use super::waits::{START, Starved};
use super::{Form, Inputs, deferral};
use crate::base::types::Type;
use crate::graph::{Function, ParamKind};
use crate::kernel::ir::{self, Builder, Flow, Module};
use crate::kernel::passes::prepare;

/// The prepared kernel, and the bypass for calls that the kernel would hold up, if there are any.
pub fn kernel_of(function: &Function, form: Form) -> Option<(Module, Option<Bypass>)> {
    let builder = builder(function)?;
    let network = Network::new(function.graph()?)?;
    let trace = trace(&network, builder.clone(), &Invariants::default(), 0)?;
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
        Module { functions: vec![kernel], memories: network.memories, ..Module::default() };
    Some((prepare(&module, 0).ok()?, bypass))
}

/// An empty kernel with the ports of a function that has a kernel's.
pub fn builder(function: &Function) -> Option<Builder> {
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
        let all = Inputs::MAX >> (Inputs::BITS - self.network.inputs.len() as u32);
        let start: Inputs = 1 << (self.network.inputs.len() - 1);
        let unawaited = self.starved(side).filter(|call| !call.shows_nothing_from(START));
        let unawaited: Inputs = unawaited.map(|call| 1 << call.input).sum();
        match unawaited & !start {
            // Nothing happens in a kernel before its start.
            _ if unawaited & start != 0 && self.form != Form::Adapted => None,
            // If the start always has a token, some other input must decide when a call begins.
            _ if unawaited == all => None,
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
