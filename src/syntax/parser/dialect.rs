//! How a dialect hooks its custom forms into the parser.

use super::{Parser, Result};
use crate::syntax::{Attribute, Operation, Type};

/// Reads what follows the op's name. The last argument is that name without the dialect.
type OperationForm = fn(&mut Parser<'_>, &mut Operation, &str) -> Result<()>;

/// Reads what follows a name such as `spirv.ptr`, or takes nothing and leaves it opaque.
type NamedForm<T> = fn(&mut Parser<'_>, &str) -> Result<Option<T>>;

pub struct Dialect {
    pub name: &'static str,
    pub operation: OperationForm,
    pub ty: NamedForm<Type>,
    pub attribute: NamedForm<Attribute>,
    /// Sees each of its ops once it has been read, in either form.
    pub finish: fn(&mut Parser<'_>, &mut Operation),
}

impl Dialect {
    pub const fn new(name: &'static str, operation: OperationForm) -> Self {
        Self { name, operation, ty: |_, _| Ok(None), attribute: |_, _| Ok(None), finish: |_, _| {} }
    }
}

impl Parser<'_> {
    /// The dialect of a name such as `arith.addi`.
    pub(super) fn dialect_of(&self, name: &str) -> Option<&'static Dialect> {
        let prefix = name.split('.').next()?;
        self.dialects.iter().find(|dialect| dialect.name == prefix)
    }
}
