//! Builds a pipeline's signals, with equal ones shared and constant logic folded.

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::graph::pipeline::{Driver, Pipeline, RamPort, Signal, SignalId, Start};

#[derive(Default)]
pub struct Netlist {
    pub signals: Vec<Signal>,
    known: FxHashMap<(Driver, u32), SignalId>,
    /// The place and the stage given to new signals.
    pub span: Span,
    pub stage: u32,
}

impl Netlist {
    fn push(&mut self, driver: Driver, width: u32) -> SignalId {
        self.signals.push(Signal { width, driver, name: None, span: self.span, stage: self.stage });
        SignalId::new(self.signals.len() - 1)
    }

    pub fn signal(&mut self, driver: Driver, width: u32) -> SignalId {
        let key = (driver, width);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let id = self.push(key.0.clone(), width);
        self.known.insert(key, id);
        id
    }

    /// Names a signal that has no name yet.
    pub fn named(&mut self, id: SignalId, name: impl Into<Name>) -> SignalId {
        if self.value(id).is_none() {
            self.signals[id.index()].name.get_or_insert_with(|| name.into());
        }
        id
    }

    /// The same bit under a name of its own, even if it has another already.
    pub fn labelled(&mut self, bit: SignalId, name: impl FnOnce() -> String) -> SignalId {
        if self.value(bit).is_some() {
            return bit;
        }
        let wire = self.apply(Operator::Extract { low: 0 }, &[bit], 1);
        self.named(wire, name())
    }

    /// A register that `drive` connects later.
    pub fn register(&mut self, width: u32, start: Start) -> SignalId {
        let id = SignalId::new(self.signals.len());
        self.push(Driver::Register { next: id, enable: id, start }, width)
    }

    /// `source` as it was a cycle ago. All who ask share one register.
    pub fn delayed(&mut self, source: SignalId) -> SignalId {
        if self.value(source).is_some() {
            return source;
        }
        let Signal { width, name, .. } = self.signals[source.index()].clone();
        let (enable, start) = (self.flag(true), Start::Unknown);
        let register = self.signal(Driver::Register { next: source, enable, start }, width);
        name.map_or(register, |name| self.named(register, name))
    }

    pub fn width(&self, id: SignalId) -> u32 {
        self.signals[id.index()].width
    }

    pub fn number(&mut self, width: u32, value: u64) -> SignalId {
        self.signal(Driver::Constant(Bits::new(width, value)), width)
    }

    /// A one-bit register that reset clears.
    pub fn flag_register(&mut self, name: &str) -> SignalId {
        let register = self.register(1, Start::Reset(Bits::from_bool(false)));
        self.named(register, name)
    }

    pub fn drive(&mut self, register: SignalId, value: SignalId, when: SignalId) {
        if let Driver::Register { next, enable, .. } = &mut self.signals[register.index()].driver {
            (*next, *enable) = (value, when);
        }
    }

