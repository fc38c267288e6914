//! Unrolls loops: as their wishes say, inside a loop that is to be pipelined, and where they are
//! short and touch no memory. Drops counted loops that nothing reads.
//!
//! ```text
//! loop {  // two trips    =>  %t = muli %x, %x
//!   %s = phi %x, next %t      %t_1 = muli %t, %t
//!   %t = muli %s, %s
//! } while %more
//! ```
//!
//! A copy that may lie past the loop's end has no effect there. Where no loop is left the guard goes
//! too, since each access has it in its own predicate.

use super::counted::{count, stepped};
use super::pass::Pass;
use super::queries::live_out;
use super::{simplify_loops, size};
use crate::base::operator::Operator;
use crate::nest::analysis::induction::{constant_trips, step};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter};
use crate::target::{Area, Operation, Target};

pub const PASS: Pass = Pass {
    name: "unroll-loops",
    help: "Unroll loops as directives ask, and short constant ones that touch no memory",
    rewrite: |nest, target| simplify_loops::in_turns_with(nest, |nest| unroll(nest, target)),
};

/// The limits on a loop that nobody has asked to unroll.
const MOST_TRIPS: u64 = 64;
const MOST_AREA: Area = Area { luts: 1200, flip_flops: 0, dsps: 12, block_rams: 0 };
/// One loop is not unrolled to more ops than this, and none into a nest of more than `MOST_NODES`.
pub const MOST_LOOP_NODES: u64 = 40_000;
const MOST_NODES: u64 = 200_000;

#[derive(Clone, Copy)]
struct Unrolling {
    copies: u64,
    /// Whether the copies are all that the loop can run.
    is_full: bool,
    trips: Option<u64>,
}

fn unroll(nest: &Nest, target: &Target) -> Option<Nest> {
    let last_uses = nest.last_uses();
    let unrollings = choose(nest, &last_uses, target);
    let unroller = Unroller { nest, unrollings: &unrollings, last_uses: &last_uses };
    Rewriter::run_if(unrollings.iter().any(Option::is_some), nest, |new, id| {
        if nest[id].level == LoopId::CALLS {
            new.copy(id);
        } else if nest[id].is_enter() && nest[nest[id].level].parent == Some(LoopId::CALLS) {
            let always = new.flag(true);
            unroller.copy_loop(new, nest[id].level, always, false);
        }
    })
}

fn choose(nest: &Nest, last_uses: &[Id], target: &Target) -> Vec<Option<Unrolling>> {
    let mut in_pipeline = vec![false; nest.loops.len()];
    for (level, parent) in nest.loop_ids().filter_map(|level| Some((level, nest[level].parent?))) {
        in_pipeline[level.index()] =
            in_pipeline[parent.index()] || nest[parent].hints.wishes.interval.is_some();
    }
    let wish = |level: LoopId| match nest[level].hints.wishes.unroll {
        _ if level == LoopId::CALLS => None,
        _ if in_pipeline[level.index()] => Some(None),
        wish => wish.map(|wish| wish.value),
    };
    let ranges = nest.loop_ids().any(|level| wish(level).is_some()).then(|| Ranges::of(nest));
    // Of one iteration of each loop, with its inner loops as they will be.
    let mut sizes = vec![0u64; nest.loops.len()];
    nest.ids().for_each(|id| sizes[nest[id].level.index()] += size::weight(nest, id, target));
    let (mut nodes, mut chosen) = (nest.nodes.len() as u64, vec![None; nest.loops.len()]);
    for level in nest.loop_ids().rev() {
        let (trips, size) = (constant_trips(nest, level), sizes[level.index()]);
        let full = |copies| Unrolling { copies, is_full: true, trips };
        let wanted = match (wish(level), &ranges) {
            _ if trips == Some(1) => Some(full(1)),
            (Some(Some(1)), _) => None,
            (Some(factor), Some(ranges)) => {
                let most = ranges.reach(level).and_then(|reach| reach.repeats.checked_add(1));
                let partial = |copies| Unrolling { copies, is_full: false, trips };
                let is_plain = nest.stop(level).is_none()
                    && !nest.body(level).any(|id| matches!(nest[id].kind, Kind::Await { .. }));
                let fits = |most: &u64| factor.is_none_or(|factor| *most <= factor.into());
                most.filter(fits)
                    .map(full)
                    .or(factor.map(u64::from).map(partial))
                    .filter(|_| is_plain)
            }
            _ => trips
                .and_then(|trips| cheap_copies(nest, level, trips, last_uses, target))
                .map(full),
        };
        let grown = |unrolling: Unrolling| size.saturating_mul(unrolling.copies);
        let fits = |own: &Unrolling| {
            own.copies <= 1 || grown(*own) <= MOST_LOOP_NODES && nodes + grown(*own) <= MOST_NODES
        };
        chosen[level.index()] = wanted.filter(fits);
        let grown = chosen[level.index()].map_or(size, grown);
        nodes += grown.saturating_sub(size);
        nest[level].parent.inspect(|parent| sizes[parent.index()] += grown);
    }
    chosen
}

