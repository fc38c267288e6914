//! The result of a compilation, and what is asked of it.

use super::{Options, read};
use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::directive::Verdict;
use crate::emit::{self, Rtl};
use crate::explore::Choices;
use crate::frontend::Program;
use crate::graph::Design;
use crate::interface::Interface;
use crate::raise::order_calls;

/// A compiled design: ready to be printed, simulated or checked.
#[derive(Debug)]
pub struct Circuit {
    pub(crate) source: Source,
    pub(crate) options: Options,
    /// Materialized and buffered. Functions that the top does not reach have no body.
    pub(crate) design: Design,
    pub(crate) top: usize,
    pub(crate) is_raised: bool,
    pub(super) has_racing_calls: bool,
    /// From the passes. The emitter has its own.
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) choices: Choices,
}

impl Circuit {
    /// The design as one self-contained SystemVerilog file.
    pub fn systemverilog(&self) -> String {
        self.rtl(&emit::Options::default()).text.pieces().concat()
    }

    /// What the compiler has to say, each as the command line prints it.
    pub fn warnings(&self) -> Vec<String> {
        let renames = self.rtl(&emit::Options::default()).warnings;
        self.warnings.iter().chain(&renames).map(|warning| warning.render(&self.source)).collect()
    }

    pub(crate) fn rtl(&self, options: &emit::Options) -> Rtl {
        let Options { ram_ports, reset_state, .. } = self.options;
        let options = emit::Options { ram_ports, reset_state, ..options.clone() };
        emit::emit(&self.design, self.top, &self.source, &options)
    }

    /// The ports at which the circuit runs: those of the wrapper if it has RAM ports.
    pub(crate) fn interface(&self) -> Interface {
        let own = Interface::of(&self.design.functions[self.top]);
        let rtl = self.options.ram_ports.map(|_| self.rtl(&emit::Options::default()));
        match rtl.and_then(|rtl| rtl.manifest.wrapper) {
            Some(wrapper) => own.wrapped(&wrapper.module, wrapper.ram_prefixes()),
            None => own,
        }
    }

    /// The program before any pass, with the top at the same position. It is read again rather
    /// than kept, because `build` never needs it.
    pub(crate) fn as_read(&self) -> Program {
        read(&self.source, &self.options, false).expect("the same source was read before").0
    }

    /// `as_read` with its calls in order, if that differs and the circuit keeps them so.
    pub(crate) fn with_calls_in_order(&self, as_read: &Program) -> Option<Program> {
        let mut program = (!self.has_racing_calls).then(|| as_read.clone())?;
        order_calls(&mut program.design).has_changed.then_some(program)
    }
}
