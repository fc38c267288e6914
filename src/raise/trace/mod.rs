//! Fires a network on symbolic tokens, and writes what it computes as blocks.
//!
//! Within a block, every unit fires that needs no decision. The block ends in a branch on the one
//! condition that the remaining tokens wait for, or else in a jump, where merges and muxes join
//! paths.

mod firing;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inputs;
use super::invariants::Invariants;
use super::marking::{Data, Marking, Shape, Token};
use super::network::{Kind, Network, PlaceId};
use super::record::Record;
use super::terms::TermId;
use super::waits::propagate_constants;
use crate::base::bits::Bits;
use crate::kernel::ir::{BlockId, Builder, Edge, Function, Value};

/// Control flow in dataflow form visits each place only a few times. A graph that needs more is not
/// raised.
const VISITS_PER_PLACE: usize = 64;

pub struct Trace {
    /// Its blocks are in the order of the record's.
    pub function: Function,
    pub record: Record,
    /// The values that are read in place of terms of the deferred inputs. Nothing defines them.
    pub stand_ins: FxHashMap<TermId, Value>,
}

/// Whatever uses one of the `deferred` inputs fires as late as it can.
pub fn trace(
    network: &Network,
    builder: Builder,
    invariants: &Invariants,
    deferred: Inputs,
) -> Option<Trace> {
    let mut tracer = Tracer {
        network,
        builder,
        invariants,
        deferred,
        stand_ins: FxHashMap::default(),
        record: Record::default(),
        marking: Marking::at_rest(network),
        candidates: BTreeSet::new(),
        blocks: FxHashMap::default(),
        pending: Vec::new(),
        written: vec![false; network.units.len()],
        visits: network.places.len() * VISITS_PER_PLACE,
    };
    if network.units.iter().any(|unit| tracer.marking.enabled(unit).is_some()) {
        return None;
    }
    let arguments = tracer.builder.arguments().into_iter().map(Data::Computed);
    let inputs = network.inputs.iter().zip(arguments.chain([Data::Known(Bits::NONE)]));
    for ((&channel, data), event) in
        inputs.zip(tracer.record.open(BlockId::new(0), network.inputs.len()))
    {
        tracer.send(channel, Token { data, event })?;
    }
    tracer.run_block()?;
    while let Some((block, shape, holders)) = tracer.pending.pop() {
        tracer.open_block(block, &shape, &holders);
        tracer.run_block()?;
    }
    let Tracer { builder, record, stand_ins, .. } = tracer;
    Some(Trace { function: builder.into_unsorted(), record, stand_ins })
}

struct Tracer<'n> {
    network: &'n Network<'n>,
    builder: Builder,
    invariants: &'n Invariants,
    deferred: Inputs,
    stand_ins: FxHashMap<TermId, Value>,
    record: Record,
    marking: Marking<'n>,
    /// The units that may be able to fire. The lowest goes first, which keeps the source's order.
    candidates: BTreeSet<usize>,
    blocks: FxHashMap<Shape, BlockId>,
    pending: Vec<(BlockId, Shape, Vec<PlaceId>)>,
    /// Whether each unit has its instruction. None gets two.
    written: Vec<bool>,
    visits: usize,
}

impl<'n> Tracer<'n> {
    /// `holders` has a place for each of the shape's tokens.
    fn open_block(&mut self, block: BlockId, shape: &Shape, holders: &[PlaceId]) {
        self.builder.switch_to(block);
        let mut params = self.builder.block_params(block).into_iter();
        let mut data = Vec::new();
        for (kept, &place) in shape.tokens.iter().zip(holders) {
            let fields = self.network.leaves(place).len();
            data.push(match kept {
                Some(bits) => Data::Known(bits.clone()),
                None => Data::Computed(self.gathered(Vec::from_iter(params.by_ref().take(fields)))),
            });
        }
        let events = self.record.open(block, shape.tokens.len());
        let tokens: Vec<Token> =
            data.into_iter().zip(events).map(|(data, event)| Token { data, event }).collect();
        self.marking = Marking::from_shape(self.network, shape, &tokens);
        self.candidates =
            self.marking.changed_places().map(|at| self.network.places[at].unit).collect();
    }

    fn run_block(&mut self) -> Option<()> {
        let (mut undecided, mut gathering) = (BTreeSet::new(), BTreeSet::new());
        let mut put_off = BTreeSet::new();
        while let Some(id) = self.candidates.first().or(put_off.first()).copied() {
            let unit = &self.network.units[id];
            if self.candidates.remove(&id)
                && unit.inputs.clone().any(|at| self.term_at(at).is_some())
            {
                put_off.insert(id);
                continue;
            }
            put_off.remove(&id);
            let Some(places) = self.marking.enabled(unit) else { continue };
            match (&unit.kind, self.marking.get(places[0])?.data) {
                (Kind::Branch | Kind::Mux, Data::Computed(_)) => drop(undecided.insert(id)),
                (Kind::Mux, _) => drop(gathering.insert(id)),
                (Kind::Merge, _) if unit.inputs.len() > 1 => drop(gathering.insert(id)),
                _ => self
                    .fire(id, &places)?
                    .into_iter()
                    .try_for_each(|(to, token)| self.send(to, token))?,
            }
        }
        if undecided.is_empty() && gathering.is_empty() {
            return self.finish_call();
        }
        // A result must not leave ahead of a loop that may never end.
        if self.network.outputs.iter().any(|&place| self.marking.get(place).is_some()) {
            return None;
        }
        match (undecided.is_empty(), gathering.is_empty()) {
            (false, true) => self.branch(&undecided),
            (true, false) => self.gather(gathering),
            _ => None,
        }
    }

