//! Which banks each access can reach, and which accesses share a crossbar.

use rustc_hash::FxHashMap;

use crate::base::gcd;
use crate::nest::Id;
use crate::nest::analysis::address::{Address, Overlap, Term};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::gather::gather;

/// The most accesses times banks in one crossbar.
const MOST_CROSSINGS: usize = 4096;

/// Loads, or stores, at constant distances from one base, no two of which reach the same bank.
pub struct Group {
    pub members: Vec<Id>,
    /// How far each member lies above the base, which is the lowest of them.
    pub offsets: Vec<u64>,
    pub base: Address,
    pub banks: u64,
    /// The base lies in a bank that is equal to its constant modulo this divisor of `banks`.
    pub granule: u64,
    /// Whether the base is a sum of loop counts alone, also without a modulus.
    pub only_counts: bool,
}

impl Group {
    /// The banks that the base, and so each member, can lie in.
    pub fn reached(&self) -> impl Iterator<Item = u64> + use<> {
        let first = self.base.constant.rem_euclid(self.granule.into()) as u64;
        (first..self.banks).step_by(self.granule as usize)
    }

    /// How many banks one member can reach.
    pub fn choices(&self) -> u64 {
        self.banks / self.granule
    }
}

/// `is_pinned` says which accesses must not move.
pub fn plan(
    aliasing: &Aliasing,
    accesses: &[Id],
    banks: u32,
    is_pinned: impl Fn(Id) -> bool,
) -> Vec<Group> {
    let (nest, banks) = (aliasing.nest, u64::from(banks));
    let alone = |id: Id| {
        // Only a power of two divides the modulus, so only there may a sum wrap.
        let wraps = banks.is_power_of_two();
        let base = if wraps { aliasing.address(id).clone() } else { Address::unwrapped(nest, id) };
        let is_exact = !wraps && base.is_exact(nest.memory(id).size(), &aliasing.ranges);
        let common =
            base.factors.values().fold(banks, |all, factor| gcd(all, factor.unsigned_abs() as u64));
        let only_counts =
            is_exact && base.factors.keys().all(|term| matches!(term, Term::Iteration(_)));
        let granule = if wraps || is_exact { common } else { 1 };
        Group { members: vec![id], offsets: vec![0], base, banks, granule, only_counts }
    };
    let mut singles: FxHashMap<Id, Group> = accesses.iter().map(|&id| (id, alone(id))).collect();
    let joins = |members: &[Id], id: Id| {
        let (first, own) = (&singles[&members[0]], &singles[&id]);
        let fits = |other: &Id| {
            let other = &singles[other].base;
            let distance = own.base.above(other);
            let is_plain = distance == own.base.constant - other.constant;
            let is_near = distance.unsigned_abs() as u64 + banks <= nest.memory(id).size();
            distance % i128::from(banks) != 0
                && distance % i128::from(own.granule) == 0
                && (banks.is_power_of_two() || is_near && is_plain)
        };
        own.choices() > 1
            && (members.len() + 1) * own.choices() as usize <= MOST_CROSSINGS
            && !is_pinned(id)
            && !is_pinned(members[0])
            && (first.granule, first.only_counts) == (own.granule, own.only_counts)
            && first.base.factors == own.base.factors
            && members.iter().all(fits)
    };
    let conflict = |older, younger| aliasing.overlap(older, younger) != Overlap::Never;
    let groups = gather(aliasing, accesses, joins, conflict);
    let together = |members: Vec<Id>| {
        let above: Vec<i128> =
            members.iter().map(|id| singles[id].base.above(&singles[&members[0]].base)).collect();
        let lowest = (0..members.len()).min_by_key(|&member| above[member]).unwrap_or(0);
        let offsets = above.iter().map(|offset| (offset - above[lowest]) as u64).collect();
        let base = singles.remove(&members[lowest]).expect("an access is in one group");
        Group { members, offsets, ..base }
    };
    groups.into_iter().map(together).collect()
}
