//! What a binary says about its ids ahead of their definitions: names, decorations and entry points.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, ExecutionMode, ExecutionModel, Op};

use super::words::{Id, Instruction, string};
use crate::frontend::shaders::Result;

/// The most characters that are kept of a name, which is written at each use.
const NAME_LENGTH: usize = 100;

#[derive(Default)]
pub struct Annotations {
    /// From `OpName`, as identifiers.
    names: FxHashMap<Id, String>,
    /// The names of source files and of extended instruction sets.
    pub strings: FxHashMap<Id, String>,
    /// By the target and its member: the decoration's first number, or 0.
    decorations: FxHashMap<(Id, Option<u32>, Decoration), u32>,
    pub entry_points: Vec<(ExecutionModel, Id)>,
}

impl Annotations {
    /// Says whether the instruction is an annotation.
    pub fn note(&mut self, instruction: &Instruction) -> Result<bool> {
        match instruction.op {
            Op::Name => {
                let ([target], name) = instruction.split()?;
                let name = identifier(&string(name));
                if !name.is_empty() {
                    self.names.entry(target).or_insert(name);
                }
            }
            Op::String | Op::ExtInstImport => {
                let ([id], text) = instruction.split()?;
                self.strings.insert(id, string(text));
            }
            Op::Decorate => {
                let ([target, kind], values) = instruction.split()?;
                self.decorate(instruction, (target, None), kind, values)?;
            }
            Op::MemberDecorate => {
                let ([target, member, kind], values) = instruction.split()?;
                self.decorate(instruction, (target, Some(member)), kind, values)?;
            }
            Op::EntryPoint => {
                let ([model, function], name) = instruction.split()?;
                let model = ExecutionModel::from_u32(model);
                let model = model.ok_or_else(|| instruction.malformed("names no known stage"))?;
                self.entry_points.push((model, function));
                let name = Some(identifier(&string(name))).filter(|name| !name.is_empty());
                self.names.extend(name.map(|name| (function, name)));
            }
            Op::ExecutionMode => {
                use ExecutionMode::{DenormFlushToZero, RoundingModeRTZ};
                let ([_, mode], _) = instruction.split()?;
                if let Some(mode @ (DenormFlushToZero | RoundingModeRTZ)) =
                    ExecutionMode::from_u32(mode)
                {
                    return Err(other_floats(instruction, &format!("{mode:?}")));
                }
            }
            Op::Capability
            | Op::Extension
            | Op::MemoryModel
            | Op::ExecutionModeId
            | Op::Source
            | Op::SourceContinued
            | Op::SourceExtension
            | Op::ModuleProcessed
            | Op::MemberName
            | Op::DecorateId
            | Op::DecorateString
            | Op::MemberDecorateString => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn decorate(
        &mut self,
        instruction: &Instruction,
        (target, member): (Id, Option<u32>),
        kind: u32,
        values: &[u32],
    ) -> Result<()> {
        match (Decoration::from_u32(kind), values.first().copied().unwrap_or(0)) {
            // Mode 0 rounds to nearest.
            (Some(kind @ Decoration::FPRoundingMode), 1..)
            | (Some(kind @ Decoration::SaturatedConversion), _) => {
                return Err(other_floats(instruction, &format!("{kind:?}")));
            }
            (Some(kind), value) => _ = self.decorations.insert((target, member, kind), value),
            (None, _) => {}
        }
        Ok(())
    }

    pub fn name(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    pub fn decoration(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, None, kind)).copied()
    }

    pub fn member_decoration(&self, (id, member): (Id, u32), kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, Some(member), kind)).copied()
    }
}

fn other_floats(instruction: &Instruction, mode: &str) -> crate::base::diagnostic::Diagnostic {
    instruction.error(format!("asks for `{mode}`, which is not supported"))
}

/// A name that MLIR takes without quotes. glslang adds a function's signature, as in `twice(i1;`.
fn identifier(name: &str) -> String {
    let characters = name.chars().take_while(|&c| c != '(').take(NAME_LENGTH);
    let word =
        String::from_iter(characters.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }));
    if word.starts_with(|c: char| c.is_ascii_digit()) { format!("_{word}") } else { word }
}

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Scope(FxHashSet<String>);

impl Scope {
    /// `wanted`, or if that is taken a name with the id behind it.
    pub fn claim(&mut self, wanted: &str, id: Id) -> String {
        let mut name = wanted.to_owned();
        while !self.0.insert(name.clone()) {
            name += &format!("_{id}");
        }
        name
    }
}
