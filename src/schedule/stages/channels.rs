//! The channels that each stage takes from and offers to.

use std::collections::BTreeMap;

use super::Schedule;
use super::datapath::Datapath;
use crate::graph::pipeline::{Driver, Pipeline, PipelineOutput, SignalId};
use crate::nest::{Id, Kind, LoopId, Role};

/// One token on one channel, in each iteration in which the predicate holds.
pub struct Transfer {
    channel: usize,
    predicate: Option<Id>,
    value: Option<Id>,
}

#[derive(Default)]
pub struct Ports {
    takes: Vec<Transfer>,
    offers: Vec<Transfer>,
    /// The tokens that the stage needs and leaves where they are.
    awaits: Vec<Transfer>,
    /// The channels that it takes from once its offers have left.
    releases: Vec<usize>,
}

impl Ports {
    pub fn is_empty(&self) -> bool {
        self.signals() == 0
    }

    /// The valids, readies and flags that decide whether the stage moves on.
    pub fn signals(&self) -> u32 {
        (self.takes.len() + self.awaits.len() + self.releases.len() + 2 * self.offers.len()) as u32
    }
}

/// The channels are numbered as `Scheduled` says.
pub fn by_stage(schedule: &Schedule) -> Vec<Ports> {
    let (nest, last) = (schedule.nest, schedule.end(LoopId::CALLS) as usize);
    let mut ports: Vec<Ports> = (0..=last).map(|_| Ports::default()).collect();
    for id in nest.ids() {
        match nest[id].kind {
            Kind::LateInput(channel) => ports[last].releases.push(channel),
            Kind::Await { input: channel, predicate } => {
                let transfer = Transfer { channel, predicate: Some(predicate), value: None };
                ports[schedule.stage(id) as usize].awaits.push(transfer)
            }
            Kind::Input(channel) => {
                ports[0].takes.push(Transfer { channel, predicate: None, value: None })
            }
            Kind::Output { output: channel, value } => {
                ports[last].offers.push(Transfer { channel, predicate: None, value })
            }
            _ => {}
        }
    }
    let (inputs, mut outputs) = (nest.inputs(), ports[last].offers.len());
    for (reply, id) in (inputs..).zip(nest.ids().filter(|&id| nest[id].access().is_some())) {
        let (node, request) = (&nest[id], schedule.request(id) as usize);
        let predicate = Some(node.predicate());
        for (_, value) in node.operands().filter(|&(role, _)| role != Role::Predicate) {
            ports[request].offers.push(Transfer {
                channel: outputs,
                predicate,
                value: Some(value),
            });
            outputs += 1;
        }
        ports[request + 1].takes.push(Transfer { channel: reply, predicate, value: None });
    }
    ports
}

/// The signals that drive the channels, by channel.
#[derive(Default)]
pub struct Links {
    ready: BTreeMap<usize, SignalId>,
    outputs: BTreeMap<usize, PipelineOutput>,
}

impl Links {
    /// Makes the handshakes of one stage, which acts while `free`. Returns whether it is done, and
    /// whether it then has `room` too and so moves on.
    pub fn connect(
        &mut self,
        data: &mut Datapath,
        stage: u32,
        ports: &Ports,
        free: SignalId,
        room: SignalId,
    ) -> (SignalId, SignalId) {
        let always = data.net.flag(true);
        let wanted = |data: &mut Datapath, transfer: &Transfer| {
            transfer.predicate.map_or(always, |predicate| data.at(predicate, stage))
        };
        let mut terms = vec![free];
        for take in ports.takes.iter().chain(&ports.awaits) {
            let (wanted, valid) =
                (wanted(data, take), data.net.signal(Driver::InputValid(take.channel), 1));
            let skipped = data.net.not(wanted);
            terms.push(data.net.any(&[skipped, valid]));
        }
        let supplied = data.net.all(&terms);
        let released = ports.releases.iter().map(|&channel| Driver::InputValid(channel));
        let terms: Vec<_> = released.map(|valid| data.net.signal(valid, 1)).chain([room]).collect();
        let room = data.net.all(&terms);

        // Each offer leaves as soon as it can, so it must be remembered unless nothing else can stall.
        let remembers = ports.offers.len() > 1 || !data.net.is(room, true);
        let (mut terms, mut flags) = (vec![supplied], Vec::new());
        for offer in &ports.offers {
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
            ports.offers.iter().map(|offer| (self.outputs[&offer.channel].valid, "offer"));
        let roles = [(fire, "fire"), (done, "done"), (supplied, "supplied")];
        for (signal, role) in roles.into_iter().chain(offered) {
            data.net.named(signal, role);
        }
        for (sent, leaves) in flags {
            let is_sent = data.net.any(&[sent, leaves]);
            let next = data.net.unless(is_sent, fire);
            data.net.drive(sent, next, always);
        }
        for take in &ports.takes {
            let wanted = wanted(data, take);
            self.ready.insert(take.channel, data.net.all(&[fire, wanted]));
        }
        self.ready.extend(ports.releases.iter().map(|&channel| (channel, fire)));
        (done, fire)
    }

    pub fn attach(self, pipeline: &mut Pipeline) {
        pipeline.ready = self.ready.into_values().collect();
        pipeline.outputs = self.outputs.into_values().collect();
    }
}
