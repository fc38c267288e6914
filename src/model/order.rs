//! An order in which to evaluate things, with those of one kind in long runs.
//!
//! The host's branch predictor does well on a run of one kind, and a run of gates makes a block of
//! `logic`.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

/// Orders the items below `count`, each after its operands; `None` if they form a loop. Kind 0
/// costs nothing and ends no run. A kind in `late`, which ends with the highest kind, starts a run
/// only when no lower kind is ready. That keeps the stretches between such runs long.
pub fn in_runs<I: Iterator<Item = usize>>(
    count: usize,
    operands: impl Fn(usize) -> I,
    kind: impl Fn(usize) -> usize,
    late: RangeInclusive<usize>,
) -> Option<Vec<u32>> {
    // The users of an item are `users[bounds[item]..bounds[item + 1]]`.
    let (mut bounds, mut missing) = (vec![0u32; count + 1], vec![0u32; count]);
    for (user, missing) in missing.iter_mut().enumerate() {
        for used in operands(user) {
            bounds[used] += 1;
            *missing += 1;
        }
    }
    (0..count).for_each(|item| bounds[item + 1] += bounds[item]);
    let mut users = vec![0; bounds[count] as usize];
    for user in 0..count {
        for used in operands(user) {
            bounds[used] -= 1;
            users[bounds[used] as usize] = user as u32;
        }
    }

    // The items of each kind whose operands are all placed, and the kind of the current run.
    let (mut ready, mut run) = (vec![Vec::new(); late.end() + 1], 0);
    for item in (0..count).rev().filter(|&item| missing[item] == 0) {
        ready[kind(item)].push(item as u32);
    }
    let mut order = Vec::with_capacity(count);
    while let Some(item) = ready[0].pop().or_else(|| ready[run].pop()).or_else(|| {
        let kinds = (1..=*late.end()).filter(|&kind| !ready[kind].is_empty());
        run = kinds.max_by_key(|&kind| (Reverse(kind.max(late.start() - 1)), ready[kind].len()))?;
        ready[run].pop()
    }) {
        order.push(item);
        for &user in &users[bounds[item as usize] as usize..bounds[item as usize + 1] as usize] {
            missing[user as usize] -= 1;
            if missing[user as usize] == 0 {
                ready[kind(user as usize)].push(user);
            }
        }
    }
    (order.len() == count).then_some(order)
}
