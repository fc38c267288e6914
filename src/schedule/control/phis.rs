//! The registers that last from one iteration to the next: phis, first flags and stop flags.

use super::stages::{Stage, Stages};
use crate::graph::pipeline::SignalId;
use crate::nest::{Id, LoopId};

pub fn drive(stages: &mut Stages) {
    let placement = stages.placement;
    for level in placement.nest.loop_ids() {
        placement.registers(level).for_each(|(phi, written)| drive_phi(stages, phi, written));
        if level != LoopId::CALLS {
            let head = placement.head(level);
            stages.move_to(head);
            let Stage { fire, accepts, .. } = stages[head];
            let moves = stages.data.net.any(&[accepts, fire]);
            stages.data.net.drive(stages.firsts[level.index()], accepts, moves);
        }
    }
    for (level, stopped) in std::mem::take(&mut stages.stops) {
        drive_stop(stages, level, stopped);
    }
}

/// A stop counts only while no later run of the loop has begun behind it.
fn drive_stop(stages: &mut Stages, level: LoopId, stopped: SignalId) {
    let (placement, head) = (stages.placement, stages.placement.head(level));
    let Some(stop) = placement.nest.stop(level) else { return };
    let stage = placement.stage(stop).max(head);
    stages.move_to(stage);
    let mut terms = vec![stages[stage].fire, stages.data.at(stop, stage)];
    for behind in head..stage {
        let begun = [stages[behind].valid, stages.is_first(level, behind)];
        let begun = stages.data.net.all(&begun);
        terms.push(stages.data.net.not(begun));
    }
    let (restarts, net) = (stages[head].accepts, &mut stages.data.net);
    let stops = net.all(&terms);
    let (value, changes) = (net.not(restarts), net.any(&[restarts, stops]));
    net.drive(stopped, value, changes);
}

/// Whether what comes to `stage` next is the first iteration of `inner`, of `outer` and of the
/// loops between them.
fn restarts(stages: &mut Stages, inner: LoopId, outer: LoopId, stage: u32) -> SignalId {
    let placement = stages.placement;
    let loops = placement.nest.ancestors(inner).take_while(|&level| level >= outer);
    // Whatever comes to a loop's head is its first iteration.
    let begun = loops.filter(|&level| placement.head(level) < stage);
    let mut terms: Vec<_> = begun.map(|level| stages.is_first(level, stage - 1)).collect();
    if !terms.is_empty() {
        terms.push(stages[stage - 1].offers);
    }
    stages.data.net.all(&terms)
}

fn drive_phi(stages: &mut Stages, phi: Id, written: u32) {
    let (placement, node) = (stages.placement, &stages.placement.nest[phi]);
    let (level, read) = (node.level, placement.stage(phi));
    let outermost = &placement.nest[placement.outermost(phi)];
    stages.move_to(read);
    let (register, next) = (stages.data.at(phi, read), stages.data.at(node.next(), written));
    let mut writes = stages.completes(level, written);
    // A sequential loop's head keeps its registers to itself until the last write is past.
    if written > read && !placement.is_sequential(level) {
        let goes_on = stages.goes_on(level, written);
        writes = stages.data.net.all(&[writes, goes_on]);
    }
    let Some(first) = outermost.first().filter(|_| level != LoopId::CALLS) else {
        return stages.data.net.drive(register, next, writes);
    };
    let (first, own) = (stages.data.at(first, read - 1), stages[read]);
    let is_due = restarts(stages, level, outermost.level, read);
    let loads = stages.data.net.all(&[is_due, own.accepts]);
    let is_in_empty_head = read == placement.head(level)
        && stages.stalls.is_half_rate(placement, read)
        && written <= placement.decision(level);
    // Which value to take is known from registers, long before whether to take it.
    let takes_first = if is_in_empty_head {
        loads
    } else if written > read {
        let is_last = stages.ends(placement.open_within(level, written), written);
        let terms = [stages[written].valid, is_last, stages.goes_on(level, written)];
        let will_write = stages.data.net.all(&terms);
        stages.data.net.not(will_write)
    } else if read > placement.head(level) {
        is_due
    } else {
        let goes_on = stages.goes_on(level, read);
        let stays = stages.data.net.all(&[own.valid, goes_on]);
        stages.data.net.unless(is_due, stays)
    };
    let net = &mut stages.data.net;
    let (value, changes) = (net.select(takes_first, first, next), net.any(&[loads, writes]));
    net.drive(register, value, changes);
}
