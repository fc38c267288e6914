//! Every pass that can be named: the nest's, the graph's, and those that cross between IRs.

use super::{Options, budget, kernels};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::error::{Error, ErrorKind};
use crate::frontend::Program;
use crate::nest;
use crate::passes::{self, Context, Pass};
use crate::raise::order_calls;

pub struct ProgramPass {
    name: &'static str,
    help: &'static str,
    run: fn(&mut Program, &mut Context) -> Result<(), Diagnostic>,
}

const BEFORE_NESTS: &[ProgramPass] = &[
    ProgramPass {
        name: "raise",
        help: "Turn the top function into a kernel, if it is control flow in dataflow form",
        run: kernels::raise_top,
    },
    ProgramPass {
        name: "order-calls",
        help: "Start each call of a graph when the last has finished, if they could race on a memory",
        run: |program, context| {
            if !std::mem::replace(&mut context.has_ordered_calls, true) {
                let warnings = order_calls(&mut program.design).warnings;
                context.has_racing_calls = !warnings.is_empty();
                context.warnings.extend(warnings);
            }
            Ok(())
        },
    },
    ProgramPass {
        name: "prepare-kernels",
        help: "Inline calls, and promote variables and small arrays to values",
        run: kernels::prepare_all,
    },
    ProgramPass {
        name: "if-convert",
        help: "Turn each kernel into a nest of predicated ops; a pass on nests does this first",
        run: kernels::if_convert_all,
    },
];

const LOWER_KERNELS: ProgramPass = ProgramPass {
    name: "lower-kernels",
    help: "Schedule each kernel as a pipeline; every pass below does this first",
    run: |program, context| kernels::lower_all(program, context).map(drop),
};

#[derive(Clone, Copy)]
pub enum Step {
    /// Works on SPIR-V as written, so it runs while the source is read, if it comes first.
    SelectionToSelect,
    Program(&'static ProgramPass),
    Nest(&'static nest::passes::Pass),
    Graph(&'static Pass),
}

impl Step {
    fn all() -> impl Iterator<Item = Self> {
        let all = [Self::SelectionToSelect]
            .into_iter()
            .chain(BEFORE_NESTS.iter().map(Self::Program))
            .chain(nest::passes::all().map(Self::Nest))
            .chain([Self::Program(&LOWER_KERNELS)])
            .chain(passes::PASSES.iter().map(Self::Graph));
        #[cfg(test)]
        let all = all.chain([
            Self::Nest(&super::wrong_passes::ON_NESTS),
            Self::Graph(&super::wrong_passes::ON_GRAPHS),
        ]);
        all
    }

    pub fn lowers_kernels(self) -> bool {
        matches!(self, Self::Graph(_)) || self.listing().0 == LOWER_KERNELS.name
    }

    pub fn is_on_tree(&self) -> bool {
        matches!(self, Self::SelectionToSelect)
    }

    /// The name and the help.
    pub fn listing(self) -> (&'static str, &'static str) {
        match self {
            Self::SelectionToSelect => (
                "selection-to-select",
                "Turn a SPIR-V selection of two stores to one pointer into a select and one store",
            ),
            Self::Program(pass) => (pass.name, pass.help),
            Self::Nest(pass) => (pass.name, pass.help),
            Self::Graph(pass) => (pass.name, pass.help),
        }
    }
}

/// The name and the help of each pass.
pub fn listed_passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    Step::all().map(Step::listing)
}

pub fn find_all(names: &[impl AsRef<str>]) -> Result<Vec<Step>, Error> {
    let find = |name: &str| {
        Step::all().find(|step| step.listing().0 == name).ok_or_else(|| {
            let known = listed_passes().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
            let message =
                format!("there is no pass `{}`\n  = help: the passes are {known}", excerpt(name));
            Error::new(ErrorKind::Usage, message)
        })
    };
    names.iter().map(|name| find(name.as_ref())).collect()
}

/// A program on its way through the passes.
#[derive(Clone)]
pub struct Compiler {
    pub program: Program,
    pub context: Context,
}

impl Compiler {
    pub fn new(program: Program, top: usize, options: &Options) -> Self {
        let Options { buffers, period, .. } = *options;
        let (target, budget) = (options.target(), budget::of(options));
        let warnings = program.notes.clone();
        let context =
            Context { top, buffers, period, target, budget, warnings, ..Context::default() };
        Self { program, context }
    }

    pub fn run(&mut self, step: Step) -> Result<(), Diagnostic> {
        let Self { program, context } = self;
        match step {
            Step::SelectionToSelect => {}
            Step::Program(pass) => (pass.run)(program, context)?,
            Step::Nest(pass) => kernels::run_on_nests(pass, program, context)?,
            Step::Graph(pass) => {
                kernels::lower_all(program, context)?;
                (pass.run)(&mut program.design, context)?;
            }
        }
        debug_assert_eq!(crate::graph::verify(&program.design), [], "after {}", step.listing().0);
        Ok(())
    }
}
