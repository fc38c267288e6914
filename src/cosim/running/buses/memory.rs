//! An AXI4 subordinate that holds one memory argument, and holds its manager to the specification.
//!
//! Without stalls it reads a burst as the address arrives and writes one as it responds, so a read
//! that does not wait for a write's response gets the old word. With stalls either may be early or late.

use std::collections::VecDeque;

use super::wires::Wires;
use crate::base::axi::{self, AxiChannel, Beats, INCR, PAGE_BYTES, SLVERR};
use crate::base::bits::{Bits, word_mask};
use crate::cosim::options::Conditions;
use crate::cosim::running::device::Fault;
use crate::cosim::running::record::{Record, Traffic};
use crate::graph::BusPort;
use crate::interface::{Interface, MemoryPort};
use crate::model::Pin;

/// In a run with pauses, one response in so many is an error. Its data is right all the same.
const ERROR_ODDS: u32 = 64;
/// The most beats of write data that it takes ahead of their address.
const EARLY_BEATS: usize = 40;

pub struct Memory<'a> {
    port: &'a MemoryPort,
    /// A position in `Interface::memories`.
    position: usize,
    /// The pins, in the order of `AxiChannel::ALL`.
    channels: [usize; 5],
    error: Option<usize>,
    beats: Beats,
    base: u64,
    gives_errors: bool,
    takes_early_data: bool,
    reads: VecDeque<Burst>,
    /// The write bursts whose data is still coming.
    filling: VecDeque<Burst>,
    /// The write data that has come ahead of its address.
    data: VecDeque<WriteBeat>,
    /// The write bursts that have all their data, and wait for a response.
    writes: VecDeque<Burst>,
    /// How many error responses the manager has taken.
    pub errors: u64,
}

struct Burst {
    /// The elements that are yet to move.
    elements: std::ops::Range<u64>,
    /// Those of a read that was done early, or of a write that is yet to be done.
    words: VecDeque<Bits>,
    /// The first cycle at whose end it may be answered.
    due: u64,
}

struct WriteBeat {
    data: Bits,
    strobes: Bits,
    is_last: bool,
}

impl<'a> Memory<'a> {
    /// In a run with stalls the memory starts anywhere, and mostly lies across the end of a page.
    pub fn new(
        interface: &'a Interface,
        position: usize,
        pins: &mut [Pin],
        conditions: Conditions,
        random: &mut fastrand::Rng,
    ) -> Option<Self> {
        let port = &interface.memories[position];
        let base_pin = interface.bus_port(BusPort::Base(port.param))?;
        let (beats, width) = (port.beats(), interface.channels[base_pin].ty.width());
        let bytes = port.ty.size().max(1) << beats.size;
        let page = random.u64(..=word_mask(width) - (bytes - 1)) / PAGE_BYTES * PAGE_BYTES;
        let is_rough = conditions.stall > 0 || conditions.pauses;
        let before = if is_rough { random.u64(..bytes) >> beats.size << beats.size } else { 0 };
        let base = page.saturating_sub(before);
        pins[base_pin].data = Bits::new(width, base);
        let pin = |channel| interface.bus_port(BusPort::Manager(port.param, channel));
        Some(Self {
            port,
            position,
            channels: AxiChannel::ALL.map(|channel| pin(channel).expect("a manager has all five")),
            error: interface.bus_port(BusPort::Error(port.param)),
            beats,
            base,
            gives_errors: conditions.pauses,
            takes_early_data: is_rough && random.bool(),
            reads: VecDeque::new(),
            filling: VecDeque::new(),
            data: VecDeque::new(),
            writes: VecDeque::new(),
            errors: 0,
        })
    }

    pub fn edge(
        &mut self,
        wires: &mut Wires,
        record: &mut Record,
        cycle: u64,
    ) -> Result<Traffic, Fault> {
        if let Some(pin) =
            self.error.filter(|&pin| wires.pins[pin].data.is_one() != (self.errors > 0))
        {
            let how = if self.errors > 0 {
                "is low after an error response"
            } else {
                "is high without an error response"
            };
            return Err(wires.misuse(pin, how));
        }
        let [aw, w, b, ar, r] = self.channels;
        let is_writing =
            [aw, w, b].iter().any(|&pin| wires.pins[pin].valid) || !self.writes.is_empty();
        let is_reading = [ar, r].iter().any(|&pin| wires.pins[pin].valid) || !self.reads.is_empty();
        for responses in [b, r] {
            self.errors +=
                u64::from(wires.pins[responses].moves() && wires.number(responses, "resp") != 0);
            wires.hand_over(responses);
        }
        self.read(wires, record, cycle)?;
        self.write(wires, record, cycle)?;
        Ok(match (is_writing, is_reading) {
            (true, _) => Traffic::Tokens,
            (false, true) => Traffic::LoadsOnly,
            (false, false) => Traffic::Nothing,
        })
    }

