//! The signal of each value, in its own stage and in the registers that carry it to later ones.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Schedule;
use super::netlist::Netlist;
use crate::base::operator::Operator;
use crate::graph::pipeline::{Driver, SignalId, Start};
use crate::nest::{Id, Kind, LoopId};

pub struct Datapath {
    pub net: Netlist,
    values: Vec<SignalId>,
    /// For a signal, its copies in the stages after its own.
    copies: FxHashMap<SignalId, Vec<SignalId>>,
    /// Each copy and what it takes when its stage accepts.
    pub carried: Vec<(SignalId, SignalId)>,
}

impl Datapath {
    /// Replies come in program order from the input channel `first_reply` on.
    pub fn new(schedule: &Schedule, first_reply: usize) -> Self {
        let nest = schedule.nest;
        let (values, copies, carried) = (Vec::new(), FxHashMap::default(), Vec::new());
        let mut datapath = Self { net: Netlist::default(), values, copies, carried };
        let mut replies = first_reply..;
        for id in nest.ids() {
            let (node, stage) = (&nest[id], schedule.stage(id));
            (datapath.net.span, datapath.net.stage) = (node.span, stage);
            let reply = node.access().and_then(|_| replies.next());
            let signal = match (&node.kind, reply) {
                _ if node.width == 0 => datapath.net.flag(false),
                (Kind::Constant(value), _) => {
                    datapath.net.signal(Driver::Constant(value.clone()), node.width)
                }
                (&(Kind::Input(input) | Kind::Await { input, .. }), _) | (_, Some(input)) => {
                    datapath.net.signal(Driver::InputData(input), node.width)
                }
                (Kind::Apply { operator, operands, .. }, _) => {
                    let operands: SmallVec<[SignalId; 3]> =
                        operands.iter().map(|&operand| datapath.at(operand, stage)).collect();
                    datapath.net.apply(*operator, &operands, node.width)
                }
                _ => {
                    let power_up = node.first().filter(|_| node.level == LoopId::CALLS);
                    let value = power_up.and_then(|first| nest.constant(first)).cloned();
                    datapath.net.register(node.width, value.map_or(Start::Unknown, Start::PowerUp))
                }
            };
            if let Some(name) = &node.name {
                datapath.net.named(signal, name.clone());
            }
            datapath.values.push(signal);
        }
        datapath
    }

    /// The value as the iteration in `stage` sees it.
    pub fn at(&mut self, id: Id, stage: u32) -> SignalId {
        self.carry(self.values[id.index()], stage)
    }

    pub fn carry(&mut self, signal: SignalId, stage: u32) -> SignalId {
        let origin = self.net.signals[signal.index()].clone();
        if stage == origin.stage || self.net.value(signal).is_some() {
            return signal;
        }
        let resumed = (self.net.span, self.net.stage);
        self.net.span = origin.span;
        let copy = match &origin.driver {
            // An extension costs nothing to repeat, and only its operand needs registers.
            Driver::Apply(operator @ (Operator::ZeroExtend | Operator::SignExtend), operands) => {
                let operand = self.carry(operands[0], stage);
                self.net.stage = stage;
                self.net.apply(*operator, &[operand], origin.width)
            }
            _ => {
                let copies = self.copies.entry(signal).or_default();
                for later in origin.stage + 1 + copies.len() as u32..=stage {
                    self.net.stage = later;
                    let copy = self.net.register(origin.width, Start::Unknown);
                    self.net.signals[copy.index()].name = origin.name.clone();
                    self.carried.push((copy, copies.last().copied().unwrap_or(signal)));
                    copies.push(copy);
                }
                copies[(stage - origin.stage - 1) as usize]
            }
        };
        (self.net.span, self.net.stage) = resumed;
        copy
    }
}
