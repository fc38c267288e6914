//! Has LLVM inline the functions that may become tasks. Each call then has local arrays of its own,
//! which would otherwise keep two calls of one function from running at once.
//!
//! ```text
//! define internal void @stage(...) #0 {     =>     define internal void @stage(...) alwaysinline #0 {
//! ```

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Definition, Outline};

/// If the IR of a function would grow past this, LLVM is left to decide.
const MOST_BYTES: usize = 16 << 20;

pub fn uses_stream(definition: &Definition) -> bool {
    definition.text.contains("@__shakedown_stream_")
}

/// `requests` say of some definitions whether to inline them. All that reach a stream are inlined too.
/// An attribute in the source wins.
pub fn add_attributes(outline: &Outline, requests: &FxHashMap<usize, bool>) -> String {
    let definitions = &outline.definitions;
    let callees = |at: usize| outline.named_by(at).filter(|&own| definitions[own].is_function());
    let edges = (0..definitions.len())
        .flat_map(|at| callees(at).chain([at]).map(move |callee| (at as u32, callee as u32)));
    let decided = outline
        .text
        .lines()
        .filter(|line| line.contains(" noinline ") || line.contains(" alwaysinline "));
    let decided = FxHashSet::from_iter(
        decided.filter_map(|line| line.strip_prefix("attributes ")?.split(' ').next()),
    );
    let is_undecided = |own: &Definition| {
        own.is_function() && !own.header().split(' ').any(|word| decided.contains(word))
    };
    let mut reaches_stream = vec![false; definitions.len()];
    // Of those that are inlined, the size with all that is inlined into them.
    let mut sizes = vec![0usize; definitions.len()];
    for at in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).concat() {
        let (at, own) = (at.index(), &definitions[at.index()]);
        let size = callees(at).fold(own.text.len(), |size, own| size.saturating_add(sizes[own]));
        if size > MOST_BYTES {
            return outline.text.into();
        }
        reaches_stream[at] = uses_stream(own) || callees(at).any(|own| reaches_stream[own]);
        let is_wanted = reaches_stream[at] || requests.get(&at) == Some(&true);
        sizes[at] = if is_undecided(own) && is_wanted { size } else { 0 };
    }
    outline.edited(|at, own| {
        let group = own.header().rfind(" #").filter(|_| is_undecided(own))?;
        let attribute =
            if sizes[at] > 0 { " alwaysinline" } else { requests.get(&at).map(|_| " noinline")? };
        Some([&own.text[..group], attribute, &own.text[group..]].concat())
    })
}
