//! Hands a directive to the nest, as a wish on the loop that is being built or on a memory.

use crate::base::directive::{Directive, Stated};
use crate::nest::{Builder, LoopId};

/// `memory` is the position in the nest of the one that it names. Of two directives of one kind for
/// one loop, the later wins.
pub fn state(nest: &mut Builder, directive: &Directive, memory: Option<usize>) {
    let (level, span) = (nest.level(), Some(nest.span));
    let wishes = &mut nest.hints_mut(level).wishes;
    match *directive {
        Directive::Unroll { factor } => wishes.unroll = Some(Stated { value: factor, span }),
        Directive::Jam { factor } => wishes.jam = Some(Stated { value: factor, span }),
        Directive::Interchange => wishes.interchange = Some(Stated { value: (), span }),
        Directive::PipelineCalls { .. } if level != LoopId::CALLS => {}
        Directive::Pipeline { interval } | Directive::PipelineCalls { interval } => {
            wishes.interval = Some(Stated { value: interval.max(1), span });
        }
        Directive::Tripcount { trips } => wishes.expected_trips = Some(trips.max(1)),
        Directive::Allocation { operator, limit } => {
            *wishes.limit_mut(operator) = Some(Stated { value: limit.max(1), span });
        }
        Directive::Partition(value) => {
            let Some(memory) = memory else { return };
            let partitions = &mut nest.memory_mut(memory).partitions;
            if !partitions.iter().any(|earlier| earlier.value == value) {
                partitions.push(Stated { value, span });
            }
        }
        Directive::Dataflow => wishes.dataflow = Some(Stated { value: (), span }),
        Directive::Fifo | Directive::Settled { .. } => {}
    }
}
