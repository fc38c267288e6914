//! Rewrites the loops that have windows.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::registers::{Registers, load_ahead};
use super::stack::Stack;
use crate::base::operator::Predicate;
use crate::nest::analysis::address::{Address, Term};
use crate::nest::analysis::induction::constant_trips;
use crate::nest::passes::affine::Counters;
use crate::nest::{Access, Id, Kind, LoopId, Nest, Rewriter};

/// `plans` go by their outermost loops.
pub fn rewrite(nest: &Nest, plans: &BTreeMap<LoopId, Plan>) -> Nest {
    let buffers = plans.values().flat_map(|plan| &plan.lines.buffers);
    let memories = nest.memories.iter().chain(buffers.map(|buffer| &buffer.memory));
    let (mut counters, mut first_buffer, mut end) =
        (Counters::default(), nest.memories.len(), None);
    Rewriter::run_with(nest, memories.cloned().collect(), |new, id| {
        match plans.get(&nest[id].level) {
            _ if Some(id) <= end => {}
            Some(plan) => {
                let mut slider =
                    Slider { plan, counters: &mut counters, first_buffer, flags: Vec::new() };
                let rows = plan.stacks.iter().flat_map(|stack| &stack.rows);
                slider.copy_loop(new, rows.map(|row| vec![None; row.exit as usize]).collect());
                first_buffer += plan.lines.buffers.len();
                end = Some(nest[nest[id].level].repeat);
            }
            None => new.copy(id),
        }
    })
}

/// For each row of each stack, its registers ahead of its exit. They keep their elements from one
/// run of the innermost loop to the next, since those have yet to reach the line buffer.
type Carried = Vec<Vec<Option<Id>>>;

struct Slider<'a> {
    plan: &'a Plan,
    counters: &'a mut Counters,
    /// The position of the plan's first line buffer among the memories.
    first_buffer: usize,
    /// For each open loop, the `LeadIn::flags`.
    flags: Vec<Vec<Id>>,
}

impl<'a> Slider<'a> {
    /// Copies the next of the plan's loops. Gives what the carried registers hold behind it.
    fn copy_loop(&mut self, new: &mut Rewriter, carried: Carried) -> Carried {
        let (nest, plan, depth) = (new.old, self.plan, self.flags.len());
        let (level, lead_in) = (plan.loops[depth], &plan.lead_ins[depth]);
        let fill = |window| if lead_in.is_some() { Vec::new() } else { load_ahead(new, window) };
        let firsts: Vec<Vec<Id>> = plan.windows.iter().map(fill).collect();
        new.copy(nest[level].enter);
        let always = new.flag(true);
        self.flags.push(lead_in.as_ref().map_or(vec![always], |lead_in| lead_in.flags(new)));
        for &phi in &nest[level].phis {
            match lead_in {
                Some(lead_in) => lead_in.start_phi(new, phi),
                None => new.copy(phi),
            }
        }
        let lead = lead_in.as_ref().map_or(0, |lead_in| lead_in.iterations);
        self.counters.set_lead(level, lead);

        let (carried, registers) = match plan.loops.get(depth + 1) {
            Some(&inner) => (self.copy_outer_body(new, level, inner, carried), Vec::new()),
            None => self.copy_inner_body(new, level, firsts, carried),
        };
        new.span = nest[nest[level].repeat].span;
        // Beside line buffers, one counter from 0 serves the test and all addresses.
        let trips = constant_trips(nest, level).filter(|_| !plan.stacks.is_empty());
        let again = trips.map(|trips| {
            let count = self.counters.of(new, level);
            let (next, width) = (new.offset(count, 1), new[count].width);
            let end = new.number(width, i128::from(trips) + i128::from(lead));
            new.compare(Predicate::Ult, next, end)
        });
        match lead_in {
            Some(lead_in) => lead_in.close(new, level, self.flags[depth][lead as usize], again),
            None => new.copy(nest[level].repeat),
        }
        self.flags.pop();
        registers.iter().for_each(|registers| registers.store_behind(new));
        carried
    }

