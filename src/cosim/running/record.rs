//! What happens at the ports, in one cycle and in a whole run.

use super::toggles::AddressToggles;
use crate::reference::Tokens;

/// What has happened at the ports.
#[derive(Default)]
pub struct Record {
    pub tokens: Tokens,
    /// The cycle of each output token.
    pub arrivals: Vec<Vec<u64>>,
    /// The tokens that each input has taken.
    pub taken: Vec<usize>,
    /// The stores done to each memory.
    pub stores: Vec<u64>,
    pub last_store: Option<u64>,
    /// One for each memory.
    pub addresses: Vec<AddressToggles>,
}

/// What the outside did at an edge, or still means to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Traffic {
    Nothing,
    /// Nothing either, but a pause may be what holds the circuit up.
    Paused,
    LoadsOnly,
    Tokens,
}
