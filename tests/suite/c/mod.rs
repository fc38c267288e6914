//! C and C++ input.

mod colouring;
mod driver;
mod native;
mod pragmas;
mod programs;
mod refusals;
mod signatures;
mod streams;
mod twins;
mod whole_programs;

use crate::support::{Run, Scratch, shakedown};

pub const CLANGS: [&str; 3] = ["clang-16", "clang-19", "clang-22"];

/// One design in a folder of its own, in which its commands run.
pub struct Design {
    pub folder: Scratch,
    name: &'static str,
}

impl Design {
    pub fn new(name: &'static str, text: &str) -> Self {
        let folder = Scratch::new();
        folder.write(name, text);
        Self { folder, name }
    }

    pub fn c(text: &str) -> Self {
        Self::new("design.c", text)
    }

    pub fn cpp(text: &str) -> Self {
        Self::new("design.cpp", text)
    }

    /// `words` are the command and its flags, with spaces between them.
    pub fn run(&self, words: &str) -> Run {
        shakedown(words.split(' ')).arg(self.name).inside(self.folder.root())
    }
}
