//! The random numbers behind one graph, kept so that a failure can be shrunk.
//!
//! Any list of numbers gives a well-formed graph, and a shorter or smaller list a simpler one.

#[derive(Clone)]
pub struct Choices {
    drawn: Vec<usize>,
    next: usize,
    /// Without it, the choices past the end of `drawn` are 0.
    random: Option<fastrand::Rng>,
}

impl Choices {
    pub fn new(seed: u64) -> Self {
        Self { drawn: Vec::new(), next: 0, random: Some(fastrand::Rng::with_seed(seed)) }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        if self.next == self.drawn.len() {
            self.drawn.push(self.random.as_mut().map_or(0, |random| random.usize(..bound)));
        }
        self.next += 1;
        self.drawn[self.next - 1] % bound
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// Cuts runs out of the choices made, and lowers them, while what they `write` gets shorter
    /// and still `fails`.
    pub fn shrink(
        self,
        write: impl Fn(&mut Self) -> String,
        fails: impl Fn(&str) -> bool,
    ) -> String {
        let replay =
            |drawn: &[usize]| write(&mut Self { drawn: drawn.into(), next: 0, random: None });
        let (mut text, mut best) = (replay(&self.drawn), self.drawn);
        // Until a sweep gains less than a twentieth.
        loop {
            let before = text.len();
            for run in [256, 64, 32, 16, 12, 8, 7, 6, 5, 4, 3, 2, 1] {
                let mut at = 0;
                while at < best.len() {
                    let found = simpler(&best, at, run)
                        .into_iter()
                        .map(|c| (replay(&c), c))
                        .find(|(candidate, _)| candidate.len() < text.len() && fails(candidate));
                    match found {
                        Some(smaller) => (text, best) = smaller,
                        None => at += run.div_ceil(16),
                    }
                }
            }
            if text.len() * 20 > before * 19 {
                return text;
            }
        }
    }
}

fn simpler(drawn: &[usize], at: usize, run: usize) -> [Vec<usize>; 3] {
    let (before, after) = (&drawn[..at], &drawn[drawn.len().min(at + run)..]);
    let lowered = [before, &[drawn[at].saturating_sub(1)], &drawn[at + 1..]].concat();
    let zeroed = [before, &vec![0; drawn.len() - at - after.len()], after].concat();
    [[before, after].concat(), zeroed, if run == 1 { lowered } else { before.into() }]
}
