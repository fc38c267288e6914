//! Moves pure ops to later stages where carrying their operands takes fewer registers than carrying
//! their results.
//!
//! ```text
//! stage 1: %wide = muli %a, %b    =>    stage 4: %wide = muli %a, %b     (8 + 8 bits in, 32 out)
//! stage 5: store %wide, @m[%i]          stage 5: store %wide, @m[%i]
//! ```

use super::{Jump, Placement};
use crate::nest::{Id, Kind, Role};

/// The stages in which a value is read, and the time that its first readers still need there.
#[derive(Clone, Copy)]
struct Readers {
    first: u32,
    last: u32,
    tail: f32,
}

impl Readers {
    const NONE: Self = Self { first: u32::MAX, last: 0, tail: 0.0 };

    fn add(&mut self, stage: u32, tail: f32) {
        if stage < self.first || stage == self.first && tail > self.tail {
            (self.first, self.tail) = (stage, tail);
        }
        self.last = self.last.max(stage);
    }
}

impl Placement<'_> {
    /// The stage in which `id` reads an operand. Nothing for a phi without a register, and for a
    /// guard, which is part of its loop's condition.
    pub fn reads_in(&self, id: Id, role: Role) -> Option<u32> {
        let node = &self.nest[id];
        match node.kind {
            Kind::Phi { .. } if role == Role::Next => self.written.get(&id).copied(),
            Kind::Phi { .. } => Some(self.stage(id).saturating_sub(1)),
            Kind::Load { .. } | Kind::Store { .. } | Kind::Shared { .. } => Some(self.request(id)),
            Kind::Enter { .. } => None,
            Kind::Output { .. } => Some(self.last_stage()),
            Kind::Repeat { .. } if role == Role::Stop => Some(self.stage(node.operand(role))),
            _ => Some(self.stage(id)),
        }
    }

    fn note_reads(&self, id: Id, tail: f32, readers: &mut [Readers]) {
        for (role, operand) in self.nest[id].operands() {
            if let Some(stage) = self.reads_in(id, role) {
                readers[operand.index()].add(stage, tail + self.resources().delay(id, role));
            }
        }
    }

    /// `budget` is the time in a stage that logic may take.
    pub(super) fn sink(&mut self, budget: f32) {
        let (nest, uses) = (self.nest, self.nest.use_counts());
        let mut readers = vec![Readers::NONE; nest.nodes.len()];
        nest.ids()
            .filter(|&id| !nest[id].is_pure())
            .for_each(|id| self.note_reads(id, 0.0, &mut readers));
        // The earlier an address is known, the sooner a younger access can tell that it may go.
        for access in self.open_hazards().flat_map(|hazard| [hazard.older, hazard.younger]) {
            for operand in [nest[access].predicate(), nest[access].address()] {
                readers[operand.index()].add(self.stage(operand), budget);
            }
        }
        for &Jump { predicate, .. } in &self.jumps {
            readers[predicate.index()]
                .add(self.stage(predicate), self.resources().handshake_delay());
        }
        for id in nest.ids().rev().filter(|&id| nest.applied(id).is_some()) {
            let (node, own, stage) = (&nest[id], readers[id.index()], self.stage(id));
            let slowest = self.resources().longest_delay(id);
            // The register behind a block RAM is late, and an op may come to read that.
            let slowest = slowest.max(self.arrival(id, own.first.min(own.last).max(stage + 1)));
            let latest =
                own.first.min(own.last).saturating_sub(u32::from(slowest + own.tail > budget));
            let latest = self.latest_for(id, latest);
            // An operand's registers serve all its readers, so each pays a share.
            let carrying = |operand: Id| {
                let more = latest.saturating_sub(readers[operand.index()].last.max(stage));
                more as f32 * nest[operand].width as f32 / uses[operand.index()] as f32
            };
            let variables = node.reads().filter(|&operand| nest.constant(operand).is_none());
            if latest > stage
                && variables.map(carrying).sum::<f32>()
                    <= (latest - stage) as f32 * node.width as f32
            {
                self.stage[id.index()] = latest;
            }
            let tail = if self.stage(id) == own.first { own.tail } else { 0.0 };
            self.note_reads(id, tail, &mut readers);
        }
        for id in nest.ids().filter(|&id| nest.applied(id).is_some()) {
            self.finish[id.index()] = self.arrival(id, self.stage(id));
        }
    }

    /// The last stage that reads each value, or 0.
    pub fn last_reads(&self) -> Vec<u32> {
        let mut readers = vec![Readers::NONE; self.nest.nodes.len()];
        self.nest.ids().for_each(|id| self.note_reads(id, 0.0, &mut readers));
        readers.into_iter().map(|readers| readers.last).collect()
    }
}
