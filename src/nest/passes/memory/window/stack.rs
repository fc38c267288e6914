//! Finds windows of several dimensions. Such a window is a stack of rows, each a window of the
//! innermost loop, that reach the same elements some iterations of the outer loops apart.

use std::collections::BTreeMap;

use super::find::{Tap, Window};
use crate::nest::analysis::address::{Address, Term};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::induction::constant_trips;
use crate::nest::analysis::interval::Interval;
use crate::nest::analysis::pressure::Traffic;
use crate::nest::passes::queries::is_certain;
use crate::nest::{Id, LoopId, Nest};

/// No access of a stack lies more iterations of any loop from its middle than this.
const MOST_REACH: i128 = 16;
/// Of the accesses with the same terms, as strided windows need several.
const MOST_STACKS: usize = 16;

pub struct Stack {
    /// In the order in which an element passes them.
    pub rows: Vec<Row>,
    /// For each loop, from the outside in, the greatest lag.
    pub lags: Vec<u64>,
    /// What enters the stack: the corner of the box around its accesses.
    pub corner: Address,
    /// Whether the corner is in range in every iteration that loads it.
    pub is_in_range: bool,
}

pub struct Row {
    /// Its lag in each outer loop.
    pub lags: Vec<u64>,
    pub window: Window,
    /// The lag behind its last store, from which an element goes on to the next row.
    pub exit: u64,
}

impl Stack {
    pub fn accesses(&self) -> impl Iterator<Item = Id> {
        self.rows.iter().flat_map(|row| &row.window.taps).map(|tap| tap.access)
    }

    pub fn first(&self) -> Id {
        self.rows[0].window.head()
    }

    /// Takes from a loop's `traffic` what the stack saves.
    pub fn subtract_from(&self, nest: &Nest, traffic: &mut Traffic) {
        traffic.loads =
            traffic.loads + 1 - self.accesses().filter(|&id| nest[id].is_load()).count();
    }
}

/// Among the `accesses` that the last of `loops` makes to one memory. `all` has that memory's
/// accesses in the whole of `loops`, which are listed from the outside in. No access lies more
/// than `reach` iterations of the last from the middle of its stack.
pub fn stacks(
    aliasing: &Aliasing,
    loops: &[LoopId],
    accesses: &[Id],
    all: &[Id],
    reach: u64,
) -> Vec<Stack> {
    let (nest, mut related) = (aliasing.nest, BTreeMap::<_, Vec<(i128, Id)>>::new());
    let mut origins = BTreeMap::new();
    for &id in accesses {
        let address = Address::unwrapped(nest, id);
        if address.stride(nest[id].level) != 0 && address.only_counts(nest, loops[0]) {
            let origin = origins.entry(address.factors.clone()).or_insert(address.clone());
            related.entry(address.factors.clone()).or_default().push((address.above(origin), id));
        }
    }
    let (regions, mut found) = (aliasing.regions(all), Vec::new());
    for (terms, mut members) in related {
        let origin = &origins[&terms];
        let strides = Vec::from_iter(loops.iter().map(|&level| origin.stride(level)));
        members.sort();
        for _ in 0..MOST_STACKS {
            let Some(&(middle, _)) = members.get(members.len() / 2) else { break };
            let mut near = Vec::new();
            members.retain(|&(offset, id)| {
                let ahead = iterations_ahead(offset - middle, &strides);
                let ahead = ahead.filter(|by| by[by.len() - 1].abs() <= reach.into());
                ahead.map(|by| near.push((by, id))).is_none()
            });
            let own = |id: &Id| near.iter().any(|(_, own)| own == id);
            let mut around = regions.iter().filter(|region| region.accesses.iter().any(own));
            let is_alone =
                around.all(|r| r.accesses.iter().all(|id| nest[*id].is_load() || own(id)));
            let mut middle_address = origin.clone();
            middle_address.constant += middle;
            found.extend(is_alone.then(|| stack(aliasing, loops, middle_address, near)).flatten());
        }
    }
    found
}

/// The iterations of each loop that move an address by `offset`, if a few do.
fn iterations_ahead(mut offset: i128, strides: &[i128]) -> Option<Vec<i128>> {
    let (mut order, mut counts) = (Vec::from_iter(0..strides.len()), vec![0; strides.len()]);
    order.sort_by_key(|&at| std::cmp::Reverse((strides[at].abs(), at)));
    for at in order.into_iter().filter(|&at| strides[at] != 0) {
        let length = strides[at].abs();
        counts[at] = (offset + length / 2).div_euclid(length) * strides[at].signum();
        offset -= counts[at] * strides[at];
    }
    (offset == 0 && counts.iter().all(|count| count.abs() <= MOST_REACH)).then_some(counts)
}

