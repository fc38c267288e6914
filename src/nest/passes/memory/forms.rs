//! Weighs the forms that a local memory can take. One wins if it makes the run time fall faster
//! than the area grows: if their product is least.

use std::collections::BTreeMap;

use super::cost::{BLOCK_LUTS, cycle_weight, luts_of, rough_luts};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::pressure::{Pressure, Traffic, expected_trips};
use crate::nest::analysis::taint::taints;
use crate::nest::{Id, LoopId, Memory, Nest};
use crate::target::{PortCounts, Target};

/// The interval of a loop that chases pointers: what it loads decides its next address.
const CHASING_INTERVAL: usize = 3;

/// The cycles that one form of a memory needs in each loop that uses it, and its area in LUTs.
pub struct Demand<'a> {
    nest: &'a Nest,
    target: &'a Target,
    cycles: BTreeMap<LoopId, usize>,
    pub luts: f64,
}

impl<'a> Demand<'a> {
    pub fn none(nest: &'a Nest, target: &'a Target) -> Self {
        Self { nest, target, cycles: BTreeMap::new(), luts: 0.0 }
    }

    /// Of a memory as it is.
    pub fn of(nest: &'a Nest, target: &'a Target, accesses: &[Id]) -> Self {
        let mut demand = Self::none(nest, target);
        demand.add(nest.memory(accesses[0]), accesses.iter().copied());
        demand
    }

    /// Adds a RAM that takes `accesses`.
    pub fn add(&mut self, ram: &Memory, accesses: impl Iterator<Item = Id>) {
        let (nest, mut traffic) = (self.nest, BTreeMap::<LoopId, Traffic>::new());
        accesses.for_each(|id| traffic.entry(nest[id].level).or_default().add(nest[id].is_store()));
        let (ports, mut readers, mut writers) = (ram.ports().expect("only a RAM has forms"), 0, 0);
        for (&level, traffic) in &traffic {
            let cycles = self.cycles.entry(level).or_default();
            *cycles = traffic.cycles(ports).max(*cycles);
            readers = traffic.loads.min(ports.loads).max(readers);
            writers = traffic.stores.min(ports.stores).max(writers);
        }
        let both = (readers + writers).saturating_sub(ports.total);
        let [read, write, read_write] =
            [readers - both, writers - both, both].map(|count| count as u64);
        let counts = PortCounts { read, write, read_write };
        let area = self.target.memory(ram.size(), ram.ty.element.width(), counts).area;
        self.luts += if ram.is_local() { luts_of(area) } else { luts_of(area).max(BLOCK_LUTS) };
    }
}

/// The accesses of each memory that may change its form, where some loop has more than it has ports.
pub fn crowded(nest: &Nest) -> Vec<Vec<Id>> {
    let pressure = Pressure::of(nest);
    let waits = |&id: &Id| nest.memory(id).may_gain_banks && pressure.cycles(nest, id) > 1;
    nest.accesses().into_iter().filter(|accesses| accesses.iter().any(waits)).collect()
}

/// For each memory, the position of its best form. The first form of each is the one that it has.
pub fn choose(aliasing: &Aliasing, forms: &[Vec<Demand>]) -> Vec<usize> {
    let (nest, mut iterations) = (aliasing.nest, Vec::<f64>::new());
    for level in nest.loop_ids() {
        let runs = nest[level].parent.map_or(1.0, |parent| iterations[parent.index()]);
        iterations.push((runs * expected_trips(&aliasing.ranges, level)).min(f32::MAX.into()));
    }
    let target = forms[0][0].target;
    let luts = rough_luts(nest, target) + forms.iter().map(|forms| forms[0].luts).sum::<f64>();
    let (mut intervals, mut chosen) = (least_intervals(nest), Vec::new());
    // Memories that share a loop gain only together. So in the first round each assumes that the
    // others are no bottleneck, and in the second it takes the intervals that their choices leave.
    for _ in 0..2 {
        let time: f64 =
            iterations.iter().zip(&intervals).map(|(count, &cycles)| count * cycles as f64).sum();
        let cost = |form: &Demand, present: &Demand| {
            let waits = |(level, cycles): (&LoopId, &usize)| {
                let added = cycles.saturating_sub(intervals[level.index()]) as f64;
                iterations[level.index()] * added * cycle_weight(nest, *level, *cycles)
            };
            (time + form.cycles.iter().map(waits).sum::<f64>()) * (luts + form.luts - present.luts)
        };
        let best = |forms: &Vec<Demand>| {
            let costs: Vec<f64> = forms.iter().map(|form| cost(form, &forms[0])).collect();
            (0..forms.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0)
        };
        chosen = forms.iter().map(best).collect();
        for (level, &cycles) in forms.iter().zip(&chosen).flat_map(|(forms, &at)| &forms[at].cycles)
        {
            intervals[level.index()] = cycles.max(intervals[level.index()]);
        }
    }
    chosen
}

/// What each loop takes however many ports the local memories have.
fn least_intervals(nest: &Nest) -> Vec<usize> {
    let (pressure, taints) = (Pressure::of(nest), taints(nest));
    let mut chases = vec![false; nest.nodes.len()];
    for id in nest.ids().filter(|&id| !nest[id].is_phi()) {
        let is_own = |operand: Id| nest[operand].level == nest[id].level;
        let is_steered = |address: Id| is_own(address) && taints[address.index()].recurrent;
        chases[id.index()] = nest[id].is_load() && is_steered(nest[id].address())
            || nest[id].reads().any(|operand| is_own(operand) && chases[operand.index()]);
    }
    let interval = |level: LoopId| {
        let is_chasing = nest[level].phis.iter().any(|&phi| chases[nest[phi].next().index()]);
        let arguments =
            pressure.uses(level).filter(|ram| !nest.memories[ram.memory].may_gain_banks);
        let banked = arguments
            .map(|ram| ram.cycles.div_ceil(nest.memories[ram.memory].interface.banks as usize));
        let wanted = nest[level].hints.wishes.interval.map_or(1, |wish| wish.value as usize);
        banked.fold(if is_chasing { CHASING_INTERVAL } else { 1 }, usize::max).max(wanted)
    };
    nest.loop_ids().map(interval).collect()
}
