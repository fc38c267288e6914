//! One copy of a shared operator: registers for its operands, and a pipeline behind them.

use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{Driver, SignalId, Start};
use crate::nest::{Id, Kind};
use crate::schedule::placement::Placement;

pub struct UnitCopy {
    /// The registers of its first stage, by position, which the requests drive.
    pub operands: Vec<SignalId>,
    /// For each stage, the other registers in front of it, each with the signal that it takes.
    pub registers: Vec<Vec<(SignalId, SignalId)>>,
    pub result: SignalId,
}

impl UnitCopy {
    /// `body` places a nest of inputs, operators and one output.
    pub fn new(net: &mut Netlist, body: &Placement, name: &str) -> Self {
        let (nest, mut registers) = (body.nest, vec![Vec::new(); body.last_stage() as usize + 1]);
        // Each value in its own stage and in the later ones so far.
        let mut values: Vec<Vec<SignalId>> = Vec::new();
        let mut at = |net: &mut Netlist, values: &mut Vec<Vec<SignalId>>, id: Id, stage: u32| {
            let (copies, own) = (&mut values[id.index()], body.stage(id) as usize);
            let later = if nest.constant(id).is_some() { 0 } else { stage as usize - own };
            while copies.len() <= later {
                let register = net.register(nest[id].width, Start::Unknown);
                registers[own + copies.len()].push((register, copies[copies.len() - 1]));
                copies.push(register);
            }
            copies[later]
        };
        let (mut operands, mut result) = (Vec::new(), net.flag(false));
        for id in nest.ids() {
            let (node, stage) = (&nest[id], body.stage(id));
            let signal = match &node.kind {
                Kind::Constant(value) => net.signal(Driver::Constant(value.clone()), node.width),
                Kind::Input(_) => {
                    let register = net.register(node.width, Start::Unknown);
                    operands.push(register);
                    net.named(register, format!("{name}_operand"))
                }
                Kind::Apply { operator, operands, .. } => {
                    let operands: Vec<_> =
                        operands.iter().map(|&o| at(net, &mut values, o, stage)).collect();
                    net.apply(*operator, &operands, node.width)
                }
                &Kind::Output { value: Some(value), .. } => {
                    result = at(net, &mut values, value, body.last_stage());
                    net.named(result, format!("{name}_result"))
                }
                _ => result,
            };
            values.push(vec![signal]);
        }
        Self { operands, registers, result }
    }
}
