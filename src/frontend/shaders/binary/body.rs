//! The text of one function while it is written, and the values that its ops may use.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::annotations::Scope;
use super::declarations::Declarations;
use super::types::{Kind, Type};
use super::words::{Id, Instruction};
use crate::base::listed;
use crate::frontend::shaders::Result;

#[derive(Clone)]
pub struct Value<'d> {
    /// With `%`.
    pub name: String,
    pub ty: &'d Type,
}

pub struct Body<'d> {
    pub declarations: &'d Declarations<'d>,
    /// The constants and the addresses of globals, which go ahead of the first block's ops.
    pub prelude: String,
    pub text: String,
    /// Such as `blur.comp:12`, where the binary has lines.
    pub place: Option<String>,
    /// The globals and the functions that it names.
    pub symbols: Vec<Id>,
    values: FxHashMap<Id, Value<'d>>,
    names: Scope,
    temporaries: usize,
}

impl<'d> Body<'d> {
    pub fn new(declarations: &'d Declarations<'d>) -> Self {
        let (prelude, text, place, symbols, values, names, temporaries) = Default::default();
        Self { declarations, prelude, text, place, symbols, values, names, temporaries }
    }

    pub fn ty(&self, user: &Instruction, id: Id) -> Result<&'d Type> {
        self.declarations.types.get(user, id)
    }

    /// Gives `id` a name, for the op that will define it.
    pub fn define(&mut self, id: Id, ty: &'d Type) -> Value<'d> {
        let name = match self.declarations.annotations.name(id) {
            Some(name) => format!("%{}", self.names.claim(name, id)),
            None => format!("%{id}"),
        };
        self.alias(id, Value { name: name.clone(), ty });
        Value { name, ty }
    }

    pub fn alias(&mut self, id: Id, value: Value<'d>) {
        self.values.insert(id, value);
    }

    pub fn value(&mut self, user: &Instruction, id: Id) -> Result<Value<'d>> {
        if let Some(value) = self.values.get(&id) {
            return Ok(value.clone());
        }
        let (constant, global) =
            (self.declarations.constants.get(id), self.declarations.globals.get(&id));
        let (ty, op) = match (constant, global) {
            (Some(constant), _) => {
                (constant.ty, format!("\"spirv.Constant\"() {{value = {}}} : () ->", constant.text))
            }
            (_, Some(global)) => {
                self.symbols.push(id);
                (global.ty, format!("spirv.mlir.addressof @{} :", global.name))
            }
            _ => return Err(user.malformed(format!("uses %{id}, which is no value here"))),
        };
        let value = self.define(id, self.ty(user, ty)?);
        self.prelude += &format!("    {} = {op} {}\n", value.name, value.ty.text);
        Ok(value)
    }

    pub fn values(&mut self, user: &Instruction, ids: &[Id]) -> Result<Vec<Value<'d>>> {
        ids.iter().map(|&id| self.value(user, id)).collect()
    }

    /// What a pointer points to.
    pub fn pointee(&self, user: &Instruction, pointer: &Value) -> Result<&'d Type> {
        match pointer.ty.kind {
            Kind::Pointer { pointee, .. } => self.ty(user, pointee),
            _ => Err(user.malformed("needs a pointer")),
        }
    }

    pub fn line(&mut self, text: impl Display) {
        let place = self.place.as_ref().map(|place| format!("  // {place}")).unwrap_or_default();
        self.text += &format!("    {text}{place}\n");
    }

    /// Writes an op in generic form. `attributes` is empty, or such as `indices = [0]`.
    pub fn write(
        &mut self,
        result: Option<&Value>,
        name: &str,
        operands: &[Value],
        attributes: &str,
    ) {
        let assigned = result.map(|result| format!("{} = ", result.name)).unwrap_or_default();
        let attributes =
            if attributes.is_empty() { "".into() } else { format!(" {{{attributes}}}") };
        let (names, types) = names_and_types(operands);
        let ty = result.map_or("()", |result| &result.ty.text);
        self.line(format!("{assigned}\"spirv.{name}\"({names}){attributes} : ({types}) -> {ty}"));
    }

    /// Writes one of the ops that an instruction expands to.
    pub fn step(
        &mut self,
        name: &str,
        operands: &[Value],
        attributes: &str,
        ty: &'d Type,
    ) -> Value<'d> {
        self.temporaries += 1;
        let result = Value { name: format!("%step.{}", self.temporaries), ty };
        self.write(Some(&result), name, operands, attributes);
        result
    }
}

pub fn names_and_types(values: &[Value]) -> (String, String) {
    (
        listed(values.iter().map(|value| &value.name)),
        listed(values.iter().map(|value| &value.ty.text)),
    )
}
