//! The `dcl_` ops: which registers, ports and memories a shader has.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::counted_items;
use super::lanes::mask;
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::types::{MemoryType, Type};
use crate::frontend::shaders::Result;
use crate::frontend::shaders::storage::{WORD, add_local_memory, unsized_buffer};
use crate::graph::{Function, ParamKind};
use crate::kernel::ir::{LocalMemory, MemoryRef};
use crate::syntax::Operation;
use crate::syntax::dxsa::{Index, Item, LANE_NAMES, Register, items};

/// Direct3D's limit on temps, and on the rows of an indexable temp or a constant buffer.
const ROWS: u32 = 4096;
const STRIDE_BYTES: u32 = 2048;

/// A register's kind and, for the kinds that have several, its number.
pub type Key = (Name, Option<u32>);

pub fn spell((kind, number): &Key) -> String {
    number.map_or_else(|| kind.to_string(), |number| format!("{kind}{number}"))
}

/// One argument or result.
pub struct Port {
    pub register: Key,
    pub lanes: Vec<usize>,
}

impl Port {
    pub fn ty(&self) -> Type {
        match self.lanes.len() {
            1 => Type::Int(WORD),
            lanes => Type::tuple(vec![Type::Int(WORD); lanes]),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Words {
    pub memory: MemoryRef,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub struct Buffer {
    pub words: Words,
    /// In bytes, for a structured buffer.
    pub stride: Option<u32>,
    /// Shader model 5.1 binds a range of slots. This is the first, which alone is supported.
    pub slot: Option<u32>,
}

#[derive(Default)]
pub struct Declarations {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// The lanes of each input and output register that some port has.
    pub wired: BTreeMap<Key, [bool; 4]>,
    pub temps: u32,
    /// A memory for each component, and the declaration's place.
    pub indexable: BTreeMap<u32, (Vec<Words>, Span)>,
    pub buffers: BTreeMap<Key, Buffer>,
    outside_memories: Vec<(Name, MemoryType)>,
    /// By register kind, space and slot: a position in `outside_memories`.
    bindings: BTreeMap<(Name, u32, u32), usize>,
}

impl Declarations {
    pub fn new(ops: &[&Operation], memories: &mut Vec<LocalMemory>) -> Result<Self> {
        let mut declared = Self::default();
        // Inputs come first among the parameters.
        let (inputs, others): (Vec<&Operation>, Vec<_>) =
            ops.iter().partition(|op| op.mnemonic().starts_with("dcl_input"));
        inputs.into_iter().chain(others).try_for_each(|op| declared.add(op, memories))?;
        Ok(declared)
    }

    pub fn params(&self) -> Vec<(Option<Name>, ParamKind)> {
        let channels = self.inputs.iter().map(|port| (None, ParamKind::Channel(port.ty())));
        let memories = self.outside_memories.iter().cloned();
        channels.chain(memories.map(|(name, ty)| (Some(name), ParamKind::Memory(ty)))).collect()
    }

    /// Registers have no types, so all but the ids may hold floats.
    pub fn mark_float_words(&self, signature: &mut Function) {
        let inputs = self.inputs.iter().map(|port| &*port.register.0 == "v");
        let params = inputs.chain(self.outside_memories.iter().map(|_| true));
        signature.params.iter_mut().zip(params).for_each(|(param, may)| param.float_words = may);
        let outputs = signature.outputs.iter_mut().take(self.outputs.len());
        outputs.for_each(|output| output.float_words = true);
    }

    fn add(&mut self, op: &Operation, memories: &mut Vec<LocalMemory>) -> Result<()> {
        match &op.mnemonic()["dcl_".len()..] {
            "global_flags" | "index_range" | "thread_group" => Ok(()),
            "input" | "input_ps" | "input_sgv" | "input_siv" | "input_ps_sgv" | "input_ps_siv" => {
                self.port(op, false)
            }
            "output" | "output_sgv" | "output_siv" => self.port(op, true),
            "temps" => match counted_items(op, 1)? {
                [Item::Number(count)] => {
                    self.temps = within(op, "a count", *count, 0..=ROWS)?;
                    Ok(())
                }
                _ => Err(op.error("needs a number")),
            },
            "indexable_temp" => self.indexable_temp(op, memories),
            "constant_buffer" => {
                let rows = within(op, "a size", required_field(op, "size")?, 0..=ROWS)?;
                let known = (rows > 0).then(|| MemoryType::flat(4 * u64::from(rows), WORD));
                self.outside_buffer(op, "cb", known.map_or_else(|| unsized_buffer(op), Ok)?)
            }
            "resource_raw" | "resource_structured" => {
                self.outside_buffer(op, "t", unsized_buffer(op)?)
            }
            "uav_raw" | "uav_structured" => self.outside_buffer(op, "u", unsized_buffer(op)?),
            "tgsm_raw" | "tgsm_structured" => self.shared_memory(op, memories),
            "immediate_constant_buffer" => self.constant_table(op, memories),
            _ => Err(op.unsupported()),
        }
    }

    fn port(&mut self, op: &Operation, is_output: bool) -> Result<()> {
        let register = items(op).iter().find_map(|item| match item {
            Item::Register(register) => Some(register),
            _ => None,
        });
        let wanted = if is_output { "o" } else { "v" };
        let register = register.filter(|register| register.kind.starts_with(wanted));
        let register = register.ok_or_else(|| op.error(format!("needs a `{wanted}` register")))?;
        let port = Port { register: fixed_key(op, register)?, lanes: mask(register)? };
        let wired = self.wired.entry(port.register.clone()).or_default();
        for &lane in &port.lanes {
            if std::mem::replace(&mut wired[lane], true) {
                return Err(twice(op, &format!("{}.{}", spell(&port.register), LANE_NAMES[lane])));
            }
        }
        if is_output { &mut self.outputs } else { &mut self.inputs }.push(port);
        Ok(())
    }

    fn indexable_temp(&mut self, op: &Operation, memories: &mut Vec<LocalMemory>) -> Result<()> {
        let (register, rows, components) = match items(op) {
            [Item::Register(x), Item::Extent(rows)] => (x, *rows, 4),
            [Item::Register(x), Item::Extent(rows), Item::Number(count)] => (x, *rows, *count),
            _ => return Err(op.error("is written like `x<0>[16], 4`")),
        };
        let number = numbered(op, register, "x")?;
        let size = within(op, "a size", rows, 1..=ROWS)?.into();
        let components = within(op, "a component count", components, 1..=4)? as usize;
        let columns = LANE_NAMES[..components].iter().map(|lane| {
            let named = (format!("x{number}_{lane}").into(), op.span);
            let memory =
                add_local_memory(memories, named, MemoryType::flat(size, WORD), [].into())?;
            Ok(Words { memory, size })
        });
        match self.indexable.insert(number, (columns.collect::<Result<_>>()?, op.span)) {
            Some(_) => Err(twice(op, &format!("x{number}"))),
            None => Ok(()),
        }
    }

    fn outside_buffer(&mut self, op: &Operation, kind: &str, ty: MemoryType) -> Result<()> {
        let key: Key = (kind.into(), Some(required_field(op, "id")?));
        let stride = op.mnemonic().ends_with("structured");
        let stride = stride.then(|| required_field(op, "struct_byte_stride")).transpose()?;
        let (slot, next) = (field(op, "lbound"), self.outside_memories.len());
        // Two declarations of one slot are two views of one memory, each with its own bound.
        let binding = slot.map(|slot| (key.0.clone(), field(op, "space").unwrap_or(0), slot));
        let position =
            binding.map_or(next, |binding| *self.bindings.entry(binding).or_insert(next));
        let words =
            Words { memory: MemoryRef::Param(self.inputs.len() + position), size: ty.size() };
        match self.outside_memories.get_mut(position) {
            Some((_, shared)) if shared.size() < ty.size() => *shared = ty,
            Some(_) => {}
            None => self.outside_memories.push((spell(&key).into(), ty)),
        }
        self.buffer(op, key, Buffer { words, stride, slot })
    }

    fn shared_memory(&mut self, op: &Operation, memories: &mut Vec<LocalMemory>) -> Result<()> {
        let (register, stride, bytes) = match (op.mnemonic(), items(op)) {
            ("dcl_tgsm_raw", [Item::Register(g), Item::Number(bytes)]) => {
                (g, None, (*bytes).into())
            }
            ("dcl_tgsm_raw", _) => return Err(op.error("is written like `g<0>, 1024`")),
            (_, [Item::Register(g), Item::Number(stride), Item::Number(count)]) => {
                (g, Some(*stride), u64::from(*stride) * u64::from(*count))
            }
            _ => return Err(op.error("is written like `g<0>, 16, 64`")),
        };
        let key = ("g".into(), Some(numbered(op, register, "g")?));
        let words = local_words(op, &key, bytes.div_ceil(4), &[], memories)?;
        self.buffer(op, key, Buffer { words, stride, slot: None })
    }

    fn constant_table(&mut self, op: &Operation, memories: &mut Vec<LocalMemory>) -> Result<()> {
        let [Item::Words(contents)] = items(op) else {
            return Err(op.error("needs a list of values between `[` and `]`"));
        };
        let key = ("icb".into(), None);
        let words = local_words(op, &key, contents.len() as u64, contents, memories)?;
        self.buffer(op, key, Buffer { words, stride: None, slot: None })
    }

    fn buffer(&mut self, op: &Operation, key: Key, buffer: Buffer) -> Result<()> {
        if let Some(stride) = buffer.stride
            && within(op, "a stride", stride, 4..=STRIDE_BYTES)? % 4 != 0
        {
            return Err(op.error("needs a stride that is a multiple of 4"));
        }
        self.buffers.insert(key.clone(), buffer).map_or(Ok(()), |_| Err(twice(op, &spell(&key))))
    }
}

fn local_words(
    op: &Operation,
    key: &Key,
    size: u64,
    contents: &[u32],
    memories: &mut Vec<LocalMemory>,
) -> Result<Words> {
    if size == 0 {
        return Err(op.error("declares a memory of no words"));
    }
    let contents = contents.iter().map(|&word| Bits::new(WORD, word.into())).collect();
    let (name, ty) = (spell(key).into(), MemoryType::flat(size, WORD));
    Ok(Words { memory: add_local_memory(memories, (name, op.span), ty, contents)?, size })
}

fn fixed_key(op: &Operation, register: &Register) -> Result<Key> {
    match register.indices[..] {
        [] => Ok((register.kind.clone(), None)),
        [Index { offset, relative: None }] => Ok((register.kind.clone(), Some(offset))),
        _ => Err(op.error("needs a register with one constant index")),
    }
}

fn numbered(op: &Operation, register: &Register, kind: &str) -> Result<u32> {
    let number = fixed_key(op, register)?.1.filter(|_| &*register.kind == kind);
    number.ok_or_else(|| op.error(format!("needs a register such as `{kind}<0>`")))
}

fn field(op: &Operation, name: &str) -> Option<u32> {
    let Some(Item::Fields(fields)) = items(op).first() else { return None };
    fields.iter().find(|(field, _)| &**field == name)?.1
}

fn required_field(op: &Operation, name: &str) -> Result<u32> {
    field(op, name).ok_or_else(|| op.error(format!("needs `<{name} = ...>`")))
}

fn within(op: &Operation, what: &str, number: u32, range: RangeInclusive<u32>) -> Result<u32> {
    let (least, most) = (range.start(), range.end());
    let error = || op.error(format!("needs {what} from {least} to {most}, not {number}"));
    range.contains(&number).then_some(number).ok_or_else(error)
}

fn twice(op: &Operation, what: &str) -> crate::base::diagnostic::Diagnostic {
    op.error(format!("declares `{what}` a second time"))
}
