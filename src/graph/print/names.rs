//! Value names that are legal in MLIR and unique in their function.

use rustc_hash::FxHashMap;

use crate::base::Name;

/// The first value to ask for a name gets it, and a made-up name is never one that a value will
/// ask for. So names that are already legal and unique stay as they are.
pub struct Names {
    /// Whether each wanted or made-up name has been given out.
    taken: FxHashMap<String, bool>,
    next_suffix: FxHashMap<String, usize>,
}

impl Names {
    pub fn new<'a>(wanted: impl Iterator<Item = &'a Name>) -> Self {
        let taken = wanted.map(|name| (legal(name), false)).collect();
        Self { taken, next_suffix: FxHashMap::default() }
    }

    /// With its `%`.
    pub fn take(&mut self, wanted: Option<&Name>) -> String {
        let wanted = wanted.map(|name| legal(name));
        if let Some(name) = &wanted
            && self.taken.insert(name.clone(), true) != Some(true)
        {
            return format!("%{name}");
        }
        let stem = wanted.map_or(String::new(), |name| legal(&format!("{name}_")));
        let suffix = self.next_suffix.entry(stem.clone()).or_insert(usize::from(!stem.is_empty()));
        loop {
            let name = format!("{stem}{suffix}");
            *suffix += 1;
            if !self.taken.contains_key(&name) {
                self.taken.insert(name.clone(), true);
                return format!("%{name}");
            }
        }
    }
}

fn legal(name: &str) -> String {
    let spell = |c: char| if c.is_ascii_alphanumeric() || "$._-".contains(c) { c } else { '_' };
    let digit = |c: char| c.is_ascii_digit();
    let needs_letter = name.is_empty() || name.starts_with(digit) && !name.chars().all(digit);
    needs_letter.then_some('v').into_iter().chain(name.chars().map(spell)).collect()
}
