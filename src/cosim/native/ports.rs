//! Which port each parameter of the top became, and so how native calls become tokens and back.

use super::layout::Layout;
use crate::base::Name;
use crate::base::bits::Bits;
use crate::clang::native::{Call, Slot, Step, Value};
use crate::frontend::{CKind, CType, Signature};
use crate::interface::{Interface, Role};
use crate::reference::{Interlude, Tokens};

pub struct Ports {
    pub result: Option<Layout>,
    pub params: Vec<Param>,
    inputs: usize,
    memories: usize,
}

pub struct Param {
    pub name: Name,
    /// Of the value, or of one element.
    pub layout: Layout,
    pub port: Port,
}

#[derive(Clone, Copy)]
pub enum Port {
    /// A position among the inputs.
    Input(usize),
    Memory {
        position: usize,
        elements: u64,
    },
}

impl Ports {
    /// Nothing if a parameter is neither a value nor a memory.
    pub fn of(signature: &Signature, interface: &Interface) -> Option<Self> {
        let param = |(position, (name, ty)): (usize, &(Name, CType))| {
            if matches!(ty.kind, CKind::Stream(_)) {
                return None;
            }
            let mut memories = interface.memories.iter().enumerate();
            let (layout, port) = match memories.find(|(_, memory)| memory.param == position) {
                Some((position, memory)) => {
                    let (word, elements) = (&memory.ty.element, memory.ty.size());
                    let layout = match innermost(ty) {
                        Some(element) => Layout::of(element, word)?,
                        None => Layout::of_word(word.width()),
                    };
                    (layout, Port::Memory { position, elements })
                }
                None => {
                    let mut inputs = interface.inputs().enumerate();
                    let (at, input) = inputs.find(|(_, own)| own.role == Role::Input(position))?;
                    (Layout::of(ty, &input.ty)?, Port::Input(at))
                }
            };
            Some(Param { name: name.clone(), layout, port })
        };
        let result = match &signature.result {
            Some(ty) => Some(Layout::of(ty, &interface.outputs().next()?.ty)?),
            None => None,
        };
        let params = signature.params.iter().enumerate().map(param).collect::<Option<_>>()?;
        let (inputs, memories) = (interface.inputs().count(), interface.memories.len());
        Some(Self { result, params, inputs, memories })
    }

    pub fn slots(&self) -> Vec<Slot> {
        let value = |bytes: usize| Slot { bytes: bytes as u64, is_memory: false };
        let params = self.params.iter().map(|Param { layout, port, .. }| match port {
            Port::Input(_) => value(if layout.is_empty() { 0 } else { layout.bytes }),
            Port::Memory { elements, .. } => {
                Slot { bytes: elements * layout.bytes as u64, is_memory: true }
            }
        });
        [value(self.result.as_ref().map_or(0, |own| own.bytes))].into_iter().chain(params).collect()
    }

    /// The calls of `stimulus`. A memory is shown whenever the outside takes its contents.
    pub fn script(&self, stimulus: &Tokens) -> impl Iterator<Item = Vec<Step>> {
        let calls = stimulus.channels.iter().map(Vec::len).min().unwrap_or(0);
        (0..calls).map(move |call| {
            let is_shown = call + 1 == calls || stimulus.refill(call + 1).is_some();
            let contents = stimulus.refill(call).or((call == 0).then_some(&stimulus.memories));
            let params = self.params.iter().map(|Param { layout, port, .. }| match *port {
                Port::Input(_) if layout.is_empty() => Step::default(),
                Port::Input(input) => {
                    let bytes = layout.encode(&stimulus.channels[input][call..=call]);
                    Step { bytes: Some(bytes), is_shown: false }
                }
                Port::Memory { position, .. } => {
                    Step { bytes: contents.map(|all| layout.encode(&all[position])), is_shown }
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
            tokens.channels[self.inputs - 1].push(Bits::NONE);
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
        Tokens {
            channels: results.chain([vec![Bits::NONE; calls.len()]]).collect(),
            memories: last.unwrap_or_else(|| stimulus.memories.clone()),
            interludes: interludes.collect(),
        }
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
            Param { port: Port::Input(_), .. } => None,
        })
    }
}

/// The type of a memory's words, if the source names one.
fn innermost(parameter: &CType) -> Option<&CType> {
    let mut ty =
        if let CKind::Pointer(target) = &parameter.kind { target.as_deref()? } else { parameter };
    while let CKind::Array { element, .. } = &ty.kind {
        ty = element;
    }
    Some(ty)
}
