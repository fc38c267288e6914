//! Whether iterations of a loop may run side by side through its inner loops, as they do after
//! unroll-and-jam and after interchange.

use rustc_hash::FxHashSet;

use super::counted::may_reorder;
use super::queries::{accesses_in, may_conflict};
use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::induction::step;
use crate::nest::{Id, LoopId, Nest};

/// No more iterations than this are tested against each other.
const MOST_TOGETHER: u64 = 1024;

/// The values that may differ between the iterations of `outer`, where the inner loops are at the
/// same point.
pub fn varying(nest: &Nest, outer: LoopId) -> FxHashSet<Id> {
    let mut varying = FxHashSet::default();
    for id in nest.body(outer) {
        let node = &nest[id];
        let varies = match step(nest, id).zip(node.first()) {
            Some((step, first)) if node.level != outer => {
                varying.contains(&step) || varying.contains(&first)
            }
            _ => !node.is_pure() || node.reads().any(|operand| varying.contains(&operand)),
        };
        varying.extend(varies.then_some(id));
    }
    varying
}

/// Whether `count` iterations of `outer` in a row can go through the same iterations of its inner
/// loops together, each piece of straight code in their order. Its phis are the caller's concern.
pub fn may_run_together(aliasing: &Aliasing, outer: LoopId, count: u64) -> bool {
    let nest = aliasing.nest;
    if outer == LoopId::CALLS || count > MOST_TOGETHER || !may_reorder(nest, outer) {
        return false;
    }
    let varying = varying(nest, outer);
    let runs_alike = |level: LoopId| {
        nest.stop(level).is_none()
            && ![nest.guard(level), nest.condition(level)].iter().any(|id| varying.contains(id))
    };
    let mut inner = nest.body(outer).filter(|&id| nest[id].is_enter()).map(|id| nest[id].level);
    let accesses = Vec::from_iter(accesses_in(nest, outer));
    let is_overtaken = |older: Id, younger: Id| {
        may_conflict(nest, older, younger)
            && (1..count).any(|apart| overtakes(aliasing, older, younger, Apart::new(outer, apart)))
    };
    nest.stop(outer).is_none()
        && inner.all(runs_alike)
        && !accesses.iter().any(|&older| accesses.iter().any(|&other| is_overtaken(older, other)))
}

/// Whether `younger` would now come first at an element that both reach.
fn overtakes(aliasing: &Aliasing, older: Id, younger: Id, apart: Apart) -> bool {
    let nest = aliasing.nest;
    let shared = nest.ancestors(nest[older].level).find(|&level| nest.contains(level, younger));
    let stays_behind = older < younger || aliasing.in_one_block(older, younger);
    if shared == Some(apart.level) && stays_behind
        || aliasing.overlap_at(older, younger, apart) == Overlap::Never
    {
        return false;
    }
    // What is left to allow: both walk alike through one inner loop, and the younger never gets to
    // an element in an earlier iteration of it.
    let (inner, [old, young]) =
        (nest[older].level, [older, younger].map(|id| aliasing.address(id)));
    let is_plain = nest[inner].parent == Some(apart.level)
        && aliasing.in_one_block(older, younger)
        && old.factors == young.factors
        && old.only_counts(nest, apart.level);
    !is_plain || meets_earlier(old, young, apart, inner, aliasing.repeats(inner))
}

/// Whether `young`, in a later outer iteration, reaches an element in an earlier iteration of `inner`
/// than `old` does. `inner` repeats at most `most` times.
fn meets_earlier(old: &Address, young: &Address, apart: Apart, inner: LoopId, most: u64) -> bool {
    let ahead = young.constant - old.constant + old.stride(apart.level) * apart.iterations as i128;
    let (stride, modulus) = (old.stride(inner), old.modulus);
    // How far the younger lies ahead in the direction of the walk.
    let ahead = (ahead * stride.signum()).rem_euclid(modulus);
    let walked = stride.abs() * i128::from(most);
    stride == 0 || walked >= modulus || (1..=walked).contains(&ahead) && ahead % stride == 0
}
