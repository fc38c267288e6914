//! The cycle behaviour of the four kinds of buffer.

use super::cells::{Cells, Wires};
use super::netlist::{Net, Write};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::Operator;
use crate::graph::{Buffer, BufferKind};

/// Data registers load only with a token, so that a circuit at rest keeps one state.
impl Cells {
    pub fn buffer(&mut self, node: usize, buffer: &Buffer, input: Wires, out: Wires) {
        let fill = match buffer.kind {
            BufferKind::Seq | BufferKind::Pipe => self.chain(buffer, input, out),
            BufferKind::Fifo | BufferKind::Queue => vec![self.queue(buffer, input, out)],
        };
        self.fill.push((node, fill));
    }

    /// Returns a flag for each slot.
    fn chain(&mut self, buffer: &Buffer, input: Wires, mut out: Wires) -> Vec<Net> {
        let width = self.net.width(input.data);
        let mut flags = Vec::new();
        for stage in 0..buffer.slots as usize {
            let initial = buffer.initial.get(stage);
            let mut feed = self.wires(width);
            self.stage(feed, out, initial);
            flags.push(out.valid);
            if buffer.kind == BufferKind::Seq {
                (out, feed) = (feed, self.wires(width));
                flags.push(self.spare_slot(feed, out));
            }
            out = feed;
        }
        self.wire(input, out);
        flags
    }

    /// One registered token; ready when it is empty or its token leaves.
    fn stage(&mut self, input: Wires, out: Wires, initial: Option<&Bits>) {
        let full = self.net.register(Bits::from_bool(initial.is_some()));
        let zero = || Bits::zero(self.net.width(input.data));
        let value = self.net.register(initial.cloned().unwrap_or_else(zero));
        self.drive(out, full, value);
        let ready = self.net.implies(full, out.ready);
        self.net.connect(input.ready, ready);
        self.net.update_if(ready, full, input.valid);
        let arrives = self.net.and(input.valid, ready);
        self.net.update_if(arrives, value, input.data);
    }

    /// Passes a token straight through, and keeps one that is refused. Returns whether it has one.
    fn spare_slot(&mut self, input: Wires, out: Wires) -> Net {
        let full = self.net.flag();
        let kept = self.net.register(Bits::zero(self.net.width(input.data)));
        let (valid, value) =
            (self.net.or(full, input.valid), self.net.select(full, kept, input.data));
        self.drive(out, valid, value);
        let (ready, refused) = (self.net.not(full), self.net.unless(valid, out.ready));
        self.net.connect(input.ready, ready);
        self.net.update(full, refused);
        self.net.update_if(refused, kept, value);
        full
    }

    /// Returns the number of tokens.
    pub fn queue(&mut self, buffer: &Buffer, input: Wires, out: Wires) -> Net {
        let (slots, initial) = (u64::from(buffer.slots), buffer.initial.len() as u64);
        let width = bits_to_count(slots + 1);
        let [head, tail, count] =
            [0, initial % slots, initial].map(|start| self.net.register(Bits::new(width, start)));
        let ram = self.net.ram(self.net.width(input.data), slots as usize, &buffer.initial);
        let (empty, full) = (self.net.equals(count, 0), self.net.equals(count, slots));
        let (ready, holds) = (self.net.not(full), self.net.not(empty));
        self.net.connect(input.ready, ready);
        let oldest = self.net.read(ram, head);
        let pops = self.net.and(holds, out.ready);
        let mut pushes = self.net.and(input.valid, ready);
        if buffer.kind == BufferKind::Fifo {
            let valid = self.net.or(holds, input.valid);
            let value = self.net.select(holds, oldest, input.data);
            self.drive(out, valid, value);
            let passes = self.net.and(empty, out.ready);
            pushes = self.net.unless(pushes, passes);
        } else {
            self.drive(out, holds, oldest);
        }
        self.net.writes.push(Write { ram, enable: pushes, address: tail, data: input.data });
        self.step_pointer(head, pops, slots);
        self.step_pointer(tail, pushes, slots);
        let [gained, lost] = [pushes, pops].map(|event| self.net.resize(event, width));
        let more = self.net.apply(Operator::Add, &[count, gained], width);
        let next = self.net.apply(Operator::Sub, &[more, lost], width);
        self.net.update(count, next);
        count
    }

    fn step_pointer(&mut self, pointer: Net, enable: Net, slots: u64) {
        let width = self.net.width(pointer);
        let [zero, one] = [0, 1].map(|number| self.net.constant(Bits::new(width, number)));
        let wraps = self.net.equals(pointer, slots - 1);
        let following = self.net.apply(Operator::Add, &[pointer, one], width);
        let next = self.net.select(wraps, zero, following);
        self.net.update_if(enable, pointer, next);
    }
}
