//! `handshake.func` ops to graphs. Only what the graph cannot express is checked here; the rules
//! for each op's channels are the verifier's.

mod body;
mod buffer;
mod globals;
mod memory;
mod ops;
mod pipeline;
mod selects;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::types::{TypeCache, sized};
use super::{Errors, Request, reach};
use crate::base::diagnostic::Diagnostic;
use crate::base::{Name, count};
use crate::graph::{Body, Design, Function, Output, Param, input_name, output_name};
use crate::syntax::{Attribute, Block, Operation, Tree};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Adds the functions to a design that already has the kernels' signatures, since an instance may
/// name either. Where there are errors, the design is still one that the verifier can look at.
pub fn read(
    tree: &Tree,
    (functions, globals): (&[&Operation], &[&Operation]),
    design: &mut Design,
    request: Request,
) -> Errors {
    let mut errors = Vec::new();
    let mut types = TypeCache::default();
    for op in functions {
        match signature(tree, op, &mut types, request) {
            Ok(function) => design.functions.push(function),
            Err(error) => errors.push(error),
        }
    }
    design.functions.sort_by_key(|function| function.span);
    if !errors.is_empty() {
        return errors;
    }

    let positions = design.functions.iter().enumerate().map(|(i, f)| (f.name.clone(), i));
    let callees: FxHashMap<Name, usize> = positions.collect();
    let globals = globals.iter().filter_map(|&op| Some((&**reach::symbol(op)?, op)));
    let mut reader = body::Reader::new(tree, types, callees, globals.collect());
    for op in functions {
        let position = design.functions.partition_point(|function| function.span < op.span);
        if let Some(block) = entry_block(op)
            && let Some(mut graph) = reader.read(block, &design.functions[position], &mut errors)
        {
            selects::read_conditions_as_unsigned(&mut graph);
            design.functions[position].body = Body::Graph(graph);
        }
    }
    errors
}

fn entry_block(op: &Operation) -> Option<&Block> {
    op.regions.first()?.blocks.first()
}

fn signature(
    tree: &Tree,
    op: &Operation,
    types: &mut TypeCache,
    request: Request,
) -> Result<Function> {
    if &*op.name != "handshake.func" {
        return Err(match op.dialect() {
            "handshake" | "arith" => op.error("must be inside a function"),
            _ => op.unsupported(),
        });
    }
    let name = op.required("sym_name", Attribute::as_str)?.clone();
    let ty = op.required("function_type", Attribute::as_function_type)?;
    if let Some(second) = op.regions.iter().flat_map(|region| &region.blocks).nth(1) {
        return Err(Diagnostic::error(second.span, "a Handshake function has only one block"));
    }
    let arguments = entry_block(op).map(|block| &block.arguments);
    if arguments.is_some_and(|values| values.iter().map(|&value| &tree[value].ty).ne(&ty.inputs)) {
        return Err(op.error("has arguments that differ from its `function_type`"));
    }

    let is_top = request.top == Some(&name);
    let argument = |i: usize| arguments.map(|values| &tree[values[i]]);
    let own_name = |i| argument(i).and_then(|value| value.name.clone());
    let names =
        port_names(op, "argNames", ty.inputs.len(), |i| own_name(i).unwrap_or(input_name(i)))?;
    let params = names.into_iter().zip(&ty.inputs).enumerate().map(|(i, (name, ty))| {
        let span = argument(i).map_or(op.span, |value| value.span);
        let kind = match is_top && ty.as_shaped().is_some() {
            true => types.param_kind(&sized(ty, (&name, span), request.sizes)?, span)?,
            false => types.param_kind(ty, span)?,
        };
        Ok(Param::new(name, kind))
    });
    let mut params = params.collect::<Result<Vec<_>>>()?;
    memory::read_interfaces(op, &mut params)?;

    let names = port_names(op, "resNames", ty.results.len(), output_name)?;
    let outputs = names.into_iter().zip(&ty.results);
    let outputs = outputs.map(|(name, ty)| Ok(Output::new(name, types.token(ty, op.span)?)));
    let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
    memory::find_streams(&mut params, &mut outputs);
    Ok(Function { name, span: op.span, params, outputs, body: Body::Outside })
}

fn port_names(
    op: &Operation,
    attribute: &str,
    ports: usize,
    default: impl Fn(usize) -> Name,
) -> Result<Vec<Name>> {
    let strings = |names: &Attribute| -> Option<Vec<Name>> {
        names.as_array()?.iter().map(|name| name.as_str().cloned()).collect()
    };
    match op.optional(attribute, strings)? {
        None => Ok((0..ports).map(default).collect()),
        Some(names) if names.len() == ports => Ok(names),
        Some(names) => {
            let wanted = count(ports, "name");
            Err(op.error(format!("needs {wanted} in `{attribute}`, but has {}", names.len())))
        }
    }
}