    /// Ends the block in a branch on the condition that all these units wait for, and traces both
    /// sides.
    fn branch(&mut self, undecided: &BTreeSet<usize>) -> Option<()> {
        let units = undecided.iter().map(|&id| &self.network.units[id]);
        let first = units.clone().find(|unit| matches!(unit.kind, Kind::Branch))?;
        let held = self.marking.get(first.inputs.start)?.data;
        let read = self.read(first.inputs.start, held.clone());
        let [held, condition] = [held, read].map(|data| self.value(&data));
        self.builder.span = first.span;
        let (before, block) = (self.marking.clone(), self.builder.current());
        let [taken, otherwise] = [true, false].map(|side| {
            let mut known =
                FxHashMap::from_iter([held, condition].map(|value| (value, Bits::from_bool(side))));
            propagate_constants(self.builder.function(), block, &mut known);
            self.marking = before.clone();
            self.marking.learn(&known);
            units
                .clone()
                .all(|unit| self.marking.is_known(unit.inputs.start))
                .then(|| self.edge())?
        });
        self.builder.branch(condition, taken?, otherwise?);
        Some(())
    }

    /// Fires these units and all the muxes of the same join, but nothing that their data reaches:
    /// so every path into the next block arrives with its tokens in the same places.
    fn gather(&mut self, mut units: BTreeSet<usize>) -> Option<()> {
        let mut arrived = FxHashSet::default();
        while let Some(id) = units.pop_first() {
            let unit = &self.network.units[id];
            let Some(places) = self.marking.enabled(unit) else { continue };
            let waits = match unit.kind {
                Kind::Mux => places.len() < 2 || arrived.contains(&places[1]),
                Kind::Merge => false,
                _ => !places.iter().all(|&place| self.marking.is_known(place)),
            };
            if waits {
                continue;
            }
            let mut sent = self.fire(id, &places)?;
            if let Some((to, token)) = sent.first_mut().filter(|_| !unit.makes_select) {
                arrived.extend(self.network.readers(*to).iter().copied());
                // Constants become block arguments too, so that all paths into the next block have
                // one shape.
                if self.network.width(*to) > 0 {
                    token.data = Data::Computed(self.value(&token.data));
                }
            }
            sent.into_iter().try_for_each(|(to, token)| self.send(to, token))?;
            units.extend(std::mem::take(&mut self.candidates).into_iter().filter(|&id| {
                let unit = &self.network.units[id];
                unit.makes_select || matches!(unit.kind, Kind::Mux)
            }));
        }
        let edge = self.edge()?;
        self.builder.jump(edge.target, &edge.arguments);
        Some(())
    }

    /// The edge to the block for the present marking.
    fn edge(&mut self) -> Option<Edge> {
        let marking = std::mem::replace(&mut self.marking, Marking::at_rest(self.network));
        let (shape, tokens) = marking.shape();
        self.visits = self.visits.checked_sub(shape.places.len())?;
        self.record.leaves(tokens.iter().map(|(token, _)| token.event).collect());
        let (mut arguments, mut names) = (Vec::new(), Vec::new());
        for ((token, place), _) in
            tokens.iter().zip(&shape.tokens).filter(|(_, kept)| kept.is_none())
        {
            let (whole, leaves) = (self.value(&token.data), self.network.leaves(*place));
            for &(low, width) in &leaves {
                let is_whole = leaves.len() == 1;
                arguments.push(if is_whole {
                    whole
                } else {
                    self.builder.extract(whole, low, width)
                });
                names.push(self.network.name(self.network.places[*place].channel));
            }
        }
        let target = *self.blocks.entry(shape).or_insert_with_key(|shape| {
            let widths: Vec<u32> =
                arguments.iter().map(|&value| self.builder.width(value)).collect();
            let block = self.builder.add_block(&widths);
            for (param, name) in self.builder.block_params(block).into_iter().zip(names) {
                name.into_iter().for_each(|name| self.builder.name(param, name));
            }
            self.pending.push((block, shape.clone(), tokens.iter().map(|(_, at)| *at).collect()));
            block
        });
        Some(Edge { target, arguments })
    }

    /// Nothing can fire: each output must have its token, and all else must be at rest.
    fn finish_call(&mut self) -> Option<()> {
        let outputs = self.network.outputs.iter().map(|&place| {
            let Token { data, event } = self.marking.take(place)?;
            Some(Token { data: self.read(place, data), event })
        });
        let mut tokens: Vec<Token> = outputs.collect::<Option<_>>()?;
        if self.marking.changed_places().next().is_some() {
            return None;
        }
        let point = self.point();
        tokens.iter().for_each(|token| self.record.shows(point, token.event));
        tokens.pop();
        let values: Vec<Value> = tokens.iter().map(|token| self.value(&token.data)).collect();
        self.builder.ret(&values);
        Some(())
    }
}
