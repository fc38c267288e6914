//! The search for the shortest run time within a budget, by steepest descent: each step changes how
//! the busiest loop, or one around it, is unrolled. The banks follow from the accesses, and products
//! are shared as far as the DSP blocks demand.

use rustc_hash::FxHashMap;

use super::design::{Design, Explorer, Plan, chosen, own_wishes};
use super::{Remark, unrolling};
use crate::base::diagnostic::excerpt;
use crate::graph::pipeline::Bottleneck;
use crate::nest::analysis::induction::constant_trips;
use crate::nest::{LoopId, Wishes, passes};
use crate::target::{Area, Spending};

/// A step must cut the run time to this share.
const WORTHWHILE: f64 = 0.97;
/// A loop with less of the run time than this is left as it is.
const LEAST_SHARE: f64 = 0.04;
/// The nodes that all trials may schedule.
const MOST_EFFORT: usize = 70_000;
/// A design that promises to take this many times the budget's LUTs is not tried.
const HOPELESS: f64 = 1.3;
/// The most trips that are unrolled in one step.
const MOST_AT_ONCE: u64 = 32;
/// How many loops around the busiest are tried for unroll-and-jam.
const MOST_JAMMED: usize = 2;
/// With this, a resource that no task has yet is shared by their run times.
const TRACE: f64 = 0.01;

/// The first resource of which `area` takes more than `budget`, in words.
pub fn overrun(area: Area, budget: Area) -> Option<String> {
    let resources = [
        ("LUTs", area.luts, budget.luts),
        ("DSP blocks", area.dsps, budget.dsps),
        ("block RAMs", area.block_rams, budget.block_rams),
    ];
    let (name, taken, given) = resources.into_iter().find(|(_, taken, given)| taken > given)?;
    Some(format!("{taken} {name}, where the budget has {given}"))
}

/// What the first of some tasks may take of the budget that is `left` for them all. Each has its plain
/// area and run time. To become equally fast, they need about the product of the two.
pub fn portion(left: Area, tasks: &[(Area, f64)]) -> Area {
    let own = |resource: fn(&Area) -> u64| {
        let (left, first) = (resource(&left), resource(&tasks[0].0));
        let needed: u64 = tasks.iter().map(|(area, _)| resource(area)).sum();
        let Some(spare) = left.checked_sub(needed) else {
            let part = left as f64 * first as f64 / needed as f64;
            return (part.round() as u64).max(first.min(1));
        };
        let weight = |(area, time): &(Area, f64)| (resource(area) as f64 + TRACE) * (time + TRACE);
        let share = weight(&tasks[0]) / tasks.iter().map(weight).sum::<f64>();
        first + spare.min((spare as f64 * share).round() as u64)
    };
    Area {
        luts: own(|area| area.luts),
        dsps: own(|area| area.dsps),
        block_rams: own(|area| area.block_rams),
        ..left
    }
}

/// Also says what keeps the design from being faster.
pub fn search(explorer: &mut Explorer, plain: Design, budget: Area) -> (Design, Option<Remark>) {
    let shaped = passes::reshape(explorer.source.clone(), explorer.target);
    let trips =
        |level: LoopId| Some((shaped[level].hints.origin?, constant_trips(&shaped, level)?));
    let trips = shaped.loop_ids().filter_map(trips).collect();
    let mut search = Search { explorer, budget, trips, obstacle: None };
    let mut design = search.start(plain);
    if !search.fits(&design) {
        return (design, None);
    }
    let mut has_moved = false;
    while let Some(better) = search.step(&design) {
        (design, has_moved) = (better, true);
    }
    let full = has_moved.then(|| search.explorer.build(design.plan.clone()).ok()).flatten();
    let design = full.filter(|full| search.fits(full) && full.time < design.time).unwrap_or(design);
    let limit = search.limit(&design);
    (design, limit)
}

struct Search<'a, 't> {
    explorer: &'a mut Explorer<'t>,
    budget: Area,
    /// Of the source's loops, where they are constants.
    trips: FxHashMap<LoopId, u64>,
    /// Of the last step, the first trial that was faster and did not fit.
    obstacle: Option<Remark>,
}

impl Search<'_, '_> {
    fn fits(&self, design: &Design) -> bool {
        overrun(self.explorer.taken(design), self.budget).is_none()
    }

