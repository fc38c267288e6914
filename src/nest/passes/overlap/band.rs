//! A band: the outer loops of a nest that can be fused with those of another, one for one.

use super::footprint::Footprints;
use crate::nest::analysis::induction::{Counter, constant_trips};
use crate::nest::{LoopId, Nest};

const MOST_LOOPS: usize = 4;

#[derive(Clone)]
pub struct Band {
    /// From the outside in. Each but the last has no other inner loop than the next.
    pub loops: Vec<BandLoop>,
}

#[derive(Clone, Copy)]
pub struct BandLoop {
    pub level: LoopId,
    /// The trips if they are a constant, and else a bound on them.
    pub trips: i128,
    pub is_constant: bool,
    /// The iteration of the fused loop in which it starts.
    pub shift: i128,
    counter: Counter,
}

impl Band {
    /// As many counted loops as run alike in every iteration of those around them. There may be none.
    pub fn of(footprints: &Footprints, outermost: LoopId) -> Self {
        let nest = footprints.nest;
        let inner = |&level: &LoopId| match nest[level].children[..] {
            [only] => Some(only),
            _ => None,
        };
        let counted = |level: LoopId| {
            let counter = Counter::of(nest, level).filter(|counter| counter.sole)?;
            let operands = [nest.guard(level), counter.first, counter.step, counter.bound];
            let mut operands = operands.into_iter().chain(counter.offset);
            operands.all(|id| nest.is_invariant(id, outermost)).then_some(())?;
            let trips = footprints.most_trips[level.index()]?.into();
            let is_constant = constant_trips(nest, level).is_some();
            Some(BandLoop { level, trips, is_constant, shift: 0, counter })
        };
        let loops = std::iter::successors(Some(outermost), inner).map_while(counted);
        Self { loops: loops.take(MOST_LOOPS).collect() }
    }

    pub fn outermost(&self) -> LoopId {
        self.loops[0].level
    }

    pub fn innermost(&self) -> LoopId {
        self.loops[self.loops.len() - 1].level
    }
}

impl BandLoop {
    /// The iteration of the fused loop behind its last.
    pub fn end(&self) -> i128 {
        self.shift + self.trips
    }

    /// Whether both are entered together and have the same trips, whatever those are.
    pub fn runs_like(&self, other: &Self, nest: &Nest) -> bool {
        let test = |own: &Self| {
            let Counter { first, step, offset, relation, bound, .. } = own.counter;
            (nest.guard(own.level), first, step, offset, relation, bound)
        };
        test(self) == test(other)
    }
}
