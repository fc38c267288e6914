//! Unrolls short constant loops that touch no memory, and drops counted loops that nothing reads.
//!
//! ```text
//! loop {  // two trips    =>  %t = muli %x, %x
//!   %s = phi %x, next %t      %t_1 = muli %t, %t
//!   %t = muli %s, %s
//! } while %more
//! ```
//!
//! The guard goes too: without accesses, further iterations have no effect where it is false.

use super::pass::Pass;
use super::simplify_loops;
use crate::base::operator::Operator;
use crate::nest::analysis::induction::{constant_trips, step};
use crate::nest::{Id, LoopId, Nest, Rewriter};
use crate::target::{Area, Operation, Target};

pub const PASS: Pass = Pass {
    name: "unroll-loops",
    help: "Unroll short constant loops that touch no memory",
    rewrite: |nest, target| simplify_loops::in_turns_with(nest, |nest| unroll(nest, target)),
};

const MOST_TRIPS: u64 = 64;
const MOST_AREA: Area = Area { luts: 1200, flip_flops: 0, dsps: 12, block_rams: 0 };
/// Nothing is unrolled into a nest of more nodes than this.
const MOST_NODES: u64 = 200_000;

fn unroll(nest: &Nest, target: &Target) -> Option<Nest> {
    let last_uses = nest.last_uses();
    let mut nodes = nest.nodes.len() as u64;
    let mut copies_of = |level: LoopId| {
        let trips = constant_trips(nest, level).filter(|_| nest[level].children.is_empty())?;
        if trips == 1 {
            return Some(1);
        }
        if nest.body(level).any(|id| nest[id].access().is_some() || nest[id].is_await()) {
            return None;
        }
        if nest.body(level).all(|id| last_uses[id.index()] <= nest[level].repeat) {
            return Some(0);
        }
        let area = (trips <= MOST_TRIPS).then(|| area_of_one_copy(nest, level, target))?;
        let grown = nodes + trips * nest.body(level).count() as u64;
        let fits = area.luts * trips <= MOST_AREA.luts && area.dsps * trips <= MOST_AREA.dsps;
        (fits && grown <= MOST_NODES).then(|| nodes = grown).map(|()| trips)
    };
    let copies: Vec<Option<u64>> = nest.loop_ids().map(&mut copies_of).collect();
    copies.iter().any(Option::is_some).then(|| {
        Rewriter::run(nest, |new, id| match copies[nest[id].level.index()] {
            None => new.copy(id),
            Some(trips) if nest[id].is_enter() => copy_iterations(new, nest[id].level, trips),
            Some(_) => {}
        })
    })
}

fn copy_iterations(new: &mut Rewriter, level: LoopId, trips: u64) {
    let (nest, phis) = (new.old, &new.old[level].phis);
    for trip in 0..trips {
        let value =
            |&phi: &Id| if trip == 0 { new.first_of(phi) } else { new.get(nest[phi].next()) };
        let values: Vec<Id> = phis.iter().map(value).collect();
        phis.iter().zip(values).for_each(|(&phi, value)| new.set(phi, value));
        nest.body(level).filter(|&id| !nest[id].is_phi()).for_each(|id| new.copy(id));
    }
}

/// What is left of an iteration once its counters are constants.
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
