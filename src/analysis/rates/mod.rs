//! Proves that waiting for one channel implies waiting for another.
//!
//! Some channels *cover* a channel if, for every n, their nth tokens cannot all exist before its
//! nth token does. Channels that cover each other carry equally many tokens. Covering is about
//! cause, not only about number: a store's `done` has as many tokens as its address, yet the
//! address does not cover it, because waiting for `done` is what orders the memory. Only the
//! replies of a memory without stores count as plain functions of their addresses.
//!
//! Channels are taken to have unlimited room, so the answers justify dropping a wait and never
//! adding one. Each query does a bounded amount of work, and answers no when that runs out.

mod origins;
mod proof;

use std::collections::BTreeSet;

use crate::graph::{ChannelId, Graph};

/// What is remembered here stays true under edits that keep each remaining channel's tokens.
#[derive(Default)]
pub struct Rates {
    origins: origins::Origins,
}

/// Channels whose nth tokens are known to exist.
#[derive(Default)]
pub struct Awaited {
    origins: BTreeSet<ChannelId>,
}

impl Rates {
    pub fn awaiting(&mut self, graph: &Graph, channels: &[ChannelId]) -> Awaited {
        let mut awaited = Awaited::default();
        channels.iter().for_each(|&channel| self.add(graph, &mut awaited, channel));
        awaited
    }

    pub fn add(&mut self, graph: &Graph, awaited: &mut Awaited, channel: ChannelId) {
        self.origins.collect_implied(graph, channel, &mut awaited.origins);
    }

    pub fn covers(&mut self, graph: &Graph, awaited: &Awaited, channel: ChannelId) -> bool {
        proof::covers(graph, &mut self.origins, &awaited.origins, channel)
    }
}
