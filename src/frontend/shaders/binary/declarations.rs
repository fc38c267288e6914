//! All that a binary defines outside the bodies of its functions.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::annotations::{Annotations, Scope};
use super::constants::Constants;
use super::types::{Kind, Types};
use super::words::{Id, Instruction};
use crate::frontend::shaders::Result;

#[derive(Default)]
pub struct Declarations<'b> {
    pub annotations: Annotations,
    pub types: Types,
    pub constants: Constants,
    pub globals: FxHashMap<Id, Global>,
    pub functions: FxHashMap<Id, Function<'b>>,
    /// The ids of the globals and the functions, as the binary orders them.
    pub order: Vec<Id>,
    symbols: Scope,
}

pub struct Global {
    pub name: String,
    pub ty: Id,
    /// The op that declares it.
    pub text: String,
}

pub struct Function<'b> {
    pub name: String,
    /// From `OpFunction` on, without `OpFunctionEnd`.
    pub instructions: &'b [Instruction<'b>],
}

impl<'b> Declarations<'b> {
    pub fn read(mut rest: &'b [Instruction<'b>]) -> Result<Self> {
        let mut all = Self::default();
        while let Some(first) = rest.first() {
            let mut length = 1;
            match first.op {
                Op::Function => {
                    let end = rest.iter().position(|instruction| instruction.op == Op::FunctionEnd);
                    length += end.ok_or_else(|| first.malformed("has no end"))?;
                    all.add_function(&rest[..length - 1])?;
                }
                Op::Variable => all.add_global(first)?,
                // An extended instruction outside the functions is debug information.
                Op::Nop | Op::Line | Op::NoLine | Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {}
                _ if all.annotations.note(first)? || all.constants.define(first, &all.types)? => {}
                op if format!("{op:?}").starts_with("Type") => {
                    all.types
                        .define(first, &all.annotations, |id| all.constants.number(first, id))?
                }
                _ => return Err(first.error("is not supported outside a function")),
            }
            rest = &rest[length..];
        }
        Ok(all)
    }

    fn add_function(&mut self, instructions: &'b [Instruction<'b>]) -> Result<()> {
        let ([_, id], _) = instructions[0].split()?;
        let name = self.annotations.name(id).unwrap_or("function").to_owned();
        let name = self.add_symbol(&instructions[0], id, &name)?;
        self.functions.insert(id, Function { name, instructions });
        Ok(())
    }

    fn add_symbol(&mut self, instruction: &Instruction, id: Id, wanted: &str) -> Result<String> {
        if self.globals.contains_key(&id) || self.functions.contains_key(&id) {
            return Err(instruction.malformed(format!("defines %{id} a second time")));
        }
        self.order.push(id);
        Ok(self.symbols.claim(wanted, id))
    }

    fn add_global(&mut self, instruction: &Instruction) -> Result<()> {
        let ([ty, id, _], initializer) = instruction.split()?;
        let decoration = |kind| self.annotations.decoration(id, kind);
        let Kind::Pointer { pointee, class } = self.types.get(instruction, ty)?.kind else {
            return Err(instruction.malformed("needs a type that is a pointer"));
        };
        let set = decoration(Decoration::DescriptorSet).unwrap_or(0);
        let binding = decoration(Decoration::Binding);
        let built_in = decoration(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let mut notes = String::new();
        if let Some(built_in) = built_in {
            notes += &format!(" built_in(\"{built_in:?}\")");
        } else if let Some(binding) = binding {
            notes += &format!(" bind({set}, {binding})");
        }
        if let Some(&value) = initializer.first() {
            let value = self.constants.get(value);
            let value =
                value.ok_or_else(|| instruction.error("needs a constant as its initializer"))?;
            notes += &format!(" {{initializer = {}}}", value.text);
        }
        // A block without an instance name has that of its type, unless all names were stripped.
        let name = match (self.annotations.name(id).or(self.annotations.name(pointee)), binding) {
            (Some(name), _) => name.to_owned(),
            (None, Some(binding)) if set == 0 => format!("binding{binding}"),
            (None, Some(binding)) => format!("set{set}_binding{binding}"),
            (None, None) if class == StorageClass::PushConstant => "push_constants".into(),
            (None, None) => built_in.map_or("global".into(), |built_in| format!("{built_in:?}")),
        };
        let name = self.add_symbol(instruction, id, &name)?;
        let text = &self.types.get(instruction, ty)?.text;
        let text = format!("  spirv.GlobalVariable @{name}{notes} : {text}\n");
        self.globals.insert(id, Global { name, ty, text });
        Ok(())
    }
}
