//! A sliding window: an element that an innermost loop reaches again a few iterations later stays
//! in registers until then (scalar replacement, after Callahan, Carr and Kennedy).
//!
//! ```text
//! loop i                         first = load m[0]
//!   x = load m[i]                loop i
//!   y = load m[i + 1]     =>       x = phi first, y
//!                                  y = load m[i + 1]
//! ```
//!
//! The registers are filled by loads ahead of the loop, as here, or by extra leading iterations that
//! do nothing else. Stores go through the registers too, and if several reach an element in turn,
//! only the last goes to the RAM.

mod find;
mod lead_in;
mod slide;

use std::collections::BTreeMap;

use super::{FLIP_FLOP_LUTS, keeping_channels, rough_luts};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::pressure::{Pressure, Traffic, Use, expected_trips};
use crate::nest::passes::Pass;
use crate::nest::{LoopId, Nest};
use find::Window;
use lead_in::LeadIn;

pub const PASS: Pass = Pass {
    name: "slide-windows",
    help: "Keep in registers what a loop's next iterations load from a RAM again",
    rewrite: |nest, _| slide_windows(nest),
};

/// The most iterations between two accesses of a window that are tried.
const GAPS: [u64; 3] = [1, 4, 16];
/// The cycles that accesses ahead of a loop, or behind it, take besides their slots.
const ACCESS_CYCLES: f64 = 2.0;

/// The windows of one loop.
struct Plan {
    windows: Vec<Window>,
    /// Absent if they are filled ahead of the loop.
    lead_in: Option<LeadIn>,
}

fn slide_windows(nest: &Nest) -> Option<Nest> {
    let pressure = Pressure::of(nest);
    let is_held_back = |&level: &LoopId| {
        let is_plain = level != LoopId::CALLS && nest.stop(level).is_none();
        is_plain && nest[level].children.is_empty() && pressure.interval(level) > 1
    };
    let loops =
        Some(Vec::from_iter(nest.loop_ids().filter(is_held_back))).filter(|all| !all.is_empty())?;
    let planner =
        Planner { aliasing: &Aliasing::of(nest), pressure: &pressure, luts: rough_luts(nest) };
    let plans: BTreeMap<LoopId, Plan> =
        loops.into_iter().filter_map(|level| Some((level, planner.best(level)?))).collect();
    (!plans.is_empty())
        .then(|| slide::rewrite(nest, &plans))
        .and_then(|new| keeping_channels(nest, new))
}

struct Planner<'a> {
    aliasing: &'a Aliasing<'a>,
    pressure: &'a Pressure,
    /// Of the whole design, as it is.
    luts: f64,
}

impl Planner<'_> {
    /// The plan with the least product of run time and area, unless that is to do nothing.
    fn best(&self, level: LoopId) -> Option<Plan> {
        let trips = expected_trips(&self.aliasing.ranges, level);
        let present = trips * self.pressure.interval(level) as f64 * self.luts;
        let options = GAPS.into_iter().flat_map(|gap| [(gap, true), (gap, false)]);
        let plans = options.filter_map(|(gap, leads_in)| self.plan(level, gap, leads_in));
        let best = plans.filter(|(cost, _)| *cost < present).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, plan)| plan)
    }

    fn plan(&self, level: LoopId, gap: u64, leads_in: bool) -> Option<(f64, Plan)> {
        let nest = self.aliasing.nest;
        let with_windows = |ram: &Use| {
            let windows = if ram.cycles > 1 {
                find::windows(self.aliasing, &ram.accesses, gap)
            } else {
                Vec::new()
            };
            let mut traffic = Traffic::of(nest, &ram.accesses);
            windows.iter().for_each(|window| window.relieve(nest, &mut traffic, leads_in));
            (traffic.cycles(ram.ports), windows)
        };
        let rams: Vec<_> = self.pressure.uses(level).map(|ram| (ram, with_windows(ram))).collect();
        let interval =
            rams.iter().map(|(ram, (cycles, _))| ram.cycles.min(*cycles)).fold(1, usize::max);
        // A local memory that stays busy can still be copied, and every window saves on that.
        let of_arguments = rams.iter().filter(|(ram, _)| !nest.memories[ram.memory].is_local());
        let goal =
            of_arguments.map(|(ram, (cycles, _))| ram.cycles.min(*cycles)).fold(1, usize::max);

        let (mut windows, mut around, mut luts) = (Vec::new(), 0, self.luts);
        for (ram, (_, own)) in
            rams.into_iter().filter(|(ram, (cycles, _))| ram.cycles > goal.max(*cycles))
        {
            let memory = &nest.memories[ram.memory];
            let (width, address) =
                (f64::from(memory.ty.element.width()), f64::from(memory.address_width()));
            let registers: u64 = own.iter().map(|window| window.span).sum();
            let ahead = if leads_in { 0 } else { registers };
            let behind: u64 =
                own.iter().map(|window| window.deferred.end - window.deferred.start).sum();
            around = around
                .max(ram.ports.cycles(ahead as usize, 0) + ram.ports.cycles(0, behind as usize));
            luts += registers as f64 * width * FLIP_FLOP_LUTS
                + (ahead + behind) as f64 * (width + address);
            windows.extend(own);
        }
        let span = windows.iter().map(|window| window.span).max()?;
        let lead_in = if leads_in { Some(LeadIn::of(self.aliasing, level, span)?) } else { None };
        luts += lead_in.as_ref().map_or(0.0, |lead_in| f64::from(lead_in.luts));
        let trips =
            expected_trips(&self.aliasing.ranges, level) + if leads_in { span as f64 } else { 0.0 };
        let cycles =
            trips * interval as f64 + if around > 0 { around as f64 + ACCESS_CYCLES } else { 0.0 };
        Some((cycles * luts, Plan { windows, lead_in }))
    }
}
