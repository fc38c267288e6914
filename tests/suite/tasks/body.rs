//! The text of a function that a generator is writing.

use std::fmt::Write;

#[derive(Default)]
pub struct Body {
    pub text: String,
    values: usize,
}

impl Body {
    pub fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "  {}", line.as_ref());
    }

    pub fn name(&mut self) -> String {
        self.values += 1;
        format!("%v{}", self.values)
    }

    pub fn value(&mut self, operation: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", operation.as_ref()));
        name
    }
}
