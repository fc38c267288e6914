//! Recovers a kernel from a graph that is control flow in dataflow form, such as CIRCT's
//! `lower-cf-to-handshake` leaves.
//!
//! The graph is run on symbolic tokens, one call at a time, and the kernel is the record of that
//! run. So the kernel is one order in which the graph itself may fire, and keeps every order among
//! memory accesses that the graph enforces. It stands for the graph if also:
//!
//! - every path through a call leaves the graph as the call found it, so that no token is lost;
//! - every output and every store to an outside memory waits for every input, so that a call with
//!   an input missing shows nothing, in the graph as in the kernel.

mod marking;
mod network;
mod trace;
mod waits;
mod wires;

use self::network::Network;
use super::ir::{Builder, Module, channel_width};
use super::passes::prepare;
use crate::base::types::Type;
use crate::graph::{Function, ParamKind};

/// The prepared kernel with the function's behaviour, if there is one to be found. Straight-line
/// arithmetic is left alone: it gains nothing from being a kernel.
pub fn raise(function: &Function) -> Option<Module> {
    let (start, params) = function.params.split_last()?;
    let (finish, outputs) = function.outputs.split_last()?;
    let params: Vec<ParamKind> = params.iter().map(|param| param.kind.clone()).collect();
    let results: Vec<u32> = outputs.iter().map(|output| output.ty.width()).collect();
    let widths = params.iter().filter_map(channel_width);
    if start.kind != ParamKind::Channel(Type::None)
        || finish.ty != Type::None
        || widths.chain(results.iter().copied()).any(|width| width == 0)
    {
        return None;
    }
    let network = Network::new(function.graph()?)?;
    let builder = Builder::new(function.name.clone(), function.span, params, results);
    let (builder, waits) = trace::trace(&network, builder)?;
    if !waits.cover_all_inputs(builder.function()) {
        return None;
    }
    let mut kernel = builder.finish();
    kernel.fixed_ports = network.fixed_ports;
    prepare(&Module { functions: vec![kernel], memories: network.memories }, 0).ok()
}
