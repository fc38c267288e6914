//! The rule that a token, once offered, stays until it is taken.

use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::compile::Circuit;
use crate::graph::flat::Flat;
use crate::graph::{Function, Graph, Op};
use crate::model::Pin;
use crate::passes::BufferStrategy;

/// For each channel, the token that it offered in vain in the last cycle.
pub struct Monitor(Vec<Option<Bits>>);

impl Monitor {
    pub fn new(channels: usize) -> Self {
        Self(vec![None; channels])
    }

    pub fn clear(&mut self) {
        self.0.fill(None);
    }

    /// Takes a channel's signals once a cycle. An error continues a sentence about the channel.
    pub fn observe(&mut self, channel: usize, pin: &Pin) -> Result<(), String> {
        let waits = (pin.valid && !pin.ready).then(|| pin.data.clone());
        let change = match std::mem::replace(&mut self.0[channel], waits) {
            Some(_) if !pin.valid => "valid fell".to_owned(),
            Some(held) if held != pin.data => {
                format!("data changed from {} to {}", shown(&held), shown(&pin.data))
            }
            _ => return Ok(()),
        };
        Err(format!("breaks the protocol: {change} before the token was taken"))
    }
}

/// Whether valids that wait for readies, and may fall, can reach the ports.
pub fn has_unguarded_lazy_fork(circuit: &Circuit) -> bool {
    let mut nodes =
        circuit.design.functions.iter().filter_map(Function::graph).flat_map(Graph::nodes);
    circuit.options.buffers == BufferStrategy::None
        && nodes.any(|(_, node)| matches!(node.op, Op::LazyFork))
}

/// For each channel, whether its valid may fall: a lazy fork's results and, when no buffer may be
/// added to guard them, all that they reach before a buffer.
pub fn exempt_channels(flat: &Flat, buffers: BufferStrategy) -> Vec<bool> {
    let forks = flat.nodes.iter().filter(|node| matches!(node.op, Op::LazyFork));
    let mut pending: Vec<usize> = forks.flat_map(|fork| fork.outputs.iter().copied()).collect();
    let mut exempt = vec![false; flat.channels.len()];
    while let Some(channel) = pending.pop() {
        let user = flat.consumer(channel);
        let spreads = buffers == BufferStrategy::None && !matches!(user.op, Op::Buffer(_));
        if !std::mem::replace(&mut exempt[channel], true) && spreads {
            pending.extend(&user.outputs);
        }
    }
    exempt
}

/// A value for a message: decimal, or hexadecimal and cut short if it is wider than a word.
pub fn shown(value: &Bits) -> String {
    if value.width() <= u64::BITS {
        value.to_string()
    } else {
        excerpt(format_args!("0x{value:x}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each cycle is (valid, ready, data).
    fn watch(cycles: &[(bool, bool, u64)]) -> Result<(), String> {
        let mut monitor = Monitor::new(1);
        cycles.iter().try_for_each(|&(valid, ready, data)| {
            monitor.observe(0, &Pin { valid, ready, data: Bits::new(8, data) })
        })
    }

    #[test]
    fn a_stalled_token_must_stay() {
        assert_eq!(
            watch(&[(true, false, 1), (true, true, 1), (true, true, 2), (false, false, 3)]),
            Ok(())
        );
        assert!(watch(&[(true, false, 1), (false, true, 1)]).unwrap_err().contains("valid fell"));
        assert!(watch(&[(true, false, 1), (true, true, 2)]).unwrap_err().contains("from 1 to 2"));
    }
}
