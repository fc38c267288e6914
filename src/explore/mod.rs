//! Design-space exploration: which loops to unroll, jam or interchange, and how far to share.
//!
//! A choice is a wish on a loop, just as a directive is. Each set of wishes goes through the passes
//! and the scheduler, and is judged by the circuit that comes out.

mod budget;
mod design;
mod moves;
mod portion;
mod remarks;
mod unrolling;

use std::collections::BTreeMap;

use crate::base::diagnostic::Diagnostic;
use crate::nest::Nest;
use crate::schedule::{self, Scheduled};
use crate::target::{Area, Spending, Target};
use design::{Design, Explorer, Plan};

pub use budget::overrun;
pub use remarks::Remark;

/// What the search has decided, in the user's terms.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub made: Vec<Remark>,
    /// What keeps a design with a budget from being faster.
    pub limit: Option<Remark>,
}

/// Schedules the tasks of a kernel, as if-conversion has left them. With a budget in `target`, gives
/// the fastest design that it finds, or else the smallest.
pub fn explore(
    tasks: Vec<Nest>,
    period: Option<f32>,
    target: &Target,
) -> Result<(Vec<Scheduled>, Choices), Diagnostic> {
    let (mut target, mut left) = (*target, None);
    if let Spending::UpTo(budget) = &mut target.spending {
        (left, *budget) = (Some(*budget), budget.part(tasks.len()));
    }
    let mut pending = Vec::new();
    for (position, task) in tasks.into_iter().enumerate() {
        let explorer = Explorer::new(task, period, &target);
        pending.push((position, explorer.build(Plan::new(target.spending))?, explorer));
    }
    // The slowest comes last, and so gets all that the others have left.
    pending.sort_by(|a, b| a.1.time.total_cmp(&b.1.time));
    let plains = Vec::from_iter(pending.iter().map(|(_, plain, _)| (plain.area, plain.time)));
    let mut found = BTreeMap::new();
    for (turn, (position, plain, mut explorer)) in pending.into_iter().enumerate() {
        let budget = left.map(|left| portion::portion(left, &plains[turn..]));
        let (design, limit) = best(&mut explorer, plain, budget);
        left = left.map(|left| left.less(explorer.taken(&design)));
        found.insert(position, (explorer, design, limit));
    }
    let made = found.values().flat_map(|(explorer, design, _)| explorer.describe(design)).collect();
    let slowest = found.values().max_by(|a, b| a.1.time.total_cmp(&b.1.time));
    let choices = Choices { made, limit: slowest.and_then(|own| own.2.clone()) };
    if found.len() == 1 {
        return Ok((found.into_values().map(|own| own.1.scheduled).collect(), choices));
    }
    let shaped = found.values().map(|(explorer, design, _)| explorer.nest(&design.plan));
    Ok((schedule::tasks(shaped.collect(), period, &target)?, choices))
}

/// For one task. With a budget, also says what keeps it from being faster.
fn best(explorer: &mut Explorer, plain: Design, budget: Option<Area>) -> (Design, Option<Remark>) {
    let (design, limit) = match budget {
        Some(budget) => budget::search(explorer, plain, budget),
        None => (unrolling::where_it_pays(explorer, plain), None),
    };
    // Rerolling could give an argument other banks, which the budget has not allowed for.
    let banks = |own| explorer.gained_banks(own).map(|(_, banks)| banks).sum::<u32>();
    let rerolled = explorer.rerolled(&design);
    let is_better = rerolled.as_ref().is_some_and(|own| banks(own) <= banks(&design));
    (rerolled.filter(|_| is_better).unwrap_or(design), limit)
}
