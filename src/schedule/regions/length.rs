//! About how many stages the ops of a region take, before they are placed.

use rustc_hash::FxHashMap;

use super::Step;
use crate::nest::Id;
use crate::schedule::resources::{Pool, Resources};

/// The longer of the critical path and the busiest resource. Nothing for a region with a loop.
pub fn stages(steps: &[Step], resources: &Resources, period: f32) -> Option<u32> {
    let (nest, budget) = (resources.nest, period - resources.target.register);
    let (mut ready, mut requests) =
        (FxHashMap::<Id, f32>::default(), FxHashMap::<Pool, u32>::default());
    let mut most = 0;
    for step in steps {
        let &Step::Place(id) = step else { continue };
        if nest[id].is_enter() {
            return None;
        }
        let start =
            nest[id].reads().filter_map(|read| ready.get(&read)).fold(0.0, |a, &b| b.max(a));
        // In stages.
        let mut finish = start + (resources.longest_delay(id) / budget).min(1.0);
        if resources.latency(id) > 0 {
            let reply = (resources.reply_delay(id) / budget).min(1.0);
            finish = start.floor() + resources.latency(id) as f32 + reply;
        }
        ready.insert(id, finish);
        most = most.max(finish as u32 + 1);
        if let Some(pool) = resources.pool(id) {
            let count = requests.entry(pool).or_default();
            *count += 1;
            most = most.max(count.div_ceil(pool.count));
        }
    }
    Some(most)
}
