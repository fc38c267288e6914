//! The things that a pointer can point to.

use super::contents::{Contents, Extent};
use super::{Analysis, Congruence, ObjectId, Targets};
use crate::base::Name;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::frontend::llvm::Result;
use crate::syntax::llvm::{Cast, Kind, Op, Operand, Symbol, Type, Value};

/// In a table up to this long, such as a class's virtual functions, each function keeps its place.
const SHORT_TABLE: usize = 32;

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

/// LLVM turns a constant table of pointers into one of 32-bit distances from the table, which only
/// `llvm.load.relative` reads. This gives the pointers back, and `strings.ll` reads those.
fn absolute_table(value: &Operand, table: Symbol) -> Option<Operand> {
    fn resized(operand: &Operand) -> Option<&Operand> {
        let Value::Expression(op) = &operand.value else { return None };
        if let Op::Cast(Cast::Resize, only) = &**op { Some(only) } else { None }
    }
    let pointer = |distance: &Operand| {
        let Value::Expression(op) = &resized(distance)?.value else { return None };
        let Op::Integer(Operator::Sub, [to, from]) = &**op else { return None };
        let is_relative = matches!(resized(from)?.value, Value::Symbol(own) if own == table);
        resized(to).filter(|to| is_relative && to.ty.is_pointer()).cloned()
    };
    let Value::Aggregate(distances) = &value.value else { return None };
    let pointers = distances.iter().map(pointer).collect::<Option<Vec<_>>>()?;
    let ty = Type::array(Type::POINTER, pointers.len() as u64);
    (!pointers.is_empty()).then_some(Operand { ty, value: Value::Aggregate(pointers) })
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
                let value = absolute_table(&value, symbol).unwrap_or(value);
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
                let is_function = matches!(inner.value, Value::Symbol(Symbol::Function(_)));
                let offset = match &part.ty.kind {
                    Kind::Struct(members) => Congruence::new(0, members[index].0 as i64),
                    _ if is_function && parts.len() <= SHORT_TABLE => {
                        Congruence::new(0, index as i64 * inner.ty.bytes as i64)
                    }
                    _ => Congruence::new(inner.ty.bytes, 0),
                };
                pending.push((inner, at.plus(offset)));
            }
        }
        Ok(())
    }
}
