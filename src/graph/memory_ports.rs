//! The order of a memory's channels.

/// Inputs: (data, address) for each store, then an address for each load. Outputs: the loads'
/// data, the stores' dones, then the loads' dones. An address is one flat index of any width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryPorts {
    pub loads: usize,
    pub stores: usize,
}

impl MemoryPorts {
    pub fn input_count(self) -> usize {
        2 * self.stores + self.loads
    }

    pub fn output_count(self) -> usize {
        2 * self.loads + self.stores
    }

    /// The inputs that are addresses: those of the loads, then those of the stores.
    pub fn addresses(self) -> impl Iterator<Item = usize> {
        let loads = (0..self.loads).map(move |load| self.load_address(load));
        loads.chain((0..self.stores).map(move |store| self.store_address(store)))
    }

    pub fn store_data(self, store: usize) -> usize {
        2 * store
    }

    pub fn store_address(self, store: usize) -> usize {
        2 * store + 1
    }

    pub fn load_address(self, load: usize) -> usize {
        2 * self.stores + load
    }

    pub fn load_data(self, load: usize) -> usize {
        load
    }

    pub fn store_done(self, store: usize) -> usize {
        self.loads + store
    }

    pub fn load_done(self, load: usize) -> usize {
        self.loads + self.stores + load
    }
}
