//! A named rewrite of a nest.

use std::borrow::Cow;
use std::sync::Arc;

use crate::nest::{Nest, verify};
use crate::target::Target;

pub struct Pass {
    /// As `opt --passes` takes it.
    pub name: &'static str,
    pub help: &'static str,
    /// Takes any verified nest. Gives nothing if there is nothing to do, which saves a copy.
    pub rewrite: fn(&Nest, &Target) -> Option<Nest>,
}

impl Pass {
    pub fn run<'a>(&self, nest: Cow<'a, Nest>, target: &Target) -> Cow<'a, Nest> {
        (self.rewrite)(&nest, target).map_or(nest, |changed| Cow::Owned(self.finish(changed)))
    }

    /// Verifies what the pass has made, and adds it to the nest's history if that is kept.
    pub(super) fn finish(&self, mut nest: Nest) -> Nest {
        debug_assert_eq!(verify(&nest), Ok(()), "after {}", self.name);
        if let Some(mut history) = nest.history.take() {
            history.push((self.name, Arc::new(nest.clone())));
            nest.history = Some(history);
        }
        nest
    }
}
