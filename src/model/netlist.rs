//! Gates, registers and RAMs: what every op of the model is made of.

use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::handle;
use crate::base::operator::{Operator, Predicate};
use crate::graph::pipeline::{Driver, Pipeline, SignalId, Start};

handle! {
    /// A position in `Netlist::gates`. A net may have no bits.
    Net
}

pub enum Gate {
    /// Driven from outside, unless `connect` makes it a wire.
    Open,
    Wire(Net),
    Constant(Bits),
    Apply(Operator, SmallVec<[Net; 3]>),
    /// Holds unknown bits at power-up if it has no value.
    Register(Option<Bits>),
    /// Zero past the RAM's end.
    Read {
        ram: usize,
        address: Net,
    },
}

impl Gate {
    pub fn operands(&self) -> &[Net] {
        match self {
            Self::Open | Self::Constant(_) | Self::Register(_) => &[],
            Self::Wire(net) | Self::Read { address: net, .. } => std::slice::from_ref(net),
            Self::Apply(_, operands) => operands,
        }
    }
}

/// Every register has one.
pub struct Update {
    pub register: Net,
    pub next: Net,
    pub enable: Net,
}

pub struct Ram {
    pub width: u32,
    pub size: usize,
    /// The first elements at power-up; the others are zero.
    pub contents: Vec<Bits>,
}

pub struct Write {
    pub ram: usize,
    pub enable: Net,
    pub address: Net,
    pub data: Net,
}

#[derive(Default)]
pub struct Netlist {
    /// Each with its width.
    pub gates: Vec<(Gate, u32)>,
    pub updates: Vec<Update>,
    pub rams: Vec<Ram>,
    pub writes: Vec<Write>,
}

impl Netlist {
    pub fn add(&mut self, gate: Gate, width: u32) -> Net {
        self.gates.push((gate, width));
        Net::new(self.gates.len() - 1)
    }

    pub fn width(&self, net: Net) -> u32 {
        self.gates[net.index()].1
    }

    pub fn connect(&mut self, open: Net, driver: Net) {
        debug_assert!(matches!(self.gates[open.index()].0, Gate::Open));
        debug_assert_eq!(self.width(open), self.width(driver));
        self.gates[open.index()].0 = Gate::Wire(driver);
    }

    pub fn constant(&mut self, value: Bits) -> Net {
        let width = value.width();
        self.add(Gate::Constant(value), width)
    }

    pub fn bit(&mut self, value: bool) -> Net {
        self.constant(Bits::from_bool(value))
    }

    pub fn apply(&mut self, operator: Operator, operands: &[Net], width: u32) -> Net {
        self.add(Gate::Apply(operator, operands.into()), width)
    }

    pub fn and(&mut self, a: Net, b: Net) -> Net {
        self.apply(Operator::And, &[a, b], 1)
    }

    pub fn or(&mut self, a: Net, b: Net) -> Net {
        self.apply(Operator::Or, &[a, b], 1)
    }

    pub fn not(&mut self, a: Net) -> Net {
        self.equals(a, 0)
    }

    /// `a & !b`.
    pub fn unless(&mut self, a: Net, b: Net) -> Net {
        self.apply(Operator::Compare(Predicate::Ugt), &[a, b], 1)
    }

    /// `!a | b`.
    pub fn implies(&mut self, a: Net, b: Net) -> Net {
        self.apply(Operator::Compare(Predicate::Ule), &[a, b], 1)
    }

    pub fn all(&mut self, nets: impl IntoIterator<Item = Net>) -> Net {
        nets.into_iter().reduce(|a, b| self.and(a, b)).unwrap_or_else(|| self.bit(true))
    }

    pub fn any(&mut self, nets: impl IntoIterator<Item = Net>) -> Net {
        nets.into_iter().reduce(|a, b| self.or(a, b)).unwrap_or_else(|| self.bit(false))
    }

    pub fn select(&mut self, condition: Net, then: Net, otherwise: Net) -> Net {
        self.apply(Operator::Select, &[condition, then, otherwise], self.width(then))
    }

    pub fn equals(&mut self, net: Net, number: u64) -> Net {
        self.compare(Predicate::Eq, net, number)
    }

    /// `predicate` must not hold when the number is too large for the net.
    pub fn compare(&mut self, predicate: Predicate, net: Net, number: u64) -> Net {
        let value = Bits::new(self.width(net), number);
        if value.low_word() != number {
            return self.bit(false);
        }
        let value = self.constant(value);
        self.apply(Operator::Compare(predicate), &[net, value], 1)
    }

    pub fn extract(&mut self, net: Net, low: u32, width: u32) -> Net {
        self.apply(Operator::Extract { low }, &[net], width)
    }

    pub fn concat(&mut self, parts: &[Net]) -> Net {
        self.apply(Operator::Concat, parts, parts.iter().map(|&part| self.width(part)).sum())
    }

    /// Truncates or zero-extends.
    pub fn resize(&mut self, net: Net, width: u32) -> Net {
        match self.width(net) < width {
            true => self.apply(Operator::ZeroExtend, &[net], width),
            false => self.extract(net, 0, width),
        }
    }

    pub fn register(&mut self, start: Bits) -> Net {
        let width = start.width();
        self.add(Gate::Register(Some(start)), width)
    }

    /// A register of one bit that starts clear.
    pub fn flag(&mut self) -> Net {
        self.register(Bits::zero(1))
    }

    pub fn update(&mut self, register: Net, next: Net) {
        let always = self.bit(true);
        self.update_if(always, register, next);
    }

    pub fn update_if(&mut self, enable: Net, register: Net, next: Net) {
        self.updates.push(Update { register, next, enable });
    }

    pub fn ram(&mut self, width: u32, size: usize, contents: &[Bits]) -> usize {
        self.rams.push(Ram { width, size, contents: contents.to_vec() });
        self.rams.len() - 1
    }

    pub fn read(&mut self, ram: usize, address: Net) -> Net {
        self.add(Gate::Read { ram, address }, self.rams[ram].width)
    }

    /// Copies a pipeline's signals, and returns where each went. `port` gives the net behind a
    /// driver that reads a channel. The data from RAMs is left open.
    pub fn embed(
        &mut self,
        pipeline: &Pipeline,
        port: impl Fn(&Driver) -> Net,
    ) -> impl Fn(SignalId) -> Net + 'static {
        let first = self.gates.len();
        let net = move |signal: SignalId| Net::new(first + signal.index());
        for signal in &pipeline.signals {
            let gate = match &signal.driver {
                Driver::Constant(value) => Gate::Constant(value.clone()),
                Driver::InputValid(_) | Driver::InputData(_) | Driver::OutputReady(_) => {
                    Gate::Wire(port(&signal.driver))
                }
                Driver::RamData { .. } => Gate::Open,
                Driver::Apply(operator, operands) => {
                    Gate::Apply(*operator, operands.iter().copied().map(net).collect())
                }
                Driver::Register { next, enable, start } => {
                    self.update_if(net(*enable), Net::new(self.gates.len()), net(*next));
                    Gate::Register(match start {
                        Start::Unknown => None,
                        Start::Reset(value) | Start::PowerUp(value) => Some(value.clone()),
                    })
                }
            };
            self.add(gate, signal.width);
        }
        net
    }
}
