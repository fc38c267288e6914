//! Chooses the windows and stacks of one innermost loop, by their run time and area.

use super::find::{self, Window};
use super::lead_in::LeadIn;
use super::lines::Lines;
use super::stack::{self, Stack};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::induction::{Counter, constant_trips};
use crate::nest::analysis::pressure::{Pressure, Traffic, Use, expected_trips};
use crate::nest::passes::memory::cost::{FLIP_FLOP_LUTS, cycle_weight};
use crate::nest::{Id, LoopId};
use crate::target::Target;

/// The most iterations between two accesses of a window that are tried.
const GAPS: [u64; 3] = [1, 4, 16];
/// The most loops that one window moves with.
const MOST_DIMENSIONS: usize = 6;
/// The cycles that accesses ahead of a loop, or behind it, take besides their slots.
const ACCESS_CYCLES: f64 = 2.0;

/// The windows of one innermost loop.
pub struct Plan {
    /// That loop and those that its stacks move with, from the outside in.
    pub loops: Vec<LoopId>,
    /// For each of those loops. Without any, the windows are filled ahead of the loop.
    pub lead_ins: Vec<Option<LeadIn>>,
    pub windows: Vec<Window>,
    pub stacks: Vec<Stack>,
    pub lines: Lines,
}

pub struct Planner<'a> {
    pub aliasing: &'a Aliasing<'a>,
    pub pressure: &'a Pressure,
    pub target: &'a Target,
    /// Of the whole design, as it is.
    pub luts: f64,
}

/// What windows can do for one RAM of a loop.
struct Saving<'a> {
    ram: &'a Use,
    cycles: usize,
    windows: Vec<Window>,
    stacks: Vec<Stack>,
}

