//! Turns the calls of a shared function into jumps to its one body, which jumps back to the caller
//! whose number it was given.
//!
//! ```text
//! %x = call @f(%a)      br ^f(0, %a)
//! %y = call @f(%x)  =>  ^f(%caller, %p): ... switch %caller, 0: ^first(%r), 1: ^second(%r)
//!                       ^first(%x): br ^f(1, %x)
//!                       ^second(%y):
//! ```
//!
//! Calls that follow each other so become the iterations of a loop, whose scheduling needs nothing
//! new. An iteration jumps over the callers' code that it does not run.

use super::inline::append;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::diagnostic::Span;
use crate::kernel::ir::{
    Action, Block, BlockId, Builder, Edge, Exit, Function, Instruction, Value,
};

/// A call, with its block cut in two.
struct Site {
    before: BlockId,
    arguments: Vec<Value>,
    /// Takes the results.
    after: BlockId,
    span: Span,
}

/// Calls name a position in `bodies`. A value that lives across one may no longer dominate its uses.
pub fn link(mut function: Function, bodies: &[Function]) -> Function {
    let mut ends = Vec::new();
    for body in bodies {
        let entry = append(&mut function, body, |_| {});
        let params = body.results.iter().map(|&width| function.add_value(width, None)).collect();
        ends.push((entry, BlockId::new(function.blocks.len())));
        let exit = Exit::Return(Vec::new());
        function.blocks.push(Block { params, instructions: vec![], exit, span: body.span });
    }
    let mut sites = Vec::from_iter(bodies.iter().map(|_| Vec::new()));
    for block in (0..function.blocks.len()).map(BlockId::new) {
        cut_at_calls(&mut function, block, &mut sites);
    }
    let mut builder = Builder::resume(function);
    for ((body, (entry, last)), sites) in bodies.iter().zip(ends).zip(sites) {
        builder.span = body.span;
        connect(&mut builder, entry, last, &sites);
    }
    builder.finish()
}

fn cut_at_calls(function: &mut Function, mut current: BlockId, sites: &mut [Vec<Site>]) {
    let block = &mut function.blocks[current.index()];
    let (mut exit, exit_span) = (Exit::Return(Vec::new()), block.span);
    std::mem::swap(&mut exit, &mut block.exit);
    for Instruction { action, span } in std::mem::take(&mut block.instructions) {
        let Action::Call { results, callee, values, .. } = action else {
            function.blocks[current.index()].instructions.push(Instruction { action, span });
            continue;
        };
        let (after, exit) = (BlockId::new(function.blocks.len()), Exit::Return(Vec::new()));
        function.blocks.push(Block {
            params: results,
            instructions: vec![],
            exit,
            span: exit_span,
        });
        sites[callee].push(Site { before: current, arguments: values, after, span });
        current = after;
    }
    function.blocks[current.index()].exit = exit;
}

/// The body begins at `entry`, and `last` takes its results.
fn connect(builder: &mut Builder, entry: BlockId, last: BlockId, sites: &[Site]) {
    let width = bits_to_count(sites.len() as u64).max(1);
    let results = builder.block_params(last);
    let back =
        |(number, site): (u64, &Site)| (Bits::new(width, number), Edge::new(site.after, &results));
    let mut returns = Vec::from_iter((0..).zip(sites).map(back));
    // Folding may have removed every call.
    let Some((_, default)) = returns.pop() else { return };

    let params = builder.block_params(entry).into_iter().map(|param| builder.width(param));
    let start = builder.add_block(&Vec::from_iter(std::iter::once(width).chain(params)));
    let given = builder.block_params(start);
    builder.name(given[0], "caller".into());
    builder.switch_to(start);
    builder.jump(entry, &given[1..]);
    builder.switch_to(last);
    builder.switch(given[0], returns, default);
    for (number, site) in (0..).zip(sites) {
        builder.switch_to(site.before);
        builder.span = site.span;
        let caller = builder.constant(Bits::new(width, number));
        builder.jump(start, &[&[caller], &site.arguments[..]].concat());
    }
}
