//! Turns the user's text into identifiers that every SystemVerilog tool accepts.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::keywords::is_reserved;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::{Name, push_decimal};

/// Names are cut here. Verilator hashes those over 127 characters, and ours gain suffixes.
pub const LONGEST: usize = 100;

/// `text` in letters, digits and underscores, starting with no digit. It may be a reserved word.
pub fn spell(text: &str) -> String {
    let mut name = String::with_capacity(text.len().min(LONGEST) + 4);
    if text.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        name.push('v');
    }
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    match text.len() <= LONGEST && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') {
        true => name.push_str(text),
        false => name.extend(text.chars().take(LONGEST).map(plain)),
    }
    name
}

/// `text` as an identifier.
pub fn legal(text: &str) -> String {
    Scope::default().fresh(text)
}

/// A name that had to change.
#[derive(Clone, Debug)]
pub struct Rename {
    /// `function` or `port`.
    pub kind: &'static str,
    pub from: Name,
    pub to: String,
}

impl Rename {
    pub fn warning(&self, span: Span) -> Diagnostic {
        let Self { kind, from, to } = self;
        let why = if from.len() > LONGEST {
            "is too long"
        } else if spell(from) != **from {
            "is not a plain SystemVerilog identifier"
        } else if is_reserved(from) {
            "is a reserved word in SystemVerilog or its tools"
        } else {
            "clashes with another name"
        };
        Diagnostic::warning(
            span,
            format!("{kind} `{}` {why}, so it is named `{to}`", excerpt(from)),
        )
    }
}

/// The names taken in one module, struct or file. A large design has hundreds of thousands, so only
/// their hashes are kept: a collision could cost a name its spelling, but never its uniqueness.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// A bit for each of `x`, `x_0`, `x_1`, ..., so that a value's copies cost one cache miss.
    taken: FxHashMap<u64, u64>,
    /// The next number to try after a common name, so that many equal names take linear time.
    next: FxHashMap<u64, u32>,
}

/// A name's stem and the number after it, where it has one as `first_variant` would write it.
fn split_number(name: &str) -> (&str, Option<u32>) {
    let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (before, number) = name.split_at(name.len() - digits);
    match before.strip_suffix('_') {
        Some(stem) if digits == 1 || !number.starts_with('0') => {
            number.parse().map_or((name, None), |number| (stem, Some(number)))
        }
        _ => (name, None),
    }
}

/// The key and the bit in `Scope::taken`.
fn slot(stem: &str, number: Option<u32>) -> (u64, u64) {
    let position = number.map_or(0, |number| u64::from(number) + 1);
    (FxBuildHasher.hash_one((stem, position / 64)), 1 << (position % 64))
}

/// The same for a whole name, unless it is a reserved word. None of those ends in a number.
fn slot_unless_reserved(name: &str) -> Option<(u64, u64)> {
    let (stem, number) = split_number(name);
    (number.is_some() || !is_reserved(name)).then(|| slot(stem, number))
}

impl Scope {
    pub fn is_free(&self, name: &str) -> bool {
        slot_unless_reserved(name).is_some_and(|(key, bit)| self.bits(key) & bit == 0)
    }

    fn bits(&self, key: u64) -> u64 {
        self.taken.get(&key).copied().unwrap_or(0)
    }

    pub fn reserve(&mut self, name: &str) {
        self.claim(name);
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
        slot_unless_reserved(name).is_some_and(|(key, bit)| {
            let bits = self.taken.entry(key).or_default();
            std::mem::replace(bits, *bits | bit) & bit == 0
        })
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
        let (stem, key) = (name.len(), slot(&name, None).0);
        let untaken = (self.bits(key) >> 1).trailing_ones();
        let mut number = self.next.get(&key).map_or(untaken, |&next| next.max(untaken));
        loop {
            name.push('_');
            push_decimal(&mut name, number.into());
            if claim(self, &name) {
                if number > untaken {
                    self.next.insert(key, number + 1);
                }
                return name;
            }
            number += 1;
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

    #[test]
    fn numbered_names_stay_distinct() {
        let (mut scope, mut random) = (Scope::default(), fastrand::Rng::with_seed(0));
        let mut seen = std::collections::BTreeSet::new();
        for _ in 0..2000 {
            let number = random.u32(..200);
            let text = match random.u8(..6) {
                0 => format!("a_{number}"),
                1 => format!("a_0{number}"),
                2 => format!("a_1_{number}"),
                3 => format!("a_4294967{number:03}"),
                _ => "a".into(),
            };
            let name = scope.fresh(&text);
            assert_eq!(name == text, !seen.contains(&text), "{text} became {name}");
            assert!(seen.insert(name));
        }
    }
}
