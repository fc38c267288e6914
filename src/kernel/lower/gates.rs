//! Gating functions, as in gated SSA. They turn the branches of one iteration into values: whether
//! a target is reached, and with which arguments.
//!
//! Each is a tree of selects over the branches since the nearest common dominator, so a value does
//! not wait for conditions that cannot change it.
//!
//! Where branches cross a lot, those trees would grow with the square of the blocks. There a target
//! asks only the branches that lead straight to it whether they were taken.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::kernel::ir::BlockId;
use crate::nest::{Builder, Id};

/// How many branches the trees of one iteration may pass, in all and for each branch so far.
const EFFORT: usize = 2_000;
const EFFORT_PER_BRANCH: usize = 6;
/// This many arguments weigh as much as the branch itself.
const ARGUMENTS_PER_EFFORT: usize = 8;

/// A block, or with `None` the end of the call.
pub type Target = Option<BlockId>;

/// An edge out of a part. It is taken if its condition holds and no earlier one's does; the last
/// is taken otherwise.
#[derive(Clone)]
pub struct Branch {
    pub condition: Id,
    pub target: Target,
    pub arguments: Vec<Id>,
}

impl Branch {
    fn weight(&self) -> usize {
        1 + self.arguments.len() / ARGUMENTS_PER_EFFORT
    }
}

/// A block or an inner loop.
struct Part {
    branches: Vec<Branch>,
    /// The parts that lead here.
    sources: Vec<usize>,
    /// Whether an iteration comes here.
    reached: Id,
    /// The latest control-equivalent part: one reached exactly when this is, as an `if` is for the
    /// block where its arms meet. Nothing between the two matters further on.
    equivalent: Option<usize>,
    /// The part that each branch leads to, where that is a later one.
    leads_to: Vec<Option<usize>>,
    /// Whether an iteration leaves by each branch, once that has been asked.
    taken: Vec<Id>,
}

/// Whether an iteration goes on to some targets, and with which arguments.
type Arrival = (Id, Vec<Id>);

/// A part, and a position among its branches.
type Departure = (usize, usize);

/// The parts of one iteration so far, in order. The first chooses the header.
pub struct Gates {
    parts: Vec<Part>,
    /// The branches to each target that has not been taken up yet.
    waiting: BTreeMap<Target, Vec<Departure>>,
    /// The latest part with each value of `reached`.
    by_reached: FxHashMap<Id, usize>,
    effort: usize,
}

impl Gates {
    pub fn new(start: Vec<Branch>, nest: &mut Builder) -> Self {
        let (parts, waiting, by_reached) = Default::default();
        let mut gates = Self { parts, waiting, by_reached, effort: EFFORT };
        gates.add(&[], nest.flag(true), start);
        gates
    }

    /// The targets that branches still lead to.
    pub fn open_targets(&self) -> Vec<Target> {
        self.waiting.keys().copied().collect()
    }

    /// Adds the part that is entered at `entries`.
    pub fn add(&mut self, entries: &[BlockId], reached: Id, branches: Vec<Branch>) {
        let (part, mut sources) = (self.parts.len(), Vec::new());
        for &entry in entries {
            for (source, branch) in self.waiting.remove(&Some(entry)).unwrap_or_default() {
                self.parts[source].leads_to[branch] = Some(part);
                sources.push(source);
            }
        }
        for (position, branch) in branches.iter().enumerate() {
            self.waiting.entry(branch.target).or_default().push((part, position));
            self.effort += EFFORT_PER_BRANCH * branch.weight();
        }
        let (equivalent, leads_to) =
            (self.by_reached.insert(reached, part), vec![None; branches.len()]);
        self.parts.push(Part {
            branches,
            sources,
            reached,
            equivalent,
            leads_to,
            taken: Vec::new(),
        });
    }

    /// Whether an iteration goes to any of the sorted `targets`, and its arguments if there is
    /// only one.
    pub fn gate(&mut self, targets: &[Target], nest: &mut Builder) -> Branch {
        let departures: Vec<Departure> =
            targets.iter().filter_map(|t| self.waiting.get(t)).flatten().copied().collect();
        let (condition, arguments) = match self.parts_before(&departures) {
            Some(parts) => self.tree(&parts, targets, nest),
            None => self.by_incoming_edges(&departures, targets.len() == 1, nest),
        };
        Branch { condition, target: targets[0], arguments }
    }