    /// Set from `early` iterations of each open loop before its first real one, and from 0 for the
    /// outer loops that `early` leaves out.
    fn since(&self, new: &mut Rewriter, early: &[u64]) -> Id {
        let early = early.iter().rev().copied().chain(std::iter::repeat(0));
        let flags = self.flags.iter().rev().zip(early);
        let own = flags.map(|(flags, early)| flags[flags.len().saturating_sub(early as usize + 1)]);
        own.fold(new.flag(true), |all, flag| new.and(all, flag))
    }

    fn copy_outer_body(
        &mut self,
        new: &mut Rewriter,
        level: LoopId,
        inner: LoopId,
        mut carried: Carried,
    ) -> Carried {
        let (nest, begun, open) = (new.old, self.since(new, &[]), new.level());
        let rows =
            self.plan.stacks.iter().flat_map(|stack| stack.rows.iter().map(|_| stack.first()));
        for (registers, access) in carried.iter_mut().zip(rows) {
            let width = nest.memory(access).ty.element.width();
            registers.iter_mut().for_each(|first| *first = Some(new.phi(open, *first, width)));
        }
        let phis = carried.clone();
        for id in nest.body(level).filter(|&id| !nest[id].is_phi()) {
            if id == nest[inner].enter {
                carried = self.copy_loop(new, carried);
            } else if nest[id].level == level {
                self.copy_if(new, id, begun);
            }
        }
        let [phis, lasts] = [&phis, &carried].map(|all| all.iter().flatten().flatten());
        phis.zip(lasts).for_each(|(&phi, &last)| new.set_next(phi, last));
        carried
    }

    /// Also gives the registers of the windows that are no rows.
    fn copy_inner_body(
        &mut self,
        new: &mut Rewriter,
        level: LoopId,
        firsts: Vec<Vec<Id>>,
        carried: Carried,
    ) -> (Carried, Vec<Registers<'a>>) {
        let (nest, plan, begun) = (new.old, self.plan, self.since(new, &[]));
        let rows = Vec::from_iter(plan.stacks.iter().flat_map(|stack| &stack.rows));
        let windows = || rows.iter().map(|row| &row.window).chain(&plan.windows);
        let firsts =
            carried.into_iter().map(|own| own.into_iter().flatten().collect()).chain(firsts);
        let mut registers = Vec::new();
        for (window, firsts) in windows().zip(firsts) {
            let filling = self.since(new, &[window.span]);
            registers.push(Registers::new(new, window, &firsts, filling, begun));
        }
        let taps = windows().enumerate();
        let taps =
            taps.flat_map(|(at, own)| own.taps.iter().map(move |tap| (tap.access, (at, tap.lag))));
        let taps: FxHashMap<Id, (usize, u64)> = taps.collect();
        // Where each stack's rows begin among `rows`.
        let counts = plan.stacks.iter().map(|stack| stack.rows.len());
        let starts =
            Vec::from_iter(counts.scan(0, |sum, n| Some(std::mem::replace(sum, *sum + n))));
        let corners = Vec::from_iter(plan.stacks.iter().map(|stack| self.load_corner(new, stack)));
        starts.iter().zip(&corners).for_each(|(&at, &corner)| registers[at].values[0] = corner);
        for (number, buffer) in plan.lines.buffers.iter().enumerate() {
            let (access, predicate, address) = self.line(new, number, buffer.delay);
            let mut low = buffer.memory.ty.element.width();
            let word = new.push(Kind::Load { access, predicate, address }, low);
            for &(stack, row) in &buffer.fields {
                let width = new[corners[stack]].width;
                low -= width;
                registers[starts[stack] + row].values[0] = new.extract(word, low, width);
            }
        }

        for id in nest.body(level).filter(|&id| !nest[id].is_phi()) {
            new.span = nest[id].span;
            match taps.get(&id) {
                Some(&(window, lag)) => {
                    let address = self.counted_address(new, id);
                    let address = address.unwrap_or_else(|| new.get(nest[id].address()));
                    registers[window].tap(new, id, lag as usize, address);
                }
                None => self.copy_if(new, id, begun),
            }
        }

        new.span = nest[nest[level].repeat].span;
        for (number, buffer) in plan.lines.buffers.iter().enumerate() {
            let leaving = |&(stack, row): &(usize, usize)| match row.checked_sub(1) {
                Some(above) => {
                    let at = starts[stack] + above;
                    registers[at].values[rows[at].exit as usize]
                }
                None => corners[stack],
            };
            let data = new.concat(&Vec::from_iter(buffer.fields.iter().map(leaving)));
            let (access, predicate, address) = self.line(new, number, 0);
            new.push(Kind::Store { access, predicate, address, data }, 0);
        }
        registers.iter().for_each(|registers| registers.shift(new));
        let kept = rows.iter().zip(&registers).map(|(row, own)| &own.values[..row.exit as usize]);
        let carried = kept.map(|values| values.iter().copied().map(Some).collect()).collect();
        (carried, registers.split_off(rows.len()))
    }

