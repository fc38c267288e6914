//! An order in which to evaluate a netlist, with gates of one kind in long runs.
//!
//! Choosing what to do costs the machine more than doing it, so it chooses once for each run.

use std::collections::BTreeMap;

use super::netlist::{Gate, Net, Netlist};
use crate::base::operator::Operator;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Needs no instruction.
    Name,
    Word(Operator),
    Read,
    /// Makes a bit from bits.
    Logic,
}

pub fn kind(netlist: &Netlist, net: Net) -> Kind {
    use Operator::*;
    match &netlist.gates[net.index()].0 {
        Gate::Open
        | Gate::Wire(_)
        | Gate::Constant(_)
        | Gate::Register(_)
        | Gate::Apply(ZeroExtend, _) => Kind::Name,
        Gate::Read { .. } => Kind::Read,
        Gate::Apply(And | Or | Xor | Select | Compare(_), operands)
            if operands.iter().all(|&operand| netlist.width(operand) == 1) =>
        {
            Kind::Logic
        }
        Gate::Apply(Extract { .. }, _) => Kind::Word(ShrU),
        Gate::Apply(operator, _) => Kind::Word(*operator),
    }
}

fn operands(gate: &Gate) -> &[Net] {
    match gate {
        Gate::Open | Gate::Constant(_) | Gate::Register(_) => &[],
        Gate::Wire(net) | Gate::Read { address: net, .. } => std::slice::from_ref(net),
        Gate::Apply(_, operands) => operands,
    }
}

/// `None` if the gates form a loop.
pub fn evaluation_order(netlist: &Netlist) -> Option<Vec<Net>> {
    let nets = || (0..netlist.gates.len()).map(Net::new);
    let operands = |net: Net| operands(&netlist.gates[net.index()].0);
    let mut uses: Vec<(Net, Net)> =
        nets().flat_map(|user| operands(user).iter().map(move |&used| (used, user))).collect();
    uses.sort_unstable();
    let mut first_uses = vec![uses.len() as u32; netlist.gates.len()];
    uses.iter()
        .enumerate()
        .rev()
        .for_each(|(position, (used, _))| first_uses[used.index()] = position as u32);

    let mut missing: Vec<u32> = nets().map(|net| operands(net).len() as u32).collect();
    let mut ready = Ready {
        names: nets().filter(|net| missing[net.index()] == 0).collect(),
        others: BTreeMap::new(),
        run: Kind::Name,
    };
    // Inputs and constants take their slots first, and so interrupt no block of logic.
    let mut order = ready.names.clone();
    while let Some(net) = ready.pop() {
        order.extend((!operands(net).is_empty()).then_some(net));
        for &(_, user) in
            uses[first_uses[net.index()] as usize..].iter().take_while(|(used, _)| *used == net)
        {
            missing[user.index()] -= 1;
            if missing[user.index()] == 0 {
                ready.push(kind(netlist, user), user);
            }
        }
    }
    (order.len() == netlist.gates.len()).then_some(order)
}

/// The gates whose operands are in the order.
struct Ready {
    names: Vec<Net>,
    others: BTreeMap<Kind, Vec<Net>>,
    run: Kind,
}

impl Ready {
    fn push(&mut self, kind: Kind, net: Net) {
        match kind {
            Kind::Name => self.names.push(net),
            _ => self.others.entry(kind).or_default().push(net),
        }
    }

    /// Stays with a kind while it lasts. Logic waits for all else, so that its blocks are large.
    fn pop(&mut self) -> Option<Net> {
        self.names.pop().or_else(|| self.others.get_mut(&self.run)?.pop()).or_else(|| {
            let kinds = self.others.iter_mut().filter(|(_, nets)| !nets.is_empty());
            let (&kind, nets) =
                kinds.max_by_key(|(kind, nets)| (**kind != Kind::Logic, nets.len()))?;
            self.run = kind;
            nets.pop()
        })
    }
}
