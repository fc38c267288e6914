//! Everything that one file defines.

use std::collections::BTreeMap;

use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::float::Format;
use crate::base::types::Type;
use crate::graph::{Body, Design, Function, Output, Param, ParamKind, input_name, output_name};
use crate::kernel;
use crate::nest::Nest;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Every function that can be built. A kernel stands here as its signature.
    pub design: Design,
    pub kernels: kernel::ir::Module,
    /// The top function, if the front end had to know it. Others may then have been left out.
    pub top: Option<Name>,
    /// The kernels that have been read in place of a call, which leaves no trace of the call.
    pub inlined: Vec<Name>,
    /// The nests that stand for kernels after `if-convert`, by position in `Design::functions`.
    pub nests: BTreeMap<usize, Nest>,
    /// The top function's graph while it is a raised kernel, which may be past a kernel's limits.
    pub raised_from: Option<Body>,
    /// What the front end has to say about a program that it accepts.
    pub notes: Vec<Diagnostic>,
    /// The least precise format of a library function that is built of other operators.
    pub approximated: Option<Format>,
    /// Whether the top's calls go through AXI4-Lite registers, by a flag or by a pragma.
    pub has_registers: bool,
}

impl Program {
    /// Adds the signature of the kernel `name`, with the channels that start and finish a call.
    /// A parameter without a name is named by its position among those without one.
    pub(super) fn declare_kernel(
        &mut self,
        name: Name,
        span: Span,
        params: impl IntoIterator<Item = (Option<Name>, ParamKind)>,
        results: impl IntoIterator<Item = Type>,
    ) -> &mut Function {
        let params = params.into_iter().chain([(None, ParamKind::Channel(Type::None))]);
        let mut numbered = (0..).map(input_name);
        let params = params
            .filter_map(|(name, kind)| Some(Param::new(name.or_else(|| numbered.next())?, kind)))
            .collect();
        let outputs = results.into_iter().chain([Type::None]).enumerate();
        let outputs = outputs.map(|(i, ty)| Output::new(output_name(i), ty)).collect();
        self.design.functions.push(Function { name, span, params, outputs, body: Body::Kernel });
        self.design.functions.last_mut().expect("it has just been added")
    }
}
