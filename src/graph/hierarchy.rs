//! Which function instantiates which.

use super::Design;

pub struct Hierarchy {
    /// The functions, each after those that it instantiates.
    pub callees_first: Vec<usize>,
    pub is_called: Vec<bool>,
}

impl Hierarchy {
    pub fn of(design: &Design) -> Self {
        Self::below(design, 0..design.functions.len())
    }

    /// Of the functions that `roots` reach. A single root comes last.
    pub fn below(design: &Design, roots: impl IntoIterator<Item = usize>) -> Self {
        let mut seen = vec![false; design.functions.len()];
        let mut hierarchy = Self { callees_first: Vec::new(), is_called: seen.clone() };
        let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
        pending.reverse();
        while let Some((function, callees_done)) = pending.pop() {
            if callees_done {
                hierarchy.callees_first.push(function);
            } else if !std::mem::replace(&mut seen[function], true) {
                pending.push((function, true));
                for callee in design.functions[function].callees() {
                    hierarchy.is_called[callee] = true;
                    pending.push((callee, false));
                }
            }
        }
        hierarchy
    }
}
