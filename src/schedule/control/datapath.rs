//! The signal of each value, in its own stage and in the registers that carry it to later ones.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::replies::ReplyBuffer;
use super::units::UnitCopy;
use crate::base::Name;
use crate::base::operator::Operator;
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{Driver, SignalId, Start};
use crate::nest::{Id, Kind, LoopId};
use crate::schedule::binding::Instance;
use crate::schedule::resources::Resource;
use crate::schedule::{Schedule, channels};

/// Where a value first stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    signal: SignalId,
    /// The last stage that can read `signal` itself.
    through: u32,
    /// The loop whose iterations change it.
    level: LoopId,
    /// Whether it is a resource's own output, which all of its users share.
    is_reply: bool,
    /// What it is when an iteration jumps over it, if that is defined.
    resting: Option<bool>,
}

impl Origin {
    pub fn control(signal: SignalId, stage: u32, level: LoopId) -> Self {
        Self { signal, through: stage, level, is_reply: false, resting: None }
    }
}

/// A register that takes `source` as an iteration enters `stage`.
pub struct StageRegister {
    pub register: SignalId,
    pub source: SignalId,
    pub stage: u32,
    pub outlives_stage: bool,
    /// For a gate in a region that may be jumped over: the head of its loop, and the value that the
    /// register takes whenever an iteration leaves that head.
    pub resting: Option<(u32, bool)>,
}

pub struct Datapath<'a> {
    pub schedule: &'a Schedule<'a>,
    pub net: Netlist,
    values: Vec<Origin>,
    /// The registers that carry a value on, each with the last stage that can read it.
    copies: FxHashMap<Origin, Vec<(SignalId, u32)>>,
    pub copies_to_drive: Vec<StageRegister>,
    /// The names of the values that come from a resource with several users, whose output has none.
    reply_names: FxHashMap<Origin, Name>,
    pub buffers: Vec<(Id, ReplyBuffer)>,
    pub units: FxHashMap<Instance, UnitCopy>,
    /// For each memory of the nest that is a RAM in use, its position among the pipeline's RAMs.
    pub rams: FxHashMap<usize, usize>,
}

impl<'a> Datapath<'a> {
    pub fn new(schedule: &'a Schedule<'a>) -> Self {
        let (placement, nest) = (&schedule.placement, schedule.placement.nest);
        let (net, values, copies, copies_to_drive, reply_names, buffers, units, rams) =
            Default::default();
        let mut data = Self {
            schedule,
            net,
            values,
            copies,
            copies_to_drive,
            reply_names,
            buffers,
            units,
            rams,
        };
        for instance in schedule.binding.users.keys() {
            if let Resource::Ram(memory) = instance.resource {
                let position = data.rams.len();
                data.rams.entry(memory).or_insert(position);
            }
        }
        let replies: FxHashMap<Id, usize> =
            channels::replies(placement).chain(channels::reads(placement)).collect();
        let buffered = schedule.buffered();
        for id in nest.ids() {
            let (node, stage) = (&nest[id], placement.stage(id));
            (data.net.span, data.net.stage) = (node.span, stage);
            let mut origin = Origin::control(data.net.flag(false), stage, node.level);
            origin.resting = placement.constraints.regions.resting(id);
            origin.signal = match &node.kind {
                _ if node.width == 0 => origin.signal,
                Kind::Constant(value) => {
                    data.net.signal(Driver::Constant(value.clone()), node.width)
                }
                &(Kind::Input(input) | Kind::Await { input, .. }) => {
                    data.net.signal(Driver::InputData(input), node.width)
                }
                Kind::Apply { .. } => data.compute(id, stage),
                Kind::Phi { first, .. } => {
                    if placement.is_sequential(node.level) {
                        origin.through = placement.end(node.level);
                    }
                    let power_up = first.filter(|_| node.level == LoopId::CALLS);
                    let value = power_up.and_then(|first| nest.constant(first)).cloned();
                    data.net.register(node.width, value.map_or(Start::Unknown, Start::PowerUp))
                }
                Kind::Load { .. } | Kind::Shared { .. } => match schedule.binding.instance(id) {
                    Some(instance) => {
                        origin.is_reply = true;
                        data.reply(id, instance, buffered.contains(&id))
                    }
                    None => data.net.signal(Driver::InputData(replies[&id]), node.width),
                },
                Kind::Read { .. } => data.net.signal(Driver::InputData(replies[&id]), node.width),
                Kind::LateInput(_)
                | Kind::Write { .. }
                | Kind::Output { .. }
                | Kind::Store { .. }
                | Kind::Enter { .. }
                | Kind::Repeat { .. } => origin.signal,
            };
            let instance = schedule.binding.instance(id).filter(|_| origin.is_reply);
            let is_shared = instance.is_some_and(|own| schedule.binding.users[&own].len() > 1);
            match node.name.clone() {
                Some(name) if is_shared => _ = data.reply_names.insert(origin, name),
                Some(name) => _ = data.net.named(origin.signal, name),
                None => {}
            }
            data.values.push(origin);
        }
        data
    }

