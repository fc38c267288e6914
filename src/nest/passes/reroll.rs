//! Loop rerolling: two loops in a row that differ only in their memories become one that runs twice.
//! The sweeps of a stencil between two grids then share their operators and line buffers.
//!
//! ```text
//! for i: b[i] = f(a[i])          for second in false, true
//! for i: a[i] = f(b[i])    =>      for i
//!                                    x = f(second ? b[i] : a[i])
//!                                    if second: a[i] = x, else: b[i] = x
//! ```
//!
//! The second loop must read what the first writes. Others may run side by side, which is faster.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::count;
use super::pass::Pass;
use super::queries::live_out;
use crate::nest::{Access, Id, Kind, LoopHints, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "reroll-loops",
    help: "Turn two loops that differ only in their memories into one that runs twice",
    rewrite: |nest, _| reroll(nest),
};

fn reroll(nest: &Nest) -> Option<Nest> {
    let neighbours = || nest.loops.iter().flat_map(|own| own.children.windows(2));
    neighbours().next().filter(|_| !nest[LoopId::CALLS].hints.wishes.keeps_twins)?;
    let last_uses = nest.last_uses();
    let twins = neighbours().filter(|pair| are_twins(nest, [pair[0], pair[1]], &last_uses));
    let twins = FxHashMap::from_iter(twins.map(|pair| (nest[pair[0]].enter, pair[1])));
    let mut end = None;
    Rewriter::run_if(!twins.is_empty(), nest, |new, id| match twins.get(&id) {
        _ if Some(id) <= end => {}
        Some(&second) => {
            copy_rerolled(new, [nest[id].level, second]);
            between(nest, [nest[id].level, second]).for_each(|id| new.copy(id));
            end = Some(nest[second].repeat);
        }
        None => new.copy(id),
    })
}

/// A loop's nodes, with its `Enter` and its `Repeat`.
fn nodes(nest: &Nest, level: LoopId) -> impl Iterator<Item = Id> + use<> {
    (nest[level].enter.index()..=nest[level].repeat.index()).map(Id::new)
}

fn between(nest: &Nest, [first, second]: [LoopId; 2]) -> impl Iterator<Item = Id> + use<> {
    (nest[first].repeat.index() + 1..nest[second].enter.index()).map(Id::new)
}

fn are_twins(nest: &Nest, loops @ [first, second]: [LoopId; 2], last_uses: &[Id]) -> bool {
    let [length, other] = loops.map(|own| nest[own].repeat.index() - nest[own].enter.index());
    let distance = nest[second].enter.index() - nest[first].enter.index();

    let twin = |id: Id| if nest.contains(first, id) { Id::new(id.index() + distance) } else { id };
    // The second loop uses the line buffers of the first, so they must pair up.
    let mut partners = FxHashMap::default();
    let is_alike = |id: Id| {
        let (mut kind, other) = (nest[id].kind.map_operands(twin), &nest[twin(id)]);
        let may_merge = match (&mut kind, other.access()) {
            (Kind::Load { access, .. } | Kind::Store { access, .. }, Some(theirs)) => {
                let pair = [std::mem::replace(access, theirs).memory, theirs.memory];
                let [a, b] = pair.map(|position| &nest.memories[position]);
                let pairs_up = pair.iter().all(|&own| *partners.entry(own).or_insert(pair) == pair);
                match a.is_line_buffer || b.is_line_buffer {
                    true => a.is_line_buffer && b.is_line_buffer && a.ty == b.ty && pairs_up,
                    false => a.is_ram() && b.is_ram(),
                }
            }
            (Kind::Enter { .. }, _) => {
                nest[nest[id].level].hints.wishes == nest[other.level].hints.wishes
            }
            (Kind::Await { .. } | Kind::Read { .. } | Kind::Write { .. }, _) => false,
            _ => true,
        };
        may_merge && kind == other.kind && nest[id].width == other.width
    };
    let is_closed = |own: &LoopId| live_out(nest, *own, last_uses).next().is_none();
    let feeds = || {
        let stores = nest.body(first).filter(|&id| nest[id].is_store());
        let written = FxHashSet::from_iter(stores.map(|id| nest.access(id).memory));
        nest.body(second).any(|id| nest[id].is_load() && written.contains(&nest.access(id).memory))
    };
    length == other
        && between(nest, loops).all(|id| nest[id].is_pure())
        && nodes(nest, first).all(is_alike)
        && loops.iter().all(is_closed)
        && feeds()
}

fn copy_rerolled(new: &mut Rewriter, [first, second]: [LoopId; 2]) {
    let nest = new.old;
    new.span = nest[nest[first].enter].span;
    let (guard, conditional) = (new.get(nest.guard(first)), nest[first].hints.conditional);
    new.enter(guard, LoopHints { conditional, ..LoopHints::default() });
    let (round, again) = count(new, 2);
    let is_second = new.extract(round, 0, 1);
    let is_first = new.not(is_second);
    for (id, twin) in nodes(nest, first).zip(nodes(nest, second)) {
        let reached = |own: Access| (own.memory, own.part);
        if nest[id].access().map(reached) == nest[twin].access().map(reached)
            || nest.memory(id).is_line_buffer
        {
            new.copy(id);
            if id == nest[first].enter {
                let level = new.level();
                new.hints_mut(level).conditional = false;
            }
            continue;
        }
        for (own, theirs) in nest[id].reads().zip(nest[twin].reads()) {
            new.set(theirs, new.get(own));
        }
        new.copy_if(id, is_first);
        new.copy_if(twin, is_second);
        if nest[id].is_load() {
            let [own, theirs] = [id, twin].map(|old| new.get(old));
            let value = new.select(is_second, theirs, own);
            new.set(id, value);
        }
    }
    new.repeat(again, None);
}
