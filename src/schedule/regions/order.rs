//! Gathers the ops of one loop into regions.
//!
//! Accesses and inner loops keep their order, and a run of them under one predicate is a region. An
//! operator waits until something needs it, and then joins the innermost open region outside of
//! which it does not matter. So the selects that merge several branches come behind them all, and
//! one jump can pass every branch that is not taken.

use rustc_hash::FxHashMap;

use super::literals::Literals;
use super::relevance::{Relevance, predicate};
use super::{Step, length};
use crate::nest::{Id, Kind, LoopId, Nest};
use crate::schedule::resources::Resources;

/// The cycles that a jump must be expected to save, since its region takes stages of its own.
const LEAST_SAVING: f64 = 1.7;
/// A branch is taken as often as not, but a long conjunction is often one case of a few.
const LEAST_CHANCE: f64 = 0.125;

/// What the loops of one nest have in common.
pub struct Gathering<'a> {
    pub resources: &'a Resources<'a>,
    pub relevance: &'a Relevance<'a>,
    pub may_jump: &'a [bool],
    pub period: f32,
}

/// A region that may yet grow. The outermost is the loop's body.
struct Open {
    /// A position in `Body::regions`.
    region: usize,
    /// All hold exactly when it runs.
    literals: Literals,
    opening: Option<Step>,
    steps: Vec<Step>,
    /// The access or the loop that began it.
    first: Id,
}

struct Body<'a> {
    all: &'a Gathering<'a>,
    nest: &'a Nest,
    open: Vec<Open>,
    /// Of each region so far, the one around it and how many are around it.
    regions: Vec<(usize, usize)>,
    /// The region of each value that has its place.
    homes: FxHashMap<Id, usize>,
    /// The operators so far, and those that have no place yet.
    operators: Vec<Id>,
    waiting: FxHashMap<Id, Literals>,
}

impl Gathering<'_> {
    /// From a loop's `Enter` through its `Repeat`.
    pub fn steps(&self, level: LoopId) -> Vec<Step> {
        let nest = self.resources.nest;
        let (enter, repeat) = (nest[level].enter, nest[level].repeat);
        if !self.may_jump[level.index()] {
            return (enter.index()..=repeat.index()).map(Id::new).map(Step::Place).collect();
        }
        let (literals, steps) = (self.relevance.running(level).clone(), vec![Step::Place(enter)]);
        let open = vec![Open { region: 0, literals, opening: None, steps, first: enter }];
        let (homes, operators, waiting) = Default::default();
        let mut body =
            Body { all: self, nest, open, regions: vec![(0, 0)], homes, operators, waiting };
        let mut id = Id::new(enter.index() + 1);
        while id < repeat {
            id = Id::new(body.visit(id).index() + 1);
        }
        body.close_to(0);
        let rest = body.operators.iter().copied().filter(|id| body.waiting.contains_key(id));
        let mut steps = std::mem::take(&mut body.open[0].steps);
        steps.extend(rest.chain([repeat]).map(Step::Place));
        steps
    }
}