    fn compute(&mut self, id: Id, stage: u32) -> SignalId {
        let nest = self.schedule.placement.nest;
        let (operator, operands) = nest.applied(id).expect("only operators are computed");
        let operands: SmallVec<[SignalId; 3]> =
            operands.iter().map(|&o| self.at(o, stage)).collect();
        self.net.apply(operator, &operands, nest[id].width)
    }

    fn reply(&mut self, id: Id, instance: Instance, is_buffered: bool) -> SignalId {
        let (schedule, width) = (self.schedule, self.schedule.placement.nest[id].width);
        let output = match instance.resource {
            Resource::Ram(memory) => {
                let (ram, port) = (self.rams[&memory], instance.index as usize);
                self.net.signal(Driver::RamData { ram, port }, width)
            }
            Resource::Unit(unit) => {
                let name = schedule.placement.nest.units[unit].name;
                let build = || UnitCopy::new(&mut self.net, &schedule.units[unit], name);
                self.units.entry(instance).or_insert_with(build).result
            }
        };
        if !is_buffered {
            return output;
        }
        let buffer =
            ReplyBuffer::new(&mut self.net, output, schedule.placement.resources().latency(id));
        let value = buffer.value;
        self.buffers.push((id, buffer));
        value
    }

    /// The value as the iteration in `stage` sees it.
    pub fn at(&mut self, id: Id, stage: u32) -> SignalId {
        let origin = self.values[id.index()];
        let rewires = |(operator, operands): (Operator, &[Id])| {
            // An extension's operand needs fewer registers, and other wiring may need none.
            matches!(operator, Operator::ZeroExtend | Operator::SignExtend)
                || operator.is_wiring() && operands.iter().all(|&o| self.is_at_hand(o, stage))
        };
        if stage <= origin.through || !self.schedule.placement.nest.applied(id).is_some_and(rewires)
        {
            return self.carry(origin, stage);
        }
        let resumed = (self.net.span, self.net.stage);
        (self.net.span, self.net.stage) = (self.schedule.placement.nest[id].span, stage);
        let signal = self.compute(id, stage);
        (self.net.span, self.net.stage) = resumed;
        signal
    }

    /// Whether `stage` can read the value without a further register.
    fn is_at_hand(&self, id: Id, stage: u32) -> bool {
        let origin = self.values[id.index()];
        let last = self.copies.get(&origin).and_then(|copies| copies.last());
        stage <= last.map_or(origin.through, |copy| copy.1)
            || self.net.value(origin.signal).is_some()
    }

    pub fn carry(&mut self, origin: Origin, stage: u32) -> SignalId {
        if stage <= origin.through || self.net.value(origin.signal).is_some() {
            return origin.signal;
        }
        let Schedule { placement, stalls, .. } = self.schedule;
        let resumed = (self.net.span, self.net.stage);
        let first = self.net.signals[origin.signal.index()].clone();
        let copies = self.copies.entry(origin).or_default();
        while let (source, through) =
            copies.last().copied().unwrap_or((origin.signal, origin.through))
            && through < stage
        {
            let entered = through + 1;
            (self.net.span, self.net.stage) = (first.span, entered);
            let runs_free = stalls.runs_free(entered);
            // A resource's output is slow, so it drives one register for all of its users.
            let is_certain = runs_free && placement.jumps_from(entered).is_empty();
            let lifetime = match origin.is_reply && copies.is_empty() && is_certain {
                true => entered,
                false => stalls.lifetime(placement, origin.level, entered),
            };
            let resting = origin.resting.and_then(|value| {
                let level = placement.enclosing(origin.level, entered);
                let mut regions = placement.regions_at(through);
                let may_jump = regions.any(|region| placement.jumps[region].level == level);
                may_jump.then(|| (placement.head(level), value))
            });
            let register = if runs_free && lifetime == entered && resting.is_none() {
                self.net.delayed(source)
            } else {
                let register = self.net.register(first.width, Start::Unknown);
                let name = self.reply_names.get(&origin).or(first.name.as_ref());
                self.net.signals[register.index()].name = name.cloned();
                let outlives_stage = lifetime > entered || resting.is_some();
                self.copies_to_drive.push(StageRegister {
                    register,
                    source,
                    stage: entered,
                    outlives_stage,
                    resting,
                });
                register
            };
            copies.push((register, lifetime));
        }
        (self.net.span, self.net.stage) = resumed;
        copies[copies.partition_point(|&(_, through)| through < stage)].0
    }
}
