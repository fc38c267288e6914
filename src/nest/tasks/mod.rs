//! Tasks: the parts of a nest that only streams join become nests of their own, which run at once
//! (decoupled software pipelining, after Ottoni and others).
//!
//! ```text
//! loop f {                      loop f {                 loop f {
//!   %k = load @a[f]               %k = load @a[f]          %k = read @k
//!   loop: write %k, @s    =>      write %k, @k             loop: store (read @s) + %k
//!   loop: store (read @s) + %k    loop: write %k, @s     }
//! }                             }
//! ```
//!
//! Each task keeps the source's order, and waits for nothing but tokens and room. So the results are
//! those of the whole nest whatever the timing, unless a stream is too shallow.

mod depths;
mod partition;
mod rehearsal;
mod slice;

use super::{Nest, verify};
use crate::base::stream::Stream;
use depths::Links;
use partition::Partition;

/// All have the nest's inputs, and the same streams, each with its depth. The last has the nest's
/// outputs; the one output of any other says that it has done its part of a call.
pub fn split(nest: &Nest) -> Vec<Nest> {
    let mut tasks = slices(nest);
    let mut streams = tasks[0].streams.clone();
    depths::choose(nest, &tasks, &mut streams);
    for task in &mut tasks {
        task.streams.clone_from(&streams);
        debug_assert_eq!(verify(task), Ok(()), "after splitting into tasks");
    }
    tasks
}

/// Whether the nest's tasks and the streams between them form no cycle, in any direction.
pub fn cannot_deadlock(nest: &Nest) -> bool {
    !nest.streams.iter().any(Stream::is_inside) || Links::of(&slices(nest)).on_cycles.is_empty()
}

fn slices(nest: &Nest) -> Vec<Nest> {
    let partition = Partition::of(nest);
    if partition.tasks == 1 { vec![nest.clone()] } else { slice::tasks(nest, &partition) }
}
