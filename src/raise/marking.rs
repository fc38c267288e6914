//! A marking of the Petri net in `network`: which places hold which symbolic tokens.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::network::{Kind, Network, PlaceId, Supply, Unit};
use super::record::Event;
use crate::base::bits::Bits;
use crate::kernel::ir::Value;

#[derive(Clone, PartialEq)]
pub enum Data {
    Known(Bits),
    Computed(Value),
}

impl Data {
    pub fn known(&self) -> Option<&Bits> {
        if let Self::Known(bits) = self { Some(bits) } else { None }
    }
}

#[derive(Clone)]
pub struct Token {
    pub data: Data,
    pub event: Event,
}

/// A place holds one token at most. Only the differences from the graph at rest are kept.
#[derive(Clone)]
pub struct Marking<'n> {
    network: &'n Network<'n>,
    /// `None` where a resting token has been taken.
    changes: BTreeMap<PlaceId, Option<Token>>,
}

/// A marking without its computed values. Paths that reach the same shape share a block.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// For each place that is not at rest, its position in `tokens`, if it holds one.
    pub places: Vec<(PlaceId, Option<usize>)>,
    /// The value of each token that has no bits, or is a known select or condition.
    pub tokens: Vec<Option<Bits>>,
}

impl<'n> Marking<'n> {
    pub fn at_rest(network: &'n Network<'n>) -> Self {
        Self { network, changes: BTreeMap::new() }
    }

    pub fn from_shape(network: &'n Network<'n>, shape: &Shape, tokens: &[Token]) -> Self {
        let fill = |&(place, token): &(PlaceId, Option<usize>)| {
            (place, token.map(|at| tokens[at].clone()))
        };
        Self { network, changes: shape.places.iter().map(fill).collect() }
    }

    /// The shape, and a token with a place that holds it for each of the shape's tokens.
    pub fn shape(&self) -> (Shape, Vec<(&Token, PlaceId)>) {
        let (mut shape, mut tokens) = (Shape::default(), Vec::new());
        let mut positions = FxHashMap::default();
        for (&place, token) in &self.changes {
            let position = token.as_ref().map(|token| {
                let kept = match &token.data {
                    Data::Known(bits) if bits.width() == 0 || self.network.places[place].steers => {
                        Some(bits.clone())
                    }
                    _ => None,
                };
                *positions.entry((token.event, kept.is_some())).or_insert_with(|| {
                    shape.tokens.push(kept);
                    tokens.push((token, place));
                    tokens.len() - 1
                })
            });
            shape.places.push((place, position));
        }
        (shape, tokens)
    }

    pub fn changed_places(&self) -> impl Iterator<Item = PlaceId> {
        self.changes.keys().copied()
    }

    pub fn get(&self, place: PlaceId) -> Option<Token> {
        match (self.changes.get(&place), &self.network.places[place].supply) {
            (Some(changed), _) => changed.clone(),
            (None, Supply::Produced) => None,
            (None, Supply::Resting(bits) | Supply::Endless(bits)) => {
                Some(Token { data: Data::Known(bits.clone()), event: Event::AT_REST })
            }
        }
    }

    pub fn is_known(&self, place: PlaceId) -> bool {
        self.get(place).is_some_and(|token| token.data.known().is_some())
    }

    pub fn take(&mut self, place: PlaceId) -> Option<Token> {
        let token = self.get(place);
        match self.network.places[place].supply {
            Supply::Produced => drop(self.changes.remove(&place)),
            Supply::Resting(_) => drop(self.changes.insert(place, None)),
            Supply::Endless(_) => {}
        }
        token
    }

    /// Fails if the place is full.
    pub fn put(&mut self, place: PlaceId, token: Token) -> Option<()> {
        self.get(place).is_none().then(|| self.set(place, token))
    }

    fn set(&mut self, place: PlaceId, token: Token) {
        match (&self.network.places[place].supply, &token.data) {
            (Supply::Resting(resting), Data::Known(bits)) if resting == bits => {
                self.changes.remove(&place)
            }
            _ => self.changes.insert(place, Some(token)),
        };
    }

    /// Gives selects and conditions the values that they must have on this side of a branch.
    pub fn learn(&mut self, known: &FxHashMap<Value, Bits>) {
        let steering = self.changed_places().filter(|&place| self.network.places[place].steers);
        for place in steering.collect::<Vec<_>>() {
            if let Some(Token { data: Data::Computed(value), event }) = self.get(place)
                && let Some(bits) = known.get(&value)
            {
                self.set(place, Token { data: Data::Known(bits.clone()), event });
            }
        }
    }

    /// The places that a unit would take tokens from, if it has what it needs. For a merge these
    /// are all that hold one, and for a mux with a computed select just the select.
    pub fn enabled(&self, unit: &Unit) -> Option<SmallVec<[PlaceId; 3]>> {
        let holds = |place: &PlaceId| self.get(*place).is_some();
        let select = unit.inputs.start;
        let places: SmallVec<_> = match unit.kind {
            Kind::Output(_) => return None,
            Kind::Merge => unit.inputs.clone().filter(holds).collect(),
            Kind::Mux => match self.get(select)?.data {
                Data::Computed(_) => [select][..].into(),
                Data::Known(bits) => {
                    let chosen = unit.inputs.clone().skip(1).nth(bits.to_u64()? as usize)?;
                    [select, chosen][..].into()
                }
            },
            _ => unit
                .inputs
                .clone()
                .all(|place| holds(&place))
                .then(|| unit.inputs.clone().collect())?,
        };
        (!places.is_empty() && places.iter().all(holds)).then_some(places)
    }
}
