//! Gives `index` another width on the ports of the top function and of outside modules.
//!
//! Inside it keeps 64 bits. What comes in is sign-extended, except where it is used as a select or
//! an address, so that all N bits can address a memory.
//!
//! ```text
//! handshake.func @top(%n: index) -> index {   =>   handshake.func @top(%n: i8) -> i8 {
//!   return %n : index                                %wide = arith.index_cast %n : i8 to index
//! }                                                  %out = arith.index_cast %wide : index to i8
//!                                                    return %out : i8
//!                                                  }
//! ```

mod graph;
mod kernel;

use crate::base::diagnostic::Diagnostic;
use crate::base::operator::Operator;
use crate::base::stream::StreamHome;
use crate::base::types::{INDEX_WIDTH, Type};
use crate::frontend::Program;
use crate::graph::{Body, Function, ParamKind};

pub fn apply(program: &mut Program, top: usize, width: u32) -> Result<(), Diagnostic> {
    if width == INDEX_WIDTH {
        return Ok(());
    }
    let ports = PortTypes { width };
    if matches!(program.design.functions[top].body, Body::Kernel) {
        // Once calls are inlined, every access to a memory parameter is in the one function.
        let signature = &program.design.functions[top];
        program.kernels = super::kernels::prepared(&program.kernels, signature)?;
        ports.adapt_kernel(&mut program.kernels.functions[0], signature);
    }
    for stream in &mut program.kernels.streams {
        if let StreamHome::Module(end) = &mut stream.home {
            end.index_width = width;
        }
    }
    let functions = &mut program.design.functions;
    let is_outside: Vec<bool> = functions.iter().map(|f| matches!(f.body, Body::Outside)).collect();
    for (position, function) in functions.iter_mut().enumerate() {
        if position == top || is_outside[position] {
            ports.adapt_signature(function);
        }
        if let Some(graph) = function.graph_mut() {
            ports.adapt_graph(graph, position == top, &is_outside);
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct PortTypes {
    width: u32,
}

impl PortTypes {
    /// The type that `inner` has on a port.
    fn of(self, inner: &Type) -> Type {
        let fields = inner.fields().iter().map(|field| (field.name.clone(), self.of(&field.ty)));
        match inner {
            Type::None | Type::Int(_) | Type::Float(_) => inner.clone(),
            Type::Index => Type::Int(self.width),
            Type::Tuple(_) => Type::tuple(fields.map(|(_, ty)| ty)),
            Type::Struct(_) => Type::structure(fields),
        }
    }

    fn adapt_param(self, kind: &mut ParamKind) {
        match kind {
            ParamKind::Channel(ty) => *ty = self.of(ty),
            ParamKind::Memory(memory) => memory.element = self.of(&memory.element),
        }
    }

    fn adapt_signature(self, function: &mut Function) {
        function.params.iter_mut().for_each(|param| self.adapt_param(&mut param.kind));
        function.outputs.iter_mut().for_each(|output| output.ty = self.of(&output.ty));
    }
}

fn resizing(from: u32, to: u32, extension: Operator) -> Operator {
    if to < from { Operator::Extract { low: 0 } } else { extension }
}
