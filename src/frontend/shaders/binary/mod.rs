//! A SPIR-V binary to the text of MLIR's SPIR-V dialect, which is then read like any other. So there
//! is one verifier, and each message has a line to show.

mod annotations;
mod body;
mod constants;
mod declarations;
mod function;
mod operations;
mod types;
mod words;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::ExecutionModel;

pub use self::words::has_magic_number;

use self::declarations::Declarations;
use self::words::Id;
use super::Result;
use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::error::Error;
use crate::base::limits::FILE_BYTES;

impl Source {
    /// A SPIR-V binary with a compute shader. Its [`text`](Self::text) is the shader in MLIR.
    pub fn from_spirv(name: impl Into<String>, bytes: &[u8]) -> std::result::Result<Self, Error> {
        let name = name.into();
        match translate(bytes) {
            Ok(text) => Ok(Self::new(name, text)),
            Err(mut error) => {
                error.message = format!("cannot read {name}: {}", error.message);
                Err(Error::refused(&Self::new(name, ""), &[error]))
            }
        }
    }
}

fn translate(bytes: &[u8]) -> Result<String> {
    let words = words::words(bytes)?;
    let instructions = words::instructions(&words)?;
    let declarations = Declarations::read(&instructions)?;
    let entry_points = entry_points(&declarations)?;
    // A library has no entry point, and any of its functions may be meant.
    let mut pending = match entry_points.is_empty() {
        true => declarations.functions.keys().copied().collect(),
        false => entry_points.clone(),
    };
    pending.sort_unstable();
    let (mut reached, mut room) = (FxHashMap::<Id, String>::default(), FILE_BYTES);
    while let Some(id) = pending.pop() {
        if reached.contains_key(&id) {
            continue;
        }
        let text = match declarations.functions.get(&id) {
            Some(function) => {
                let (text, named) = function::write(&declarations, function, room)?;
                pending.extend(named);
                text
            }
            None => declarations.globals[&id].text.clone(),
        };
        room = room.saturating_sub(text.len());
        reached.insert(id, text);
    }
    let mut text = format!("{}{}", declarations.types.aliases, declarations.constants.aliases);
    text += "spirv.module Logical GLSL450 {\n";
    text.extend(declarations.order.iter().filter_map(|id| reached.remove(id)));
    for id in entry_points {
        text +=
            &format!("  spirv.EntryPoint \"GLCompute\" @{}\n", declarations.functions[&id].name);
    }
    Ok(text + "}\n")
}

/// Those of compute shaders. Other stages may share the module.
fn entry_points(declarations: &Declarations) -> Result<Vec<Id>> {
    let (all, mut seen) = (&declarations.annotations.entry_points, FxHashSet::default());
    let computes = |model| matches!(model, ExecutionModel::GLCompute | ExecutionModel::Kernel);
    let found = all.iter().filter(|&&(model, id)| computes(model) && seen.insert(id));
    let found = Vec::from_iter(found.map(|&(_, id)| id));
    let refuse = |message: String| Err(Diagnostic::error(None, message));
    match (found.iter().find(|id| !declarations.functions.contains_key(id)), all.first()) {
        (Some(id), _) => refuse(format!("the entry point %{id} is no function")),
        (None, Some((model, _))) if found.is_empty() => {
            refuse(format!("it is a `{model:?}` shader; only compute shaders are supported"))
        }
        _ => Ok(found),
    }
}
