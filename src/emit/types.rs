//! The packed structs that stand for tuples and `!hw.struct` types.

use std::fmt::{self, Display};
use std::sync::Arc;

use askama::Template;
use rustc_hash::FxHashMap;

use crate::base::push_decimal;
use crate::base::types::{Fields, Type};
use crate::interface::names::{Scope, spell};

/// A type as a declaration spells it.
#[derive(Clone, Debug)]
pub enum Declared {
    Bits(u32),
    Struct(Arc<str>),
}

impl Declared {
    pub fn write(&self, text: &mut String) {
        match self {
            Self::Bits(1) => text.push_str("logic"),
            Self::Bits(width) => {
                text.push_str("logic [");
                push_decimal(text, (width - 1).into());
                text.push_str(":0]");
            }
            Self::Struct(name) => text.push_str(name),
        }
    }
}

impl Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    ty: Declared,
}

#[derive(Debug)]
struct Typedef {
    name: Arc<str>,
    /// One for each field; absent for a field with no bits.
    members: Vec<Option<Member>>,
}

/// Each struct comes after those inside it.
#[derive(Debug, Default, Template)]
#[template(path = "types.sv")]
pub struct Types {
    typedefs: Vec<Typedef>,
    positions: FxHashMap<Arc<Fields>, usize>,
}

fn fields_with_bits(ty: &Type) -> Option<&Arc<Fields>> {
    match ty {
        Type::Tuple(fields) | Type::Struct(fields) => (ty.width() > 0).then_some(fields),
        Type::None | Type::Int(_) | Type::Index | Type::Float(_) => None,
    }
}

impl Types {
    /// Gives `ty` a typedef if it needs one, named after `user` unless it has one already.
    pub fn define(&mut self, ty: &Type, user: &str, name: &mut impl FnMut(&str) -> String) {
        let Some(fields) = fields_with_bits(ty) else { return };
        if self.positions.contains_key(fields) {
            return;
        }
        let (own_name, mut scope) = (name(user), Scope::default());
        for field in ty.fields() {
            self.define(&field.ty, &format!("{user}_{}", field.name), name);
        }
        // A member that is spelled like a type does not parse.
        let spellings = ty.fields().iter().map(|field| spell(&field.name));
        spellings.filter(|s| s.contains("__") && s.ends_with("_t")).for_each(|s| scope.reserve(&s));
        let members = ty.fields().iter().map(|field| {
            let member = || Member { name: scope.fresh(&field.name), ty: self.declared(&field.ty) };
            (field.ty.width() > 0).then(member)
        });
        let typedef = Typedef { members: members.collect(), name: own_name.into() };
        self.positions.insert(fields.clone(), self.typedefs.len());
        self.typedefs.push(typedef);
    }

    pub fn is_empty(&self) -> bool {
        self.typedefs.is_empty()
    }

    fn typedef(&self, ty: &Type) -> Option<&Typedef> {
        fields_with_bits(ty).map(|fields| &self.typedefs[self.positions[fields]])
    }

    pub fn name(&self, ty: &Type) -> Option<&str> {
        self.typedef(ty).map(|typedef| &*typedef.name)
    }

    /// The type of a channel's data, unless it has no bits.
    pub fn payload(&self, ty: &Type) -> Option<Declared> {
        (ty.width() > 0).then(|| self.declared(ty))
    }

    fn declared(&self, ty: &Type) -> Declared {
        self.typedef(ty).map_or(Declared::Bits(ty.width()), |t| Declared::Struct(t.name.clone()))
    }

    /// One for each field, absent where it has no bits; none at all if `ty` has no typedef.
    pub fn members(&self, ty: &Type) -> &[Option<Member>] {
        self.typedef(ty).map_or(&[], |typedef| &typedef.members)
    }
}
