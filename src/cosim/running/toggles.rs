//! Toggle coverage of one word.

/// The bits that have been seen as 0, and those that have been seen as 1.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Toggles {
    zeros: u64,
    ones: u64,
}

impl Toggles {
    #[inline(always)]
    pub fn note(&mut self, word: u64) {
        self.zeros |= !word;
        self.ones |= word;
    }

    /// Says whether `other` has seen something new.
    pub fn merge(&mut self, other: Self) -> bool {
        let before = *self;
        self.zeros |= other.zeros;
        self.ones |= other.ones;
        *self != before
    }

    pub fn has_toggled(self, bit: u32) -> bool {
        (self.zeros & self.ones) >> bit & 1 == 1
    }
}

/// The addresses that the circuit has sent to one memory.
#[derive(Clone, Copy, Default)]
pub struct AddressToggles {
    pub loads: Toggles,
    pub stores: Toggles,
}
