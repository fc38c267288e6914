//! What a circuit takes of a device.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub luts: u64,
    pub flip_flops: u64,
    pub dsps: u64,
    pub block_rams: u64,
}

/// How readily a rewrite trades area for speed.
#[derive(Clone, Copy, Debug)]
pub enum Spending {
    /// Never: the smallest circuit.
    Least,
    /// Where the run time falls faster than the area grows.
    Balanced,
    /// As `Balanced`, but as if this budget were taken already, so that area within it is cheap.
    UpTo(Area),
}

impl Area {
    pub fn logic(luts: u64, flip_flops: u64) -> Self {
        Self { luts, flip_flops, ..Self::default() }
    }

    /// What is left after `taken`, if anything.
    pub fn less(self, taken: Self) -> Self {
        Self {
            luts: self.luts.saturating_sub(taken.luts),
            flip_flops: self.flip_flops.saturating_sub(taken.flip_flops),
            dsps: self.dsps.saturating_sub(taken.dsps),
            block_rams: self.block_rams.saturating_sub(taken.block_rams),
        }
    }

    /// One of so many equal parts.
    pub fn part(self, parts: usize) -> Self {
        let all = [self.luts, self.flip_flops, self.dsps, self.block_rams];
        let [luts, flip_flops, dsps, block_rams] = all.map(|all| all / parts as u64);
        Self { luts, flip_flops, dsps, block_rams }
    }
}

impl std::ops::AddAssign for Area {
    fn add_assign(&mut self, other: Self) {
        // Instances can double the area at each level. The cap leaves room for further sums.
        let sum = |a: u64, b: u64| (a + b).min(1 << 52);
        self.luts = sum(self.luts, other.luts);
        self.flip_flops = sum(self.flip_flops, other.flip_flops);
        self.dsps = sum(self.dsps, other.dsps);
        self.block_rams = sum(self.block_rams, other.block_rams);
    }
}
