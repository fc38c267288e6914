//! Turns the sums of alias analysis back into ops.

use rustc_hash::FxHashMap;

use crate::base::operator::Operator;
use crate::nest::analysis::address::Term;
use crate::nest::{Builder, Id, LoopId, Rewriter};

/// Wide enough that no address sees a counter wrap. Narrowing cuts it down again.
const COUNTER_WIDTH: u32 = 64;

/// A counter from 0 for each loop that a sum has needed. The new nest must have the old one's loops.
#[derive(Default)]
pub struct Counters {
    counters: FxHashMap<LoopId, Id>,
    /// The iterations that a loop has gained at its start.
    leads: FxHashMap<LoopId, u64>,
}

impl Counters {
    pub fn set_lead(&mut self, level: LoopId, iterations: u64) {
        self.leads.insert(level, iterations);
    }

    /// How often an open loop has repeated.
    pub fn of(&mut self, new: &mut Builder, level: LoopId) -> Id {
        *self.counters.entry(level).or_insert_with(|| {
            let zero = new.number(COUNTER_WIDTH, 0);
            let counter = new.phi(level, Some(zero), COUNTER_WIDTH);
            let next = new.offset(counter, 1);
            new.set_next(counter, next);
            new.name(counter, Some(&"count".into()));
            counter
        })
    }

    /// The low `width` bits of a sum of the old nest. The constant comes last, so that sums with the
    /// same terms share the rest.
    pub fn sum(
        &mut self,
        new: &mut Rewriter,
        terms: impl IntoIterator<Item = (Term, i128)>,
        mut constant: i128,
        width: u32,
    ) -> Id {
        let mut sum = new.number(width, 0);
        for (term, factor) in terms {
            let value = match term {
                Term::Iteration(level) => {
                    constant -= factor * i128::from(self.leads.get(&level).copied().unwrap_or(0));
                    self.of(new, level)
                }
                Term::Opaque(id) => new.get(id),
            };
            let (value, by) = (new.resize(value, width, false), new.number(width, factor.abs()));
            let product = new.binary(Operator::Mul, value, by);
            sum = if factor < 0 { new.sub(sum, product) } else { new.add(sum, product) };
        }
        new.offset(sum, constant)
    }
}
