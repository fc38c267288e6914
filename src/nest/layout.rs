//! Finishes a nest: removes dead code, and hoists each pure node as far as it can go.
//!
//! ```text
//! loop {                        %p = muli %a, %b
//!   %p = muli %a, %b      =>    loop {
//!   %unused = addi %p, %i         store %p, @m[%i]
//!   store %p, @m[%i]            } while %c
//! } while %c
//! ```

use super::{Id, Kind, LoopId, Nest, Node};

pub fn lay_out(mut nest: Nest) -> Nest {
    let (live, anchors) = (liveness(&nest), anchors(&nest));
    let mut order: Vec<Id> = nest.ids().filter(|id| live[id.index()]).collect();
    order.sort_by_key(|&id| (anchors[id.index()], id != anchors[id.index()], id));
    let mut moved = vec![Id::new(0); nest.nodes.len()];
    for (position, id) in order.iter().enumerate() {
        moved[id.index()] = Id::new(position);
    }

    let mut nodes = Vec::with_capacity(order.len());
    for id in order {
        let name = nest.nodes[id.index()].name.take();
        let kind = nest[id].kind.map_operands(|operand| moved[operand.index()]);
        let level = level_after(&nest, anchors[id.index()], id);
        let node = Node { kind, level, name, ..nest[id] };
        if node.is_phi() {
            nest.loops[node.level.index()].phis.push(moved[id.index()]);
        }
        nodes.push(node);
    }
    for level in nest.loop_ids() {
        let entry = &mut nest.loops[level.index()];
        (entry.enter, entry.repeat) = (moved[entry.enter.index()], moved[entry.repeat.index()]);
        if let Some(parent) = entry.parent {
            nest.loops[parent.index()].children.push(level);
        }
    }
    Nest { nodes, ..nest }
}

/// A loop stays even when nobody reads it, since it may never end.
fn liveness(nest: &Nest) -> Vec<bool> {
    let mut live = vec![false; nest.nodes.len()];
    let is_root = |id: &Id| {
        let node = &nest[*id];
        !(node.is_pure()
            || node.is_phi()
            || node.is_load()
            || matches!(node.kind, Kind::Shared { .. }))
    };
    let mut pending: Vec<Id> = nest.ids().filter(is_root).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut live[id.index()], true) {
            pending.extend(nest[id].reads());
        }
    }
    live
}

/// For each node, the last node that cannot move and that it must follow.
fn anchors(nest: &Nest) -> Vec<Id> {
    let mut anchors: Vec<Id> = Vec::with_capacity(nest.nodes.len());
    for id in nest.ids() {
        let node = &nest[id];
        let seen_from_here = |operand: Id| {
            let anchor = anchors[operand.index()];
            let closed = nest.ancestors(nest[anchor].level).take_while(|&l| nest[l].repeat < id);
            closed.last().map_or(anchor, |level| nest[level].repeat)
        };
        anchors.push(match node.kind {
            Kind::Constant(_) => Id::new(0),
            Kind::Apply { .. } => node.reads().map(seen_from_here).max().unwrap_or(id),
            Kind::Phi { .. } => nest[node.level].enter,
            _ => id,
        });
    }
    anchors
}

fn level_after(nest: &Nest, anchor: Id, id: Id) -> LoopId {
    let level = nest[anchor].level;
    match nest[level].parent {
        Some(parent) if nest[anchor].is_repeat() && id != anchor => parent,
        _ => level,
    }
}