    fn copy_if(&mut self, new: &mut Rewriter, id: Id, begun: Id) {
        match self.counted_address(new, id) {
            Some(address) => {
                new.span = new.old[id].span;
                let predicate = new.get(new.old[id].predicate());
                let predicate = new.and(begun, predicate);
                let value = new.access_like(id, predicate, address);
                new.set(id, value);
            }
            None => new.copy_if(id, begun),
        }
    }

    /// The address of an access from the new counters, so that the old ones are not needed for it.
    fn counted_address(&mut self, new: &mut Rewriter, id: Id) -> Option<Id> {
        let nest = new.old;
        nest[id].access().filter(|_| !self.plan.stacks.is_empty())?;
        let address = Address::unwrapped(nest, id);
        address.only_counts(nest, self.plan.loops[0]).then(|| self.sum(new, &address, id))
    }

    fn sum(&mut self, new: &mut Rewriter, address: &Address, access: Id) -> Id {
        let (terms, width) = (address.factors.clone(), new.old.memory(access).address_width() + 1);
        self.counters.sum(new, terms, address.constant, width)
    }

    fn load_corner(&mut self, new: &mut Rewriter, stack: &Stack) -> Id {
        let (nest, first) = (new.old, stack.first());
        new.span = nest[first].span;
        let (guard, wanted) =
            (new.get(nest.guard(nest[first].level)), self.since(new, &stack.lags));
        let (address, memory) = (self.sum(new, &stack.corner, first), nest.memory(first));
        let mut predicate = new.and(guard, wanted);
        if !stack.is_in_range {
            let size = new.number(memory.address_width() + 1, memory.size().into());
            let exists = new.compare(Predicate::Ult, address, size);
            predicate = new.and(predicate, exists);
        }
        let access = new.new_access(Access { part: None, ..nest.access(first) });
        new.push(Kind::Load { access, predicate, address }, memory.ty.element.width())
    }

    /// An access to a line buffer, `behind` the loops' position: its identity, predicate and address.
    fn line(&mut self, new: &mut Rewriter, number: usize, behind: u64) -> (Access, Id, Id) {
        let Plan { loops, lead_ins, lines, .. } = self.plan;
        let terms =
            loops.iter().zip(&lines.pitches).map(|(&l, &by)| (Term::Iteration(l), by.into()));
        // Counted from the first leading iteration, the position needs no offset.
        let leads = lead_ins.iter().flatten().zip(&lines.pitches);
        let start: u64 = leads.map(|(lead_in, pitch)| lead_in.iterations * pitch).sum();
        let width = lines.buffers[number].memory.address_width();
        let address = self.counters.sum(new, terms, i128::from(start) - i128::from(behind), width);
        let like = Access { memory: self.first_buffer + number, port: 0, serial: 0, part: None };
        (new.new_access(like), new.get(new.old.guard(loops[loops.len() - 1])), address)
    }
}
