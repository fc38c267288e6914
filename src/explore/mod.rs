//! Design-space exploration: which loops to unroll, jam or interchange, and how far to share.
//!
//! A choice is a wish on a loop, just as a directive is. Each set of wishes goes through the passes
//! and the scheduler, and is judged by the circuit that comes out.

mod budget;
mod design;
mod unrolling;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::nest::Nest;
use crate::schedule::{self, Scheduled};
use crate::target::{Spending, Target};
use design::{Explorer, Plan};

pub use budget::overrun;

/// What the search has decided, in the user's terms.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub made: Vec<Remark>,
    /// What keeps a design with a budget from being faster.
    pub limit: Option<Remark>,
}

#[derive(Clone, Debug)]
pub struct Remark {
    /// Of the loop that it is about.
    pub span: Option<Span>,
    pub text: String,
}

/// Schedules the tasks of a kernel, as if-conversion has left them. With a budget in `target`, of
/// which each gets an equal part, gives the fastest design that it finds, or else the smallest.
pub fn explore(
    tasks: Vec<Nest>,
    period: Option<f32>,
    target: &Target,
) -> Result<(Vec<Scheduled>, Choices), Diagnostic> {
    let (mut target, count) = (*target, tasks.len());
    if let Spending::UpTo(budget) = &mut target.spending {
        *budget = budget.part(count);
    }
    let (mut choices, mut shaped) = (Choices::default(), Vec::new());
    for task in tasks {
        let mut explorer = Explorer::new(task, period, &target);
        let plain = explorer.build(Plan::new(target.spending))?;
        let (design, limit) = match target.spending {
            Spending::UpTo(budget) => budget::search(&mut explorer, plain, budget),
            Spending::Least | Spending::Balanced => {
                (unrolling::where_it_pays(&mut explorer, plain), None)
            }
        };
        // Rerolling could give an argument other banks, which the budget has not allowed for.
        let banks = |own| explorer.gained_banks(own).map(|(_, banks)| banks).sum::<u32>();
        let rerolled = explorer.rerolled(&design);
        let is_better = rerolled.as_ref().is_some_and(|own| banks(own) <= banks(&design));
        let design = rerolled.filter(|_| is_better).unwrap_or(design);
        choices.made.extend(explorer.describe(&design));
        choices.limit = choices.limit.or(limit);
        if count == 1 {
            return Ok((vec![design.scheduled], choices));
        }
        shaped.push(explorer.nest(&design.plan));
    }
    Ok((schedule::tasks(shaped, period, &target)?, choices))
}
