//! Notices races: two events at a merge or a memory, neither of which is among the other's causes.

use super::causes::{Causes, Site};
use super::execution::Execution;
use super::network::Action;
use super::storage::LastCalls;
use crate::base::diagnostic::{Diagnostic, Span};

impl Execution<'_, '_> {
    /// Notes a race if the link's first token could have come before the merge's last.
    pub fn check_rival(&mut self, id: usize, link: usize) {
        let (network, state) = (self.network, &self.states[id]);
        let (Some(site), Some(rival)) = (network.processes[id].site, self.queues[link].front())
        else {
            return;
        };
        if link != state.last_choice && rival.causes.last_event(site) < state.firings {
            let mut rivals = [state.last_choice, link];
            rivals.sort_unstable();
            let span = self.span(id);
            self.races.entry(id).or_insert_with(|| {
                let [a, b] = rivals.map(|link| network.flat.describe(network.links[link].channel));
                Diagnostic::warning(
                    span,
                    format!("{a} and {b} race at this merge, so their order depends on timing"),
                )
            });
        }
    }

    /// A token that a merge never took may have raced with one that it did.
    pub fn find_waiting_rivals(&mut self) {
        for (id, process) in self.network.processes.iter().enumerate() {
            if let Action::Merge = process.action {
                process.inputs.clone().for_each(|link| self.check_rival(id, link));
            }
        }
    }

    /// Notes a race with an unordered call of another kernel, if either of the two changes the memory.
    pub fn order_call(&mut self, id: usize, memory: usize, changes: bool, causes: &Causes) {
        let (processes, event) = (&self.network.processes, self.states[id].firings + 1);
        let is_unordered = |&(&other, last): &(&usize, &LastCalls)| {
            let known = processes[other].site.map_or(0, |site| causes.last_event(site));
            other != id && known < if changes { last.any } else { last.changing }
        };
        let calls = &mut self.memories[memory].calls;
        let rival = calls.iter().find(is_unordered).map(|(&other, _)| other);
        let own = calls.entry(id).or_default();
        *own = LastCalls { any: event, changing: if changes { event } else { own.changing } };
        if let Some(rival) = rival {
            let message = "nothing orders the calls of two kernels that share a memory, so the \
                           result depends on timing";
            let race = Diagnostic::warning(self.span(id), message);
            let race = race.with_label(self.span(rival), "the other kernel");
            self.races.entry(id).or_insert(race);
        }
    }

    /// Notes a race with each unordered access to the address, and returns the causes of the reply.
    pub fn order_access(
        &mut self,
        id: usize,
        site: Site,
        memory: usize,
        address: u64,
        causes: &Causes,
    ) -> Causes {
        let processes = &self.network.processes;
        let stores = |port: usize| matches!(processes[port].action, Action::Store(_));
        let event = self.states[id].firings + 1;
        let touched = self.memories[memory].touched.entry(address).or_default();
        touched.retain(|(port, _)| *port != id);
        let is_unordered = |&&(port, event): &&(usize, u64)| {
            (stores(id) || stores(port))
                && processes[port].site.is_some_and(|site| causes.last_event(site) < event)
        };
        // Store ports are numbered last, so a race with a store is the one that is reported.
        let rival = touched.iter().filter(is_unordered).map(|&(port, _)| port).max();
        touched.push((id, event));
        if let Some(rival) = rival {
            self.memories[memory].stores_race |= stores(id) && stores(rival);
            let first_port = self.network.memories[memory].ports.start;
            if !self.races.contains_key(&first_port) {
                let message = format!(
                    "nothing orders two accesses to element {address}, so the result depends on timing"
                );
                let race = Diagnostic::warning(self.access_span(id), message);
                self.races.insert(
                    first_port,
                    race.with_label(self.access_span(rival), "the other access"),
                );
            }
        }
        causes.with_event(site, event)
    }

    fn span(&self, id: usize) -> Span {
        self.network.flat.nodes[self.network.processes[id].node].span
    }

    fn access_span(&self, port: usize) -> Span {
        let address = self.network.links[self.network.processes[port].inputs.end - 1].channel;
        self.network.flat.channels[self.network.root(address)].span
    }
}
