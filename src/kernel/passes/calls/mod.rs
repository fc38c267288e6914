//! Removes calls. Most callees are copied into their callers, and a large one is built once.

mod dominance;
mod inline;
mod link;
mod plan;

use rustc_hash::FxHashMap;

use self::inline::Inliner;
use self::plan::Instance;
pub use self::plan::{Plan, plans};
use crate::kernel::ir::{Function, Module};

/// The top without calls, and with one block that returns. `simplify` is applied to each part that
/// is joined to others, while its loops and constants are still plain to see.
pub fn remove_calls(module: &Module, plan: &Plan, simplify: impl Fn(&mut Function)) -> Function {
    let shared: FxHashMap<&Instance, usize> = plan.shared.iter().zip(0..).collect();
    let mut inliner = Inliner::new(module, &shared);
    let mut top = inliner.flatten(&plan.top);
    let mut bodies = Vec::from_iter(plan.shared.iter().map(|instance| inliner.flatten(instance)));
    top.variables = inliner.variables;
    if bodies.is_empty() {
        return top;
    }
    bodies.iter_mut().chain([&mut top]).for_each(simplify);
    dominance::restore(link::link(top, &bodies))
}