impl Body<'_> {
    fn depth(&self) -> usize {
        self.open.len() - 1
    }

    /// Returns the last node that it has dealt with.
    fn visit(&mut self, id: Id) -> Id {
        let (nest, relevance, level) = (self.nest, self.all.relevance, self.nest[id].level);
        if matches!(nest[id].kind, Kind::Apply { .. } | Kind::Shared { .. }) {
            self.operators.push(id);
            self.waiting.insert(id, relevance.needed_if(id));
            return id;
        }
        let (last, steps) = match nest[id].is_enter() {
            true => (nest[level].repeat, self.all.steps(level)),
            false => (id, vec![Step::Place(id)]),
        };
        let nodes = (id.index()..=last.index()).map(Id::new);
        let operands = nodes.clone().flat_map(|node| nest[node].reads());
        let operands: Vec<Id> = operands.filter(|&operand| operand < id).collect();
        let tested =
            predicate(nest, id).filter(|_| !nest[id].is_enter() || relevance.is_optional(level));
        let own = tested.map(|tested| relevance.predicates.when(tested, true)).unwrap_or_default();
        let literals = own.and(&self.open[0].literals);

        self.close_to(self.deepest(&literals));
        self.demand(tested.as_slice());
        self.begin(id, tested, &literals);
        self.demand(&operands);
        // An operand may have closed the region.
        self.begin(id, tested, &literals);
        let depth = self.depth();
        self.homes.extend(nodes.map(|node| (node, self.open[depth].region)));
        self.open[depth].steps.extend(steps);
        last
    }

    /// The depth of the innermost open region that runs whenever `literals` hold.
    fn deepest(&self, literals: &Literals) -> usize {
        self.open[1..].iter().take_while(|open| literals.implies(&open.literals)).count()
    }

    fn begin(&mut self, first: Id, tested: Option<Id>, literals: &Literals) {
        let around = &self.open[self.depth()];
        let Some(predicate) = tested.filter(|_| around.literals != *literals) else { return };
        let chance = 0.5_f64.powi((literals.len() - around.literals.len()) as i32);
        let opening = Some(Step::Open { predicate, chance: chance.max(LEAST_CHANCE) });
        let region = self.regions.len();
        self.regions.push((around.region, self.open.len()));
        self.open.push(Open { region, literals: literals.clone(), opening, steps: vec![], first });
    }

    fn close_to(&mut self, depth: usize) {
        while self.depth() > depth {
            self.take_in_tail();
            let Open { opening, steps, .. } = self.open.pop().expect("it is deeper than the body");
            let Some(Step::Open { chance, .. }) = opening else {
                unreachable!("only the body has none")
            };
            let is_kept = length::stages(&steps, self.all.resources, self.all.period)
                .is_none_or(|stages| f64::from(stages) * (1.0 - chance) >= LEAST_SAVING);
            let depth = self.depth();
            let around = &mut self.open[depth].steps;
            around.extend(opening.filter(|_| is_kept));
            around.extend(steps);
            around.extend(is_kept.then_some(Step::Close));
        }
    }

    /// Gives the innermost region the operators that follow from it and matter only with it.
    fn take_in_tail(&mut self) {
        let (depth, first) = (self.depth(), self.open[self.depth()].first);
        for position in self.operators.partition_point(|&id| id < first)..self.operators.len() {
            let id = self.operators[position];
            let is_left = |operand: Id| operand > first && self.waiting.contains_key(&operand);
            if self.waiting.get(&id).is_some_and(|needed| self.deepest(needed) == depth)
                && !self.nest[id].reads().any(is_left)
            {
                let (operators, kept) = self.plan(&[id]);
                if kept == depth {
                    self.place(operators);
                }
            }
        }
    }

    /// Gives `values` their places.
    fn demand(&mut self, values: &[Id]) {
        let (operators, kept) = self.plan(values);
        self.close_to(kept);
        self.place(operators);
    }

    /// The waiting operators that `values` need, in order and each with its depth. Also the depth
    /// up to which regions can stay open: an operator goes ahead of the open ones that it is not in.
    fn plan(&self, values: &[Id]) -> (Vec<(Id, usize)>, usize) {
        let mut kept = self.depth();
        let waiting = values.iter().filter(|value| self.waiting.contains_key(value));
        let mut pending: std::collections::BTreeMap<Id, usize> =
            waiting.map(|&value| (value, kept)).collect();
        let mut operators = Vec::new();
        while let Some((id, most)) = pending.pop_last() {
            let depth = most.min(self.deepest(&self.waiting[&id]));
            for operand in self.nest[id].reads() {
                if self.waiting.contains_key(&operand) {
                    let most = pending.entry(operand).or_insert(depth);
                    *most = depth.min(*most);
                } else if self.open_depth(operand) > depth {
                    kept = kept.min(depth);
                }
            }
            operators.push((id, depth));
        }
        operators.reverse();
        (operators, kept)
    }

    /// The depth of the innermost open region that holds a value.
    fn open_depth(&self, value: Id) -> usize {
        let mut region = self.homes.get(&value).copied().unwrap_or(0);
        loop {
            let (around, depth) = self.regions[region];
            if self.open.get(depth).is_some_and(|open| open.region == region) {
                return depth;
            }
            region = around;
        }
    }

    fn place(&mut self, operators: Vec<(Id, usize)>) {
        for (id, depth) in operators {
            if self.waiting.remove(&id).is_some() {
                let depth = depth.min(self.depth());
                self.homes.insert(id, self.open[depth].region);
                self.open[depth].steps.push(Step::Place(id));
            }
        }
    }
}