    /// The largest share of any resource of the budget that it takes.
    fn share(&self, design: &Design) -> f64 {
        let (Area { luts, dsps, block_rams, .. }, budget) =
            (self.explorer.taken(design), self.budget);
        let pairs = [(luts, budget.luts), (dsps, budget.dsps), (block_rams, budget.block_rams)];
        pairs
            .map(|(taken, given)| taken as f64 / (given as f64 + 0.5))
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// The design that no budget would give if that fits, else the first that does of ever smaller
    /// ones, else the smallest.
    fn start(&mut self, plain: Design) -> Design {
        if self.fits(&plain) {
            let plan = plain.plan.clone();
            let unrolled = unrolling::where_it_pays(self.explorer, plain);
            return match self.fits(&unrolled) {
                true => self.with_more_multipliers(&unrolled).unwrap_or(unrolled),
                false => self.explorer.build(plan).unwrap_or(unrolled),
            };
        }
        let limits = [None, Some(self.multipliers()), Some(1)];
        let spendings = [plain.plan.spending, Spending::Balanced, Spending::Least];
        let mut smallest = plain;
        for (spending, limit) in
            spendings.into_iter().flat_map(|own| limits.map(|limit| (own, limit))).skip(1)
        {
            let plan = self.explorer.with(&Plan::new(spending), LoopId::CALLS, |own| {
                own.multipliers = limit.map_or(own.multipliers, chosen);
                own.dividers = limit.filter(|&limit| limit == 1).map_or(own.dividers, chosen);
            });
            let Ok(design) = self.explorer.build(plan) else { continue };
            if self.fits(&design) {
                return design;
            }
            if self.share(&design) < self.share(&smallest) {
                smallest = design;
            }
        }
        smallest
    }

    /// Unrolling shares products as if there were no budget, which may have room for more.
    fn with_more_multipliers(&self, design: &Design) -> Option<Design> {
        [None, Some(self.multipliers())].into_iter().find_map(|limit| {
            let mut plan = design.plan.clone();
            for wish in plan.wishes.values_mut().map(|own| &mut own.multipliers) {
                if wish.is_some_and(|own| own.span.is_none() && limit.is_none_or(|n| n > own.value))
                {
                    *wish = limit.and_then(chosen);
                }
            }
            (plan.wishes != design.plan.wishes).then_some(())?;
            self.explorer.build(plan).ok().filter(|own| own.time < design.time && self.fits(own))
        })
    }

    /// As many as the budget has DSP blocks for.
    fn multipliers(&self) -> u32 {
        let each = self.explorer.dsps_of_a_product(LoopId::CALLS);
        (self.budget.dsps / each).clamp(1, u32::MAX.into()) as u32
    }

    /// The innermost loops that take much of the time, the busiest first.
    fn busiest(design: &Design) -> Vec<LoopId> {
        let (nest, cycles) = (&design.scheduled.nest, design.busy_cycles());
        let mut loops =
            Vec::from_iter(nest.loop_ids().filter(|&own| nest[own].children.is_empty()));
        let all: f64 = loops.iter().map(|own| cycles[own.index()]).sum();
        loops.retain(|own| cycles[own.index()] >= LEAST_SHARE * all);
        loops.sort_by(|a, b| cycles[b.index()].total_cmp(&cycles[a.index()]));
        loops
    }

    fn step(&mut self, present: &Design) -> Option<Design> {
        self.obstacle = None;
        Self::busiest(present).into_iter().find_map(|level| {
            let moves = self.moves(present, level).into_iter();
            let trials =
                Vec::from_iter(moves.filter_map(|(at, plan)| self.attempt(present, at, plan)));
            // Of two that are about as fast, the one that leaves more of the budget to later steps.
            let cost = |design: &Design| design.time * (2.0 + self.share(design));
            trials.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))
        })
    }

    /// Nothing unless `plan`, which changes the source's loop `changed`, is faster and fits.
    fn attempt(&mut self, present: &Design, changed: LoopId, plan: Plan) -> Option<Design> {
        let is_faster = |trial: &Design| trial.time < WORTHWHILE * present.time;
        if self.explorer.effort > MOST_EFFORT {
            return None;
        }
        let (change, span) =
            (own_wishes(&plan.wishes[&changed]).join(" and "), self.explorer.span(changed));
        // The area grows about as the ops do, so a far too large design need not be scheduled.
        let growth = self.ops(&plan)? as f64 / self.ops(&present.plan)? as f64;
        let (luts, most) = (growth * present.area.luts as f64, self.budget.luts);
        if luts > HOPELESS * most as f64 {
            let luts = (luts / 100.0).ceil() * 100.0;
            let text =
                format!("{change}, it would take roughly {luts} LUTs, where the budget has {most}");
            self.obstacle.get_or_insert(Remark { span, text });
            return None;
        }
        let trial = self.explorer.attempt(plan, present).filter(is_faster)?;
        let Some(overrun) = overrun(self.explorer.taken(&trial), self.budget) else {
            return Some(trial);
        };
        let text = format!("{change}, it would take {overrun}");
        self.obstacle.get_or_insert(Remark { span, text });
        (trial.area.dsps > self.budget.dsps).then_some(())?;
        let limit = chosen(self.multipliers());
        let shared = self.explorer.with(&trial.plan, LoopId::CALLS, |own| {
            own.multipliers = own.multipliers.or(limit);
        });
        self.explorer.attempt(shared, present).filter(|trial| is_faster(trial) && self.fits(trial))
    }

    /// The ops of the nest once it has its shape. Nothing unless the passes meet all that the search
    /// has wished.
    fn ops(&self, plan: &Plan) -> Option<usize> {
        let shaped = passes::reshape(self.explorer.nest(plan), self.explorer.target);
        let is_met = shaped.loops.iter().all(|own| {
            own_wishes(&Wishes { multipliers: None, dividers: None, ..own.hints.wishes }).is_empty()
        });
        is_met.then_some(shaped.nodes.len())
    }

    /// The plans that might speed up a scheduled loop, each with the loop of the source that it changes.
    fn moves(&self, design: &Design, level: LoopId) -> Vec<(LoopId, Plan)> {
        let (explorer, nest, plan) = (&*self.explorer, &design.scheduled.nest, &design.plan);
        let is_free = |own: &LoopId| {
            let wishes = explorer.source[*own].hints.wishes;
            !wishes.fix_shape() && wishes.interval.is_none()
        };
        // The copies would take turns on the channels of the one access, or on the stream.
        let uses_channels = nest.body(level).any(|id| {
            nest[id].stream_end().is_some()
                || nest[id].access().is_some() && !nest.memory(id).is_ram()
        });
        let Some(inner) = nest[level].hints.origin.filter(|_| !uses_channels) else {
            return Vec::new();
        };
        let mut moves = Vec::new();
        let unrollings = |plan: &Plan, own: LoopId| {
            let wishes = explorer.wishes(plan, own);
            let present = wishes.unroll.and_then(|wish| wish.value).unwrap_or(1);
            let factors = self.factors(own, present).into_iter().filter(|_| is_free(&own));
            let whole =
                |factor: u32| Some(factor).filter(|&n| self.trips.get(&own) != Some(&n.into()));
            // Unrolling comes first, and would leave too few trips to jam.
            let unrolled = |factor| {
                explorer
                    .with(plan, own, |own| (own.unroll, own.jam) = (chosen(whole(factor)), None))
            };
            Vec::from_iter(factors.map(|factor| (own, unrolled(factor))))
        };
        moves.extend(unrollings(plan, inner));
        let around = nest.ancestors(level).skip(1).filter_map(|own| nest[own].hints.origin);
        for (depth, outer) in around.take(MOST_JAMMED).enumerate().filter(|(_, own)| is_free(own)) {
            let wishes = explorer.wishes(plan, outer);
            let factors = self.factors(outer, wishes.jam.map_or(1, |wish| wish.value));
            let jammed =
                |factor| (outer, explorer.with(plan, outer, |own| own.jam = chosen(factor)));
            moves.extend(factors.into_iter().map(jammed));
            if depth == 0 && !wishes.fix_shape() && !explorer.wishes(plan, inner).fix_shape() {
                let swapped = explorer.with(plan, outer, |own| own.interchange = chosen(()));
                moves.extend(unrollings(&swapped, outer).into_iter().take(2));
                moves.push((outer, swapped));
            }
        }
        moves
    }

    /// The next to try for a loop of the source: about twice and four times the `present` one,
    /// if possible such that they divide its trips, and then all its trips.
    fn factors(&self, level: LoopId, present: u32) -> Vec<u32> {
        let (present, trips) = (u64::from(present), self.trips.get(&level).copied());
        let from = |least: u64| match trips {
            Some(trips) => {
                (least..=least * 3 / 2).find(|n| trips % n == 0).unwrap_or(least).min(trips)
            }
            None => least,
        };
        let whole = trips.filter(|&trips| trips <= MOST_AT_ONCE.max(8 * present));
        let factors =
            [Some(from(2 * present)), Some(from(4 * present)), whole].into_iter().flatten();
        let mut factors =
            Vec::from_iter(factors.filter(|&n| n > present).filter_map(|n| n.try_into().ok()));
        factors.dedup();
        factors
    }

    fn limit(&mut self, design: &Design) -> Option<Remark> {
        if self.explorer.effort > MOST_EFFORT {
            return Some(Remark { span: None, text: "the search has used up its effort".into() });
        }
        self.obstacle.take().or_else(|| {
            let figures =
                &design.scheduled.pipeline.figures.loops[Self::busiest(design).first()?.index()];
            let text = match &figures.bottleneck {
                Some(Bottleneck::Ports(memory)) => {
                    format!("it waits for the ports of `{}`", excerpt(memory))
                }
                Some(Bottleneck::Operator(name)) => format!("it waits for a shared {name}"),
                Some(Bottleneck::Recurrence) => "each iteration waits for the last".into(),
                None => {
                    "further unrolling gains nothing, for its dependences, ports and latency".into()
                }
            };
            Some(Remark { span: figures.parent.map(|_| figures.span), text })
        })
    }
}