    fn read(&mut self, wires: &mut Wires, record: &mut Record, cycle: u64) -> Result<(), Fault> {
        let ([.., addresses, words], contents) =
            (self.channels, &record.tokens.memories[self.position]);
        if wires.pins[addresses].moves() {
            let mut burst = self.burst(wires, addresses, cycle)?;
            if !wires.stalls(addresses) {
                burst.words.extend(burst.elements.clone().map(|at| contents[at as usize].clone()));
            }
            self.reads.push_back(burst);
        }
        wires.accept(addresses, true);
        if self.reads.front().is_some_and(|burst| burst.due <= cycle) && wires.is_free(words) {
            let (response, burst) = (self.response(wires), &mut self.reads[0]);
            let element =
                burst.elements.next().expect("a burst leaves the queue with its last beat");
            let word =
                burst.words.pop_front().unwrap_or_else(|| contents[element as usize].clone());
            let is_last = burst.elements.is_empty();
            record.addresses[self.position].loads.note(element);
            // The other lanes are noise.
            let (width, lane_width) = (self.beats.data_width, self.beats.lane_width());
            let noise =
                Bits::from_words(width, (0..width.div_ceil(64)).map(|_| wires.random.u64(..)));
            let (image, below) = (
                axi::to_memory(&self.port.parts, &word, lane_width),
                self.lane(element) * lane_width,
            );
            let data = noise.concat(&image).concat(&noise.resize(below)).resize(width);
            wires.offer(
                words,
                &[("data", data), ("resp", response), ("last", Bits::from_bool(is_last))],
            );
            self.reads.drain(..usize::from(is_last));
        }
        Ok(())
    }

    fn write(&mut self, wires: &mut Wires, record: &mut Record, cycle: u64) -> Result<(), Fault> {
        let [addresses, words, responses, ..] = self.channels;
        if wires.pins[addresses].moves() {
            self.filling.push_back(self.burst(wires, addresses, cycle)?);
        }
        if wires.pins[words].moves() {
            let [data, strobes, last] =
                ["data", "strb", "last"].map(|name| wires.signal(words, name));
            self.data.push_back(WriteBeat { data, strobes, is_last: last.is_one() });
        }
        while !self.filling.is_empty()
            && let Some(beat) = self.data.pop_front()
        {
            self.fill(beat, cycle).map_err(|how| wires.misuse(words, how))?;
        }
        wires.accept(addresses, true);
        wires.accept(
            words,
            !self.filling.is_empty() || self.takes_early_data && self.data.len() < EARLY_BEATS,
        );

        let Some(burst) = self.writes.front_mut() else { return Ok(()) };
        let responds = burst.due <= cycle && wires.is_free(responses);
        if responds || wires.stalls(addresses) {
            for (word, element) in burst.words.drain(..).zip(&mut burst.elements) {
                record.tokens.memories[self.position][element as usize] = word;
                record.addresses[self.position].stores.note(element);
                record.stores[self.position] += 1;
                record.last_store = Some(cycle);
            }
        }
        if responds {
            let response = self.response(wires);
            wires.offer(responses, &[("resp", response)]);
            self.writes.pop_front();
        }
        Ok(())
    }

    /// Adds a beat to the oldest burst that lacks one.
    fn fill(&mut self, beat: WriteBeat, cycle: u64) -> Result<(), &'static str> {
        let Burst { elements, words, .. } = &self.filling[0];
        let element = elements.start + words.len() as u64;
        let (lane, bytes) = (self.lane(element), 1 << self.beats.size);
        if beat.is_last != (element + 1 == elements.end) {
            return Err("has WLAST on another beat than the last of its burst");
        }
        if beat.strobes != Bits::ones(bytes).resize(beat.strobes.width()).shl(lane * bytes) {
            return Err("has other strobes than those of its element");
        }
        let image = beat.data.extract(lane * self.beats.lane_width(), self.beats.lane_width());
        let word = axi::from_memory(&self.port.parts, &image);
        if image != axi::to_memory(&self.port.parts, &word, image.width()) {
            return Err("has wrong bits in the padding of its element");
        }
        self.filling[0].words.push_back(word);
        let due = self.due(cycle);
        let whole = self.filling.drain(..usize::from(beat.is_last));
        self.writes.extend(whole.map(|burst| Burst { due, ..burst }));
        Ok(())
    }

    /// The request on an address channel.
    fn burst(&self, wires: &Wires, channel: usize, cycle: u64) -> Result<Burst, Fault> {
        let [address, length, size, kind] =
            ["addr", "len", "size", "burst"].map(|name| wires.number(channel, name));
        if kind != INCR
            || size != u64::from(self.beats.size)
            || address.trailing_zeros() < self.beats.size
        {
            return Err(
                wires.misuse(channel, "asks for other than whole elements at rising addresses")
            );
        }
        if address % PAGE_BYTES + ((length + 1) << size) > PAGE_BYTES {
            return Err(wires.misuse(
                channel,
                format!("has a burst from {address:#x} that crosses a 4 KB boundary"),
            ));
        }
        let (first, count) = (address.wrapping_sub(self.base) as i64 >> size, self.port.ty.size());
        if let Some(outside) =
            (first..=first + length as i64).find(|&element| element as u64 >= count)
        {
            return Err(Fault::bad_address(
                &wires.interface.channels[channel].name,
                outside as u64,
                count,
            ));
        }
        let elements = first as u64..first as u64 + length + 1;
        Ok(Burst { elements, words: VecDeque::new(), due: self.due(cycle) })
    }

    fn due(&self, cycle: u64) -> u64 {
        cycle + u64::from(self.port.interface.latency) - 1
    }

    fn lane(&self, element: u64) -> u32 {
        (((self.base >> self.beats.size) + element) % u64::from(self.beats.lanes())) as u32
    }

    /// An error is `SLVERR` or `DECERR`.
    fn response(&self, wires: &mut Wires) -> Bits {
        let fails = self.gives_errors && wires.random.u32(..ERROR_ODDS) == 0;
        Bits::new(2, if fails { SLVERR + wires.random.u64(..2) } else { 0 })
    }
}
