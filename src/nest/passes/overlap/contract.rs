//! Array contraction: within a fused loop, a load takes what the array's one store had a fixed
//! number of iterations before, so delay lines can take the array's place.
//!
//! ```text
//! store x, @t[i]            %last = phi undefined, next x
//! y = load @t[i - 1]   =>   y = %last
//! ```
//!
//! A short delay in the innermost loop is a chain of registers. Any other is a RAM with a few rows:
//! a line buffer.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::distances::Distances;
use super::group::{Finder, Group, is_intermediate};
use crate::base::bits_to_count;
use crate::base::operator::Predicate;
use crate::base::types::MemoryType;
use crate::nest::analysis::interval::Interval;
use crate::nest::passes::queries::starts_as_zero;
use crate::nest::{Access, Id, Kind, Memory, Nest, Rewriter};

/// The longest delay between two taps that registers make.
const MOST_REGISTERS: i128 = 16;

/// A store, and for each fused loop, the iterations by which its value is delayed.
type Tap = (Id, Vec<i128>);

#[derive(Default)]
pub struct Contraction {
    /// By store, its delays in an order in which each follows the one that feeds it.
    delays: FxHashMap<Id, Vec<Delay>>,
    /// A load without a source reaches only elements that are never stored, and so zero.
    loads: FxHashMap<Id, Option<Source>>,
    /// For each fused loop, the bits that tell its iterations apart.
    bits: Vec<u32>,
}

/// Delays the tap `from` by some more iterations of one loop.
struct Delay {
    from: Vec<i128>,
    depth: usize,
    by: i128,
    /// A position in `Nest::memories`; absent for registers.
    ram: Option<usize>,
}

struct Source {
    tap: Tap,
    /// The fused loops in which the load also reaches elements that are never stored, each with the
    /// iterations in which it does not.
    stored_in: Vec<(usize, Interval)>,
}

impl Contraction {
    /// `accesses` are by memory. Adds the RAMs that it needs to `memories`.
    pub fn of(
        nest: &Nest,
        finder: &mut Finder,
        group: &Group,
        accesses: &[Vec<Id>],
        memories: &mut Vec<Memory>,
    ) -> Self {
        let bits = (0..group.depth()).map(|depth| bits_to_count(group.trips(depth) as u64));
        let mut contraction = Self { bits: bits.collect(), ..Self::default() };
        let inside = (group.first(nest).index()..group.last(nest).index()).map(Id::new);
        for store in inside.filter(|&id| nest[id].is_store() && is_intermediate(nest, id)) {
            let (first, loads) = accesses[nest.access(store).memory].split_at(1);
            let sources =
                loads.iter().map(|&load| Some((load, source(nest, finder, group, store, load)?)));
            if let Some(sources) =
                (first == [store]).then(|| sources.collect::<Option<Vec<_>>>()).flatten()
            {
                let taps =
                    sources.iter().filter_map(|(_, source)| Some(source.as_ref()?.tap.1.clone()));
                let delays = contraction.delays(nest.memory(store), taps.collect(), memories);
                contraction.delays.insert(store, delays);
                contraction.loads.extend(sources);
            }
        }
        contraction
    }

    /// Outer loops come first, so that the taps of one row share its line buffer.
    fn delays(
        &self,
        array: &Memory,
        mut taps: Vec<Vec<i128>>,
        memories: &mut Vec<Memory>,
    ) -> Vec<Delay> {
        taps.sort_unstable();
        let (mut delays, depths) = (Vec::new(), self.bits.len());
        for depth in 0..depths {
            let mut reached = BTreeMap::<&[i128], i128>::new();
            for tap in &taps {
                let last = reached.insert(&tap[..depth], tap[depth]).unwrap_or(0);
                let (by, mut from) = (tap[depth] - last, [&tap[..depth], &[last]].concat());
                from.resize(depths, 0);
                let ram = (by > 0 && (depth + 1 < depths || by > MOST_REGISTERS)).then(|| {
                    let bits =
                        bits_to_count(by as u64) + self.bits[depth + 1..].iter().sum::<u32>();
                    let ty = MemoryType::flat(1 << bits, array.ty.element.width());
                    let name = format!("{}_line", array.name).into();
                    memories.push(Memory::local(name, array.span, ty, [].into()));
                    memories.len() - 1
                });
                delays.extend((by > 0).then_some(Delay { from, depth, by, ram }));
            }
        }
        delays
    }
}

