//! Counts, over a whole run, each loop's iterations and the cycles in which each group is at work.

use std::collections::BTreeMap;

use super::loops::Measured;
use super::outline::Outline;

pub struct Tally {
    /// By group.
    parents: Vec<Option<usize>>,
    cycles: Vec<u64>,
    last_busy: Vec<u64>,
    /// By loop.
    starts: Vec<Starts>,
}

#[derive(Clone, Default)]
struct Starts {
    count: u64,
    last: Option<u64>,
    /// How often each distance between two iterations came.
    distances: BTreeMap<u64, u64>,
}

impl Tally {
    pub fn new(outline: &Outline, loops: usize) -> Self {
        let parents: Vec<_> = outline.groups.iter().map(|group| group.parent).collect();
        let (cycles, last_busy) = (vec![0; parents.len()], vec![0; parents.len()]);
        Self { parents, cycles, last_busy, starts: vec![Starts::default(); loops] }
    }

    /// The group is at work in this cycle, and so are those around it. Cycles count from 1.
    pub fn note_work(&mut self, group: usize, cycle: u64) {
        let mut next = Some(group);
        while let Some(group) = next.filter(|&group| self.last_busy[group] < cycle) {
            self.last_busy[group] = cycle;
            self.cycles[group] += 1;
            next = self.parents[group];
        }
    }

    pub fn note_iteration(&mut self, level: usize, cycle: u64) {
        let starts = &mut self.starts[level];
        starts.count += 1;
        if let Some(last) = starts.last.replace(cycle) {
            *starts.distances.entry(cycle - last).or_default() += 1;
        }
    }

    pub fn cycles(&self, group: usize) -> u64 {
        self.cycles[group]
    }

    pub fn of_loop(&self, level: usize) -> Measured {
        let Starts { count, distances, .. } = &self.starts[level];
        // Of distances that come equally often, the longer may be the pause between two runs.
        let usual = distances.iter().rev().max_by_key(|(_, times)| **times);
        Measured {
            iterations: Some(*count),
            cycles: Some(self.cycles[level]),
            measured_interval: usual.map(|(distance, _)| *distance),
        }
    }
}
