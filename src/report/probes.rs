//! Where in the model each channel and stage of the diagram is watched, and how its tokens read.

use rustc_hash::FxHashMap;

use super::diagram::{Diagram, StageOrigin};
use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::types::Type;
use crate::cosim::activity::Probe;
use crate::cosim::notation;
use crate::graph::flat::{Flat, FlatNode};
use crate::graph::{ChannelId, Op};

/// A narrower integer is most often a counter that has lost its leading zeros, and so has no sign.
const NARROWEST_SIGNED: u32 = 8;

/// A position among the diagram's nodes or channels.
#[derive(Clone, Copy)]
pub enum Watched {
    Stage(usize),
    Channel(usize),
}

/// A function is drawn once, and watched in its first instance.
pub struct Probes {
    pub watched: Vec<Watched>,
    pub probes: Vec<Probe>,
    /// By channel of the model.
    is_address: Vec<bool>,
}

impl Probes {
    pub fn of(diagram: &Diagram, flat: &Flat) -> Self {
        let mut channels: FxHashMap<(usize, ChannelId), usize> = FxHashMap::default();
        for (position, channel) in flat.channels.iter().enumerate() {
            channels.entry((flat.scopes[channel.scope].function, channel.id)).or_insert(position);
        }
        let of_channels = diagram.channels.iter().enumerate().filter_map(|(index, channel)| {
            Some((Watched::Channel(index), Probe::Channel(*channels.get(&channel.origin?)?)))
        });
        let of_stages = diagram.nodes.iter().enumerate().filter_map(|(index, node)| {
            let StageOrigin { function, input, is_first, signals } = node.stage.as_deref()?;
            let input = *channels.get(&(*function, *input))?;
            let probe = match signals.handshake {
                Some((valid, fire)) => {
                    let values = signals.values.iter().map(|value| value.signal).collect();
                    Probe::Stage { node: flat.channels[input].uses[0].node, valid, fire, values }
                }
                // The first stage has no register: its token is the one on the inputs.
                None => is_first.then_some(Probe::Channel(input))?,
            };
            Some((Watched::Stage(index), probe))
        });
        let (watched, probes) = of_channels.chain(of_stages).unzip();
        Self { watched, probes, is_address: addresses(flat) }
    }

    /// A token of the probe at this position. A stage's has a line for each of its values.
    pub fn spelled(
        &self,
        position: usize,
        token: &[Bits],
        diagram: &Diagram,
        flat: &Flat,
    ) -> String {
        match (self.watched[position], &self.probes[position]) {
            (Watched::Channel(_), &Probe::Channel(channel)) => match flat.channels[channel].ty {
                ty if ty.width() == 0 => String::new(),
                _ if self.is_address[channel] => spelled(&token[0], &Type::Index),
                ty => spelled(&token[0], ty),
            },
            (Watched::Stage(node), Probe::Stage { .. }) => {
                let values = diagram.nodes[node].stage.iter().flat_map(|own| &own.signals.values);
                let named = values.zip(token).map(|(value, bits)| {
                    format!("{}={}", excerpt(&value.name), spelled(bits, &value.ty))
                });
                Vec::from_iter(named).join("\n")
            }
            _ => String::new(),
        }
    }
}

/// Data that may be negative has its signed reading too. An index has none.
fn spelled(value: &Bits, ty: &Type) -> String {
    match ty {
        Type::Index | Type::Int(..NARROWEST_SIGNED) => excerpt(value.to_unsigned()),
        _ => notation::spelled(value, ty),
    }
}

/// For each channel, whether its tokens become addresses just as they are.
fn addresses(flat: &Flat) -> Vec<bool> {
    let mut is_address = vec![false; flat.channels.len()];
    let mut pending: Vec<usize> = flat.nodes.iter().flat_map(address_inputs).collect();
    while let Some(channel) = pending.pop() {
        if std::mem::replace(&mut is_address[channel], true) {
            continue;
        }
        let node = flat.producer(channel);
        match node.op {
            Op::Buffer(_) | Op::Branch | Op::Merge | Op::ControlMerge => {
                pending.extend(&node.inputs)
            }
            Op::Fork | Op::LazyFork => pending.extend(node.inputs.iter().chain(&node.outputs)),
            Op::Mux | Op::CondBranch => pending.extend(&node.inputs[1..]),
            _ => {}
        }
    }
    is_address
}

fn address_inputs(node: &FlatNode) -> Vec<usize> {
    let Some(ports) = node.op.memory_ports() else {
        let is_access = matches!(node.op, Op::Load | Op::Store);
        return if is_access { node.inputs[..node.outputs.len() - 1].to_vec() } else { Vec::new() };
    };
    let loads = (0..ports.loads).map(|load| ports.load_address(load));
    let stores = (0..ports.stores).map(|store| ports.store_address(store));
    loads.chain(stores).map(|input| node.inputs[input]).collect()
}