/// Each of `members` reaches what `middle` does some iterations later.
fn stack(
    aliasing: &Aliasing,
    loops: &[LoopId],
    middle: Address,
    members: Vec<(Vec<i128>, Id)>,
) -> Option<Stack> {
    let (nest, inner) = (aliasing.nest, loops.len() - 1);
    let furthest = |at: usize| members.iter().map(|(ahead, _)| ahead[at]).max().unwrap_or(0);
    let (furthest, mut corner) = (Vec::from_iter((0..loops.len()).map(furthest)), middle);
    let strides = Vec::from_iter(loops.iter().map(|&level| corner.stride(level)));
    corner.constant += furthest.iter().zip(&strides).map(|(n, stride)| n * stride).sum::<i128>();

    let (mut lags, mut by_row) = (vec![0; loops.len()], BTreeMap::<Vec<u64>, Vec<Tap>>::new());
    for (ahead, access) in &members {
        let own = Vec::from_iter(furthest.iter().zip(ahead).map(|(most, own)| (most - own) as u64));
        lags.iter_mut().zip(&own).for_each(|(most, &own)| *most = own.max(*most));
        by_row
            .entry(own[..inner].into())
            .or_default()
            .push(Tap { lag: own[inner], access: *access });
    }
    let row = |(lags, mut taps): (Vec<u64>, Vec<Tap>)| {
        taps.sort();
        let exit = taps.iter().rfind(|tap| nest[tap.access].is_store()).map_or(0, |tap| tap.lag);
        Row { lags, exit, window: Window::row(taps, strides[inner]) }
    };
    let mut rows = Vec::from_iter(by_row.into_iter().map(row));
    let has_load = |row: &Row| row.window.taps.iter().any(|tap| nest[tap.access].is_load());
    rows.truncate(rows.iter().rposition(has_load)? + 1);
    rows.last_mut()?.exit = 0;

    let size = i128::from(nest.memory(members[0].1).size());
    let extent: i128 = lags.iter().zip(&strides).map(|(&lag, by)| i128::from(lag) * by.abs()).sum();
    let has_stores = members.iter().any(|&(_, id)| nest[id].is_store());
    if rows.len() < 2 || extent >= size || has_stores && !is_injective(nest, loops, &strides, &lags)
    {
        return None;
    }
    let lead_in = lags.iter().zip(&strides).fold(Interval::point(0), |all, (&lag, stride)| {
        all.plus(Interval::point(0).hull(Interval::point(-stride * i128::from(lag))))
    });
    let bounds = corner.bounds_of(&aliasing.ranges, |_| true);
    let bounds = bounds.map(|own| own.plus(lead_in).plus(Interval::point(corner.constant)));
    let is_in_range = bounds.is_some_and(|bounds| bounds.low >= 0 && bounds.high < size);
    Some(Stack { rows, lags, corner, is_in_range })
}

/// Whether no element enters the stack twice in one run, so that a store reaches its only copy.
fn is_injective(nest: &Nest, loops: &[LoopId], strides: &[i128], lags: &[u64]) -> bool {
    let mut covered = 0i128;
    (1..loops.len()).rev().all(|at| {
        let Some(trips) = constant_trips(nest, loops[at]) else { return false };
        let length = i128::from(trips) - 1 + i128::from(lags[at]);
        covered = covered.saturating_add(length.saturating_mul(strides[at].abs()));
        // The rows may run in the other direction from the elements in them.
        covered < strides[at - 1].abs()
    })
}

/// The most iterations of the innermost loop of `access`. An access that every iteration makes
/// would otherwise leave its memory.
pub fn most_trips(aliasing: &Aliasing, access: Id) -> u64 {
    let (nest, level) = (aliasing.nest, aliasing.nest[access].level);
    let stride = Address::unwrapped(nest, access).factors[&Term::Iteration(level)].unsigned_abs();
    let within =
        is_certain(nest, access).then(|| nest.memory(access).size().div_ceil(stride as u64));
    (aliasing.repeats(level).saturating_add(1)).min(within.unwrap_or(u64::MAX))
}
