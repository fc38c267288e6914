//! Lets the `interface` pragmas of a C top choose its ports. A flag that names a port wins over its
//! pragma, and the pragma over a flag for all ports.

use super::kernels::prepared;
use super::{Options, memories, streams};
use crate::base::diagnostic::{Diagnostic, Source, excerpt};
use crate::base::directive::Directive;
use crate::base::memory::MemoryKind;
use crate::base::translation::{Pragma, Protocol, Request};
use crate::frontend::Program;
use crate::kernel::ir::{Action, Instruction};
use crate::{kernel, nest};

/// What a pragma's port is.
#[derive(Clone, Copy)]
enum Port {
    /// A value for each call, or the call itself.
    Scalar,
    Stream,
    Memory,
}

struct Chooser<'a> {
    program: &'a Program,
    top: usize,
    pragmas: &'a [Pragma],
    options: Options,
}

/// The options with the pragmas that can be met. The top gets a directive with each one's outcome.
pub fn apply(program: &mut Program, top: usize, source: &Source, options: &Options) -> Options {
    let pragmas = source.translation().map_or(&[][..], |own| &own.pragmas);
    let mut chooser = Chooser { program, top, pragmas, options: options.clone() };
    let outcome = |Pragma { span, text, request }: &Pragma| {
        let Request::Interface { port, protocol } = request else { return None };
        let failure = chooser.choose(port, *protocol).err().map(Into::into);
        let directive = Directive::Settled { text: text.clone(), failure };
        Some(Instruction { action: Action::Directive { directive, memory: None }, span: *span })
    };
    let (outcomes, options) = (Vec::from_iter(pragmas.iter().filter_map(outcome)), chooser.options);
    for outcome in outcomes {
        program.kernels.functions[0].blocks[0].instructions.push(outcome);
    }
    options
}

impl Chooser<'_> {
    /// Gives the port that protocol, or says why it cannot have it.
    fn choose(&mut self, port: &str, protocol: Protocol) -> Result<(), String> {
        let missing = || format!("the top has no parameter `{}`", excerpt(port));
        let (name, kind) = self.find(port).ok_or_else(missing)?;
        let is_on_bus = |pragma: &Pragma| matches!(&pragma.request, Request::Interface { port: own, protocol: Protocol::Axi { .. } } if **own == *port);
        let cause = match (protocol, kind) {
            (Protocol::Calls | Protocol::Stream, Port::Scalar) => return Ok(()),
            (Protocol::Stream, Port::Stream) => return Ok(()),
            (Protocol::AxiLite, Port::Memory) if !self.pragmas.iter().any(is_on_bus) => {
                "is a memory, and only one with `m_axi` has a register, for its address"
            }
            (Protocol::AxiLite, Port::Scalar | Port::Memory) => {
                self.options.axi_lite = true;
                return Ok(());
            }
            (Protocol::Stream, Port::Memory) => {
                return self.try_memory(&name, Some(MemoryKind::Stream), None);
            }
            (Protocol::Axi { latency, burst }, Port::Memory) => {
                self.try_memory(&name, Some(MemoryKind::Axi), latency)?;
                let own = self.options.memories.entry(name).or_default();
                own.burst = own.burst.or(burst);
                return Ok(());
            }
            (Protocol::Ram { kind, latency }, Port::Memory) => {
                let named = self.options.memories.get(&name).and_then(|own| own.kind);
                let given = named.or(self.options.memory.kind).filter(|own| own.is_ram());
                return self.try_memory(&name, kind.or(given).or(Some(MemoryKind::Dual)), latency);
            }
            (_, Port::Scalar) => "is no array",
            (_, Port::Stream) => "is a stream",
            (Protocol::Calls, Port::Memory) => "is a memory",
        };
        Err(format!("`{}` {cause}", excerpt(port)))
    }

    /// The port that a pragma names, with its name in the signature.
    fn find(&self, port: &str) -> Option<(String, Port)> {
        let params = &self.program.design.functions[self.top].params;
        let names = [format!("{port}_arg"), port.into(), format!("{port}_0")];
        let of_name = |name: String| {
            let mut ports = self.program.kernels.streams.iter().filter(|own| !own.is_inside());
            let stream = ports.any(|own| *own.name == name).then_some(Port::Stream);
            let param = params.iter().find(|own| *own.name == name);
            let param = param.map(|own| own.kind.memory().map_or(Port::Scalar, |_| Port::Memory));
            Some((name, stream.or(param)?))
        };
        let is_reserved = matches!(port, "start" | "done" | "result");
        let found = names.into_iter().skip(usize::from(!is_reserved)).find_map(of_name);
        found.or((port == "return").then(|| (port.into(), Port::Scalar)))
    }

    fn try_memory(
        &mut self,
        name: &str,
        kind: Option<MemoryKind>,
        latency: Option<u32>,
    ) -> Result<(), String> {
        let mut options = self.options.clone();
        let own = options.memories.entry(name.into()).or_default();
        if let Some(given) = own.kind.filter(|&given| Some(given) != kind) {
            return Err(format!("`{}` has been given the kind `{}`", excerpt(name), given.name()));
        } else if let Some(given) = own.latency.filter(|&own| latency.is_some_and(|it| it != own)) {
            return Err(format!("`{}` has been given a latency of {given}", excerpt(name)));
        }
        (own.kind, own.latency) = (kind, own.latency.or(latency));
        self.dry_run(&options, kind == Some(MemoryKind::Stream)).map_err(|error| error.message)?;
        self.options = options;
        Ok(())
    }

    /// Tries the options on a copy of the program. For a stream that includes the passes over the
    /// nest, since only they show whether its accesses can be brought into order.
    fn dry_run(&self, options: &Options, is_stream: bool) -> Result<(), Diagnostic> {
        let mut signature = self.program.design.functions[self.top].clone();
        memories::apply(&mut signature, options, true)?;
        if is_stream {
            let mut program = self.program.clone();
            program.design.functions[self.top] = signature;
            streams::apply(&mut program, self.top)?;
            let signature = &program.design.functions[self.top];
            let nest = kernel::if_convert(&prepared(&program.kernels, signature)?, signature)?;
            nest::passes::tasks(nest, &options.target.figures())?;
        }
        Ok(())
    }
}
