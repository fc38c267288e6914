//! The valid and ready signals of a stage's channels.

use std::collections::BTreeMap;

use super::datapath::Datapath;
use crate::graph::pipeline::{Driver, Pipeline, PipelineOutput, SignalId};
use crate::schedule::channels::{StageChannels, Transfer};

/// The signals that drive the channels, by channel.
#[derive(Default)]
pub struct Handshakes {
    ready: BTreeMap<usize, SignalId>,
    outputs: BTreeMap<usize, PipelineOutput>,
}

impl Handshakes {
    /// Makes the handshakes of one stage, which acts while `free`. Returns whether it is done, and
    /// whether it then has `room` too and so moves on.
    pub fn connect(
        &mut self,
        data: &mut Datapath,
        stage: u32,
        channels: &StageChannels,
        free: SignalId,
        room: SignalId,
    ) -> (SignalId, SignalId) {
        let always = data.net.flag(true);
        let wanted = |data: &mut Datapath, transfer: &Transfer| {
            transfer.predicate.map_or(always, |predicate| data.at(predicate, stage))
        };
        let mut terms = vec![free];
        for take in channels.takes.iter().chain(&channels.peeks) {
            let (wanted, valid) =
                (wanted(data, take), data.net.signal(Driver::InputValid(take.channel), 1));
            let skipped = data.net.not(wanted);
            terms.push(data.net.any(&[skipped, valid]));
        }
        let supplied = data.net.all(&terms);
        let released = channels.releases.iter().map(|&channel| Driver::InputValid(channel));
        let terms: Vec<_> = released.map(|valid| data.net.signal(valid, 1)).chain([room]).collect();
        let room = data.net.all(&terms);

        // Each offer leaves as soon as it can, so it must be remembered unless nothing else can stall.
        let remembers = channels.offers.len() > 1 || !data.net.is(room, true);
        let (mut terms, mut flags) = (vec![supplied], Vec::new());
        for offer in &channels.offers {
            let (wanted, ready) =
                (wanted(data, offer), data.net.signal(Driver::OutputReady(offer.channel), 1));
            let sent =
                if remembers { data.net.flag_register("sent") } else { data.net.flag(false) };
            let pending = data.net.unless(wanted, sent);
            let valid = data.net.all(&[supplied, pending]);
            let (is_over, leaves) = (data.net.not(pending), data.net.all(&[valid, ready]));
            terms.push(data.net.any(&[is_over, ready]));
            flags.extend(remembers.then_some((sent, leaves)));
            let value = offer.value.map(|value| data.at(value, stage));
            self.outputs.insert(offer.channel, PipelineOutput { valid, data: value });
        }
        let done = data.net.all(&terms);
        let fire = data.net.all(&[done, room]);
        let offered =
            channels.offers.iter().map(|offer| (self.outputs[&offer.channel].valid, "offer"));
        let roles = [(fire, "fire"), (done, "done"), (supplied, "supplied")];
        for (signal, role) in roles.into_iter().chain(offered) {
            data.net.named(signal, role);
        }
        for (sent, leaves) in flags {
            let is_sent = data.net.any(&[sent, leaves]);
            let next = data.net.unless(is_sent, fire);
            data.net.drive(sent, next, always);
        }
        for take in &channels.takes {
            let wanted = wanted(data, take);
            self.ready.insert(take.channel, data.net.all(&[fire, wanted]));
        }
        self.ready.extend(channels.releases.iter().map(|&channel| (channel, fire)));
        (done, fire)
    }

    pub fn attach(self, pipeline: &mut Pipeline) {
        pipeline.ready = self.ready.into_values().collect();
        pipeline.outputs = self.outputs.into_values().collect();
    }
}
