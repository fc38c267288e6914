//! What the runs have exercised: the source's channels and branch sides, and the bits at the ports.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::bits_to_count;
use crate::base::diagnostic::{Source, Span, excerpt};
use crate::base::source::Line;
use crate::cosim::running::record::Record;
use crate::cosim::running::toggles::{AddressToggles, Toggles};
use crate::interface::{Interface, MemoryPort};
use crate::reference::{Answer, CoverPoint, Exercise};

#[derive(Default)]
pub struct Coverage {
    source: BTreeMap<CoverPoint, bool>,
    /// One for each memory argument, once the circuit has run.
    addresses: Vec<AddressToggles>,
    /// By output, and word of its tokens.
    outputs: FxHashMap<(usize, usize), Toggles>,
    /// Grows whenever a run reaches something new.
    pub discoveries: usize,
}

#[derive(Debug, Serialize)]
pub struct Gap {
    #[serde(flatten)]
    pub line: Line,
    pub what: String,
}

impl Coverage {
    pub fn add_source(&mut self, answer: &Answer) {
        for (point, is_exercised) in &answer.coverage {
            let was_exercised = self.source.entry(point.clone()).or_default();
            self.discoveries += usize::from(*is_exercised && !*was_exercised);
            *was_exercised |= is_exercised;
        }
    }

    pub fn add_ports(&mut self, record: &Record) {
        self.addresses.resize(record.addresses.len(), AddressToggles::default());
        for (all, run) in self.addresses.iter_mut().zip(&record.addresses) {
            self.discoveries += usize::from(all.loads.merge(run.loads));
            self.discoveries += usize::from(all.stores.merge(run.stores));
        }
        for (output, tokens) in record.tokens.channels.iter().enumerate() {
            let words = tokens.first().map_or(0, |token| token.width().div_ceil(u64::BITS));
            for word in 0..words as usize {
                let mut run = Toggles::default();
                tokens.iter().for_each(|token| run.note(token.word(word)));
                let all = self.outputs.entry((output, word)).or_default();
                self.discoveries += usize::from(all.merge(run));
            }
        }
    }

    /// In source order. `top` is the place of the function that has the ports.
    pub fn gaps(&self, source: &Source, interface: &Interface, top: Span) -> Vec<Gap> {
        let addresses = interface.memories.iter().zip(&self.addresses);
        let addresses = addresses
            .flat_map(|(memory, toggles)| address_gaps(memory, toggles))
            .map(|what| Gap { line: source.line(top), what });
        let gap = |point: &CoverPoint| Gap {
            line: source.line(point.span),
            what: match &point.what {
                Exercise::Side(side) => format!("the {side} side of the branch"),
                Exercise::Channel(_, Some(name)) => format!("channel %{}", excerpt(name)),
                Exercise::Channel(result, None) => format!("result {result}"),
            },
        };
        let missed = self.source.iter().filter(|(_, is_exercised)| !**is_exercised);
        let mut gaps: Vec<Gap> = missed.map(|(point, _)| gap(point)).chain(addresses).collect();
        gaps.sort_by(|a, b| a.line.cmp(&b.line));
        gaps
    }
}

fn address_gaps(memory: &MemoryPort, toggles: &AddressToggles) -> impl Iterator<Item = String> {
    let width = bits_to_count(memory.ty.size());
    let directions = [
        ("loads from", memory.loads.is_empty(), toggles.loads),
        ("stores to", memory.stores.is_empty(), toggles.stores),
    ];
    directions.into_iter().filter_map(move |(direction, has_no_channel, toggles)| {
        // A RAM has its ports whether or not the circuit uses them that way.
        let has_none = has_no_channel && toggles == Toggles::default();
        let stuck: Vec<u32> = (0..width).filter(|&bit| !toggles.has_toggled(bit)).collect();
        (!has_none && !stuck.is_empty()).then(|| {
            let (bits, name) = (listed_bits(&stuck), excerpt(&memory.name));
            format!("address {bits} of the {direction} `{name}`, which never toggled")
        })
    })
}

/// `bit 3`, or `bits 0, 4 to 7`.
fn listed_bits(bits: &[u32]) -> String {
    let ranges = bits.chunk_by(|low, high| low + 1 == *high).map(|range| match range {
        [first, .., last] => format!("{first} to {last}"),
        _ => range[0].to_string(),
    });
    let noun = if bits.len() == 1 { "bit" } else { "bits" };
    format!("{noun} {}", ranges.collect::<Vec<_>>().join(", "))
}
