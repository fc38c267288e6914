//! The channels and branch sides of the source that no run exercised.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::diagnostic::{Source, excerpt};
use crate::reference::{Answer, Exercise, Place};

#[derive(Default)]
pub struct Coverage(BTreeMap<Place, bool>);

#[derive(Debug, Serialize)]
pub struct Gap {
    pub line: usize,
    pub what: String,
}

impl Coverage {
    pub fn add(&mut self, answer: &Answer) {
        for (place, is_exercised) in &answer.coverage {
            *self.0.entry(place.clone()).or_default() |= is_exercised;
        }
    }

    /// In source order.
    pub fn gaps(&self, source: &Source) -> Vec<Gap> {
        let gap = |place: &Place| Gap {
            line: source.line(place.span),
            what: match &place.what {
                Exercise::Side(side) => format!("the {side} side of the branch"),
                Exercise::Channel(_, Some(name)) => format!("channel %{}", excerpt(name)),
                Exercise::Channel(result, None) => format!("result {result}"),
            },
        };
        self.0
            .iter()
            .filter(|(_, is_exercised)| !**is_exercised)
            .map(|(place, _)| gap(place))
            .collect()
    }
}
