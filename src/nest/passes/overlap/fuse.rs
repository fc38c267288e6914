//! Loop fusion with shifting: loop nests that an array joins become one, in which each lags behind
//! the earlier ones as far as its dependences ask.
//!
//! ```text
//! for i in 0..n                 for t in 0..n
//!   tmp[i] = a[i] + 1             x = a[t] + 1
//! for i in 0..n-1        =>       last = phi undefined, next x
//!   b[i] = tmp[i] + tmp[i+1]      b[t-1] = last + x   if t >= 1
//! ```
//!
//! As here, an array that only joins them gives way to delay lines (`contract`). Where only outer
//! loops are fused, the scheduler runs the inner ones side by side, on different outer iterations.

use rustc_hash::FxHashMap;

use super::band::BandLoop;
use super::contract::{Contraction, Lines};
use super::group::{Finder, Group};
use super::rules::has_late_inputs;
use crate::base::directive::Stated;
use crate::base::operator::{Operator, Predicate};
use crate::nest::analysis::induction::step;
use crate::nest::passes::counted::count;
use crate::nest::passes::queries::live_out;
use crate::nest::passes::{Pass, simplify_loops};
use crate::nest::{Id, Kind, LoopHints, Nest, Rewriter, Wishes};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "fuse-loops",
    help: "Fuse loops that a local array joins, and put delay lines in the array's place",
    rewrite: |nest, target| simplify_loops::in_turns_with(nest, |nest| fuse(nest, target)),
};

fn fuse(nest: &Nest, target: &Target) -> Option<Nest> {
    let mut finder =
        (nest.loops.len() > 2 && !has_late_inputs(nest)).then(|| Finder::new(nest, target))?;
    let groups = Some(finder.groups()).filter(|groups| !groups.is_empty())?;
    let (mut memories, accesses, last_uses) =
        (nest.memories.clone(), nest.accesses(), nest.last_uses());
    let mut plans = FxHashMap::default();
    for group in &groups {
        let contraction = Contraction::of(nest, &mut finder, group, &accesses, &mut memories);
        plans.insert(group.first(nest), (group, contraction));
    }
    let mut end = None;
    Some(Rewriter::run_with(nest, memories, |new, id| match plans.get(&id) {
        Some((group, contraction)) => {
            end = Some(group.last(nest));
            let between = (id.index()..group.last(nest).index()).map(Id::new);
            let between = between.filter(|&id| group.band_of(nest, id).is_none());
            let (behind, ahead): (Vec<_>, Vec<_>) =
                between.partition(|id| group.behind.contains(id));
            ahead.into_iter().for_each(|id| new.copy(id));
            let (lines, always) =
                (Lines::new(contraction), vec![new.flag(true); group.bands.len()]);
            let (last_uses, counters) = (&last_uses, FxHashMap::default());
            Fusion { nest, group, last_uses, lines, counters }.copy_loop(new, 0, &always);
            behind.into_iter().for_each(|id| new.copy(id));
        }
        None if Some(id) <= end => {}
        None => new.copy(id),
    }))
}

struct Fusion<'a> {
    nest: &'a Nest,
    group: &'a Group,
    last_uses: &'a [Id],
    lines: Lines<'a>,
    /// The counters of the loop that is being begun, by their first values and steps.
    counters: FxHashMap<(Id, Id), Id>,
}

/// One band's loop within the fused one.
struct Member {
    own: BandLoop,
    /// Whether it has begun, and whether it has begun and not ended.
    has_begun: Id,
    runs: Id,
    /// Where its trips are no constant, the phi that says that it has not ended.
    goes_on: Option<Id>,
    /// Whether it may end before the fused loop does.
    may_end_early: bool,
}

