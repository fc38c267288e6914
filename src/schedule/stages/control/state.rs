//! The registers that last from one iteration to the next: phis, first flags and stop flags.

use super::{Control, Stage};
use crate::graph::pipeline::SignalId;
use crate::nest::{Id, LoopId};

impl Control<'_> {
    /// A stop counts only while no later run of the loop has begun behind it.
    pub(super) fn drive_stops(&mut self) {
        for (level, stopped) in std::mem::take(&mut self.stops) {
            let (head, stop) = (self.schedule.head(level), self.schedule.nest.stop(level));
            let Some(stop) = stop else { continue };
            let stage = self.schedule.stage(stop).max(head);
            self.move_to(stage);
            let mut terms = vec![self.stages[stage as usize].fire, self.data.at(stop, stage)];
            for behind in head..stage {
                let begun =
                    [self.valid(behind), self.data.carry(self.firsts[level.index()], behind)];
                let begun = self.data.net.all(&begun);
                terms.push(self.data.net.not(begun));
            }
            let (stops, restarts) = (self.data.net.all(&terms), self.stages[head as usize].accepts);
            let (value, changes) =
                (self.data.net.not(restarts), self.data.net.any(&[restarts, stops]));
            self.data.net.drive(stopped, value, changes);
        }
    }

    pub(super) fn drive_phis(&mut self) {
        let nest = self.schedule.nest;
        for level in nest.loop_ids() {
            self.schedule.registers(level).for_each(|(phi, written)| self.drive_phi(phi, written));
            if level != LoopId::CALLS {
                let head = self.schedule.head(level);
                self.move_to(head);
                let Stage { fire, accepts, .. } = self.stages[head as usize];
                let moves = self.data.net.any(&[accepts, fire]);
                self.data.net.drive(self.firsts[level.index()], accepts, moves);
            }
        }
    }

    /// Whether what comes to `stage` next is the first iteration of `inner`, of `outer` and of the
    /// loops between them.
    fn restarts(&mut self, inner: LoopId, outer: LoopId, stage: u32) -> SignalId {
        let schedule = self.schedule;
        let loops = schedule.nest.ancestors(inner).take_while(|&level| level >= outer);
        // Whatever comes to a loop's head is its first iteration.
        let begun = loops.filter(|&level| schedule.head(level) < stage);
        let mut terms: Vec<_> =
            begun.map(|level| self.data.carry(self.firsts[level.index()], stage - 1)).collect();
        if !terms.is_empty() {
            terms.push(self.stages[stage as usize - 1].offers);
        }
        self.data.net.all(&terms)
    }

    fn drive_phi(&mut self, phi: Id, written: u32) {
        let (schedule, node) = (self.schedule, &self.schedule.nest[phi]);
        let (level, read) = (node.level, schedule.stage(phi));
        let outermost = &schedule.nest[schedule.outermost.get(&phi).copied().unwrap_or(phi)];
        self.move_to(read);
        let (register, next) = (self.data.at(phi, read), self.data.at(node.next(), written));
        let mut writes = self.completes(level, written);
        if written > read {
            let goes_on = self.goes_on(level, written);
            writes = self.data.net.all(&[writes, goes_on]);
        }
        let Some(first) = outermost.first().filter(|_| level != LoopId::CALLS) else {
            return self.data.net.drive(register, next, writes);
        };
        let (first, own) = (self.data.at(first, read - 1), self.stages[read as usize]);
        let is_due = self.restarts(level, outermost.level, read);
        let loads = self.data.net.all(&[is_due, own.accepts]);
        // Which value to take is known from registers, long before whether to take it.
        let takes_first = if written > read {
            let is_last = self.ends(schedule.open_within(level, written), written);
            let terms = [self.valid(written), is_last, self.goes_on(level, written)];
            let will_write = self.data.net.all(&terms);
            self.data.net.not(will_write)
        } else if read > schedule.head(level) {
            is_due
        } else if schedule.is_relaxed(read) {
            loads
        } else {
            let goes_on = self.goes_on(level, read);
            let stays = self.data.net.all(&[own.valid, goes_on]);
            self.data.net.unless(is_due, stays)
        };
        let (value, changes) =
            (self.data.net.select(takes_first, first, next), self.data.net.any(&[loads, writes]));
        self.data.net.named(changes, "update");
        self.data.net.drive(register, value, changes);
    }
}
