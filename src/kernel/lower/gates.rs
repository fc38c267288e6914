//! Turns the branches of one iteration into values: whether a target is reached, and with which
//! arguments. Each is a tree of selects over the branches since the nearest common dominator, so a
//! value does not wait for conditions that cannot change it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::kernel::ir::BlockId;
use crate::schedule::nest::{Builder, Id};

/// A block, or with `None` the end of the call.
pub type Target = Option<BlockId>;

/// A way out of a part. It is taken if its condition holds and no earlier one's does; the last
/// is taken otherwise.
#[derive(Clone)]
pub struct Way {
    pub condition: Id,
    pub target: Target,
    pub arguments: Vec<Id>,
}

struct Unit {
    ways: Vec<Way>,
    /// The units that lead here.
    sources: Vec<usize>,
    dominator: usize,
    /// Whether an iteration comes here.
    reached: Id,
    /// The unit that each way leads to, where that is a later one.
    leads_to: Vec<Option<usize>>,
}

/// The parts of one iteration so far, in order. The first chooses the header.
pub struct Gates {
    units: Vec<Unit>,
    /// The units with a way to each target that has not been taken up yet.
    waiting: BTreeMap<Target, Vec<usize>>,
}

impl Gates {
    pub fn new(start: Vec<Way>, nest: &mut Builder) -> Self {
        let mut gates = Self { units: Vec::new(), waiting: BTreeMap::new() };
        gates.add(&[], nest.flag(true), start);
        gates
    }

    /// The targets that ways still lead to.
    pub fn open_targets(&self) -> Vec<Target> {
        self.waiting.keys().copied().collect()
    }

    /// Adds the part that is entered at `entries`.
    pub fn add(&mut self, entries: &[BlockId], reached: Id, ways: Vec<Way>) {
        let (unit, mut sources) = (self.units.len(), Vec::new());
        for &entry in entries {
            for source in self.waiting.remove(&Some(entry)).unwrap_or_default() {
                let Unit { ways, leads_to, .. } = &mut self.units[source];
                let entering =
                    ways.iter().zip(leads_to).filter(|(way, _)| way.target == Some(entry));
                entering.for_each(|(_, lead)| *lead = Some(unit));
                sources.push(source);
            }
        }
        ways.iter().for_each(|way| self.waiting.entry(way.target).or_default().push(unit));
        let (dominator, leads_to) = (self.common_dominator(&sources), vec![None; ways.len()]);
        self.units.push(Unit { ways, sources, dominator, reached, leads_to });
    }

    fn common_dominator(&self, units: &[usize]) -> usize {
        let mut frontier: BTreeSet<usize> = units.iter().copied().collect();
        while let Some(latest) = frontier.pop_last() {
            if frontier.is_empty() {
                return latest;
            }
            frontier.insert(self.units[latest].dominator);
        }
        0
    }

    /// Whether an iteration goes to any of `targets`, and its arguments if there is only one.
    pub fn gate(&self, targets: &[Target], nest: &mut Builder) -> Way {
        let sources: Vec<usize> =
            targets.iter().filter_map(|t| self.waiting.get(t)).flatten().copied().collect();
        let dominator = self.common_dominator(&sources);
        let mut pending: BTreeSet<usize> = sources.into_iter().collect();
        // For each unit on the way: whether it goes on to the targets, and with what.
        let mut onward: FxHashMap<usize, (Id, Vec<Id>)> = FxHashMap::default();
        let (always, never) = (nest.flag(true), nest.flag(false));
        while let Some(position) = pending.pop_last() {
            let unit = &self.units[position];
            let (mut goes, mut arguments) = (None, None::<Vec<Id>>);
            for (way, lead) in unit.ways.iter().zip(&unit.leads_to).rev() {
                let (own_goes, own_arguments) = match lead.and_then(|lead| onward.get(&lead)) {
                    Some((goes, arguments)) => (*goes, Some(&arguments[..])),
                    None if lead.is_none() && targets.contains(&way.target) => {
                        (always, Some(if targets.len() == 1 { &way.arguments[..] } else { &[] }))
                    }
                    None => (never, None),
                };
                goes = Some(
                    goes.map_or(own_goes, |later| nest.select(way.condition, own_goes, later)),
                );
                arguments = match (own_arguments, arguments) {
                    (Some(own), Some(later)) => Some(
                        own.iter()
                            .zip(later)
                            .map(|(&a, b)| nest.select(way.condition, a, b))
                            .collect(),
                    ),
                    (own, later) => own.map(<[Id]>::to_vec).or(later),
                };
            }
            onward.insert(position, (goes.unwrap_or(never), arguments.unwrap_or_default()));
            if position != dominator {
                pending.extend(&unit.sources);
            }
        }
        let (goes, arguments) = onward.remove(&dominator).unwrap_or((never, Vec::new()));
        Way {
            condition: nest.and(self.units[dominator].reached, goes),
            target: targets[0],
            arguments,
        }
    }
}
