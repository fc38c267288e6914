//! A graph without its wires, as a Petri net: units are its transitions, and tokens wait for them
//! in its places.

mod units;
mod wires;

use std::collections::BTreeMap;
use std::ops::Range;

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use self::wires::{Origin, endless_channels, origins};
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::{Name, handle};
use crate::graph::{ChannelId, Graph, MemoryPorts, Node, Op};
use crate::kernel::ir::{LocalMemory, MemoryRef};

/// The most integers into which a tuple is taken apart.
const MOST_LEAVES: usize = 64;

/// A position in `Network::places`.
pub type PlaceId = usize;

handle! {
    /// One of the channels that hand selects or conditions to their readers with no buffer between.
    ForkId
}

impl ForkId {
    /// Forks past this number are not tracked, and are assumed to block nothing.
    pub const MOST: usize = 2048;
}

pub struct Network<'g> {
    pub graph: &'g Graph,
    pub units: Vec<Unit>,
    pub places: Vec<Place>,
    /// The places that each unit's output or input of the function leads to.
    readers: SecondaryMap<ChannelId, Vec<PlaceId>>,
    forks: SecondaryMap<ChannelId, ForkId>,
    /// The channels of the function's inputs, and the places of its outputs, each in order.
    pub inputs: Vec<ChannelId>,
    pub outputs: Vec<PlaceId>,
    pub memories: Vec<LocalMemory>,
    pub fixed_ports: Vec<(usize, MemoryPorts)>,
}

pub struct Unit {
    pub kind: Kind,
    pub span: Span,
    pub inputs: Range<PlaceId>,
    pub outputs: SmallVec<[ChannelId; 2]>,
    /// Whether it only turns a condition into the select of muxes.
    pub makes_select: bool,
}

#[derive(Clone)]
pub enum Kind {
    Apply(Operator),
    /// Joins its inputs, and gives this.
    Constant(Bits),
    /// Joins its inputs, and gives them on from this position.
    Pass(usize),
    /// address -> data, done.
    Load(MemoryRef, u32),
    /// data, address -> done.
    Store(MemoryRef, u32),
    Branch,
    /// Has at least two data inputs.
    Mux,
    /// Gives the index too, if it has a second output.
    Merge,
    /// Never fires: it holds the token until the call ends.
    Output(usize),
}

/// A place of the Petri net: one input of a unit.
pub struct Place {
    pub unit: usize,
    pub channel: ChannelId,
    pub supply: Supply,
    /// Whether a buffer lies between it and the producer of `channel`.
    pub is_buffered: bool,
    /// Whether its token chooses a side of a branch or an input of a mux.
    pub steers: bool,
    /// Where it gets a select or a condition from.
    pub fork: Option<ForkId>,
}

#[derive(Clone, PartialEq)]
pub enum Supply {
    Produced,
    /// Holds this token between calls.
    Resting(Bits),
    /// Always holds this token.
    Endless(Bits),
}

impl<'g> Network<'g> {
    pub fn new(graph: &'g Graph) -> Option<Self> {
        let is_control =
            |op: &Op| matches!(op, Op::CondBranch | Op::Memory(_) | Op::ExtMemory { .. });
        if !graph.nodes().any(|(_, node)| is_control(&node.op)) {
            return None;
        }
        let (units, places, readers, forks) = Default::default();
        let (inputs, outputs, memories, fixed_ports) = Default::default();
        let mut network =
            Self { graph, units, places, readers, forks, inputs, outputs, memories, fixed_ports };
        let endless = endless_channels(graph);
        let is_endless = |node: &Node| node.outputs().iter().any(|&out| endless.contains_key(out));
        for (_, node) in graph.nodes().filter(|(_, node)| !is_endless(node)) {
            network.add_units(node)?;
        }
        network.connect(&endless)?;
        network.list_ports();
        network.find_select_makers();
        Some(network)
    }

    fn connect(&mut self, endless: &SecondaryMap<ChannelId, Bits>) -> Option<()> {
        let origins = origins(self.graph)?;
        for (id, place) in self.places.iter_mut().enumerate() {
            if let Some(value) = endless.get(place.channel) {
                place.supply = Supply::Endless(value.clone());
                continue;
            }
            let Origin { channel, resting, unbuffered } = origins.get(place.channel)?.clone();
            (place.channel, place.is_buffered) = (channel, unbuffered != channel);
            place.supply = resting.map_or(Supply::Produced, Supply::Resting);
            self.readers.entry(channel)?.or_default().push(id);
            let (unit, next) = (&self.units[place.unit], ForkId::new(self.forks.len()));
            if id == unit.inputs.start
                && matches!(unit.kind, Kind::Branch | Kind::Mux | Kind::Pass(1))
            {
                let fork = *self.forks.entry(unbuffered)?.or_insert(next);
                place.fork = Some(fork).filter(|fork| fork.index() < ForkId::MOST);
            }
        }
        Some(())
    }

