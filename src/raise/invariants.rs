//! The channels that carry one value throughout a call: an input, or arithmetic on inputs.
//!
//! Handing such a value on, or computing another from it, is no use of its inputs. The kernel can
//! compute it afresh wherever it is really used, and so need not have the inputs before then.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::network::{Kind, Network, PlaceId, Supply, Unit};
use super::terms::{Formula, TermId, Terms};
use crate::graph::ChannelId;

#[derive(Clone, Copy, PartialEq)]
enum Carried {
    Always(TermId),
    Varies,
}

#[derive(Default)]
pub struct Invariants {
    pub terms: Terms,
    /// A channel that is absent gets no token.
    carried: SecondaryMap<ChannelId, Carried>,
}

impl Invariants {
    pub fn of(network: &Network) -> Self {
        let mut invariants = Self::default();
        for (position, &channel) in network.inputs.iter().enumerate() {
            let term = invariants.intern(Formula::Input(position), network, channel);
            invariants.carried.insert(channel, Carried::Always(term));
        }
        let mut pending: Vec<usize> = (0..network.units.len()).rev().collect();
        let mut is_pending = vec![true; pending.len()];
        while let Some(id) = pending.pop() {
            is_pending[id] = false;
            for (position, &output) in network.units[id].outputs.iter().enumerate() {
                let Some(sent) = invariants.sent(network, &network.units[id], position) else {
                    continue;
                };
                let before = invariants.carried.get(output).copied();
                let after = before.map_or(sent, |before| before.meet(sent));
                if invariants.carried.insert(output, after) != Some(after) {
                    let readers = network.readers(output).iter().map(|&at| network.places[at].unit);
                    pending
                        .extend(readers.filter(|&u| !std::mem::replace(&mut is_pending[u], true)));
                }
            }
        }
        invariants
    }

    /// The invariant at a place, unless its unit only makes invariants of it.
    pub fn used_at(&self, network: &Network, id: PlaceId) -> Option<TermId> {
        let place = &network.places[id];
        let unit = &network.units[place.unit];
        let is_handed_on = match unit.kind {
            Kind::Apply(_) => true,
            Kind::Branch | Kind::Mux => id != unit.inputs.start,
            Kind::Pass(first) => id == unit.inputs.start + first && id + 1 == unit.inputs.end,
            Kind::Merge => unit.outputs.len() == 1,
            Kind::Constant(_) | Kind::Load(..) | Kind::Store(..) | Kind::Output(_) => false,
        };
        let stays_invariant = is_handed_on && self.on(unit.outputs[0]).is_some();
        self.on(place.channel).filter(|_| place.supply == Supply::Produced && !stays_invariant)
    }

    fn on(&self, channel: ChannelId) -> Option<TermId> {
        match self.carried.get(channel)? {
            Carried::Always(term) => Some(*term),
            Carried::Varies => None,
        }
    }

    /// What a unit sends on one output, for all that is known so far.
    fn sent(&mut self, network: &Network, unit: &Unit, position: usize) -> Option<Carried> {
        let (first, output) = (unit.inputs.start, unit.outputs[position]);
        let formula = match &unit.kind {
            Kind::Branch => return self.at(network, first + 1),
            Kind::Pass(skipped) => return self.at(network, first + skipped + position),
            Kind::Mux | Kind::Merge if position == 0 => {
                let values = unit.inputs.clone().skip(matches!(unit.kind, Kind::Mux).into());
                return values.filter_map(|place| self.at(network, place)).reduce(Carried::meet);
            }
            Kind::Constant(value) => Formula::Constant(value.clone()),
            Kind::Apply(operator) => {
                let mut operands = SmallVec::new();
                for place in unit.inputs.clone() {
                    match self.at(network, place)? {
                        Carried::Always(term) => operands.push(term),
                        Carried::Varies => return Some(Carried::Varies),
                    }
                }
                Formula::Apply(*operator, operands)
            }
            _ => return Some(Carried::Varies),
        };
        Some(Carried::Always(self.intern(formula, network, output)))
    }

    fn at(&mut self, network: &Network, place: PlaceId) -> Option<Carried> {
        let place = &network.places[place];
        match &place.supply {
            Supply::Produced => self.carried.get(place.channel).copied(),
            Supply::Resting(_) => Some(Carried::Varies),
            Supply::Endless(value) => {
                let formula = Formula::Constant(value.clone());
                Some(Carried::Always(self.intern(formula, network, place.channel)))
            }
        }
    }

    fn intern(&mut self, formula: Formula, network: &Network, channel: ChannelId) -> TermId {
        let (name, span) = (network.name(channel), network.graph.span_of(channel));
        self.terms.add(formula, network.width(channel), name, span)
    }
}

impl Carried {
    fn meet(self, other: Self) -> Self {
        if self == other { self } else { Self::Varies }
    }
}
