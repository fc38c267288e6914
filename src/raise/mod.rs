//! Recovers a kernel from a graph that is control flow in dataflow form, such as CIRCT's
//! `lower-cf-to-handshake` leaves.
//!
//! The graph is run on symbolic tokens, one call at a time, and the kernel is the record of that
//! run. So the kernel is one order in which the graph itself may fire, and keeps every order among
//! memory accesses that the graph enforces. It stands for the graph if also:
//!
//! - every path through a call leaves the graph as the call found it, so that no token is lost;
//! - a call that lacks an input shows the same outputs and stores, in the graph as in the kernel.
//!
//! ```text
//! %go, %from = control_merge %start, %again   =>     cf.br ^head(%a)
//! %x = mux %from [%a, %half]                       ^head(%x):
//! %more = arith.cmpi ugt, %x, %limit                 %more = arith.cmpi ugt, %x, %limit
//! %again, %done = cond_br %more, %go                 cf.cond_br %more, ^body, ^exit
//! %stays, %result = cond_br %more, %x              ^body:
//! %half = arith.shrui %stays, %one                   %half = arith.shrui %x, %one
//! return %result, %done                              cf.br ^head(%half)
//!                                                  ^exit:
//!                                                    return %x
//! ```

mod bypass;
mod call_order;
mod candidate;
mod deferral;
mod invariants;
mod marking;
mod network;
mod normalize;
mod record;
mod terms;
mod trace;
mod waits;

use std::borrow::Cow;

pub use self::call_order::order_calls;
use self::normalize::{has_kernel_ports, normalize, restore_ports};
use crate::base::types::Type;
use crate::graph::{Design, Function, Graph, Node, Op, input_name, output_name};
use crate::kernel::ir::{Exit, Module};
use crate::kernel::lower;
use crate::target::Target;

/// A set of the function's inputs, one bit for each.
type Inputs = u128;

/// How a function was changed to have a kernel's ports and no instances.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    AsWritten,
    Inlined,
    /// It had no start and finish channels, so they were added. The start is always valid.
    Adapted,
}

/// A loop that is written by hand and has branches stays a graph if its initiation interval as a
/// kernel would be longer than this.
const SLOWEST_WITHOUT_BRANCHES: u32 = 2;

pub enum Raised {
    /// Ready to be lowered, as `kernel::passes::prepare` leaves it.
    Kernel(Module),
    /// A `func.func` could not say what the function's ports are, or when it takes its inputs.
    Lowered(Graph),
}

/// The kernel with the top function's behaviour, if there is one to be found. Without a loop only
/// a function with a kernel's ports and no instances is worth it.
pub fn raise(design: &Design, top: usize, period: Option<f32>, target: &Target) -> Option<Raised> {
    let original = &design.functions[top];
    let form = match has_kernel_ports(original) {
        true if original.callees().next().is_none() => Form::AsWritten,
        true => Form::Inlined,
        false => Form::Adapted,
    };
    let function = match form {
        Form::AsWritten => Cow::Borrowed(original),
        _ if !design.functions.iter().filter_map(Function::graph).any(may_hold_a_loop) => {
            return None;
        }
        _ => Cow::Owned(normalize(design, top)?),
    };
    // In a loop that is written by hand, the author may want tokens to overtake each other.
    if form == Form::Adapted && function.graph()?.nodes().any(|(_, node)| is_merge(node)) {
        return None;
    }
    let (module, bypass) = candidate::kernel_of(&function, form)?;
    let is_plain = bypass.is_none() && module.functions[0].deferred.is_empty();
    if is_plain && form == Form::AsWritten && has_default_ports(original) {
        return Some(Raised::Kernel(module));
    }
    let mut graph = lower(&module, &function, period, target).ok()?;
    if form == Form::Adapted && pays_for_every_branch(&module, &graph) {
        return None;
    }
    bypass.inspect(|bypass| bypass.wrap(&mut graph));
    restore_ports(&mut graph, original);
    Some(Raised::Lowered(graph))
}

fn is_merge(node: &Node) -> bool {
    matches!(node.op, Op::Merge | Op::ControlMerge) && node.inputs().len() > 1
}

fn may_hold_a_loop(graph: &Graph) -> bool {
    let holds_a_token = |op: &Op| matches!(op, Op::Buffer(buffer) if !buffer.initial.is_empty());
    graph.nodes().any(|(_, node)| is_merge(node) || holds_a_token(&node.op))
}

/// Whether a `func.func` would have the same names and types.
fn has_default_ports(function: &Function) -> bool {
    let is_plain = |ty: &Type| ty.is_number() || *ty == Type::None;
    let mut params = function.params.iter().enumerate();
    let mut outputs = function.outputs.iter().enumerate();
    params
        .all(|(i, param)| param.name == input_name(i) && param.kind.channel().is_none_or(is_plain))
        && outputs.all(|(i, output)| output.name == output_name(i) && is_plain(&output.ty))
}

/// Whether every iteration of a slow loop waits for sides of branches that the graph would skip.
fn pays_for_every_branch(module: &Module, lowered: &Graph) -> bool {
    let blocks = module.functions[0].blocks.iter();
    let branches = blocks.filter(|block| matches!(block.exit, Exit::Branch { .. })).count();
    lowered.nodes().any(|(_, node)| {
        let Op::Pipeline(pipeline) = &node.op else { return false };
        let loops = &pipeline.figures.loops;
        let is_innermost = |position: &usize| {
            loops.get(position + 1).is_none_or(|next| next.parent != Some(*position))
        };
        let mut innermost = (1..loops.len()).filter(is_innermost);
        branches >= loops.len()
            && innermost.any(|inner| loops[inner].interval > SLOWEST_WITHOUT_BRANCHES)
    })
}
