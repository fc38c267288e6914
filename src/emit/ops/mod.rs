//! The statements for each op of a graph.

mod buffer;
mod compute;
mod control;
mod memory;

use smallvec::SmallVec;

use super::expression::Value;
use super::module::Module;
use crate::base::types::Type;
use crate::graph::{Node, Op};
use crate::interface::ChannelPort;
pub use control::{fork, join};
pub use memory::external_memory;

/// A channel as the module names it.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub name: &'a str,
    pub ty: &'a Type,
    /// Whether a lint tool may prove the payload to be all zeros or all ones.
    pub may_be_extreme: bool,
}

impl<'a> From<&'a ChannelPort> for Link<'a> {
    fn from(port: &'a ChannelPort) -> Self {
        Self { name: &port.name, ty: &port.ty, may_be_extreme: false }
    }
}

impl<'a> Link<'a> {
    pub fn has_data(self) -> bool {
        self.ty.width() > 0
    }

    fn value(self) -> Value<'a> {
        let (name, width) = (self.name, self.ty.width());
        if self.may_be_extreme {
            Value::MaybeExtreme { name, width }
        } else {
            Value::Wire { name, width }
        }
    }
}

pub fn names<'a>(links: &[Link<'a>]) -> SmallVec<[&'a str; 4]> {
    links.iter().map(|link| link.name).collect()
}

/// Writes an op that needs to know nothing but its own channels.
pub fn write(module: &mut Module, node: &Node, inputs: &[Link], outputs: &[Link]) {
    match &node.op {
        Op::Compute(compute) => compute::compute(module, compute, inputs, outputs[0]),
        Op::Fork => {
            fork(module, inputs[0].name, &names(outputs));
            copy_to_all(module, inputs[0], outputs);
        }
        Op::LazyFork => {
            control::lazy_fork(module, inputs[0].name, &names(outputs));
            copy_to_all(module, inputs[0], outputs);
        }
        Op::Unpack | Op::StructExplode => compute::explode(module, inputs[0], outputs),
        Op::Sync => sync(module, inputs, inputs, outputs),
        Op::Merge | Op::ControlMerge => control::merge(module, inputs, outputs),
        Op::Mux => control::mux(module, inputs[0], &inputs[1..], outputs[0]),
        Op::CondBranch => control::branch(module, inputs[0], inputs[1], outputs),
        Op::Branch => wire(module, inputs[0], outputs[0]),
        Op::Buffer(buffer) => buffer::buffer(module, buffer, inputs[0], outputs[0]),
        Op::Source => join(module, &[], outputs[0].name),
        Op::Never => control::never(module, outputs[0]),
        Op::Sink => {
            fork(module, inputs[0].name, &[]);
            ignore(module, inputs[0]);
        }
        Op::Load => {
            let addresses = &inputs[..outputs.len() - 1];
            let joined = [addresses, &inputs[outputs.len()..]].concat();
            sync(module, &joined, addresses, &outputs[1..]);
            wire(module, inputs[addresses.len()], outputs[0]);
        }
        Op::Store => {
            let (addresses, data) = (&inputs[..outputs.len() - 1], inputs[outputs.len() - 1]);
            sync(module, inputs, &[&[data], addresses].concat(), outputs);
        }
        Op::Memory(memory) => memory::memory(module, memory, inputs, outputs),
        Op::Input(_)
        | Op::Output(_)
        | Op::ExtMemory { .. }
        | Op::Instance { .. }
        | Op::Pipeline(_) => unreachable!("these ops reach outside the module"),
    }
}

pub fn wire(module: &mut Module, from: Link, to: Link) {
    copy(module, from, to);
    module.connect(from.name, to.name);
}

fn copy(module: &mut Module, from: Link, to: Link) {
    if to.has_data() {
        module.assign_text(to.name, from.name);
    }
}

fn copy_to_all(module: &mut Module, from: Link, outputs: &[Link]) {
    outputs.iter().for_each(|&to| copy(module, from, to));
    if outputs.is_empty() {
        ignore(module, from);
    }
}

/// Says that nothing reads a channel's payload.
fn ignore(module: &mut Module, link: Link) {
    if link.has_data() {
        module.unread(link.name);
    }
}

/// Joins `inputs`, and forks to `outputs`, which carry the data of `payloads`. Inputs past as many
/// as there are payloads are only control.
fn sync(module: &mut Module, inputs: &[Link], payloads: &[Link], outputs: &[Link]) {
    match (inputs, outputs) {
        (_, [output]) => join(module, &names(inputs), output.name),
        ([input], _) => fork(module, input.name, &names(outputs)),
        _ => {
            let all = module.channel("synced", None);
            join(module, &names(inputs), &all);
            fork(module, &all, &names(outputs));
        }
    }
    payloads.iter().zip(outputs).for_each(|(&from, &to)| copy(module, from, to));
    inputs[payloads.len()..].iter().for_each(|&control| ignore(module, control));
}
