//! The channels that each stage takes from and offers to.

use super::placement::Placement;
use crate::nest::{Id, Kind, Role};

/// One token on one channel, in each iteration in which the predicate holds.
pub struct Transfer {
    pub channel: usize,
    pub predicate: Option<Id>,
    pub value: Option<Id>,
    /// The node, if it reads or writes a stream. A write does not wait for a later read.
    pub of_stream: Option<Id>,
    /// The node, if it is an access to a memory.
    pub of_memory: Option<Id>,
}

impl Transfer {
    fn new(channel: usize, predicate: Option<Id>, value: Option<Id>) -> Self {
        Self { channel, predicate, value, of_stream: None, of_memory: None }
    }

    /// Whether this offer needs what `take` brings before it can be made.
    pub fn follows(&self, take: &Self) -> bool {
        self.of_stream.zip(take.of_stream).is_none_or(|(write, read)| read < write)
    }
}

#[derive(Default)]
pub struct StageChannels {
    pub takes: Vec<Transfer>,
    pub offers: Vec<Transfer>,
    /// The tokens that the stage needs and leaves where they are.
    pub peeks: Vec<Transfer>,
    /// The channels that it takes from once its offers have left.
    pub releases: Vec<usize>,
}

impl StageChannels {
    pub fn is_empty(&self) -> bool {
        self.signals() == 0
    }

    /// The valids, readies and flags that decide whether the stage moves on.
    pub fn signals(&self) -> u32 {
        (self.takes.len() + self.peeks.len() + self.releases.len() + 2 * self.offers.len()) as u32
    }
}

/// The accesses to memories behind channels in program order, each with the input of its reply.
pub fn replies<'a>(placement: &'a Placement) -> impl Iterator<Item = (Id, usize)> + 'a {
    let accesses = placement.nest.ids().filter(|&id| placement.resources().uses_channels(id));
    accesses.zip(placement.nest.inputs()..)
}

/// The reads of streams, each with its input.
pub fn reads(placement: &Placement) -> impl Iterator<Item = (Id, usize)> + use<> {
    at_ends(placement, false, placement.nest.inputs() + replies(placement).count())
}

/// The reads or the writes of streams, each with the number of its channel, from `first` on.
fn at_ends(
    placement: &Placement,
    is_written: bool,
    first: usize,
) -> impl Iterator<Item = (Id, usize)> + use<> {
    let ends = placement.nest.transfers().into_iter();
    let numbered = ends.filter(move |(end, _)| end.is_written == is_written).zip(first..);
    numbered.flat_map(|((_, ids), channel)| ids.into_iter().map(move |id| (id, channel)))
}

/// The channels are numbered as `Scheduled` says.
pub fn by_stage(placement: &Placement) -> Vec<StageChannels> {
    let (nest, last) = (placement.nest, placement.last_stage() as usize);
    let mut stages: Vec<StageChannels> = (0..=last).map(|_| StageChannels::default()).collect();
    for id in nest.ids() {
        match nest[id].kind {
            Kind::LateInput(channel) => stages[last].releases.push(channel),
            Kind::Await { input: channel, predicate } => {
                let transfer = Transfer::new(channel, Some(predicate), None);
                stages[placement.stage(id) as usize].peeks.push(transfer)
            }
            Kind::Input(channel) => stages[0].takes.push(Transfer::new(channel, None, None)),
            Kind::Output { output: channel, value } => {
                stages[last].offers.push(Transfer::new(channel, None, value))
            }
            _ => {}
        }
    }
    let mut outputs = stages[last].offers.len()..;
    for (id, reply) in replies(placement) {
        let predicate = Some(nest[id].predicate());
        let sent = nest[id].operands().filter(|&(role, _)| role != Role::Predicate);
        let offers = sent.zip(&mut outputs).map(|((_, value), channel)| Transfer {
            of_memory: Some(id),
            ..Transfer::new(channel, predicate, Some(value))
        });
        stages[placement.request(id) as usize].offers.extend(offers);
        let take = Transfer::new(reply, predicate, None);
        stages[placement.stage(id) as usize].takes.push(take);
    }
    let of_stream = |id: Id, channel: usize, value: Option<Id>| Transfer {
        of_stream: Some(id),
        ..Transfer::new(channel, Some(nest[id].predicate()), value)
    };
    for (id, channel) in reads(placement) {
        stages[placement.stage(id) as usize].takes.push(of_stream(id, channel, None));
    }
    for (id, channel) in at_ends(placement, true, outputs.start) {
        let offer = of_stream(id, channel, Some(nest[id].data()));
        stages[placement.stage(id) as usize].offers.push(offer);
    }
    stages
}
