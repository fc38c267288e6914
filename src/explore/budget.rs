//! The search for the shortest run time within a budget, by steepest descent: each step changes how
//! the busiest loop, or one around it, is unrolled. The banks follow from the accesses, and products
//! are shared as far as the DSP blocks demand.

use super::design::{Design, Explorer, Plan, chosen};
use super::moves::Moves;
use super::remarks::{Remark, own_wishes};
use super::unrolling;
use crate::base::diagnostic::excerpt;
use crate::graph::pipeline::Bottleneck;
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

/// Each resource that a budget limits: its name, what `area` takes, and what `budget` gives.
fn resources(area: Area, budget: Area) -> [(&'static str, u64, u64); 3] {
    [
        ("LUTs", area.luts, budget.luts),
        ("DSP blocks", area.dsps, budget.dsps),
        ("block RAMs", area.block_rams, budget.block_rams),
    ]
}

/// The first resource of which `area` takes more than `budget`, in words.
pub fn overrun(area: Area, budget: Area) -> Option<String> {
    let (name, taken, given) =
        resources(area, budget).into_iter().find(|(_, taken, given)| taken > given)?;
    Some(format!("{taken} {name}, where the budget has {given}"))
}

/// The fastest design that is found to fit, or else the smallest, and what keeps it from being faster.
pub fn search(explorer: &mut Explorer, plain: Design, budget: Area) -> (Design, Option<Remark>) {
    let moves = Moves::new(explorer);
    let mut search = Search { explorer, budget, moves, obstacle: None };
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
    moves: Moves,
    /// Of the last step, the first trial that was faster and did not fit.
    obstacle: Option<Remark>,
}

impl Search<'_, '_> {
    fn fits(&self, design: &Design) -> bool {
        overrun(self.explorer.taken(design), self.budget).is_none()
    }

    /// The largest share of any resource of the budget that it takes.
    fn share(&self, design: &Design) -> f64 {
        let all = resources(self.explorer.taken(design), self.budget).into_iter();
        all.map(|(_, taken, given)| taken as f64 / (given as f64 + 0.5)).fold(0.0, f64::max)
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

    /// How many multipliers the budget has DSP blocks for.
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
            let moves = self.moves.of(self.explorer, present, level).into_iter();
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