impl Planner<'_> {
    /// The plan with the least product of run time and area, unless that is to do nothing.
    pub fn best(&self, level: LoopId) -> Option<Plan> {
        let (nest, interval) = (self.aliasing.nest, self.pressure.interval(level));
        let trips = expected_trips(&self.aliasing.ranges, level);
        let present = trips * interval as f64 * cycle_weight(nest, level, interval) * self.luts;
        let around = self.rectangular(level);
        let flat = GAPS.into_iter().flat_map(|gap| [(1, gap, true), (1, gap, false)]);
        let deep = (2..=around.len()).flat_map(|depth| GAPS.map(|gap| (depth, gap, true)));
        let plans = flat.chain(deep).filter_map(|(depth, gap, leads_in)| {
            self.plan(&around[around.len() - depth..], gap, leads_in)
        });
        let best = plans.filter(|(cost, _)| *cost < present).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, plan)| plan)
    }

    /// `level` and the loops around it, from the outside in, as far as each holds just the next and
    /// all runs of the inner ones are alike.
    fn rectangular(&self, level: LoopId) -> Vec<LoopId> {
        let (nest, mut loops) = (self.aliasing.nest, vec![level]);
        for outer in nest.ancestors(level).skip(1).take(MOST_DIMENSIONS - 1) {
            let runs_alike = |&inner: &LoopId| {
                Counter::of(nest, inner).is_some_and(
                    |Counter { first, step, offset, bound, .. }| {
                        let mut operands =
                            [nest.guard(inner), first, step, bound].into_iter().chain(offset);
                        operands.all(|id| nest.is_invariant(id, outer))
                    },
                )
            };
            let is_plain = outer != LoopId::CALLS && nest[outer].children.len() == 1;
            if !is_plain || !loops.iter().all(runs_alike) {
                break;
            }
            loops.insert(0, outer);
        }
        loops
    }

    fn saving<'r>(&self, ram: &'r Use, loops: &[LoopId], gap: u64, leads_in: bool) -> Saving<'r> {
        let (nest, accesses) = (self.aliasing.nest, &ram.accesses);
        let (mut windows, mut stacks) = (Vec::new(), Vec::new());
        // Accesses that lie a whole run apart reach no element in common.
        let repeats = constant_trips(nest, loops[loops.len() - 1]).map_or(u64::MAX, |n| n - 1);
        if ram.cycles > 1 {
            if loops.len() > 1 {
                let is_own =
                    |&id: &Id| nest[id].access().is_some_and(|own| own.memory == ram.memory);
                let all = Vec::from_iter(nest.body(loops[0]).filter(is_own));
                stacks = stack::stacks(self.aliasing, loops, accesses, &all, repeats);
            }
            let mut taken = Vec::from_iter(stacks.iter().flat_map(Stack::accesses));
            taken.sort();
            let free = accesses.iter().copied().filter(|id| taken.binary_search(id).is_err());
            windows =
                find::windows(self.aliasing, accesses, &Vec::from_iter(free), gap.min(repeats));
        }
        let mut traffic = Traffic::of(nest, accesses);
        windows.iter().for_each(|window| window.subtract_from(nest, &mut traffic, leads_in));
        stacks.iter().for_each(|stack| stack.subtract_from(nest, &mut traffic));
        Saving { ram, cycles: traffic.cycles(ram.ports).min(ram.cycles), windows, stacks }
    }

    /// A plan and its cost: the area times the cycles for each of the source's runs of the innermost loop.
    fn plan(&self, loops: &[LoopId], gap: u64, leads_in: bool) -> Option<(f64, Plan)> {
        let (nest, inner) = (self.aliasing.nest, loops.len() - 1);
        let rams = self.pressure.uses(loops[inner]);
        let rams = Vec::from_iter(rams.map(|ram| self.saving(ram, loops, gap, leads_in)));
        let interval = rams.iter().map(|saving| saving.cycles).fold(1, usize::max);
        // A local memory that stays busy can still be copied, and every window saves on that.
        let of_arguments = rams.iter().filter(|own| !nest.memories[own.ram.memory].is_local());
        let goal = of_arguments.map(|saving| saving.cycles).fold(1, usize::max);

        let (mut windows, mut stacks, mut around, mut luts) =
            (Vec::new(), Vec::new(), 0, self.luts);
        for own in rams.into_iter().filter(|own| own.ram.cycles > goal.max(own.cycles)) {
            let (memory, ports) = (&nest.memories[own.ram.memory], own.ram.ports);
            let (width, address) =
                (f64::from(memory.ty.element.width()), f64::from(memory.address_width()));
            let rows = own.stacks.iter().flat_map(|stack| &stack.rows).map(|row| &row.window);
            let registers: u64 = own.windows.iter().chain(rows).map(|window| window.span).sum();
            let ahead = if leads_in { 0 } else { registers };
            let behind: u64 =
                own.windows.iter().map(|window| window.deferred.end - window.deferred.start).sum();
            around = around.max(ports.cycles(ahead as usize, 0) + ports.cycles(0, behind as usize));
            luts += registers as f64 * width * FLIP_FLOP_LUTS
                + (ahead + behind) as f64 * (width + address);
            windows.extend(own.windows);
            stacks.extend(own.stacks);
        }
        let lead = |at: usize| {
            let spans = windows.iter().map(|window| window.span).filter(|_| at == inner);
            spans.chain(stacks.iter().map(|stack| stack.lags[at])).max().unwrap_or(0)
        };
        let leads = Vec::from_iter((0..loops.len()).map(lead));
        if leads[0] == 0 {
            return None;
        }
        let lines = match stacks.is_empty() {
            true => Lines::default(),
            false => Lines::of(self.aliasing, (loops, &leads), &stacks, self.target)?,
        };
        let (mut lead_ins, mut runs, mut trips) = (Vec::new(), 1.0, 1.0);
        for (&level, lead) in loops.iter().zip(leads) {
            let lead_in =
                if leads_in { Some(LeadIn::of(self.aliasing, level, lead)?) } else { None };
            luts += lead_in.as_ref().map_or(0.0, |lead_in| f64::from(lead_in.luts));
            let own = expected_trips(&self.aliasing.ranges, level);
            trips = own + if leads_in { lead as f64 } else { 0.0 };
            runs *= if level == loops[inner] { 1.0 } else { trips / own };
            lead_ins.push(lead_in);
        }
        let cycles = trips * interval as f64 * cycle_weight(nest, loops[inner], interval)
            + if around > 0 { around as f64 + ACCESS_CYCLES } else { 0.0 };
        let cost = runs * cycles * (luts + lines.luts);
        Some((cost, Plan { loops: loops.into(), lead_ins, windows, stacks, lines }))
    }
}
