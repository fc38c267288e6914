//! Vector clocks: which events a token comes after, whatever the timing.
//!
//! A site is a merge or a memory port, and its events are numbered from 1. Two events race when
//! neither is among the causes of the other. Clocks are trees that share their unchanged parts,
//! so that thousands of sites cost little more than a few.

use std::rc::Rc;

const FAN_BITS: u32 = 3;
const FAN: usize = 1 << FAN_BITS;

/// For each site, its last event that came before.
#[derive(Clone, Default)]
pub struct Causes(Option<Rc<Tree>>);

enum Tree {
    Leaf([u64; FAN]),
    Inner([Causes; FAN]),
}

/// A site, with the height of the trees of its network.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Site {
    index: usize,
    height: u32,
}

impl Site {
    pub fn new(index: usize, sites: usize) -> Self {
        Self { index, height: sites.saturating_sub(1).max(1).ilog2() / FAN_BITS }
    }

    fn position(self) -> usize {
        (self.index >> (self.height * FAN_BITS)) % FAN
    }

    fn below(self) -> Self {
        Self { height: self.height - 1, ..self }
    }
}

impl Causes {
    pub fn last_event(&self, site: Site) -> u64 {
        match self.0.as_deref() {
            None => 0,
            Some(Tree::Leaf(events)) => events[site.position()],
            Some(Tree::Inner(children)) => children[site.position()].last_event(site.below()),
        }
    }

    pub fn with_event(&self, site: Site, event: u64) -> Self {
        let tree = match (self.0.as_deref(), site.height) {
            (tree, 0) => {
                let mut events =
                    if let Some(Tree::Leaf(events)) = tree { *events } else { [0; FAN] };
                events[site.position()] = event;
                Tree::Leaf(events)
            }
            (tree, _) => {
                let mut children = match tree {
                    Some(Tree::Inner(children)) => children.clone(),
                    _ => Default::default(),
                };
                children[site.position()] =
                    children[site.position()].with_event(site.below(), event);
                Tree::Inner(children)
            }
        };
        Self(Some(Rc::new(tree)))
    }

    /// Gives back an operand where it can, which keeps later unions short.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) if !Rc::ptr_eq(a, b) => Self::union_of_trees(a, b),
            (Some(_), _) => self.clone(),
            (None, _) => other.clone(),
        }
    }

    fn union_of_trees(a: &Rc<Tree>, b: &Rc<Tree>) -> Self {
        let union = match (&**a, &**b) {
            (Tree::Leaf(a), Tree::Leaf(b)) => Tree::Leaf(std::array::from_fn(|i| a[i].max(b[i]))),
            (Tree::Inner(a), Tree::Inner(b)) => {
                Tree::Inner(std::array::from_fn(|i| a[i].union(&b[i])))
            }
            _ => unreachable!("the trees of one network have one height"),
        };
        let same = [a, b].into_iter().find(|tree| tree.is_same(&union)).cloned();
        Self(same.or_else(|| Some(Rc::new(union))))
    }
}

impl Tree {
    fn is_same(&self, other: &Self) -> bool {
        let address = |causes: &Causes| causes.0.as_ref().map(Rc::as_ptr);
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => a == b,
            (Self::Inner(a), Self::Inner(b)) => a.iter().map(address).eq(b.iter().map(address)),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trees_agree_with_plain_vectors() {
        let mut random = fastrand::Rng::with_seed(1);
        for sites in [1, 8, 9, 64, 65, 600] {
            let mut clocks = vec![(Causes::default(), vec![0; sites]); 4];
            for event in 1..300 {
                let (tree, plain) = clocks[random.usize(..4)].clone();
                let (other_tree, other_plain) = &clocks[random.usize(..4)];
                let site = random.usize(..sites);
                let tree = tree.union(other_tree).with_event(Site::new(site, sites), event);
                let mut plain: Vec<u64> =
                    plain.iter().zip(other_plain).map(|(a, b)| *a.max(b)).collect();
                plain[site] = event;
                assert!(
                    (0..sites).all(|site| tree.last_event(Site::new(site, sites)) == plain[site])
                );
                clocks[random.usize(..4)] = (tree, plain);
            }
        }
    }
}
