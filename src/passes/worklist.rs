//! A queue of nodes that holds each at most once.

use std::collections::VecDeque;

use slotmap::SecondaryMap;

use crate::graph::NodeId;

#[derive(Default)]
pub struct Worklist {
    queue: VecDeque<NodeId>,
    queued: SecondaryMap<NodeId, ()>,
}

impl Worklist {
    pub fn push(&mut self, node: NodeId) {
        if self.queued.insert(node, ()).is_none() {
            self.queue.push_back(node);
        }
    }

    pub fn pop(&mut self) -> Option<NodeId> {
        let node = self.queue.pop_front()?;
        self.queued.remove(node);
        Some(node)
    }
}

impl Extend<NodeId> for Worklist {
    fn extend<I: IntoIterator<Item = NodeId>>(&mut self, nodes: I) {
        nodes.into_iter().for_each(|node| self.push(node));
    }
}
