//! Reads a pipeline's stages back from its signals: their ops, their ports and their handshakes.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Name;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator::{And, Concat, Or, Xor};
use crate::graph::pipeline::{Driver, Pipeline, Ram, Signal, SignalId, Start};

/// The values of one stage that a trace shows.
const MOST_VALUES: usize = 4;

pub struct Stages {
    pub all: BTreeMap<u32, Stage>,
    /// The stage that takes each input channel, and the one that sends each output.
    pub inputs: Vec<u32>,
    pub outputs: Vec<u32>,
    /// For each RAM, the stages that drive its ports, and those that take its data.
    pub rams: Vec<(BTreeSet<u32>, BTreeSet<u32>)>,
}

#[derive(Default)]
pub struct Stage {
    /// A position in the pipeline's loops.
    pub level: usize,
    pub ops: Vec<StageOp>,
    /// Whether it holds an iteration. The first stage has no such register.
    pub valid: Option<SignalId>,
    /// Whether it hands that iteration on.
    pub fire: Option<SignalId>,
    pub values: Vec<(Name, SignalId)>,
}

pub struct StageOp {
    pub op: &'static str,
    pub name: Option<Name>,
    pub span: Span,
}

impl Stages {
    pub fn of(pipeline: &Pipeline) -> Self {
        let mut all = BTreeMap::from([(0, Stage::default())]);
        let is_control = control_signals(pipeline);
        let (wholes, mut listed) = (names_of_wholes(pipeline), FxHashSet::default());
        for (index, signal) in pipeline.signals.iter().enumerate() {
            let (id, stage) = (SignalId::new(index), all.entry(signal.stage).or_default());
            if is_control[index] {
                stage.note_control(id, signal);
                continue;
            }
            stage.note_value(id, signal);
            let op = match signal.driver {
                Driver::Apply(operator, _) if operator.is_wiring() => continue,
                // The logic of predicates, which the source does not have.
                Driver::Apply(And | Or | Xor, _) if signal.width == 1 && signal.name.is_none() => {
                    continue;
                }
                Driver::Apply(operator, _) => operator.name(),
                Driver::InputData(_) if signal.stage > 0 => "load",
                Driver::RamData { .. } => "load",
                _ => continue,
            };
            if listed.insert((signal.stage, signal.span, op)) {
                let name = signal.name.as_ref().or(wholes.get(&signal.span).copied()).cloned();
                stage.ops.push(StageOp { op, name, span: signal.span });
            }
        }
        for (level, own) in pipeline.figures.loops.iter().enumerate() {
            let (first, last) = own.stages;
            let inside = all.range_mut(first..).take_while(|(number, _)| **number <= last);
            inside.for_each(|(_, stage)| stage.level = level);
        }
        let (inputs, outputs) = port_stages(pipeline);
        Self { all, inputs, outputs, rams: ram_stages(pipeline) }
    }
}

impl Stage {
    fn note_control(&mut self, id: SignalId, signal: &Signal) {
        match (signal.name.as_deref(), &signal.driver) {
            (Some("valid"), Driver::Register { enable, .. }) => {
                self.valid = Some(id);
                // A stage with no `fire` of its own moves on whenever its register is written.
                self.fire.get_or_insert(*enable);
            }
            (Some("fire"), _) => self.fire = Some(id),
            _ => {}
        }
    }

    fn note_value(&mut self, id: SignalId, signal: &Signal) {
        if let Some(name) = &signal.name
            && (2..=64).contains(&signal.width)
            && self.values.len() < MOST_VALUES
            && self.values.iter().all(|(known, _)| known != name)
        {
            self.values.push((name.clone(), id));
        }
    }
}

/// An op that was cut into pieces left its name on the wires that join them.
fn names_of_wholes(pipeline: &Pipeline) -> FxHashMap<Span, &Name> {
    let joins = pipeline.signals.iter().filter(|s| matches!(s.driver, Driver::Apply(Concat, _)));
    joins.filter_map(|signal| Some((signal.span, signal.name.as_ref()?))).collect()
}

/// Handshake logic, as opposed to the user's values, which may have any name.
fn control_signals(pipeline: &Pipeline) -> Vec<bool> {
    let mut is_control = Vec::with_capacity(pipeline.signals.len());
    for signal in &pipeline.signals {
        let own = match &signal.driver {
            Driver::InputValid(_) | Driver::OutputReady(_) => true,
            Driver::Register { start, .. } => matches!(start, Start::Reset(_)),
            Driver::Apply(_, operands) => operands.iter().any(|id| is_control[id.index()]),
            Driver::Constant(_) | Driver::InputData(_) | Driver::RamData { .. } => false,
        };
        is_control.push(own);
    }
    is_control
}

fn port_stages(pipeline: &Pipeline) -> (Vec<u32>, Vec<u32>) {
    let is_handshake =
        |signal: &&Signal| matches!(signal.driver, Driver::InputValid(_) | Driver::OutputReady(_));
    let handshakes = pipeline.signals.iter().filter(is_handshake);
    let read_in: FxHashMap<_, _> =
        handshakes.map(|signal| (&signal.driver, signal.stage)).collect();
    let stage = |read: Driver, driven: SignalId| {
        read_in.get(&read).copied().unwrap_or(pipeline[driven].stage)
    };
    let (inputs, outputs) =
        (pipeline.ready.iter().enumerate(), pipeline.outputs.iter().enumerate());
    (
        inputs.map(|(i, &ready)| stage(Driver::InputValid(i), ready)).collect(),
        outputs.map(|(i, output)| stage(Driver::OutputReady(i), output.valid)).collect(),
    )
}

fn ram_stages(pipeline: &Pipeline) -> Vec<(BTreeSet<u32>, BTreeSet<u32>)> {
    let driving = |ram: &Ram| {
        let enables = ram.ports.iter().map(|port| &pipeline[port.enable]);
        let used = enables
            .filter(|enable| !matches!(&enable.driver, Driver::Constant(bit) if bit.is_zero()));
        (used.map(|enable| enable.stage).collect(), BTreeSet::new())
    };
    let mut rams: Vec<_> = pipeline.rams.iter().map(driving).collect();
    for signal in &pipeline.signals {
        if let Driver::RamData { ram, .. } = signal.driver {
            rams[ram].1.insert(signal.stage);
        }
    }
    rams
}
