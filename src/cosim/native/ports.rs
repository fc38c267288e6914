//! Which port each parameter of the top became, and so how native calls become tokens and back.

use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::stream::{Stream, StreamHome};
use crate::base::types::Type;
use crate::clang::native::{Call, Slot, Step, Value};
use crate::frontend::{CKind, CType, Layout, Signature};
use crate::graph::Carries;
use crate::interface::{Interface, Role};
use crate::reference::{Interlude, Tokens};

pub struct Ports {
    pub result: Option<Layout>,
    pub params: Vec<Param>,
    /// The position of `start` among the inputs. The streams follow it.
    start: usize,
    inputs: usize,
    outputs: usize,
    memories: usize,
}

pub struct Param {
    pub name: Name,
    /// Of the value, or of one element.
    pub layout: Layout,
    pub port: Port,
}

pub enum Port {
    /// A struct without members has none.
    None,
    /// A position among the inputs.
    Input(usize),
    Memory {
        position: usize,
        elements: u64,
    },
    /// One, or an array of them.
    Streams(Vec<StreamPort>),
}

/// A position among the inputs, or among the outputs.
#[derive(Clone, Copy)]
pub enum StreamPort {
    Input(usize),
    Output(usize),
}

impl Ports {
    /// `streams` are the kernel's, which start with the ports. Nothing if a parameter does not fit
    /// its port.
    pub fn of(signature: &Signature, interface: &Interface, streams: &[Stream]) -> Option<Self> {
        let (mut position, mut streams) = (0, streams.iter());
        let param = |(name, ty): &(Name, CType)| {
            let (layout, port) = match &ty.kind {
                CKind::Stream { token, length } => {
                    let own = Vec::from_iter(streams.by_ref().take(length.unwrap_or(1) as usize));
                    let ports = own.iter().map(|stream| stream_port(stream, interface));
                    let ports = ports.collect::<Option<_>>()?;
                    (Layout::of(token, &own.first()?.ty)?, Port::Streams(ports))
                }
                CKind::Array { .. } | CKind::Pointer(_) => {
                    let mut memories = interface.memories.iter().enumerate();
                    let (at, memory) = memories.find(|(_, own)| own.param == position)?;
                    let port = Port::Memory { position: at, elements: memory.ty.size() };
                    (Layout::of_elements(ty, &memory.ty.element), port)
                }
                _ if Layout::of(ty, &Type::None).is_some() => (Layout::of_word(0), Port::None),
                CKind::Integer { .. } | CKind::Float(_) | CKind::Struct(_) => {
                    let mut inputs = interface.inputs().enumerate();
                    let (at, input) = inputs.find(|(_, own)| own.role == Role::Input(position))?;
                    (Layout::of(ty, &input.ty)?, Port::Input(at))
                }
            };
            position += usize::from(!matches!(port, Port::None | Port::Streams(_)));
            Some(Param { name: name.clone(), layout, port })
        };
        let result =
            match signature.result.as_ref().filter(|ty| Layout::of(ty, &Type::None).is_none()) {
                Some(ty) => Some(Layout::of(ty, &interface.outputs().next()?.ty)?),
                None => None,
            };
        let params = signature.params.iter().map(param).collect::<Option<_>>()?;
        let (inputs, memories) = (interface.inputs().count(), interface.memories.len());
        let start = interface.inputs().filter(|own| own.carries == Carries::Calls).count() - 1;
        Some(Self { result, params, start, inputs, outputs: interface.outputs().count(), memories })
    }

    pub fn slots(&self) -> Vec<Slot> {
        let value = |layout: &Layout| Slot {
            bytes: layout.bytes as u64,
            starts_late: layout.parts.iter().map(|part| part.bit_offset).min() >= Some(64),
            ..Slot::default()
        };
        let params = self.params.iter().map(|Param { layout, port, .. }| match port {
            Port::None | Port::Input(_) => value(layout),
            Port::Memory { elements, .. } => {
                Slot { bytes: elements * layout.bytes as u64, is_memory: true, ..Slot::default() }
            }
            Port::Streams(all) => Slot { streams: all.len(), ..value(layout) },
        });
        [self.result.as_ref().map(value).unwrap_or_default()].into_iter().chain(params).collect()
    }

    fn calls(&self, stimulus: &Tokens) -> usize {
        stimulus.channels[..=self.start].iter().map(Vec::len).min().unwrap_or(0)
    }

