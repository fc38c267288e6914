//! Who gets the ports of one bank in each cycle.

use super::Client;
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::base::operator::{Operator, Predicate};
use crate::graph::logic::{self, RoundRobin};
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{RamPort, RamWrite, SignalId};

/// The client that a port would serve, if the other port did not want the same word.
struct Choice {
    /// Each client that may use the port, with whether it is the one.
    chosen: Vec<(usize, SignalId)>,
    arbiter: RoundRobin,
    writes: SignalId,
    address: SignalId,
    data: Option<SignalId>,
}

/// `clients` has the stores first, and gets the grants.
pub fn arbitrate(
    net: &mut Netlist,
    interface: MemoryInterface,
    bank: u32,
    clients: &mut [Client],
) -> Vec<RamPort> {
    let bid = |client: &Client| {
        let is_here = logic::equals(net, client.bank, bank.into());
        net.all(&[client.bids, is_here])
    };
    let mut bids = Vec::from_iter(clients.iter().map(bid));
    let stores = clients.iter().filter(|client| client.data.is_some()).count();
    // The last port chooses first, so that the first is left for stores.
    let users = users(interface.kind, stores, clients.len() - stores);
    let choose = |users: &Vec<usize>| Choice::among(net, users, &mut bids, clients);
    let mut choices = Vec::from_iter(users.iter().rev().map(choose));
    choices.reverse();
    let blocked = match &choices[..] {
        [first, second] => keep_apart(net, first, second),
        _ => [net.flag(false); 2],
    };
    let connect = |(port, (choice, blocked)): (usize, (&Choice, SignalId))| {
        let (enable, writes) =
            (net.unless(choice.arbiter.is_wanted, blocked), net.unless(choice.writes, blocked));
        choice.arbiter.drive(net, enable);
        for &(client, is_chosen) in &choice.chosen {
            clients[client].grants[port].push(net.unless(is_chosen, blocked));
        }
        let write = choice.data.map(|data| RamWrite { enable: writes, data });
        RamPort { enable, address: choice.address, write }
    };
    choices.iter().zip(blocked).enumerate().map(connect).collect()
}

/// For each port, the positions of the clients that may use it. Each more costs an input of a
/// multiplexer, so a client may use both ports only where that can save cycles.
fn users(kind: MemoryKind, stores: usize, loads: usize) -> Vec<Vec<usize>> {
    let all = stores + loads;
    let may_use = |port: usize, client: usize| match (client < stores, kind == MemoryKind::Dual) {
        (true, false) => kind.may_store(port),
        (false, false) => kind.may_load(port),
        (_, true) if all <= 2 => port == client,
        (true, true) => port == 0 || stores > loads,
        (false, true) => port == 1 || loads > 1,
    };
    let of_port = |port| (0..all).filter(|&client| may_use(port, client)).collect();
    (0..kind.ports()).map(of_port).collect()
}

impl Choice {
    /// Takes the bidders in turn, and withdraws the bid of the one that it chooses.
    fn among(
        net: &mut Netlist,
        users: &[usize],
        bids: &mut [SignalId],
        clients: &[Client],
    ) -> Self {
        let never = net.flag(false);
        let arbiter = RoundRobin::new(net, &Vec::from_iter(users.iter().map(|&user| bids[user])));
        let chosen = Vec::from_iter(users.iter().copied().zip(arbiter.wins.iter().copied()));
        chosen.iter().for_each(|&(user, wins)| bids[user] = net.unless(bids[user], wins));
        let addresses =
            Vec::from_iter(chosen.iter().map(|&(user, wins)| (wins, clients[user].address)));
        let stored = Vec::from_iter(
            chosen.iter().filter_map(|&(user, wins)| Some((wins, clients[user].data?))),
        );
        let writes = net.any(&Vec::from_iter(stored.iter().map(|&(wins, _)| wins)));
        let (address, data) =
            (logic::pick(net, &addresses).unwrap_or(never), logic::pick(net, &stored));
        Self { chosen, arbiter, writes, address, data }
    }
}

/// Which port waits because both want one word and either writes it. They take turns at that.
fn keep_apart(net: &mut Netlist, first: &Choice, second: &Choice) -> [SignalId; 2] {
    let writes = net.any(&[first.writes, second.writes]);
    let may_clash = net.all(&[first.arbiter.is_wanted, second.arbiter.is_wanted, writes]);
    if net.is(may_clash, false) {
        return [may_clash; 2];
    }
    let is_same = net.apply(Operator::Compare(Predicate::Eq), &[first.address, second.address], 1);
    let clashes = net.all(&[may_clash, is_same]);
    let first_waits = net.flag_register("first_waits");
    let second_waits = net.not(first_waits);
    net.drive(first_waits, second_waits, clashes);
    [first_waits, second_waits].map(|waits| net.all(&[clashes, waits]))
}
