//! The RAMs outside a design. `docs/reference/ports.md` has their rules.

use std::collections::VecDeque;

use super::device::Fault;
use super::record::{Record, Traffic};
use crate::base::bits::Bits;
use crate::base::count;
use crate::base::diagnostic::Diagnostic;
use crate::interface::{Interface, RamPins};
use crate::model::{Pin, RAM_PINS};

pub struct Rams<'a> {
    banks: Vec<Bank<'a>>,
    /// The first cycle from which no read data changes, unless a port asks for something new.
    settled_from: u64,
}

struct Bank<'a> {
    /// The position of its first pin.
    pin: usize,
    memory: usize,
    /// Word `a` is element `a * stride + offset`.
    stride: u64,
    offset: u64,
    words: u64,
    latency: u64,
    ports: Vec<Port<'a>>,
}

struct Port<'a> {
    pins: &'a RamPins,
    may_load: bool,
    may_store: bool,
    /// The address that it last read, until it does anything else.
    reading: Option<u64>,
    /// Words on their way, each with the cycle at whose end it reaches `rdata`.
    replies: VecDeque<(u64, Bits)>,
}

impl<'a> Rams<'a> {
    /// Adds their pins, whose read data starts as noise.
    pub fn new(interface: &'a Interface, pins: &mut Vec<Pin>, seed: u64) -> Self {
        let mut noise = fastrand::Rng::with_seed(seed);
        let bank = |ports: &'a [RamPins]| {
            let RamPins { memory, bank, address_width, width, .. } = ports[0];
            let (definition, pin) = (&interface.memories[memory], pins.len());
            let (kind, size) = (definition.interface.kind, definition.ty.size());
            let port = |own: &'a RamPins| {
                let data = Bits::from_words(width, (0..width.div_ceil(64)).map(|_| noise.u64(..)));
                pins.extend([
                    Pin::idle(address_width),
                    Pin::idle(width),
                    Pin { data, ..Pin::idle(0) },
                ]);
                // A wrapper's memories keep the kind of their channels.
                let [may_load, may_store] = [kind.may_load(own.port), kind.may_store(own.port)]
                    .map(|may| may || !kind.is_ram());
                Port { pins: own, may_load, may_store, reading: None, replies: VecDeque::new() }
            };
            Bank {
                pin,
                memory,
                stride: definition.interface.banks.into(),
                offset: bank.into(),
                words: definition.interface.bank_words(size, bank),
                latency: definition.interface.latency.into(),
                ports: ports.iter().map(port).collect(),
            }
        };
        let banks = interface.rams.chunk_by(|a, b| (a.memory, a.bank) == (b.memory, b.bank));
        Self { banks: banks.map(bank).collect(), settled_from: 0 }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.banks.is_empty()
    }

    /// Samples the ports at the edge that ends `cycle`, and drives the read data for the next.
    /// A port that keeps reading one word is no traffic, so that a circuit may rest that way.
    pub fn edge(
        &mut self,
        pins: &mut [Pin],
        record: &mut Record,
        cycle: u64,
    ) -> Result<Traffic, Fault> {
        let mut has_stores = false;
        for bank in &mut self.banks {
            let pins = pins[bank.pin..][..RAM_PINS * bank.ports.len()].as_chunks_mut().0;
            let is_new = bank.read(pins, record, cycle)?;
            let writes = bank.write(pins, record, cycle);
            if is_new || writes {
                self.settled_from = self.settled_from.max(cycle + bank.latency + 1);
            }
            has_stores |= writes;
        }
        Ok(match has_stores {
            true => Traffic::Tokens,
            false if cycle < self.settled_from => Traffic::LoadsOnly,
            false => Traffic::Nothing,
        })
    }
}

impl Bank<'_> {
    /// Checks every port, and serves those that read. Says whether any asks for something new.
    #[inline(always)]
    fn read(
        &mut self,
        pins: &mut [[Pin; RAM_PINS]],
        record: &mut Record,
        cycle: u64,
    ) -> Result<bool, Fault> {
        let mut is_new = false;
        for (position, port) in self.ports.iter_mut().enumerate() {
            let [access, write, read] = &pins[position];
            // Most second ports are never used, and a port at rest has nothing to check or to give.
            let is_quiet = !(access.valid | write.valid | read.valid);
            if is_quiet && port.reading.is_none() && port.replies.is_empty() {
                continue;
            }
            let other = pins.get(1 - position).filter(|[_, write, _]| write.valid);
            let written = other.map(|[access, ..]| access.data.low_word());
            let [access, write, read] = &mut pins[position];
            let address = access.data.low_word();
            if access.valid && address >= self.words {
                return Err(out_of_range(port.pins, address, self.words));
            }
            let meets_write = written == Some(address);
            match (access.valid, write.valid) {
                (false, true) => return Err(misuse(port.pins, "sets `we` without `en`")),
                (true, true) if !port.may_store => {
                    return Err(misuse(port.pins, "stores, but is for loads"));
                }
                (true, false) if !port.may_load => {
                    return Err(misuse(port.pins, "loads, but is for stores"));
                }
                (true, true) if meets_write => {
                    return Err(misuse(port.pins, "writes the word that the other port writes"));
                }
                _ => {}
            }
            let reading = (access.valid && !write.valid).then_some(address);
            is_new |= std::mem::replace(&mut port.reading, reading) != reading;

            let element = reading.map(|address| address * self.stride + self.offset);
            element.iter().for_each(|&element| record.addresses[self.memory].loads.note(element));
            let contents = &record.tokens.memories[self.memory];
            let word = element.map(|element| &contents[element as usize]);
            match word {
                Some(word) if self.latency == 1 && !meets_write => {
                    read.valid = true;
                    read.data.assign(word);
                    continue;
                }
                Some(word) => {
                    let given = if meets_write { word.not() } else { word.clone() };
                    port.replies.push_back((cycle + self.latency - 1, given));
                }
                None => {}
            }
            let is_due = port.replies.front().is_some_and(|(due, _)| *due == cycle);
            match if is_due { port.replies.pop_front() } else { None } {
                Some((_, word)) => (read.valid, read.data) = (true, word),
                // The noise then stands still, so that a circuit at rest keeps one state.
                None if read.valid => (read.valid, read.data) = (false, read.data.not()),
                None => {}
            }
        }
        Ok(is_new)
    }

    /// Says whether any port wrote.
    #[inline(always)]
    fn write(&self, pins: &[[Pin; RAM_PINS]], record: &mut Record, cycle: u64) -> bool {
        let mut has_written = false;
        for [access, write, _] in pins.iter().filter(|[_, write, _]| write.valid) {
            let element = access.data.low_word() * self.stride + self.offset;
            record.tokens.memories[self.memory][element as usize].assign(&write.data);
            record.addresses[self.memory].stores.note(element);
            record.stores[self.memory] += 1;
            (record.last_store, has_written) = (Some(cycle), true);
        }
        has_written
    }
}

#[cold]
fn out_of_range(pins: &RamPins, address: u64, words: u64) -> Fault {
    let words = count(words as usize, "word");
    let message =
        format!("{}: address {address} is out of range: the RAM has {words}", pins.prefix);
    Fault::Range(Diagnostic::error(None, message))
}

#[cold]
fn misuse(pins: &RamPins, how: &str) -> Fault {
    Fault::Rtl(Diagnostic::error(None, format!("the RAM port `{}` {how}", pins.prefix)))
}
