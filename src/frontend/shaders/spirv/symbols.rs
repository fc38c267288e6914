//! The ops of a module by their symbol names.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Name;
use crate::base::diagnostic::excerpt;
use crate::frontend::shaders::Result;
use crate::syntax::spirv::{Form, enum_case};
use crate::syntax::{Attribute, Operation, Type};

pub struct Symbols<'t>(FxHashMap<&'t str, &'t Operation>);

pub fn symbol_name(op: &Operation) -> Result<&Name> {
    op.required("sym_name", Attribute::as_str)
}

/// The type of a global variable, which is a pointer.
pub fn global_type(global: &Operation) -> Result<(&Type, &Name)> {
    global.required("type", |ty| ty.as_type()?.as_pointer())
}

impl<'t> Symbols<'t> {
    pub fn new(operations: &[&'t Operation]) -> Result<Self> {
        use Form::*;
        let mut symbols = FxHashMap::default();
        for &op in operations {
            match Form::of(op)? {
                Function | GlobalVariable | SpecConstant | SpecConstantComposite => {}
                EntryPoint | ExecutionMode | ModuleEnd => continue,
                Module => return Err(op.error("cannot stand inside another")),
                _ => return Err(op.error("must stand inside a function")),
            }
            let name = symbol_name(op)?;
            if let Some(first) = symbols.insert(&**name, op) {
                let error = op.error(format!("defines `@{}` a second time", excerpt(name)));
                return Err(error.with_label(first.span, "first defined here"));
            }
        }
        Ok(Self(symbols))
    }

    pub fn get(&self, name: &str) -> Option<&'t Operation> {
        self.0.get(name).copied()
    }

    /// The op of this form that an attribute of `op` names.
    pub fn named_by(&self, op: &Operation, attribute: &str, form: Form) -> Result<&'t Operation> {
        let name = op.required(attribute, Attribute::as_symbol)?;
        self.get(name).filter(|named| Form::of(named) == Ok(form)).ok_or_else(|| {
            let kind = if form == Form::Function { "function" } else { "global variable" };
            op.error(format!(
                "names `@{}`, which is no SPIR-V {kind} of this module",
                excerpt(name)
            ))
        })
    }

    /// The entry points' names.
    pub fn entry_points(&self, operations: &[&'t Operation]) -> Result<FxHashSet<&'t str>> {
        let entries = operations.iter().filter(|op| Form::of(op) == Ok(Form::EntryPoint));
        let name = |op: &&Operation| match op.required("execution_model", enum_case)? {
            "GLCompute" | "Kernel" => {
                Ok(&**symbol_name(self.named_by(op, "fn", Form::Function)?)?)
            }
            other => Err(op.error(format!(
                "is a `{}` shader; only compute shaders are supported",
                excerpt(other)
            ))),
        };
        entries.map(name).collect()
    }
}
