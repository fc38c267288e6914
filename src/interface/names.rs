//! Turns the user's text into identifiers that every SystemVerilog tool accepts.

use std::fmt::Write;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::keywords::is_reserved;

/// Names are cut here. Verilator hashes those over 127 characters, and ours gain suffixes.
pub const LONGEST: usize = 100;

/// `text` in letters, digits and underscores, starting with no digit. It may be a reserved word.
pub fn spell(text: &str) -> String {
    let mut name = String::with_capacity(text.len().min(LONGEST) + 4);
    if text.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        name.push('v');
    }
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    name.extend(text.chars().take(LONGEST).map(plain));
    name
}

/// `text` as an identifier.
pub fn legal(text: &str) -> String {
    Scope::default().fresh(text)
}

/// The names taken in one module, struct or file. A large design has hundreds of thousands, so only
/// their hashes are kept: a collision could cost a name its spelling, but never its uniqueness.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    taken: FxHashSet<u64>,
    /// The next number to try after each name, so that many equal names take linear time.
    next: FxHashMap<u64, u32>,
}

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

impl Scope {
    pub fn is_free(&self, name: &str) -> bool {
        !self.taken.contains(&hash(name)) && !is_reserved(name)
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(hash(name));
    }

    /// Takes an identifier that is as close to `text` as can be.
    pub fn fresh(&mut self, text: &str) -> String {
        self.fresh_spelled(spell(text))
    }

    /// The same for a name that is spelled as an identifier already, whatever its length.
    pub fn fresh_spelled(&mut self, name: String) -> String {
        self.first_variant(name, Self::claim)
    }

    /// Takes `name` if it is free.
    pub fn claim(&mut self, name: &str) -> bool {
        !is_reserved(name) && self.taken.insert(hash(name))
    }

    /// The first of `name`, `name_0`, `name_1`, ... that `claim` accepts.
    pub fn first_variant(
        &mut self,
        mut name: String,
        mut claim: impl FnMut(&mut Self, &str) -> bool,
    ) -> String {
        if claim(self, &name) {
            return name;
        }
        let (stem, key) = (name.len(), hash(&name));
        let mut number = self.next.get(&key).copied().unwrap_or(0);
        loop {
            write!(name, "_{number}").expect("writing to a string cannot fail");
            number += 1;
            if claim(self, &name) {
                self.next.insert(key, number);
                return name;
            }
            name.truncate(stem);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_a_distinct_identifier() {
        let mut scope = Scope::default();
        let texts = ["a", "a", "a_0", "wire", "0", "", "x*/`y\n", "größe", "../up"];
        let names = texts.map(|text| scope.fresh(text));
        assert_eq!(names, ["a", "a_0", "a_0_0", "wire_0", "v0", "v", "x___y_", "gr__e", "___up"]);
    }
}
