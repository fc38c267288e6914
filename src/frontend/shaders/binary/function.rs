//! A function's blocks and branches. Phis become the arguments of blocks. Merge instructions are
//! dropped, since a kernel's loops are found from its branches.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::body::{Body, Value, names_and_types};
use super::declarations::{Declarations, Function};
use super::operations;
use super::types::Kind;
use super::words::{Id, Instruction, number};
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::FILE_BYTES;
use crate::base::listed;
use crate::frontend::shaders::Result;

struct Writer<'d> {
    body: Body<'d>,
    /// The phis of each block.
    arguments: FxHashMap<Id, Vec<Value<'d>>>,
    /// What they take on the edge from one block to another.
    passed: FxHashMap<(Id, Id), Vec<Id>>,
    block: Option<Id>,
    /// The bytes of text that this function may still take.
    room: usize,
}

/// The text, and the ids of the globals and functions that it names.
pub fn write<'d>(
    declarations: &'d Declarations<'d>,
    function: &Function,
    room: usize,
) -> Result<(String, Vec<Id>)> {
    let (arguments, passed, block) = Default::default();
    let mut writer = Writer { body: Body::new(declarations), arguments, passed, block, room };
    let signature = writer.declare(function.instructions)?;
    for instruction in &function.instructions[1..] {
        writer.instruction(instruction).map_err(|mut error| {
            let place = writer.body.place.clone().unwrap_or_else(|| format!("`{}`", function.name));
            error.message = format!("in {place}, {}", error.message);
            error
        })?;
    }
    let Body { prelude, text, symbols, .. } = writer.body;
    let blocks = if text.is_empty() { text } else { format!(" {{\n{prelude}{text}  }}") };
    Ok((format!("  spirv.func @{}{signature} \"None\"{blocks}\n", function.name), symbols))
}

impl<'d> Writer<'d> {
    /// Names the parameters and the phis, and gives the signature.
    fn declare(&mut self, instructions: &[Instruction]) -> Result<String> {
        let (mut parameters, mut block) = (Vec::new(), 0);
        for instruction in instructions {
            match instruction.op {
                Op::Label => ([block], _) = instruction.split()?,
                Op::FunctionParameter | Op::Phi => {
                    let ([ty, id], incoming) = instruction.split()?;
                    let value = self.body.define(id, self.body.ty(instruction, ty)?);
                    for &[value, from] in incoming.as_chunks().0 {
                        self.passed.entry((from, block)).or_default().push(value);
                    }
                    match instruction.op {
                        Op::Phi => self.arguments.entry(block).or_default().push(value),
                        _ => parameters.push(value),
                    }
                }
                _ => {}
            }
        }
        let ([result], _) = instructions[0].split()?;
        Ok(format!(
            "({}) -> {}",
            declared(&parameters),
            self.body.ty(&instructions[0], result)?.text
        ))
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        self.check_room(0)?;
        let line = match instruction.op {
            Op::FunctionParameter | Op::Phi | Op::SelectionMerge | Op::LoopMerge => return Ok(()),
            Op::Line | Op::NoLine => {
                let place = instruction.split().ok().and_then(|([file, line], _)| {
                    let file = self.body.declarations.annotations.strings.get(&file)?;
                    Some(format!("{}:{line}", excerpt(file)))
                });
                self.body.place = place;
                return Ok(());
            }
            Op::Label => {
                let ([label], _) = instruction.split()?;
                match (self.block.replace(label), self.arguments.remove(&label)) {
                    (None, _) => {}
                    (_, None) => self.body.text += &format!("  ^bb{label}:\n"),
                    (_, Some(all)) => {
                        self.body.text += &format!("  ^bb{label}({}):\n", declared(&all))
                    }
                }
                return Ok(());
            }
            Op::Return => "spirv.Return".into(),
            Op::Unreachable => "spirv.Unreachable".into(),
            Op::ReturnValue => {
                let value = self.body.value(instruction, instruction.split::<1>()?.0[0])?;
                format!("spirv.ReturnValue {} : {}", value.name, value.ty.text)
            }
            Op::Branch => {
                let ([target], _) = instruction.split()?;
                format!("spirv.Branch {}", self.edge(instruction, target)?)
            }
            Op::BranchConditional => {
                let ([condition, taken, otherwise], _) = instruction.split()?;
                let condition = self.body.value(instruction, condition)?.name;
                let edges = [self.edge(instruction, taken)?, self.edge(instruction, otherwise)?];
                format!("spirv.BranchConditional {condition}, {}", listed(edges))
            }
            Op::Switch => self.switch(instruction)?,
            _ => return operations::write(&mut self.body, instruction),
        };
        self.body.line(line);
        Ok(())
    }

    /// `pending` bytes are yet to be added.
    fn check_room(&self, pending: usize) -> Result<()> {
        if self.body.prelude.len() + self.body.text.len() + pending > self.room {
            let message = format!("the shader's MLIR grows past {} MiB", FILE_BYTES >> 20);
            return Err(Diagnostic::error(None, message));
        }
        Ok(())
    }

    fn switch(&mut self, instruction: &Instruction) -> Result<String> {
        let ([selector, default], cases) = instruction.split()?;
        let selector = self.body.value(instruction, selector)?;
        let Kind::Integer(width) = selector.ty.kind else {
            return Err(instruction.malformed("needs an integer"));
        };
        let mut text = format!("default: {}", self.edge(instruction, default)?);
        let words = width.div_ceil(32) as usize;
        for case in cases.chunks_exact(words + 1) {
            let literal = Bits::new(width, number(&case[..words])).to_signed();
            text += &format!(", {literal}: {}", self.edge(instruction, case[words])?);
            self.check_room(text.len())?;
        }
        Ok(format!("spirv.Switch {} : {}, [{text}]", selector.name, selector.ty.text))
    }

    fn edge(&mut self, branch: &Instruction, target: Id) -> Result<String> {
        let Some(passed) = self.block.and_then(|block| self.passed.get(&(block, target))) else {
            return Ok(format!("^bb{target}"));
        };
        let (names, types) = names_and_types(&self.body.values(branch, passed)?);
        Ok(format!("^bb{target}({names} : {types})"))
    }
}

fn declared(values: &[Value]) -> String {
    listed(values.iter().map(|value| format!("{}: {}", value.name, value.ty.text)))
}
