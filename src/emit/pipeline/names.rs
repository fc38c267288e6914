//! Names for the signals of a pipeline that have none, after what they hold or what they are for.
//!
//! ```text
//! a copy of `x`, or some of its bits                 x, x_bits
//! what becomes the address or the data for RAM `c`   c_address, c_stored
//! what the register `x` takes, and when              x_next, x_enable
//! a step on the way to `x`                           x_addi
//! ```

use std::collections::VecDeque;

use crate::base::operator::Operator;
use crate::graph::pipeline::{Driver, Pipeline, SignalId};

struct Naming<'a> {
    pipeline: &'a Pipeline,
    names: Vec<Option<String>>,
}

/// By signal, given the names of the channels. Only a constant or a signal that nothing reads is left without.
pub fn of(pipeline: &Pipeline, inputs: &[&str], outputs: &[&str]) -> Vec<Option<String>> {
    let given = pipeline.signals.iter().map(|signal| match (&signal.name, &signal.driver) {
        (Some(name), _) => Some(name.to_string()),
        (_, &Driver::InputData(at)) => Some(inputs[at].into()),
        (_, &Driver::RamData { ram, .. }) => Some(format!("{}_loaded", pipeline.rams[ram].name)),
        _ => None,
    });
    let mut naming = Naming { pipeline, names: given.collect() };
    naming.name_after_sources(false);
    let mut named = Vec::new();
    for (id, role) in roles(pipeline, inputs, outputs) {
        // The registers that carry a value to its use hold the same thing.
        let mut next = Some(id);
        while let Some(id) = next.filter(|&id| naming.give(id, || role.clone())) {
            named.push(id);
            next = naming.copied(id);
        }
    }
    naming.name_after_sources(true);
    naming.name_after_users(&named);
    naming.names
}

/// The signals that leave the pipeline, each with what it is there.
fn roles(pipeline: &Pipeline, inputs: &[&str], outputs: &[&str]) -> Vec<(SignalId, String)> {
    let mut roles = Vec::new();
    let mut add =
        |id: SignalId, subject: &str, role: &str| roles.push((id, [subject, role].concat()));
    for (ram, port) in pipeline.rams.iter().flat_map(|ram| ram.ports.iter().map(move |p| (ram, p)))
    {
        add(port.address, &ram.name, "_address");
        if let Some(write) = port.write {
            add(write.data, &ram.name, "_stored");
            add(write.enable, &ram.name, "_writes");
        }
        add(port.enable, &ram.name, "_asks");
    }
    for (output, port) in pipeline.outputs.iter().zip(outputs) {
        output.data.into_iter().for_each(|data| add(data, port, ""));
        add(output.valid, port, "_offer");
    }
    pipeline.ready.iter().zip(inputs).for_each(|(&ready, port)| add(ready, port, "_take"));
    roles
}

impl Naming<'_> {
    /// Returns whether the signal had no name and can have one.
    fn give(&mut self, id: SignalId, name: impl FnOnce() -> String) -> bool {
        let is_own =
            matches!(self.pipeline[id].driver, Driver::Apply(..) | Driver::Register { .. });
        let takes_it = is_own && self.names[id.index()].is_none();
        if takes_it {
            self.names[id.index()] = Some(name());
        }
        takes_it
    }

    /// The earlier signal that a register only delays. A register with a later source is a phi.
    fn copied(&self, id: SignalId) -> Option<SignalId> {
        match self.pipeline[id].driver {
            Driver::Register { next, .. } => Some(next).filter(|&next| next < id),
            _ => None,
        }
    }

    /// Copies, and if `rewired` also slices and extensions, take the name of their source.
    fn name_after_sources(&mut self, rewired: bool) {
        for id in (0..self.names.len()).map(SignalId::new) {
            let (source, suffix) = match &self.pipeline[id].driver {
                Driver::Apply(Operator::Extract { .. }, of) if rewired => (Some(of[0]), "_bits"),
                Driver::Apply(Operator::ZeroExtend | Operator::SignExtend, of) if rewired => {
                    (Some(of[0]), "_wide")
                }
                _ => (self.copied(id), ""),
            };
            if self.names[id.index()].is_none()
                && let Some(name) = source.and_then(|source| self.names[source.index()].clone())
            {
                self.give(id, || [name.trim_end_matches(suffix), suffix].concat());
            }
        }
    }

    /// Each other signal takes the name of the nearest one that it leads to. Values go before flags,
    /// since nearly everything leads to some flag.
    fn name_after_users(&mut self, roles: &[SignalId]) {
        let named = (0..self.names.len()).map(SignalId::new);
        let named = roles.iter().copied().chain(named);
        let named = named.filter_map(|id| Some((id, self.names[id.index()].clone()?)));
        let (values, flags): (VecDeque<_>, VecDeque<_>) =
            named.partition(|(id, _)| self.pipeline[*id].width > 1);
        for mut pending in [values, flags] {
            while let Some((id, subject)) = pending.pop_front() {
                for (operand, name) in self.operand_names(id, &subject) {
                    if self.give(operand, || name) {
                        pending.push_back((operand, subject.clone()));
                    }
                }
            }
        }
    }

    /// What to call the operands of a signal that is `subject` or leads to it.
    fn operand_names(&self, id: SignalId, subject: &str) -> Vec<(SignalId, String)> {
        let own = self.names[id.index()].as_deref().unwrap_or(subject);
        match &self.pipeline[id].driver {
            &Driver::Register { next, enable, .. } => {
                let taken = if next < id { own.into() } else { format!("{own}_next") };
                vec![(next, taken), (enable, format!("{own}_enable"))]
            }
            Driver::Apply(_, operands) => {
                let unnamed = operands.iter().filter(|id| self.names[id.index()].is_none());
                unnamed.map(|&id| (id, format!("{subject}_{}", self.step(id)))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A word for what makes the signal.
    fn step(&self, id: SignalId) -> &'static str {
        let origin = std::iter::successors(Some(id), |&id| self.copied(id)).last().unwrap_or(id);
        match self.pipeline[origin].driver {
            Driver::Apply(operator, _) if operator.is_wiring() => "part",
            Driver::Apply(Operator::Select, _) => "choice",
            Driver::Apply(..) if self.pipeline[id].width == 1 => "if",
            Driver::Apply(operator, _) => operator.name(),
            _ => "state",
        }
    }
}
