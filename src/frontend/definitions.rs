//! The functions as the source defines them. A circuit keeps no trace of those that were inlined.

use super::{collect_top_level, llvm, reach};
use crate::base::Name;
use crate::base::diagnostic::{Source, Span};
use crate::syntax::{self, Operation};

pub struct Definition {
    pub name: Name,
    pub span: Span,
    /// What a `func.func` calls its arguments. Its ports are numbered instead.
    pub arguments: Vec<Option<Name>>,
}

/// In source order. The source is read again, since only reports need this.
pub fn definitions(source: &Source) -> Vec<Definition> {
    let mut all = match source.is_llvm() {
        true => {
            let plain = |(name, span)| Definition { name, span, arguments: Vec::new() };
            llvm::definitions(source).into_iter().map(plain).collect()
        }
        false => in_mlir(source),
    };
    all.sort_by(|a, b| (a.span, &a.name).cmp(&(b.span, &b.name)));
    // The instances of a template stand in one place.
    all.dedup_by_key(|definition| definition.span);
    all
}

fn in_mlir(source: &Source) -> Vec<Definition> {
    let Ok(tree) = syntax::parse(source) else { return Vec::new() };
    let mut top_level = Vec::new();
    collect_top_level(&tree.operations, &mut top_level);
    let definition = |op: &Operation| {
        let name = reach::symbol(op)?.clone();
        let entry = op.regions.first()?.blocks.first()?;
        let arguments = entry.arguments.iter().filter(|_| op.dialect() == "func");
        let arguments = arguments.map(|&argument| tree[argument].name.clone()).collect();
        Some(Definition { name, span: op.span, arguments })
    };
    top_level.into_iter().filter_map(definition).collect()
}