    fn list_ports(&mut self) {
        let inputs = self.graph.nodes().filter_map(|(_, node)| match node.op {
            Op::Input(position) => Some((position, node.outputs()[0])),
            _ => None,
        });
        self.inputs = BTreeMap::from_iter(inputs).into_values().collect();
        let outputs = self.units.iter().filter_map(|unit| match unit.kind {
            Kind::Output(position) => Some((position, unit.inputs.start)),
            _ => None,
        });
        self.outputs = BTreeMap::from_iter(outputs).into_values().collect();
        self.fixed_ports.sort_by_key(|&(param, _)| param);
    }

    /// CIRCT may negate and widen a condition on its way to a mux.
    fn find_select_makers(&mut self) {
        // For each channel that such a unit may send on: the unit, and the readers not yet seen.
        let mut senders = SecondaryMap::new();
        for (id, unit) in self.units.iter().enumerate() {
            let narrow = unit.inputs.clone().all(|at| self.width(self.places[at].channel) <= 1);
            if narrow && matches!(unit.kind, Kind::Apply(_) | Kind::Constant(_)) {
                senders.insert(unit.outputs[0], (id, self.readers(unit.outputs[0]).len()));
            }
        }
        let muxes = self.units.iter().filter(|unit| matches!(unit.kind, Kind::Mux));
        let mut pending: Vec<PlaceId> = muxes.map(|mux| mux.inputs.start).collect();
        while let Some(place) = pending.pop() {
            let place = &mut self.places[place];
            place.steers = true;
            if let (Supply::Produced, Some((id, unseen))) =
                (&place.supply, senders.get_mut(place.channel))
            {
                *unseen -= 1;
                if *unseen == 0 {
                    self.units[*id].makes_select = true;
                    pending.extend(self.units[*id].inputs.clone());
                }
            }
        }
    }

    pub fn readers(&self, channel: ChannelId) -> &[PlaceId] {
        self.readers.get(channel).map_or(&[], Vec::as_slice)
    }

    /// The fork that a merge sends its index straight into.
    pub fn fork_behind(&self, unit: &Unit) -> Option<ForkId> {
        let index = *unit.outputs.get(1).filter(|_| matches!(unit.kind, Kind::Merge))?;
        self.forks.get(index).copied().filter(|fork| fork.index() < ForkId::MOST)
    }

    /// The forks that cannot go on to the next call until an input has come: those of the first
    /// branches and muxes that it reaches.
    pub fn forks_that_steer(&self, input: usize) -> Vec<ForkId> {
        let (mut forks, mut pending) = (Vec::new(), vec![self.inputs[input]]);
        let mut seen = vec![false; self.units.len()];
        while let Some(channel) = pending.pop() {
            for place in self.readers(channel).iter().map(|&place| &self.places[place]) {
                let unit = &self.units[place.unit];
                if place.supply == Supply::Produced
                    && !std::mem::replace(&mut seen[place.unit], true)
                {
                    forks.extend(self.places[unit.inputs.start].fork);
                    pending.extend(
                        unit.outputs.iter().filter(|_| matches!(unit.kind, Kind::Apply(_))),
                    );
                }
            }
        }
        forks
    }

    pub fn width(&self, channel: ChannelId) -> u32 {
        self.graph[channel].ty.width()
    }

    /// The lowest bit and the width of each integer in a place's type, from the top down. Each goes
    /// from block to block on its own, so that it can be a counter or an invariant.
    pub fn leaves(&self, place: PlaceId) -> SmallVec<[(u32, u32); 2]> {
        let ty = &self.graph[self.places[place].channel].ty;
        let (mut leaves, mut pending) = (SmallVec::new(), vec![(0, ty)]);
        while let Some((low, ty)) = pending.pop() {
            match ty.fields() {
                _ if ty.width() == 0 => {}
                fields
                    if fields.is_empty()
                        || leaves.len() + pending.len() + fields.len() > MOST_LEAVES =>
                {
                    leaves.push((low, ty.width()))
                }
                fields => {
                    pending.extend(fields.iter().rev().map(|field| (low + field.low, &field.ty)))
                }
            }
        }
        leaves
    }

    pub fn name(&self, channel: ChannelId) -> Option<Name> {
        self.graph[channel].name.clone()
    }
}
