//! A run that has stopped, with the model as the run left it.

use crate::compile::Circuit;
use crate::cosim::running::run::{Plan, Trace};
use crate::graph::flat::Flat;
use crate::model::Model;

pub struct StoppedRun<'a> {
    pub circuit: &'a Circuit,
    pub plan: &'a Plan<'a>,
    pub trace: &'a Trace,
    pub model: &'a Model<'a>,
}

impl StoppedRun<'_> {
    pub fn flat(&self) -> &Flat<'_> {
        self.model.flat()
    }
}
