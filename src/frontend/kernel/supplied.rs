//! Functions without a body, which are modules that the user supplies. Such a module has a kernel's
//! ports, and a call is a write to one stream and a read from another.

use super::Result;
use super::layout::is_memref;
use super::reader::Reader;
use super::signature::kind;
use crate::base::Name;
use crate::base::limits::{MEMORY_LATENCY, TOKEN_WIDTH};
use crate::base::stream::{ModuleEnd, Stream, StreamHome};
use crate::base::types::{INDEX_WIDTH, Type};
use crate::frontend::Program;
use crate::frontend::bit_ops::unpack;
use crate::graph::{Body, ParamKind};
use crate::syntax::{self, FunctionType, Operation};

/// Adds the module's signature and its two streams. Gives the position of the first.
pub fn declare(
    op: &Operation,
    name: &Name,
    ty: &FunctionType,
    program: &mut Program,
) -> Result<usize> {
    if ty.inputs.iter().chain(&ty.results).any(is_memref) {
        let error = op.error("has no body, and a module that you supply cannot have a memref");
        return Err(error.with_help("give the function a body, or pass it the elements"));
    }
    let channels = |types: &[syntax::Type]| -> Result<Vec<Type>> {
        types
            .iter()
            .filter_map(|ty| kind(ty, op.span).map(|kind| kind.channel().cloned()).transpose())
            .collect()
    };
    let (arguments, results) = (channels(&ty.inputs)?, channels(&ty.results)?);
    let latency = op.optional("shakedown.latency", |latency| {
        latency.as_usize().filter(|&cycles| cycles <= MEMORY_LATENCY as usize)
    })?;
    let (first, latency) = (program.kernels.streams.len(), latency.unwrap_or(1) as u32);
    for (fields, has_results) in [(&arguments, false), (&results, true)] {
        if fields.iter().map(|ty| u64::from(ty.width())).sum::<u64>() >= TOKEN_WIDTH.into() {
            return Err(op.error(format!("passes {TOKEN_WIDTH} bits or more")));
        }
        let ty = Type::tuple(fields.iter().cloned().chain([Type::BOOL]));
        let end = ModuleEnd { function: 0, has_results, latency, index_width: INDEX_WIDTH };
        program.kernels.streams.push(Stream::new(
            name.clone(),
            op.span,
            ty,
            StreamHome::Module(end),
        ));
    }
    let params = arguments.into_iter().map(|ty| (None, ParamKind::Channel(ty)));
    program.declare_kernel(name.clone(), op.span, params, results).body = Body::Outside;
    Ok(first)
}

/// Gives each such stream its function, once the design has them all, in source order.
pub fn link(program: &mut Program) {
    for stream in &mut program.kernels.streams {
        if let StreamHome::Module(end) = &mut stream.home {
            end.function = program.design.functions.partition_point(|own| own.span < stream.span);
        }
    }
}

impl Reader<'_, '_, '_> {
    /// `stream` is what `declare` gave. The op's types are the function's.
    pub fn call_module(&mut self, op: &Operation, stream: usize) -> Result<()> {
        let mut arguments = self.values(&op.operands)?;
        arguments.push(self.builder.integer(1, 0));
        let arguments = self.builder.concat(&arguments);
        self.builder.write(stream, arguments);
        let widths = [self.widths(&op.results)?, vec![1]].concat();
        let results = self.builder.read(stream + 1, widths.iter().sum());
        let results = unpack(&mut self.builder, results, &widths);
        self.define(&op.results, &results)
    }
}