/// Nothing unless every element that `load` reaches is never stored, or was last stored at one
/// distance. `Some(None)` if none is ever stored.
fn source(
    nest: &Nest,
    finder: &mut Finder,
    group: &Group,
    store: Id,
    load: Id,
) -> Option<Option<Source>> {
    let positions = [group.band_of(nest, store)?, group.band_of(nest, load)?];
    let [producer, consumer] = positions.map(|position| &group.bands[position]);
    let scope = nest[producer.outermost()].parent?;
    let (stored, loaded) = (finder.footprint(scope, store)?, finder.footprint(scope, load)?);
    let is_plain = positions[0] < positions[1]
        && nest[load].is_load()
        && [nest[store].level, nest[load].level] == [producer.innermost(), consumer.innermost()]
        && nest.implies(nest.guard(consumer.outermost()), nest.guard(producer.outermost()))
        && stored.base.is_empty();
    // Where the loops are in step, the store need only happen whenever the load does.
    let is_certain = stored.is_certain
        || nest[store].predicate() == nest.guard(producer.innermost())
            && nest.implies(nest[load].predicate(), nest[store].predicate());
    let distances = Distances::of(&stored, &loaded, group.depth())?
        .listed()
        .filter(|_| is_plain && is_certain)?;
    let starts_as_zero = starts_as_zero(nest.memory(store));
    let distance = match &distances[..] {
        [] => return starts_as_zero.then_some(None),
        [only] => only,
        _ => return None,
    };
    let (mut lags, mut stored_in) = (Vec::new(), Vec::new());
    for (depth, &distance) in distance.iter().enumerate() {
        let (first, second) = (&producer.loops[depth], &consumer.loops[depth]);
        (first.is_constant || distance == 0 && first.runs_like(second, nest)).then_some(())?;
        lags.push(Some(second.shift - first.shift - distance).filter(|&lag| lag >= 0)?);
        let (inside, own) = (
            stored.axes[depth].iterations.plus(Interval::point(-distance)),
            loaded.axes[depth].iterations,
        );
        if first.is_constant && inside.hull(own) != inside {
            stored_in.push((depth, inside.plus(Interval::point(second.shift))));
        }
    }
    (starts_as_zero || stored_in.is_empty())
        .then_some(Some(Source { tap: (store, lags), stored_in }))
}

/// The delay lines of a fused loop, as it is built.
pub struct Lines<'a> {
    contraction: &'a Contraction,
    /// The counter of each fused loop, and the innermost one's guard.
    times: Vec<Id>,
    guard: Option<Id>,
    taps: FxHashMap<Tap, Id>,
}

impl<'a> Lines<'a> {
    pub fn new(contraction: &'a Contraction) -> Self {
        Self { contraction, times: Vec::new(), guard: None, taps: FxHashMap::default() }
    }

    pub fn enter(&mut self, time: Id, guard: Id) {
        self.times.push(time);
        self.guard = Some(guard);
    }

    /// Says whether `id` is an access that delay lines stand for.
    pub fn replace(&mut self, new: &mut Rewriter, id: Id) -> bool {
        let Contraction { delays, loads, .. } = self.contraction;
        if let Some(delays) = delays.get(&id) {
            self.taps.insert((id, vec![0; self.times.len()]), new.get(new.old[id].data()));
            delays.iter().for_each(|delay| self.delay(new, id, delay));
        } else if let Some(source) = loads.get(&id) {
            let width = new.old[id].width;
            let zero = new.number(width, 0);
            let value = source.as_ref().map_or(zero, |source| {
                let is_stored = self.is_within(new, &source.stored_in);
                new.select(is_stored, self.taps[&source.tap], zero)
            });
            new.set(id, value);
        }
        delays.contains_key(&id) || loads.contains_key(&id)
    }

    fn delay(&mut self, new: &mut Rewriter, store: Id, delay: &Delay) {
        let mut tap = (store, delay.from.clone());
        let (data, level) = (self.taps[&tap], new.level());
        let width = new[data].width;
        let value = match delay.ram.zip(self.guard) {
            None => (0..delay.by).fold(data, |value, _| {
                let register = new.phi(level, None, width);
                new.set_next(register, value);
                register
            }),
            Some((memory, predicate)) => {
                let like = Access { memory, port: 0, serial: 0, part: None };
                let (address, access) = (self.address(new, delay, delay.by), new.new_access(like));
                let value = new.push(Kind::Load { access, predicate, address }, width);
                let (address, access) = (self.address(new, delay, 0), new.new_access(like));
                new.push(Kind::Store { access, predicate, address, data }, 0);
                value
            }
        };
        tap.1[delay.depth] += delay.by;
        self.taps.insert(tap, value);
    }

    /// Where a delay's RAM has the value of `ago` iterations of its loop before.
    fn address(&self, new: &mut Rewriter, delay: &Delay, ago: i128) -> Id {
        let row = (new.offset(self.times[delay.depth], -ago), bits_to_count(delay.by as u64));
        let within = self.times.iter().copied().zip(self.contraction.bits.iter().copied());
        let parts = [row].into_iter().chain(within.skip(delay.depth + 1)).filter(|part| part.1 > 0);
        let parts = Vec::from_iter(parts.map(|(value, bits)| new.resize(value, bits, false)));
        if parts.is_empty() { new.number(1, 0) } else { new.concat(&parts) }
    }

    fn is_within(&self, new: &mut Rewriter, ranges: &[(usize, Interval)]) -> Id {
        let mut all = new.flag(true);
        for &(depth, Interval { low, high }) in ranges {
            let (time, last) = (self.times[depth], (1 << self.contraction.bits[depth]) - 1);
            let width = new[time].width;
            let tests = [(low > 0, Predicate::Uge, low), (high < last, Predicate::Ule, high)];
            for (_, relation, bound) in tests.into_iter().filter(|test| test.0) {
                let bound = new.number(width, bound);
                let holds = new.compare(relation, time, bound);
                all = new.and(all, holds);
            }
        }
        all
    }
}
