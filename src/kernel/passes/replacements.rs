//! Which value stands for which, as a union-find forest, while a pass removes definitions.

use crate::kernel::ir::{Function, Value};

pub struct Replacements(Vec<Value>);

impl Replacements {
    pub fn new(function: &Function) -> Self {
        Self((0..function.values.len()).map(Value::new).collect())
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        self.0[old.index()] = new;
    }

    pub fn resolve(&mut self, mut value: Value) -> Value {
        while self.0[value.index()] != value {
            let above = self.0[self.0[value.index()].index()];
            self.0[value.index()] = above;
            value = above;
        }
        value
    }
}
