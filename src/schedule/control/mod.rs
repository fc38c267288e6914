//! Control: the registers and logic that carry out a schedule.
//!
//! The waits are derived from where the ops ended up, so they are right for every placement.

mod datapath;
mod figures;
mod handshakes;
mod interlock;
mod jumps;
mod phis;
mod replies;
mod requests;
mod stages;
mod structural;
mod subjects;
mod units;

use self::handshakes::Handshakes;
use self::interlock::Interlocks;
use self::stages::Stages;
use self::structural::StructuralHazards;
use super::{Schedule, channels, estimate};
use crate::graph::pipeline::Pipeline;

pub fn build(schedule: &Schedule) -> Pipeline {
    let (placement, stalls) = (&schedule.placement, &schedule.stalls);
    let channels = channels::by_stage(placement);
    let mut stages = Stages::new(schedule);
    let (interlocks, structural) = (Interlocks::of(schedule), StructuralHazards::of(schedule));
    let mut handshakes = Handshakes::default();

    // Room passes from each stage to the one before it.
    for stage in stages.backwards().filter(|&stage| !stalls.runs_free(stage)) {
        stages.move_to(stage);
        let channels = &channels[stage as usize];
        let (held, blocked) = interlocks.waits(&mut stages, stage, !channels.offers.is_empty());
        let reasons = [blocked, structural.collides(&mut stages, stage)];
        let (room, offers) = (stages.room_after(stage), stages[stage].offers);
        let net = &mut stages.data.net;
        let blocked = net.any(&reasons);
        let blocked = net.named(blocked, "wait");
        let (free, proceeds) = (net.unless(offers, held), net.unless(room, blocked));
        let is_plain = channels.is_empty() && net.is(held, false) && net.is(blocked, false);
        let (done, fire) = handshakes.connect(&mut stages.data, stage, channels, free, proceeds);
        let done = stages.data.net.unless(done, blocked);
        stages.finish_stage(stage, done, fire, is_plain);
    }
    let mut pipeline =
        Pipeline { figures: estimate::figures(placement, stalls), ..Pipeline::default() };
    pipeline.rams = requests::drive(&mut stages);
    phis::drive(&mut stages);
    pipeline.figures.stages = figures::stages(&mut stages);
    pipeline.figures.units = figures::units(schedule);
    handshakes.attach(&mut pipeline);
    stages.finish().finish(pipeline)
}
