//! What a model that has stopped shows of its outputs and its stores.

use rustc_hash::FxHashMap;

use super::waits::Waits;
use crate::base::axi::AxiChannel;
use crate::cosim::running::run::{Ending, Trace};
use crate::graph::{BusPort, Carries, Op, Wiring};
use crate::model::Model;

/// The waits in a stopped model, with the channels at which tokens leave it.
pub struct Inside {
    pub waits: Waits,
    pub outputs: Vec<usize>,
    /// The address channels of the stores to each memory parameter, by its position.
    pub stores: FxHashMap<usize, Vec<usize>>,
}

impl Inside {
    pub fn of(model: &Model, trace: &Trace) -> Self {
        let waits = Waits::of(model, &trace.moving, matches!(trace.ending, Ending::Repeats(1)));
        let (mut outputs, mut stores) =
            (vec![0; trace.record.arrivals.len()], FxHashMap::default());
        let top = &model.flat().design.functions[model.flat().scopes[0].function];
        for node in &model.flat().nodes {
            if let Op::Output(output) = *node.op {
                outputs.get_mut(output).into_iter().for_each(|own| *own = node.inputs[0]);
            } else if let Op::Input(param) = *node.op
                && top.params[param].carries
                    == Carries::Bus(BusPort::Control(AxiChannel::ReadAddress))
            {
                // The results in control registers are the first inputs of their node.
                let results = outputs
                    .iter_mut()
                    .zip(&top.outputs)
                    .filter(|(_, own)| own.wiring == Wiring::Register);
                let channels = &model.flat().consumer(node.outputs[0]).inputs;
                results.zip(channels).for_each(|((own, _), &channel)| *own = channel);
            } else if let Some((param, ports)) = node.op.ext_memory() {
                let addresses = (0..ports.stores).map(|i| node.inputs[ports.store_address(i)]);
                stores.insert(param, addresses.collect());
            }
        }
        Self { waits, outputs, stores }
    }
}
