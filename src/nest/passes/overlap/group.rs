//! Finds the loops to fuse, and how many iterations each must lag behind the others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::band::Band;
use super::distances::Distances;
use super::footprint::{Footprint, Footprints};
use super::rules::{Rules, has_recurrence, updating_loops};
use crate::base::memory::MemoryKind;
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::passes::queries::{accesses_in, may_conflict};
use crate::nest::{Id, LoopId, Nest};
use crate::target::Target;

const MOST_BANDS: usize = 16;
/// A group has at most this many accesses, since they are compared in pairs.
const MOST_ACCESSES: usize = 256;
/// Fusion must cut the loops' cycles to this share.
const WORTHWHILE: f64 = 0.85;
/// A band with a recurrence may be slow, so it sits idle for at most this share of its own trips,
/// and so many iterations more.
const IDLE_SHARE: f64 = 0.25;
const IDLE_ITERATIONS: f64 = 16.0;

/// Loop nests that follow each other, with bands of one depth.
#[derive(Clone)]
pub struct Group {
    pub bands: Vec<Band>,
    /// The nodes between them that go behind the fused loop. All others go ahead of it.
    pub behind: FxHashSet<Id>,
}

pub struct Finder<'a> {
    nest: &'a Nest,
    aliasing: Aliasing<'a>,
    footprints: Footprints<'a>,
    rules: Rules<'a>,
    updates: Vec<bool>,
    /// Of each access that has been asked for, within the loop around its band.
    known: FxHashMap<(LoopId, Id), Option<Footprint>>,
}

/// Whether a memory may be what joins two loops.
pub fn is_intermediate(nest: &Nest, access: Id) -> bool {
    nest.memory(access).is_local() || nest.memory(access).interface.kind == MemoryKind::Stream
}

impl Group {
    /// The trips of the fused loop at this depth, or a bound on them.
    pub fn trips(&self, depth: usize) -> i128 {
        self.bands.iter().map(|band| band.loops[depth].end()).max().unwrap_or(0)
    }

    pub fn depth(&self) -> usize {
        self.bands[0].loops.len()
    }

    pub fn first(&self, nest: &Nest) -> Id {
        nest[self.bands[0].outermost()].enter
    }

    pub fn last(&self, nest: &Nest) -> Id {
        nest[self.bands[self.bands.len() - 1].outermost()].repeat
    }

    /// The position of the band that holds a node.
    pub fn band_of(&self, nest: &Nest, id: Id) -> Option<usize> {
        self.bands.iter().position(|band| nest.contains(band.outermost(), id))
    }

    /// Whether the bands' loops at this depth have the same trips, which are no constant, and no lag.
    pub fn is_in_step(&self, nest: &Nest, depth: usize) -> bool {
        let first = &self.bands[0].loops[depth];
        let mut loops = self.bands.iter().map(|band| &band.loops[depth]);
        !first.is_constant && loops.all(|own| own.shift == 0 && own.runs_like(first, nest))
    }
}

impl<'a> Finder<'a> {
    pub fn new(nest: &'a Nest, target: &Target) -> Self {
        let aliasing = Aliasing::of(nest);
        let footprints = Footprints::of(nest, &aliasing.ranges);
        let (rules, updates) = (Rules::of(&footprints, target), updating_loops(nest));
        Self { nest, aliasing, footprints, rules, updates, known: FxHashMap::default() }
    }

