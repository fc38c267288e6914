//! A printed `shakedown.pipeline` back to its netlist.

use rustc_hash::FxHashMap;

use super::Result;
use super::body::out_of_scope;
use crate::base::limits::{MEMORY_BITS, TOKEN_WIDTH};
use crate::base::operator::{BINARY_OPERATORS, Operator, Predicate};
use crate::frontend::types::{constant, token_type};
use crate::graph::MemoryPorts;
use crate::graph::pipeline::{
    Driver, Figures, LoopFigures, Pipeline, PipelineOutput, Ram, RamHome, RamPort, RamWrite,
    Signal, SignalId, Start,
};
use crate::syntax::{Attribute, Operand, Operation, Tree};

pub fn read(tree: &Tree, op: &Operation) -> Result<Pipeline> {
    let lines = || op.regions[0].blocks.iter().flat_map(|block| &block.operations);
    let results = lines().flat_map(|line| &line.results);
    let ids: FxHashMap<_, _> = results.enumerate().map(|(i, &v)| (v, SignalId::new(i))).collect();
    let id = |used: &Operand| ids.get(&used.value).copied().ok_or_else(|| out_of_scope(used.span));

    let mut pipeline =
        Pipeline { figures: figures(op)?, stands_for: stands_for(op)?, ..Pipeline::default() };
    for line in lines() {
        let operands = line.operands.iter().map(id).collect::<Result<Vec<_>>>()?;
        let name = line.name.strip_prefix("shakedown.").ok_or_else(|| line.unsupported())?;
        match (name, &operands[..], &line.results[..]) {
            ("accept", &[ready], []) => pipeline.ready.push(ready),
            ("send", &[valid] | &[valid, _], []) => {
                pipeline.outputs.push(PipelineOutput { valid, data: operands.get(1).copied() });
            }
            ("ram", [], []) => pipeline.rams.push(ram(line)?),
            ("port", &[enable, address] | &[enable, address, _, _], []) => {
                let write =
                    operands[2..].first_chunk().map(|&[enable, data]| RamWrite { enable, data });
                let ram =
                    pipeline.rams.last_mut().ok_or_else(|| line.error("must follow its RAM"))?;
                ram.ports.push(RamPort { enable, address, write });
            }
            ("loop", [], []) => pipeline.figures.loops.push(loop_figures(line)?),
            (_, _, &[result]) => {
                let width = token_type(&tree[result].ty, line.span)?.width();
                pipeline.signals.push(Signal {
                    width,
                    driver: driver(line, &operands, width)?,
                    name: tree[result].name.clone(),
                    span: line.span,
                    stage: line.optional("stage", stage)?.unwrap_or(0),
                });
            }
            _ => return Err(malformed(line)),
        }
    }
    Ok(pipeline)
}

fn malformed(line: &Operation) -> crate::base::diagnostic::Diagnostic {
    line.error("with these operands and results is no part of a pipeline")
}

fn small(attribute: &Attribute) -> Option<u32> {
    attribute.as_usize()?.try_into().ok()
}

fn stage(attribute: &Attribute) -> Option<u32> {
    small(attribute).filter(|&stage| stage as u64 <= crate::base::limits::PIPELINE_REGISTERS)
}

fn driver(line: &Operation, operands: &[SignalId], width: u32) -> Result<Driver> {
    let port = || line.required("port", Attribute::as_usize);
    let bits = |value| constant(value, width, line.span);
    Ok(match (line.mnemonic(), operands) {
        ("constant", []) => Driver::Constant(bits(line.required("value", Some)?)?),
        ("valid", []) => Driver::InputValid(port()?),
        ("data", []) => Driver::InputData(port()?),
        ("ready", []) => Driver::OutputReady(port()?),
        ("read", []) => {
            Driver::RamData { ram: line.required("ram", Attribute::as_usize)?, port: port()? }
        }
        ("register", &[next, enable]) => {
            let start = match (line.attributes.get("reset"), line.attributes.get("power_up")) {
                (Some(value), _) => Start::Reset(bits(value)?),
                (None, Some(value)) => Start::PowerUp(bits(value)?),
                (None, None) => Start::Unknown,
            };
            Driver::Register { next, enable, start }
        }
        _ => Driver::Apply(operator(line)?, operands.into()),
    })
}

fn operator(line: &Operation) -> Result<Operator> {
    let predicate = |name: &Attribute| {
        let name = name.as_str()?;
        Predicate::ALL.into_iter().find(|predicate| predicate.name() == &**name)
    };
    match line.mnemonic() {
        "cmpi" => line.required("predicate", predicate).map(Operator::Compare),
        "extract" => line.required("low", small).map(|low| Operator::Extract { low }),
        name => {
            use Operator::{Concat, Extract, Select, SignExtend, ZeroExtend};
            let binary = BINARY_OPERATORS.map(|(_, operator)| operator);
            let others = [Select, ZeroExtend, SignExtend, Extract { low: 0 }, Concat];
            let mut known = others.into_iter().chain(binary);
            known.find(|operator| operator.name() == name).ok_or_else(|| malformed(line))
        }
    }
}

fn ram(line: &Operation) -> Result<Ram> {
    let width = line
        .required("width", |width| small(width).filter(|bits| (1..=TOKEN_WIDTH).contains(bits)))?;
    let words = line.required("words", |words| words.as_integer()?.try_into().ok())?;
    let home = match line.optional("argument", Attribute::as_usize)? {
        Some(param) => RamHome::Argument { param, bank: line.required("bank", small)? },
        None => {
            let given = line.optional("contents", Attribute::as_array)?.unwrap_or_default();
            if given.len() as u64 * u64::from(width) > MEMORY_BITS {
                return Err(line.error(format!("has more than {MEMORY_BITS} bits")));
            }
            let contents = given.iter().map(|word| constant(word, width, line.span));
            RamHome::Local { contents: contents.collect::<Result<_>>()? }
        }
    };
    let name = line.required("name", Attribute::as_str)?.clone();
    Ok(Ram { name, span: line.span, words, width, home, ports: Vec::new() })
}

fn stands_for(op: &Operation) -> Result<Option<(usize, MemoryPorts)>> {
    let Some(param) = op.optional("extmemory", Attribute::as_usize)? else { return Ok(None) };
    let count = |name| op.required(name, small).map(|count| count as usize);
    Ok(Some((param, MemoryPorts { loads: count("ld")?, stores: count("st")? })))
}

fn figures(op: &Operation) -> Result<Figures> {
    let period = |period: &Attribute| match period {
        Attribute::Float(text, _) => {
            text.parse().ok().filter(|ns: &f32| ns.is_finite() && *ns >= 0.0)
        }
        _ => None,
    };
    Ok(Figures {
        latency: op.required("latency", stage)?,
        period: op.required("period", period)?,
        ..Figures::default()
    })
}

fn loop_figures(line: &Operation) -> Result<LoopFigures> {
    Ok(LoopFigures {
        span: line.span,
        parent: line.optional("parent", Attribute::as_usize)?,
        stages: (line.required("first", stage)?, line.required("last", stage)?),
        trips: line.optional("trips", |trips| trips.as_integer()?.try_into().ok())?,
        interval: line.required("interval", small)?,
        bottleneck: None,
        recurrence: Vec::new(),
        intervals: None,
    })
}
