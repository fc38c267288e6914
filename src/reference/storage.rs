//! The contents of a memory during a run, and the accesses that could race.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::bits::Bits;

#[derive(Default)]
pub struct Storage {
    pub written: FxHashMap<u64, Bits>,
    pub stores: u64,
    /// For each address, the last event of each port that has touched it.
    pub touched: FxHashMap<u64, SmallVec<[(usize, u64); 2]>>,
    pub stores_race: bool,
    /// Of a memory that is handed to kernels: all its contents, once one has been called.
    pub whole: Option<Vec<Bits>>,
    /// By the process of each of those kernels.
    pub calls: BTreeMap<usize, LastCalls>,
}

/// The numbers of a kernel's last call, and of its last that changed the memory.
#[derive(Default)]
pub struct LastCalls {
    pub any: u64,
    pub changing: u64,
}
