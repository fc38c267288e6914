//! Unbounded queues without endless runs.
//!
//! A source or a free ring would fill an unbounded queue for ever. So a process that is not sure to
//! stop may lead its readers only by so much, and the lead grows when an output or a store would
//! otherwise go without a token (Parks's method).

use super::execution::Execution;
use super::network::{Action, Process};

impl Execution<'_, '_> {
    pub fn longest_queue(&self, process: usize) -> usize {
        self.queue_lengths(process).max().unwrap_or(0)
    }

    #[inline]
    fn queue_lengths(&self, process: usize) -> impl Iterator<Item = usize> {
        self.network.processes[process].feeds.iter().map(|&link| self.queues[link].len())
    }

    #[inline]
    pub fn has_room(&self, process: usize) -> bool {
        let lead = self.states[process].lead;
        self.network.is_finite[process] || self.queue_lengths(process).all(|length| length <= lead)
    }

    /// The processes that lack only room, among those that an output or a store waits for. A merge
    /// counts as waiting too, since a token that it never sees could hide a race.
    pub fn held_back(&self) -> Vec<usize> {
        let network = self.network;
        let writer = |link: usize| network.links[link].writer;
        let mut pending = Vec::new();
        for &id in &network.connected {
            match network.processes[id].action {
                Action::Output(_) | Action::Store(_) => pending.push(id),
                Action::Merge => pending.extend(self.lacking(id).map(writer)),
                _ => {}
            }
        }
        let (mut seen, mut held_back) = (vec![false; network.processes.len()], Vec::new());
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut seen[id], true) {
                continue;
            }
            let (process, before) = (&network.processes[id], pending.len());
            pending.extend(self.lacking(id).map(writer));
            let has_tokens = match process.action {
                Action::Merge => pending.len() - before < process.inputs.len(),
                Action::Unit(_) => true,
                _ => pending.len() == before,
            };
            held_back.extend((has_tokens && !self.has_room(id)).then_some(id));
        }
        held_back
    }

    /// The empty links from which a process could take its next token.
    fn lacking(&self, id: usize) -> impl Iterator<Item = usize> {
        let Process { action, inputs, .. } = &self.network.processes[id];
        let links = match action {
            Action::Mux => {
                let select = self.queues[inputs.start].front();
                let named = select.map_or(0, |select| select.value.low_word().saturating_add(1));
                let link = inputs.start.saturating_add(named as usize).min(inputs.end - 1);
                link..link + 1
            }
            _ => inputs.clone(),
        };
        links.filter(|&link| self.queues[link].is_empty())
    }
}
