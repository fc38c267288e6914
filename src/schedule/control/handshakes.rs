//! The valid and ready signals of a stage's channels.

use std::collections::BTreeMap;

use super::datapath::Datapath;
use super::subjects::subject;
use crate::graph::pipeline::{Driver, Pipeline, PipelineOutput, SignalId};
use crate::schedule::channels::{StageChannels, Transfer};

/// The signals that drive the channels, by channel.
#[derive(Default)]
pub struct Handshakes {
    ready: BTreeMap<usize, SignalId>,
    outputs: BTreeMap<usize, PipelineOutput>,
}

impl Handshakes {
    /// Makes the handshakes of one stage. `free` says that it holds an iteration which may act, and
    /// `room` that this may move on. Returns whether its transfers are done, and whether it fires.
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
        let (mut supplies, takes) = (Vec::new(), || channels.takes.iter().chain(&channels.peeks));
        for take in takes() {
            let (wanted, valid) =
                (wanted(data, take), data.net.signal(Driver::InputValid(take.channel), 1));
            let skipped = data.net.not(wanted);
            supplies.push(data.net.any(&[skipped, valid]));
        }
        let supplied = data.net.all(&[&[free], &supplies[..]].concat());
        let released = channels.releases.iter().map(|&channel| Driver::InputValid(channel));
        let terms: Vec<_> = released.map(|valid| data.net.signal(valid, 1)).chain([room]).collect();
        let room = data.net.all(&terms);

        // Each offer leaves as soon as it can, so it must be remembered unless nothing else can stall.
        let may_stall = channels.offers.len() > 1 || !data.net.is(room, true);
        let (mut terms, mut flags) = (vec![supplied], Vec::new());
        for offer in &channels.offers {
            let goes_ahead = !takes().all(|take| offer.follows(take));
            let needed = takes().zip(&supplies).filter(|(take, _)| offer.follows(take));
            let needed = [free].into_iter().chain(needed.map(|(_, &supply)| supply));
            let supplied =
                if goes_ahead { data.net.all(&Vec::from_iter(needed)) } else { supplied };
            let remembers = may_stall || goes_ahead;
            let (wanted, ready) =
                (wanted(data, offer), data.net.signal(Driver::OutputReady(offer.channel), 1));
            let (nest, node) = (data.schedule.placement.nest, offer.of_memory.or(offer.of_stream));
            let what = node.map_or("result", |id| subject(nest, id));
            let sent = match remembers {
                true => data.net.flag_register(&format!("{what}_sent")),
                false => data.net.flag(false),
            };
            let pending = data.net.unless(wanted, sent);
            let valid = data.net.all(&[supplied, pending]);
            let (is_over, leaves) = (data.net.not(pending), data.net.all(&[valid, ready]));
            terms.push(data.net.any(&[is_over, ready]));
            flags.extend(remembers.then_some((sent, leaves)));
            let value = offer.value.map(|value| data.at(value, stage));
            self.offer(data, offer.channel, PipelineOutput { valid, data: value });
        }
        let done = data.net.all(&terms);
        let fire = data.net.all(&[done, room]);
        for (signal, role) in [(fire, "fire"), (done, "done"), (supplied, "supplied")] {
            data.net.named(signal, role);
        }
        for (sent, leaves) in flags {
            let is_sent = data.net.any(&[sent, leaves]);
            let next = data.net.unless(is_sent, fire);
            data.net.drive(sent, next, always);
        }
        for take in &channels.takes {
            let wanted = wanted(data, take);
            let takes = data.net.all(&[fire, wanted]);
            let others = self.ready.get(&take.channel);
            let ready = others.map_or(takes, |&others| data.net.any(&[others, takes]));
            self.ready.insert(take.channel, ready);
        }
        self.ready.extend(channels.releases.iter().map(|&channel| (channel, fire)));
        (done, fire)
    }

    /// The writes of one stream take turns, so at most one of them is valid.
    fn offer(&mut self, data: &mut Datapath, channel: usize, mut output: PipelineOutput) {
        if let Some(others) = self.outputs.get(&channel) {
            let values = output.data.zip(others.data);
            output.data = values.map(|(own, other)| data.net.select(output.valid, own, other));
            output.valid = data.net.any(&[output.valid, others.valid]);
        }
        self.outputs.insert(channel, output);
    }

    pub fn attach(self, pipeline: &mut Pipeline) {
        pipeline.ready = self.ready.into_values().collect();
        pipeline.outputs = self.outputs.into_values().collect();
    }
}