/// The copies of a loop without accesses that is cheap to unroll: its trips, or 0 if nothing reads it.
fn cheap_copies(
    nest: &Nest,
    level: LoopId,
    trips: u64,
    last_uses: &[Id],
    target: &Target,
) -> Option<u64> {
    if !nest[level].children.is_empty()
        || nest[level].hints.wishes.interval.is_some()
        || nest.body(level).any(|id| nest[id].access().is_some() || nest[id].is_await())
    {
        return None;
    }
    if live_out(nest, level, last_uses).next().is_none() {
        return Some(0);
    }
    let area = (trips <= MOST_TRIPS).then(|| area_of_one_copy(nest, level, target))?;
    (area.luts * trips <= MOST_AREA.luts && area.dsps * trips <= MOST_AREA.dsps).then_some(trips)
}

struct Unroller<'a> {
    nest: &'a Nest,
    unrollings: &'a [Option<Unrolling>],
    last_uses: &'a [Id],
}

impl Unroller<'_> {
    /// Copies a loop so that it has effects only where `active`. `is_repeated` says that this is one
    /// of several copies, whose accesses need identities of their own.
    fn copy_loop(&self, new: &mut Rewriter, level: LoopId, active: Id, is_repeated: bool) {
        let (nest, own) = (self.nest, &self.nest[level]);
        let unrolling = self.unrollings[level.index()];
        if let Some(unrolling @ Unrolling { is_full: true, .. }) = unrolling {
            // Its limits on operators pass to the loop that now holds them.
            let around = new.level();
            let wishes = &mut new.hints_mut(around).wishes;
            wishes.multipliers = wishes.multipliers.or(own.hints.wishes.multipliers);
            wishes.dividers = wishes.dividers.or(own.hints.wishes.dividers);
            let firsts = Vec::from_iter(own.phis.iter().map(|&phi| new.first_of(phi)));
            let kept = self.copy_iterations(new, level, unrolling, firsts, active, is_repeated).1;
            return kept.into_iter().for_each(|(id, value)| new.set(id, value));
        }
        new.span = nest[own.enter].span;
        let (guard, mut hints) = (new.get(nest.guard(level)), own.hints);
        let guard = new.and(active, guard);
        let Some(unrolling) = unrolling else {
            new.enter(guard, hints);
            own.phis.iter().for_each(|&phi| new.copy(phi));
            self.copy_body(new, level, active, is_repeated);
            return new.copy(own.repeat);
        };
        hints.wishes.unroll = None;
        hints.wishes.expected_trips =
            hints.wishes.expected_trips.map(|n| n.div_ceil(unrolling.copies));
        new.enter(guard, hints);
        let phis = Vec::from_iter(own.phis.iter().map(|&phi| {
            let (first, inner) = (nest[phi].first().map(|first| new.get(first)), new.level());
            new.phi(inner, first, nest[phi].width)
        }));
        let (again, kept) = self.copy_iterations(new, level, unrolling, phis.clone(), active, true);
        for (&old, phi) in own.phis.iter().zip(phis) {
            let next = match step(nest, old) {
                Some(step) => stepped(new, phi, step, unrolling.copies),
                None => new.get(nest[old].next()),
            };
            new.set_next(phi, next);
        }
        new.span = nest[own.repeat].span;
        new.repeat(again, None);
        kept.into_iter().for_each(|(id, value)| new.set(id, value));
    }

    /// Copies the body several times, from these values of the phis on. Gives whether the loop goes
    /// on after them, and the values that are read behind it.
    fn copy_iterations(
        &self,
        new: &mut Rewriter,
        level: LoopId,
        Unrolling { copies, is_full, trips }: Unrolling,
        mut values: Vec<Id>,
        active: Id,
        is_repeated: bool,
    ) -> (Id, Vec<(Id, Id)>) {
        let (nest, own) = (self.nest, &self.nest[level]);
        let mut kept = Vec::from_iter(live_out(nest, level, self.last_uses).map(|id| (id, id)));
        // Where the last round is short, a counter of the rounds tells.
        let rest = trips.map(|trips| trips % copies.max(1)).filter(|&rest| rest > 0 && !is_full);
        let more = trips.zip(rest).map(|(trips, _)| count(new, trips.div_ceil(copies)).1);
        let always = new.flag(true);
        let (mut runs, mut again) = (always, always);
        for copy in 0..copies {
            own.phis.iter().zip(&values).for_each(|(&phi, &value)| new.set(phi, value));
            let has_effect = new.and(active, runs);
            self.copy_body(new, level, has_effect, is_repeated || copies > 1);
            for (id, value) in &mut kept {
                let latest = new.get(*id);
                *value = if runs == always { latest } else { new.select(runs, latest, *value) };
            }
            values = own.phis.iter().map(|&phi| new.get(nest[phi].next())).collect();
            again = new.get(nest.condition(level));
            runs = match (trips, rest.zip(more)) {
                (None, _) => new.and(runs, again),
                (_, Some((rest, more))) if copy + 1 >= rest => more,
                (Some(_), _) => always,
            };
        }
        (if runs == always { again } else { runs }, kept)
    }

    /// Copies a loop's body without its phis.
    fn copy_body(&self, new: &mut Rewriter, level: LoopId, active: Id, is_repeated: bool) {
        let (nest, mut id) = (self.nest, self.nest[level].enter);
        loop {
            id = Id::new(id.index() + 1);
            match &nest[id] {
                node if node.is_repeat() => return,
                node if node.is_enter() => {
                    self.copy_loop(new, node.level, active, is_repeated);
                    id = nest[node.level].repeat;
                }
                node if node.is_phi() => {}
                _ if is_repeated => new.duplicate_if(id, active),
                _ => new.copy_if(id, active),
            }
        }
    }
}

/// The area that is left of an iteration once its counters are constants.
fn area_of_one_copy(nest: &Nest, level: LoopId, target: &Target) -> Area {
    use Operator::*;
    let start = nest[level].enter.index() + 1;
    let (mut folds, mut area) = (Vec::new(), Area::default());
    for id in nest.body(level) {
        let is_constant = |&id: &Id| {
            nest.constant(id).is_some() || id.index().checked_sub(start).is_some_and(|at| folds[at])
        };
        let folded = match nest.applied(id) {
            None => {
                step(nest, id).iter().chain(&nest[id].first()).filter(|id| is_constant(id)).count()
                    == 2
            }
            Some(_) if nest[id].reads().all(|operand| is_constant(&operand)) => true,
            Some((Select, [condition, ..])) if is_constant(condition) => false,
            Some((And | Or | Xor, operands)) if operands.iter().any(is_constant) => false,
            Some((Shl | ShrU | ShrS, [_, amount])) if is_constant(amount) => false,
            Some((operator, operands)) => {
                let width = nest[id].width.max(nest[operands[0]].width);
                area += target.area(&Operation::on_variables(operator, width));
                false
            }
        };
        folds.push(folded);
    }
    area
}
