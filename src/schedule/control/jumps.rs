//! Where an iteration goes when it leaves a stage: to the next, or over the regions that begin there.

use std::collections::BTreeMap;

use super::datapath::Datapath;
use crate::graph::pipeline::SignalId;
use crate::schedule::placement::Placement;

/// For each stage, whether an iteration comes to it. `passes` says for each stage whether one
/// leaves the stage before it.
pub fn entries(data: &mut Datapath, placement: &Placement, passes: &[SignalId]) -> Vec<SignalId> {
    let mut entries = vec![Vec::new(); passes.len()];
    for (next, &passing) in (0..).zip(passes) {
        // The ways of this one iteration, by the stage in front of which it stands.
        let mut ways = BTreeMap::from([(next, vec![passing])]);
        while let Some((stage, terms)) = ways.pop_first() {
            let mut comes = data.net.any(&terms);
            for jump in placement.jumps_from(stage) {
                (data.net.span, data.net.stage) = (placement.nest[jump.predicate].span, next - 1);
                let runs = data.at(jump.predicate, next - 1);
                let skips = data.net.unless(comes, runs);
                ways.entry(jump.last + 1).or_default().push(data.net.named(skips, "skip"));
                comes = data.net.all(&[comes, runs]);
            }
            entries[stage as usize].push(comes);
        }
    }
    entries.iter().map(|terms| data.net.any(terms)).collect()
}
