//! A pipeline's netlist, in our own dialect: one line for each signal, port, RAM and loop.

use super::{Printer, commas};
use crate::base::bits::Bits;
use crate::base::operator::{Operator, binary, wiring};
use crate::base::types::Quoted;
use crate::graph::pipeline::{
    Driver, Figures, LoopFigures, Pipeline, Ram, RamHome, Signal, SignalId, Start,
};

impl Printer<'_> {
    /// The text after `=`.
    pub(super) fn pipeline(
        &mut self,
        pipeline: &Pipeline,
        operands: &str,
        signature: &str,
    ) -> String {
        let names: Vec<_> =
            pipeline.signals.iter().map(|s| self.names.take(s.name.as_ref())).collect();
        let list = |ids: &[SignalId]| commas(ids.iter().map(|id| &names[id.index()])).to_string();

        let Figures { latency, period, loops, .. } = &pipeline.figures;
        let memory = pipeline.stands_for.map_or(String::new(), |(param, ports)| {
            format!(", extmemory = {param}, ld = {}, st = {}", ports.loads, ports.stores)
        });
        let attributes = format!("{{latency = {latency}, period = {period:.3}{memory}}}");
        let mut lines =
            vec![format!("shakedown.pipeline({operands}) {attributes} : {signature} {{")];
        lines.extend(loops.iter().map(loop_text));
        let signals = pipeline.signals.iter().zip(&names);
        lines.extend(
            signals.map(|(signal, name)| format!("{name} = {}", signal_text(signal, list))),
        );
        for ram in &pipeline.rams {
            lines.push(ram_text(ram));
            let ports = ram.ports.iter().map(|port| list(&Vec::from_iter(port.signals())));
            lines.extend(ports.map(|signals| format!("shakedown.port({signals})")));
        }
        lines.extend(
            pipeline.ready.iter().map(|&ready| format!("shakedown.accept({})", list(&[ready]))),
        );
        for output in &pipeline.outputs {
            let ids: Vec<_> = [output.valid].into_iter().chain(output.data).collect();
            lines.push(format!("shakedown.send({})", list(&ids)));
        }
        lines.join("\n    ") + "\n  }"
    }
}

fn ram_text(Ram { name, words, width, home, .. }: &Ram) -> String {
    let home = match home {
        RamHome::Argument { param, bank } => format!(", argument = {param}, bank = {bank}"),
        RamHome::Local { contents } if contents.is_empty() => String::new(),
        RamHome::Local { contents } => {
            format!(", contents = [{}]", commas(contents.iter().map(Bits::to_unsigned)))
        }
    };
    format!("shakedown.ram() {{name = {}, words = {words}, width = {width}{home}}}", Quoted(name))
}

fn loop_text(figures: &LoopFigures) -> String {
    let LoopFigures { stages: (first, last), interval, .. } = figures;
    let parent = figures.parent.map_or(String::new(), |parent| format!(", parent = {parent}"));
    let trips = figures.trips.map_or(String::new(), |trips| format!(", trips = {trips}"));
    format!(
        "shakedown.loop() {{first = {first}, last = {last}, interval = {interval}{parent}{trips}}}"
    )
}

fn signal_text(signal: &Signal, list: impl Fn(&[SignalId]) -> String) -> String {
    let (name, operands, attribute) = match &signal.driver {
        Driver::Constant(value) => {
            ("constant", String::new(), format!("value = {}, ", value.to_unsigned()))
        }
        Driver::InputValid(port) => ("valid", String::new(), format!("port = {port}, ")),
        Driver::InputData(port) => ("data", String::new(), format!("port = {port}, ")),
        Driver::OutputReady(port) => ("ready", String::new(), format!("port = {port}, ")),
        Driver::RamData { ram, port } => {
            ("read", String::new(), format!("ram = {ram}, port = {port}, "))
        }
        Driver::Apply(operator, operands) => {
            let attribute = match operator {
                Operator::Compare(predicate) => format!("predicate = \"{}\", ", predicate.name()),
                Operator::Extract { low: low @ 1.. } => format!("low = {low}, "),
                binary!() | Operator::Select | wiring!() | Operator::Float(_) => String::new(),
            };
            (operator.name(), list(operands), attribute)
        }
        Driver::Register { next, enable, start } => {
            let attribute = match start {
                Start::Unknown => String::new(),
                Start::Reset(value) => format!("reset = {}, ", value.to_unsigned()),
                Start::PowerUp(value) => format!("power_up = {}, ", value.to_unsigned()),
            };
            ("register", list(&[*next, *enable]), attribute)
        }
    };
    format!(
        "shakedown.{name}({operands}) {{{attribute}stage = {}}} : i{}",
        signal.stage, signal.width
    )
}