    /// The calls of `stimulus`. A stream gets all its tokens ahead of the first. A memory is shown
    /// whenever the outside takes its contents.
    pub fn script(&self, stimulus: &Tokens) -> impl Iterator<Item = Vec<Step>> {
        let calls = self.calls(stimulus);
        (0..calls).map(move |call| {
            let is_shown = call + 1 == calls || stimulus.refill(call + 1).is_some();
            let contents = stimulus.refill(call).or((call == 0).then_some(&stimulus.memories));
            let params = self.params.iter().map(|Param { layout, port, .. }| match *port {
                Port::None => Step::default(),
                Port::Input(input) => {
                    let bytes = layout.encode(&stimulus.channels[input][call..=call]);
                    Step { bytes: Some(bytes), is_shown: false }
                }
                Port::Memory { position, .. } => {
                    Step { bytes: contents.map(|all| layout.encode(&all[position])), is_shown }
                }
                Port::Streams(ref all) => {
                    let counted = |port: &StreamPort| {
                        let tokens = match *port {
                            StreamPort::Input(input) => &stimulus.channels[input][..],
                            StreamPort::Output(_) => &[],
                        };
                        (tokens.len() as u64).to_le_bytes().into_iter().chain(layout.encode(tokens))
                    };
                    let bytes = (call == 0).then(|| all.iter().flat_map(counted).collect());
                    Step { bytes, is_shown: false }
                }
            });
            [Step { bytes: None, is_shown: true }].into_iter().chain(params).collect()
        })
    }

    /// The inputs that make these calls. Calls follow each other without an interlude only while
    /// nothing changes a memory.
    pub fn stimulus(&self, calls: &[Call]) -> Tokens {
        let mut tokens = Tokens { channels: vec![Vec::new(); self.inputs], ..Tokens::default() };
        for (number, call) in calls.iter().enumerate() {
            for (param, value) in self.params.iter().zip(&call.before) {
                if let Port::Input(input) = param.port {
                    tokens.channels[input].push(param.layout.token(&value.bytes));
                }
            }
            tokens.channels[self.start].push(Bits::NONE);
            for (port, passed) in self.passed(call) {
                if let StreamPort::Input(input) = port {
                    tokens.channels[input].extend(passed);
                }
            }
            let Some(last) = number.checked_sub(1).map(|last| &calls[last]) else {
                tokens.memories = self.contents(&call.before);
                continue;
            };
            let is_like = |other: &[Value]| {
                let bytes = |values| self.in_memories(values).map(|(_, _, bytes)| bytes);
                bytes(other).eq(bytes(&call.before))
            };
            if !(is_like(&last.before) && last.after.as_deref().is_some_and(is_like)) {
                tokens
                    .interludes
                    .push(Interlude { call: number, memories: self.contents(&call.before) });
            }
        }
        tokens
    }

    /// What came of the calls of `stimulus`, all of which have returned.
    pub fn results(&self, stimulus: &Tokens, calls: &[Call]) -> Tokens {
        let after = |call: usize| calls[call].after.as_deref().unwrap_or_default();
        let results = self.result.iter().map(|layout| {
            (0..calls.len())
                .filter_map(|call| Some(layout.token(&after(call).first()?.bytes)))
                .collect()
        });
        let interludes = stimulus.interludes.iter().map(|&Interlude { call, .. }| Interlude {
            call,
            memories: self.contents(after(call - 1)),
        });
        let last = calls.len().checked_sub(1).map(|last| self.contents(after(last)));
        let mut channels = Vec::from_iter(results.chain([vec![Bits::NONE; calls.len()]]));
        channels.resize(self.outputs, Vec::new());
        for (port, passed) in calls.iter().flat_map(|call| self.passed(call)) {
            if let StreamPort::Output(output) = port {
                channels[output].extend(passed);
            }
        }
        Tokens {
            channels,
            memories: last.unwrap_or_else(|| stimulus.memories.clone()),
            interludes: interludes.collect(),
        }
    }

    /// The tokens that a call has read from each stream, or written to it.
    pub fn passed(&self, call: &Call) -> impl Iterator<Item = (StreamPort, Vec<Bits>)> {
        call.passed.iter().filter_map(|passed| {
            let Param { layout, port, .. } = self.params.get(passed.slot.checked_sub(1)?)?;
            let Port::Streams(all) = port else { return None };
            Some((*all.get(passed.position)?, layout.tokens(&passed.tokens)))
        })
    }

    fn contents(&self, values: &[Value]) -> Vec<Vec<Bits>> {
        let mut memories = vec![Vec::new(); self.memories];
        for (position, layout, bytes) in self.in_memories(values) {
            memories[position] = layout.tokens(bytes);
        }
        memories
    }

    fn in_memories<'a>(
        &'a self,
        values: &'a [Value],
    ) -> impl Iterator<Item = (usize, &'a Layout, &'a [u8])> {
        values.iter().filter_map(|value| match self.params.get(value.slot.checked_sub(1)?)? {
            Param { layout, port: Port::Memory { position, .. }, .. } => {
                Some((*position, layout, &value.bytes[..]))
            }
            Param { port: Port::None | Port::Input(_) | Port::Streams(_), .. } => None,
        })
    }
}

fn stream_port(stream: &Stream, interface: &Interface) -> Option<StreamPort> {
    match stream.home {
        StreamHome::Input(param) => {
            interface.inputs().position(|own| own.role == Role::Input(param)).map(StreamPort::Input)
        }
        StreamHome::Output(output) => {
            let position = interface.outputs().position(|own| own.role == Role::Output(output));
            position.map(StreamPort::Output)
        }
        StreamHome::Inside | StreamHome::Port | StreamHome::Module(_) => None,
    }
}
