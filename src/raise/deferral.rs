//! Finds where a call must wait for the inputs that the graph can start without.
//!
//! The wait dominates every use of the input, so no output or store of the kernel needs the input
//! before it. Past the wait the graph, too, must give no output and do no store without the input,
//! in that call or the next.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Inputs;
use super::invariants::Invariants;
use super::network::Network;
use super::record::{Point, Record};
use super::terms::{Formula, TermId, Terms};
use super::trace::{Trace, trace};
use super::waits::{START, Starved};
use crate::kernel::ir::{
    Action, Builder, Deferred, Dominators, Flow, Function, Instruction, Value,
};

/// The most inputs that a kernel may await after its start, since each needs a search of its own.
const MOST_LATE_INPUTS: usize = 16;

/// The kernel of a network, with an await for each of `deferred` that is used. With a `side`, it
/// only gets the calls that take that side of their first branch.
pub fn defer(
    network: &Network,
    builder: Builder,
    deferred: Inputs,
    side: Option<usize>,
) -> Option<Function> {
    let invariants = Invariants::of(network);
    let Trace { mut function, record, stand_ins } = trace(network, builder, &invariants, deferred)?;
    let flow = Flow::of(&function);
    let dominators = Dominators::new(&flow);
    let mut awaits = BTreeMap::new();
    for input in (0..network.inputs.len()).filter(|input| deferred >> input & 1 == 1) {
        let Some(first_use) = ahead_of_uses(&record, &dominators, input) else {
            function.deferred.insert(input, Deferred::Ignored);
            continue;
        };
        let starved = Starved { function: &function, record: &record, input, side };
        if awaits.len() == MOST_LATE_INPUTS || !starved.stops_the_next_call(network) {
            return None;
        }
        let points = points_up_to(&record, &dominators, first_use);
        let earliest = points.partition_point(|&point| !starved.shows_nothing_from(point));
        awaits.insert(input, *points.get(earliest)?);
        function.deferred.insert(input, Deferred::Late);
    }
    // Calls with late inputs cannot overlap. Raising is then only worth it if there is a loop to
    // pipeline.
    if !awaits.is_empty() && !flow.has_loop() {
        return None;
    }
    let latest = |inputs: Inputs| {
        let points = awaits.iter().filter(|(input, _)| inputs >> **input & 1 == 1);
        points.map(|(_, point)| *point).max_by_key(|p| (flow.position(p.block), p.position))
    };
    define_terms(&mut function, &invariants.terms, stand_ins, |inputs| {
        latest(inputs).unwrap_or(START)
    });
    Some(function)
}

/// The nearest common dominator of the uses of `input`.
fn ahead_of_uses(record: &Record, dominators: &Dominators, input: usize) -> Option<Point> {
    let uses = record.uses.iter().filter(|(_, inputs)| inputs >> input & 1 == 1);
    uses.map(|&(point, _)| point).reduce(|mut ahead, other| {
        while let Some(block) = dominators.parent(ahead.block)
            && !dominators.dominates(ahead.block, other.block)
        {
            ahead = Point { block, position: usize::MAX };
        }
        if ahead.block == other.block && other.position < ahead.position { other } else { ahead }
    })
}

/// The starts of blocks and the ends of stores on every path to `last`, in order.
fn points_up_to(record: &Record, dominators: &Dominators, last: Point) -> Vec<Point> {
    let mut points = Vec::new();
    for block in std::iter::successors(Some(last.block), |&block| dominators.parent(block)) {
        let ends = record.blocks[block.index()].shown.iter().map(|&(position, _)| position + 1);
        let in_time = ends.filter(|&end| block != last.block || end <= last.position);
        points.extend(in_time.rev().chain([0]).map(|position| Point { block, position }));
    }
    points.reverse();
    points
}

/// Defines the placeholder values that tracing left for terms of deferred inputs. `place` says
/// where a term of some inputs is available.
fn define_terms(
    function: &mut Function,
    terms: &Terms,
    mut values: FxHashMap<TermId, Value>,
    place: impl Fn(Inputs) -> Point,
) {
    let mut added = BTreeMap::<Point, Vec<Instruction>>::new();
    for id in terms.needed_for(values.keys().copied()) {
        let term = &terms[id];
        if let Formula::Input(input) = term.formula
            && !function.deferred.contains_key(&input)
        {
            values.insert(id, function.blocks[0].params[input]);
            continue;
        }
        let result = *values.entry(id).or_insert_with(|| function.add_value(term.width, None));
        function.values[result.index()].name = term.name.clone();
        let action = match &term.formula {
            Formula::Input(input) => Action::Await { result, input: *input },
            Formula::Constant(value) => Action::Constant { result, value: value.clone() },
            Formula::Apply(operator, operands) => {
                let operands = operands.iter().map(|operand| values[operand]).collect();
                Action::Apply { result, operator: *operator, operands }
            }
        };
        added.entry(place(term.inputs)).or_default().push(Instruction { action, span: term.span });
    }
    for (Point { block, position }, instructions) in added.into_iter().rev() {
        function.blocks[block.index()].instructions.splice(position..position, instructions);
    }
}
