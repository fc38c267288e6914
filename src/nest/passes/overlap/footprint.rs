//! The elements that an access reaches, and the iterations in which it does.

use crate::nest::analysis::address::{Address, Term, Terms};
use crate::nest::analysis::induction::constant_trips;
use crate::nest::analysis::interval::Interval;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::tabulate::{MOST_ITERATIONS, Table};
use crate::nest::passes::queries::is_certain;
use crate::nest::{Id, LoopId, Nest};

/// A predicate is tried on each iteration if it has at most so many ops.
const MOST_OPS: usize = 16;
/// The largest memory for which it is worked out which elements are stored.
const MOST_MARKED: u64 = 1 << 22;

/// An address within one iteration of a loop, its scope: `base + constant + stride * iteration`,
/// summed over the loops in between, and modulo `modulus`.
#[derive(Clone)]
pub struct Footprint {
    /// What the scope's iteration does not change.
    pub base: Terms,
    pub constant: i128,
    pub modulus: i128,
    /// For each loop in between, from the outside in.
    pub axes: Vec<Axis>,
    /// Whether the access happens in all of those iterations, whenever the outermost loop runs.
    pub is_certain: bool,
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub level: LoopId,
    pub stride: i128,
    /// Those in which the access may happen.
    pub iterations: Interval,
}

pub struct Footprints<'a> {
    pub nest: &'a Nest,
    /// For each loop, a bound on its trips.
    pub most_trips: Vec<Option<u64>>,
}

impl<'a> Footprints<'a> {
    pub fn of(nest: &'a Nest, ranges: &Ranges) -> Self {
        let counted = |level| ranges.reach(level)?.repeats.checked_add(1);
        let mut most_trips = Vec::from_iter(nest.loop_ids().map(counted));
        // An access that every iteration makes would leave its memory in a longer run.
        for id in nest.ids().filter(|&id| nest[id].access().is_some()) {
            let level = nest[id].level;
            if constant_trips(nest, level).is_none()
                && nest.stop(level).is_none()
                && is_certain(nest, id)
                && let address = Address::unwrapped(nest, id)
                && let stride @ 1.. = address.stride(level).unsigned_abs() as u64
                && address.only_counts(nest, level)
            {
                let (within, known) = (nest.memory(id).size().div_ceil(stride), &mut most_trips);
                known[level.index()] = Some(within.min(known[level.index()].unwrap_or(u64::MAX)));
            }
        }
        most_trips.iter_mut().for_each(|own| *own = own.filter(|&trips| trips < 1 << 32));
        Self { nest, most_trips }
    }

    /// The loops between `scope` and an access, from the outside in, and its address. Nothing unless
    /// counters are all that moves it within an iteration of `scope`.
    pub fn walk(&self, scope: LoopId, access: Id) -> Option<(Vec<LoopId>, Address)> {
        let nest = self.nest;
        let inner = nest.ancestors(nest[access].level).take_while(|&level| level != scope);
        let mut loops = Vec::from_iter(inner);
        loops.reverse();
        let is_plain = |address: &Address| {
            loops.first().is_none_or(|&outermost| address.only_counts(nest, outermost))
        };
        let address = Some(Address::unwrapped(nest, access)).filter(is_plain);
        let address = address.or_else(|| Some(Address::of(nest, access)).filter(is_plain))?;
        Some((loops, address))
    }

    /// Nothing unless the access has a `walk`, and each loop that moves it a bound on its trips.
    pub fn within(&self, scope: LoopId, access: Id) -> Option<Footprint> {
        let (nest, (loops, address)) = (self.nest, self.walk(scope, access)?);
        let mut base = address.factors.clone();
        let axis = |&level: &LoopId| {
            let stride = base.remove(&Term::Iteration(level)).unwrap_or(0);
            let known = self.most_trips[level.index()];
            let trips = known.or((stride == 0).then_some(u32::MAX.into()))?;
            Some(Axis { level, stride, iterations: Interval::new(0, i128::from(trips) - 1) })
        };
        let axes = loops.iter().map(axis).collect::<Option<_>>()?;
        let (constant, modulus) = (address.constant, address.modulus);
        let mut footprint = Footprint { base, constant, modulus, axes, is_certain: true };

        let given = nest.conjuncts(nest.guard(loops.first().copied().unwrap_or(scope)));
        for literal in nest.conjuncts(nest[access].predicate()) {
            if !(given.contains(&literal) || nest.is_ones(nest[access].predicate())) {
                footprint.is_certain &= footprint.confine(nest, literal).unwrap_or(false);
            }
        }
        Some(footprint)
    }

    /// For each element of a memory, whether one of `stores` writes it in every iteration of
    /// `scope`. Also says whether they never write any other.
    pub fn always_stored(&self, scope: LoopId, stores: &[Id]) -> Option<(Vec<bool>, bool)> {
        let (nest, size) = (self.nest, self.nest.memory(*stores.first()?).size());
        let mut stored = vec![false; (size <= MOST_MARKED).then_some(size)? as usize];
        let (mut is_all, mut effort) = (true, 4 * MOST_MARKED as i128);
        for &store in stores {
            let footprint = self.within(scope, store).filter(|own| {
                own.is_certain
                    && own.base.is_empty()
                    && own.axes.iter().all(|axis| {
                        constant_trips(nest, axis.level).is_some()
                            && nest.guard(axis.level) == nest.guard(scope)
                    })
            });
            let Some(Footprint { constant, modulus, axes, .. }) = footprint else {
                is_all = false;
                continue;
            };
            let mut elements = vec![constant];
            for Axis { stride, iterations, .. } in axes.into_iter().filter(|own| own.stride != 0) {
                effort -= elements.len() as i128 * (iterations.spread() + 1);
                if effort < 0 {
                    return None;
                }
                let along = |&from: &i128| {
                    (iterations.low..=iterations.high).map(move |i| from + i * stride)
                };
                elements = elements.iter().flat_map(along).collect();
            }
            for element in elements {
                *stored.get_mut(element.rem_euclid(modulus) as usize)? = true;
            }
        }
        Some((stored, is_all))
    }
}

impl Footprint {
    /// Of the sum over the axes from the position `first` on.
    pub fn spread_from(&self, first: usize) -> Interval {
        let along = |axis: &Axis| scaled(axis.iterations, axis.stride);
        self.axes[first..].iter().map(along).fold(Interval::point(0), Interval::plus)
    }

    /// Narrows one axis to where a test of its counters holds. Says whether it holds in all of that.
    fn confine(&mut self, nest: &Nest, (test, wanted): (Id, bool)) -> Option<bool> {
        let mut table = Table::of(nest, test, MOST_OPS)?;
        let axis = self.axes.iter_mut().find(|axis| axis.level == table.level)?;
        constant_trips(nest, table.level).filter(|&trips| trips <= MOST_ITERATIONS)?;
        let holds = |&iteration: &i128| table.at(iteration as u64).is_one() == wanted;
        let passing = Vec::from_iter((axis.iterations.low..=axis.iterations.high).filter(holds));
        axis.iterations = Interval::new(*passing.first()?, *passing.last()?);
        Some(axis.iterations.spread() + 1 == passing.len() as i128)
    }
}

pub fn scaled(interval: Interval, by: i128) -> Interval {
    Interval::point(interval.low * by).hull(Interval::point(interval.high * by))
}
