//! The things that a pointer can point to.

use super::contents::{Contents, Extent};
use super::{Analysis, Congruence, ObjectId, Targets};
use crate::base::Name;
use crate::base::diagnostic::Span;
use crate::frontend::llvm::Result;
use crate::syntax::llvm::{Kind, Operand, Symbol, Type, Value};

pub struct Object {
    pub name: Name,
    pub span: Span,
    pub origin: Origin,
    pub(super) contents: Contents,
}

pub enum Origin {
    /// With its type and its value at the start.
    Global(Operand),
    /// A global that another file defines.
    Undefined,
    /// An `alloca`. It is one object however often it runs, since nothing recurses.
    Local(Type),
    /// What a parameter of the top points to.
    Argument,
    /// A position in `Module::functions`.
    Function(usize),
}

impl Object {
    /// Known for what lies inside the design.
    pub fn ty(&self) -> Option<&Type> {
        match &self.origin {
            Origin::Global(Operand { ty, .. }) | Origin::Local(ty) => Some(ty),
            Origin::Undefined | Origin::Argument | Origin::Function(_) => None,
        }
    }
}

impl Analysis<'_> {
    pub fn add_object(&mut self, name: Name, span: Span, origin: Origin) -> ObjectId {
        self.objects.push(Object { name, span, origin, contents: Contents::default() });
        self.readers.push(Default::default());
        ObjectId::new(self.objects.len() - 1)
    }

    /// For an object that is filled from outside.
    pub fn add_numbers(&mut self, object: ObjectId) {
        self.write(object, Extent::EVERYWHERE, &Targets::numeric());
    }

    /// `span` is that of a use, and stands in for a place that the symbol lacks.
    pub(super) fn object_of(&mut self, symbol: Symbol, span: Span) -> Result<ObjectId> {
        if let Some(&known) = self.symbols.get(&symbol) {
            return Ok(known);
        }
        let (module, places) = (self.preparer.module, self.preparer.places);
        let (name, place, origin) = match symbol {
            Symbol::Function(at) => {
                let function = &module.functions[at];
                (places.function_name(function), function.place, Origin::Function(at))
            }
            Symbol::Global(at) => {
                let global = &module.globals[at];
                let value = module.initializer(global).map_err(|error| places.in_source(error))?;
                let origin =
                    if global.is_defined { Origin::Global(value) } else { Origin::Undefined };
                (places.global_name(global), global.place, origin)
            }
        };
        let object = self.add_object(name, places.span(place).unwrap_or(span), origin);
        self.symbols.insert(symbol, object);
        self.uninitialized.push(object);
        Ok(object)
    }

    /// Writes a global's initial value to its contents.
    pub(super) fn initialize(&mut self, object: ObjectId) -> Result<()> {
        let Object { origin: Origin::Global(value), span, .. } = &self.objects[object.index()]
        else {
            return Ok(());
        };
        let (value, span) = (value.clone(), *span);
        let mut pending = vec![(&value, Congruence::ZERO)];
        while let Some((part, at)) = pending.pop() {
            let Value::Aggregate(parts) = &part.value else {
                let targets = self.constant(part, span)?;
                self.write(object, Extent::new(at, part.ty.stored_bytes()), &targets);
                continue;
            };
            for (index, inner) in parts.iter().enumerate() {
                let offset = match &part.ty.kind {
                    Kind::Struct(members) => Congruence::new(0, members[index].0 as i64),
                    _ => Congruence::new(inner.ty.bytes, 0),
                };
                pending.push((inner, at.plus(offset)));
            }
        }
        Ok(())
    }
}
