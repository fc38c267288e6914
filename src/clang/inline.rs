//! Has LLVM inline the functions that may become tasks. Each call then has local arrays of its own,
//! which would otherwise keep two calls of one function from running at once.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use super::outline::Outline;

/// If the IR of a function would grow past this, LLVM is left to decide.
const MOST_BYTES: usize = 16 << 20;

/// The IR, with `alwaysinline` on the `wanted` definitions and on all that use a stream.
pub fn force(outline: &Outline, wanted: &FxHashSet<usize>) -> String {
    let definitions = &outline.definitions;
    let callees = |at: usize| outline.named_by(at).filter(|&own| definitions[own].is_function());
    let edges = (0..definitions.len())
        .flat_map(|at| callees(at).chain([at]).map(move |callee| (at as u32, callee as u32)));
    let refusing = outline.text.lines().filter(|line| line.contains(" noinline "));
    let refusing = FxHashSet::from_iter(
        refusing.filter_map(|line| line.strip_prefix("attributes ")?.split(' ').next()),
    );
    let mut uses_stream = vec![false; definitions.len()];
    // Of those that are inlined, the size with all that is inlined into them.
    let mut sizes = vec![0usize; definitions.len()];
    for at in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).concat() {
        let (at, own) = (at.index(), &definitions[at.index()]);
        let size = callees(at).fold(own.text.len(), |size, own| size.saturating_add(sizes[own]));
        if size > MOST_BYTES {
            return outline.text.into();
        }
        uses_stream[at] =
            own.text.contains("@__shakedown_stream_") || callees(at).any(|own| uses_stream[own]);
        let may_inline =
            own.is_function() && !own.header().split(' ').any(|w| refusing.contains(w));
        sizes[at] = if may_inline && (uses_stream[at] || wanted.contains(&at)) { size } else { 0 };
    }
    outline.edited(|at, own| {
        let group = own.header().rfind(" #").filter(|_| sizes[at] > 0)?;
        Some([&own.text[..group], " alwaysinline", &own.text[group..]].concat())
    })
}