impl Fusion<'_> {
    /// The fused loop at `depth`. `around` says for each band whether its outer loops run.
    fn copy_loop(&mut self, new: &mut Rewriter, depth: usize, around: &[Id]) {
        let (nest, group) = (self.nest, self.group);
        let loops = Vec::from_iter(group.bands.iter().map(|band| band.loops[depth]));
        let guards = Vec::from_iter(loops.iter().map(|own| new.get(nest.guard(own.level))));
        let guard = guards.iter().fold(guards[0], |any, &guard| new.or(any, guard));
        let first = &nest[loops[0].level];
        new.span = nest[first.enter].span;
        new.enter(guard, self.hints(depth));
        let (time, more) = count(new, group.trips(depth) as u64);
        self.lines.enter(time, guard);
        self.counters.clear();
        let members = Vec::from_iter(loops.iter().map(|&own| self.begin(new, own, depth, time)));
        let active = members.iter().zip(around).map(|(member, &outer)| new.and(outer, member.runs));
        let active = Vec::from_iter(active);

        let is_innermost = depth + 1 == group.depth();
        let inner = |band: usize| &nest[group.bands[band].loops[depth + 1].level];
        for (band, own) in loops.iter().enumerate() {
            let body =
                nest.body(own.level).filter(|id| nest[own.level].phis.binary_search(id).is_err());
            let ahead = body.take_while(|&id| is_innermost || id < inner(band).enter);
            ahead.for_each(|id| self.copy(new, id, active[band]));
        }
        if !is_innermost {
            self.copy_loop(new, depth + 1, &active);
            for (band, own) in loops.iter().enumerate() {
                let behind = nest.body(own.level).skip_while(|&id| id <= inner(band).repeat);
                behind.for_each(|id| self.copy(new, id, active[band]));
            }
        }

        new.span = nest[first.repeat].span;
        let needs_more = Vec::from_iter(members.iter().map(|member| self.end(new, member, time)));
        let again = if group.is_in_step(nest, depth) {
            new.get(nest.condition(loops[0].level))
        } else if members.iter().any(|member| !member.may_end_early) {
            more
        } else {
            needs_more.iter().fold(needs_more[0], |any, &own| new.or(any, own))
        };
        let kept = Vec::from_iter(members.iter().flat_map(|member| self.last_values(new, member)));
        new.repeat(again, None);
        kept.into_iter().for_each(|(id, value)| new.set(id, value));
    }

    /// Those of the first band's loop, with the wishes of the others, so that none is lost unmet.
    fn hints(&self, depth: usize) -> LoopHints {
        let loops = || self.group.bands.iter().map(|band| &self.nest[band.loops[depth].level]);
        let all = || loops().map(|own| own.hints.wishes);
        let least = |of: fn(Wishes) -> Option<Stated<u32>>| {
            all().filter_map(of).min_by_key(|wish| wish.value)
        };
        let first = self.nest[self.group.bands[0].loops[depth].level].hints;
        // An interval would unroll the inner loops of the other bands, which nobody has asked for.
        let is_flat = loops().all(|own| own.children.is_empty());
        let wishes = Wishes {
            unroll: all().find_map(|own| own.unroll),
            jam: all().find_map(|own| own.jam),
            interchange: all().find_map(|own| own.interchange),
            interval: if is_flat { least(|own| own.interval) } else { first.wishes.interval },
            multipliers: least(|own| own.multipliers),
            dividers: least(|own| own.dividers),
            dataflow: all().find_map(|own| own.dataflow),
            ..first.wishes
        };
        LoopHints { wishes, ..first }
    }

    /// Makes the phis of one band's loop. Its counters start as much earlier as it lags.
    fn begin(&mut self, new: &mut Rewriter, own: BandLoop, depth: usize, time: Id) -> Member {
        let (nest, level) = (self.nest, new.level());
        for &phi in &nest[own.level].phis {
            let (first, width) = (nest[phi].first().map(|first| new.get(first)), nest[phi].width);
            let copy = match first.zip(step(nest, phi)) {
                None => new.phi(level, first, width),
                Some((start, by)) => {
                    let (by, lag) = (new.get(by), new.number(width, own.shift));
                    let lead = new.binary(Operator::Mul, by, lag);
                    let first = new.sub(start, lead);
                    *self.counters.entry((first, by)).or_insert_with(|| new.phi_from(first))
                }
            };
            new.set(phi, copy);
        }
        let is_in_step = self.group.is_in_step(nest, depth);
        let may_end_early =
            !is_in_step && (!own.is_constant || own.end() < self.group.trips(depth));
        let has_begun =
            if own.shift == 0 { new.flag(true) } else { at_least(new, time, own.shift) };
        let goes_on = (may_end_early && !own.is_constant).then(|| {
            let guard = new.get(nest.guard(own.level));
            new.phi_from(guard)
        });
        let runs = match goes_on {
            Some(goes_on) => new.and(has_begun, goes_on),
            None if may_end_early => {
                let has_ended = at_least(new, time, own.end());
                let has_not_ended = new.not(has_ended);
                new.and(has_begun, has_not_ended)
            }
            None => has_begun,
        };
        Member { own, has_begun, runs, goes_on, may_end_early }
    }

    /// Gives its phis their next values. Returns whether it needs another iteration.
    fn end(&self, new: &mut Rewriter, member: &Member, time: Id) -> Id {
        let (nest, level) = (self.nest, member.own.level);
        for &phi in &nest[level].phis {
            let (copy, next) = (new.get(phi), new.get(nest[phi].next()));
            let holds = step(nest, phi).is_none();
            let next = if holds { new.select(member.has_begun, next, copy) } else { next };
            new.set_next(copy, next);
        }
        let Some(goes_on) = member.goes_on else {
            let is_last = at_least(new, time, member.own.end() - 1);
            return new.not(is_last);
        };
        let (condition, always) = (new.get(nest.condition(level)), new.flag(true));
        let condition = new.select(member.has_begun, condition, always);
        let next = new.and(goes_on, condition);
        new.set_next(goes_on, next);
        next
    }

    /// The values that are read behind its loop, as they were in its last iteration.
    fn last_values(&self, new: &mut Rewriter, member: &Member) -> Vec<(Id, Id)> {
        let (nest, level) = (self.nest, member.own.level);

        let keep = |id: Id| {
            let (value, fused) = (new.get(id), new.level());
            let previous = new.phi(fused, None, nest[id].width);
            let kept = new.select(member.runs, value, previous);
            new.set_next(previous, kept);
            (id, kept)
        };
        live_out(nest, level, self.last_uses).filter(|_| member.may_end_early).map(keep).collect()
    }

    /// Copies a node so that it has an effect only where `active`.
    fn copy(&mut self, new: &mut Rewriter, id: Id, active: Id) {
        let node = &self.nest[id];
        new.span = node.span;
        if self.lines.replace(new, id) {
            return;
        }
        if let Kind::Enter { guard } = node.kind {
            let guard = new.get(guard);
            let guard = new.and(active, guard);
            new.enter(guard, self.nest[node.level].hints);
        } else {
            new.copy_if(id, active);
        }
    }
}

fn at_least(new: &mut Rewriter, time: Id, iteration: i128) -> Id {
    let width = new[time].width;
    let iteration = new.number(width, iteration);
    new.compare(Predicate::Uge, time, iteration)
}
