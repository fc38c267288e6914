//! Unique names for the values and symbols of printed kernels and nests.

use rustc_hash::FxHashSet;

use crate::base::Name;
use crate::base::types::FieldName;

#[derive(Default)]
pub struct Names {
    taken: FxHashSet<String>,
    suffixes: usize,
    numbers: usize,
}

impl Names {
    /// None of `reserved` is given out.
    pub fn without(reserved: impl Iterator<Item = String>) -> Self {
        Self { taken: reserved.collect(), ..Self::default() }
    }

    /// `wanted`, with a suffix if it is taken.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            self.suffixes += 1;
            name = format!("{wanted}_{}", self.suffixes);
        }
        name
    }

    /// The source's name where it needs no quotes, and the next number otherwise.
    pub fn bare(&mut self, wanted: Option<&Name>) -> String {
        if let Some(name) = wanted.filter(|name| FieldName(name).is_bare()) {
            return self.unique(name);
        }
        self.numbers += 1;
        (self.numbers - 1).to_string()
    }

    /// `bare`, with its `%`.
    pub fn value(&mut self, wanted: Option<&Name>) -> String {
        format!("%{}", self.bare(wanted))
    }
}
