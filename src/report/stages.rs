//! A pipeline's stages as they are drawn: their ops, their loops, their ports and their handshakes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::operator::Operator::Concat;
use crate::graph::pipeline::{Driver, Pipeline, Signal, SignalId, StageOp, StageValue};

/// The values of one stage that a trace shows.
const MOST_VALUES: usize = 4;

pub struct Stages {
    pub all: BTreeMap<u32, Stage>,
    /// The stage that takes each input channel, and the one that sends each output.
    pub inputs: Vec<u32>,
    pub outputs: Vec<u32>,
}

#[derive(Default)]
pub struct Stage {
    /// A position in the pipeline's loops.
    pub level: usize,
    /// One for each op of the source, however many pieces it was cut into. Accesses come first.
    pub ops: Vec<StageOp>,
    /// Whether it holds an iteration, and whether it hands that on.
    pub handshake: Option<(SignalId, SignalId)>,
    pub values: Vec<StageValue>,
}

impl Stages {
    pub fn of(pipeline: &Pipeline) -> Self {
        let mut all = match pipeline.figures.stages.is_empty() {
            true => printed_stages(pipeline),
            false => scheduled_stages(pipeline),
        };
        // An op that was cut into pieces left its name on the wires that join them.
        let is_join = |signal: &&Signal| matches!(signal.driver, Driver::Apply(Concat, _));
        let named = pipeline.signals.iter().filter(is_join);
        let wholes: FxHashMap<_, _> =
            named.filter_map(|signal| Some((signal.span, signal.name.as_ref()?))).collect();
        for stage in all.values_mut() {
            let mut listed = FxHashSet::default();
            stage.ops.sort_by_key(|op| (op.memory.is_none(), op.name.is_none()));
            stage.ops.retain(|op| listed.insert((op.span, op.op, op.ram)));
            stage.ops.sort_by_key(|op| (op.memory.is_none(), op.span));
            for op in stage.ops.iter_mut().filter(|op| op.name.is_none() && op.memory.is_none()) {
                op.name = wholes.get(&op.span).copied().cloned();
            }
        }
        for (level, own) in pipeline.figures.loops.iter().enumerate() {
            let (first, last) = own.stages;
            let inside = all.range_mut(first..).take_while(|(number, _)| **number <= last);
            inside.for_each(|(_, stage)| stage.level = level);
        }
        let (inputs, outputs) = port_stages(pipeline);
        Self { all, inputs, outputs }
    }
}

fn scheduled_stages(pipeline: &Pipeline) -> BTreeMap<u32, Stage> {
    let stages = pipeline.figures.stages.iter().map(|figures| {
        // A stage with no `fire` of its own moves on whenever its valid bit is written.
        let handshake = figures.valid.and_then(|valid| match pipeline[valid].driver {
            Driver::Register { enable, .. } => Some((valid, figures.fire.unwrap_or(enable))),
            _ => None,
        });
        let mut shown = FxHashSet::default();
        let values = figures.values.iter().filter(|value| shown.insert(&value.name));
        let values = values.take(MOST_VALUES).cloned().collect();
        Stage { level: 0, ops: figures.ops.clone(), handshake, values }
    });
    (0..).zip(stages).collect()
}

/// Printed IR has only the signals, so its ops are the operators on more than one bit.
fn printed_stages(pipeline: &Pipeline) -> BTreeMap<u32, Stage> {
    let mut all = BTreeMap::from([(0, Stage::default())]);
    for signal in &pipeline.signals {
        let (ops, span) = (&mut all.entry(signal.stage).or_default().ops, signal.span);
        let (op, ram) = match signal.driver {
            Driver::Apply(operator, _) if signal.width > 1 && !operator.is_wiring() => {
                (operator.name(), None)
            }
            Driver::RamData { ram, .. } => ("load", Some(ram)),
            _ => continue,
        };
        let memory = ram.map(|ram| pipeline.rams[ram].name.clone());
        ops.push(StageOp { op, name: signal.name.clone(), span, memory, ram });
    }
    all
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
