//! The maximum cycle ratio of a timed event graph: the most cycles per token on any of its cycles.
//!
//! This is Howard's policy iteration. Each event follows one arc, the latest at the ratio found so
//! far. When those arcs form a cycle, that cycle is slower, and its ratio is the next one tried.

/// How many arcs may be relaxed in all. A search that runs out gives a ratio that is too low.
const EFFORT: usize = 4_000_000;
const FEWEST_SWEEPS: usize = 8;
/// A small graph that has not converged after so many sweeps only moves by rounding errors.
const MOST_SWEEPS_PER_EVENT: usize = 8;
const TOLERANCE: f64 = 1e-6;

/// Occurrence `n + tokens` of `to` comes at least `delay` cycles after occurrence `n` of `from`.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    pub from: u32,
    pub to: u32,
    pub delay: f32,
    pub tokens: f32,
    /// Groups share no event, and each has its own ratio.
    pub group: u32,
}

#[derive(Clone, Debug)]
pub struct Limit {
    /// At least 1.
    pub ratio: f64,
    /// The positions of the arcs on the cycle that sets `ratio`, in order; empty when that is 1.
    pub cycle: Vec<usize>,
    /// The cycle holds no token, so no ratio satisfies it.
    is_stuck: bool,
}

pub struct Solution {
    /// For each group.
    pub limits: Vec<Limit>,
    /// For each event, its earliest time in a schedule that repeats at its group's ratio.
    pub times: Vec<f64>,
}

/// Takes few sweeps when most arcs stand after those that lead to them.
pub fn solve(events: usize, groups: usize, arcs: &[Arc]) -> Solution {
    let limits = vec![Limit { ratio: 1.0, cycle: Vec::new(), is_stuck: false }; groups];
    let mut solution = Solution { limits, times: vec![0.0; events] };
    let mut policy = vec![None; events];
    let sweeps = (EFFORT / arcs.len().max(1)).min(MOST_SWEEPS_PER_EVENT * events);
    for _ in 0..sweeps.max(FEWEST_SWEEPS) {
        if !solution.relax(arcs, &mut policy) {
            break;
        }
        let mut raised = vec![false; groups];
        for cycle in cycles(arcs, &policy) {
            let group = arcs[cycle[0]].group as usize;
            raised[group] |= solution.limits[group].raise(arcs, cycle);
        }
        for arc in arcs.iter().filter(|arc| raised[arc.group as usize]) {
            (solution.times[arc.to as usize], policy[arc.to as usize]) = (0.0, None);
        }
    }
    solution
}

impl Solution {
    /// Whether any event moved.
    fn relax(&mut self, arcs: &[Arc], policy: &mut [Option<u32>]) -> bool {
        let mut moved = false;
        for (position, arc) in (0..).zip(arcs) {
            let limit = &self.limits[arc.group as usize];
            let gap = f64::from(arc.delay) - limit.ratio * f64::from(arc.tokens);
            let time = self.times[arc.from as usize] + gap;
            if time > self.times[arc.to as usize] + TOLERANCE && !limit.is_stuck {
                (self.times[arc.to as usize], policy[arc.to as usize]) = (time, Some(position));
                moved = true;
            }
        }
        moved
    }
}

impl Limit {
    fn raise(&mut self, arcs: &[Arc], cycle: Vec<usize>) -> bool {
        let sum = |of: fn(&Arc) -> f32| cycle.iter().map(|&i| f64::from(of(&arcs[i]))).sum::<f64>();
        let (delay, tokens) = (sum(|arc| arc.delay), sum(|arc| arc.tokens));
        let is_stuck = tokens < TOLERANCE;
        let ratio = if is_stuck { delay.max(self.ratio + 1.0) } else { delay / tokens };
        let is_slower = is_stuck || ratio > self.ratio;
        if is_slower {
            *self = Self { ratio, cycle, is_stuck };
        }
        is_slower
    }
}

fn cycles(arcs: &[Arc], policy: &[Option<u32>]) -> Vec<Vec<usize>> {
    let awaited = |event: usize| policy[event].map(|arc| arcs[arc as usize].from as usize);
    let mut walk_of = vec![None; policy.len()];
    let mut found = Vec::new();
    for start in 0..policy.len() {
        let mut next = Some(start);
        while let Some(event) = next.filter(|&event| walk_of[event].is_none()) {
            walk_of[event] = Some(start as u32);
            next = awaited(event);
        }
        if let Some(first) = next.filter(|&event| walk_of[event] == Some(start as u32)) {
            let events =
                std::iter::successors(Some(first), |&e| awaited(e).filter(|&e| e != first));
            let mut cycle: Vec<_> = events.filter_map(|e| Some(policy[e]? as usize)).collect();
            cycle.reverse();
            found.push(cycle);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ratio of the slowest simple cycle through `start` and events above it.
    fn slowest(arcs: &[Arc], start: u32, at: u32, seen: u32, sums: (f32, f32)) -> f32 {
        let leaving = arcs.iter().filter(|arc| arc.from == at && arc.to >= start);
        leaving.fold(1.0, |best, arc| {
            let sums = (sums.0 + arc.delay, sums.1 + arc.tokens);
            match arc.to {
                to if to == start => best.max(sums.0 / sums.1),
                to if seen >> to & 1 == 1 => best,
                to => best.max(slowest(arcs, start, to, seen | 1 << to, sums)),
            }
        })
    }

    #[test]
    fn agrees_with_trying_every_cycle() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut arc = |_| {
                let (from, to) = (random.u32(0..7), random.u32(0..7));
                let tokens = f32::from(random.u8(u8::from(to <= from)..3));
                Arc { from, to, delay: random.u8(0..6).into(), tokens, group: 0 }
            };
            let arcs: Vec<Arc> = (0..14).map(&mut arc).collect();
            let expected = (0..7).map(|e| slowest(&arcs, e, e, 0, (0.0, 0.0))).fold(1.0, f32::max);
            let Solution { limits, times } = solve(7, 1, &arcs);
            assert!((limits[0].ratio - f64::from(expected)).abs() < 1e-4, "{arcs:?}");
            for arc in &arcs {
                let gap = f64::from(arc.delay - expected * arc.tokens);
                assert!(times[arc.to as usize] >= times[arc.from as usize] + gap - 1e-3);
            }
        }
    }
}
