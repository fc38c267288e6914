//! Buffers that take turns. An iteration reads from a stream which of them is its own, and writes
//! that back once it is done, so two iterations never use one buffer at a time.

use super::address::{Address, Term};
use crate::nest::{Id, Kind, Nest};

/// The read that has chosen the buffer of an access, if it is in one that takes turns.
pub fn turn_of(nest: &Nest, access: Id) -> Option<Id> {
    nest.streams.iter().find(|stream| stream.hands_out_turns())?;
    let source = |&id: &Id| {
        let (_, operands) = nest.applied(id).filter(|(operator, _)| operator.is_wiring())?;
        let mut variables = operands.iter().copied().filter(|&it| nest.constant(it).is_none());
        variables.next().filter(|_| variables.next().is_none())
    };
    Address::of(nest, access).factors.into_keys().find_map(|term| {
        let Term::Opaque(id) = term else { return None };
        let read = std::iter::successors(Some(id), source).last()?;
        matches!(nest[read].kind, Kind::Read { stream, .. } if nest.streams[stream].hands_out_turns())
            .then_some(read)
    })
}
