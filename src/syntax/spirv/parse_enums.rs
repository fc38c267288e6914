//! The cases of SPIR-V's enums, as the custom forms write them.

use crate::base::Name;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation};

/// Sets the attribute `name` to `#spirv.kind<case>`, from a case that is bare or quoted.
pub(super) fn enum_attribute(
    parser: &mut Parser<'_>,
    op: &mut Operation,
    name: &'static str,
    kind: &str,
) -> Result<()> {
    let mut cases = vec![word(parser)?];
    while parser.eat("|") {
        cases.push(word(parser)?);
    }
    op.attributes
        .set(name, Attribute::Opaque(format!("#spirv.{kind}<{}>", cases.join("|")).into()));
    Ok(())
}

/// A case, bare or quoted. The printer writes it without escapes, so it may hold no other signs.
pub(super) fn word(parser: &mut Parser<'_>) -> Result<Name> {
    let error = parser.expected("a name of letters and digits");
    let name = parser.name()?;
    name.chars()
        .all(|c| c.is_ascii_alphanumeric() || "_| ".contains(c))
        .then_some(name)
        .ok_or(error)
}