    /// The parts from `departures` back to their dominator, the latest first. Nothing if a tree
    /// over them takes more effort than is left. Each comes with the part that stands for it.
    fn parts_before(&mut self, departures: &[Departure]) -> Option<Vec<(usize, Option<usize>)>> {
        let weight = departures
            .first()
            .map_or(1, |&(part, branch)| self.parts[part].branches[branch].weight());
        let mut pending: BTreeSet<usize> = departures.iter().map(|&(part, _)| part).collect();
        let mut parts = Vec::new();
        while let Some(position) = pending.pop_last() {
            let part = &self.parts[position];
            // Any part under the same condition is equivalent. Skipping back to it past one that
            // is still to be visited would leave that part without its way on to this one.
            let equivalent = part
                .equivalent
                .filter(|equivalent| pending.last().is_none_or(|next| next <= equivalent));
            // Every path back passes the dominator, so it is the first part to be left alone.
            let sources = match equivalent {
                _ if pending.is_empty() => &[],
                Some(_) => equivalent.as_slice(),
                None => &part.sources[..],
            };
            let effort = (weight * part.branches.len()).max(sources.len());
            self.effort = self.effort.checked_sub(effort)?;
            pending.extend(sources);
            parts.push((position, equivalent));
        }
        Some(parts)
    }

    fn tree(
        &self,
        parts: &[(usize, Option<usize>)],
        targets: &[Target],
        nest: &mut Builder,
    ) -> Arrival {
        let (mut onward, never) = (FxHashMap::<usize, Arrival>::default(), nest.flag(false));
        for &(position, equivalent) in parts {
            let part = &self.parts[position];
            let own = match onward.remove(&position) {
                Some(of_equivalent) => of_equivalent,
                None => part.onward(&onward, targets, nest),
            };
            onward.extend(equivalent.map(|equivalent| (equivalent, own.clone())));
            onward.insert(position, own);
        }
        let dominator = parts.last().map_or(0, |&(position, _)| position);
        let (goes, arguments) = onward.remove(&dominator).unwrap_or((never, Vec::new()));
        (nest.and(self.parts[dominator].reached, goes), arguments)
    }

    fn by_incoming_edges(
        &mut self,
        departures: &[Departure],
        has_arguments: bool,
        nest: &mut Builder,
    ) -> Arrival {
        let (mut any, mut arguments) = (nest.flag(false), None);
        for &(part, branch) in departures {
            let part = &mut self.parts[part];
            let taken = part.taken(branch, nest);
            any = nest.or(any, taken);
            let own = has_arguments.then_some(&part.branches[branch].arguments[..]);
            arguments = choose(taken, own, arguments, nest);
        }
        (any, arguments.unwrap_or_default())
    }
}

impl Part {
    /// For an iteration that comes here. `onward` has the same for the later parts on the way.
    fn onward(
        &self,
        onward: &FxHashMap<usize, Arrival>,
        targets: &[Target],
        nest: &mut Builder,
    ) -> Arrival {
        let (always, never) = (nest.flag(true), nest.flag(false));
        let (mut goes, mut arguments) = (None, None::<Vec<Id>>);
        for (branch, lead) in self.branches.iter().zip(&self.leads_to).rev() {
            let (own_goes, own_arguments) = match lead.and_then(|lead| onward.get(&lead)) {
                Some((goes, arguments)) => (*goes, Some(&arguments[..])),
                None if lead.is_none() && targets.binary_search(&branch.target).is_ok() => {
                    (always, Some(if targets.len() == 1 { &branch.arguments[..] } else { &[] }))
                }
                None => (never, None),
            };
            goes =
                Some(goes.map_or(own_goes, |later| nest.select(branch.condition, own_goes, later)));
            arguments = choose(branch.condition, own_arguments, arguments, nest);
        }
        (goes.unwrap_or(never), arguments.unwrap_or_default())
    }

    fn taken(&mut self, branch: usize, nest: &mut Builder) -> Id {
        if self.taken.is_empty() {
            let mut undecided = self.reached;
            for branch in &self.branches[..self.branches.len() - 1] {
                self.taken.push(nest.and(undecided, branch.condition));
                let passed = nest.not(branch.condition);
                undecided = nest.and(undecided, passed);
            }
            self.taken.push(undecided);
        }
        self.taken[branch]
    }
}

/// The arguments `set` where `condition` holds, and else `clear`. A missing side does not matter.
fn choose(
    condition: Id,
    set: Option<&[Id]>,
    clear: Option<Vec<Id>>,
    nest: &mut Builder,
) -> Option<Vec<Id>> {
    match (set, clear) {
        (Some(set), Some(clear)) => {
            Some(set.iter().zip(clear).map(|(&a, b)| nest.select(condition, a, b)).collect())
        }
        (set, clear) => set.map(<[Id]>::to_vec).or(clear),
    }
}
