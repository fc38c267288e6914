//! The channels that each stage takes from and offers to.

use super::placement::Placement;
use crate::nest::{Id, Kind, Role};

/// One token on one channel, in each iteration in which the predicate holds.
pub struct Transfer {
    pub channel: usize,
    pub predicate: Option<Id>,
    pub value: Option<Id>,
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

/// The channels are numbered as `Scheduled` says.
pub fn by_stage(placement: &Placement) -> Vec<StageChannels> {
    let (nest, last) = (placement.nest, placement.last_stage() as usize);
    let mut stages: Vec<StageChannels> = (0..=last).map(|_| StageChannels::default()).collect();
    for id in nest.ids() {
        match nest[id].kind {
            Kind::LateInput(channel) => stages[last].releases.push(channel),
            Kind::Await { input: channel, predicate } => {
                let transfer = Transfer { channel, predicate: Some(predicate), value: None };
                stages[placement.stage(id) as usize].peeks.push(transfer)
            }
            Kind::Input(channel) => {
                stages[0].takes.push(Transfer { channel, predicate: None, value: None })
            }
            Kind::Output { output: channel, value } => {
                stages[last].offers.push(Transfer { channel, predicate: None, value })
            }
            _ => {}
        }
    }
    let mut outputs = stages[last].offers.len()..;
    for (id, reply) in replies(placement) {
        let predicate = Some(nest[id].predicate());
        let sent = nest[id].operands().filter(|&(role, _)| role != Role::Predicate);
        let offers = sent.zip(&mut outputs).map(|((_, value), channel)| Transfer {
            channel,
            predicate,
            value: Some(value),
        });
        stages[placement.request(id) as usize].offers.extend(offers);
        let take = Transfer { channel: reply, predicate, value: None };
        stages[placement.stage(id) as usize].takes.push(take);
    }
    stages
}
