//! One firing: the tokens that it takes and sends, its instruction, and what it waited for.

use super::Tracer;
use crate::base::bits::Bits;
use crate::graph::ChannelId;
use crate::kernel::ir::{Access, MemoryRef, Value};
use crate::raise::marking::{Data, Token};
use crate::raise::network::{Kind, PlaceId, Unit};
use crate::raise::record::{Cause, Event, Point};
use crate::raise::terms::TermId;

impl Tracer<'_> {
    pub(super) fn send(&mut self, channel: ChannelId, token: Token) -> Option<()> {
        if let (Data::Computed(value), Some(name)) = (&token.data, self.network.name(channel)) {
            self.builder.name(*value, name);
        }
        for &place in self.network.readers(channel) {
            self.visits = self.visits.checked_sub(1)?;
            self.marking.put(place, token.clone())?;
            let place = &self.network.places[place];
            self.candidates.insert(place.unit);
            place.fork.map(|fork| self.record.add(Cause::Refilled(fork)));
        }
        Some(())
    }

    pub(super) fn point(&mut self) -> Point {
        let (block, position) = self.builder.position();
        Point { block, position }
    }

    /// The term of deferred inputs that the unit uses at this place.
    pub(super) fn term_at(&self, place: PlaceId) -> Option<TermId> {
        let term = (self.deferred != 0).then(|| self.invariants.used_at(self.network, place))??;
        (self.invariants.terms[term].inputs & self.deferred != 0).then_some(term)
    }

    /// What a unit makes of the data at one of its places.
    pub(super) fn read(&mut self, place: PlaceId, data: Data) -> Data {
        let Some(id) = self.term_at(place) else { return data };
        let (term, point) = (&self.invariants.terms[id], self.point());
        self.record.uses.push((point, term.inputs));
        let stand_in =
            *self.stand_ins.entry(id).or_insert_with(|| self.builder.undefined(term.width));
        if data.known().is_some() { data } else { Data::Computed(stand_in) }
    }

    /// The event in which a unit takes these tokens.
    fn record_firing(&mut self, unit: &Unit, tokens: &[Token]) -> Event {
        let steering = self.network.places[unit.inputs.start].fork;
        let index = self.network.fork_behind(unit);
        index.map(|fork| self.record.add(Cause::Refilled(fork)));
        let offers = [steering, index].map(|fork| Some(self.record.add(Cause::Offer(fork?))));
        let causes = tokens.iter().map(|token| token.event).chain(offers.into_iter().flatten());
        let fired = self.record.after(causes);
        steering.map(|fork| self.record.add(Cause::Took(fork, fired)));
        fired
    }

    /// Takes the tokens at `places`, and gives those that the unit sends.
    pub(super) fn fire(
        &mut self,
        id: usize,
        places: &[PlaceId],
    ) -> Option<Vec<(ChannelId, Token)>> {
        let unit = &self.network.units[id];
        let tokens: Vec<Token> =
            places.iter().map(|&at| self.marking.take(at)).collect::<Option<_>>()?;
        let fired = self.record_firing(unit, &tokens);
        let data: Vec<Data> =
            places.iter().zip(tokens).map(|(&at, token)| self.read(at, token.data)).collect();
        self.builder.span = unit.span;
        let (mut outputs, done) = (&unit.outputs[..], Data::Known(Bits::NONE));
        let known: Vec<&Bits> = data.iter().filter_map(Data::known).collect();
        let results = match (&unit.kind, &data[..]) {
            (Kind::Constant(value), _) => vec![Data::Known(value.clone())],
            (Kind::Pass(first), _) => data[*first..].into(),
            (Kind::Mux, [_, value]) => vec![value.clone()],
            (Kind::Merge, [value]) => {
                let width = outputs.get(1).map_or(0, |&index| self.network.width(index));
                let index = Bits::new(width, (places[0] - unit.inputs.start) as u64);
                vec![value.clone(), Data::Known(index)]
            }
            (Kind::Branch, [Data::Known(condition), value]) => {
                outputs = &outputs[usize::from(condition.is_zero())..];
                vec![value.clone()]
            }
            (Kind::Apply(operator), _) if unit.makes_select && known.len() == data.len() => {
                vec![Data::Known(operator.eval(&known, self.network.width(outputs[0])))]
            }
            (Kind::Apply(_) | Kind::Load(..) | Kind::Store(..), _) if !self.written[id] => {
                self.written[id] = true;
                self.write(unit, &data, fired)
                    .into_iter()
                    .map(Data::Computed)
                    .chain([done])
                    .collect()
            }
            _ => return None,
        };
        let send = |(&to, data)| (to, Token { data, event: self.record.after([fired]) });
        Some(outputs.iter().zip(results).map(send).collect())
    }

    fn write(&mut self, unit: &Unit, data: &[Data], fired: Event) -> Option<Value> {
        let operands: Vec<Value> = data.iter().map(|data| self.value(data)).collect();
        let (width, address) = (self.network.width(unit.outputs[0]), *operands.last()?);
        match unit.kind {
            Kind::Apply(operator) => Some(self.builder.apply(operator, &operands, width)),
            Kind::Load(memory, site) => {
                Some(self.builder.load(Access { memory, address, site, part: None }, width))
            }
            Kind::Store(memory, site) => {
                if let MemoryRef::Param(_) = memory {
                    let point = self.point();
                    self.record.shows(point, fired);
                }
                self.builder.store(Access { memory, address, site, part: None }, operands[0]);
                None
            }
            _ => None,
        }
    }

    pub(super) fn gathered(&mut self, fields: Vec<Value>) -> Value {
        if let [only] = fields[..] { only } else { self.builder.concat(&fields) }
    }

    pub(super) fn value(&mut self, data: &Data) -> Value {
        match data {
            Data::Known(bits) => self.builder.constant(bits.clone()),
            Data::Computed(value) => *value,
        }
    }
}