    /// The groups to fuse, of which none lies within another.
    pub fn groups(&mut self) -> Vec<Group> {
        let (nest, mut groups) = (self.nest, Vec::new());
        let mut pending = vec![LoopId::CALLS];
        while let Some(parent) = pending.pop() {
            let mut children = &nest[parent].children[..];
            while let [first, _, ..] = *children {
                let depths = 1..=Band::of(&self.footprints, first).loops.len();
                let found = depths.filter_map(|depth| self.grow(children, depth));
                let best = found.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, group)| group);
                pending.extend(best.is_none().then_some(first));
                children = &children[best.as_ref().map_or(1, |group| group.bands.len())..];
                groups.extend(best);
            }
            pending.extend(children);
        }
        groups
    }

    pub fn footprint(&mut self, scope: LoopId, access: Id) -> Option<Footprint> {
        let within = || self.footprints.within(scope, access);
        self.known.entry((scope, access)).or_insert_with(within).clone()
    }

    /// The best group that begins with the first of `loops`, and what it is worth.
    fn grow(&mut self, loops: &[LoopId], depth: usize) -> Option<(f64, Group)> {
        let (nest, mut best) = (self.nest, None::<(f64, Group)>);
        let mut group = Group { bands: Vec::new(), behind: FxHashSet::default() };
        let (mut accesses, mut is_joined) = (Vec::new(), Vec::new());
        for &level in loops.iter().take(MOST_BANDS) {
            let mut band = Band::of(&self.footprints, level);
            let own = Vec::from_iter(accesses_in(nest, level));
            if band.loops.len() < depth || accesses.len() + own.len() > MOST_ACCESSES {
                break;
            }
            band.loops.truncate(depth);
            if !group.bands.is_empty() {
                let shifted = self.may_join(&mut group, level, &accesses, &own)
                    && self.shift(&mut group, &mut band, &accesses, &own).is_some();
                if !shifted {
                    break;
                }
            }
            is_joined.push(false);
            for (store, _) in self.conflicts(&accesses, &own).filter(|&(a, b)| joins(nest, a, b)) {
                is_joined[group.bands.len()] = true;
                group.band_of(nest, store).inspect(|&band| is_joined[band] = true);
            }
            group.bands.push(band);
            accesses.extend(own);
            // A loop that no array joins to the others may belong to another task.
            if let Some(worth) = self.worth(&group).filter(|_| !is_joined.contains(&false))
                && best.as_ref().is_none_or(|best| worth > best.0)
            {
                best = Some((worth, group.clone()));
            }
        }
        best
    }

    /// The pairs of an earlier and a later access whose order may matter.
    fn conflicts(&self, earlier: &[Id], later: &[Id]) -> impl Iterator<Item = (Id, Id)> + use<> {
        let nest = self.nest;
        let pairs = earlier.iter().flat_map(|&a| later.iter().map(move |&b| (a, b)));
        let may_meet = |&(a, b): &(Id, Id)| {
            may_conflict(nest, a, b) && self.aliasing.regions(&[a, b]).len() == 1
        };
        Vec::from_iter(pairs.filter(may_meet)).into_iter()
    }

    /// Whether a loop, with its `own` accesses, can go ahead of all that must stay behind the group.
    fn may_join(&self, group: &mut Group, level: LoopId, accesses: &[Id], own: &[Id]) -> bool {
        let nest = self.nest;
        let needs_group = |group: &Group, id: Id| {
            nest[id]
                .reads()
                .any(|it| group.behind.contains(&it) || group.band_of(nest, it).is_some())
        };
        let mut held = Vec::from_iter(group.behind.iter().copied());
        held.retain(|&id| nest[id].access().is_some());
        for id in (group.last(nest).index() + 1..nest[level].enter.index()).map(Id::new) {
            let is_access = nest[id].access().is_some();
            if !(is_access || nest[id].is_pure()) || held.len() > MOST_ACCESSES {
                return false;
            }
            let meets = |others: &[Id]| is_access && self.conflicts(others, &[id]).next().is_some();
            if needs_group(group, id) || meets(accesses) || meets(&held) {
                group.behind.insert(id);
                held.extend(is_access.then_some(id));
            }
        }
        let may_share_loop = |band: &Band| {
            self.rules.may_interleave(band.outermost(), level)
                && !nest.excludes(nest.guard(band.outermost()), nest.guard(level))
        };
        let mut nodes = nest.body(level).chain([nest[level].enter, nest[level].repeat]);
        !nodes.any(|id| needs_group(group, id))
            && self.conflicts(&held, own).next().is_none()
            && group.bands.iter().all(may_share_loop)
    }

    /// Gives `band` the least shifts with which its `own` accesses follow those that they meet.
    fn shift(
        &mut self,
        group: &mut Group,
        band: &mut Band,
        accesses: &[Id],
        own: &[Id],
    ) -> Option<()> {
        let (nest, depth) = (self.nest, group.depth());
        let scope = nest[band.outermost()].parent?;
        let mut dependences = Vec::new();
        for (earlier, later) in self.conflicts(accesses, own) {
            let (first, second) = (self.footprint(scope, earlier)?, self.footprint(scope, later)?);
            let distances = Distances::of(&first, &second, depth)?;
            // Lagging in every loop, and not only in the outermost, lets a window take the array's place.
            let only =
                distances.listed().filter(|all| all.len() == 1 && joins(nest, earlier, later));
            dependences.push((&group.bands[group.band_of(nest, earlier)?], distances, only));
        }
        for at in 0..depth {
            let needed = dependences.iter().filter_map(|(other, distances, only)| {
                let lags =
                    band.loops[..at].iter().zip(&other.loops).map(|(a, b)| a.shift - b.shift);
                let least = distances.next(&Vec::from_iter(lags)).map(|bounds| bounds.high);
                Some(other.loops[at].shift + least.max(only.as_ref().map(|only| only[0][at]))?)
            });
            // It starts early only where that does not make the fused loop longer.
            let own = &band.loops[at];
            let earliest = if own.is_constant { (group.trips(at) - own.trips).min(0) } else { 0 };
            band.loops[at].shift = needed.fold(earliest, i128::max);
        }
        for at in 0..depth {
            let lead = band.loops[at].shift.min(0);
            group.bands.iter_mut().chain([&mut *band]).for_each(|own| own.loops[at].shift -= lead);
        }
        Some(())
    }

    /// The cycles that fusion saves, times its depth, since deep fusion saves arrays too. Nothing if too few.
    fn worth(&self, group: &Group) -> Option<f64> {
        let (nest, rules) = (self.nest, &self.rules);
        let trips = |at: usize| {
            let loops = group.bands.iter().map(|band| band.loops[at]);
            loops.map(|own| own.shift as f64 + rules.trips(own.level)).fold(0.0, f64::max)
        };
        let fused: f64 = (0..group.depth()).map(trips).product();
        let slowest = group.bands.iter().map(|band| rules.iteration(band.innermost()));
        let after = fused * slowest.fold(0.0, f64::max);
        let before: f64 = group.bands.iter().map(|band| rules.run_time(band.outermost())).sum();
        let suffers = |band: &Band| {
            let own: f64 = band.loops.iter().map(|own| rules.trips(own.level)).product();
            rules.is_float_bound(band.outermost())
                || fused > own * (1.0 + IDLE_SHARE) + IDLE_ITERATIONS
                    && has_recurrence(nest, band.outermost(), &self.updates)
        };
        let is_worthwhile = after <= WORTHWHILE * before && !group.bands.iter().any(suffers);
        is_worthwhile.then(|| (before - after) * group.depth() as f64)
    }
}

/// Whether a later loop loads from an array what an earlier one stores.
fn joins(nest: &Nest, earlier: Id, later: Id) -> bool {
    is_intermediate(nest, earlier) && nest[earlier].is_store() && nest[later].is_load()
}