    pub fn value(&self, id: SignalId) -> Option<&Bits> {
        match &self.signals[id.index()].driver {
            Driver::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn is(&self, id: SignalId, value: bool) -> bool {
        self.value(id) == Some(&Bits::from_bool(value))
    }

    pub fn flag(&mut self, value: bool) -> SignalId {
        self.signal(Driver::Constant(Bits::from_bool(value)), 1)
    }

    pub fn apply(&mut self, operator: Operator, operands: &[SignalId], width: u32) -> SignalId {
        self.signal(Driver::Apply(operator, operands.into()), width)
    }

    pub fn not(&mut self, value: SignalId) -> SignalId {
        match &self.signals[value.index()].driver {
            Driver::Constant(bit) => self.flag(bit.is_zero()),
            Driver::Apply(Operator::Xor, operands) if self.is(operands[1], true) => operands[0],
            _ => {
                let one = self.flag(true);
                self.apply(Operator::Xor, &[value, one], 1)
            }
        }
    }

    pub fn all(&mut self, terms: &[SignalId]) -> SignalId {
        self.gate(Operator::And, true, terms)
    }

    pub fn any(&mut self, terms: &[SignalId]) -> SignalId {
        self.gate(Operator::Or, false, terms)
    }

    pub fn unless(&mut self, value: SignalId, blocker: SignalId) -> SignalId {
        let free = self.not(blocker);
        self.all(&[value, free])
    }

    fn gate(&mut self, operator: Operator, neutral: bool, terms: &[SignalId]) -> SignalId {
        let start = self.flag(neutral);
        terms.iter().fold(start, |sum, &term| match () {
            () if sum == term || self.is(term, neutral) || self.is(sum, !neutral) => sum,
            () if self.is(sum, neutral) || self.is(term, !neutral) => term,
            () => self.apply(operator, &[sum, term], 1),
        })
    }

    pub fn select(&mut self, condition: SignalId, set: SignalId, clear: SignalId) -> SignalId {
        match self.value(condition) {
            Some(bit) if bit.is_zero() => clear,
            None if set != clear => {
                self.apply(Operator::Select, &[condition, set, clear], self.width(set))
            }
            _ => set,
        }
    }

    /// The value whose condition holds, or zero. No two conditions hold at once.
    pub fn one_hot(&mut self, choices: &[(SignalId, SignalId)]) -> SignalId {
        if let [(condition, value)] = *choices {
            let zero = self.number(self.width(value), 0);
            return self.select(condition, value, zero);
        }
        let (low, high) = choices.split_at(choices.len() / 2);
        let halves = [low, high].map(|half| self.one_hot(half));
        self.apply(Operator::Or, &halves, self.width(halves[0]))
    }

    /// Takes the signals of a finished pipeline back, for changes and another `finish`. `rewrite` is
    /// given each, and says what its users read in its place.
    pub fn reopen(
        &mut self,
        pipeline: &mut Pipeline,
        mut rewrite: impl FnMut(&mut Self, SignalId) -> SignalId,
    ) {
        let (mut moved, mut registers) = (Vec::<SignalId>::new(), Vec::new());
        for mut signal in std::mem::take(&mut pipeline.signals) {
            let id = SignalId::new(self.signals.len());
            match signal.driver {
                Driver::Register { .. } => registers.push(id),
                _ => for_each_operand(&mut signal, |operand| *operand = moved[operand.index()]),
            }
            (self.span, self.stage) = (signal.span, signal.stage);
            self.signals.push(signal);
            moved.push(rewrite(self, id));
        }
        for id in registers {
            for_each_operand(&mut self.signals[id.index()], |own| *own = moved[own.index()]);
        }
        ports(pipeline).for_each(|id| *id = moved[id.index()]);
        follow_in_figures(pipeline, |id| Some(moved[id.index()]));
    }

    /// Moves the signals that the ports of `pipeline` depend on into it.
    pub fn finish(self, mut pipeline: Pipeline) -> Pipeline {
        let mut signals = self.signals;
        let mut live = vec![false; signals.len()];
        let mut pending: Vec<SignalId> = ports(&mut pipeline).map(|id| *id).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut live[id.index()], true) {
                for_each_operand(&mut signals[id.index()], |operand| pending.push(*operand));
            }
        }
        let count_before = |count: &mut usize, &is_live: &bool| {
            Some(SignalId::new(std::mem::replace(count, *count + usize::from(is_live))))
        };
        let moved: Vec<SignalId> = live.iter().scan(0, count_before).collect();
        for (mut signal, _) in signals.into_iter().zip(&live).filter(|(_, is_live)| **is_live) {
            for_each_operand(&mut signal, |operand| *operand = moved[operand.index()]);
            pipeline.signals.push(signal);
        }
        ports(&mut pipeline).for_each(|id| *id = moved[id.index()]);
        follow_in_figures(&mut pipeline, |id| live[id.index()].then(|| moved[id.index()]));
        pipeline
    }
}

/// Renumbers the signals that a report watches, and drops those that are gone.
fn follow_in_figures(pipeline: &mut Pipeline, moved: impl Fn(SignalId) -> Option<SignalId>) {
    for stage in &mut pipeline.figures.stages {
        (stage.valid, stage.fire) = (stage.valid.and_then(&moved), stage.fire.and_then(&moved));
        stage.values.retain_mut(|own| moved(own.signal).map(|id| own.signal = id).is_some());
    }
}

fn ports(pipeline: &mut Pipeline) -> impl Iterator<Item = &mut SignalId> {
    let outputs = pipeline.outputs.iter_mut();
    let driven =
        outputs.flat_map(|output| std::iter::once(&mut output.valid).chain(&mut output.data));
    let ram_ports = pipeline.rams.iter_mut().flat_map(|ram| &mut ram.ports);
    driven.chain(&mut pipeline.ready).chain(ram_ports.flat_map(RamPort::signals_mut))
}

fn for_each_operand(signal: &mut Signal, visit: impl FnMut(&mut SignalId)) {
    match &mut signal.driver {
        Driver::Apply(_, operands) => operands.iter_mut().for_each(visit),
        Driver::Register { next, enable, .. } => [next, enable].into_iter().for_each(visit),
        Driver::Constant(_)
        | Driver::InputValid(_)
        | Driver::InputData(_)
        | Driver::OutputReady(_)
        | Driver::RamData { .. } => {}
    }
}
