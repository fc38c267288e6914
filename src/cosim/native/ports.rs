//! Which port each parameter of the top became, and so how native calls become tokens and back.

use super::layout::Layout;
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::types::Type;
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
    /// A struct without members has none.
    None,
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
        let mut position = 0;
        let param = |(name, ty): &(Name, CType)| {
            let (layout, port) = match ty.kind {
                CKind::Stream(_) => return None,
                CKind::Array { .. } | CKind::Pointer(_) => {
                    let mut memories = interface.memories.iter().enumerate();
                    let (at, memory) = memories.find(|(_, own)| own.param == position)?;
                    let port = Port::Memory { position: at, elements: memory.ty.size() };
                    (word_layout(ty, &memory.ty.element), port)
                }
                _ if Layout::of(ty, &Type::None).is_some() => (Layout::of_word(0), Port::None),
                CKind::Integer { .. } | CKind::Float(_) | CKind::Struct(_) => {
                    let mut inputs = interface.inputs().enumerate();
                    let (at, input) = inputs.find(|(_, own)| own.role == Role::Input(position))?;
                    (Layout::of(ty, &input.ty)?, Port::Input(at))
                }
            };
            position += usize::from(!matches!(port, Port::None));
            Some(Param { name: name.clone(), layout, port })
        };
        let result =
            match signature.result.as_ref().filter(|ty| Layout::of(ty, &Type::None).is_none()) {
                Some(ty) => Some(Layout::of(ty, &interface.outputs().next()?.ty)?),
                None => None,
            };
        let params = signature.params.iter().map(param).collect::<Option<_>>()?;
        let (inputs, memories) = (interface.inputs().count(), interface.memories.len());
        Some(Self { result, params, inputs, memories })
    }

    pub fn slots(&self) -> Vec<Slot> {
        let value = |bytes: usize| Slot { bytes: bytes as u64, is_memory: false };
        let params = self.params.iter().map(|Param { layout, port, .. }| match port {
            Port::None | Port::Input(_) => value(layout.bytes),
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
                Port::None => Step::default(),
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
            Param { port: Port::None | Port::Input(_), .. } => None,
        })
    }
}

/// A memory's words are the innermost elements of its parameter, also through a class that only
/// holds an array. Behind a `void *` they have no C type.
fn word_layout(parameter: &CType, word: &Type) -> Layout {
    fn inside(outer: &CType) -> Option<&CType> {
        match &outer.kind {
            CKind::Pointer(target) => target.as_deref(),
            CKind::Array { element, .. } => Some(element),
            CKind::Struct(members) if members.len() == 1 => Some(&members[0].ty),
            _ => None,
        }
    }
    let elements = std::iter::successors(inside(parameter), |outer| inside(outer));
    let mut layouts = elements.filter_map(|element| Layout::of(element, word));
    layouts.next().unwrap_or_else(|| Layout::of_word(word.width()))
}
