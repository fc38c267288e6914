//! What the accesses of a nest became when its memories were banked or copied.
//!
//! A bank's address says less than the address that it was made from. So dependences are found
//! before, and carried over.

use rustc_hash::FxHashMap;

use crate::nest::analysis::dependence::Dependence;
use crate::nest::{Access, Id, Nest};

#[derive(Default)]
pub struct Copies {
    /// By memory. An access that is missing stayed as it was.
    of: FxHashMap<Access, Vec<Access>>,
}

impl Copies {
    pub fn record(&mut self, nest: &Nest, original: Id, copies: Vec<Access>) {
        debug_assert!(copies.is_sorted_by_key(|copy| copy.memory));
        self.of.insert(nest.access(original), copies);
    }

    /// Whether it is a link between two accesses that reach different banks, so that the chain does
    /// not hold in each. Addresses that are equal modulo a power of two can do so.
    pub fn breaks_chain(&self, dependence: &Dependence) -> bool {
        let banks = |access| self.of.get(access).into_iter().flatten().map(|copy| copy.memory);
        dependence.is_link
            && !dependence.is_fence
            && !banks(&dependence.older).eq(banks(&dependence.younger))
    }

    pub fn carry_over(&self, dependences: &[Dependence]) -> Vec<Dependence> {
        let (mut carried, mut known) = (Vec::<Dependence>::new(), FxHashMap::default());
        for dependence in dependences {
            let [olders, youngers] = [&dependence.older, &dependence.younger].map(|access| {
                self.of.get(access).map_or(std::slice::from_ref(access), Vec::as_slice)
            });
            for &older in olders {
                let same = youngers.binary_search_by_key(&older.memory, |younger| younger.memory);
                let same = same.map_or(&[][..], |at| &youngers[at..=at]);
                let youngers = if dependence.is_fence { youngers } else { same };
                for &younger in youngers.iter().filter(|&&younger| younger != older) {
                    let Dependence { level, distance, is_fence, .. } = *dependence;
                    let key = (older.serial, younger.serial, level, distance == 0, is_fence);
                    let position = *known.entry(key).or_insert(carried.len());
                    match carried.get_mut(position) {
                        Some(both) => {
                            both.distance = both.distance.min(distance);
                            both.is_link |= dependence.is_link;
                            both.chance = both.chance.max(dependence.chance);
                        }
                        None => carried.push(Dependence { older, younger, ..*dependence }),
                    }
                }
            }
        }
        carried
    }
}
