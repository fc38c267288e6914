//! One copy of a shared operator: registers for its operands, and stages that always run.

use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{Driver, SignalId, Start};
use crate::nest::{Id, Kind};
use crate::schedule::placement::Placement;

pub struct UnitCopy {
    /// Registers that the requests drive, by position.
    pub operands: Vec<SignalId>,
    pub result: SignalId,
}

impl UnitCopy {
    /// `body` places a nest of inputs, operators and one output.
    pub fn new(net: &mut Netlist, body: &Placement) -> Self {
        let nest = body.nest;
        // Each value in its own stage and in the later ones so far.
        let mut values: Vec<Vec<SignalId>> = Vec::new();
        let at = |net: &mut Netlist, values: &mut Vec<Vec<SignalId>>, id: Id, stage: u32| {
            let (copies, later) = (&mut values[id.index()], (stage - body.stage(id)) as usize);
            while copies.len() <= later {
                copies.push(net.delayed(copies[copies.len() - 1]));
            }
            copies[later]
        };
        let mut copy = Self { operands: Vec::new(), result: net.flag(false) };
        for id in nest.ids() {
            let (node, stage) = (&nest[id], body.stage(id));
            let signal = match &node.kind {
                Kind::Constant(value) => net.signal(Driver::Constant(value.clone()), node.width),
                Kind::Input(_) => {
                    let register = net.register(node.width, Start::Unknown);
                    copy.operands.push(register);
                    net.named(register, "operand")
                }
                Kind::Apply { operator, operands, .. } => {
                    let operands: Vec<_> =
                        operands.iter().map(|&o| at(net, &mut values, o, stage)).collect();
                    net.apply(*operator, &operands, node.width)
                }
                &Kind::Output { value: Some(value), .. } => {
                    copy.result = at(net, &mut values, value, body.last_stage());
                    copy.result
                }
                _ => copy.result,
            };
            values.push(vec![signal]);
        }
        copy
    }
}
