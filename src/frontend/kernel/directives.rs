//! The attributes of loops and allocations that are directives.

use super::Result;
use super::reader::Reader;
use crate::base::directive::{Directive, Limited, Partition, Scheme};
use crate::kernel::ir::MemoryRef;
use crate::syntax::{Attribute, Operation, Type};

impl Reader<'_, '_, '_> {
    /// States those of a loop, in whose first block the builder stands. One that is malformed is
    /// unmet, and no error.
    pub fn loop_directives(&mut self, op: &Operation) {
        for (name, value) in op.attributes.iter() {
            let allocation =
                |operator| Some(Directive::Allocation { operator, limit: count(value)? });
            let directive = match name {
                "unroll" => unroll_factor(value).map(|factor| Directive::Unroll { factor }),
                "pipeline_ii" => count(value).map(|interval| Directive::Pipeline { interval }),
                "shakedown.jam" => count(value).map(|factor| Directive::Jam { factor }),
                "shakedown.tripcount" => {
                    count(value).map(|trips| Directive::Tripcount { trips: trips.into() })
                }
                "shakedown.interchange" => Some(Directive::Interchange),
                "shakedown.multipliers" => allocation(Limited::Multipliers),
                "shakedown.dividers" => allocation(Limited::Dividers),
                _ => continue,
            };
            let malformed = || Directive::Settled {
                text: name.into(),
                failure: Some("it takes a positive integer".into()),
            };
            self.builder.directive(directive.unwrap_or_else(malformed), None);
        }
    }

    /// `shakedown.partition = {type = "cyclic", factor = 4, dim = 1}` on an allocation.
    pub fn memory_directives(&mut self, op: &Operation, memory: MemoryRef) -> Result<()> {
        let partition = |attribute: &Attribute| {
            let Attribute::Dictionary(fields) = attribute else { return None };
            let factor = || count(fields.get("factor")?);
            let scheme = match &**fields.get("type")?.as_str()? {
                "cyclic" => Scheme::Cyclic(factor()?),
                "block" => Scheme::Block(factor()?),
                "complete" => Scheme::Complete,
                _ => return None,
            };
            let dimension = fields.get("dim").map_or(Some(1), Attribute::as_usize)?;
            Some(Partition { scheme, dimension: dimension.try_into().ok()? })
        };
        if let Some(partition) = op.optional("shakedown.partition", partition)? {
            self.builder.directive(Directive::Partition(partition), Some(memory));
        }
        Ok(())
    }
}

fn count(value: &Attribute) -> Option<u32> {
    u32::try_from(value.as_integer()?).ok().filter(|&count| count > 0)
}

/// No value, `true` and 0 ask for all iterations, and `false` for none.
fn unroll_factor(value: &Attribute) -> Option<Option<u32>> {
    match value {
        Attribute::Unit => Some(None),
        Attribute::Integer(_, Some(ty)) if *ty == Type::BOOL => {
            Some((value.as_i64() == Some(0)).then_some(1))
        }
        _ if value.as_i64() == Some(0) => Some(None),
        _ => count(value).map(Some),
    }
}
