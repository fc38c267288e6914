//! The syntax tree to graphs and kernels.

mod arith;
mod bit_ops;
mod contents;
mod control_flow;
mod definitions;
mod float_ops;
mod handshake;
mod kernel;
mod llvm;
mod program;
mod reach;
mod shaders;
mod types;

use std::collections::BTreeMap;

pub use definitions::{Definition, definitions};
pub use llvm::layout::Layout;
pub use llvm::signature::{CType, Kind as CKind, Signature, of_top as signature};
pub use program::Program;
pub use reach::USUAL_TOPS;
pub use shaders::binary::has_magic_number as is_spirv_binary;

use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::limits;
use crate::graph;
use crate::syntax::{self, Operation, Tree};

/// What the options say about how a file is read.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Whether to apply `selection-to-select`.
    pub selects: bool,
    pub top: Option<&'a str>,
    /// The open first dimensions of the top's memories, by their names.
    pub sizes: &'a BTreeMap<String, u64>,
    /// Whether the ports of a `func.func` take its arguments' names.
    pub named_ports: bool,
}

impl Default for Request<'_> {
    fn default() -> Self {
        Self { selects: false, top: None, sizes: const { &BTreeMap::new() }, named_ports: false }
    }
}

/// Reads the top-level ops of one kind of imperative input.
struct FrontEnd {
    claims: fn(&Operation) -> bool,
    /// Takes every op that it claimed, in source order, and adds their kernels to the program.
    read: fn(&Tree, &[&Operation], &mut Program, Request) -> Errors,
}

type Errors = Vec<Diagnostic>;

/// An op goes to the first row that claims it, and is read as Handshake if none does.
const FRONT_ENDS: &[FrontEnd] = &[
    FrontEnd { claims: shaders::spirv::claims, read: shaders::spirv::read },
    FrontEnd {
        claims: shaders::dxsa::claims,
        read: |_, ops, program, _| shaders::dxsa::read(ops, program),
    },
    FrontEnd { claims: kernel::claims, read: kernel::read },
];

/// Parses and verifies one file. A file of nothing but shader code also gives its tree, which alone
/// can print it in its own dialect. The errors are in source order.
pub fn read(source: &Source, request: Request) -> Result<(Program, Option<Tree>), Errors> {
    if source.is_llvm() {
        return llvm::read(source, request)
            .map(|program| (program, None))
            .map_err(|error| vec![error]);
    }
    let read = |mut tree: Tree| {
        let mut program = read_tree(&tree, request)?;
        let mut top_level = Vec::new();
        collect_top_level(&tree.operations, &mut top_level);
        let has_spirv = top_level.iter().any(|op| shaders::spirv::claims(op));
        let only_shaders =
            top_level.iter().all(|op| shaders::spirv::claims(op) || shaders::dxsa::claims(op));
        if request.selects && has_spirv && shaders::spirv::selection_to_select(&mut tree) > 0 {
            program = read_tree(&tree, request)?;
        }
        Ok((program, only_shaders.then_some(tree)))
    };
    syntax::parse(source).and_then(read).map_err(|mut errors| {
        errors.sort_by_key(|error| error.span);
        if errors.len() > limits::ERRORS_SHOWN {
            errors.truncate(limits::ERRORS_SHOWN);
            errors.push(Diagnostic::error(None, "there are more errors, which are not shown"));
        }
        errors
    })
}

/// The whole file if it can be read, since `opt` prints all of it, and else what the top reaches.
fn read_tree(tree: &Tree, request: Request) -> Result<Program, Errors> {
    let mut all = Vec::new();
    collect_top_level(&tree.operations, &mut all);
    let top = reach::top(&all, request.top);
    let request = Request { top: top.map(|name| &**name), ..request };
    let read = read_definitions(tree, all.clone(), request).or_else(|errors| {
        match top.map(|top| reach::reached(&all, top)) {
            Some(reached) if reached.len() < all.len() => read_definitions(tree, reached, request),
            _ => Err(errors),
        }
    });
    read.map(|program| Program { top: top.cloned(), ..program })
}

/// Here `request.top` is the top's symbol, if it is a kernel or a graph.
fn read_definitions(
    tree: &Tree,
    mut unclaimed: Vec<&Operation>,
    request: Request,
) -> Result<Program, Errors> {
    let is_wanted = |span: &_| unclaimed.binary_search_by_key(span, |op| op.span).is_ok();
    if let Some((_, errors)) = tree.unread.iter().find(|(span, _)| is_wanted(span)) {
        return Err(errors.clone());
    }
    let (mut program, mut errors) = (Program::default(), Vec::new());
    let globals =
        Vec::from_iter(unclaimed.iter().copied().filter(|op| &*op.name == "memref.global"));
    program.approximated = float_ops::approximated(tree, &unclaimed);
    contents::check_total(&unclaimed).map_err(|error| vec![error])?;
    for front_end in FRONT_ENDS {
        let claimed: Vec<_> = unclaimed.extract_if(.., |op| (front_end.claims)(op)).collect();
        if !claimed.is_empty() {
            errors.extend((front_end.read)(tree, &claimed, &mut program, request));
        }
    }
    // An instance of a kernel that was refused would only add a misleading error.
    if errors.is_empty() {
        errors = handshake::read(tree, (&unclaimed, &globals), &mut program.design, request);
        kernel::link(&mut program);
        errors.extend(graph::verify(&program.design));
    }
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}

/// Modules only group: all their functions share one set of names.
fn collect_top_level<'t>(operations: &'t [Operation], found: &mut Vec<&'t Operation>) {
    for op in operations {
        if &*op.name == "builtin.module" {
            let blocks = op.regions.iter().flat_map(|region| &region.blocks);
            blocks.for_each(|block| collect_top_level(&block.operations, found));
        } else {
            found.push(op);
        }
    }
}
