//! A function's ports: what its arguments and results are when it is a kernel of its own.

use super::layout::{Lanes, Layout, is_memref, is_plain};
use super::{Result, value_kind};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::TOKEN_WIDTH;
use crate::base::types::{MemoryType, Type};
use crate::frontend::types::sized;
use crate::frontend::{Program, Request};
use crate::graph::{ParamKind, input_name, output_name};
use crate::syntax::{self, FunctionType, Operation, Tree};

pub struct Signature<'t> {
    pub op: &'t Operation,
    pub name: Name,
    pub ty: &'t FunctionType,
    /// The arguments' types, with their sizes.
    pub inputs: Vec<syntax::Type>,
    /// One for each argument, and then a memory for each memref that is returned.
    pub params: Vec<ParamKind>,
    /// The results that are not memrefs.
    pub results: Vec<Type>,
    /// The name of each argument's port.
    ports: Vec<Name>,
    has_named_ports: bool,
}

/// Whether a call of such a function can be a call of its kernel. Any other is read in place, where
/// the shapes and layouts of its memrefs are known.
pub fn is_callable(ty: &FunctionType) -> bool {
    let is_scalar = |ty: &syntax::Type| !is_memref(ty) && !matches!(ty, syntax::Type::Vector(_));
    ty.inputs.iter().all(|ty| is_scalar(ty) || is_plain(ty)) && ty.results.iter().all(is_scalar)
}

/// On a port, a vector is a tuple of its lanes.
pub fn kind(ty: &syntax::Type, span: Span) -> Result<ParamKind> {
    match ty {
        syntax::Type::MemRef(_) => {
            Layout::of(ty, span)?.filled().memory(ty, span).map(ParamKind::Memory)
        }
        syntax::Type::Vector(_) => {
            let lanes = Lanes::of(ty, span)?;
            if lanes.ty.width() as usize * lanes.count() > TOKEN_WIDTH as usize {
                return Err(Diagnostic::error(
                    span,
                    format!("a port has at most {TOKEN_WIDTH} bits"),
                ));
            }
            Ok(ParamKind::Channel(Type::tuple(vec![lanes.ty.clone(); lanes.count()])))
        }
        _ => value_kind(ty, span),
    }
}

/// The memory of a returned memref, which lies row by row. A dynamic size counts as 1 until
/// the body has been read.
pub fn returned_memory(ty: &syntax::Type, sizes: &[Option<i64>], span: Span) -> Result<MemoryType> {
    let sizes = Vec::from_iter(sizes.iter().map(|size| size.or(Some(1))));
    let strides = vec![None; sizes.len()];
    Layout { offset: None, sizes, strides, map: None, ..Layout::of(ty, span)? }
        .filled()
        .memory(ty, span)
}

impl<'t> Signature<'t> {
    pub fn new(
        tree: &Tree,
        op: &'t Operation,
        name: Name,
        ty: &'t FunctionType,
        request: Request,
    ) -> Result<Self> {
        let is_top = request.top == Some(&name);
        let sizes = if is_top { request.sizes } else { Request::default().sizes };
        let entry = op.regions.iter().flat_map(|region| region.blocks.first());
        let arguments = Vec::from_iter(entry.flat_map(|block| &block.arguments));
        let port = |at: usize| {
            let own = arguments.get(at).and_then(|&&argument| tree[argument].name.clone());
            let is_word = |name: &Name| !name.starts_with(|first: char| first.is_ascii_digit());
            own.filter(|name| request.named_ports && is_word(name)).unwrap_or(input_name(at))
        };
        let ports = Vec::from_iter((0..ty.inputs.len()).map(port));
        let inputs =
            ty.inputs.iter().enumerate().map(|(at, ty)| sized(ty, (&ports[at], op.span), sizes));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let mut params = inputs.iter().map(|ty| kind(ty, op.span)).collect::<Result<Vec<_>>>()?;
        let mut results = Vec::new();
        for ty in &ty.results {
            if is_memref(ty) {
                let sizes = Layout::of(ty, op.span)?.sizes;
                params.push(ParamKind::Memory(returned_memory(ty, &sizes, op.span)?));
            } else {
                results.extend(kind(ty, op.span)?.channel().cloned());
            }
        }
        Ok(Self {
            op,
            name,
            ty,
            inputs,
            params,
            results,
            ports,
            has_named_ports: request.named_ports,
        })
    }

    /// A result is named by its position, whether it is a channel or a memory. With named ports, the
    /// start, the end and a single result are called as in C.
    pub fn declare(self, params: &[ParamKind], program: &mut Program) {
        let positions = |are_memrefs: bool| {
            let results = self.ty.results.iter().enumerate();
            results.filter(move |(_, ty)| is_memref(ty) == are_memrefs).map(|(at, _)| at)
        };
        let names = self.ports.iter().cloned().chain(positions(true).map(output_name)).map(Some);
        let params = names.zip(params.to_vec());
        let declared = program.declare_kernel(self.name, self.op.span, params, self.results);
        for (output, at) in
            declared.outputs.iter_mut().zip(positions(false).chain([self.ty.results.len()]))
        {
            output.name = output_name(at);
        }
        let start = declared.params.last_mut().expect("a kernel has a channel that starts a call");
        start.name = input_name(self.ports.len());
        if self.has_named_ports {
            start.name = "start".into();
            let names =
                ["done"].into_iter().chain((self.ty.results.len() == 1).then_some("result"));
            let outputs = declared.outputs.iter_mut().rev();
            outputs.zip(names).for_each(|(output, name)| output.name = name.into());
        }
    }
}
